/* A clustering as it is saved, and applied to other rows. */
#ifndef TOOLS_CLUSTERING_H
#define TOOLS_CLUSTERING_H

#include "mining/output.h"

enum {
    KMEANS_MAX_CLUSTERS = 2000000 /* the kernel packs a label into 21 bits */
};

typedef struct clustering {
    size_t k;
    double *scales;  /* a distance is taken after each column is divided by its scale */
    double *centres; /* in the table's units; NULL until they are known */
    bool needs_double;
} clustering;

/* Scales of 1, or the columns' standard deviations. */
yoke_status clustering_find_scales(const table *data, bool standardize, clustering *model);

yoke_status clustering_save(const clustering *model, const schema *columns, outputs *set, const char *path);

/* Destroy both also after a failure. */
yoke_status clustering_load(const char *path, schema *columns, clustering *out);
void clustering_destroy(clustering *model);

#endif
