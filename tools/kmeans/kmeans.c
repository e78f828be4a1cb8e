#include "kmeans.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "mining/basics.h"

static const double largest_value = 1e140; /* sums of squares stay finite */

static const char source[] = {
#include "tools/kmeans/kmeans.inc"
};

yoke_status kmeans_kernel(const kmeans *model, const char *name, yoke_kernel **out)
{
    char options[64];
    snprintf(options, sizeof options, "-DCOLUMNS=%zu", model->data->columns);
    return tiles_kernel(&model->set, source, name, options, out);
}

static double scaled(const kmeans *model, size_t row, size_t column)
{
    return (table_row(model->data, row)[column] - model->mean[column]) * model->scale;
}

void kmeans_point(const void *model, size_t row, double *columns)
{
    const kmeans *self = model;
    for (size_t j = 0; j < self->data->columns; j++)
        columns[j] = row < self->data->rows ? scaled(self, row, j) : NAN;
}

double kmeans_distance(const kmeans *model, size_t row, const double *centre)
{
    double sum = 0;
    for (size_t j = 0; j < model->data->columns; j++) {
        double gap = scaled(model, row, j) - centre[j];
        sum += gap * gap;
    }
    return sum;
}

static yoke_status find_scale(kmeans *model)
{
    const table *data = model->data;
    double part = 1 / (double)data->rows;
    for (size_t i = 0; i < data->rows; i++)
        for (size_t j = 0; j < data->columns; j++)
            model->mean[j] += table_row(data, i)[j] * part;
    double reach = DBL_MIN;
    for (size_t i = 0; i < data->rows; i++)
        for (size_t j = 0; j < data->columns; j++) {
            double gap = fabs(table_row(data, i)[j] - model->mean[j]);
            reach = gap > reach ? gap : reach;
        }
    if (reach > largest_value)
        return yoke_set_error(YOKE_ERROR_ARGUMENT, "values lie more than %g apart", largest_value);
    model->scale = ldexp(1, -ilogb(reach) - 1);
    model->unit = ldexpf(1, 61 - ilogb((double)data->rows));
    return YOKE_OK;
}

double kmeans_resolution(const kmeans *model)
{
    return fmax(model->set.real == YOKE_F64 ? DBL_EPSILON : FLT_EPSILON, 1 / model->unit);
}

static size_t packed_fours(size_t centres)
{
    return yoke_round_up(centres, 16) / 4;
}

static size_t cell_count(const kmeans *model)
{
    return model->k * (model->data->columns + 1) + 1;
}

static yoke_status create_on_devices(kmeans *model, size_t fours)
{
    yoke_manager *manager = model->set.crew->manager;
    size_t columns = model->data->columns;
    TRY(kmeans_kernel(model, "assign", &model->assign));
    TRY(tiles_upload(&model->set, columns, kmeans_point, model, &model->points));
    TRY(tiles_buffer(&model->set, sizeof(uint32_t), &model->point_labels));
    TRY(yoke_cloned_create(manager, fours, 4 * columns * real_size(model->set.real), &model->packed_centres));
    return yoke_cloned_create(manager, cell_count(model), sizeof(int64_t), &model->sums);
}

yoke_status kmeans_create(const team *crew, const table *data, size_t k, yoke_type real, kmeans *out)
{
    *out = (kmeans){.data = data, .k = k};
    if (k > data->rows)
        return yoke_set_error(YOKE_ERROR_ARGUMENT, "%zu rows are too few for %zu clusters", data->rows, k);
    TRY(tiles_create(crew, real, data->rows, data->columns, &out->set));
    TRY(table_create(k, data->columns, &out->centres));
    size_t fours = packed_fours(k);
    out->mean = calloc(data->columns, sizeof *out->mean);
    out->labels = calloc(out->set.count * out->set.size, sizeof *out->labels);
    out->totals = calloc(cell_count(out), sizeof *out->totals);
    out->scratch = calloc(cell_count(out), sizeof *out->scratch);
    out->packed = calloc(4 * fours * data->columns, real_size(real));
    if (!out->mean || !out->labels || !out->totals || !out->scratch || !out->packed)
        return out_of_memory();
    TRY(find_scale(out));
    TRY(create_on_devices(out, fours));
    return kmeans_restart(out);
}

yoke_status kmeans_restart(kmeans *model)
{
    for (size_t c = 0; c < model->k; c++)
        kmeans_point(model, c, table_row(&model->centres, c));
    memset(model->totals, 0, cell_count(model) * sizeof *model->totals);
    return yoke_buffer_clear(model->point_labels, 0, model->set.rows.own.count);
}

void kmeans_destroy(kmeans *model)
{
    yoke_kernel_destroy(model->assign);
    yoke_buffer_destroy(model->points);
    yoke_buffer_destroy(model->point_labels);
    yoke_buffer_destroy(model->packed_centres);
    yoke_buffer_destroy(model->sums);
    tiles_destroy(&model->set);
    free(model->mean);
    free(model->centres.values);
    free(model->labels);
    free(model->totals);
    free(model->scratch);
    free(model->packed);
    *model = (kmeans){0};
}

yoke_status kmeans_send_centres(const kmeans *model, const table *centres)
{
    size_t fours = packed_fours(centres->rows);
    for (size_t c = 0; c < 4 * fours; c++)
        for (size_t j = 0; j < centres->columns; j++)
            real_set(model->set.real, model->packed, (c / 4 * centres->columns + j) * 4 + c % 4,
                     c < centres->rows ? table_row(centres, c)[j] : INFINITY);
    return yoke_buffer_write(model->packed_centres, 0, fours, model->packed);
}

static yoke_status run_assign(kmeans *model)
{
    uint32_t k = (uint32_t)model->k;
    yoke_arg args[] = {yoke_in(model->points),
                       yoke_in(model->packed_centres),
                       yoke_inout(model->point_labels),
                       yoke_merge(model->sums, YOKE_I64, YOKE_SUM),
                       yoke_value(&model->set.size, sizeof model->set.size),
                       yoke_value(&k, sizeof k),
                       yoke_value(&model->unit, sizeof model->unit)};
    TRY(kmeans_send_centres(model, &model->centres));
    TRY(yoke_buffer_clear(model->sums, 0, cell_count(model)));
    return tiles_run(&model->set, model->assign, 1, args, LENGTH(args));
}

size_t kmeans_size(const kmeans *model, size_t cluster)
{
    return (size_t)model->totals[model->data->columns * model->k + cluster];
}

yoke_status kmeans_fetch_labels(kmeans *model)
{
    return share_read(&model->set.rows, model->point_labels, 0, model->set.count, model->labels);
}

/* Moves a row from its cluster to `cluster` in `sums`. The devices follow at the next step. */
static void hand_over(const kmeans *model, size_t row, size_t cluster, int64_t *sums)
{
    size_t columns = model->data->columns;
    for (size_t j = 0; j <= columns; j++) {
        int64_t value = j < columns ? (int64_t)(scaled(model, row, j) * model->unit) : 1;
        sums[j * model->k + model->labels[row] - 1] -= value;
        sums[j * model->k + cluster] += value;
    }
}

/* A row that is off its centre only by rounding founds no cluster: its twins would all follow it. */
static size_t refill_from(const kmeans *model, double *distances, int64_t *sums)
{
    size_t rows = model->data->rows;
    double rounding = 2 * kmeans_resolution(model);
    for (size_t i = 0; i < rows; i++)
        distances[i] = kmeans_distance(model, i, table_row(&model->centres, model->labels[i] - 1));
    size_t refilled = 0;
    for (size_t c = 0; c < model->k; c++) {
        if (kmeans_size(model, c) > 0)
            continue;
        size_t farthest = 0;
        for (size_t i = 1; i < rows; i++)
            farthest = distances[i] > distances[farthest] ? i : farthest;
        if (distances[farthest] <= rounding * rounding * (double)model->data->columns)
            break;
        hand_over(model, farthest, c, sums);
        distances[farthest] = 0;
        refilled++;
    }
    return refilled;
}

/* Each empty cluster takes the row that is farthest from its centre, as in scikit-learn. */
static yoke_status refill(kmeans *model, int64_t *sums, size_t *moved)
{
    size_t c = 0;
    while (c < model->k && kmeans_size(model, c) > 0)
        c++;
    if (c == model->k)
        return YOKE_OK;
    TRY(kmeans_fetch_labels(model));
    double *distances = calloc(model->data->rows, sizeof *distances);
    if (!distances)
        return out_of_memory();
    *moved += refill_from(model, distances, sums);
    free(distances);
    return YOKE_OK;
}

static void move_centres(kmeans *model, const int64_t *sums)
{
    size_t columns = model->data->columns;
    for (size_t c = 0; c < model->k; c++) {
        double divisor = (double)sums[columns * model->k + c] * model->unit;
        for (size_t j = 0; j < columns && divisor > 0; j++)
            table_row(&model->centres, c)[j] = (double)sums[j * model->k + c] / divisor;
    }
}

yoke_status kmeans_step(kmeans *model, size_t *moved)
{
    int64_t *sums = model->scratch;
    share_start_step(&model->set.rows);
    TRY(run_assign(model));
    TRY(share_end_step(&model->set.rows, (yoke_buffer *[]){model->points, model->point_labels}, 2));
    TRY(team_read_sum(model->set.crew, model->sums, YOKE_I64, sums));
    *moved = (size_t)sums[cell_count(model) - 1];
    for (size_t i = 0; i + 1 < cell_count(model); i++)
        sums[i] = model->totals[i] += sums[i];
    TRY(refill(model, sums, moved));
    move_centres(model, sums);
    return YOKE_OK;
}
