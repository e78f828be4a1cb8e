/* Where to cut sorted runs so that the rows before the cuts are the first of their merge. Among equal keys,
 * earlier runs go first. Regular samples narrow the search, so that the host reads few keys. */
#ifndef YK_PRIMITIVES_SORT_CUTS_H
#define YK_PRIMITIVES_SORT_CUTS_H

#include "primitives/sort.h"

enum {
    YK_FAN_IN = 64 /* the most runs in one merge */
};

typedef struct yk_samples {
    size_t step;
    char *keys; /* of the rows 0, step, 2 step ... */
} yk_samples;

typedef struct yk_sorted_runs {
    size_t count;
    yk_span rows[YK_FAN_IN];
} yk_sorted_runs;

/* For so many rows in so many portions. The caller frees out->keys. */
yoke_status yk_samples_init(const yk_sorting *sorting, size_t rows, size_t portions, yk_samples *out);

/* Samples `keys`, which are to be those `rows` of the runs, on call->device. `out` is NULL if no sample falls
 * there. It may be under way when this returns. */
yoke_status yk_take_samples(yk_call *call, const yk_samples *samples, yoke_buffer *keys, yk_span rows,
                            yoke_buffer **out);
yoke_status yk_read_samples(const yk_samples *samples, yoke_buffer *taken, yk_span rows);

/* Gives a row of each run, such that `rank` rows lie before them in all. */
yoke_status yk_cut_runs(const yk_sorting *sorting, yoke_buffer *keys, const yk_samples *samples,
                        const yk_sorted_runs *runs, size_t rank, size_t *cuts);

#endif
