/* One row of text, cut into fields by libcsv. A quoted field may span lines. */
#ifndef TOOLS_RECORD_H
#define TOOLS_RECORD_H

#include <csv.h>

#include "field.h"
#include "source.h"

enum {
    MAX_COLUMNS = 1 << 20
};

typedef struct dialect {
    char separator; /* a blank stands for any run of blanks and tabs */
    bool is_arff;

    /* A line of so many fields is a row, though it starts with a comment's mark and no blank. 0 if none is.
     */
    size_t width_after_hash;
    size_t width_after_percent;
} dialect;

typedef struct record {
    window view;
    dialect form;
    size_t count; /* of fields; 0 for a blank line or a comment */
    size_t width; /* fields up to the last that is not empty */
    bool is_comment;
    bool starts_quoted;
    size_t next; /* the position of the next record */

    struct csv_parser csv;
    char *text; /* the fields, each with its zero */
    size_t text_size, text_capacity;
    size_t *starts;
    size_t start_capacity;
    bool has_ended, lacks_memory;
} record;

/* `from` may be NULL if only record_split is used. */
void record_init(record *out, const source *from, dialect form);
void record_destroy(record *row);

yoke_status record_read(record *row, size_t position);

/* Takes the fields from `text` instead of the source. */
yoke_status record_split(record *row, const char *text, size_t length);

/* Without quotes and outer blanks; "" for a field that the record lacks. */
char *record_text(const record *row, size_t index);
field record_field(const record *row, size_t index);

/* Leaves out the empty fields. */
void record_close_gaps(record *row);

#endif
