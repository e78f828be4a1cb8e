/* Cutting a count of items so that workers of known cost finish together. */
#ifndef YK_BALANCE_CUT_H
#define YK_BALANCE_CUT_H

#include <stddef.h>

#include "balance/model.h"

/* What having its bytes in place adds to a worker's time. All zero for work without buffers. */
typedef struct yk_transfer_cost {
    double setup;    /* seconds to take part at all */
    double held;     /* items whose bytes it has */
    double move;     /* seconds for each item beyond those */
    double capacity; /* items that its memory holds */
    double overflow; /* seconds for each item beyond those, which must stream; 0 if all fit */
} yk_transfer_cost;

typedef struct yk_cost {
    bool available;
    yk_line line;
    yk_transfer_cost transfer;
} yk_cost;

/* Both are 0 for no items. */
double yk_transfer_cost_at(const yk_transfer_cost *cost, size_t items);
double yk_cost_seconds(const yk_cost *cost, size_t items);

/* Gives each worker a multiple of `block` items, but for the last one with any. One is available. */
void yk_cut_by_cost(const yk_cost *costs, size_t workers, size_t count, size_t block, size_t *items);

/* The same in proportion to weights, which are not all zero. */
void yk_cut_by_weight(const double *weights, size_t workers, size_t count, size_t block, size_t *items);

#endif
