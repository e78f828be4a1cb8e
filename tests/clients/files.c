/* What the programs write: outputs that line up and destroy nothing, and saved models. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "clients/programs.h"

static void assert_file(const char *name, const char *text)
{
    assert_runs("cat %s", name);
    ck_assert_str_eq(program_output, text);
}

START_TEST(every_row_gets_its_line)
{
    use_devices(ONE_CPU);
    free(test_file("gaps.csv", "x,y\n,1\n1,1\n9,NA\n,\n9,1\n1,3\n\n9,3\n4,?\n"));
    assert_runs("yoke-kmeans -k 2 --init first --skip-missing --labels labels --json gaps.csv");
    ck_assert(result_number("inertia") == 4 && result_number("rows") == 4 && result_number("skipped") == 4);
    assert_file("labels", "NA\n0\nNA\nNA\n1\n0\n1\nNA\n");
    assert_runs("printf 'x,y\\n1,1\\n,\\n9,1\\n,\\n' | yoke-kmeans -k 2 -");
    assert_contains(program_errors,
                    "empty rows among the data, which get no line of output: 1, from line 3 on");
    assert_runs("printf 'x,y\\n\\n1,1\\n9,1\\n,\\n\\n' | gzip | yoke-kmeans -k 2 -");
    ck_assert_str_eq(program_errors, "");
    assert_runs("seq 30000 | sed 's/.*7$/NA/; s/^[0-9]*\\([0-9]\\)$/\\1,2/; s/NA/NA,2/' >long.csv && "
                "yoke-kmeans -k 9 --skip-missing --labels labels long.csv >/dev/null && "
                "paste long.csv labels | sort -u | wc -l && grep -c NA labels");
    ck_assert_str_eq(program_output, "10\n3000\n");
}
END_TEST

START_TEST(spares_the_inputs)
{
    static const char *const clashes[] = {"--labels ./two.csv two.csv",
                                          "--labels two.csv - <two.csv",
                                          "--centres link two.csv",
                                          "--save hard two.csv",
                                          "--labels \"$YOKE_CONFIG\" two.csv",
                                          "--labels config --config config two.csv",
                                          "--labels new --centres ./new two.csv",
                                          "--labels new --save dangling two.csv"};
    use_devices(ONE_CPU);
    free(test_file("two.csv", "1,2\n3,4\n"));
    assert_runs("ln -s two.csv link && ln two.csv hard && ln -s new dangling && cp \"$YOKE_CONFIG\" config");
    for (size_t i = 0; i < COUNT_OF(clashes); i++) {
        char command[200];
        snprintf(command, sizeof command, "yoke-kmeans -k 1 %s", clashes[i]);
        assert_refused(command, "would overwrite");
    }
    assert_refused("yoke-sparsegrid --level 1 --lambda 1 --test config --predictions config two.csv",
                   "would overwrite");
    assert_refused("yoke-kmeans --model config --labels config two.csv", "would overwrite");
    assert_refused("yoke-kmeans -k 1 --labels no/folder two.csv", "cannot write no/folder");
    assert_file("two.csv", "1,2\n3,4\n");
    assert_runs("test ! -e new && cmp config \"$YOKE_CONFIG\"");
}
END_TEST

START_TEST(replaces_files_only_when_all_are_whole)
{
    use_devices(ONE_CPU);
    free(test_file("two.csv", "1,2\n3,4\n"));
    assert_runs("mkdir results && echo older >results/labels && chmod 640 results/labels && ln -s "
                "results/labels labels");
    assert_refused("yoke-kmeans -k 1 --labels labels --centres /dev/full two.csv", "No space left");
    assert_runs("ls -A results && cat labels");
    ck_assert_str_eq(program_output, "labels\nolder\n");
    assert_runs("yoke-kmeans -k 1 --labels labels --centres /dev/stdout two.csv");
    assert_contains(program_output, "2,3\n2 rows of 2 columns");
    assert_runs("stat -c %%a results/* && cat results/labels");
    ck_assert_str_eq(program_output, "640\n0\n0\n");
}
END_TEST

START_TEST(a_saved_clustering_labels_alike)
{
    use_devices(TWO_CPUS);
    matrix data = random_matrix(2000, 2, 3);
    for (size_t i = 0; i < data.rows; i++)
        matrix_row(&data, i)[1] *= 1000;
    save_matrix("plain", &data);
    free(data.values);
    assert_runs("(echo 'a/\"\"\\é,b' | sed 's/^[^,]*/\"&\"/'; cat plain) >train.csv && "
                "yoke-kmeans -k 6 --standardize --save model --labels fitted --json train.csv");
    double inertia = result_number("inertia");
    assert_runs("sed 's/\\(.*\\),\\(.*\\)/\\2,other,\\1/' train.csv >new.csv && "
                "yoke-kmeans --model model --labels applied --json new.csv && cmp fitted applied");
    ck_assert_double_eq_tol(result_number("inertia"), inertia, 1e-9);
    assert_runs("(head -n 3 plain; echo 1e9,5) | yoke-kmeans --model model --labels few - && "
                "test \"$(head -n 3 few)\" = \"$(head -n 3 fitted)\"");
    assert_refused("yoke-kmeans --model model -k 3 new.csv", "--clusters is for fitting");
    assert_refused("printf '\\351,b\\n1,2\\n' | yoke-kmeans -k 1 --save other -", "column 1 is not UTF-8");
}
END_TEST

START_TEST(a_saved_surface_predicts_alike)
{
    use_devices(TWO_CPUS);
    matrix data = random_matrix(500, 3, 3);
    for (size_t i = 0; i < data.rows; i++)
        matrix_row(&data, i)[2] = floor(4 * matrix_row(&data, i)[0] * matrix_row(&data, i)[1]);
    save_matrix("plain", &data);
    free(data.values);
    assert_runs(
        "(echo a,b,y; cat plain) >train.csv && yoke-sparsegrid --level 4 --lambda 1e-5 %s --save model "
        "--predictions fitted --json train.csv",
        _i ? "--classify" : "");
    double mse = result_number("train_mse");
    assert_runs("yoke-sparsegrid --model model --json train.csv");
    ck_assert_double_eq_tol(result_number("test_mse"), mse, 1e-12);
    assert_runs("awk -F , '{ print $2, $1 }' train.csv | yoke-sparsegrid --model model --predictions applied "
                "--json - "
                "&& cmp fitted applied");
    ck_assert_str_eq(result_text("test_mse"), "");
}
END_TEST

/* Files of version 1, which every later release must apply with these results. */
static const char first_clustering[] =
    "{\"format\": \"yoke-kmeans\", \"version\": 1, \"crc32\": 2539712610, \"model\": {\"columns\": 3,\n"
    "\"features\": [{\"name\": \"a\", \"column\": 1}, {\"name\": \"b\", \"column\": 3}], \"needs_double\": "
    "false,\n"
    "\"scales\": [1, 100], \"centres\": [[0, 0], [2.5, 100]]}}\n";
static const char first_surface[] =
    "{\"format\": \"yoke-sparsegrid\", \"version\": 1, \"crc32\": 3537695545, \"model\": {\"columns\": 3,\n"
    "\"features\": [{\"column\": 1}, {\"column\": 2}], \"target\": {\"column\": 3}, \"level\": 3, "
    "\"scaled\": true,\n"
    "\"low\": [0, 0], \"high\": [8, 80], \"means\": [7], \"intercepts\": [0.5],\n"
    "\"weights\": [[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17]]}}\n";

static double hat(int level, int index, double x)
{
    return fmax(0, 1 - fabs(ldexp(x, level) - index));
}

START_TEST(version_1_keeps_its_meaning)
{
    use_devices(ONE_CPU);
    free(test_file("clustering", first_clustering));
    assert_runs("printf 'b,a\\n90,0\\n0,2\\n' | yoke-kmeans --model clustering --labels labels --json -");
    ck_assert_double_eq_tol(result_number("inertia"), 0.81 + 1.25, 1e-12);
    assert_file("labels", "0\n1\n");

    static const int levels[][2] = {{1, 1}, {2, 1}, {3, 1}, {1, 2}, {1, 3}, {2, 2}};
    double expected = 0.5;
    double weight = 1;
    for (size_t s = 0; s < COUNT_OF(levels); s++)
        for (int i = 1; i < 1 << levels[s][0]; i += 2)
            for (int j = 1; j < 1 << levels[s][1]; j += 2)
                expected += weight++ * hat(levels[s][0], i, 0.3) * hat(levels[s][1], j, 0.8);
    free(test_file("surface", first_surface));
    assert_runs("echo 2,70 | yoke-sparsegrid --model surface --predictions values -");
    matrix values = load_matrix("values");
    ck_assert_double_eq_tol(values.values[0], expected, 1e-12);
    free(values.values);
}
END_TEST

START_TEST(refuses_a_damaged_or_newer_model)
{
    static const char *const cases[][2] = {
        {"sed s/2.5/2.6/", "checksum does not match"},
        {"head -c 150", "cut short"},
        {"sed '$s/$/}/'", "more follows its end"},
        {"sed 's/n\": 1,/n\": 2,/'", "has version 2, and this yoke-kmeans reads up to 1"},
        {"sed s/kmeans/sparsegrid/", "a model of yoke-sparsegrid"},
        {"sed 's/crc32/x/; s/2.5, //'", "\"centres\" is absent or wrong"},
        {"sed 's/crc32/x/; s/2.5/NaN/'", "\"centres\" is absent or wrong"},
        {"sed 's/crc32/x/; s/1, 100/0, 100/'", "\"scales\" is absent or wrong"},
        {"echo [] #", "no model that --save wrote"}};
    use_devices(ONE_CPU);
    free(test_file("good", first_clustering));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_runs("<good >model %s", cases[i][0]);
        assert_refused("echo 1,2 | yoke-kmeans --model model -", cases[i][1]);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("files");
    TCase *tests = test_case(suite, "files");
    tcase_add_test(tests, every_row_gets_its_line);
    tcase_add_test(tests, spares_the_inputs);
    tcase_add_test(tests, replaces_files_only_when_all_are_whole);
    add_slow_test(tests, a_saved_clustering_labels_alike);
    tcase_add_loop_test(tests, a_saved_surface_predicts_alike, 0, test_count(0, 2));
    tcase_add_test(tests, version_1_keeps_its_meaning);
    tcase_add_test(tests, refuses_a_damaged_or_newer_model);
    return suite;
}
