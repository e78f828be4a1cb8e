#include "moments.h"

#include <string.h>

#include "team/basics.h"

typedef struct cells {
    double *count, *anchors, *sums, *squares;
} cells;

static cells cells_of(const moments *sums, size_t group)
{
    double *count = sums->cells + group * (1 + 3 * sums->columns);
    return (cells){count, count + 1, count + 1 + sums->columns, count + 1 + 2 * sums->columns};
}

yoke_status moments_create(size_t groups, size_t columns, moments *out)
{
    *out = (moments){groups, columns, NULL};
    return doubles_create(groups, 1 + 3 * columns, &out->cells);
}

size_t moments_bytes(const moments *sums)
{
    return sums->groups * (1 + 3 * sums->columns) * sizeof(double);
}

void moments_add(const moments *sums, size_t group, const double *row)
{
    cells own = cells_of(sums, group);
    if (*own.count == 0)
        memcpy(own.anchors, row, sums->columns * sizeof *row);
    ++*own.count;
    for (size_t j = 0; j < sums->columns; j++) {
        double gap = row[j] - own.anchors[j];
        own.sums[j] += gap;
        own.squares[j] += gap * gap;
    }
}

void moments_merge(const moments *into, const moments *from)
{
    for (size_t group = 0; group < into->groups; group++) {
        cells own = cells_of(into, group);
        cells other = cells_of(from, group);
        if (*other.count == 0)
            continue;
        if (*own.count == 0)
            memcpy(own.anchors, other.anchors, into->columns * sizeof(double));
        *own.count += *other.count;
        for (size_t j = 0; j < into->columns; j++) {
            double shift = other.anchors[j] - own.anchors[j];
            own.squares[j] += other.squares[j] + shift * (2 * other.sums[j] + *other.count * shift);
            own.sums[j] += other.sums[j] + *other.count * shift;
        }
    }
}

size_t moments_count(const moments *sums, size_t group)
{
    return (size_t)*cells_of(sums, group).count;
}

double moments_mean(const moments *sums, size_t group, size_t column)
{
    cells own = cells_of(sums, group);
    return own.anchors[column] + own.sums[column] / *own.count;
}

double moments_scatter(const moments *sums, size_t group, size_t column)
{
    cells own = cells_of(sums, group);
    double scatter = own.squares[column] - own.sums[column] / *own.count * own.sums[column];
    return scatter < 0 ? 0 : scatter;
}
