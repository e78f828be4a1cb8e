#include "balance/average.h"

#include <math.h>
#include <stddef.h>

#include "balance/policy.h"

bool yk_is_change(double ratio)
{
    return ratio > YK_CHANGE || ratio < 1 / YK_CHANGE;
}

/* The median. Disturbances only ever add time, so of two samples it is the lower. */
static double typical(const double recent[YK_RECENT])
{
    double low = fmin(recent[0], recent[1]);
    double high = fmax(recent[0], recent[1]);
    return fmin(fmax(recent[2], low), high);
}

double yk_average_add(yk_average *average, double sample)
{
    average->recent[2] = average->recent[1];
    average->recent[1] = average->recent[0];
    average->recent[0] = sample;
    if (average->value <= 0) {
        average->value = sample;
        return 1;
    }
    double ratio = typical(average->recent) / average->value;
    if (!yk_is_change(ratio) && yk_average_is_proven(average))
        ratio = 1 + YK_SMOOTHING * (ratio - 1);
    average->value *= ratio;
    return ratio;
}

void yk_average_scale(yk_average *average, double factor)
{
    average->value *= factor;
    for (size_t i = 0; i < YK_RECENT; i++)
        average->recent[i] *= factor;
}
