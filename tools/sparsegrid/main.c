/* yoke-sparsegrid: regression and two-class classification on a regular sparse grid. */
#include <math.h>
#include <stdlib.h>

#include "mining/basics.h"
#include "mining/client.h"
#include "prepare.h"
#include "solve.h"

static size_t level;
static double lambda = -1;
static double tolerance = -1;
static bool no_scale;
static bool classify;
static const char *test_path;
static const char *predictions_path;

static const setting settings[] = {
    {"level", "L", "the grid's level, from 1", .count = &level},
    {"lambda", "X", "the weight of the regularisation", .number = &lambda},
    {"test", "FILE", "also predict the rows of this table", .text = &test_path},
    {"predictions", "FILE", "write the predictions for --test, or else for FILE", .text = &predictions_path},
    {"classify", NULL, "fit two classes as -1 and 1, and predict classes", .flag = &classify},
    {"no-scale", NULL, "use the features as they are, in [0, 1]", .flag = &no_scale},
    {"tolerance", "T", "stop at this relative residual (1e-10; single: 1e-5)", .number = &tolerance},
    {0}};

/* The training or the test rows. */
typedef struct sample {
    const char *name;
    table data;
    basis matrix;
    table predictions;
    double mse;
    size_t right;
} sample;

typedef struct job {
    const client *app;
    sample train, test;
    bool has_classes;
    double classes[2];
    grid mesh;
    table weights;
    solver cg;
    double seconds; /* of the solver */
} job;

/* A wave along the first feature, under a bell over all of them. */
static yoke_status generate(const client *app, table *data)
{
    uint64_t random = app->seed;
    TRY(table_create(app->rows, app->columns + 1, data));
    for (size_t i = 0; i < data->rows; i++) {
        double *row = table_row(data, i);
        double square = 0;
        for (size_t j = 0; j < app->columns; j++) {
            row[j] = uniform(&random);
            square += (row[j] - 0.5) * (row[j] - 0.5);
        }
        double target = sin(2 * M_PI * row[0]) * exp(-4 * square);
        row[app->columns] = classify ? copysign(1, target) : target;
    }
    return YOKE_OK;
}

static yoke_status load(job *work)
{
    const client *app = work->app;
    const table *train = &work->train.data;
    TRY(app->path ? table_read(app->path, app->skip, &work->train.data) : generate(app, &work->train.data));
    if (train->columns < 2)
        return yoke_set_error(YOKE_ERROR_FILE, "%s has one column; it needs features and then a target",
                              app->path);
    TRY(grid_create(train->columns - 1, level, &work->mesh));
    if (test_path)
        TRY(table_read(test_path, app->skip, &work->test.data));
    if (test_path && work->test.data.columns != train->columns)
        return yoke_set_error(YOKE_ERROR_FILE, "%s has %zu columns, but the training data has %zu", test_path,
                              work->test.data.columns, train->columns);
    return YOKE_OK;
}

static yoke_status prepare(job *work)
{
    table *train = &work->train.data;
    table *test = &work->test.data;
    work->has_classes = find_classes(train, test, work->classes);
    if (classify && !work->has_classes)
        return yoke_set_error(YOKE_ERROR_FILE, "--classify needs exactly two values in the last column");
    if (classify) {
        encode_classes(train, work->classes);
        encode_classes(test, work->classes);
    }
    if (!no_scale)
        return scale_features(train, test);
    TRY(check_features(train, work->app->path));
    return check_features(test, test_path);
}

static yoke_status predict(const job *work, sample *rows)
{
    TRY(table_create(rows->data.rows, 1, &rows->predictions));
    double *predicted = rows->predictions.values;
    TRY(basis_evaluate(&rows->matrix, work->weights.values, predicted));
    double middle = classify ? 0 : (work->classes[0] + work->classes[1]) / 2;
    for (size_t i = 0; i < rows->data.rows; i++) {
        double target = *target_of(&rows->data, i);
        bool is_upper = predicted[i] >= middle;
        rows->mse += (predicted[i] - target) * (predicted[i] - target) / (double)rows->data.rows;
        rows->right += is_upper == (target >= middle);
        if (classify)
            predicted[i] = work->classes[is_upper];
    }
    if (!isfinite(rows->mse) || !isfinite(work->cg.residual))
        return yoke_set_error(YOKE_ERROR_ARGUMENT, "the targets are too large: their squares overflow");
    return YOKE_OK;
}

static yoke_status fit(job *work)
{
    const client *app = work->app;
    yoke_type real = client_real(app, YOKE_F64);
    double usual = real == YOKE_F64 ? 1e-10 : 1e-5;
    work->cg = (solver){lambda, tolerance < 0 ? usual : tolerance, .max_iterations = app->max_iterations};
    TRY(table_create(work->mesh.points, 1, &work->weights));
    TRY(basis_create(&app->crew, &work->mesh, &work->train.data, real, &work->train.matrix));
    double start = now();
    TRY(solve(&work->cg, &work->train.matrix, work->weights.values));
    work->seconds = now() - start;
    TRY(predict(work, &work->train));
    if (!test_path)
        return YOKE_OK;
    TRY(basis_create(&app->crew, &work->mesh, &work->test.data, real, &work->test.matrix));
    return predict(work, &work->test);
}

static void print_sample(const job *work, const sample *rows)
{
    const char *name = rows->name;
    if (work->app->json) {
        printf(", \"%s_rows\": %zu, \"%s_mse\": %.15g", name, rows->data.rows, name, rows->mse);
        if (work->has_classes)
            printf(", \"%s_right\": %zu", name, rows->right);
    } else {
        printf("%s: %zu rows, mean squared error %.10g", name, rows->data.rows, rows->mse);
        printf(work->has_classes ? ", %zu classified right\n" : "\n", rows->right);
    }
}

static void print_result(const job *work)
{
    const solver *cg = &work->cg;
    bool converged = cg->residual <= cg->tolerance;
    if (work->app->json)
        printf("{\"grid_points\": %zu, \"iterations\": %zu, \"converged\": %s, \"residual\": %.3g, "
               "\"seconds\": %.6f",
               work->mesh.points, cg->iterations, converged ? "true" : "false", cg->residual, work->seconds);
    else
        printf("%zu grid points in %zu dimensions\n%zu iterations in %.3f s, to a residual of %.1e\n",
               work->mesh.points, work->mesh.dimensions, cg->iterations, work->seconds, cg->residual);
    print_sample(work, &work->train);
    if (test_path)
        print_sample(work, &work->test);
    else if (work->app->json)
        printf(", \"test_mse\": null");
    puts(work->app->json ? "}" : "");
    fflush(stdout);
    if (!converged)
        fprintf(stderr,
                "yoke-sparsegrid: not converged: the residual is %.1e after %zu iterations; "
                "raise --max-iterations, --lambda or --tolerance\n",
                cg->residual, cg->iterations);
}

static yoke_status run_job(job *work)
{
    const client *app = work->app;
    if (level < 1 || lambda < 0)
        return yoke_set_error(YOKE_ERROR_ARGUMENT, "give --level, from 1, and --lambda, such as 1e-4");
    TRY(client_check_output(app, predictions_path, test_path));
    TRY(load(work));
    TRY(prepare(work));
    TRY(fit(work));
    TRY(client_write(app, predictions_path, test_path ? &work->test.predictions : &work->train.predictions));
    if (app->crew.rank == 0)
        print_result(work);
    TRY(team_print_stats(&app->crew, work->train.matrix.evaluate, client_notes(app)));
    return team_print_stats(&app->crew, work->train.matrix.project, client_notes(app));
}

static void sample_destroy(sample *rows)
{
    basis_destroy(&rows->matrix);
    free(rows->data.values);
    free(rows->predictions.values);
}

static yoke_status run(const client *app)
{
    job work = {.app = app, .train.name = "train", .test.name = "test"};
    yoke_status status = run_job(&work);
    sample_destroy(&work.train);
    sample_destroy(&work.test);
    free(work.mesh.spaces);
    free(work.weights.values);
    return status;
}

int main(int argc, char **argv)
{
    const program self = {
        .name = "yoke-sparsegrid",
        .usage = "Usage: yoke-sparsegrid --level L --lambda X [OPTION]... FILE\n"
                 "Fits the last column of a table on a regular sparse grid, on all OpenCL devices.",
        .settings = settings,
        .max_iterations = 10000,
        .run = run};
    return client_main(&self, argc, argv);
}
