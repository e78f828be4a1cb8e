/* yoke-sparsegrid: regression and classification on a regular sparse grid. */
#include <math.h>
#include <string.h>

#include "mining/client.h"
#include "mining/model.h"
#include "solve.h"
#include "team/basics.h"
#include "team/progress.h"

static size_t level;
static double lambda = -1;
static double tolerance = -1;
static bool no_scale;
static bool no_intercept;
static bool classify;
static const char *target;
static const char *test_path;
static const char *predictions_path;

static const setting settings[] = {
    {"level", "L", "the grid's level, from 1", .count = &level, .only_fits = true},
    {"lambda", "X", "the weight of the regularisation", .number = &lambda, .only_fits = true},
    {"target", "COLUMN", "the column to fit (the last)", .text = &target},
    {"classify", NULL, "the target holds classes: numbers or words", .flag = &classify, .only_fits = true},
    {"test", "FILE", "also predict the rows of this table", .text = &test_path, .only_fits = true},
    {"predictions", "FILE", "write the predictions for --test, or else for FILE", .text = &predictions_path},
    {"no-scale", NULL, "use the features as they are, in [0, 1], and no intercept", .flag = &no_scale,
     .only_fits = true},
    {"no-intercept", NULL, "let the fit fall to zero away from the data", .flag = &no_intercept,
     .only_fits = true},
    {"tolerance", "T", "stop at this relative residual (1e-10; single: 1e-5)", .number = &tolerance,
     .only_fits = true},
    {0}};

/* With --model, FILE is the test table and there is no training. */
typedef struct job {
    client *app;
    schema saved; /* of --model */
    surface model;
    sample train, test;
    solver cg;
    double seconds;   /* of the solver */
    size_t uncovered; /* training rows */
} job;

/* A wave along the first feature, under a bell over all of them. */
static void generate(const void *context, size_t row, double *columns)
{
    const client *app = context;
    uint64_t random = row_state(app->seed, row);
    double square = 0;
    for (size_t j = 0; j < app->columns; j++) {
        columns[j] = uniform(&random);
        square += (columns[j] - 0.5) * (columns[j] - 0.5);
    }
    double value = sin(2 * M_PI * columns[0]) * exp(-4 * square);
    columns[app->columns] = classify ? copysign(1, value) : value;
}

static yoke_status load_for_fit(job *work)
{
    client *app = work->app;
    const table *train = &work->train.data;
    if (level < 1 || lambda < 0)
        return yoke_set_error(YOKE_ERROR_ARGUMENT, "give --level, from 1, and --lambda, such as 1e-4");
    if (no_scale && app->standardize)
        return yoke_set_error(YOKE_ERROR_ARGUMENT,
                              "--no-scale takes the features as they are, so leave out --standardize");
    TRY(client_open_table(app, generate, 1, &work->train.data));
    if (classify && train->used.classes->count < 2)
        return yoke_set_error(YOKE_ERROR_FILE,
                              "--classify needs at least two classes, but the target has one");
    TRY(surface_create(train, level, !no_scale, &work->model));
    if (app->save_path)
        TRY(model_check_savable(&train->used, work->model.outputs * work->model.mesh.points));
    request alike = {
        .skip = app->wanted.skip, .skips_missing = app->wanted.skips_missing, .like = &train->used};
    return test_path ? table_open(&app->crew, test_path, &alike, &work->test.data) : YOKE_OK;
}

static yoke_status load_model(job *work)
{
    client *app = work->app;
    TRY(surface_load(app->model_path, &work->saved, &work->model));
    classify = work->saved.classes != NULL;
    app->wanted.like = &work->saved;
    return client_open_table(app, generate, 1, &work->test.data);
}

static yoke_status place(job *work, sample *rows)
{
    return basis_create(&work->app->crew, &work->model, &rows->data, client_real(work->app, YOKE_F64),
                        &rows->matrix);
}

/* The weights' length is at most the aims' spread over 2 sqrt(lambda), so a row at which the functions add up
 * to less than that root can hardly be fitted. */
static yoke_status fit(job *work)
{
    const client *app = work->app;
    double usual = client_real(app, YOKE_F64) == YOKE_F64 ? 1e-10 : 1e-5;
    work->cg = (solver){lambda, tolerance < 0 ? usual : tolerance, app->max_iterations,
                        .fits_intercept = !no_scale && !no_intercept};
    double start = now();
    TRY(solve(&work->cg, &work->train, &work->model));
    work->seconds = now() - start;
    return sample_count_uncovered(&work->train, sqrt(lambda), &work->uncovered);
}

static yoke_status fit_and_predict(job *work)
{
    const table *train = &work->train.data;
    TRY(place(work, &work->train));
    if (test_path)
        TRY(place(work, &work->test));
    TRY(fit(work));
    double pair[] = {train->low[train->used.features], train->high[train->used.features]};
    TRY(sample_predict(&work->train, pair[0] < pair[1] ? pair : NULL, classify));
    return test_path ? sample_predict(&work->test, work->train.errors.has_classes ? pair : NULL, classify)
                     : YOKE_OK;
}

static yoke_status apply(job *work)
{
    TRY(place(work, &work->test));
    return sample_predict(&work->test, NULL, classify);
}

static void print_prediction(const void *context, const void *value, FILE *stream)
{
    const classes *known = context;
    double number = *(const double *)value;
    const class_name *name = known ? &known->names[(size_t)number] : NULL;
    if (!name || !isnan(name->number))
        fprintf(stream, "%.15g", name ? name->number : number);
    else if (strpbrk(name->word, ",\"\r\n"))
        csv_fwrite(stream, name->word, strlen(name->word));
    else
        fputs(name->word, stream);
}

static yoke_status write_files(job *work)
{
    client *app = work->app;
    const schema *columns = app->model_path ? &work->saved : &work->train.data.used;
    const sample *rows = work->test.predictions ? &work->test : &work->train;
    row_values predictions = {rows->own, rows->predictions, sizeof(double), print_prediction,
                              columns->classes};
    TRY(outputs_write_rows(&app->results, predictions_path, &rows->data, &predictions));
    progress_clear();
    if (app->save_path && app->crew.rank == 0)
        TRY(surface_save(&work->model, columns, &app->results, app->save_path));
    return outputs_commit(&app->results);
}

static void print_sample_as_json(const char *name, const sample *rows)
{
    const score *errors = &rows->errors;
    if (rows->predictions)
        printf(", \"%s_rows\": %zu, \"%s_skipped\": %zu", name, rows->data.rows, name, rows->data.gap_count);
    if (errors->rows == 0)
        printf(", \"%s_mse\": null", name);
    else
        printf(", \"%s_mse\": %.15g, \"%s_baseline_mse\": %.15g", name, errors->mse, name, errors->baseline);
    if (errors->has_classes)
        printf(", \"%s_right\": %zu", name, errors->right);
}

static void print_as_json(const job *work)
{
    const solver *cg = &work->cg;
    printf("{\"grid_points\": %zu", work->model.mesh.points);
    if (work->train.predictions) {
        printf(", \"iterations\": %zu, \"converged\": %s, \"residual\": %.3g, \"seconds\": %.6f, "
               "\"uncovered\": %zu",
               cg->iterations, cg->residual <= cg->tolerance ? "true" : "false", cg->residual, work->seconds,
               work->uncovered);
        print_sample_as_json("train", &work->train);
    }
    print_sample_as_json("test", &work->test);
    puts("}");
}

static void print_sample(const char *name, const sample *rows)
{
    const score *errors = &rows->errors;
    if (!rows->predictions)
        return;
    printf("%s: %zu rows", name, rows->data.rows);
    if (errors->rows < rows->data.rows)
        printf(", %zu with a target", errors->rows);
    if (errors->rows > 0)
        printf(", mean squared error %.10g (the training mean's is %.10g)", errors->mse, errors->baseline);
    if (errors->has_classes)
        printf(", %zu classified right", errors->right);
    putchar('\n');
}

static void print_as_text(const job *work)
{
    printf("%zu grid points in %zu dimensions\n", work->model.mesh.points, work->model.mesh.dimensions);
    if (work->train.predictions)
        printf("%zu iterations in %.3f s, to a residual of %.1e\n", work->cg.iterations, work->seconds,
               work->cg.residual);
    print_sample("train", &work->train);
    print_sample("test", &work->test);
    putchar('\n');
}

static void warn_of_fit(const job *work)
{
    const team *crew = &work->app->crew;
    const solver *cg = &work->cg;
    const sample *train = &work->train;
    if (cg->residual > cg->tolerance)
        note(crew,
             "not converged: the residual is %.1e after %zu iterations; raise --max-iterations, --lambda or "
             "--tolerance",
             cg->residual, cg->iterations);
    if (work->uncovered > train->data.rows / 20)
        note(crew,
             "the grid does not cover the data: its functions are nearly zero at %zu of %zu rows, which are "
             "predicted as about %s; choose fewer features with --columns, or lower --lambda",
             work->uncovered, train->data.rows, cg->fits_intercept ? "one constant" : "0");
    else if (train->errors.mse > 0.99 * train->errors.baseline && train->errors.baseline > 0)
        note(crew,
             "the fit is hardly better than the targets' mean, or worse; raise --level or lower --lambda");
}

static yoke_status run_job(job *work)
{
    client *app = work->app;
    app->wanted.wants_target = true;
    app->wanted.target = target;
    app->wanted.classify = classify;
    TRY(client_plan_outputs(app, predictions_path, NULL, test_path));
    TRY(app->model_path ? load_model(work) : load_for_fit(work));
    TRY(app->model_path ? apply(work) : fit_and_predict(work));
    TRY(write_files(work));
    if (app->crew.rank == 0)
        (app->json ? print_as_json : print_as_text)(work);
    fflush(stdout);
    if (app->model_path)
        return tiles_print_shares(&work->test.matrix.set, &work->test.matrix.evaluate, client_notes(app));
    warn_of_fit(work);
    const basis *matrix = &work->train.matrix;
    TRY(tiles_print_shares(&matrix->set, &matrix->evaluate, client_notes(app)));
    return tiles_print_shares(&matrix->set, &matrix->project, client_notes(app));
}

static yoke_status run(client *app)
{
    job work = {.app = app};
    yoke_status status = run_job(&work);
    sample_destroy(&work.test);
    sample_destroy(&work.train);
    surface_destroy(&work.model);
    schema_destroy(&work.saved);
    return status;
}

int main(int argc, char **argv)
{
    const program self = {
        .name = "yoke-sparsegrid",
        .usage = "Usage: yoke-sparsegrid --level L --lambda X [OPTION]... FILE\n"
                 "   or: yoke-sparsegrid --model MODEL [OPTION]... FILE\n"
                 "Fits a column of a table to the others on a regular sparse grid, on all OpenCL devices.",
        .settings = settings,
        .max_iterations = 10000,
        .run = run};
    return client_main(&self, argc, argv);
}
