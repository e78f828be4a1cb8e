/* What the top of a table's text says about the rest. */
#ifndef TOOLS_LAYOUT_H
#define TOOLS_LAYOUT_H

#include "table.h"

typedef struct layout {
    const char *text;
    const char *first_row;
    const char *model; /* the line that set the number of columns; NULL for ARFF */
    char separator;
    size_t margin;  /* fields before the first column */
    bool row_names; /* the margin holds names or an index, rather than nothing */
    size_t columns;
} layout;

/* Errors name the line, but not the file. */
yoke_status layout_find(const char *text, size_t skip, layout *out);

/* The number of the line that starts at `start`, from 1. */
size_t layout_line_number(const layout *shape, const char *start);

#endif
