/* What the survey has found in a stretch of a table's rows, and joining that to the next stretch's. */
#ifndef TOOLS_STRETCH_H
#define TOOLS_STRETCH_H

#include "reader.h"

/* The part of the findings that has no pointer. */
typedef struct findings {
    size_t start, end; /* positions */
    bool has_break;    /* the stretches did not join up */
    yoke_status status;
    bool blames_row; /* the one at `end` */
    char error[600];
    size_t rows, gap_count;
    size_t empty_among, empty_after; /* empty rows before the last one with data, and after it */
    size_t first_empty;
    marks seen;
    classes found;
} findings;

typedef struct stretch {
    findings is;
    moments spread;
    double *bounds; /* each column's least value, then each one's greatest */
    size_t *gaps;
    size_t gap_capacity;
} stretch;

/* `out` starts as zeros. Destroy it also after a failure. */
yoke_status stretch_create(const table *data, stretch *out);
void stretch_destroy(stretch *part);

yoke_status stretch_reserve_gaps(stretch *part, size_t count);

static inline void stretch_widen_bounds(const stretch *part, const double *low, const double *high)
{
    size_t columns = part->spread.columns;
    double *least = part->bounds;
    double *greatest = part->bounds + columns;
    for (size_t j = 0; j < columns; j++) {
        least[j] = low[j] < least[j] ? low[j] : least[j];
        greatest[j] = high[j] > greatest[j] ? high[j] : greatest[j];
    }
}

/* Keeps `status` and the last error. */
void findings_fail(findings *is, yoke_status status);

/* Adds the stretch that follows `into`. Nothing is added after a failure or a break. */
yoke_status stretch_append(stretch *into, const stretch *from);

/* Gives all ranks the stretch of `rank`, and its chunks. */
yoke_status stretch_broadcast(const team *crew, size_t rank, stretch *part, chunk *chunks,
                              size_t chunk_count);

#endif
