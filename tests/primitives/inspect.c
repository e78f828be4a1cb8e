/* The check for invalid values, and printing. */
#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "primitives/fixture.h"

static size_t first_invalid(yoke_buffer *buffer, yoke_type type, double bound)
{
    size_t row = 12345;
    assert_ok(yoke_find_invalid(buffer, type, bound, &row));
    return row;
}

static size_t check_one(yoke_type type, long double value, double bound)
{
    void *element = allocate(size_of(type));
    put(type, element, 0, value);
    return first_invalid(buffer_of(1, size_of(type), element), type, bound);
}

START_TEST(the_first_bad_row_is_found)
{
    start((setup)_i);
    EACH_TYPE (type) {
        size_t rows = the.longest / 3, row_size = 3 * size_of(*type);
        void *elements = allocate(rows * row_size);
        ck_assert_uint_eq(first_invalid(buffer_of(0, row_size, NULL), *type, 0), YOKE_NOWHERE);
        put(*type, elements, 1, 100);
        put(*type, elements, 3 * rows - 1, 101);
        put(*type, elements, 3 * (rows / 2) + 2, -102);
        put(*type, elements, 3 * (rows / 2) + 40, -103);
        yoke_buffer *buffer = buffer_of(rows, row_size, elements);
        ck_assert_uint_eq(first_invalid(buffer, *type, INFINITY), YOKE_NOWHERE);
        ck_assert_uint_eq(first_invalid(buffer, *type, 100), rows / 2);
        ck_assert_uint_eq(first_invalid(buffer, *type, 99.5), 0);
        put(*type, elements, 3 * rows - 1, is_floating(*type) ? NAN : 1e9L);
        put(*type, elements, 3 * (rows / 2) + 2, 0);
        put(*type, elements, 3 * (rows / 2) + 40, 0);
        ck_assert_uint_eq(first_invalid(buffer_of(rows, row_size, elements), *type, 1e6), rows - 1);
        drop_all();
    }
    stop();
}

START_TEST(bounds_are_exact_at_the_ends_of_each_type)
{
    start(ON_CPU);
    static const struct {
        long double value;
        double bound;
        yoke_type type;
        bool valid;
    } cases[] = {
        {INFINITY, INFINITY, YOKE_F32, false},
        {-INFINITY, INFINITY, YOKE_F64, false},
        {NAN, INFINITY, YOKE_F64, false},
        {-FLT_MAX, 1e300, YOKE_F32, true},
        {DBL_MAX, INFINITY, YOKE_F64, true},
        {0.1F, 0.1, YOKE_F32, false},
        {0.1F, 0.1F, YOKE_F32, true},
        {-0.0L, 0, YOKE_F32, true},
        {INT32_MIN, INT32_MAX, YOKE_I32, false},
        {INT32_MIN, 0x1p31, YOKE_I32, true},
        {INT64_MIN, 0x1p63, YOKE_I64, true},
        {INT64_MAX, 0x1p63, YOKE_I64, true},
        {UINT64_MAX, 0x1p63, YOKE_U64, false},
        {UINT32_MAX, 1e30, YOKE_U32, true},
        {-3, 2.9, YOKE_I64, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        ck_assert_msg(check_one(cases[i].type, cases[i].value, cases[i].bound) ==
                          (cases[i].valid ? YOKE_NOWHERE : 0),
                      "case %zu", i);
    stop();
}

static void check_print(yoke_buffer *buffer, yoke_type type, size_t first_row, size_t rows,
                        const char *expected)
{
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    assert_ok(yoke_print(buffer, type, first_row, rows, stream));
    fclose(stream);
    ck_assert_str_eq(text, expected);
    free(text);
}

START_TEST(a_range_is_printed_by_type)
{
    start(ON_CLONED);
    yoke_buffer *words = buffer_of(3, 8, (int32_t[]){1, 2, -1, -1, 7, 0});
    check_print(words, YOKE_I32, 1, 2, "1: -1 -1\n2: 7 0\n");
    check_print(words, YOKE_U32, 1, 1, "1: 4294967295 4294967295\n");
    check_print(words, YOKE_I64, 1, 1, "1: -1\n");
    check_print(words, YOKE_U64, 1, 1, "1: 18446744073709551615\n");
    check_print(words, YOKE_U32, 3, 0, "");
    check_print(buffer_of(1, 12, (float[]){0.1F, -INFINITY, NAN}), YOKE_F32, 0, 1,
                "0: 0.100000001 -inf nan\n");
    check_print(buffer_of(1, 8, (double[]){-DBL_MIN}), YOKE_F64, 0, 1, "0: -2.2250738585072014e-308\n");
    stop();
}

START_TEST(a_long_print_reads_back_the_same)
{
    start(ON_CPU);
    size_t rows = 150001, row = 0;
    const uint64_t *numbers = random_bytes(rows * sizeof *numbers);
    FILE *stream = tmpfile();
    assert_ok(yoke_print(buffer_of(rows, sizeof *numbers, numbers), YOKE_U64, 0, rows, stream));
    rewind(stream);
    char line[64], *rest = NULL;
    while (fgets(line, sizeof line, stream) && strtoull(line, &rest, 10) == row &&
           strtoull(rest + 1, NULL, 10) == numbers[row])
        row++;
    ck_assert_uint_eq(row, rows);
    fclose(stream);
    stop();
}

START_TEST(a_stream_that_cannot_be_written_is_an_error)
{
    start(ON_CPU);
    char *path = test_file("read-only", "");
    FILE *stream = fopen(path, "r");
    assert_fails(yoke_print(buffer_of(2, 4, NULL), YOKE_U32, 0, 2, stream), YOKE_ERROR_FILE, "cannot write");
    fclose(stream);
    free(path);
    stop();
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("inspect");
    add_on_setups(suite, "invalid", the_first_bad_row_is_found);
    tcase_add_test(case_on(suite, "invalid", ON_CPU), bounds_are_exact_at_the_ends_of_each_type);
    tcase_add_test(case_on(suite, "print", ON_CLONED), a_range_is_printed_by_type);
    TCase *print = case_on(suite, "print", ON_CPU);
    tcase_add_test(print, a_long_print_reads_back_the_same);
    tcase_add_test(print, a_stream_that_cannot_be_written_is_an_error);
    return suite;
}
