/* The table reader, without any device. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "clients/programs.h"
#include "table/decimal.h"
#include "table/table.h"

#define ARFF_TOP                                                                                             \
    "% about\n@RELATION r\n\n@attribute a numeric\n@Attribute 'b c'\tREAL\n@ATTRIBUTE y {-3,6}\n@data\n"

static const char *const alike[] = {
    "1.5,2,-3\n4,0.25,6\n",
    "1.5,2,-3\n4,0.25,6",
    "a,b,c\r\n1.5,2,-3\r\n4,0.25,6\r\n",
    "a,b,c\r1.5,2,-3\r4,0.25,6\r",
    "\357\273\2771.5,2,-3\n4,0.25,6\n",
    "a;b;c\n1.5;2;-3\n4;0.25;6\n",
    "a|b|c\n1.5|2|-3\n4|0.25|6\n",
    "sep=;\na;b;c\n1,5;2;-3\n4;0,25;6\n",
    "a\tb\tc\n1,5\t2\t-3\n4\t0,25\t6\n",
    "1.5\t2\t-3\n4\t\t0.25\t6\n",
    "  1.50   2.00 -3.0\n  4.00\t 0.25  6.0  \n",
    "Results of the year 2024\n# a b c\n1.5e+00 2.0e+00 -3.0e+00\n4.0e+00 2.5e-01 6.0e+00\n",
    "\"a\" \"b b\" \"c\"\n\"7\" 1.5 2 -3\n\"3\" 4 0.25 6\n",
    "\"a, m\",\"b\",\"c\"\n\"1.5\",\" 2 \",\"-3\"\n 4 , +.25 , 6e0 \n",
    "Results of 2024,,\n,,\n\na,b,c\n1.5,2,-3\n\n,,\n4,0.25,6\n\n\n",
    "By,Ann,Bo\nYear,2024\n\na,b,c\n1.5,2,-3\n4,0.25,6\n",
    "Results\n1.5,2,-3\n4,0.25,6\n",
    "# a, b, 3\n1.5,2,-3\n# more\n4,0.25,6\n",
    "a,b,c,\n1.5,2,-3,\n4,0.25,6\n",
    ",1.5,2,-3\n,4,0.25,6\n",
    ",a,b,c\n0,1.5,2,-3\n1,4,0.25,6\n",
    ",0,1,2\n0,1.5,2,-3\n1,4,0.25,6\n",
    "0,1,2\n1.5,2.0,-3.0\n4.0,0.25,6.0\n",
    "Id,a,b,c\n1,1.5,2,-3\n2,4,0.25,6\n",
    "Unnamed: 0,a,b,c\n17,1.5,2,-3\n5,4,0.25,6\n",
    "\"\",\"a\",\"b\",\"c\"\n\"one\",1.5,2,-3\n\"two\",4,0.25,6\n",
    "a,day,b,c,kind\n1.5,2024-01-31 10:00,2,-3,\"x,\n\"\"y\"\"\"\n4,2024-02-01 10:00,0.25,6,z\n",
    "name\ta\tb\tc\nsample 1\t1.5\t2\t-3\nsample 2\t4\t0.25\t6\n",
    "disk,a,b,c\nsize 5\",1.5,2,-3\nsize 3\",4,0.25,6\n",
    "colour,a,b,c\nred,1.5,2,-3\n#ff0,4,0.25,6\n",
    (ARFF_TOP "1.5,2,-3\n% note\n\n4,0.25,6\n"),
    (ARFF_TOP "1.5\t2\t-3\r\n4\t0.25\t6\r\n"),
    ("@relation r\n@attribute a real\n@attribute s string\n@attribute b real\n@attribute c real\n"
     "@data 1.5,'x, y',2,-3\n4,z,0.25,6\n"),
};

static const struct {
    const char *text;
    const char *words;
} refused[] = {
    {"1,2,3\n4,5\n", "line 2 has 2 values, but line 1 has 3"},
    {"a,b\n\n1,2\n3,4,5\n", "line 4 has 3 values, but line 3 has 2"},
    {"a,b,c\n1,2\n3,4\n", "line 1 has 3 values, but line 2 has 2"},
    {"1,2,3\r\n4,,6\r\n",
     "line 2, column 2: the value is missing; pass --skip-missing, or leave the column out with --ignore 2"},
    {"1,2,3\n4,5,\n", "line 2, column 3: the value is missing"},
    {"NA,NA\n1,2\n", "line 1, column 1: the value is missing"},
    {"1,2\n#N/A,3\n", "line 2, column 1: the value is missing"},
    {"1,2\n#n/a,3\n", "line 2, column 1: the value is missing"},
    {"1,2\nnan,3\n", "line 2, column 1: the value is missing"},
    {"x,y\n#DIV/0!,#DIV/0!\n1,2\n", "line 2, column 1 (x): the value is missing (#DIV/0!)"},
    {"x,y\nm,kg\n1,2\n", "If the line is a title or a header, pass --skip 2"},
    {"inf,inf\n1,2\n", "line 1, column 1: \"inf\" is not a finite number"},
    {"x\n<0.1\n1\n", "line 2, column 1 (x): \"<0.1\""},
    {"1 000,2 000\n3 500,1 200\n1,2\n3,4\n9,9\n", "line 1, column 1: \"1 000\""},
    {"1,2\n3,1e999\n", "line 2, column 2: \"1e999\" is not a finite number"},
    {"1,2x\n3,4\n", "line 1, column 2: \"2x\""},
    {"1,2\nTotal,3\n", "line 2, column 1: \"Total\""},
    {"a,b\n1,5 kg\n3,4 kg\n", "line 2, column 2 (b): \"5 kg\""},
    {"a,b\n1,True\n3,False\n", "--ignore 2"},
    {"id,2023,2024\n1,2,3\n", "--skip 1"},
    {"town,2023,2024\nUlm,7,3\n", "may be a header"},
    {"0,1\n1.0,1.0\n", "may be a header (pass --skip 1) or data (--skip 0)"},
    {"0\n0.5\n0.1\n", "may be a header"},
    {"t,x\n1,5\n2,3\n3,8\n4,1\n", "column 1 (t) may only number the rows: leave it out with --ignore 1"},
    {"x,user_id\n1,50\n1,31\n3,82\n4,17\n", "column 2 (user_id) may only number the rows"},
    {"x\n1,5\n2,5\n", "line 2 has 2 values, but line 1 has 1"},
    {"x\n1 500\n2 500\n", "line 2 has 2 values, but line 1 has 1"},
    {"a;b\n1,200;3\n2,500;4\n", "line 2: the comma in a number may mark decimals or thousands"},
    {"a;b\n1.200;3\n2,5;4\n", "line 3: the comma"},
    {"n,a,b\nx,1,2\ny,1,2\n\"Big\" Joe,3,4\n\"z\",5,6\n", "line 4 has 1 values"},
    {"", "the file is empty"},
    {"a,b\n", "no line holds numbers"},
    {"\x1f\x8b\x08\x08", "compressed data is damaged"},
    {ARFF_TOP "1,2,6\n1,?,6\n", "line 9, column 2 (b c): the value is missing"},
    {ARFF_TOP "1,2,3,6\n", "line 8 has 4 values, but 3 attributes are declared"},
    {ARFF_TOP "{0 1, 2 6}\n", "line 8: sparse ARFF"},
    {ARFF_TOP, "no line holds numbers"},
    {"@relation r\n@attribute a real\n1\n", "line 3 is no ARFF declaration"},
};

static const team alone;
static const request usual = {.skip = FIND_START};

static yoke_status open_file(const char *name, request wanted, table *out)
{
    static char *path; /* the table keeps it as its name */
    free(path);
    path = test_path(name);
    return table_open(&alone, path, &wanted, out);
}

static yoke_status copy_row(void *context, size_t lane, size_t row, const double *values)
{
    (void)lane;
    const matrix *data = context;
    memcpy(matrix_row(data, row), values, data->columns * sizeof *values);
    return YOKE_OK;
}

static void assert_holds(const char *name, request wanted, matrix expected)
{
    table data;
    assert_ok(open_file(name, wanted, &data));
    ck_assert_uint_eq(data.rows, expected.rows);
    ck_assert_uint_eq(schema_values(&data.used), expected.columns);
    matrix read = zero_matrix(expected.rows, expected.columns);
    size_t third = data.rows / 3;
    assert_ok(table_scan(&data, (yoke_segment){third, data.rows - third}, 5, "", copy_row, &read));
    assert_ok(table_scan(&data, (yoke_segment){0, third}, 1, "", copy_row, &read));
    ck_assert(
        memcmp((void *)read.values, (void *)expected.values, read.rows * read.columns * sizeof(double)) == 0);
    free(read.values);
    table_close(&data);
}

static void assert_reads(const char *text, request wanted, size_t rows, size_t columns, double *values)
{
    free(test_file("table", text));
    assert_holds("table", wanted, (matrix){rows, columns, values});
}

/* Without a text, it is the file as it is. */
static void assert_rejects(const char *text, request wanted, const char *words)
{
    table data;
    if (text)
        free(test_file("table", text));
    ck_assert_msg(open_file("table", wanted, &data) != YOKE_OK, "it read: %s", text ? text : words);
    assert_contains(yoke_last_error(), words);
    table_close(&data);
}

START_TEST(reads_every_form_alike)
{
    assert_reads(alike[_i], usual, 2, 3, (double[]){1.5, 2, -3, 4, 0.25, 6});
}
END_TEST

START_TEST(names_the_cause)
{
    assert_rejects(refused[_i].text, usual, refused[_i].words);
}
END_TEST

START_TEST(skips_as_told_and_reads_one_column)
{
    assert_reads("a,2023\n1,2\n", (request){.skip = 1}, 1, 2, (double[]){1, 2});
    assert_reads("0,1,2\n0.5,0.5,0.5\n", (request){.skip = 0}, 2, 3, (double[]){0, 1, 2, 0.5, 0.5, 0.5});
    assert_reads(",0,1\n0,5,6\n1,7,8\n", (request){.skip = 1}, 2, 2, (double[]){5, 6, 7, 8});
    assert_reads("x,y,z\nm,,kg\n5,6,7\n", (request){2, .columns = "z"}, 1, 1, (double[]){7});
    assert_reads("x\n1\n2\n3\n4", usual, 4, 1, (double[]){1, 2, 3, 4});
}
END_TEST

START_TEST(chooses_columns)
{
    static const char text[] =
        "t,\"a,b\",Price,1,when\n1,5,$3,7,noon\n2,6,$4,8,\n3,7,$5,9,7\n4,8,$6,0,1 pm\n";
    assert_reads(text, (request){1, .columns = "#4,\"A,B\""}, 4, 2, (double[]){7, 5, 8, 6, 9, 7, 0, 8});
    assert_reads(text, (request){1, .ignore = "t,3-5"}, 4, 1, (double[]){5, 6, 7, 8});
    assert_reads(text, (request){1, .columns = "1-2", .target = "t", .wants_target = true}, 4, 2,
                 (double[]){5, 1, 6, 2, 7, 3, 8, 4});
    assert_reads(text, (request){1, .ignore = "t,price,when", .wants_target = true}, 4, 2,
                 (double[]){5, 7, 6, 8, 7, 9, 8, 0});
    assert_rejects(text, (request){1, .columns = "1"}, "also the name of column 4; write #1 or #4");
    assert_rejects(text, (request){1, .columns = "cost"},
                   "no column is named \"cost\"; there are t, a,b, Price");
    assert_rejects(text, (request){1, .ignore = "6"}, "there is no column 6");
    assert_rejects(text, (request){1, .columns = "2,2"}, "names column 2 twice");
    assert_rejects(text, (request){1, .ignore = "1-5"}, "no column of numbers is left");
    assert_rejects("a,a\n1,2\n", (request){1, .columns = "a"}, "2 columns are named \"a\"");
}
END_TEST

START_TEST(matches_the_training_columns)
{
    table train;
    free(test_file("train", ",a,b,y\n0,1,2,3\n"));
    assert_ok(open_file("train", (request){FIND_START, .wants_target = true}, &train));
    request like = {FIND_START, .like = &train.used};
    assert_reads("y,note,B,a\n3,x,2,1\n", like, 1, 3, (double[]){1, 2, 3});
    assert_reads("b,a\n2,1\n", like, 1, 2, (double[]){1, 2});
    assert_reads("9,1,2,3\n", like, 1, 3, (double[]){1, 2, 3});
    assert_reads("1,2\n", like, 1, 2, (double[]){1, 2});
    assert_rejects("1,2,3\n", like, "no names to match them by");
    assert_rejects("a,c,y\n1,2,3\n", like, "no column is named \"b\"");
    like.columns = "c,a";
    assert_reads("a,c,y\n1,2,3\n", like, 1, 3, (double[]){2, 1, 3});
    table_close(&train);
}
END_TEST

START_TEST(refuses_what_is_no_table)
{
    static const char *const cases[][2] = {
        {"/dev/zero", "binary or UTF-16"}, {"/", "directory"}, {"/no/such", "/no/such: No such file"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        table data;
        assert_fails(table_open(&alone, cases[i][0], &usual, &data), YOKE_ERROR_FILE, cases[i][1]);
        table_close(&data);
    }
    assert_runs("yes 1 | head -n 1048577 | tr '\\n' , >table");
    assert_rejects(NULL, usual, "limit of 1048576 columns");
    assert_runs("(yes word,1.5 | head -n 200; echo 7,2) >table");
    assert_rejects(NULL, usual, "line 201, column 1: it holds \"7\", but was left out");
}
END_TEST

/* Each is a command that makes `table` from the plain file. In the last, nearly every line lies within
 * quotes. */
static const char *const large_forms[] = {
    "cp plain table", "gzip <plain >table", "tr '\\n,' '\\r ' <plain >table", "sed 's/$/\\r/' plain >table",
    "sed 's/$/,\"a\\n1,2,3,4,5,b\\n1,2,3,4,5,c\\n1,2,3,4,5,d\"/' plain >table"};

START_TEST(threads_keep_the_order)
{
    matrix written = random_matrix(30000, 5, 1);
    save_matrix("plain", &written);
    assert_runs("%s", large_forms[_i]);
    assert_holds("table", usual, written);
    free(written.values);
}
END_TEST

START_TEST(threads_keep_line_numbers_and_gaps)
{
    matrix written = random_matrix(30000, 5, 1);
    save_matrix("plain", &written);
    free(written.values);
    assert_runs("sed -e '9234s/,/,x/' -e '29000s/,/,,/' -e 's/$/\\r/' plain >table");
    assert_rejects(NULL, usual, "line 9234, column 2");
    assert_runs("sed -e '5s/^[^,]*//' -e '20000s/.*/,,,,/' -e '25000s/.*//' -e '$s/[^,]*$/NA/' plain >table");
    table data;
    assert_ok(open_file("table", (request){FIND_START, .skips_missing = true}, &data));
    ck_assert(data.rows == 29996 && data.gap_count == 3);
    ck_assert(data.gaps[0] == 4 && data.gaps[1] == 19998 && data.gaps[2] == 29996);
    assert_runs("echo 1,2,3,4,5 >>table");
    matrix read = zero_matrix(data.rows, 5);
    assert_fails(table_scan(&data, (yoke_segment){0, 9}, 1, "", copy_row, &read), YOKE_ERROR_FILE, "changed");
    free(read.values);
    table_close(&data);
}
END_TEST

static void write_array(const char *type, const char *order, const char *shape, const void *values,
                        size_t bytes)
{
    char *path = test_path("table");
    FILE *file = fopen(path, "w");
    char header[119];
    snprintf(header, sizeof header, "{'descr': '%s', 'fortran_order': %s, 'shape': %s, }", type, order,
             shape);
    fprintf(file, "\x93NUMPY\x01%c%c%c%-117s\n", 0, 118, 0, header);
    fwrite(values, 1, bytes, file);
    ck_assert_int_eq(fclose(file), 0);
    free(path);
}

START_TEST(reads_arrays)
{
    bool is_little = BYTE_ORDER == LITTLE_ENDIAN;
    matrix data = random_matrix(30000, 3, 2);
    size_t bytes = data.rows * 3 * sizeof(double);
    write_array(is_little ? "<f8" : ">f8", "False", "(30000, 3)", data.values, bytes);
    assert_holds("table", usual, data);
    matrix turned = zero_matrix(3, data.rows);
    for (size_t i = 0; i < data.rows * 3; i++)
        matrix_row(&turned, i % 3)[i / 3] = data.values[i];
    write_array(is_little ? "<f8" : ">f8", "True", "(30000, 3)", turned.values, bytes);
    assert_runs("gzip table");
    assert_holds("table.gz", usual, data);
    write_array(">i2", "False", "(2,)", "\xff\xfe\x01\x00", 4);
    assert_holds("table", usual, (matrix){2, 1, (double[]){-2, 256}});
    write_array("|u1", "False", "(1, 2)", "\xff\x07", 2);
    assert_holds("table", usual, (matrix){1, 2, (double[]){255, 7}});
    write_array(">f4", "False", "(2, 1)", "\x3f\xc0\x00\x00\x7f\xc0\x00\x00", 8);
    assert_holds("table", (request){FIND_START, .skips_missing = true}, (matrix){1, 1, (double[]){1.5}});
    assert_rejects(NULL, usual, "row 2, column 1: the value is missing");
    write_array("<f8", "False", "(9, 9)", data.values, 80);
    assert_rejects(NULL, usual, "promises 9 x 9 numbers of 8 bytes, but 80 bytes follow");
    write_array("|O", "False", "(1, 1)", data.values, 8);
    assert_rejects(NULL, usual, "not plain numbers");
    write_array("<f8", "False", "(1, 1, 1)", data.values, 8);
    assert_rejects(NULL, usual, "3 dimensions");
    free(data.values);
    free(turned.values);
}
END_TEST

/* Half of the numbers lie next to the middle between two doubles, where a second rounding would show. */
START_TEST(fast_numbers_equal_strtod)
{
    static const char *const forms[] = {"%.*Le", "%.*Lg", "%.*Lf"};
    uint64_t random = 1;
    size_t taken = 0;
    for (size_t i = 0; i < 400000; i++) {
        double near = ldexp((double)(int64_t)test_random(&random), (int)(test_random(&random) % 90) - 100);
        long double number = i % 2 ? near : ((long double)near + nextafter(near, 0)) / 2;
        char text[80] = "";
        snprintf(text, sizeof text, forms[i % 3], (int)(i % 2 ? test_random(&random) % 22 : 18), number);
        double value = 0;
        bool has_point = false;
        char *end = NULL;
        const char *fast_end = read_decimal(text, &value, &has_point);
        if (fast_end && (strtod(text, &end) != value || end != fast_end))
            ck_abort_msg("%s was read as %.17g", text, value);
        taken += fast_end != NULL;
    }
    ck_assert_uint_gt(taken, 100000);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("table");
    TCase *tests = test_case(suite, "table");
    tcase_add_loop_test(tests, reads_every_form_alike, 0, COUNT_OF(alike));
    tcase_add_loop_test(tests, names_the_cause, 0, COUNT_OF(refused));
    tcase_add_test(tests, skips_as_told_and_reads_one_column);
    tcase_add_test(tests, chooses_columns);
    tcase_add_test(tests, matches_the_training_columns);
    tcase_add_test(tests, refuses_what_is_no_table);
    tcase_add_loop_test(tests, threads_keep_the_order, 0, COUNT_OF(large_forms));
    tcase_add_test(tests, threads_keep_line_numbers_and_gaps);
    tcase_add_test(tests, reads_arrays);
    tcase_add_test(tests, fast_numbers_equal_strtod);
    return suite;
}
