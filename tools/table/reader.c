#include "reader.h"

#include <math.h>
#include <string.h>

#include "npy.h"
#include "team/basics.h"

enum {
    CHUNK_BYTES = 256 << 10,
    LEAST_COLUMN_RUN = 256 /* numbers to read at once from an array that lies column by column */
};

size_t reader_chunk_size(const table *data)
{
    if (table_is_text(data))
        return CHUNK_BYTES;
    size_t width = data->shape.width;
    size_t rows = yoke_divide_up(CHUNK_BYTES / sizeof(double), width);
    if (data->shape.array.is_by_columns)
        rows = larger(rows, smaller(LEAST_COLUMN_RUN, MAX_COLUMNS / width));
    return rows;
}

yoke_status reader_create(const table *data, reader *out)
{
    *out = (reader){.data = data, .seen.first_comma = SIZE_MAX};
    record_init(&out->fields, &data->from, data->shape.form);
    if (!table_is_text(data))
        TRY(doubles_create(2 * smaller(reader_chunk_size(data), data->shape.end), data->shape.width,
                           &out->batch));
    return doubles_create(1, schema_values(&data->used), &out->values);
}

void reader_destroy(reader *rows)
{
    record_destroy(&rows->fields);
    free(rows->values);
    free(rows->batch);
}

yoke_status reader_blame(const table *data, size_t position, yoke_status status)
{
    if (table_is_text(data))
        return yoke_set_error(status, "line %zu%s", source_line_number(&data->from, position),
                              yoke_last_error());
    return yoke_set_error(status, "row %zu%s", position + 1, yoke_last_error());
}

static yoke_status take_class(reader *rows, double number, const char *text)
{
    const schema *used = &rows->data->used;
    size_t index = 0;
    if (rows->new_classes) {
        yoke_status status = classes_add(rows->new_classes, number, text, &index);
        if (status)
            return yoke_set_error(status, ": %s", yoke_last_error());
    } else {
        index = classes_find(used->classes, number, text, strlen(text));
        if (index == used->classes->count && isnan(number))
            return yoke_set_error(YOKE_ERROR_FILE, ": \"%.80s\" is no class of the training data", text);
        if (index == used->classes->count)
            return yoke_set_error(YOKE_ERROR_FILE, ": %.15g is no class of the training data", number);
    }
    rows->values[used->features] = (double)index;
    return YOKE_OK;
}

static yoke_status refuse_field(const table *data, size_t place, field found, const char *text)
{
    const profile *column = &data->shape.columns[place];
    column_title title = title_of(column->name, place);
    bool is_target = data->slots[place] == data->used.features;
    char remedy[80] = "";
    if (!data->wanted.like && is_target)
        snprintf(remedy, sizeof remedy, ", or choose another --target");
    else if (!data->wanted.like)
        snprintf(remedy, sizeof remedy, ", or leave the column out with --ignore %zu", place + 1);
    if (found.kind == FIELD_EMPTY || found.kind == FIELD_MISSING)
        return yoke_set_error(YOKE_ERROR_FILE, ", %s: the value is missing%s%.20s%s; pass --skip-missing%s",
                              title.text, *text ? " (" : "", text, *text ? ")" : "", remedy);
    bool might_be_class = is_target && column->numbers == 0 && !data->wanted.like;
    return yoke_set_error(YOKE_ERROR_FILE, ", %s: \"%.40s\" is not a finite number; %s%s", title.text, text,
                          might_be_class ? "pass --classify if it is a class" : "correct it", remedy);
}

yoke_status reader_take(reader *rows, size_t place, field found, const char *text, row_kind *kind)
{
    const table *data = rows->data;
    size_t slot = data->slots[place];
    bool is_target = slot == data->used.features;
    rows->values[slot] = found.number;
    if (found.kind == FIELD_EMPTY || found.kind == FIELD_MISSING) {
        if (is_target && data->wanted.like)
            return YOKE_OK;
        *kind = ROW_SKIPPED;
        return data->wanted.skips_missing ? YOKE_OK : refuse_field(data, place, found, text);
    }
    if (is_target && data->used.classes)
        return *kind == ROW_SKIPPED ? YOKE_OK : take_class(rows, found.number, text);
    if (found.kind != FIELD_NUMBER)
        return refuse_field(data, place, found, text);
    if (found.has_comma)
        rows->seen.first_comma = smaller(rows->seen.first_comma, rows->position);
    rows->seen.has_certain_comma |= found.comma_is_certain;
    rows->seen.has_point |= found.has_point;
    return YOKE_OK;
}

static yoke_status load_batch(reader *rows)
{
    const table *data = rows->data;
    size_t width = data->shape.width;
    size_t count = smaller(reader_chunk_size(data), data->shape.end - rows->position);
    if (!data->make)
        TRY(npy_read(&data->shape, &data->from, rows->position, count, rows->batch,
                     rows->batch + count * width));
    for (size_t i = 0; i < count && data->make; i++)
        data->make(data->maker_context, rows->position + i, rows->batch + i * width);
    rows->held = (yoke_segment){rows->position, count};
    return YOKE_OK;
}

static yoke_status take_number(reader *rows, size_t place, double number, row_kind *kind)
{
    if (isnan(number))
        return reader_take(rows, place, (field){.kind = FIELD_MISSING, .number = NAN}, "NaN", kind);
    if (isinf(number))
        return reader_take(rows, place, (field){.kind = FIELD_BROKEN, .number = NAN}, "inf", kind);
    return reader_take(rows, place, (field){.kind = FIELD_NUMBER, .number = number}, "", kind);
}

static yoke_status array_next(reader *rows, row_kind *kind)
{
    const schema *used = &rows->data->used;
    if (rows->position < rows->held.first || rows->position >= rows->held.first + rows->held.count)
        TRY(load_batch(rows));
    const double *row = rows->batch + (rows->position - rows->held.first) * rows->data->shape.width;
    rows->blames_row = true;
    for (size_t i = 0; i < used->features; i++) {
        double number = rows->values[i] = row[used->columns[i].place];
        if (!isfinite(number))
            TRY(take_number(rows, used->columns[i].place, number, kind));
    }
    if (used->has_target) {
        size_t place = used->columns[used->features].place;
        TRY(take_number(rows, place, row[place], kind));
    }
    rows->position++;
    return YOKE_OK;
}

yoke_status reader_next(reader *rows, row_kind *kind)
{
    *kind = ROW_DATA;
    rows->blames_row = false;
    return table_is_text(rows->data) ? text_next(rows, kind) : array_next(rows, kind);
}
