/* Reductions, locations and scans against loops on the host. */
#include <math.h>
#include <string.h>

#include "primitives/fixture.h"

/* Floats are small whole numbers, so that their sums are exact in any order. */
static void *make_elements(yoke_type type, yoke_op op, size_t count)
{
    void *elements = random_bytes(count * size_of(type));
    for (size_t i = 0; is_floating(type) && i < count; i++) {
        uint64_t pick = test_random(&the.seed);
        long double extreme = pick % 5 == 0 ? NAN : (long double)(int32_t)pick;
        put(type, elements, i, op == YOKE_SUM ? (long double)(pick % 7) - 3 : extreme);
    }
    return elements;
}

static void put_identity(yoke_type type, yoke_op op, void *element)
{
    static const long double limits[][2] = {
        [YOKE_U32] = {UINT32_MAX, 0},       [YOKE_I32] = {INT32_MAX, INT32_MIN},
        [YOKE_U64] = {UINT64_MAX, 0},       [YOKE_I64] = {INT64_MAX, INT64_MIN},
        [YOKE_F32] = {INFINITY, -INFINITY}, [YOKE_F64] = {INFINITY, -INFINITY}};
    put(type, element, 0, op == YOKE_SUM ? 0 : limits[type][op == YOKE_MAX]);
}

/* count + 1 running results, from the identity on. */
static char *running_results(yoke_type type, yoke_op op, const void *elements, size_t count)
{
    void *results = allocate((count + 1) * size_of(type));
    put_identity(type, op, results);
    for (size_t i = 0; i < count; i++) {
        long double so_far = get(type, results, i), next = get(type, elements, i);
        if (op == YOKE_SUM && !is_floating(type) && size_of(type) == 8)
            ((uint64_t *)results)[i + 1] = ((uint64_t *)results)[i] + ((const uint64_t *)elements)[i];
        else
            put(type, results, i + 1,
                op == YOKE_SUM ? so_far + next : (op == YOKE_MIN ? fminl : fmaxl)(so_far, next));
    }
    return results;
}

static size_t first_equal(yoke_type type, const void *elements, size_t count, const void *value)
{
    for (size_t i = 0; i < count; i++)
        if (get(type, elements, i) == get(type, value, 0))
            return i;
    return YOKE_NOWHERE;
}

static void check_all(yoke_type type, yoke_op op, size_t rows, size_t columns)
{
    size_t size = size_of(type), count = rows * columns;
    void *elements = make_elements(type, op, count);
    const char *running = running_results(type, op, elements, count);
    yoke_buffer *from = buffer_of(rows, columns * size, elements),
                *to = buffer_of(rows, columns * size, NULL);

    uint64_t result[2] = {0, 77};
    assert_ok(yoke_reduce(from, type, op, result));
    ck_assert_mem_eq(result, running + count * size, size);
    ck_assert_uint_eq(result[1], 77);
    if (op != YOKE_SUM) {
        size_t place = 0;
        result[0] = 0;
        assert_ok(yoke_locate(from, type, op, result, &place));
        ck_assert_mem_eq(result, running + count * size, size);
        ck_assert_uint_eq(place, first_equal(type, elements, count, result));
    }

    assert_ok(yoke_inclusive_scan(to, from, type, op));
    assert_holds(to, running + size);
    assert_holds(from, elements);
    assert_ok(yoke_exclusive_scan(from, from, type, op));
    assert_holds(from, running);
    drop_all();
}

START_TEST(sums_of_any_type_and_length)
{
    start((setup)_i);
    EACH_TYPE (type)
        EACH_LENGTH (rows)
            check_all(*type, YOKE_SUM, *rows, 1);
    stop();
}

START_TEST(extremes_of_any_type)
{
    start((setup)_i);
    EACH_TYPE (type)
        for (yoke_op op = YOKE_MIN; op <= YOKE_MAX; op++) {
            check_all(*type, op, 0, 1);
            check_all(*type, op, 37, 1);
            check_all(*type, op, the.longest, 1);
        }
    stop();
}

START_TEST(rows_of_many_elements)
{
    start((setup)_i);
    size_t long_row = _i == ON_LITTLE_MEMORY ? 1501 : the.longest / 3 | 1;
    for (yoke_op op = YOKE_SUM; op <= YOKE_MIN; op++) {
        check_all(YOKE_F32, op, the.longest / 3, 3);
        check_all(YOKE_F32, op, 5, _i == ON_TWO_PLATFORMS ? 2501 : long_row);
    }
    stop();
}

static void check_minimum_at(float *elements, size_t expected)
{
    float least = 0;
    size_t place = 0;
    assert_ok(
        yoke_locate(buffer_of(the.longest, sizeof(float), elements), YOKE_F32, YOKE_MIN, &least, &place));
    ck_assert_uint_eq(place, expected);
    ck_assert(least == (expected == YOKE_NOWHERE ? INFINITY : elements[expected]));
}

START_TEST(the_first_of_equal_extremes_is_located)
{
    start((setup)_i);
    size_t last = the.longest - 1;
    float *elements = allocate(the.longest * sizeof *elements);
    for (size_t i = 0; i <= last; i++)
        elements[i] = NAN;
    check_minimum_at(elements, YOKE_NOWHERE);
    elements[last] = INFINITY;
    check_minimum_at(elements, last);
    elements[last - 1] = elements[last / 2 + 1] = -0.0F;
    elements[last / 2] = 0.0F;
    check_minimum_at(elements, last / 2);
    stop();
}

/* A running float sum of this many tenths would be off by several per cent. */
START_TEST(long_float_sums_stay_accurate)
{
    start(ON_CPU);
    size_t rows = 1 << 23;
    yoke_buffer *buffer = buffer_of(rows, sizeof(float), NULL);
    float sum = 0, last = 0;
    assert_ok(yoke_fill(buffer, &(float){0.1F}, sizeof(float)));
    assert_ok(yoke_reduce(buffer, YOKE_F32, YOKE_SUM, &sum));
    assert_ok(yoke_inclusive_scan(buffer, buffer, YOKE_F32, YOKE_SUM));
    assert_ok(yoke_buffer_read(buffer, rows - 1, 1, &last));
    ck_assert_double_eq_tol(sum / (0.1 * (double)rows), 1, 1e-4);
    ck_assert_double_eq_tol(last / (0.1 * (double)rows), 1, 1e-4);
    stop();
}

/* More chunks than a look-back's window holds. */
START_TEST(a_long_chained_scan_repeats_itself)
{
    start(ON_CHAINS);
    size_t rows = the.longest * 30;
    double *elements = allocate(rows * sizeof *elements), sum = 0;
    for (size_t i = 0; i < rows; i++)
        sum += elements[i] = (double)test_random(&the.seed) * 0x1p-64;
    yoke_buffer *from = buffer_of(rows, sizeof sum, elements), *to = buffer_of(rows, sizeof sum, NULL);
    assert_ok(yoke_inclusive_scan(to, from, YOKE_F64, YOKE_SUM));
    const double *first = contents_of(to);
    ck_assert_double_eq_tol(first[rows - 1] / sum, 1, 1e-11);
    assert_ok(yoke_inclusive_scan(to, from, YOKE_F64, YOKE_SUM));
    assert_holds(to, first);
    stop();
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("reduce");
    add_on_setups(suite, "sums", sums_of_any_type_and_length);
    add_on_setups(suite, "extremes", extremes_of_any_type);
    add_on_setups(suite, "rows", rows_of_many_elements);
    add_on_setups(suite, "others", the_first_of_equal_extremes_is_located);
    tcase_add_test(case_on(suite, "others", ON_CPU), long_float_sums_stay_accurate);
    add_slow_test(case_on(suite, "others", ON_CHAINS), a_long_chained_scan_repeats_itself);
    return suite;
}
