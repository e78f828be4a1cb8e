#include "layout.h"

#include <math.h>
#include <string.h>

#include "team/basics.h"

yoke_status layout_create_columns(layout *shape, size_t width)
{
    if (width > MAX_COLUMNS)
        return yoke_set_error(YOKE_ERROR_FILE, "%zu columns are more than the limit of %d", width,
                              MAX_COLUMNS);
    shape->columns = calloc(width + 1, sizeof *shape->columns);
    if (!shape->columns)
        return out_of_memory();
    shape->width = width;
    return YOKE_OK;
}

void layout_destroy(layout *shape)
{
    for (size_t j = 0; j < shape->width; j++)
        free(shape->columns[j].name);
    free(shape->columns);
    *shape = (layout){0};
}

bool profile_is_void(const profile *column)
{
    return !column->name && column->filled == 0;
}

void profile_add_number(profile *column, double number)
{
    if (column->numbers == 0) {
        column->first = number;
    } else {
        column->repeats |= number == column->first || number == column->last;
        column->leaps |= number != column->last + 1;
    }
    column->has_fractions |= number != floor(number);
    column->last = number;
    column->numbers++;
}

static yoke_status pass_lines(record *row, size_t count, size_t *position)
{
    for (size_t i = 0; i < count && *position < row->view.from->size; i++) {
        line text;
        TRY(window_line(&row->view, *position, &text));
        *position = text.next;
    }
    return YOKE_OK;
}

/* Blank lines before the first row are no gap in the data. */
static yoke_status pass_blank_lines(record *row, size_t *position)
{
    while (*position < row->view.from->size) {
        line text;
        TRY(window_line(&row->view, *position, &text));
        if (strspn(text.text, " ") < text.length)
            break;
        *position = text.next;
    }
    return YOKE_OK;
}

static yoke_status find_in_text(layout *shape, record *row, size_t skip)
{
    line first;
    TRY(window_line(&row->view, 0, &first));
    size_t top = strncmp(first.text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    shape->start = top;
    shape->is_guessed = skip == FIND_START;
    TRY(pass_lines(row, shape->is_guessed ? 0 : skip, &shape->start));
    TRY(arff_find(shape, row, &shape->form.is_arff));
    size_t width = 0;
    size_t end = 0;
    TRY(sample_find_separator(shape, row, &width, &end));
    if (!shape->form.is_arff) {
        TRY(layout_create_columns(shape, width));
        TRY(sample_profile(shape, row, end));
        TRY(header_find(shape, row, top, end));
    }
    TRY(pass_blank_lines(row, &shape->start));
    TRY(sample_profile(shape, row, end));
    if (!shape->form.is_arff && shape->width > 1) {
        shape->form.width_after_hash = shape->width;
        shape->form.width_after_percent = shape->columns[0].words > 0 ? shape->width : 0;
    }
    return YOKE_OK;
}

yoke_status layout_find(const source *from, size_t skip, layout *out)
{
    *out = (layout){.end = from->size};
    bool is_array = false;
    TRY(npy_find(out, from, &is_array));
    if (is_array && skip != FIND_START)
        return yoke_set_error(YOKE_ERROR_FILE, "an array has no lines for --skip to pass over");
    if (is_array)
        return YOKE_OK;
    record row;
    record_init(&row, from, (dialect){.separator = ','});
    yoke_status status = find_in_text(out, &row, skip);
    record_destroy(&row);
    return status;
}
