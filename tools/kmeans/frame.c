#include "frame.h"

#include <math.h>

#include "team/basics.h"

/* Within these, sums of squares and the zoom stay finite. */
static const double largest_reach = 1e140;
static const double least_reach = 1e-290;

static double middle_of(const table *data, const clustering *model, size_t column)
{
    if (!model->centres)
        return moments_mean(&data->spread, 0, column);
    double mean = 0;
    for (size_t c = 0; c < model->k; c++)
        mean += model->centres[c * data->used.features + column] / (double)model->k;
    return mean;
}

static double reach_of(double low, double high, double middle, double scale)
{
    double reach = fmax(fabs(low - middle), fabs(high - middle)) / scale;
    return isnan(reach) ? INFINITY : reach;
}

yoke_status frame_create(const table *data, const clustering *model, frame *out)
{
    size_t columns = data->used.features;
    *out = (frame){.columns = columns};
    TRY(doubles_create(2, columns, &out->offsets));
    out->factors = out->offsets + columns;
    double of_rows = least_reach;
    double of_centres = 0;
    for (size_t j = 0; j < columns; j++) {
        double middle = out->offsets[j] = middle_of(data, model, j);
        of_rows = fmax(of_rows, reach_of(data->low[j], data->high[j], middle, model->scales[j]));
        for (size_t c = 0; model->centres && c < model->k; c++) {
            double value = model->centres[c * columns + j];
            of_centres = fmax(of_centres, reach_of(value, value, middle, model->scales[j]));
        }
    }
    double reach = fmax(of_rows, of_centres);
    if (reach > largest_reach)
        return yoke_set_error(YOKE_ERROR_ARGUMENT, "values lie more than %g apart", largest_reach);
    out->has_far_rows = of_centres > 0 && of_rows > 100 * of_centres;
    out->zoom = ldexp(1, -ilogb(reach * (1 + 0x1p-8)) - 1);
    for (size_t j = 0; j < columns; j++) {
        out->factors[j] = out->zoom / model->scales[j];
        if (!isfinite(out->factors[j]))
            return yoke_set_error(YOKE_ERROR_ARGUMENT,
                                  "the values lie too close together for the model's scales");
        /* A round offset keeps whole numbers exact, and so their ties. */
        out->offsets[j] -= remainder(out->offsets[j], 0x1p-10 / out->factors[j]);
    }
    return YOKE_OK;
}
