/* The first pass over a table. Each lane of each rank takes a stretch of chunks, and assumes that a row
 * starts at the first line of it. That is wrong within a quoted field of several lines; the stretches then do
 * not join up, and one lane reads the whole table. */
#include "stretch.h"
#include "team/basics.h"
#include "team/lanes.h"
#include "team/progress.h"

typedef struct survey {
    table *data;
    yoke_segment chunks; /* of this rank */
    size_t lanes;
    stretch *parts; /* one for each lane, then the total and one for another rank's */
} survey;

static yoke_status count_row(stretch *part, reader *rows)
{
    size_t position = rows->position;
    row_kind kind = ROW_DATA;
    TRY(reader_next(rows, &kind));
    rows->blames_row = false;
    if (kind == ROW_DATA) {
        part->is.rows++;
        part->is.empty_among += part->is.empty_after;
        part->is.empty_after = 0;
        moments_add(&part->spread, 0, rows->values);
        stretch_widen_bounds(part, rows->values, rows->values);
    } else if (kind == ROW_SKIPPED) {
        TRY(stretch_reserve_gaps(part, part->is.gap_count + 1));
        part->gaps[part->is.gap_count++] = part->is.rows;
    } else if (kind == ROW_EMPTY) {
        part->is.empty_after++;
        part->is.first_empty = smaller(part->is.first_empty, position);
    }
    return YOKE_OK;
}

/* A chunk has the rows that start from this position to the next chunk's. */
static size_t nominal_start(const table *data, size_t index)
{
    return smaller(data->shape.start + index * reader_chunk_size(data), data->shape.end);
}

static yoke_status seek_chunk(reader *rows, size_t index)
{
    rows->position = nominal_start(rows->data, index);
    if (index == 0 || rows->batch)
        return YOKE_OK;
    line before;
    TRY(window_line(&rows->fields.view, rows->position - 1, &before));
    rows->position = before.next;
    return YOKE_OK;
}

/* Until the survey ends, a chunk's first_row is the number of its rows. */
static yoke_status count_chunks(const survey *state, size_t lane, reader *rows)
{
    const table *data = state->data;
    stretch *part = &state->parts[lane];
    yoke_segment own = even_share(state->chunks, lane, state->lanes);
    if (data->used.classes && !data->wanted.like)
        rows->new_classes = &part->is.found;
    TRY(seek_chunk(rows, own.first));
    part->is.start = rows->position;
    for (size_t i = own.first; i < own.first + own.count; i++) {
        if (lane == 0)
            progress_bar(data->crew, "reading", (double)(i - own.first) / (double)own.count);
        chunk counted = {rows->position, part->is.rows};
        for (size_t end = nominal_start(data, i + 1); rows->position < end;)
            TRY(count_row(part, rows));
        data->chunks[i] = (chunk){counted.position, part->is.rows - counted.first_row};
    }
    return YOKE_OK;
}

/* A failure only counts if the stretches before it join up, so it is kept with the findings. */
static yoke_status survey_lane(void *context, size_t lane)
{
    const survey *state = context;
    findings *is = &state->parts[lane].is;
    TRY(stretch_create(state->data, &state->parts[lane]));
    reader rows;
    yoke_status status = reader_create(state->data, &rows);
    if (!status)
        status = count_chunks(state, lane, &rows);
    if (status)
        findings_fail(is, status);
    is->blames_row = rows.blames_row;
    is->end = rows.position;
    is->seen = rows.seen;
    reader_destroy(&rows);
    return YOKE_OK;
}

static yoke_status gather(survey *state, const team *crew)
{
    table *data = state->data;
    stretch *total = &state->parts[state->lanes];
    stretch *other = total + 1;
    TRY(stretch_create(data, total));
    TRY(stretch_create(data, other));
    TRY(lanes_run(state->lanes, survey_lane, state));
    for (size_t lane = 1; lane < state->lanes; lane++)
        TRY(stretch_append(&state->parts[0], &state->parts[lane]));
    for (size_t rank = 0; rank < team_size(crew); rank++) {
        stretch *part = rank == (size_t)crew->rank ? &state->parts[0] : other;
        yoke_segment chunks = even_share((yoke_segment){0, data->chunk_count}, rank, team_size(crew));
        TRY(stretch_broadcast(crew, rank, part, data->chunks + chunks.first, chunks.count));
        TRY(stretch_append(total, part));
    }
    return YOKE_OK;
}

static yoke_status judge(const table *data, const findings *is)
{
    if (is->status)
        yoke_set_error(is->status, "%s", is->error);
    if (is->status && is->blames_row)
        reader_blame(data, is->end, is->status);
    if (is->status && is->blames_row && data->shape.is_guessed && is->rows + is->gap_count == 0)
        yoke_set_error(is->status, "%s. If the line is a title or a header, pass --skip %zu",
                       yoke_last_error(), source_line_number(&data->from, is->end));
    if (is->status)
        return is->status;
    if (is->seen.first_comma != SIZE_MAX && (is->seen.has_point || !is->seen.has_certain_comma))
        return yoke_set_error(YOKE_ERROR_FILE,
                              "line %zu: the comma in a number may mark decimals or thousands; "
                              "save the file with decimal points and no thousands separators",
                              source_line_number(&data->from, is->seen.first_comma));
    if (is->rows == 0)
        return yoke_set_error(YOKE_ERROR_FILE, "no row has all its values; leave columns out with --ignore");
    return YOKE_OK;
}

static void tell(const table *data, const findings *is)
{
    if (is->gap_count > 0)
        note(data->crew, "%s: rows skipped for a missing value: %zu", data->name, is->gap_count);
    if (is->empty_among > 0 && data->crew->rank == 0)
        note(data->crew,
             "%s: empty rows among the data, which get no line of output: %zu, from line %zu on%s",
             data->name, is->empty_among, source_line_number(&data->from, is->first_empty),
             data->wanted.skips_missing ? "" : "; with --skip-missing, a row of separators gets one");
}

static yoke_status conclude(table *data, stretch *total)
{
    TRY(judge(data, &total->is));
    tell(data, &total->is);
    data->chunks[data->chunk_count] = (chunk){data->shape.end, 0};
    for (size_t i = 0; i <= data->chunk_count; i++) {
        size_t rows = data->chunks[i].first_row;
        data->chunks[i].first_row = data->rows;
        data->rows += rows;
    }
    if (data->used.classes && !data->wanted.like) {
        *data->used.classes = total->is.found;
        classes_sort(data->used.classes);
    }
    data->spread = total->spread;
    data->low = total->bounds;
    data->high = total->bounds + total->spread.columns;
    data->gaps = total->gaps;
    data->gap_count = total->is.gap_count;
    *total = (stretch){0};
    return YOKE_OK;
}

static yoke_status survey_with(table *data, const team *crew, size_t most_lanes, bool *has_break)
{
    survey state = {
        data, even_share((yoke_segment){0, data->chunk_count}, (size_t)crew->rank, team_size(crew)), 0, NULL};
    state.lanes = lanes_for(smaller(state.chunks.count, most_lanes));
    state.parts = calloc(state.lanes + 2, sizeof *state.parts);
    if (!state.parts)
        return out_of_memory();
    yoke_status status = gather(&state, crew);
    *has_break = state.parts[state.lanes].is.has_break;
    if (!status && !*has_break)
        status = conclude(data, &state.parts[state.lanes]);
    for (stretch *part = state.parts; part < state.parts + state.lanes + 2; part++)
        stretch_destroy(part);
    free(state.parts);
    return status;
}

yoke_status survey_table(table *data)
{
    data->chunk_count = yoke_divide_up(data->shape.end - data->shape.start, reader_chunk_size(data));
    data->chunks = calloc(data->chunk_count + 1, sizeof *data->chunks);
    if (!data->chunks)
        return out_of_memory();
    bool has_break = false;
    TRY(survey_with(data, data->crew, table_lanes(data), &has_break));
    return has_break ? survey_with(data, &(team){0}, 1, &has_break) : YOKE_OK;
}
