#include "result.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "mining/basics.h"

static double square_distance(const result *found, const double *row, size_t cluster)
{
    const double *centre = table_row(&found->centres, cluster);
    double sum = 0;
    for (size_t j = 0; j < found->centres.columns; j++)
        sum += (row[j] - centre[j]) * (row[j] - centre[j]);
    return sum;
}

/* Each mean is taken from one of its own rows, so that it is exact if they are all alike. */
static void find_centres(const kmeans *model, const table *centres, const table *shifts)
{
    const table *data = model->data;
    for (size_t c = 0; c < model->k; c++)
        for (size_t j = 0; j < data->columns; j++)
            table_row(centres, c)[j] = model->mean[j] + table_row(&model->centres, c)[j] / model->scale;
    for (size_t i = 0; i < data->rows; i++)
        memcpy(table_row(centres, model->labels[i] - 1), table_row(data, i), data->columns * sizeof(double));
    for (size_t i = 0; i < data->rows; i++)
        for (size_t j = 0, c = model->labels[i] - 1; j < data->columns; j++)
            table_row(shifts, c)[j] += table_row(data, i)[j] - table_row(centres, c)[j];
    for (size_t c = 0; c < model->k; c++)
        for (size_t j = 0; j < data->columns && kmeans_size(model, c) > 0; j++)
            table_row(centres, c)[j] += table_row(shifts, c)[j] / (double)kmeans_size(model, c);
}

yoke_status result_create(const kmeans *model, result *out)
{
    const table *data = model->data;
    *out = (result){0};
    table shifts;
    TRY(table_create(data->rows, 1, &out->labels));
    TRY(table_create(model->k, data->columns, &out->centres));
    TRY(table_create(model->k, data->columns, &shifts));
    find_centres(model, &out->centres, &shifts);
    free(shifts.values);
    for (size_t i = 0; i < data->rows; i++) {
        out->labels.values[i] = model->labels[i] - 1;
        out->inertia += square_distance(out, table_row(data, i), model->labels[i] - 1);
    }
    return YOKE_OK;
}

void result_destroy(result *found)
{
    free(found->centres.values);
    free(found->labels.values);
    *found = (result){0};
}

bool result_is_blurred(const result *found, const kmeans *model)
{
    double radius = sqrt(found->inertia / (double)model->data->rows) * model->scale;
    return radius > 0 && radius < 1000 * kmeans_resolution(model);
}

bool result_is_settled(const result *found, const kmeans *model)
{
    for (size_t c = 0; c < model->k; c++)
        if (kmeans_size(model, c) == 0)
            return false;
    for (size_t i = 0; i < model->data->rows; i++) {
        const double *row = table_row(model->data, i);
        double own = square_distance(found, row, model->labels[i] - 1);
        for (size_t c = 0; c < model->k; c++)
            if (square_distance(found, row, c) < 0.99 * own)
                return false;
    }
    return true;
}
