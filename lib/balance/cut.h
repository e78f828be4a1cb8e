/* Cutting a count of items so that workers of known cost finish together. */
#ifndef YK_BALANCE_CUT_H
#define YK_BALANCE_CUT_H

#include <stddef.h>

#include "balance/model.h"

/* What having its rows in place adds to a worker's time. All zero for work without rows. */
typedef struct yk_haul {
    double setup;    /* seconds to take part at all */
    double held;     /* items whose rows it has */
    double move;     /* seconds for each item beyond those */
    double capacity; /* items that its memory holds */
    double overflow; /* seconds for each item beyond those, which must stream; 0 if all fit */
} yk_haul;

typedef struct yk_cost {
    bool available;
    yk_line line;
    yk_haul haul;
} yk_cost;

/* 0 for no items. */
double yk_cost_seconds(const yk_cost *cost, size_t items);

/* Gives each worker a multiple of `block` items, but for the last one with any. One is available. */
void yk_cut_by_cost(yk_cost *costs, size_t workers, size_t count, size_t block, size_t *items);

/* The same in proportion to weights, which are not all zero. */
void yk_cut_by_weight(const double *weights, size_t workers, size_t count, size_t block, size_t *items);

#endif
