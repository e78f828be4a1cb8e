#include "table.h"

#include <string.h>

#include "reader.h"
#include "team/basics.h"
#include "team/lanes.h"
#include "team/progress.h"

enum {
    LEAST_LANE_ROWS = 16 /* since each lane keeps several numbers for each column */
};

static yoke_status name_failure(const table *data, yoke_status status)
{
    return status ? yoke_set_error(status, "%s: %s", data->name, yoke_last_error()) : YOKE_OK;
}

static yoke_status choose_and_survey(table *data)
{
    data->slots = calloc(data->shape.width, sizeof *data->slots);
    if (!data->slots)
        return out_of_memory();
    TRY(schema_choose(data->crew, data->name, &data->shape, &data->wanted, data->slots, &data->used));
    return survey_table(data);
}

/* The ranks divide the table by its positions, so they must all see the same one. */
static yoke_status check_same_size(const table *data)
{
    size_t size = data->from.size;
    TRY(team_broadcast(data->crew, 0, &size, sizeof size));
    if (size != data->from.size)
        return yoke_set_error(YOKE_ERROR_FILE, "it has %zu bytes, but rank 0 sees %zu", data->from.size,
                              size);
    return YOKE_OK;
}

yoke_status table_open(const team *crew, const char *path, const request *wanted, table *out)
{
    *out = (table){.crew = crew, .name = path, .wanted = *wanted};
    if (strcmp(path, "-") == 0)
        out->name = "standard input";
    TRY(name_failure(out, source_open(crew, path, &out->from)));
    TRY(team_agree(crew, YOKE_OK)); /* so that another rank's failure does not get this one's file name */
    yoke_status status = check_same_size(out);
    if (!status)
        status = layout_find(&out->from, wanted->skip, &out->shape);
    if (!status)
        status = choose_and_survey(out);
    return name_failure(out, status);
}

yoke_status table_generate(const team *crew, size_t rows, size_t columns, row_maker *make,
                           const void *context, const request *wanted, table *out)
{
    *out = (table){
        .crew = crew, .name = "--generate", .wanted = *wanted, .make = make, .maker_context = context};
    if ((double)rows * (double)columns * sizeof(float) > host_memory() * (double)team_size(crew))
        return yoke_set_error(YOKE_ERROR_MEMORY, "no memory for %zu rows of %zu columns", rows, columns);
    TRY(layout_create_columns(&out->shape, columns));
    out->shape.end = rows;
    for (size_t j = 0; j < columns; j++)
        out->shape.columns[j].filled = rows;
    return name_failure(out, choose_and_survey(out));
}

void table_close(table *data)
{
    source_close(&data->from);
    layout_destroy(&data->shape);
    schema_destroy(&data->used);
    free(data->spread.cells);
    free(data->low);
    free(data->gaps);
    free(data->slots);
    free(data->chunks);
    *data = (table){0};
}

size_t table_lanes(const table *data)
{
    size_t most_rows = data->shape.end - data->shape.start;
    if (table_is_text(data))
        most_rows /= 2 * data->shape.width;
    return lanes_for(smaller(data->chunk_count, most_rows / LEAST_LANE_ROWS));
}

typedef struct scan {
    const table *data;
    yoke_segment rows;
    yoke_segment chunks;
    size_t lanes;
    const char *label;
    row_visitor *visit;
    void *context;
} scan;

static yoke_status scan_chunk(const scan *state, size_t lane, reader *rows, const chunk *own)
{
    size_t end = smaller(own[1].first_row, state->rows.first + state->rows.count);
    rows->position = own->position;
    for (size_t row = own->first_row; row < end;) {
        size_t position = rows->position;
        if (position >= own[1].position)
            return source_fail_as_changed();
        row_kind kind = ROW_DATA;
        yoke_status status = reader_next(rows, &kind);
        if (!status && kind == ROW_DATA && row >= state->rows.first) {
            status = state->visit(state->context, lane, row, rows->values);
            rows->blames_row = true;
        }
        if (status)
            return rows->blames_row ? reader_blame(state->data, position, status) : status;
        row += kind == ROW_DATA;
    }
    return YOKE_OK;
}

static yoke_status scan_lane(void *context, size_t lane)
{
    const scan *state = context;
    yoke_segment own = even_share(state->chunks, lane, state->lanes);
    reader rows;
    yoke_status status = reader_create(state->data, &rows);
    for (size_t i = 0; i < own.count && !status; i++) {
        if (lane == 0)
            progress_bar(state->data->crew, state->label, (double)i / (double)own.count);
        status = scan_chunk(state, lane, &rows, &state->data->chunks[own.first + i]);
    }
    reader_destroy(&rows);
    return status;
}

yoke_status table_scan(const table *data, yoke_segment rows, size_t lanes, const char *label,
                       row_visitor *visit, void *context)
{
    if (rows.count == 0)
        return YOKE_OK;
    size_t first = 0;
    while (data->chunks[first + 1].first_row <= rows.first)
        first++;
    size_t end = first;
    while (data->chunks[end].first_row < rows.first + rows.count)
        end++;
    scan state = {data, rows, {first, end - first}, smaller(lanes, end - first), label, visit, context};
    yoke_status status = lanes_run(state.lanes, scan_lane, &state);
    yoke_status change = source_check_unchanged(&data->from);
    return name_failure(data, change ? change : status);
}
