/* One seeded case of each primitive that picks, groups or counts rows, compared with plain C. Several suites
 * try them on their machines. */
#ifndef TESTS_PRIMITIVES_CASES_H
#define TESTS_PRIMITIVES_CASES_H

#include "primitives/fixture.h"

/* Compacts into a buffer that is just large enough, partitions, and does both in place. */
void check_compaction(size_t rows, size_t row_size, size_t mask_size, unsigned percent);

void check_mask_scan(size_t rows, size_t mask_size, size_t count_size);
void check_gather(size_t rows, size_t picks, size_t row_size, yoke_type index_type);

typedef struct grouping {
    size_t rows, key_size, width;
    size_t mean_length; /* of a stretch of equal keys */
    yoke_type type;
    yoke_op op;
    bool in_place;
} grouping;

void check_reduce_by_key(grouping shape);

void check_bincount(size_t rows, size_t size, size_t bins, size_t mask_size);
/* Floats and doubles on, beside and between the edges of so many bins from `low` to `high`. */
void check_histogram_edges(yoke_type type, size_t bins, double low, double high);
void check_histogram(size_t rows, size_t width, yoke_type type, size_t bins, size_t mask_size);

typedef struct ranking {
    size_t rows, length, k; /* a length of 0 asks for the top k of the buffer */
    size_t distinct;        /* keys, or 0 for any */
    size_t mask_size, place_size;
    yoke_type type;
    yoke_order order;
} ranking;

void check_top_k(ranking shape);

#endif
