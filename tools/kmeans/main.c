/* yoke-kmeans: clusters the rows of a table. */
#include <stdlib.h>
#include <string.h>

#include "mining/basics.h"
#include "mining/client.h"
#include "mining/progress.h"
#include "result.h"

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
    result found;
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

static yoke_status cluster(job *work, yoke_type real)
{
    kmeans_destroy(&work->model);
    result_destroy(&work->found);
    TRY(kmeans_create(&work->app->crew, &work->data, k, real, &work->model));
    if (strcmp(init, "first") != 0)
        TRY(kmeans_seed(&work->model, work->app->seed));
    TRY(iterate(work));
    return result_create(&work->model, &work->found);
}

static const char *precision_name(const job *work)
{
    return work->model.set.real == YOKE_F64 ? "double" : "single";
}

static yoke_status cluster_precisely(job *work)
{
    TRY(cluster(work, client_real(work->app, YOKE_F32)));
    if (!work->app->precision && result_is_blurred(&work->found, &work->model))
        TRY(cluster(work, YOKE_F64));
    if (work->converged && result_is_blurred(&work->found, &work->model) &&
        !result_is_settled(&work->found, &work->model))
        return yoke_set_error(
            YOKE_ERROR_ARGUMENT,
            "some values lie about %.0e from the mean, too far for %s precision to tell the others "
            "apart; remove outliers and fill values",
            0.5 / work->model.scale, precision_name(work));
    return YOKE_OK;
}

static void print_result(const job *work)
{
    const char *precision = precision_name(work);
    if (work->app->json)
        printf("{\"inertia\": %.15g, \"iterations\": %zu, \"converged\": %s, \"precision\": \"%s\", "
               "\"seconds\": %.6f, \"sizes\": [",
               work->found.inertia, work->iterations, work->converged ? "true" : "false", precision,
               work->seconds);
    else
        printf("%zu rows of %zu columns, %zu clusters\n%zu iterations in %.3f s, in %s precision\n"
               "inertia %.9g\nsizes ",
               work->data.rows, work->data.columns, k, work->iterations, work->seconds, precision,
               work->found.inertia);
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
    TRY(cluster_precisely(work));
    progress_clear();
    TRY(client_write(app, labels_path, &work->found.labels));
    TRY(client_write(app, centres_path, &work->found.centres));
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
    result_destroy(&work.found);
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
