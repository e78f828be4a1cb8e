/* One thread's way through the rows of a table. */
#ifndef TOOLS_READER_H
#define TOOLS_READER_H

#include "table.h"

typedef enum row_kind {
    ROW_DATA,
    ROW_SKIPPED, /* for a missing value */
    ROW_EMPTY,
    ROW_COMMENT
} row_kind;

/* The decimal marks that the numbers so far had. */
typedef struct marks {
    size_t first_comma; /* its row's position; SIZE_MAX if there is none */
    bool has_certain_comma;
    bool has_point;
} marks;

typedef struct reader {
    const table *data;
    classes *new_classes; /* takes the classes as they come; NULL if the table's are complete */
    size_t position;      /* of the next row */
    double *values;       /* of the last one */
    marks seen;
    bool blames_row; /* the last error's message goes on from the row's place */
    record fields;
    double *batch; /* rows of an array, and as much scratch space */
    yoke_segment held;
} reader;

/* Destroy the reader also after a failure. */
yoke_status reader_create(const table *data, reader *out);
void reader_destroy(reader *rows);

/* After a failure, the position is still that of the row. */
yoke_status reader_next(reader *rows, row_kind *kind);

/* How many positions make a chunk. */
size_t reader_chunk_size(const table *data);

/* Puts the line or row at `position` before the last error. */
yoke_status reader_blame(const table *data, size_t position, yoke_status status);

/* For text.c. It stores a field of a used column, and makes `*kind` ROW_SKIPPED if it has to. */
yoke_status reader_take(reader *rows, size_t place, field found, const char *text, row_kind *kind);
yoke_status text_next(reader *rows, row_kind *kind);

/* Checks and counts the rows, and sets all that the table says of them. */
yoke_status survey_table(table *data);

#endif
