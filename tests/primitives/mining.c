/* The primitives that pick, group or count rows, on every kind of machine. Each kernel variant takes a CPU
 * driver long to build, so only the first setups try several. YOKE_TEST_FULL adds a setup, and
 * YOKE_TEST_THOROUGH the other setups and types. */
#include <stdlib.h>

#include "primitives/cases.h"

static const setup setups[] = {ON_CPU, ON_GROUPS, ON_THREE, ON_WRAPPED, ON_CLONED, ON_LITTLE_MEMORY};

enum {
    USUAL_SETUPS = 3
};

/* Starts the setup, and says whether it tries several variants. */
static bool begin(int which)
{
    start((setup)which);
    if (which != ON_CPU) { /* Oclgrind is slow at any length */
        the.lengths[0] = 37;
        the.lengths[1] = the.longest;
        the.length_count = 2;
    }
    return which <= ON_GROUPS;
}

START_TEST(a_mask_picks_rows_in_order)
{
    bool varied = begin(_i);
    EACH_LENGTH (rows)
        check_compaction(*rows, 4, 1, 50);
    static const unsigned percents[] = {0, 2, 100};
    for (size_t i = 0; i < COUNT_OF(percents); i++)
        check_compaction(the.longest, 4, 1, percents[i]);
    check_mask_scan(the.longest, 1, 4);
    if (varied) {
        check_compaction(the.longest / 4, 3, 2, 30);
        check_compaction(5, 5001, 1, 50);
    }
    if (varied && test_is_exhaustive()) {
        check_compaction(the.longest / 4, 16, 8, 50);
        check_mask_scan(the.longest, 8, 8);
        check_mask_scan(0, 1, 8);
    }
    stop();
}

START_TEST(a_gather_takes_any_rows)
{
    bool varied = begin(_i);
    check_gather(the.longest, the.longest / 3, 4, YOKE_U32);
    check_gather(the.longest, the.longest, 4, YOKE_I32);
    check_gather(7, the.longest, 4, YOKE_U32);
    check_gather(the.longest, 2, 4, YOKE_U32);
    check_gather(0, 0, 4, YOKE_U32);
    if (varied && test_is_exhaustive())
        check_gather(the.longest / 4, 100, 7, YOKE_I64);
    stop();
}

START_TEST(equal_keys_become_one_row)
{
    bool varied = begin(_i);
    EACH_LENGTH (rows)
        check_reduce_by_key((grouping){*rows, 4, 1, 5, YOKE_F32, YOKE_SUM, false});
    size_t longest = the.longest, means[] = {1, 64, longest / 6, SIZE_MAX};
    for (size_t i = 0; i < COUNT_OF(means); i++)
        check_reduce_by_key((grouping){longest, 4, 1, means[i], YOKE_F32, YOKE_SUM, i % 2});
    for (size_t mean = 3; varied && mean < longest; mean *= 20) {
        if (test_is_exhaustive())
            check_reduce_by_key((grouping){longest, 1, 1, mean, YOKE_F64, YOKE_MIN, false});
        check_reduce_by_key((grouping){longest / 2, 3, 3, mean, YOKE_I32, YOKE_MAX, true});
    }
    stop();
}

START_TEST(elements_are_counted_in_their_bins)
{
    bool varied = begin(_i);
    EACH_LENGTH (rows)
        check_bincount(*rows, 4, 256, 0);
    check_bincount(the.longest, 4, 1, 0);
    check_bincount(the.longest, 4, 20011, 0); /* more than local memory holds, or a small device */
    if (varied || _i == ON_LITTLE_MEMORY) {
        check_histogram(the.longest / 3, 3, YOKE_F32, 10, 1);
        check_histogram(the.longest / 3, 3, YOKE_F32, 3000, 1);
    }
    if (varied && test_is_exhaustive()) {
        check_bincount(the.longest, 1, 200, 1);
        check_histogram(the.longest, 1, YOKE_I64, 77, 0);
    }
    stop();
}

/* Some ranges are so far from 0 that their edges are coarse, or the same. */
START_TEST(an_element_near_an_edge_is_on_its_right_side)
{
    start(ON_CPU);
    static const double ranges[][2] = {{-1, 1},        {0.1, 0.7},    {1000.1, 1003.3}, {-70001, -70000},
                                       {1, 1.0000002}, {-3e38, 3e38}, {1e-30, 7e-30},   {-1e37, 7e37}};
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        for (size_t bins = 3; bins < 2000; bins = 4 * bins + i)
            check_histogram_edges(_i ? YOKE_F64 : YOKE_F32, bins, ranges[i][0], ranges[i][1]);
    stop();
}

/* With the most bins, a float cannot tell one from the next. */
START_TEST(an_integer_on_an_edge_is_in_the_bin_above)
{
    start(ON_CPU);
    for (size_t bins = 1; bins < 3000000; bins = 11 * bins + 2)
        check_histogram(30011, 1, _i ? YOKE_U64 : YOKE_I32, bins, 0);
    stop();
}

START_TEST(the_top_k_are_the_first_of_a_stable_sort)
{
    bool varied = begin(_i);
    size_t longest = the.longest;
    EACH_LENGTH (rows)
        check_top_k((ranking){*rows, 0, 10, 0, 0, 4, YOKE_U32, YOKE_DESCENDING});
    check_top_k((ranking){longest, 0, longest / 3, 5, 0, 4, YOKE_U32, YOKE_ASCENDING});
    check_top_k((ranking){longest, 0, longest / 7, 3, 0, 4, YOKE_U32, YOKE_DESCENDING});
    check_top_k((ranking){longest, 0, 9, 3, 0, 4, YOKE_U32, YOKE_ASCENDING});
    check_top_k((ranking){longest / 40, 40, 5, 0, 0, 4, YOKE_F32, YOKE_ASCENDING});
    check_top_k((ranking){3, 1500, 2, 9, 0, 4, YOKE_F32, YOKE_DESCENDING});
    if (varied) {
        check_top_k((ranking){longest, 0, 20, 0, 1, 4, YOKE_U32, YOKE_ASCENDING});
        check_top_k((ranking){50, 20, 8, 4, 1, 8, YOKE_I64, YOKE_DESCENDING});
    }
    if (varied && test_is_full()) /* more than a GPU keeps in registers */
        check_top_k((ranking){3, 1203, 17, 50, 0, 4, YOKE_F32, YOKE_ASCENDING});
    if (varied && test_is_exhaustive()) {
        check_top_k((ranking){longest, 0, 20, 0, 1, 8, YOKE_F64, YOKE_ASCENDING});
        check_top_k((ranking){30, 0, 20, 3, 1, 8, YOKE_F64, YOKE_DESCENDING});
        check_top_k((ranking){1, 2 * longest, 1, 0, 1, 8, YOKE_I64, YOKE_ASCENDING});
    }
    stop();
}

START_TEST(keys_that_tie_with_the_last_take_no_scratch)
{
    start(ON_CLONED);
    size_t rows = 2000003, count = 0, peak = 0;
    uint32_t *keys = allocate(rows * sizeof *keys);
    keys[rows - 2] = 5;
    yoke_buffer *values = buffer_of(3, sizeof *keys, NULL), *places = buffer_of(3, sizeof *keys, NULL);
    assert_ok(yoke_top_k(values, places, buffer_of(rows, sizeof *keys, keys), YOKE_U32, YOKE_DESCENDING, NULL,
                         &count));
    assert_holds(values, ((uint32_t[]){5, 0, 0}));
    assert_holds(places, ((uint32_t[]){(uint32_t)rows - 2, 0, 1}));
    for (size_t i = 0; i < yoke_manager_device_count(the.manager); i++) {
        yoke_device_stats stats;
        assert_ok(yoke_device_get_stats(yoke_manager_device(the.manager, i), &stats));
        peak = stats.peak_bytes_allocated > peak ? stats.peak_bytes_allocated : peak;
    }
    ck_assert_uint_lt(peak, 3 * rows * sizeof *keys / 2);
    stop();
}

START_TEST(a_bad_index_or_a_small_target_changes_nothing)
{
    begin(_i);
    size_t rows = the.longest, count = 77;
    int32_t *numbers = allocate(rows * sizeof *numbers), *old = random_bytes(rows * sizeof *old);
    numbers[rows - 9] = 8;
    numbers[rows - 5] = -2;
    yoke_buffer *indices = buffer_of(rows, 4, numbers), *from = buffer_of(9, 4, old),
                *to = buffer_of(rows, 4, old);
    yoke_buffer *tiny = buffer_of(1, 4, old);
    char words[100];
    snprintf(words, sizeof words, "yoke_gather: the index of row %zu is -2, but the rows are 0 to 8",
             rows - 5);
    assert_fails(yoke_gather(to, from, indices, YOKE_I32), YOKE_ERROR_ARGUMENT, words);
    snprintf(words, sizeof words, "yoke_bincount: the bin of row %zu is 4294967294, but the bins are 0 to 8",
             rows - 5);
    assert_fails(yoke_bincount(from, indices, NULL), YOKE_ERROR_ARGUMENT, words);
    assert_fails(yoke_compact(tiny, to, indices, &count), YOKE_ERROR_ARGUMENT,
                 "to has 1 rows, but the result has 2");
    assert_fails(yoke_reduce_by_key(from, tiny, indices, to, YOKE_F32, YOKE_SUM, &count), YOKE_ERROR_ARGUMENT,
                 "to_values has 1 rows, but the result has 5");
    assert_holds(to, old);
    assert_holds(from, old);
    assert_holds(tiny, old);
    ck_assert_uint_eq(count, 77);
    stop();
}

/* An even cut would move 2/5 of the rows. At most the tile on the border and the marks do. */
START_TEST(rows_are_worked_on_where_they_lie)
{
    start(ON_CLONED);
    size_t rows = 1 << 21, count = 0;
    yoke_buffer *from = NULL, *to = buffer_of(1, 4, NULL), *mask = buffer_of(rows, 1, NULL);
    assert_ok(yoke_buffer_write(mask, rows - 1, 1, "\1"));
    assert_ok(yoke_buffer_prefetch(mask, 0, rows));
    assert_ok(yoke_stretched_create(the.manager, rows, 4, &from));
    assert_ok(yoke_manager_set_split(the.manager, (double[]){1, 9}, 2));
    assert_ok(yoke_sequence(from, YOKE_U32, &(uint32_t){0}, &(uint32_t){1}));
    test_split_evenly(the.manager);
    uint64_t before = bytes_uploaded();
    assert_ok(yoke_compact(to, from, mask, &count));
    assert_holds(to, &(uint32_t){(uint32_t)rows - 1});
    assert_ok(yoke_histogram(to, from, YOKE_U32, &(uint32_t){5}, &(uint32_t){UINT32_MAX}, NULL));
    assert_holds(to, &(uint32_t){(uint32_t)rows - 5});
    ck_assert_uint_lt(bytes_uploaded() - before, rows * 4 / 10);
    yoke_buffer_destroy(from);
    stop();
}

/* The number of integers in this range does not fit its type. */
START_TEST(a_histogram_may_span_all_integers)
{
    start(ON_CPU);
    int64_t third = INT64_MIN + (int64_t)(UINT64_MAX / 3);
    int64_t elements[] = {INT64_MIN, third, third + 1, 0, INT64_MAX};
    yoke_buffer *counts = buffer_of(3, sizeof(uint32_t), NULL), *from = buffer_of(5, sizeof third, elements);
    assert_ok(yoke_histogram(counts, from, YOKE_I64, &elements[0], &elements[4], NULL));
    assert_holds(counts, ((uint32_t[]){2, 2, 1}));
    stop();
}

static void add_on_own_setups(Suite *suite, const char *name, const TTest *test)
{
    int count = test_is_exhaustive() ? (int)COUNT_OF(setups) : test_count(1, USUAL_SETUPS);
    for (int i = 0; i < count; i++)
        add_on_setup(suite, name, test, setups[i]);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("mining");
    add_on_own_setups(suite, "masks", a_mask_picks_rows_in_order);
    add_on_own_setups(suite, "gather", a_gather_takes_any_rows);
    add_on_own_setups(suite, "groups", equal_keys_become_one_row);
    add_on_own_setups(suite, "bins", elements_are_counted_in_their_bins);
    tcase_add_test(case_on(suite, "bins", ON_CPU), a_histogram_may_span_all_integers);
    tcase_add_loop_test(case_on(suite, "bins", ON_CPU), an_element_near_an_edge_is_on_its_right_side, 0,
                        test_count(1, 2));
    tcase_add_loop_test(case_on(suite, "bins", ON_CPU), an_integer_on_an_edge_is_in_the_bin_above, 0,
                        test_count(0, 2));
    add_on_own_setups(suite, "top", the_top_k_are_the_first_of_a_stable_sort);
    add_slow_test(case_on(suite, "top", ON_CLONED), keys_that_tie_with_the_last_take_no_scratch);
    if (!test_is_native())
        add_slow_test(case_on(suite, "placement", ON_CLONED), rows_are_worked_on_where_they_lie);
    add_on_own_setups(suite, "errors", a_bad_index_or_a_small_target_changes_nothing);
    return suite;
}
