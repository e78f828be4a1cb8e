/* Counting elements by bins, for histograms and for finding the k-th key. */
#ifndef YK_PRIMITIVES_TALLY_H
#define YK_PRIMITIVES_TALLY_H

#include "primitives/types.h"

/* See kernels/primitives/histogram.cl. */
typedef struct yk_binning {
    yoke_buffer *from;
    yoke_buffer *mask; /* NULL, or with a row for each of `from` */
    size_t bins, element_size;
    yoke_type type; /* unsigned for elements of 1 or 2 bytes */
    /* The bin is (code - base) >> shift, */
    yoke_order order;
    uint64_t base;
    uint32_t shift;
    /* unless each has its least element here. Elements above `high` are in none. */
    const void *edges;
    yk_number high;
    double bins_per_unit;
    double edge_error; /* how near a true edge a key may lie, and yet on the other side of its own */
} yk_binning;

/* Gives the count of each bin, and then that of the elements in none, leaving out those that the mask does
 * not pick. It works on call->device, or on all. The caller frees `counts`, also after a failure. */
yoke_status yk_tally(yk_call *call, const yk_binning *binning, uint64_t **counts);

#endif
