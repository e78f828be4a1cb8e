/* The programs declare nothing but sums of floats. Each kernel, in a CPU's shape and in a GPU's, must still
 * split, and take points that are larger than the devices. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "clients/programs.h"
#include "kmeans/kmeans.h"
#include "platform/manager.h"
#include "run/gpus.h"
#include "sparsegrid/basis.h"

enum {
    BUDGET = 1 << 20,
    K = 5
};

static team crew;
static table points;
static matrix data;
static size_t explained;

static void check_explanation(const char *message, void *context)
{
    (void)context;
    ck_assert_msg(!strstr(message, "one device") && !strstr(message, "scattered"), "%.2000s", message);
    explained += strstr(message, "dimension 1 can be cut at multiples of 1") != NULL;
}

static void start(bool as_gpus, size_t rows, size_t columns, bool has_target)
{
    char keys[64];
    snprintf(keys, sizeof keys, "\"MEMORY_BUDGET\": %d", BUDGET);
    crew.manager = as_gpus ? test_gpus(2, false, (driver_quirks){0}, keys) : test_manager(TWO_SEPARATE, keys);
    test_split_evenly(crew.manager);
    crew.manager->logger.topics |= YK_LOG_GENERAL; /* as VERBOSE does */
    yoke_manager_set_log(crew.manager, check_explanation, NULL);
    data = random_matrix(rows, columns, columns);
    assert_ok(table_generate(&crew, rows, columns, copy_matrix_row, &data,
                             &(request){.wants_target = has_target}, &points));
}

static void stop(void)
{
    table_close(&points);
    team_stop(&crew);
    free(data.values);
}

static void assert_streamed_evenly(const tile_kernel *kernel, const yoke_buffer *tiles_of_points)
{
    yoke_kernel_stats stats[2];
    assert_ok(yoke_wait(crew.manager));
    for (size_t i = 0; i < 2; i++)
        assert_ok(yoke_kernel_get_stats(kernel->built, i, &stats[i]));
    ck_assert_uint_gt(yoke_buffer_rows(tiles_of_points) * yoke_buffer_row_size(tiles_of_points), 2 * BUDGET);
    ck_assert_msg(stats[0].items < 2 * stats[1].items && stats[1].items < 2 * stats[0].items, "%s",
                  kernel->name);
}

static size_t nearest_centre(const kmeans *state, const double *row)
{
    double *point = zero_matrix(1, state->columns).values;
    double least = INFINITY;
    size_t nearest = 0;
    frame_enter(&state->view, row, point);
    for (size_t c = 0; c < K; c++) {
        double distance = 0;
        for (size_t j = 0; j < state->columns; j++)
            distance += pow(point[j] - state->centres[c * state->columns + j], 2);
        if (distance < least) {
            least = distance;
            nearest = c;
        }
    }
    free(point);
    return nearest;
}

/* The first is on CPUs. A GPU has a shape for each of the other widths. */
START_TEST(kmeans_splits_and_streams)
{
    static const size_t widths[] = {70, 3, 70, 260};
    size_t columns = widths[_i];
    start(_i > 0, 3 * BUDGET / sizeof(double) / columns, columns, false);
    clustering model = {.k = K};
    kmeans state;
    size_t moved = 0;
    assert_ok(clustering_find_scales(&points, false, &model));
    assert_ok(kmeans_create(&crew, &points, &model, YOKE_F64, &state));
    assert_ok(kmeans_seed(&state, 1));
    assert_ok(kmeans_step(&state, &moved));
    assert_ok(kmeans_assign(&state, &moved));

    size_t sizes[K] = {0};
    for (size_t i = 0; i < data.rows; i++)
        sizes[nearest_centre(&state, matrix_row(&data, i))]++;
    for (size_t c = 0; c < K; c++)
        ck_assert_uint_eq(kmeans_size(&state, c), sizes[c]);
    assert_streamed_evenly(&state.assign, state.points);
    ck_assert_uint_ge(explained, 3);
    kmeans_destroy(&state);
    clustering_destroy(&model);
    stop();
}
END_TEST

/* Whatever the grid, y . (B transpose(B) y) is the square of transpose(B) y, whose first is the root's. */
START_TEST(the_sparse_grid_splits_and_streams)
{
    enum {
        DIMENSIONS = 5
    };
    start(_i, 3 * BUDGET / sizeof(double) / (2 * DIMENSIONS + 1), DIMENSIONS + 1, true);
    surface model;
    basis b;
    double *values = zero_matrix(data.rows, 1).values;
    assert_ok(surface_create(&points, 3, false, &model));
    assert_ok(basis_create(&crew, &model, &points, YOKE_F64, &b));
    double root = 0;
    for (size_t i = 0; i < data.rows; i++) {
        double term = values[i] = matrix_row(&data, i)[DIMENSIONS];
        for (size_t j = 0; j < DIMENSIONS; j++)
            term *= 1 - fabs(2 * matrix_row(&data, i)[j] - 1);
        root += term;
    }
    assert_ok(basis_project(&b, values, model.weights));
    assert_ok(basis_evaluate(&b, model.weights, values));

    double square = 0;
    double product = 0;
    for (size_t i = 0; i < model.mesh.points; i++)
        square += model.weights[i] * model.weights[i];
    for (size_t i = 0; i < data.rows; i++)
        product += matrix_row(&data, i)[DIMENSIONS] * values[i];
    ck_assert_double_eq_tol(model.weights[0] / root, 1, 1e-10);
    ck_assert_double_eq_tol(product / square, 1, 1e-10);
    assert_streamed_evenly(&b.project, b.points);
    assert_streamed_evenly(&b.evaluate, b.points);
    ck_assert_uint_eq(explained, 2);
    free(values);
    basis_destroy(&b);
    surface_destroy(&model);
    stop();
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("undeclared");
    TCase *tests = test_case(suite, "programs");
    tcase_add_loop_test(tests, kmeans_splits_and_streams, 0, test_count(0, 4));
    tcase_add_loop_test(tests, the_sparse_grid_splits_and_streams, 0, test_count(1, 2));
    return suite;
}
