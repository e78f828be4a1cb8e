/* Lloyd's algorithm for k-means. All ranks make each call. */
#ifndef TOOLS_KMEANS_H
#define TOOLS_KMEANS_H

#include "frame.h"
#include "mining/tiles.h"

enum {
    KMEANS_SHARP_RADIUS = 1000 /* in resolutions: rounding does not matter to clusters of this size */
};

typedef struct kmeans {
    const table *data;
    size_t k;
    size_t columns;
    frame view;
    double *centres;    /* as the devices see them */
    double *far_centre; /* an infinite one, as padding */

    tiles set;
    float unit;       /* 1 in the fixed point of the sums */
    int64_t *totals;  /* for each cluster, each column's sum and then its size */
    int64_t *scratch; /* as large as `sums` */
    void *packed;     /* centres in the kernels' layout */
    tile_kernel assign;
    yoke_buffer *points, *labels, *packed_centres, *sums; /* a label counts from 1 */
} kmeans;

/* `data` must outlive the state. Destroy it also after a failure. */
yoke_status kmeans_create(team *crew, const table *data, const clustering *model, yoke_type real,
                          kmeans *out);
void kmeans_destroy(kmeans *state);

/* Destroys the kernel and the buffers, and keeps what the host knows. */
void kmeans_leave_devices(kmeans *state);

/* Each of these three forgets the labels and sets the centres: to the first k rows, by greedy k-means++, or
 * to a model's. */
yoke_status kmeans_take_first(kmeans *state);
yoke_status kmeans_seed(kmeans *state, uint64_t seed);
yoke_status kmeans_take_centres(kmeans *state, const clustering *model);

/* Gives each point to its nearest centre. */
yoke_status kmeans_assign(kmeans *state, size_t *moved);

/* The same, and then moves each centre to the mean of its points. */
yoke_status kmeans_step(kmeans *state, size_t *moved);

/* The least difference that the devices are sure to see, in their units. */
double kmeans_resolution(const kmeans *state);

/* Whether the last step alone shows that the clusters are wide enough for that. */
bool kmeans_is_surely_sharp(const kmeans *state);

/* For the files of this folder. */
yoke_status kmeans_kernel(const kmeans *state, const char *text, const char *name, tile_kernel *out);
yoke_status kmeans_forget_labels(kmeans *state);
yoke_status kmeans_read_points(const kmeans *state, size_t first, size_t count, double *to);
yoke_status kmeans_send_centres(const kmeans *state, const double *centres, size_t count);

static inline size_t kmeans_size(const kmeans *state, size_t cluster)
{
    return (size_t)state->totals[cluster * (state->columns + 1) + state->columns];
}

/* Each empty cluster takes, in `sums`, the row that is farthest from its centre. Adds their number to
 * `*moved`. */
yoke_status kmeans_refill(const kmeans *state, int64_t *sums, size_t *moved);

#endif
