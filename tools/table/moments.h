/* The mean and the scatter of each column in each of some groups of rows, in one pass. Values are summed as
 * their distance from the group's first row, so an offset costs no precision and equal rows give exact
 * results. */
#ifndef TOOLS_MOMENTS_H
#define TOOLS_MOMENTS_H

#include <yoke/yoke.h>

typedef struct moments {
    size_t groups;
    size_t columns;
    double *cells; /* free() them. For each group: its count, and each column's anchor, sum and squares */
} moments;

yoke_status moments_create(size_t groups, size_t columns, moments *out);
size_t moments_bytes(const moments *sums);

void moments_add(const moments *sums, size_t group, const double *row);
void moments_merge(const moments *into, const moments *from);

size_t moments_count(const moments *sums, size_t group);

/* The group must have a row. */
double moments_mean(const moments *sums, size_t group, size_t column);

/* The sum of the squared distances from the mean. */
double moments_scatter(const moments *sums, size_t group, size_t column);

#endif
