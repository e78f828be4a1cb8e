#include "result.h"

#include <math.h>
#include <string.h>

#include "team/basics.h"
#include "team/lanes.h"

enum {
    LEAST_ROWS_PER_CLUSTER = 64 /* for one more lane, since each has sums of its own */
};

typedef struct summing {
    const result *found;
    moments lanes[MAX_LANES];
} summing;

static yoke_status add_row(void *context, size_t lane, size_t row, const double *values)
{
    const summing *work = context;
    moments_add(&work->lanes[lane], work->found->labels[row - work->found->own.first] - 1, values);
    return YOKE_OK;
}

static yoke_status sum_lanes(const kmeans *state, summing *work, size_t lanes, const moments *total)
{
    const team *crew = state->set.crew;
    for (size_t lane = 0; lane < lanes; lane++)
        TRY(moments_create(state->k, state->columns, &work->lanes[lane]));
    TRY(table_scan(state->data, work->found->own, lanes, "summing up", add_row, work));
    for (size_t lane = 1; lane < lanes; lane++)
        moments_merge(&work->lanes[0], &work->lanes[lane]);
    for (size_t rank = 0; rank < team_size(crew); rank++) {
        if (rank != (size_t)crew->rank && !work->lanes[1].cells)
            TRY(moments_create(state->k, state->columns, &work->lanes[1]));
        const moments *part = &work->lanes[rank != (size_t)crew->rank];
        TRY(team_broadcast(crew, rank, part->cells, moments_bytes(part)));
        moments_merge(total, part);
    }
    return YOKE_OK;
}

static yoke_status sum_clusters(const kmeans *state, result *found)
{
    summing work = {.found = found};
    size_t lanes =
        smaller(table_lanes(state->data), 1 + found->own.count / state->k / LEAST_ROWS_PER_CLUSTER);
    TRY(moments_create(state->k, state->columns, &found->clusters));
    yoke_status status = sum_lanes(state, &work, lanes, &found->clusters);
    for (size_t lane = 0; lane < MAX_LANES; lane++)
        free(work.lanes[lane].cells);
    return status;
}

static void conclude_cluster(const kmeans *state, const clustering *model, size_t cluster, result *found)
{
    size_t size = moments_count(&found->clusters, cluster);
    for (size_t j = 0, at = cluster * state->columns; j < state->columns; j++, at++) {
        double mean = state->view.offsets[j] + state->centres[at] / state->view.factors[j];
        if (size > 0)
            mean = moments_mean(&found->clusters, cluster, j);
        found->centres[at] = model->centres ? model->centres[at] : mean;
        double gap = (mean - found->centres[at]) / model->scales[j];
        if (size > 0)
            found->inertia +=
                moments_scatter(&found->clusters, cluster, j) / model->scales[j] / model->scales[j] +
                (double)size * gap * gap;
    }
}

yoke_status result_take_labels(const kmeans *state, result *out)
{
    const tiles *set = &state->set;
    out->own = tiles_own_points(set);
    out->labels = malloc((set->rows.own.count * set->size + 1) * sizeof *out->labels);
    if (!out->labels)
        return out_of_memory();
    TRY(yoke_buffer_read(state->labels, 0, set->rows.own.count, out->labels));
    for (size_t i = 0; i < out->own.count; i++)
        if (out->labels[i] - 1 >= state->k)
            return yoke_set_error(YOKE_ERROR_DEVICE, "a device left row %zu without a cluster",
                                  out->own.first + i + 1);
    return YOKE_OK;
}

yoke_status result_sum_up(const kmeans *state, const clustering *model, result *out)
{
    TRY(sum_clusters(state, out));
    TRY(doubles_create(state->k, state->columns, &out->centres));
    for (size_t c = 0; c < state->k; c++)
        conclude_cluster(state, model, c, out);
    return YOKE_OK;
}

void result_destroy(result *found)
{
    free(found->labels);
    free(found->clusters.cells);
    free(found->centres);
    *found = (result){0};
}

bool result_is_blurred(const result *found, const kmeans *state)
{
    double radius = sqrt(found->inertia / (double)state->data->rows) * state->view.zoom;
    return radius > 0 && radius < KMEANS_SHARP_RADIUS * kmeans_resolution(state);
}

typedef struct checking {
    const result *found;
    const clustering *model;
    size_t misplaced[MAX_LANES];
} checking;

static double square_distance(const checking *work, const double *values, size_t cluster)
{
    size_t columns = work->found->clusters.columns;
    const double *centre = work->found->centres + cluster * columns;
    double sum = 0;
    for (size_t j = 0; j < columns; j++) {
        double gap = (values[j] - centre[j]) / work->model->scales[j];
        sum += gap * gap;
    }
    return sum;
}

static yoke_status check_row(void *context, size_t lane, size_t row, const double *values)
{
    checking *work = context;
    double own = square_distance(work, values, work->found->labels[row - work->found->own.first] - 1);
    size_t c = 0;
    while (c < work->model->k && square_distance(work, values, c) >= 0.99 * own)
        c++;
    if (c < work->model->k)
        work->misplaced[lane]++;
    return YOKE_OK;
}

yoke_status result_count_misplaced(const result *found, const table *data, const clustering *model,
                                   size_t *count)
{
    checking work = {.found = found, .model = model};
    TRY(table_scan(data, found->own, table_lanes(data), "checking", check_row, &work));
    double total = 0;
    for (size_t lane = 0; lane < MAX_LANES; lane++)
        total += (double)work.misplaced[lane];
    TRY(team_sum(data->crew, &total, 1));
    *count = (size_t)total;
    return YOKE_OK;
}
