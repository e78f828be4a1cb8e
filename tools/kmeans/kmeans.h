/* Lloyd's algorithm for k-means. */
#ifndef TOOLS_KMEANS_H
#define TOOLS_KMEANS_H

#include "mining/tiles.h"
#include "table/table.h"

enum {
    KMEANS_MAX_CLUSTERS = 2000000 /* the kernel packs a label into 21 bits */
};

/* The devices see (value - mean) * scale, within [-1, 1], so an offset or a unit costs no precision. */
typedef struct kmeans {
    const table *data;
    size_t k;
    double *mean;
    double scale;
    table centres;    /* as the devices see them */
    uint32_t *labels; /* from 1; set by kmeans_fetch_labels */

    tiles set;
    float unit;       /* 1 in the fixed point of the sums */
    int64_t *totals;  /* each column's sum in each cluster, then the clusters' sizes */
    int64_t *scratch; /* as large as `sums` */
    void *packed;     /* centres in the kernels' layout */
    yoke_kernel *assign;
    yoke_buffer *points, *point_labels, *packed_centres, *sums;
} kmeans;

/* `data` must outlive the model. Destroy it also after a failure. */
yoke_status kmeans_create(const team *crew, const table *data, size_t k, yoke_type real, kmeans *out);
void kmeans_destroy(kmeans *model);

/* Goes back to how a new model starts: no labels, and the first k rows as centres. */
yoke_status kmeans_restart(kmeans *model);

/* Chooses the centres by greedy k-means++. */
yoke_status kmeans_seed(kmeans *model, uint64_t seed);

/* Gives each point to its nearest centre, and moves each centre to the mean of its points. */
yoke_status kmeans_step(kmeans *model, size_t *moved);

yoke_status kmeans_fetch_labels(kmeans *model);

size_t kmeans_size(const kmeans *model, size_t cluster);

/* The least difference that the devices are sure to see, in their units. */
double kmeans_resolution(const kmeans *model);

/* For the files of this folder. */
yoke_status kmeans_kernel(const kmeans *model, const char *name, yoke_kernel **out);
void kmeans_point(const void *model, size_t row, double *columns);
double kmeans_distance(const kmeans *model, size_t row, const double *centre);
yoke_status kmeans_send_centres(const kmeans *model, const table *centres);

#endif
