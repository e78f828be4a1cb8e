/* Tables of numbers, read from CSV or dense ARFF files. */
#ifndef TOOLS_TABLE_H
#define TOOLS_TABLE_H

#include <yoke/yoke.h>

#define TABLE_FIND_START SIZE_MAX

typedef struct table {
    size_t rows;
    size_t columns;
    double *values; /* row after row, all finite; free() them */
} table;

static inline double *table_row(const table *data, size_t row)
{
    return data->values + row * data->columns;
}

/* Reads at least one row from `path`, or from standard input for "-". The rows start after `skip` lines, or
 * with TABLE_FIND_START after the titles and the header. */
yoke_status table_read(const char *path, size_t skip, table *out);

/* Makes a table whose values are not set yet. */
yoke_status table_create(size_t rows, size_t columns, table *out);

#endif
