/* A table of numbers in CSV, blank-separated text, dense ARFF or .npy, plain or gzipped. It is never held in
 * memory: opening checks and counts its rows, and each scan reads them again on all cores. */
#ifndef TOOLS_TABLE_H
#define TOOLS_TABLE_H

#include "moments.h"
#include "schema.h"

/* Sets all columns of a made-up row. Threads call it side by side. */
typedef void row_maker(const void *context, size_t row, double *columns);

/* A stretch of whole rows, which one thread reads. */
typedef struct chunk {
    size_t position;
    size_t first_row;
} chunk;

typedef struct table {
    const team *crew;
    const char *name;
    schema used;
    size_t rows;        /* at least 1, without those that are skipped */
    moments spread;     /* one group, with the columns of the schema */
    double *low, *high; /* likewise */
    size_t *gaps;       /* for each skipped row, the number of kept rows before it */
    size_t gap_count;

    request wanted;
    source from;
    row_maker *make;
    const void *maker_context;
    layout shape;
    size_t *slots;
    chunk *chunks; /* one more marks the end */
    size_t chunk_count;
} table;

static inline bool table_is_text(const table *data)
{
    return !data->make && !data->shape.array.kind;
}

/* All ranks call these two. `path` is "-" for the standard input. Close the table also after a failure. */
yoke_status table_open(const team *crew, const char *path, const request *wanted, table *out);
yoke_status table_generate(const team *crew, size_t rows, size_t columns, row_maker *make,
                           const void *context, const request *wanted, table *out);
void table_close(table *data);

/* Takes a row's features, all finite, and then its target: a number or the index of a class. It is NaN where
 * a table that follows a model lacks it. An error's message goes on from the row's place, as in ", column 2:
 * ...".
 */
typedef yoke_status row_visitor(void *context, size_t lane, size_t row, const double *values);

/* The most lanes that a scan can use. */
size_t table_lanes(const table *data);

/* Visits `rows`, under a progress bar called `label`. Each of at most `lanes` threads takes one stretch of
 * them, in order. */
yoke_status table_scan(const table *data, yoke_segment rows, size_t lanes, const char *label,
                       row_visitor *visit, void *context);

#endif
