/* Learns the separator, and what each column holds, from the first rows of a text. */
#include "layout.h"

#include <math.h>
#include <string.h>

#include "team/basics.h"

enum {
    MOST_LINES = 1000, /* that are neither blank nor comments */
    LEAST_ROWS = 8,
    ENOUGH_BYTES = 4 << 20
};

/* How the sample reads under one separator. */
typedef struct reading {
    char separator;
    size_t width;    /* the most common among the rows that hold a number */
    size_t rows;     /* of that width */
    size_t numbers;  /* in them */
    bool is_regular; /* all such rows have it */
    size_t exemplar;
} reading;

static yoke_status find_end(record *row, size_t position, size_t *end)
{
    size_t lines = 0;
    size_t rows = 0;
    size_t bytes = 0;
    while (position < row->view.from->size && lines < MOST_LINES && rows <= SAMPLE_ROWS &&
           (rows < LEAST_ROWS || bytes < ENOUGH_BYTES)) {
        line text;
        TRY(window_line(&row->view, position, &text));
        position = text.next;
        size_t indent = strspn(text.text, " \t,;");
        if (indent == text.length || strchr("#%", text.text[indent]))
            continue;
        lines++;
        rows += strcspn(text.text, "0123456789\r\n") < text.length;
        bytes += text.length;
    }
    *end = position;
    return YOKE_OK;
}

static size_t count_numbers(const record *row)
{
    size_t numbers = 0;
    for (size_t j = 0; j < row->width; j++)
        numbers += record_field(row, j).kind == FIELD_NUMBER;
    return numbers;
}

static yoke_status try_separator(record *row, size_t position, size_t end, char separator, reading *out)
{
    struct {
        size_t width, rows, numbers, position;
    } kinds[SAMPLE_ROWS];
    size_t kind_count = 0;
    row->form.separator = separator;
    for (; position < end && kind_count < LENGTH(kinds); position = row->next) {
        TRY(record_read(row, position));
        size_t numbers = count_numbers(row);
        if (numbers == 0)
            continue;
        size_t i = 0;
        while (i < kind_count && kinds[i].width != row->count)
            i++;
        if (i == kind_count) {
            kinds[kind_count].width = row->count;
            kinds[kind_count].position = position;
            kinds[kind_count].rows = kinds[kind_count].numbers = 0;
            kind_count++;
        }
        kinds[i].rows++;
        kinds[i].numbers += numbers;
    }
    size_t best = 0;
    for (size_t i = 1; i < kind_count; i++)
        if (kinds[i].rows > kinds[best].rows)
            best = i;
    *out = (reading){.separator = separator};
    if (kind_count > 0)
        *out = (reading){separator,           kinds[best].width, kinds[best].rows,
                         kinds[best].numbers, kind_count == 1,   kinds[best].position};
    return YOKE_OK;
}

/* The separator that yields the most numbers wins, and of equal ones the rarer. Blanks also occur within
 * fields, so they only count where no other makes a regular table. */
yoke_status sample_find_separator(layout *shape, record *row, size_t *width, size_t *end)
{
    TRY(find_end(row, shape->start, end));
    row->form = shape->form;
    reading best = {0};
    for (const char *separator = "\t;|, "; *separator; separator++) {
        reading candidate;
        TRY(try_separator(row, shape->start, *end, *separator, &candidate));
        if (*separator == ' ' && best.is_regular && best.width > 1 && best.rows >= candidate.rows)
            break;
        if (candidate.numbers > best.numbers && (candidate.width > 1 || *separator == ','))
            best = candidate;
    }
    if (best.numbers == 0)
        return yoke_set_error(
            YOKE_ERROR_FILE,
            "no line holds numbers, such as -1234.5, between commas, semicolons, tabs or blanks");
    row->form.separator = shape->form.separator = best.separator;
    shape->exemplar = best.exemplar;
    *width = best.width;
    return YOKE_OK;
}

static void add_field(profile *column, const record *row, size_t index)
{
    field found = record_field(row, index);
    column->filled += found.kind != FIELD_EMPTY;
    column->broken += found.kind == FIELD_BROKEN;
    if (found.kind == FIELD_WORD) {
        column->words++;
        column->labels += field_is_label(record_text(row, index));
    } else if (found.kind == FIELD_NUMBER) {
        profile_add_number(column, found.number);
        column->points += found.has_point || found.has_comma;
        column->has_point_zero |= found.has_point && found.number == floor(found.number);
    }
}

yoke_status sample_profile(layout *shape, record *row, size_t end)
{
    for (profile *column = shape->columns; column < shape->columns + shape->width; column++)
        *column = (profile){.name = column->name, .holds_row_names = column->holds_row_names};
    for (size_t position = shape->start; position < end; position = row->next) {
        TRY(record_read(row, position));
        if (row->count < shape->width || row->width > shape->width || count_numbers(row) == 0)
            continue;
        for (size_t j = 0; j < shape->width; j++)
            add_field(&shape->columns[j], row, j);
    }
    return YOKE_OK;
}
