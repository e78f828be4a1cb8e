/* The devices see (value - offset) * factor, within [-1, 1], so an offset or a unit costs no precision. */
#ifndef TOOLS_FRAME_H
#define TOOLS_FRAME_H

#include "clustering.h"

typedef struct frame {
    size_t columns;
    double *offsets; /* free() them; the factors follow */
    double *factors;
    double zoom;       /* the devices' distances over the model's */
    bool has_far_rows; /* they lie so far from the model's centres that single precision loses those */
} frame;

/* It lies round the model's centres if they are known, and else round the rows. */
yoke_status frame_create(const table *data, const clustering *model, frame *out);

static inline void frame_enter(const frame *view, const double *values, double *point)
{
    for (size_t j = 0; j < view->columns; j++)
        point[j] = (values[j] - view->offsets[j]) * view->factors[j];
}

#endif
