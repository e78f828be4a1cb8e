/* A fitted function as it is saved, and applied to other rows. With more than two classes there is one for
 * each, which is 1 for it and -1 for the others. With two there is only the second's. */
#ifndef TOOLS_SURFACE_H
#define TOOLS_SURFACE_H

#include "grid.h"
#include "mining/output.h"

typedef struct surface {
    grid mesh;
    double *low,
        *high; /* each feature's range, which is mapped to [0.1, 0.9]; NULL to take them as they are */
    size_t outputs;
    double *weights;    /* for each output, one for each grid point */
    double *intercepts; /* for each output */
    double *means;      /* of the training targets, likewise */
} surface;

/* A surface for this training data, with all its numbers zero. Destroy it also after a failure. */
yoke_status surface_create(const table *train, size_t level, bool scales, surface *out);
void surface_destroy(surface *model);

/* What an output should be for a row's target. */
double surface_aim(const surface *model, const schema *columns, size_t output, double target);

/* Where a feature's value lies in the grid. */
double surface_coordinate(const surface *model, size_t feature, double value);

yoke_status surface_save(const surface *model, const schema *columns, outputs *set, const char *path);
yoke_status surface_load(const char *path, schema *columns, surface *out);

#endif
