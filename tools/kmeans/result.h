/* What a clustering comes to, computed in double precision from the table's own values. All ranks make each
 * call.
 */
#ifndef TOOLS_RESULT_H
#define TOOLS_RESULT_H

#include "kmeans.h"

typedef struct result {
    yoke_segment own; /* the rows whose labels this rank has */
    uint32_t *labels; /* from 1 */
    moments clusters;
    double *centres; /* the model's if it has some, and else the clusters' means */
    double inertia;
    size_t iterations;
    bool converged;
} result;

/* The second follows the first, and needs no device. Destroy the result also after a failure. */
yoke_status result_take_labels(const kmeans *state, result *out);
yoke_status result_sum_up(const kmeans *state, const clustering *model, result *out);
void result_destroy(result *found);

/* Whether the clusters are so tight, for their distance apart, that the devices' rounding may matter. */
bool result_is_blurred(const result *found, const kmeans *state);

/* Counts the rows that are clearly nearer to another centre than to their own. It is slow. */
yoke_status result_count_misplaced(const result *found, const table *data, const clustering *model,
                                   size_t *count);

#endif
