/* Sorts beside qsort. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "primitives/fixture.h"
#include "primitives/placement.h"

typedef enum spread {
    ANY_BITS,
    FEW_VALUES,
    ALREADY_SORTED,
    ALL_EQUAL,
    SKEWED,
    REVERSED,
    SPREAD_COUNT
} spread;

typedef struct keyed {
    yoke_type type;
    yoke_order order;
    const char *keys;
} keyed;

/* NaNs without a sign bit come first, by rising bits; then those with one, by falling bits. */
static int compare_nans(const keyed *by, size_t a, size_t b)
{
    yoke_type bits = size_of(by->type) == 4 ? YOKE_I32 : YOKE_I64;
    long double x = get(bits, by->keys, a), y = get(bits, by->keys, b);
    return x < 0 || y < 0 ? (x < y) - (x > y) : (x > y) - (x < y);
}

static int compare_keys(const keyed *by, size_t a, size_t b)
{
    long double x = get(by->type, by->keys, a), y = get(by->type, by->keys, b);
    if (isnan(x) || isnan(y))
        return isnan(x) && isnan(y) ? compare_nans(by, a, b) : !!isnan(x) - !!isnan(y);
    return x == y ? !!signbit(y) - !!signbit(x) : (x > y) - (x < y);
}

static int compare_rows(const void *left, const void *right, void *context)
{
    const keyed *by = context;
    size_t a = *(const size_t *)left, b = *(const size_t *)right;
    int sign = compare_keys(by, a, b) * (by->order == YOKE_ASCENDING ? 1 : -1);
    return sign ? sign : (a > b) - (a < b);
}

static size_t *stable_order(yoke_type type, yoke_order order, const char *keys, size_t rows)
{
    size_t *sorted = allocate(rows * sizeof *sorted);
    for (size_t i = 0; i < rows; i++)
        sorted[i] = i;
    qsort_r(sorted, rows, sizeof *sorted, compare_rows, &(keyed){type, order, keys});
    return sorted;
}

static void *rearranged(const char *rows, size_t row_size, const size_t *order, size_t count)
{
    char *result = allocate(count * row_size);
    for (size_t i = 0; i < count; i++)
        memcpy(result + i * row_size, rows + order[i] * row_size, row_size);
    return result;
}

static void *make_keys(yoke_type type, size_t rows, spread how)
{
    static const long double special[] = {-0.0L, 0.0L, INFINITY, -INFINITY, NAN, -NAN, 1, -1, 1e-40L};
    char *keys = random_bytes(rows * size_of(type));
    for (size_t i = 0; how != ANY_BITS && i < rows; i++) {
        size_t pick = test_random(&the.seed) % COUNT_OF(special);
        long double few = is_floating(type) ? special[pick] : (long double)pick - 4;
        size_t skewed = rows / (1 + test_random(&the.seed) % rows);
        const long double by_spread[SPREAD_COUNT] = {[FEW_VALUES] = few,
                                                     [ALREADY_SORTED] = i,
                                                     [ALL_EQUAL] = -1,
                                                     [SKEWED] = skewed,
                                                     [REVERSED] = rows - i};
        put(type, keys, i, by_spread[how]);
    }
    return keys;
}

/* `value_size` is 0 for keys alone. */
static void check_sort(yoke_type type, yoke_order order, size_t rows, size_t value_size, spread how)
{
    char *keys = make_keys(type, rows, how), *values = random_bytes(rows * value_size);
    size_t *sorted = stable_order(type, order, keys, rows);

    yoke_buffer *key_buffer = buffer_of(rows, size_of(type), keys);
    if (value_size) {
        yoke_buffer *value_buffer = buffer_of(rows, value_size, values);
        assert_ok(yoke_sort_pairs(key_buffer, type, order, value_buffer));
        assert_holds(value_buffer, rearranged(values, value_size, sorted, rows));
    } else {
        assert_ok(order == YOKE_ASCENDING ? yoke_sort(key_buffer, type)
                                          : yoke_sort_keys(key_buffer, type, order));
    }
    assert_holds(key_buffer, rearranged(keys, size_of(type), sorted, rows));
    drop_all();
}

START_TEST(keys_of_any_type_and_length)
{
    start((setup)_i);
    EACH_TYPE (type)
        EACH_LENGTH (rows)
            check_sort(*type, (yoke_order)((*rows + *type) % 2), *rows, 0, ANY_BITS);
    stop();
}

START_TEST(pairs_are_stable_however_keys_are_spread)
{
    start((setup)_i);
    for (spread how = 0; how <= ALL_EQUAL; how++) {
        check_sort(YOKE_F32, YOKE_ASCENDING, 100, 4, how);
        check_sort(YOKE_F32, (yoke_order)(how % 2), the.longest, 4, how);
    }
    check_sort(YOKE_I64, YOKE_DESCENDING, 1000, 8, FEW_VALUES);
    check_sort(YOKE_I64, YOKE_ASCENDING, the.longest, 8, FEW_VALUES);
    stop();
}

START_TEST(values_of_any_size_follow_their_keys)
{
    start((setup)_i);
    check_sort(YOKE_F32, YOKE_ASCENDING, the.longest, 3, FEW_VALUES);
    check_sort(YOKE_F32, YOKE_DESCENDING, 3000, 48, ANY_BITS);
    if (the.type_count > 2) {
        check_sort(YOKE_U32, YOKE_ASCENDING, the.longest, 8, ANY_BITS);
        check_sort(YOKE_F64, YOKE_ASCENDING, the.longest, 4, FEW_VALUES);
    }
    stop();
}

START_TEST(floats_come_in_the_stated_order)
{
    start(ON_CPU);
    yoke_buffer *keys =
        buffer_of(8, sizeof(float), (float[]){-NAN, 0.0F, INFINITY, -0.0F, NAN, 2, -INFINITY, -3});
    assert_ok(yoke_sort(keys, YOKE_F32));
    assert_holds(keys, ((float[]){-INFINITY, -3, -0.0F, 0.0F, 2, INFINITY, NAN, -NAN}));
    assert_ok(yoke_sort_keys(keys, YOKE_F32, YOKE_DESCENDING));
    assert_holds(keys, ((float[]){-NAN, NAN, INFINITY, 2, 0.0F, -0.0F, -3, -INFINITY}));
    stop();
}

/* Over 64 portions take a second round of merging. */
START_TEST(many_portions_merge_within_the_budget)
{
    start(ON_LITTLE_MEMORY);
    check_sort(YOKE_F32, YOKE_ASCENDING, 400009, 4, FEW_VALUES);
    check_sort(YOKE_I64, YOKE_DESCENDING, 200003, 0, ANY_BITS);
    check_sort(YOKE_I64, YOKE_ASCENDING, 20011, 0, ALL_EQUAL);
    yoke_device_stats stats;
    assert_ok(yoke_device_get_stats(yoke_manager_device(the.manager, 0), &stats));
    ck_assert_uint_le(stats.peak_bytes_allocated, 131072);
    stop();
}

/* The weights may be tiny or 0, and with little memory each share takes several portions. */
START_TEST(random_sorts_on_unequal_devices)
{
    start(_i ? ON_THREE_SMALL : ON_THREE_SEPARATE);
    for (int i = 0; i < 36; i++) {
        double weights[3] = {1, 1, 1};
        weights[i % 3] = (double)(test_random(&the.seed) % 8);
        weights[(i + 1) % 3] = i % 7 ? 1 : 0.001;
        assert_ok(yoke_manager_set_split(the.manager, weights, COUNT_OF(weights)));
        size_t rows = 2049 + test_random(&the.seed) % 40000;
        bool is_wide = test_random(&the.seed) % 2;
        check_sort(is_wide ? YOKE_I64 : YOKE_F32, (yoke_order)(test_random(&the.seed) % 2), rows,
                   is_wide ? 8 : 4, (spread)(i % SPREAD_COUNT));
    }
    stop();
}

/* No split is fixed for the sort: it finds the shares by where the rows lie. */
START_TEST(spread_keys_stay_on_their_devices)
{
    enum {
        ROWS = 3 << 17
    };
    start(ON_THREE_SEPARATE);
    char *given = make_keys(YOKE_F32, ROWS, (spread)_i);
    yoke_buffer *keys = buffer_of(ROWS, sizeof(float), given);
    assert_ok(yoke_manager_set_split(the.manager, NULL, 0));
    uint64_t before = bytes_uploaded();
    assert_ok(yoke_sort(keys, YOKE_F32));
    ck_assert_uint_le(bytes_uploaded() - before, ROWS * sizeof(float) * 3 / 4);
    for (size_t i = 0; i < 3; i++) {
        yk_span share = {i * ROWS / 3, (i + 1) * ROWS / 3};
        ck_assert(yk_holds_rows(keys, share, &the.manager->devices[i]));
        ck_assert(!yk_holds_rows(keys, share, &the.manager->devices[(i + 1) % 3]));
    }
    size_t *order = stable_order(YOKE_F32, YOKE_ASCENDING, given, ROWS);
    assert_holds(keys, rearranged(given, sizeof(float), order, ROWS));
    stop();
}

START_TEST(random_lengths)
{
    start(ON_CPU);
    for (int i = 0; i < 60; i++) {
        size_t rows = test_random(&the.seed) % ((size_t)4 << i % 16);
        check_sort(YOKE_F32, (yoke_order)(i % 2), rows, i % 3 ? 4 : 0,
                   (spread)(test_random(&the.seed) % SPREAD_COUNT));
    }
    stop();
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("sort");
    add_on_setups(suite, "keys", keys_of_any_type_and_length);
    add_on_setups(suite, "pairs", pairs_are_stable_however_keys_are_spread);
    add_on_setups(suite, "values", values_of_any_size_follow_their_keys);
    TCase *others = case_on(suite, "others", ON_CPU);
    tcase_add_test(others, floats_come_in_the_stated_order);
    tcase_add_test(others, random_lengths);
    add_slow_test(case_on(suite, "others", ON_LITTLE_MEMORY), many_portions_merge_within_the_budget);
    if (test_is_native()) /* these need three devices with memory of their own */
        return suite;
    TCase *teams = case_on(suite, "teams", ON_THREE_SEPARATE);
    tcase_add_loop_test(teams, random_sorts_on_unequal_devices, 0, test_count(0, 2));
    tcase_add_loop_test(teams, spread_keys_stay_on_their_devices, ANY_BITS, test_count(ANY_BITS, SKEWED + 1));
    return suite;
}
