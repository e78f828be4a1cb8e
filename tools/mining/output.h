/* The files that a run writes. Each is written under another name, and they take their places once all are
 * complete, so a failure leaves the older files as they were. Only rank 0 touches them. */
#ifndef TOOLS_OUTPUT_H
#define TOOLS_OUTPUT_H

#include <limits.h>

#include "table/table.h"

enum {
    MAX_OUTPUTS = 4
};

typedef struct output {
    const char *path;
    char place[PATH_MAX];     /* the path without links */
    char temporary[PATH_MAX]; /* "" if there is none, as for a pipe or a device */
    FILE *stream;
} output;

typedef struct outputs {
    const team *crew;
    output files[MAX_OUTPUTS];
    size_t count;
} outputs;

/* Refuses, before the work starts, a file that cannot be written, is one of the inputs, or is named twice.
 * Any path may be NULL, and an input "-" is the standard input. */
yoke_status outputs_plan(const team *crew, const char *const *paths, size_t count, const char *const *inputs,
                         size_t input_count, outputs *out);

/* `path` is one of the plan's. `*stream` is NULL if that is, and on the other ranks. */
yoke_status outputs_open(outputs *set, const char *path, FILE **stream);

yoke_status outputs_commit(outputs *set);

/* Removes whatever was not committed. */
void outputs_discard(outputs *set);

/* Appends to a table's row what `value` stands for. */
typedef void value_printer(const void *context, const void *value, FILE *stream);

/* A value for each of some rows of a table. The ranks' rows follow each other. */
typedef struct row_values {
    yoke_segment own;
    const void *values;
    size_t size; /* of one */
    value_printer *print;
    const void *context;
} row_values;

/* All ranks call this. It writes a line for each row, which is NA for one that was skipped. */
yoke_status outputs_write_rows(outputs *set, const char *path, const table *data, const row_values *rows);

#endif
