#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "clients/programs.h"

#define ARFF_TOP                                                                                             \
    "% about\n@RELATION r\n\n@attribute a numeric\n@Attribute 'b c'\tREAL\n@ATTRIBUTE y {-3,6}\n@data\n"

static const char *const alike[] = {
    "1.5,2,-3\n4,0.25,6\n",
    "1.5,2,-3\n4,0.25,6",
    "a,b,c\r\n1.5,2,-3\r\n4,0.25,6\r\n",
    "a,b,c\r1.5,2,-3\r4,0.25,6\r",
    "\357\273\2771.5,2,-3\n4,0.25,6\n",
    "a;b;c\n1.5;2;-3\n4;0.25;6\n",
    "sep=;\na;b;c\n1,5;2;-3\n4;0,25;6\n",
    "a\tb\tc\n1,5\t2\t-3\n4\t0,25\t6\n",
    "\"a, m\",\"b\",\"c\"\n\"1.5\",\" 2 \",\"-3\"\n 4 , +.25 , 6e0 \n",
    "Results of 2024,,\n,,\n\na,b,c\nm,kg,s\n1.5,2,-3\n\n,,\n4,0.25,6\n\n\n",
    "Results\n1.5,2,-3\n4,0.25,6\n",
    "# a, b, 3\n1.5,2,-3\n# more\n4,0.25,6\n",
    "a,b,c,\n1.5,2,-3,\n4,0.25,6,\n",
    ",1.5,2,-3\n,4,0.25,6\n",
    ",a,b,c\n0,1.5,2,-3\n1,4,0.25,6\n",
    ",0,1,2\n0,1.5,2,-3\n1,4,0.25,6\n",
    "\"\",\"a\",\"b\",\"c\"\n\"one\",1.5,2,-3\n\"two\",4,0.25,6\n",
    (ARFF_TOP "1.5,2,-3\n% note\n\n4,0.25,6\n"),
    (ARFF_TOP "1.5\t2\t-3\r\n4\t0.25\t6\r\n"),
};

static const struct {
    const char *text;
    const char *words;
} refused[] = {
    {"1,2,3\n4,5\n", "line 2 has 2 values, but line 1 has 3"},
    {"a,b\n\n1,2\n3,4,5\n", "line 4 has 3 values, but line 1 has 2"},
    {"a,b,c\n1,2\n3,4\n", "line 2 has 2 values, but line 1 has 3"},
    {"1,2,3\r\n4,,6\r\n", "line 2, column 2: the value is missing"},
    {"1,2,3\n4,5,\n", "line 2, column 3: the value is missing"},
    {"NA,NA\n1,2\n", "line 1, column 1: the value is missing"},
    {"1,2\n#N/A,3\n", "line 2, column 1: the value is missing"},
    {"1,2\nnan,3\n", "line 2, column 1: the value is missing"},
    {"1,2\n3,1e999\n", "line 2, column 2: \"1e999\" is not a finite number"},
    {"1,2x\n3,4\n", "line 1, column 2: \"2x\""},
    {"1,2\nTotal,3\n", "line 2, column 1: \"Total\""},
    {"id,2023,2024\n1,2,3\n", "--skip"},
    {"0,1,2\n0.5,0.1,0.2\n", "may be a header"},
    {"x\n1,5\n2,5\n", "line 2 has 2 values, but line 1 has 1"},
    {"a;b\n1,200;3\n2,500;4\n", "line 2: the comma in a number may mark decimals or thousands"},
    {"a;b\n1.200;3\n2,5;4\n", "line 3: the comma"},
    {"", "the file is empty"},
    {"a,b\n", "no line holds numbers"},
    {"1 2 3\n4 5 6\n", "separated by commas, semicolons or tabs"},
    {ARFF_TOP "1,2,6\n1,?,6\n", "line 9, column 2: the value is missing"},
    {ARFF_TOP "1,2,3,6\n", "line 8 has 4 values, but 3 attributes are declared"},
    {ARFF_TOP "{0 1, 2 6}\n", "line 8: sparse ARFF"},
    {ARFF_TOP, "no line holds numbers"},
    {"@relation r\n@attribute a string\n@data\n1\n", "line 2: the attribute is not numeric"},
    {"@relation r\n@attribute a real\n1\n", "@data"},
};

static yoke_status read_string(const char *text, size_t skip, table *out)
{
    char *path = test_file("table", text);
    yoke_status status = table_read(path, skip, out);
    free(path);
    return status;
}

static void assert_reads(const char *text, size_t skip, size_t rows, size_t columns, const double *values)
{
    table data;
    assert_ok(read_string(text, skip, &data));
    ck_assert_uint_eq(data.rows, rows);
    ck_assert_uint_eq(data.columns, columns);
    for (size_t i = 0; i < rows * columns; i++)
        ck_assert_double_eq(data.values[i], values[i]);
    free(data.values);
}

START_TEST(reads_every_form_alike)
{
    assert_reads(alike[_i], TABLE_FIND_START, 2, 3, (double[]){1.5, 2, -3, 4, 0.25, 6});
}
END_TEST

START_TEST(names_the_cause)
{
    table data;
    assert_fails(read_string(refused[_i].text, TABLE_FIND_START, &data), YOKE_ERROR_FILE, refused[_i].words);
    ck_assert_ptr_null(data.values);
}
END_TEST

START_TEST(skips_as_told_and_reads_one_column)
{
    assert_reads("id,2023\n1,2\n", 1, 1, 2, (double[]){1, 2});
    assert_reads("0,1,2\n0.5,0.5,0.5\n", 0, 2, 3, (double[]){0, 1, 2, 0.5, 0.5, 0.5});
    assert_reads("x\n1\n2.5\n3", TABLE_FIND_START, 3, 1, (double[]){1, 2.5, 3});
}
END_TEST

START_TEST(refuses_what_is_no_text_file)
{
    table data;
    assert_fails(table_read("/dev/zero", 0, &data), YOKE_ERROR_FILE, "binary or UTF-16");
    assert_fails(table_read("/", 0, &data), YOKE_ERROR_FILE, "directory");
    assert_fails(table_read("/no/such", 0, &data), YOKE_ERROR_FILE, "/no/such: No such file");
}
END_TEST

START_TEST(threads_keep_order_and_line_numbers)
{
    table written = random_table(60000, 5, 1);
    save_table("large.csv", &written);
    table read = load_table("large.csv");
    ck_assert_uint_eq(read.rows, written.rows);
    ck_assert(memcmp((void *)read.values, (void *)written.values, read.rows * 5 * sizeof(double)) == 0);
    free(read.values);
    free(written.values);
    assert_runs("sed -e '41234s/,/,x/' -e '59000s/,/,,/' -e 's/$/\r/' large.csv >broken.csv");
    char *path = test_path("broken.csv");
    assert_fails(table_read(path, 0, &read), YOKE_ERROR_FILE, "line 41234, column 2");
    free(path);
}
END_TEST

/* Damage gives an error or a whole table of finite numbers; the sanitizers watch the rest. */
START_TEST(survives_damage)
{
    static const char bytes[] = ",;\t\r\n\"'#%@{?.-e1 ";
    uint64_t random = 1;
    for (size_t round = 0; round < 3000; round++) {
        char *text = strdup(alike[round % COUNT_OF(alike)]);
        for (size_t hits = 0; hits <= round % 4; hits++)
            text[test_random(&random) % strlen(text)] = bytes[test_random(&random) % (sizeof bytes - 1)];
        table data;
        if (read_string(text, TABLE_FIND_START, &data) == YOKE_OK) {
            ck_assert_uint_gt(data.rows * data.columns, 0);
            for (size_t i = 0; i < data.rows * data.columns; i++)
                ck_assert_double_finite(data.values[i]);
        }
        free(data.values);
        free(text);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("table");
    TCase *tests = test_case(suite, "table");
    tcase_add_loop_test(tests, reads_every_form_alike, 0, COUNT_OF(alike));
    tcase_add_loop_test(tests, names_the_cause, 0, COUNT_OF(refused));
    tcase_add_test(tests, skips_as_told_and_reads_one_column);
    tcase_add_test(tests, refuses_what_is_no_text_file);
    tcase_add_test(tests, threads_keep_order_and_line_numbers);
    tcase_add_test(tests, survives_damage);
    return suite;
}
