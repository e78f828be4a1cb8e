/* A running estimate of a positive quantity, on which one outlier has no effect. */
#ifndef YK_BALANCE_AVERAGE_H
#define YK_BALANCE_AVERAGE_H

#include <stdbool.h>

enum {
    YK_RECENT = 3
};

/* All zero before the first sample. */
typedef struct yk_average {
    double value;
    double recent[YK_RECENT]; /* newest first; 0 where there is none yet */
} yk_average;

static inline bool yk_average_is_proven(const yk_average *average)
{
    return average->recent[YK_RECENT - 1] > 0;
}

/* Whether a ratio of two times is a change of speed rather than noise. */
bool yk_is_change(double ratio);

/* Returns the new value over the old; 1 for the first sample. */
double yk_average_add(yk_average *average, double sample);

void yk_average_scale(yk_average *average, double factor);

#endif
