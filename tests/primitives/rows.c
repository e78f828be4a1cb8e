/* Fill, sequence, shuffle and resampling. */
#include <stdlib.h>
#include <string.h>

#include "primitives/fixture.h"

static void check_fill(size_t rows, size_t row_size, size_t pattern_size)
{
    char *pattern = random_bytes(pattern_size), *expected = allocate(rows * row_size);
    for (size_t i = 0; i < rows * row_size; i++)
        expected[i] = pattern[i % pattern_size];
    yoke_buffer *buffer = buffer_of(rows, row_size, NULL);
    assert_ok(yoke_fill(buffer, pattern, pattern_size));
    assert_holds(buffer, expected);
    assert_ok(yoke_fill(buffer, allocate(pattern_size), pattern_size));
    assert_holds(buffer, allocate(rows * row_size));
    drop_all();
}

START_TEST(fill_repeats_a_pattern_of_any_size)
{
    start((setup)_i);
    static const size_t pattern_sizes[] = {1, 3, 4, 24, 257, 5000, (1 << 20) + 1};
    for (size_t i = 0; i < COUNT_OF(pattern_sizes); i++) {
        check_fill(the.longest, 7, pattern_sizes[i]);
        check_fill(3, 17001, pattern_sizes[i]);
    }
    EACH_LENGTH (rows)
        check_fill(*rows, 4, 12);
    stop();
}

START_TEST(a_sequence_runs_through_all_elements)
{
    start((setup)_i);
    EACH_TYPE (type)
        EACH_LENGTH (rows) {
            size_t size = size_of(*type);
            void *first = allocate(size), *stride = allocate(size), *expected = allocate(2 * *rows * size);
            long double step = is_floating(*type) ? -0.5L : -100003;
            put(*type, first, 0, 9);
            put(*type, stride, 0, step);
            for (size_t i = 0; i < 2 * *rows; i++)
                put(*type, expected, i, 9 + (long double)i * step);
            yoke_buffer *buffer = buffer_of(*rows, 2 * size, NULL);
            assert_ok(yoke_sequence(buffer, *type, first, stride));
            assert_holds(buffer, expected);
        }
    stop();
}

static uint32_t *shuffled_numbers(size_t rows, uint64_t seed)
{
    yoke_buffer *buffer = buffer_of(rows, sizeof(uint32_t), NULL);
    assert_ok(yoke_sequence(buffer, YOKE_U32, &(uint32_t){0}, &(uint32_t){1}));
    assert_ok(yoke_shuffle(buffer, seed));
    return contents_of(buffer);
}

START_TEST(a_shuffle_loses_no_row)
{
    start((setup)_i);
    EACH_LENGTH (rows) {
        const uint32_t *numbers = shuffled_numbers(*rows, 5);
        bool *seen = allocate(*rows);
        size_t distinct = 0, rises = 0;
        for (size_t i = 0; i < *rows && numbers[i] < *rows && !seen[numbers[i]]; i++, distinct++) {
            seen[numbers[i]] = true;
            rises += i > 0 && numbers[i] > numbers[i - 1];
        }
        ck_assert_uint_eq(distinct, *rows);
        if (*rows > 2000)
            ck_assert_double_eq_tol((double)rises / (double)*rows, 0.5, 0.03);
    }
    stop();
}

START_TEST(a_shuffle_is_the_same_on_any_split)
{
    start(ON_TWO_PLATFORMS);
    size_t bytes = the.longest * sizeof(uint32_t);
    const uint32_t *even = shuffled_numbers(the.longest, 1);
    for (size_t alone = 0; alone < yoke_manager_device_count(the.manager); alone++) {
        double weights[64] = {0};
        weights[alone] = 1;
        assert_ok(yoke_manager_set_split(the.manager, weights, yoke_manager_device_count(the.manager)));
        ck_assert_int_eq(memcmp(even, shuffled_numbers(the.longest, 1), bytes), 0);
    }
    ck_assert_int_ne(memcmp(even, shuffled_numbers(the.longest, 2), bytes), 0);
    stop();
}

/* Chi-squared with 23 degrees of freedom exceeds 57 once in 10,000 times. */
START_TEST(all_orders_of_four_rows_are_equally_likely)
{
    start(ON_CPU);
    double counts[256] = {0}, expected = 100, chi_squared = -(256 - 24) * expected;
    for (uint64_t seed = 0; seed < 2400; seed++, drop_all()) {
        const uint32_t *numbers = shuffled_numbers(4, seed);
        counts[numbers[0] + 4 * numbers[1] + 16 * numbers[2] + 64 * numbers[3]]++;
    }
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        chi_squared += (counts[i] - expected) * (counts[i] - expected) / expected;
    ck_assert_double_lt(chi_squared, 57);
    stop();
}

static void check_resample(size_t rows, size_t row_size, yoke_type type)
{
    char *old = random_bytes(rows * row_size), *expected = allocate(rows * row_size);
    void *parents = allocate(rows * size_of(type));
    for (size_t i = 0; i < rows; i++) {
        size_t parent = i % 3 ? test_random(&the.seed) % rows : rows - 1 - i;
        put(type, parents, i, (long double)parent);
        memcpy(expected + i * row_size, old + parent * row_size, row_size);
    }
    yoke_buffer *buffer = buffer_of(rows, row_size, old);
    assert_ok(yoke_resample(buffer, buffer_of(rows, size_of(type), parents), type));
    assert_holds(buffer, expected);
    drop_all();
}

START_TEST(rows_of_any_size_become_their_parents)
{
    start((setup)_i);
    EACH_LENGTH (rows)
        check_resample(*rows, 4, YOKE_U32);
    check_resample(the.longest, 3, YOKE_I32);
    check_resample(the.longest / 2, 64, YOKE_I64);
    check_resample(the.longest / 40, 101, YOKE_U32);
    check_resample(5, 16400, YOKE_U64);
    stop();
}

START_TEST(a_buffer_may_be_its_own_parents)
{
    start(ON_CLONED);
    yoke_buffer *links = buffer_of(4, sizeof(uint32_t), (uint32_t[]){1, 2, 3, 3});
    assert_ok(yoke_resample(links, links, YOKE_U32));
    assert_holds(links, ((uint32_t[]){2, 3, 3, 3}));
    stop();
}

START_TEST(a_parent_out_of_range_changes_nothing)
{
    start((setup)_i);
    size_t rows = the.longest;
    void *old = random_bytes(rows * 4);
    int32_t *parents = allocate(rows * sizeof *parents);
    yoke_buffer *buffer = buffer_of(rows, 4, old);
    parents[rows - 1] = (int32_t)rows;
    assert_fails(yoke_resample(buffer, buffer_of(rows, 4, parents), YOKE_U32), YOKE_ERROR_ARGUMENT,
                 "but the rows are 0 to");
    parents[4321] = -2;
    assert_fails(yoke_resample(buffer, buffer_of(rows, 4, parents), YOKE_I32), YOKE_ERROR_ARGUMENT,
                 "yoke_resample: the parent of row 4321 is -2");
    assert_holds(buffer, old);
    stop();
}

/* Only one byte of a mask's row is ever set. */
static void check_masked(size_t rows, size_t row_size, size_t mask_size)
{
    char *old = random_bytes(rows * row_size), *other = random_bytes(rows * row_size);
    char *mask = allocate(rows * mask_size), *expected = allocate(rows * row_size);
    for (size_t i = 0; i < rows; i++) {
        bool set = test_random(&the.seed) % 2;
        mask[i * mask_size + i % mask_size] = set ? 16 : 0;
        memcpy(expected + i * row_size, (set ? other : old) + i * row_size, row_size);
    }
    yoke_buffer *buffer = buffer_of(rows, row_size, old), *source = buffer_of(rows, row_size, other);
    assert_ok(yoke_resample_masked(buffer, source, buffer_of(rows, mask_size, mask)));
    assert_holds(buffer, expected);
    assert_holds(source, other);
    drop_all();
}

START_TEST(a_mask_picks_rows_from_another_buffer)
{
    start((setup)_i);
    EACH_LENGTH (rows)
        check_masked(*rows, 8, 1);
    check_masked(the.longest, 6, 4);
    check_masked(the.longest / 40, 48, 1);
    check_masked(the.longest / 40, 101, 2);
    check_masked(5, 16400, 8);
    stop();
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("rows");
    add_on_setups(suite, "generated", fill_repeats_a_pattern_of_any_size);
    add_on_setups(suite, "generated", a_sequence_runs_through_all_elements);
    add_on_setups(suite, "shuffled", a_shuffle_loses_no_row);
    add_slow_test(case_on(suite, "shuffled", ON_TWO_PLATFORMS), a_shuffle_is_the_same_on_any_split);
    tcase_add_test(case_on(suite, "shuffled", ON_CPU), all_orders_of_four_rows_are_equally_likely);
    add_on_setups(suite, "resampled", rows_of_any_size_become_their_parents);
    tcase_add_test(case_on(suite, "resampled", ON_CLONED), a_buffer_may_be_its_own_parents);
    add_on_setups(suite, "resampled", a_parent_out_of_range_changes_nothing);
    add_on_setups(suite, "masked", a_mask_picks_rows_from_another_buffer);
    return suite;
}
