/* What the top of a table says about the rest: where the rows start, and what its columns are called and
 * hold. */
#ifndef TOOLS_LAYOUT_H
#define TOOLS_LAYOUT_H

#include "record.h"

#define FIND_START SIZE_MAX

enum {
    SAMPLE_ROWS = 100
};

/* A column, as the first rows show it. */
typedef struct profile {
    char *name; /* NULL without a header */
    bool holds_row_names;
    size_t filled; /* fields that are not empty */
    size_t numbers;
    size_t words;
    size_t labels; /* words that can be no measurements */
    size_t broken;
    size_t points;       /* numbers with a decimal point */
    bool has_point_zero; /* a whole number has one, as in 1.0 */
    bool has_fractions;
    bool repeats; /* some number equals the first or the one before it */
    bool leaps;   /* some number is not the one before it plus 1 */
    double first, last;
} profile;

/* Binary numbers, as NumPy saves them. */
typedef struct array_form {
    char kind; /* f, i, u or b; zero for a table of text */
    size_t size;
    bool is_big_endian;
    bool is_by_columns;
    size_t offset; /* of the first number */
} array_form;

/* A position is a byte of text, or a row of numbers. */
typedef struct layout {
    size_t start, end; /* positions */
    size_t width;
    profile *columns;
    bool has_names;
    dialect form;
    bool is_guessed; /* where the rows start */
    size_t exemplar; /* the position of a line that has the right width */
    array_form array;
} layout;

/* The rows start after `skip` lines, or with FIND_START after the titles and the header. Errors name the
 * line, but not the file. Destroy the layout also after a failure. */
yoke_status layout_find(const source *from, size_t skip, layout *out);
void layout_destroy(layout *shape);

/* A column that has neither a name nor values, such as a spreadsheet's margin. */
bool profile_is_void(const profile *column);

/* For the files of this folder. */
yoke_status layout_create_columns(layout *shape, size_t width);
void profile_add_number(profile *column, double number);

/* Finds the separator of the rows from shape->start on, their most common width, and the end of a sample of
 * them. */
yoke_status sample_find_separator(layout *shape, record *row, size_t *width, size_t *end);

/* Profiles the columns anew, by the rows from shape->start to `end` that hold a number. */
yoke_status sample_profile(layout *shape, record *row, size_t end);

yoke_status header_find(layout *shape, record *row, size_t top, size_t end);

/* Each sets `*found`, and if so reads the header. */
yoke_status arff_find(layout *shape, record *row, bool *found);
yoke_status npy_find(layout *shape, const source *from, bool *found);

#endif
