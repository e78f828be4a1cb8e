/* yoke-kmeans, as a user runs it. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "clients/programs.h"

static double square_distance(const double *a, const double *b, size_t columns)
{
    double sum = 0;
    for (size_t j = 0; j < columns; j++)
        sum += (a[j] - b[j]) * (a[j] - b[j]);
    return sum;
}

/* Clusters `data`, and checks that the written labels and centres are a fixed point of Lloyd's algorithm with
 * the reported inertia. */
static void cluster_and_check(const matrix *data, size_t k, const char *options)
{
    save_matrix("data.csv", data);
    assert_runs("yoke-kmeans -k %zu %s --json --labels labels --centres centres data.csv", k, options);
    ck_assert_str_eq(result_text("converged"), "true");
    matrix labels = load_matrix("labels");
    matrix centres = load_matrix("centres");
    ck_assert(labels.rows == data->rows && centres.rows == k && centres.columns == data->columns);
    matrix pulls = zero_matrix(k, data->columns);
    double inertia = 0;
    size_t misplaced = 0;
    for (size_t i = 0; i < data->rows; i++) {
        size_t label = (size_t)labels.values[i];
        double own = square_distance(matrix_row(data, i), matrix_row(&centres, label), data->columns);
        for (size_t c = 0; c < k; c++)
            misplaced +=
                square_distance(matrix_row(data, i), matrix_row(&centres, c), data->columns) < own * 0.9999;
        for (size_t j = 0; j < data->columns; j++)
            matrix_row(&pulls, label)[j] += matrix_row(data, i)[j] - matrix_row(&centres, label)[j];
        inertia += own;
    }
    ck_assert_uint_eq(misplaced, 0);
    for (size_t i = 0; i < k * data->columns; i++)
        ck_assert_double_le(fabs(pulls.values[i]),
                            1e-13 * (1 + fabs(centres.values[i])) * (double)data->rows);
    ck_assert_double_eq_tol(result_number("inertia"), inertia, 1e-6 * inertia + 1e-20);
    free(labels.values);
    free(centres.values);
    free(pulls.values);
}

/* PoCL prints a count of its warnings whether or not the log is wanted. */
START_TEST(kernels_build_without_warnings)
{
    static const char *const commands[] = {"yoke-kmeans -k 3 --generate 1000x2",
                                           "yoke-kmeans -k 3 --generate 1000x50",
                                           "yoke-sparsegrid --level 3 --lambda 1e-4 --generate 100x3"};
    use_devices(ONE_CPU);
    assert_runs("echo '{\"SHOW_BUILD_LOG\": true}' >log.json && %s --config log.json", commands[_i]);
    ck_assert_msg(strstr(program_errors, " ms") && !strstr(program_errors, "warning"), "%.2000s",
                  program_errors);
}
END_TEST

START_TEST(known_answers)
{
    size_t devices = use_devices((test_machine)_i);
    for (size_t i = 0; i < 3; i++)
        check_known_clustering("", i);
    if (devices == 1)
        return;
    check_known_clustering("YOKE_SPLIT=even", 0);
    check_known_clustering(devices == 2 ? "YOKE_SPLIT=3,1" : "YOKE_SPLIT=3,0,1", 1);
    check_known_clustering(devices == 2 ? "YOKE_SPLIT=7,1" : "YOKE_SPLIT=2,5,1", 2);
}
END_TEST

START_TEST(broken_file)
{
    use_devices(ONE_CPU);
    assert_refused("yoke-kmeans -k 2 \"$TABLES\"/friedman3_10k_test.arff",
                   "line 11 has 6 values, but 5 attributes");
}
END_TEST

/* Some have more sums than a work-group's tally holds. */
static const struct {
    size_t rows, columns, k;
    const char *options;
} shapes[] = {{1, 1, 1, ""},
              {37, 1, 37, ""},
              {5003, 2, 3, "--seed 7"},
              {3001, 7, 1000, ""},
              {1500, 50, 5, "--init first"},
              {301, 700, 9, ""},
              {2500, 21, 70, "--starts 2"},
              {2000, 7, 13, "--precision double"}};

START_TEST(any_shape)
{
    use_devices(TWO_SEPARATE);
    setenv("YOKE_SPLIT", "even", 1);
    matrix data = random_matrix(shapes[_i].rows, shapes[_i].columns, (uint64_t)_i);
    cluster_and_check(&data, shapes[_i].k, shapes[_i].options);
    free(data.values);
}
END_TEST

/* Oclgrind runs the shape that GPUs do, which differs with the columns and with the points that move. */
START_TEST(any_shape_as_on_a_gpu)
{
    static const size_t sizes[][3] = {{4200, 2, 2}, {150, 30, 70}, {40, 70, 17}, {70, 259, 6}};
    use_devices(ONLY_OCLGRIND);
    matrix data = random_matrix(sizes[_i][0], sizes[_i][1], 3);
    cluster_and_check(&data, sizes[_i][2], "--init first");
    free(data.values);
}
END_TEST

/* Oclgrind gives the GPU's shape, down to the CPU's for one work-item. */
START_TEST(any_work_group_limit)
{
    static const struct {
        const char *limit;
        size_t rows, columns;
    } cases[] = {{"1", 200, 3}, {"6", 200, 3}, {"100", 40, 256}};
    setenv("OCLGRIND_MAX_WGSIZE", cases[_i].limit, 1);
    use_devices(ONLY_OCLGRIND);
    matrix data = random_matrix(cases[_i].rows, cases[_i].columns, 3);
    cluster_and_check(&data, 3, "");
    free(data.values);
}
END_TEST

/* Lloyd's algorithm by the book, from the first k rows. Returns the number of steps. */
static size_t cluster_plainly(const matrix *data, size_t k, const matrix *labels)
{
    matrix centres = zero_matrix(k, data->columns);
    memcpy(centres.values, data->values, k * data->columns * sizeof(double));
    size_t steps = 0;
    for (bool has_moved = true; has_moved; steps++) {
        has_moved = steps == 0;
        matrix sums = zero_matrix(k, data->columns + 1);
        for (size_t i = 0; i < data->rows; i++) {
            const double *row = matrix_row(data, i);
            size_t best = 0;
            for (size_t c = 1; c < k; c++)
                if (square_distance(row, matrix_row(&centres, c), data->columns) <
                    square_distance(row, matrix_row(&centres, best), data->columns))
                    best = c;
            has_moved |= labels->values[i] != (double)best;
            labels->values[i] = (double)best;
            for (size_t j = 0; j <= data->columns; j++)
                matrix_row(&sums, best)[j] += j < data->columns ? row[j] : 1;
        }
        for (size_t c = 0; c < k; c++)
            for (size_t j = 0; j < data->columns; j++)
                matrix_row(&centres, c)[j] = matrix_row(&sums, c)[j] / matrix_row(&sums, c)[data->columns];
        free(sums.values);
    }
    free(centres.values);
    return steps;
}

static void standardize(const matrix *data)
{
    for (size_t j = 0; j < data->columns; j++) {
        double mean = 0;
        double variance = 0;
        for (size_t i = 0; i < data->rows; i++)
            mean += matrix_row(data, i)[j] / (double)data->rows;
        for (size_t i = 0; i < data->rows; i++)
            variance += pow(matrix_row(data, i)[j] - mean, 2) / (double)data->rows;
        for (size_t i = 0; i < data->rows && variance > 1e-9; i++)
            matrix_row(data, i)[j] = (matrix_row(data, i)[j] - mean) / sqrt(variance);
    }
}

/* Whole numbers have many ties, which go to the first centre. The last column is constant. */
START_TEST(follows_the_book)
{
    use_devices(TWO_CPUS);
    matrix data = random_matrix(3000, 7, 11);
    for (size_t i = 0; i < data.rows * data.columns; i++)
        data.values[i] = i % 7 == 6 ? 5 : data.values[i] * 9 * pow(_i ? 30 : 1, (double)(i % 7));
    for (size_t i = 0; i < data.rows * data.columns && !_i; i++)
        data.values[i] = floor(data.values[i]);
    cluster_and_check(&data, 5, "--init first");
    if (_i) {
        assert_runs("yoke-kmeans -k 5 --init first --standardize --json --labels labels data.csv");
        standardize(&data);
    }
    matrix expected = zero_matrix(data.rows, 1);
    matrix labels = load_matrix("labels");
    ck_assert_double_eq(result_number("iterations"), (double)cluster_plainly(&data, 5, &expected));
    ck_assert_mem_eq(labels.values, expected.values, data.rows * sizeof(double));
    free(data.values);
    free(expected.values);
    free(labels.values);
}
END_TEST

START_TEST(keeps_the_best_start)
{
    use_devices(ONE_CPU);
    matrix data = random_matrix(400, 3, 5);
    double inertias[4];
    cluster_and_check(&data, 9, "--seed 20 --starts 4");
    double best = result_number("inertia");
    for (int i = 0; i < 4; i++) {
        assert_runs("yoke-kmeans -k 9 --seed %d --json data.csv", 20 + i);
        inertias[i] = result_number("inertia");
    }
    ck_assert_double_eq(best, fmin(fmin(inertias[0], inertias[1]), fmin(inertias[2], inertias[3])));
    ck_assert_double_ne(inertias[0], inertias[1]);
    free(data.values);
}
END_TEST

/* Only odds by distance find twenty lone rows among thousands, whichever tile and device they lie in. */
START_TEST(seeds_far_rows)
{
    use_devices(TWO_SEPARATE);
    matrix data = random_matrix(70000, 2, 6);
    for (size_t i = 1; i <= 20; i++)
        matrix_row(&data, i * 3499)[i % 2] = 1e4 * (double)i;
    save_matrix("data.csv", &data);
    assert_runs("YOKE_SPLIT=even yoke-kmeans -k 21 --max-iterations 1 --precision single --json data.csv");
    assert_contains(result_text("sizes"), "69980");
    free(data.values);
}
END_TEST

START_TEST(same_start_on_every_device)
{
    matrix data = random_matrix(400, 3, 5);
    use_devices(CPU_AND_OCLGRIND);
    setenv("YOKE_SPLIT", "1,0", 1);
    cluster_and_check(&data, 6, "--seed 3");
    double inertia = result_number("inertia");
    cluster_and_check(&data, 6, "--seed 4");
    ck_assert_double_ne(result_number("inertia"), inertia);
    setenv("YOKE_SPLIT", "1,1", 1);
    cluster_and_check(&data, 6, "--seed 3");
    ck_assert_double_eq(result_number("inertia"), inertia);
    free(data.values);
}
END_TEST

static const struct {
    double offset, gap;
    const char *precision;
} places[] = {{1e6, 20, "single"}, {-1e12, 20, "single"}, {0, 1e9, "double"}};

/* Six clouds of spread 1: two threes, `gap` apart. */
START_TEST(far_from_the_origin)
{
    use_devices(TWO_CPUS);
    matrix data = random_matrix(6000, 2, 9);
    for (size_t i = 0; i < data.rows; i++) {
        matrix_row(&data, i)[0] += places[_i].offset + (double)(i % 2) * places[_i].gap + (double)(i % 3) * 5;
        matrix_row(&data, i)[1] += places[_i].offset;
    }
    save_matrix("data.csv", &data);
    assert_runs("yoke-kmeans -k 6 --json data.csv");
    ck_assert_str_eq(result_text("sizes"), "1000 1000 1000 1000 1000 1000");
    ck_assert_double_eq_tol(result_number("inertia"), 6000.0 / 6, 30);
    ck_assert_str_eq(result_text("precision"), places[_i].precision);
    free(data.values);
}
END_TEST

START_TEST(never_blurs_in_silence)
{
    use_devices(ONE_CPU);
    free(test_file("filled.csv", "1\n2\n11\n12\n1e37\n"));
    assert_refused("yoke-kmeans -k 3 filled.csv", "too far for double precision");
    assert_runs("yoke-kmeans -k 2 --json filled.csv");
    ck_assert_double_eq(result_number("inertia"), 101);
    free(test_file("far.csv", "1\n2\n11\n12\n1e12\n"));
    assert_refused("yoke-kmeans -k 3 --precision single far.csv", "too far for single precision");
    assert_runs("yoke-kmeans -k 3 --json far.csv");
    ck_assert_double_eq(result_number("inertia"), 1);
}
END_TEST

START_TEST(empty_clusters)
{
    use_devices(ONE_CPU);
    matrix twins = {7, 1, (double[]){0.1, 0.1, 0.1, 0.1, 5.3, 5.3, 9.7}};
    cluster_and_check(&twins, 3, "--init first");
    ck_assert_double_lt(result_number("inertia"), 1e-20);
    for (int first = 0; first < 2; first++) {
        cluster_and_check(&twins, 5, first ? "--init first" : "");
        ck_assert_double_lt(result_number("inertia"), 1e-20);
        ck_assert_ptr_nonnull(strstr(program_errors, "only 3 rows are distinct"));
    }
}
END_TEST

START_TEST(reports_shares_and_giving_up)
{
    use_devices(TWO_CPUS);
    yoke_manager *manager = NULL;
    assert_ok(yoke_manager_create(NULL, &manager));
    assert_runs(
        "config=$YOKE_CONFIG; YOKE_CONFIG=/none yoke-kmeans --config \"$config\" -k 8 --generate 9000x2 "
        "--max-iterations 2");
    ck_assert_ptr_nonnull(strstr(program_output, "9000 rows of 2 columns"));
    ck_assert_ptr_nonnull(strstr(program_output, yoke_device_name(yoke_manager_device(manager, 1))));
    ck_assert_str_eq(program_errors,
                     "yoke-kmeans: not converged after 2 iterations; raise --max-iterations\n");
    assert_runs("YOKE_SPLIT=0,1 yoke-kmeans -k 8 --generate 9000x2");
    assert_contains(program_output, "100.0 %           9000 ");
    yoke_manager_destroy(manager);
}
END_TEST

START_TEST(refuses_misuse)
{
    use_devices(ONE_CPU);
    free(test_file("two.csv", "1,2\n3,4\n"));
    assert_refused("yoke-kmeans two.csv", "give -k");
    assert_refused("yoke-kmeans -k 3 two.csv", "2 rows are too few for 3 clusters");
    assert_refused("yoke-kmeans -k -1 two.csv", "takes a whole number, not \"-1\"");
    assert_refused("yoke-kmeans -k 1 --init best two.csv", "takes kmeans++|first");
    assert_refused("yoke-kmeans -k 1 --fast two.csv", "unknown option --fast");
    assert_refused("yoke-kmeans -k 1", "give one FILE");
    assert_refused("yoke-kmeans -k 1 --generate 5", "such as 100000x16");
    assert_refused("yoke-kmeans -k 1 --generate 999999999999x999999999", "no memory");
    assert_refused("yoke-kmeans -k 1 --starts 2 --init first two.csv", "--starts must be");
    assert_refused("yoke-kmeans -k 1 --config absent two.csv", "absent");
    assert_runs("cat two.csv | yoke-kmeans -k 1 --json -");
    ck_assert_double_eq(result_number("inertia"), 4);
}
END_TEST

START_TEST(saxpy)
{
    use_devices(TWO_SEPARATE);
    assert_runs("YOKE_SPLIT=even saxpy");
    ck_assert_str_eq(program_output, "y[999999] = 2999997\n");
}
END_TEST

START_TEST(manuals_name_every_option)
{
    const char *name = _i ? "sparsegrid" : "kmeans";
    assert_runs(
        "yoke-%s --help | grep -o -e '--[a-z-]*' >options && test -s options && while read -r option; do "
        "sed 's/\\\\-/-/g' \"$YOKE_TEST_SOURCE\"/tools/%s/yoke-%s.1 | grep -q -e \"$option\" || exit; "
        "done <options",
        name, name, name);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("kmeans");
    TCase *tests = test_case(suite, "kmeans");
    tcase_add_loop_test(tests, any_shape, 0, test_count(1, COUNT_OF(shapes)));
    tcase_add_loop_test(tests, any_shape_as_on_a_gpu, 0, test_count(1, 4));
    tcase_add_loop_test(tests, any_work_group_limit, 0, test_count(0, 3));
    tcase_add_loop_test(tests, follows_the_book, 0, 2);
    add_slow_test(tests, keeps_the_best_start);
    add_slow_test(tests, seeds_far_rows);
    add_slow_test(tests, same_start_on_every_device);
    tcase_add_loop_test(tests, far_from_the_origin, 0, test_count(2, COUNT_OF(places)));
    add_slow_test(tests, never_blurs_in_silence);
    add_slow_test(tests, empty_clusters);
    tcase_add_test(tests, reports_shares_and_giving_up);
    tcase_add_test(tests, refuses_misuse);
    tcase_add_test(tests, saxpy);
    tcase_add_loop_test(tests, kernels_build_without_warnings, 0, test_count(1, 3));
    tcase_add_loop_test(tests, manuals_name_every_option, 0, 2);
    if (have_real_tables()) {
        tests = test_case(suite, "real");
        tcase_add_loop_test(tests, known_answers, 0, test_count(1, TEST_MACHINE_COUNT));
        tcase_add_test(tests, broken_file);
    }
    return suite;
}
