#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "clients/programs.h"
#include "sparsegrid/basis.h"

/* The reference goes by the definition: it adds every basis function's part of B transpose(B) y, which does
 * not depend on how the functions are numbered. `values` holds the product of the hats before dimension `j`.
 */
static size_t add_functions(const table *data, size_t j, size_t spare_levels, const double *values,
                            double *result)
{
    if (j == data->columns - 1) {
        double weight = 0;
        for (size_t i = 0; i < data->rows; i++)
            weight += values[i] * table_row(data, i)[j];
        for (size_t i = 0; i < data->rows; i++)
            result[i] += weight * values[i];
        return 1;
    }
    size_t functions = 0;
    double *next = calloc(data->rows, sizeof *next);
    for (size_t level = 1; level <= spare_levels + 1; level++)
        for (size_t index = 1; index < (size_t)1 << level; index += 2) {
            for (size_t i = 0; i < data->rows; i++)
                next[i] = (j ? values[i] : 1) *
                          fmax(0, 1 - fabs(ldexp(table_row(data, i)[j], (int)level) - (double)index));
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
} grids[] = {{5, 1, 1, YOKE_F64, ONE_CPU},        {1001, 1, 14, YOKE_F64, TWO_CPUS},
             {777, 2, 9, YOKE_F64, TWO_SEPARATE}, {500, 7, 4, YOKE_F32, TWO_SEPARATE},
             {100, 50, 3, YOKE_F64, TWO_CPUS},    {150, 3, 7, YOKE_F64, TWO_CPUS_AND_OCLGRIND},
             {70, 6, 3, YOKE_F32, ONLY_OCLGRIND}};

START_TEST(matches_the_definition)
{
    team crew = {.manager = test_manager(grids[_i].machine, NULL)};
    test_split_evenly(crew.manager);
    size_t rows = grids[_i].rows;
    table data = random_table(rows, grids[_i].dimensions + 1, (uint64_t)_i);
    static const double edges[] = {0, 1, 0.5, 0.25, 1e-310};
    for (size_t i = 0; i < COUNT_OF(edges); i++)
        table_row(&data, i)[i % grids[_i].dimensions] = edges[i];
    grid mesh;
    basis matrix;
    assert_ok(grid_create(grids[_i].dimensions, grids[_i].level, &mesh));
    assert_ok(basis_create(&crew, &mesh, &data, grids[_i].real, &matrix));
    table weights = random_table(1, mesh.points, 0);
    table values;
    assert_ok(table_create(2, rows, &values));
    double tolerance = grids[_i].real == YOKE_F64 ? 1e-12 : 1e-5;

    ck_assert_uint_eq(add_functions(&data, 0, grids[_i].level - 1, NULL, table_row(&values, 0)), mesh.points);
    assert_ok(basis_project_targets(&matrix, weights.values));
    assert_ok(basis_evaluate(&matrix, weights.values, table_row(&values, 1)));
    assert_close(table_row(&values, 1), table_row(&values, 0), rows, tolerance);

    basis_destroy(&matrix);
    team_stop(&crew);
    free(mesh.spaces);
    free(data.values);
    free(weights.values);
    free(values.values);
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
static table two_classes(double offset, double unit, double lower, double upper)
{
    table data = random_table(600, 3, 4);
    for (size_t i = 0; i < data.rows; i++) {
        double *row = table_row(&data, i);
        row[2] = row[0] > row[1] ? upper : lower;
        row[0] = offset + unit * row[0];
    }
    return data;
}

START_TEST(scales_features_and_predicts)
{
    use_devices(TWO_CPUS);
    table plain = two_classes(0, 1, -1, 1);
    table other = two_classes(1e6, 300, 3, 7);
    save_table("plain.csv", &plain);
    save_table("other.csv", &other);
    assert_runs("yoke-sparsegrid --level 4 --lambda 1e-4 --json --predictions fitted plain.csv");
    double mse = result_number("train_mse");
    ck_assert_double_gt(result_number("train_right"), 570);
    ck_assert_str_eq(result_text("test_mse"), "");
    assert_runs("head -n 100 other.csv >test.csv && "
                "yoke-sparsegrid --level 4 --lambda 1e-4 --json --classify --test test.csv --predictions "
                "classes other.csv");
    ck_assert_double_eq_tol(result_number("train_mse"), mse, 1e-8);

    table fitted = load_table("fitted");
    table classes = load_table("classes");
    ck_assert(fitted.rows == 600 && classes.rows == 100);
    for (size_t i = 0; i < fitted.rows; i++)
        mse -= pow(fitted.values[i] - table_row(&plain, i)[2], 2) / 600;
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
    free(test_file("corners.csv", "0,1,2\n1,0.5,4\n"));
    free(test_file("outside.csv", "0,1,2\n1,1.5,4\n0,0,5\n"));
    free(test_file("narrow.csv", "1\n2\n"));
    assert_runs("yoke-sparsegrid --level 4 --lambda 1 --no-scale --json corners.csv");
    ck_assert_double_eq(result_number("train_mse"), 10);
    assert_refused("yoke-sparsegrid --level 4 --lambda 1 --no-scale outside.csv",
                   "row 2, column 2: 1.5 is outside");
    assert_refused("yoke-sparsegrid --level 4 --lambda 1 --no-scale --test outside.csv corners.csv",
                   "outside.csv");
    assert_refused("yoke-sparsegrid --level 4 --lambda 1 --classify outside.csv", "exactly two values");
    assert_refused("yoke-sparsegrid --level 4 --lambda 1 --test narrow.csv corners.csv", "has 1 columns");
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
    tcase_add_loop_test(tests, matches_the_definition, 0, COUNT_OF(grids));
    tcase_add_test(tests, scales_features_and_predicts);
    tcase_add_test(tests, says_when_it_has_not_converged);
    tcase_add_test(tests, both_clients_keep_the_splitting_rules);
    tcase_add_test(tests, boundary_and_misuse);
    if (have_real_tables())
        tcase_add_loop_test(test_case(suite, "real"), known_answers, 0, TEST_MACHINE_COUNT);
    return suite;
}
