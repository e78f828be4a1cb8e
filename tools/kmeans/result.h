/* What a clustering comes to, computed in double precision from the values as they were read. */
#ifndef TOOLS_RESULT_H
#define TOOLS_RESULT_H

#include "kmeans.h"

typedef struct result {
    table centres;
    table labels; /* from 0 */
    double inertia;
} result;

/* The model's labels must have been fetched. Destroy the result also after a failure. */
yoke_status result_create(const kmeans *model, result *out);
void result_destroy(result *found);

/* Whether the clusters are so tight, for their distance apart, that the devices' rounding may matter. */
bool result_is_blurred(const result *found, const kmeans *model);

/* Whether no cluster is empty and each row is with its nearest centre. It is slow. */
bool result_is_settled(const result *found, const kmeans *model);

#endif
