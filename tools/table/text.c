/* Reads a row of text. A plain one, which nearly all are, is read where it lies. Any other goes through
 * libcsv and strtod, which also find what is wrong with it. */
#include <math.h>
#include <string.h>

#include "decimal.h"
#include "reader.h"
#include "team/basics.h"

static inline const char *after_blanks(const char *text, char separator)
{
    while (*text == ' ' || (*text == '\t' && separator != '\t'))
        text++;
    return text;
}

/* A field without quotes, or with one pair round all of it. Sets `*word` and `*length`, and returns its end.
 */
static const char *read_word(const char *text, const char *end, dialect form, const char **word,
                             size_t *length)
{
    const char *at = text;
    if (*text == '"' && !form.is_arff) {
        at = memchr(text + 1, '"', (size_t)(end - text - 1));
        *word = text + 1;
        *length = at ? (size_t)(at - *word) : 0;
        return at ? at + 1 : NULL;
    }
    for (; at < end && *at != form.separator && (*at != '\t' || form.separator != ' '); at++)
        if (*at == '"' || (*at == '\'' && form.is_arff))
            return NULL;
    *word = text;
    *length = (size_t)(at - text);
    return at > text || form.separator != ' ' ? at : NULL;
}

static bool is_surely_text(const char *word, size_t length)
{
    if (length == 0 || !strchr("0123456789+-. \t", *word))
        return true;
    return length > 4 && word[4] == '-' && strspn(word, "0123456789") == 4; /* a date */
}

static const char *read_class(reader *rows, const char *text, const char *end)
{
    const schema *used = &rows->data->used;
    const classes *known = rows->new_classes ? rows->new_classes : used->classes;
    const char *word = text;
    size_t length = 0;
    const char *after = read_word(text, end, rows->data->shape.form, &word, &length);
    if (!known || !after || length == 0)
        return NULL;
    double number = NAN;
    bool has_point = false;
    if (read_decimal(word, &number, &has_point) != word + length)
        number = NAN;
    size_t index = classes_find(known, number, word, length);
    rows->values[used->features] = (double)index;
    return index < known->count ? after : NULL;
}

static const char *read_other(reader *rows, size_t slot, const char *text, const char *end)
{
    if (slot == UNUSED_EMPTY)
        return text;
    if (slot < UNUSED_EMPTY)
        return read_class(rows, text, end);
    const char *word = text;
    size_t length = 0;
    const char *after = read_word(text, end, rows->data->shape.form, &word, &length);
    return slot == UNUSED_ANYTHING || is_surely_text(word, length) ? after : NULL;
}

static bool read_plain_row(reader *rows, line text)
{
    const table *data = rows->data;
    const char separator = data->shape.form.separator;
    const size_t width = data->shape.width;
    const size_t numbers = data->used.classes ? data->used.features : schema_values(&data->used);
    const size_t *slots = data->slots;
    double *values = rows->values;
    const char *end = text.text + text.length;
    const char *at = after_blanks(text.text, separator);
    if (at == end || *at == '#' || *at == '%')
        return false;
    bool has_point = false;
    for (size_t j = 0;; j++) {
        const char *after = slots[j] < numbers ? read_decimal(at, &values[slots[j]], &has_point)
                                               : read_other(rows, slots[j], at, end);
        if (!after)
            return false;
        if (*after == separator && after[1] > ' ' && j + 1 < width) {
            at = after + 1;
            continue;
        }
        at = after_blanks(after, separator);
        if (j + 1 == width)
            break;
        if (separator == ' ' ? at == after : *at != separator)
            return false;
        if (separator != ' ')
            at = after_blanks(at + 1, separator);
    }
    rows->seen.has_point |= has_point && at == end;
    return at == end;
}

static yoke_status refuse_width(const table *data, const record *fields)
{
    const layout *shape = &data->shape;
    size_t count = fields->count > shape->width ? fields->width : fields->count;
    if (shape->form.is_arff)
        return yoke_set_error(YOKE_ERROR_FILE, " has %zu values, but %zu attributes are declared", count,
                              shape->width);
    return yoke_set_error(YOKE_ERROR_FILE, " has %zu values, but line %zu has %zu", count,
                          source_line_number(&data->from, shape->exemplar), shape->width);
}

/* A row may lack empty columns at its end, or have more. Tabs are also doubled to line columns up. */
static yoke_status check_width(const table *data, record *fields)
{
    const layout *shape = &data->shape;
    if (fields->width > shape->width && shape->form.separator == '\t') {
        size_t filled = 0;
        for (size_t j = 0; j < fields->width; j++)
            filled += *record_text(fields, j) != '\0';
        if (filled == shape->width)
            record_close_gaps(fields);
    }
    bool fits = fields->width <= shape->width;
    for (size_t j = fields->count; j < shape->width && fits; j++)
        fits = profile_is_void(&shape->columns[j]);
    return fits ? YOKE_OK : refuse_width(data, fields);
}

static yoke_status check_unused(const table *data, const record *fields, size_t place)
{
    size_t slot = data->slots[place];
    const char *text = record_text(fields, place);
    if ((slot == UNUSED_EMPTY && *text) ||
        (slot == UNUSED_TEXT && record_field(fields, place).kind == FIELD_NUMBER))
        return yoke_set_error(
            YOKE_ERROR_FILE,
            ", %s: it holds \"%.40s\", but was left out since it starts %s; pass --ignore %zu, or "
            "list it in --columns",
            title_of(data->shape.columns[place].name, place).text, text,
            slot == UNUSED_TEXT ? "with text" : "empty", place + 1);
    return YOKE_OK;
}

/* The target comes last, so that a row that is skipped founds no class. */
static yoke_status take_fields(reader *rows, row_kind *kind)
{
    const table *data = rows->data;
    record *fields = &rows->fields;
    TRY(check_width(data, fields));
    for (size_t i = 0; i < schema_values(&data->used); i++) {
        size_t place = data->used.columns[i].place;
        TRY(reader_take(rows, place, record_field(fields, place), record_text(fields, place), kind));
    }
    for (size_t j = 0; j < data->shape.width; j++)
        TRY(check_unused(data, fields, j));
    return YOKE_OK;
}

static row_kind kind_without_values(const table *data, const record *fields)
{
    if (fields->is_comment || (fields->count == 0 && data->shape.form.is_arff))
        return ROW_COMMENT;
    return fields->count > 0 && data->wanted.skips_missing ? ROW_SKIPPED : ROW_EMPTY;
}

yoke_status text_next(reader *rows, row_kind *kind)
{
    record *fields = &rows->fields;
    line text;
    TRY(window_line(&fields->view, rows->position, &text));
    if (read_plain_row(rows, text)) {
        rows->position = text.next;
        return YOKE_OK;
    }
    TRY(record_read(fields, rows->position));
    rows->blames_row = true;
    if (fields->width == 0)
        *kind = kind_without_values(rows->data, fields);
    else
        TRY(take_fields(rows, kind));
    rows->position = fields->next;
    return YOKE_OK;
}
