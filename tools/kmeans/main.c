/* yoke-kmeans: clusters the rows of a table. */
#include <string.h>

#include "mining/client.h"
#include "mining/model.h"
#include "result.h"
#include "team/basics.h"
#include "team/progress.h"

static size_t k;
static size_t starts = 1;
static const char *init = "kmeans++";
static const char *labels_path;
static const char *centres_path;

static const setting settings[] = {
    {"clusters", "K", "the number of clusters", 'k', .count = &k, .only_fits = true},
    {"init", "kmeans++|first", "start from k-means++ (the default) or the first K rows", .text = &init,
     .only_fits = true},
    {"starts", "N", "start N times, and keep the least inertia (1)", .count = &starts, .only_fits = true},
    {"labels", "FILE", "write each row's cluster, from 0", .text = &labels_path},
    {"centres", "FILE", "write the centres as CSV", .text = &centres_path},
    {0}};

typedef struct job {
    client *app;
    schema trained; /* of --model */
    clustering model;
    table data;
    kmeans state;
    result best, next;
    double seconds; /* of the iterations */
    char *shares;   /* the devices', as text */
} job;

/* K clouds that overlap a little. */
static void generate(const void *context, size_t row, double *columns)
{
    const client *app = context;
    uint64_t random = row_state(app->seed, row);
    uint64_t cloud = app->seed + (uint64_t)(uniform(&random) * (double)k);
    for (size_t j = 0; j < app->columns; j++) {
        columns[j] = uniform(&cloud) + uniform(&random);
        columns[j] -= uniform(&random);
    }
}

static yoke_status iterate(job *work, size_t start)
{
    result *found = &work->next;
    double began = now();
    while (!found->converged && found->iterations < work->app->max_iterations) {
        size_t moved = 0;
        TRY(kmeans_step(&work->state, &moved));
        found->converged = moved == 0;
        progress_show(&work->app->crew, "start %zu of %zu, iteration %zu: %zu rows moved", start + 1, starts,
                      ++found->iterations, moved);
    }
    work->seconds += now() - began;
    return YOKE_OK;
}

/* Each start is the one that a single start makes with the next seed. */
static yoke_status fit(job *work, size_t start)
{
    if (strcmp(init, "first") == 0)
        TRY(kmeans_take_first(&work->state));
    else
        TRY(kmeans_seed(&work->state, work->app->seed + start));
    return iterate(work, start);
}

static yoke_status apply(job *work)
{
    size_t moved = 0;
    double began = now();
    TRY(kmeans_take_centres(&work->state, &work->model));
    TRY(kmeans_assign(&work->state, &moved));
    work->seconds = now() - began;
    work->next.converged = true;
    return YOKE_OK;
}

/* Drivers are slow to stop, so unless they may be needed again, they do it while the host sums up. */
static yoke_status finish_on_devices(job *work, bool is_final)
{
    size_t size = 0;
    free(work->shares);
    work->shares = NULL;
    FILE *text = open_memstream(&work->shares, &size);
    if (!text)
        return out_of_memory();
    yoke_status status = tiles_print_shares(&work->state.set, &work->state.assign, text);
    if (fclose(text) != 0)
        return out_of_memory();
    kmeans_leave_devices(&work->state);
    if (is_final)
        team_dismiss_devices(&work->app->crew);
    return status;
}

static yoke_status cluster(job *work, yoke_type real)
{
    kmeans_destroy(&work->state);
    work->seconds = 0;
    TRY(kmeans_create(&work->app->crew, &work->data, &work->model, real, &work->state));
    bool is_final = true;
    for (size_t start = 0; start < starts; start++) {
        TRY(work->app->model_path ? apply(work) : fit(work, start));
        TRY(result_take_labels(&work->state, &work->next));
        is_final &= !work->app->model_path && kmeans_is_surely_sharp(&work->state);
        if (start + 1 == starts)
            TRY(finish_on_devices(work, is_final));
        TRY(result_sum_up(&work->state, &work->model, &work->next));
        /* Equal clusterings differ by rounding, and the first is to win on every machine. */
        if (start == 0 || work->next.inertia < work->best.inertia * (1 - 1e-12)) {
            result worse = work->best;
            work->best = work->next;
            work->next = worse;
        }
        result_destroy(&work->next);
    }
    return YOKE_OK;
}

static const char *precision_name(const job *work)
{
    return work->state.set.real == YOKE_F64 ? "double" : "single";
}

static size_t empty_clusters(const job *work)
{
    size_t count = 0;
    for (size_t c = 0; c < k; c++)
        count += moments_count(&work->best.clusters, c) == 0;
    return count;
}

static bool needs_more_precision(const job *work)
{
    return work->state.view.has_far_rows || result_is_blurred(&work->best, &work->state);
}

static yoke_status cluster_precisely(job *work)
{
    const client *app = work->app;
    TRY(cluster(work, client_real(app, work->model.needs_double ? YOKE_F64 : YOKE_F32)));
    if (!app->precision && work->state.set.real == YOKE_F32 && needs_more_precision(work))
        TRY(cluster(work, YOKE_F64));
    if (!work->best.converged || !needs_more_precision(work))
        return YOKE_OK;
    size_t misplaced = 0;
    TRY(result_count_misplaced(&work->best, &work->data, &work->model, &misplaced));
    if (misplaced == 0 && (app->model_path || empty_clusters(work) == 0))
        return YOKE_OK;
    return yoke_set_error(
        YOKE_ERROR_ARGUMENT,
        "some values lie about %.0e from the mean, too far for %s precision to tell the others "
        "apart; remove outliers and fill values",
        0.5 / work->state.view.zoom, precision_name(work));
}

/* printf would take longer than all the iterations. */
static void print_label(const void *context, const void *value, FILE *stream)
{
    (void)context;
    char digits[16];
    size_t count = 0;
    for (uint32_t label = *(const uint32_t *)value - 1; label > 0 || count == 0; label /= 10)
        digits[count++] = (char)('0' + label % 10);
    while (count > 0)
        putc_unlocked(digits[--count], stream);
}

static yoke_status write_files(job *work)
{
    client *app = work->app;
    const result *best = &work->best;
    size_t columns = work->data.used.features;
    row_values labels = {best->own, best->labels, sizeof *best->labels, print_label, NULL};
    TRY(outputs_write_rows(&app->results, labels_path, &work->data, &labels));
    progress_clear();
    FILE *stream = NULL;
    TRY(outputs_open(&app->results, centres_path, &stream));
    for (size_t i = 0; stream && i < k * columns; i++)
        fprintf(stream, "%.15g%c", best->centres[i], (i + 1) % columns ? ',' : '\n');
    clustering fitted = {k, work->model.scales, best->centres, work->state.set.real == YOKE_F64};
    if (app->save_path && app->crew.rank == 0)
        TRY(clustering_save(&fitted, &work->data.used, &app->results, app->save_path));
    return outputs_commit(&app->results);
}

static void print_head(const job *work)
{
    const result *best = &work->best;
    const table *data = &work->data;
    if (work->app->json) {
        printf("{\"inertia\": %.15g, \"iterations\": %zu, \"converged\": %s, \"precision\": \"%s\", "
               "\"seconds\": %.6f, \"rows\": %zu, \"skipped\": %zu, \"features\": %zu, \"sizes\": [",
               best->inertia, best->iterations, best->converged ? "true" : "false", precision_name(work),
               work->seconds, data->rows, data->gap_count, data->used.features);
        return;
    }
    printf("%zu rows of %zu columns, %zu clusters\n", data->rows, data->used.features, k);
    if (work->app->model_path)
        printf("assigned in %.3f s", work->seconds);
    else if (starts > 1)
        printf("%zu starts in %.3f s, the best with %zu iterations", starts, work->seconds, best->iterations);
    else
        printf("%zu iterations in %.3f s", best->iterations, work->seconds);
    printf(", in %s precision\ninertia %.9g\nsizes ", precision_name(work), best->inertia);
}

static void print_result(const job *work)
{
    const team *crew = &work->app->crew;
    print_head(work);
    for (size_t c = 0; c < k; c++)
        printf("%s%zu", c ? ", " : "", moments_count(&work->best.clusters, c));
    puts(work->app->json ? "]}" : "\n");
    fflush(stdout);
    if (!work->best.converged)
        note(crew, "not converged after %zu iterations; raise --max-iterations", work->best.iterations);
    else if (empty_clusters(work) > 0 && !work->app->model_path)
        note(crew, "only %zu rows are distinct, so some clusters are empty", k - empty_clusters(work));
}

static yoke_status load_model(job *work)
{
    client *app = work->app;
    TRY(clustering_load(app->model_path, &work->trained, &work->model));
    k = work->model.k;
    app->wanted.like = &work->trained;
    return client_open_table(app, generate, 0, &work->data);
}

static yoke_status prepare_fit(job *work)
{
    client *app = work->app;
    if (k < 1 || k > KMEANS_MAX_CLUSTERS)
        return yoke_set_error(YOKE_ERROR_ARGUMENT, "give -k, from 1 to %d clusters", KMEANS_MAX_CLUSTERS);
    if (starts < 1 || (starts > 1 && strcmp(init, "first") == 0))
        return yoke_set_error(YOKE_ERROR_ARGUMENT,
                              "--starts must be at least 1, and with --init first exactly 1");
    TRY(client_open_table(app, generate, 0, &work->data));
    if (k > work->data.rows)
        return yoke_set_error(YOKE_ERROR_ARGUMENT, "%zu rows are too few for %zu clusters", work->data.rows,
                              k);
    if (app->save_path)
        TRY(model_check_savable(&work->data.used, k * work->data.used.features));
    work->model.k = k;
    return clustering_find_scales(&work->data, app->standardize, &work->model);
}

static yoke_status run_job(job *work)
{
    client *app = work->app;
    TRY(client_plan_outputs(app, labels_path, centres_path, NULL));
    TRY(app->model_path ? load_model(work) : prepare_fit(work));
    TRY(cluster_precisely(work));
    TRY(write_files(work));
    if (app->crew.rank == 0)
        print_result(work);
    fputs(work->shares, client_notes(app));
    return YOKE_OK;
}

static yoke_status run(client *app)
{
    job work = {.app = app};
    yoke_status status = run_job(&work);
    kmeans_destroy(&work.state);
    result_destroy(&work.best);
    result_destroy(&work.next);
    free(work.shares);
    table_close(&work.data);
    clustering_destroy(&work.model);
    schema_destroy(&work.trained);
    return status;
}

int main(int argc, char **argv)
{
    const program self = {.name = "yoke-kmeans",
                          .usage = "Usage: yoke-kmeans -k K [OPTION]... FILE\n"
                                   "   or: yoke-kmeans --model MODEL [OPTION]... FILE\n"
                                   "Clusters the rows of a table by k-means, on all OpenCL devices.",
                          .settings = settings,
                          .max_iterations = 1000,
                          .run = run};
    return client_main(&self, argc, argv);
}
