#include "prepare.h"

#include <math.h>
#include <stdlib.h>

#include "mining/basics.h"

/* Every basis function is zero on the cube's boundary, so the data keeps this far from it. */
static const double margin = 0.1;

/* Values beyond the range count as its ends. Halving keeps differences finite. */
static void scale_into(table *data, const double *low, const double *high)
{
    for (size_t i = 0; i < data->rows; i++)
        for (size_t j = 0; j + 1 < data->columns; j++) {
            double *x = table_row(data, i) + j;
            double range = high[j] / 2 - low[j] / 2;
            double share = range > 0 ? (*x / 2 - low[j] / 2) / range : 0.5;
            *x = margin + (1 - 2 * margin) * fmin(fmax(share, 0), 1);
        }
}

yoke_status scale_features(table *train, table *test)
{
    table range;
    TRY(table_create(2, train->columns, &range));
    double *low = table_row(&range, 0);
    double *high = table_row(&range, 1);
    for (size_t i = 0; i < train->rows; i++)
        for (size_t j = 0; j < train->columns; j++) {
            double x = table_row(train, i)[j];
            low[j] = i == 0 || x < low[j] ? x : low[j];
            high[j] = i == 0 || x > high[j] ? x : high[j];
        }
    scale_into(train, low, high);
    scale_into(test, low, high);
    free(range.values);
    return YOKE_OK;
}

yoke_status check_features(const table *data, const char *path)
{
    for (size_t i = 0; i < data->rows; i++)
        for (size_t j = 0; j + 1 < data->columns; j++) {
            double x = table_row(data, i)[j];
            if (x < 0 || x > 1)
                return yoke_set_error(
                    YOKE_ERROR_ARGUMENT,
                    "%s: data row %zu, column %zu: %.15g is outside [0, 1], which --no-scale needs", path,
                    i + 1, j + 1, x);
        }
    return YOKE_OK;
}

static bool has_only(const table *data, const double classes[2])
{
    for (size_t i = 0; i < data->rows; i++)
        if (*target_of(data, i) != classes[0] && *target_of(data, i) != classes[1])
            return false;
    return true;
}

bool find_classes(const table *train, const table *test, double classes[2])
{
    classes[0] = classes[1] = *target_of(train, 0);
    for (size_t i = 1; i < train->rows; i++) {
        classes[0] = fmin(classes[0], *target_of(train, i));
        classes[1] = fmax(classes[1], *target_of(train, i));
    }
    return classes[0] < classes[1] && has_only(train, classes) && has_only(test, classes);
}

void encode_classes(table *data, const double classes[2])
{
    for (size_t i = 0; i < data->rows; i++)
        *target_of(data, i) = *target_of(data, i) == classes[0] ? -1 : 1;
}
