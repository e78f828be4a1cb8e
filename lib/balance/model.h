/* How long one worker takes for some items. Real costs are linear only near one size (a GPU must fill up, a
 * cache runs out), so the model keeps a measured point for each size class and draws its line locally. */
#ifndef YK_BALANCE_MODEL_H
#define YK_BALANCE_MODEL_H

#include <stdbool.h>
#include <stdint.h>

#include "balance/average.h"

enum {
    YK_SIZE_CLASSES = 24 /* a class spans a factor of 4 */
};

typedef struct yk_line {
    double fixed, rate;
} yk_line;

typedef struct yk_point {
    double items;
    yk_average seconds;
} yk_point;

typedef struct yk_model {
    uint32_t classes; /* a bit for each point that is there */
    double latency;   /* the fixed cost to assume until two sizes are known */
    double lanes;     /* the items that fill the worker; 0 if unknown */
    yk_point points[YK_SIZE_CLASSES];
} yk_model;

unsigned yk_size_class(double items);

static inline double yk_line_at(yk_line line, double items)
{
    return line.fixed + line.rate * items;
}

/* The line that holds near `items`; all zero for an empty model. */
yk_line yk_model_line(const yk_model *model, double items);

double yk_model_seconds(const yk_model *model, double items);

/* The most items that were measured. */
double yk_model_reach(const yk_model *model);

/* The factor between `items` and the nearest size that was measured; infinite for an empty model. */
double yk_model_distance(const yk_model *model, double items);

/* Whether about so many items have been timed often enough to outvote an outlier. */
bool yk_model_is_proven(const yk_model *model, double items);

bool yk_sample_is_sound(double items, double seconds);

/* Learns from one time; nonsense is dropped, and one outlier has no effect. Returns the factor by which the
 * worker's times have changed. */
double yk_model_observe(yk_model *model, double items, double seconds);

#endif
