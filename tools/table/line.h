/* One line of a table, cut into fields by libcsv. */
#ifndef TOOLS_LINE_H
#define TOOLS_LINE_H

#include <csv.h>
#include <stdbool.h>

typedef struct line {
    struct csv_parser csv;
    double *values; /* one for each field; NaN where it is no finite number */
    size_t capacity;
    size_t margin; /* so many fields at the start are not data, and may hold anything */

    struct {
        size_t fields;
        size_t indent; /* empty fields at the start */
        size_t width;  /* fields up to the last that is not empty */
        size_t numbers;
        size_t words;
        size_t fractions;      /* numbers with a decimal point */
        size_t commas;         /* numbers with a comma, read as a decimal mark */
        size_t decimal_commas; /* those of them whose comma cannot be separating thousands */
        size_t flaw;           /* the first field past the margin, counted from 1, that is no number; or 0 */
        char flaw_text[40];    /* "" for a missing value */
        bool out_of_memory;
    } found;
} line;

void line_init(line *parser, size_t margin);
void line_free(line *parser);

/* Parses the line that starts at `text` and returns the start of the next. A comment has no fields. */
const char *line_parse(line *parser, const char *text, char separator);

/* The start of the next line, or the end of the text. */
const char *line_after(const char *text);

#endif
