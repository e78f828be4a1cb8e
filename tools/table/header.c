/* Tells titles and a header from the first rows. A line that is not clearly one of them counts as a row, so
 * that a bad row gets an error and never vanishes. */
#include "layout.h"

#include <math.h>
#include <string.h>

#include "team/basics.h"

/* What a line has above the columns of numbers. */
typedef struct summary {
    size_t filled; /* above any column */
    size_t words;
    size_t numbers;
    double first;
    bool counts; /* the numbers are whole, have no point and rise by 1 */
} summary;

static bool holds_numbers(const profile *column)
{
    return column->numbers > 0 && column->numbers >= column->words;
}

/* The line's first field lies above column `shift`. */
static summary summarise(const layout *shape, const record *row, size_t shift)
{
    summary line = {.counts = true};
    for (size_t j = 0; j < row->width; j++) {
        field found = record_field(row, j);
        line.filled += found.kind != FIELD_EMPTY;
        if (j + shift >= shape->width || !holds_numbers(&shape->columns[j + shift]))
            continue;
        line.words += found.kind == FIELD_WORD;
        if (found.kind != FIELD_NUMBER)
            continue;
        if (line.numbers == 0)
            line.first = floor(found.number);
        line.counts &= !found.has_point && found.number == line.first + (double)line.numbers;
        line.numbers++;
    }
    line.counts &= line.numbers > 0;
    return line;
}

static size_t filled_columns(const layout *shape, size_t first)
{
    size_t count = 0;
    for (size_t j = first; j < shape->width; j++)
        count += shape->columns[j].filled > 0;
    return count;
}

/* pandas and R leave the name of their index empty. */
static bool leaves_index_unnamed(const layout *shape, const record *row)
{
    size_t j = 0;
    while (j + 1 < shape->width && shape->columns[j].filled == 0 && !*record_text(row, j))
        j++;
    return !*record_text(row, j) && *record_text(row, j + 1);
}

/* A lone word is a title, also where separators pad it. */
static bool spans_columns(const layout *shape, const record *row)
{
    size_t names = summarise(shape, row, 0).filled + leaves_index_unnamed(shape, row);
    return row->width <= shape->width && filled_columns(shape, row->count) == 0 &&
           names >= smaller(2, filled_columns(shape, 0));
}

/* R's write.table has no field at all above the rows' names. */
static bool lacks_index_field(const layout *shape, const record *row, bool rows_start_quoted)
{
    const profile *first = &shape->columns[0];
    if (row->count + 1 != shape->width || row->width != row->count || filled_columns(shape, row->count) == 0)
        return false;
    if (rows_start_quoted && row->starts_quoted)
        return true;
    return shape->width > 2 && (first->numbers == 0 || (first->numbers > 2 && !first->leaps));
}

/* Whoever wrote 1.0 in the rows would have written it in this line too, if it were one. */
static bool rows_write_point_zero(const layout *shape)
{
    for (size_t j = 0; j < shape->width; j++)
        if (shape->columns[j].has_point_zero)
            return true;
    return false;
}

/* pandas heads columns that have no names with 0, 1, 2 and so on. */
static bool names_columns(const layout *shape, const record *row, summary line)
{
    if (line.words > 0 && (line.numbers == 0 || !shape->is_guessed))
        return true;
    if (!line.counts || line.first != 0)
        return false;
    return leaves_index_unnamed(shape, row) || (line.numbers >= 2 && line.words > 0) ||
           (line.numbers >= 3 && rows_write_point_zero(shape));
}

typedef struct search {
    layout *shape;
    record *row;
    bool rows_start_quoted;
    size_t header; /* its position; SIZE_MAX if there is none */
    size_t shift;
    size_t after_header;
} search;

static void consider_as_header(search *state, size_t position)
{
    const layout *shape = state->shape;
    const record *row = state->row;
    size_t shift = lacks_index_field(shape, row, state->rows_start_quoted);
    if ((shift || spans_columns(shape, row)) && names_columns(shape, row, summarise(shape, row, shift))) {
        state->header = position;
        state->shift = shift;
        state->after_header = row->next;
    }
}

static bool is_row(const layout *shape, const record *row)
{
    summary line = summarise(shape, row, 0);
    return row->count >= shape->width && row->width <= shape->width && line.numbers > 0 && line.words == 0;
}

/* The first line that can be a header is it, unless a later one follows an empty line. */
static yoke_status find_before_rows(search *state, size_t end)
{
    bool may_be_header = true;
    for (size_t position = state->shape->start; position < end; position = state->row->next) {
        TRY(record_read(state->row, position));
        if (state->row->width > 0 && may_be_header)
            consider_as_header(state, position);
        if (state->header != position && is_row(state->shape, state->row))
            break;
        may_be_header = state->header == SIZE_MAX || (state->row->width == 0 && !state->row->is_comment);
    }
    return YOKE_OK;
}

/* The last one counts that names most columns, since a row of units leaves some out. */
static yoke_status find_among_skipped(search *state, size_t top)
{
    size_t most = 0;
    for (size_t position = top; position < state->shape->start; position = state->row->next) {
        TRY(record_read(state->row, position));
        size_t filled = summarise(state->shape, state->row, 0).filled;
        if (filled > 0 && filled >= most)
            consider_as_header(state, position);
        if (state->header == position)
            most = filled;
    }
    return YOKE_OK;
}

static yoke_status take_names(const search *state)
{
    layout *shape = state->shape;
    TRY(record_read(state->row, state->header));
    for (size_t j = 0; j < state->row->width; j++) {
        const char *name = record_text(state->row, j);
        if (*name && !(shape->columns[j + state->shift].name = strdup(name)))
            return out_of_memory();
    }
    profile *first = shape->columns;
    while (first + 1 < shape->columns + shape->width && profile_is_void(first))
        first++;
    first->holds_row_names = !first->name;
    shape->has_names = true;
    return YOKE_OK;
}

static bool is_title(const layout *shape, const record *row)
{
    summary line = summarise(shape, row, 0);
    size_t j = 0;
    while (j < row->width && !*record_text(row, j))
        j++;
    if (record_field(row, j).kind != FIELD_WORD)
        return false;
    if (shape->form.separator == ' ' && row->count != shape->width)
        return line.numbers == 0 || holds_numbers(&shape->columns[0]);
    return line.filled == 1;
}

/* Columns of numbers in which every row but `but` has a decimal point. */
static size_t fraction_columns(const layout *shape, size_t but)
{
    size_t count = 0;
    for (const profile *column = shape->columns; column < shape->columns + shape->width; column++)
        count += column->points > 0 && column->points + but >= column->numbers;
    return count;
}

static bool might_be_header(const layout *shape, summary line)
{
    if (!line.counts)
        return false;
    if (line.first == 0)
        return line.numbers >= 2 || fraction_columns(shape, 1) > 0;
    bool are_years = line.numbers >= 2 && line.first >= 1900 && line.first <= 2100;
    return are_years || (line.first == 1 && line.numbers >= 3 && fraction_columns(shape, 1) == line.numbers);
}

static yoke_status refuse_doubt(const layout *shape, const record *row, size_t title)
{
    size_t number = source_line_number(row->view.from, shape->start);
    if (might_be_header(shape, summarise(shape, row, 0)))
        return yoke_set_error(
            YOKE_ERROR_FILE,
            "line %zu counts upwards, so it may be a header (pass --skip %zu) or data (--skip %zu)", number,
            number, number - 1);
    bool may_be_one = shape->width == 2 && strchr(", ", shape->form.separator) &&
                      shape->columns[0].points == 0 && shape->columns[1].points == 0 &&
                      shape->columns[0].words + shape->columns[1].words == 0;
    if (title != SIZE_MAX && may_be_one)
        return yoke_set_error(
            YOKE_ERROR_FILE,
            "line %zu has 2 values, but line %zu has 1. If that is a title, pass --skip %zu; "
            "if it heads one column, write its numbers as in 1234.5",
            number, source_line_number(row->view.from, title), number - 1);
    return YOKE_OK;
}

/* Without a header, the rows start at the first line that is no title. Empty rows before it stay in. */
static yoke_status pass_titles(layout *shape, record *row, size_t end)
{
    size_t title = SIZE_MAX; /* the last, if it has one field */
    size_t after_titles = shape->start;
    for (; shape->start < end; shape->start = row->next) {
        TRY(record_read(row, shape->start));
        if (row->width > 0 && !is_title(shape, row))
            break;
        if (row->width > 0)
            title = row->count == 1 ? shape->start : SIZE_MAX;
        if (row->width > 0 || row->is_comment)
            after_titles = row->next;
    }
    TRY(refuse_doubt(shape, row, title));
    shape->start = after_titles;
    return YOKE_OK;
}

yoke_status header_find(layout *shape, record *row, size_t top, size_t end)
{
    TRY(record_read(row, shape->exemplar));
    search state = {shape, row, row->starts_quoted, .header = SIZE_MAX};
    TRY(shape->is_guessed ? find_before_rows(&state, end) : find_among_skipped(&state, top));
    if (state.header != SIZE_MAX)
        TRY(take_names(&state));
    if (!shape->is_guessed)
        return YOKE_OK;
    if (state.header == SIZE_MAX)
        return pass_titles(shape, row, end);
    shape->start = state.after_header;
    return YOKE_OK;
}
