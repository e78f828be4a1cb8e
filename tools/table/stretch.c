#include "stretch.h"

#include <math.h>
#include <string.h>

#include "team/basics.h"

yoke_status stretch_create(const table *data, stretch *out)
{
    size_t columns = schema_values(&data->used);
    out->is.start = out->is.end = out->is.first_empty = out->is.seen.first_comma = SIZE_MAX;
    TRY(moments_create(1, columns, &out->spread));
    TRY(doubles_create(2, columns, &out->bounds));
    for (size_t j = 0; j < columns; j++) {
        out->bounds[j] = INFINITY;
        out->bounds[columns + j] = -INFINITY;
    }
    return YOKE_OK;
}

void stretch_destroy(stretch *part)
{
    free(part->spread.cells);
    free(part->bounds);
    free(part->gaps);
}

yoke_status stretch_reserve_gaps(stretch *part, size_t count)
{
    if (count <= part->gap_capacity)
        return YOKE_OK;
    size_t *gaps = reallocarray(part->gaps, 2 * count, sizeof *gaps);
    if (!gaps)
        return out_of_memory();
    part->gaps = gaps;
    part->gap_capacity = 2 * count;
    return YOKE_OK;
}

void findings_fail(findings *is, yoke_status status)
{
    is->status = status;
    snprintf(is->error, sizeof is->error, "%s", yoke_last_error());
}

static void append_findings(findings *into, const findings *from)
{
    into->has_break = from->has_break;
    into->status = from->status;
    into->blames_row = from->blames_row;
    memcpy(into->error, from->error, sizeof into->error);
    into->start = smaller(into->start, from->start);
    into->end = from->end;
    into->rows += from->rows;
    into->gap_count += from->gap_count;
    if (from->rows > 0) {
        into->empty_among += into->empty_after + from->empty_among;
        into->empty_after = 0;
    }
    into->empty_after += from->empty_after;
    into->first_empty = smaller(into->first_empty, from->first_empty);
    into->seen.first_comma = smaller(into->seen.first_comma, from->seen.first_comma);
    into->seen.has_certain_comma |= from->seen.has_certain_comma;
    into->seen.has_point |= from->seen.has_point;
    for (size_t i = 0, index = 0; i < from->found.count && !into->status; i++)
        if (classes_add(&into->found, from->found.names[i].number, from->found.names[i].word, &index)) {
            findings_fail(into, YOKE_ERROR_FILE);
            into->blames_row = false;
        }
}

yoke_status stretch_append(stretch *into, const stretch *from)
{
    if (into->is.status || into->is.has_break)
        return YOKE_OK;
    if (into->is.end != SIZE_MAX && from->is.start != SIZE_MAX && into->is.end != from->is.start) {
        into->is.has_break = true;
        return YOKE_OK;
    }
    TRY(stretch_reserve_gaps(into, into->is.gap_count + from->is.gap_count));
    for (size_t i = 0; i < from->is.gap_count; i++)
        into->gaps[into->is.gap_count + i] = into->is.rows + from->gaps[i];
    moments_merge(&into->spread, &from->spread);
    stretch_widen_bounds(into, from->bounds, from->bounds + from->spread.columns);
    append_findings(&into->is, &from->is);
    return YOKE_OK;
}

yoke_status stretch_broadcast(const team *crew, size_t rank, stretch *part, chunk *chunks, size_t chunk_count)
{
    TRY(team_broadcast(crew, rank, &part->is, sizeof part->is));
    TRY(stretch_reserve_gaps(part, part->is.gap_count));
    TRY(team_broadcast(crew, rank, part->gaps, part->is.gap_count * sizeof *part->gaps));
    TRY(team_broadcast(crew, rank, part->spread.cells, moments_bytes(&part->spread)));
    TRY(team_broadcast(crew, rank, part->bounds, 2 * part->spread.columns * sizeof *part->bounds));
    return team_broadcast(crew, rank, chunks, chunk_count * sizeof *chunks);
}
