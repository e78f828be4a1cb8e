/* yoke-kmeans: clusters the rows of a table. */
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/basics.h"
#include "common/client.h"
#include "common/progress.h"
#include "kmeans.h"

static size_t k;
static const char *init = "kmeans++";
static const char *labels_path;
static const char *centres_path;

static const setting settings[] = {
    {"clusters", "K", "the number of clusters", 'k', .count = &k},
    {"init", "kmeans++|first", "start from k-means++ (the default) or the first K rows", .text = &init},
    {"labels", "FILE", "write each row's cluster, from 0", .text = &labels_path},
    {"centres", "FILE", "write the centres as CSV", .text = &centres_path},
    {0}};

typedef struct job {
    const client *app;
    table data;
    kmeans model;
    size_t iterations;
    bool converged;
    double seconds; /* of the iterations */
    table centres;  /* in the data's units */
    table labels;
    double inertia;
} job;

/* K clouds that overlap a little. */
static yoke_status generate(job *work)
{
    uint64_t random = ~(uint64_t)work->app->seed;
    TRY(table_create(work->app->rows, work->app->columns, &work->data));
    for (size_t i = 0; i < work->data.rows; i++) {
        uint64_t cloud = work->app->seed + (uint64_t)(uniform(&random) * (double)k);
        for (size_t j = 0; j < work->data.columns; j++)
            table_row(&work->data, i)[j] = uniform(&cloud) + uniform(&random) - uniform(&random);
    }
    return YOKE_OK;
}

static yoke_status iterate(job *work)
{
    double start = now();
    work->converged = false;
    for (work->iterations = 0; !work->converged && work->iterations < work->app->max_iterations;) {
        size_t moved = 0;
        TRY(kmeans_step(&work->model, &moved));
        work->converged = moved == 0;
        progress_show(&work->app->crew, "iteration %zu: %zu rows moved", ++work->iterations, moved);
    }
    work->seconds = now() - start;
    return kmeans_fetch_labels(&work->model);
}

/* The centres and inertia of the final labels, in double precision from the values as they were read. */
static void measure(job *work)
{
    const kmeans *model = &work->model;
    size_t columns = work->data.columns;
    memset(work->centres.values, 0, k * columns * sizeof(double));
    for (size_t i = 0; i < work->data.rows; i++)
        for (size_t j = 0; j < columns; j++)
            table_row(&work->centres, model->labels[i] - 1)[j] += table_row(&work->data, i)[j];
    for (size_t c = 0; c < k; c++) {
        double size = (double)kmeans_size(model, c);
        double *centre = table_row(&work->centres, c);
        for (size_t j = 0; j < columns; j++)
            centre[j] = size > 0 ? centre[j] / size
                                 : model->mean[j] + table_row(&model->centres, c)[j] / model->scale;
    }
    work->inertia = 0;
    for (size_t i = 0; i < work->data.rows; i++) {
        work->labels.values[i] = model->labels[i] - 1;
        for (size_t j = 0; j < columns; j++) {
            double gap = table_row(&work->data, i)[j] - table_row(&work->centres, model->labels[i] - 1)[j];
            work->inertia += gap * gap;
        }
    }
}

static yoke_status cluster(job *work, yoke_type real)
{
    kmeans_destroy(&work->model);
    TRY(kmeans_create(&work->app->crew, &work->data, k, real, &work->model));
    if (strcmp(init, "first") != 0)
        TRY(kmeans_seed(&work->model, work->app->seed));
    TRY(iterate(work));
    measure(work);
    return YOKE_OK;
}

/* Whether the clusters are so tight, for their distance apart, that floats blur them. */
static bool needs_double(const job *work)
{
    double radius = sqrt(work->inertia / (double)work->data.rows) * work->model.scale;
    return radius > DBL_EPSILON * sqrt((double)work->data.rows) && radius < 1000 * FLT_EPSILON;
}

static void print_result(const job *work)
{
    const char *precision = work->model.set.real == YOKE_F64 ? "double" : "single";
    if (work->app->json)
        printf("{\"inertia\": %.15g, \"iterations\": %zu, \"converged\": %s, \"precision\": \"%s\", "
               "\"seconds\": %.6f, \"sizes\": [",
               work->inertia, work->iterations, work->converged ? "true" : "false", precision, work->seconds);
    else
        printf("%zu rows of %zu columns, %zu clusters\n%zu iterations in %.3f s, in %s precision\n"
               "inertia %.9g\nsizes ",
               work->data.rows, work->data.columns, k, work->iterations, work->seconds, precision,
               work->inertia);
    size_t empty = 0;
    for (size_t c = 0; c < k; c++) {
        printf("%s%zu", c ? ", " : "", kmeans_size(&work->model, c));
        empty += kmeans_size(&work->model, c) == 0;
    }
    puts(work->app->json ? "]}" : "\n");
    fflush(stdout);
    if (!work->converged)
        fprintf(stderr, "yoke-kmeans: not converged after %zu iterations; raise --max-iterations\n",
                work->iterations);
    else if (empty)
        fprintf(stderr, "yoke-kmeans: only %zu rows are distinct, so some clusters are empty\n", k - empty);
}

static yoke_status run_job(job *work)
{
    const client *app = work->app;
    if (k < 1 || k > KMEANS_MAX_CLUSTERS)
        return yoke_set_error(YOKE_ERROR_ARGUMENT, "give -k, from 1 to %d clusters", KMEANS_MAX_CLUSTERS);
    TRY(client_check_output(app, labels_path, centres_path));
    TRY(client_check_output(app, centres_path, NULL));
    TRY(app->path ? table_read(app->path, app->skip, &work->data) : generate(work));
    TRY(table_create(k, work->data.columns, &work->centres));
    TRY(table_create(work->data.rows, 1, &work->labels));
    TRY(cluster(work, client_real(app, YOKE_F32)));
    if (!app->precision && needs_double(work))
        TRY(cluster(work, YOKE_F64));
    progress_clear();
    TRY(client_write(app, labels_path, &work->labels));
    TRY(client_write(app, centres_path, &work->centres));
    if (app->crew.rank == 0)
        print_result(work);
    return team_print_stats(&app->crew, work->model.assign, client_notes(app));
}

static yoke_status run(const client *app)
{
    job work = {.app = app};
    yoke_status status = run_job(&work);
    kmeans_destroy(&work.model);
    free(work.data.values);
    free(work.centres.values);
    free(work.labels.values);
    return status;
}

int main(int argc, char **argv)
{
    const program self = {.name = "yoke-kmeans",
                          .usage = "Usage: yoke-kmeans -k K [OPTION]... FILE\n"
                                   "Clusters the rows of a table by k-means, on all OpenCL devices.",
                          .settings = settings,
                          .max_iterations = 1000,
                          .run = run};
    return client_main(&self, argc, argv);
}
