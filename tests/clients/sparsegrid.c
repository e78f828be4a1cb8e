/* yoke-sparsegrid, as a user runs it. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "clients/programs.h"
#include "sparsegrid/basis.h"

/* The reference goes by the definition: it adds every basis function's part of B transpose(B) y, which does
 * not depend on how the functions are numbered. `values` holds the product of the hats before dimension `j`.
 */
static size_t add_functions(const matrix *data, size_t j, size_t spare_levels, const double *values,
                            double *result)
{
    if (j == data->columns - 1) {
        double weight = 0;
        for (size_t i = 0; i < data->rows; i++)
            weight += (j ? values[i] : 1) * matrix_row(data, i)[j];
        for (size_t i = 0; i < data->rows; i++)
            result[i] += weight * (j ? values[i] : 1);
        return 1;
    }
    size_t functions = 0;
    double *next = zero_matrix(data->rows, 1).values;
    for (size_t level = 1; level <= spare_levels + 1; level++)
        for (size_t index = 1; index < (size_t)1 << level; index += 2) {
            for (size_t i = 0; i < data->rows; i++)
                next[i] = (j ? values[i] : 1) *
                          fmax(0, 1 - fabs(ldexp(matrix_row(data, i)[j], (int)level) - (double)index));
            functions += add_functions(data, j + 1, spare_levels + 1 - level, next, result);
        }
    free(next);
    return functions;
}

static void assert_close(const double *got, const double *expected, size_t count, double tolerance)
{
    double error = 0;
    double size = 0;
    for (size_t i = 0; i < count; i++) {
        error += fabs(got[i] - expected[i]);
        size += fabs(expected[i]);
    }
    ck_assert_double_gt(size, 0);
    ck_assert_double_le(error / size, tolerance);
}

static const struct {
    size_t rows, dimensions, level;
    yoke_type real;
    test_machine machine;
    const char *group_limit;
} grids[] = {{5, 1, 1, YOKE_F64, ONE_CPU, NULL},        {777, 2, 9, YOKE_F64, TWO_SEPARATE, NULL},
             {70, 6, 3, YOKE_F32, ONLY_OCLGRIND, NULL}, {70, 6, 3, YOKE_F32, ONLY_OCLGRIND, "1"},
             {70, 8, 3, YOKE_F64, ONLY_OCLGRIND, "6"},  {70, 2, 7, YOKE_F64, ONLY_OCLGRIND, "100"},
             {1001, 1, 14, YOKE_F64, TWO_CPUS, NULL},   {500, 7, 4, YOKE_F32, TWO_SEPARATE, NULL},
             {100, 50, 3, YOKE_F64, TWO_CPUS, NULL},    {150, 3, 7, YOKE_F64, TWO_CPUS_AND_OCLGRIND, NULL}};

START_TEST(matches_the_definition)
{
    if (grids[_i].group_limit)
        setenv("OCLGRIND_MAX_WGSIZE", grids[_i].group_limit, 1);
    team crew = {.manager = test_manager(grids[_i].machine, NULL)};
    test_split_evenly(crew.manager);
    size_t rows = grids[_i].rows;
    matrix data = random_matrix(rows, grids[_i].dimensions + 1, (uint64_t)_i);
    static const double edges[] = {0, 1, 0.5, 0.25, 1e-310};
    for (size_t i = 0; i < COUNT_OF(edges); i++)
        matrix_row(&data, i)[i % grids[_i].dimensions] = edges[i];
    table points;
    surface model;
    basis b;
    request wanted = {.wants_target = true};
    assert_ok(table_generate(&crew, rows, data.columns, copy_matrix_row, &data, &wanted, &points));
    assert_ok(surface_create(&points, grids[_i].level, false, &model));
    assert_ok(basis_create(&crew, &model, &points, grids[_i].real, &b));
    matrix values = zero_matrix(2, rows);
    double *got = matrix_row(&values, 1);
    for (size_t i = 0; i < rows; i++)
        got[i] = matrix_row(&data, i)[data.columns - 1];

    ck_assert_uint_eq(add_functions(&data, 0, grids[_i].level - 1, NULL, values.values), model.mesh.points);
    assert_ok(basis_project(&b, got, model.weights));
    assert_ok(basis_evaluate(&b, model.weights, got));
    assert_close(got, values.values, rows, grids[_i].real == YOKE_F64 ? 1e-12 : 1e-5);

    basis_destroy(&b);
    surface_destroy(&model);
    table_close(&points);
    team_stop(&crew);
    free(data.values);
    free(values.values);
}
END_TEST

/* At the least squares' minimum the errors e sum to zero, and the fit less its intercept is
 * B transpose(B) e / (lambda N), which the reference computes. */
START_TEST(fits_an_intercept)
{
    use_devices(TWO_CPUS);
    matrix data = random_matrix(300, 3, 8);
    double mean = 0;
    double variance = 0;
    for (size_t i = 0; i < data.rows; i++) {
        double *row = matrix_row(&data, i);
        row[0] = i < 2 ? (double)i : row[0];
        row[1] = i < 2 ? (double)i : row[1];
        row[2] = 1000 + sin(5 * row[0]) + row[1] + row[2] / 10;
        mean += row[2] / 300;
    }
    save_matrix("data.csv", &data);
    assert_runs("yoke-sparsegrid --level 4 --lambda 1e-3 --json --predictions fitted data.csv");
    matrix fitted = load_matrix("fitted");
    double sum = 0;
    for (size_t i = 0; i < data.rows; i++) {
        double *row = matrix_row(&data, i);
        variance += pow(row[2] - mean, 2) / 300;
        row[0] = 0.1 + 0.8 * row[0];
        row[1] = 0.1 + 0.8 * row[1];
        row[2] = (row[2] - fitted.values[i]) / (1e-3 * 300);
        sum += row[2];
    }
    matrix expected = zero_matrix(data.rows, 1);
    add_functions(&data, 0, 3, NULL, expected.values);
    ck_assert_double_eq_tol(sum, 0, 1e-7);
    for (size_t i = 0; i < data.rows; i++)
        ck_assert_double_eq_tol(fitted.values[i] - expected.values[i], fitted.values[0] - expected.values[0],
                                1e-6);
    ck_assert_double_eq_tol(result_number("train_baseline_mse"), variance, 1e-9);
    ck_assert_double_lt(result_number("train_mse"), variance / 5);
    ck_assert_ptr_null(strstr(program_errors, "yoke-sparsegrid:"));

    assert_runs("yoke-sparsegrid --level 4 --lambda 1e-3 --json --no-intercept data.csv");
    ck_assert_double_gt(result_number("train_mse"), 100 * variance);
    assert_contains(program_errors, "hardly better than the targets' mean, or worse");
    free(data.values);
    free(fitted.values);
    free(expected.values);
}
END_TEST

START_TEST(says_when_the_grid_misses_the_data)
{
    use_devices(ONE_CPU);
    matrix data = random_matrix(100, 51, 2);
    save_matrix("wide.csv", &data);
    assert_runs("yoke-sparsegrid --level 3 --lambda 1e-4 --json wide.csv");
    assert_contains(program_errors, "does not cover the data");
    ck_assert_double_eq(result_number("uncovered"), 100);
    ck_assert_double_eq_tol(result_number("train_mse"), result_number("train_baseline_mse"), 1e-6);
    free(data.values);
}
END_TEST

START_TEST(classes_may_be_several_words)
{
    use_devices(TWO_CPUS);
    free(test_file("train.csv",
                   "kind,x,y\nash,1,1\n\"oak, red\",9,1\nelm,5,9\nash,1,2\n\"oak, red\",8,1\nelm,5,8\n"));
    free(test_file("test.csv", "y,note,x,kind\n9,a,4.5,elm\n1,b,8.5,?\n1.5,c,1,elm\n"));
    static const char command[] = "yoke-sparsegrid --level 4 --lambda 1e-4 --target kind train.csv";
    assert_refused(command, "\"ash\" is not a finite number; pass --classify");
    assert_runs("%s --classify --test test.csv --predictions classes --json", command);
    ck_assert(result_number("train_right") == 6 && result_number("test_right") == 1);
    assert_runs("cat classes");
    ck_assert_str_eq(program_output, "elm\n\"oak, red\"\nash\n");
    assert_refused(
        "sed s/elm/fir/ test.csv | yoke-sparsegrid --level 4 --lambda 1e-4 --target kind --classify "
        "--test - train.csv",
        "line 2: \"fir\" is no class of the training data");
}
END_TEST

/* Oclgrind would take an hour over the larger one. */
START_TEST(known_answers)
{
    size_t devices = use_devices((test_machine)_i);
    check_known_fit(devices > 1 ? "YOKE_SPLIT=even" : "", 0);
    if (_i < CPU_AND_OCLGRIND)
        check_known_fit(_i == TWO_SEPARATE ? "YOKE_SPLIT=1,3" : "", 1);
}
END_TEST

/* Two features in the given units, and a class by which is the larger. */
static matrix two_classes(double offset, double unit, double lower, double upper)
{
    matrix data = random_matrix(600, 3, 4);
    for (size_t i = 0; i < data.rows; i++) {
        double *row = matrix_row(&data, i);
        row[2] = row[0] > row[1] ? upper : lower;
        row[0] = offset + unit * row[0];
    }
    return data;
}

START_TEST(scales_features_and_predicts)
{
    use_devices(TWO_CPUS);
    matrix plain = two_classes(0, 1, -1, 1);
    matrix other = two_classes(1e6, 300, 3, 7);
    save_matrix("plain.csv", &plain);
    save_matrix("other.csv", &other);
    assert_runs("yoke-sparsegrid --level 4 --lambda 1e-4 --json --predictions fitted plain.csv");
    double mse = result_number("train_mse");
    ck_assert_double_gt(result_number("train_right"), 570);
    ck_assert_str_eq(result_text("test_mse"), "");
    assert_runs("head -n 100 other.csv >test.csv && "
                "yoke-sparsegrid --level 4 --lambda 1e-4 --json --classify --test test.csv --predictions "
                "classes other.csv");
    ck_assert_double_eq_tol(result_number("train_mse"), mse, 1e-8);

    matrix fitted = load_matrix("fitted");
    matrix classes = load_matrix("classes");
    ck_assert(fitted.rows == 600 && classes.rows == 100);
    for (size_t i = 0; i < fitted.rows; i++)
        mse -= pow(fitted.values[i] - matrix_row(&plain, i)[2], 2) / 600;
    ck_assert_double_eq_tol(mse, 0, 1e-12);
    for (size_t i = 0; i < classes.rows; i++)
        ck_assert_double_eq(classes.values[i], fitted.values[i] > 0 ? 7 : 3);
    free(plain.values);
    free(other.values);
    free(fitted.values);
    free(classes.values);
}
END_TEST

START_TEST(says_when_it_has_not_converged)
{
    use_devices(ONE_CPU);
    assert_runs("yoke-sparsegrid --level 4 --lambda 0 --generate 3000x2 --max-iterations 3 --json");
    ck_assert_str_eq(result_text("converged"), "false");
    ck_assert_ptr_nonnull(strstr(program_errors, "not converged"));
    assert_runs("yoke-sparsegrid --level 4 --lambda 0 --generate 3000x2 --tolerance 1e-3 --json");
    ck_assert_double_eq_tol(result_number("residual"), 5e-4, 5e-4);
    ck_assert_ptr_null(strstr(program_errors, "not converged"));
}
END_TEST

/* These kernels have __local variables, and the check runs them on windows where it can. */
START_TEST(both_clients_keep_the_splitting_rules)
{
    use_devices(ONE_CPU);
    assert_runs("YOKE_CHECK=1 yoke-sparsegrid --level 4 --lambda 1e-3 --generate 3000x2");
    assert_runs("YOKE_CHECK=1 yoke-kmeans -k 4 --generate 3000x3");
}
END_TEST

START_TEST(boundary_and_misuse)
{
    use_devices(ONE_CPU);
    free(test_file("corners.csv", "1,0.5,4\n0,1,2\n"));
    free(test_file("outside.csv", "0,0,5\n1,1.5,4\n0,1,2\n"));
    free(test_file("same.csv", "5,1,2\n3,1,4\n"));
    free(test_file("narrow.csv", "1\n2\n"));
    assert_runs("yoke-sparsegrid --level 4 --lambda 1 --no-scale --json corners.csv");
    ck_assert_double_eq(result_number("train_mse"), 10);
    assert_refused("yoke-sparsegrid --level 4 --lambda 1 --no-scale outside.csv",
                   "line 2, column 2: 1.5 is outside");
    assert_refused("yoke-sparsegrid --level 4 --lambda 1 --no-scale --test outside.csv corners.csv",
                   "outside.csv");
    assert_refused("yoke-sparsegrid --level 4 --lambda 1 --classify --ignore 3 same.csv",
                   "at least two classes");
    assert_refused("yoke-sparsegrid --level 4 --lambda 1 --test narrow.csv corners.csv", "it has 1 columns");
    assert_refused("yoke-sparsegrid --level 4 --lambda 1 narrow.csv", "needs features");
    assert_refused("yoke-sparsegrid --level 30 --lambda 1 corners.csv", "lower --level");
    assert_refused("yoke-sparsegrid --level 99999999999 --lambda 1 corners.csv", "lower --level");
    assert_refused("yoke-sparsegrid --level 4 --lambda -1 corners.csv", "not negative");
    assert_refused("yoke-sparsegrid --lambda 1 corners.csv", "give --level");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("sparsegrid");
    TCase *tests = test_case(suite, "sparsegrid");
    tcase_add_loop_test(tests, matches_the_definition, 0, test_count(1, COUNT_OF(grids)));
    tcase_add_test(tests, scales_features_and_predicts);
    tcase_add_test(tests, fits_an_intercept);
    add_slow_test(tests, says_when_the_grid_misses_the_data);
    tcase_add_test(tests, classes_may_be_several_words);
    add_slow_test(tests, says_when_it_has_not_converged);
    tcase_add_test(tests, both_clients_keep_the_splitting_rules);
    tcase_add_test(tests, boundary_and_misuse);
    if (have_real_tables())
        tcase_add_loop_test(test_case(suite, "real"), known_answers, 0, test_count(1, TEST_MACHINE_COUNT));
    return suite;
}
