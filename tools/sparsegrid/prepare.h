/* Brings tables into the grid's unit cube, and finds their classes. The last column is the target. */
#ifndef TOOLS_PREPARE_H
#define TOOLS_PREPARE_H

#include "table/table.h"

static inline double *target_of(const table *data, size_t row)
{
    return table_row(data, row) + data->columns - 1;
}

/* Scales each feature of both tables by its range in `train`. `test` may have no rows. */
yoke_status scale_features(table *train, table *test);

/* Refuses features outside [0, 1]. */
yoke_status check_features(const table *data, const char *path);

/* Whether the targets of both tables take exactly two values. If so, `classes` gets them, the lower first. */
bool find_classes(const table *train, const table *test, double classes[2]);

/* Replaces the two classes by -1 and 1. */
void encode_classes(table *data, const double classes[2]);

#endif
