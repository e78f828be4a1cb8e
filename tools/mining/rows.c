/* Writes a line for each row of a table. The ranks hand their values to rank 0 in batches, and its cores
 * print them side by side. */
#include <errno.h>
#include <stdio_ext.h>
#include <string.h>

#include "output.h"
#include "team/basics.h"
#include "team/lanes.h"
#include "team/progress.h"

enum {
    BATCH_ROWS = 1 << 20,
    LEAST_LANE_ROWS = 1 << 13
};

typedef struct writing {
    const table *data;
    const row_values *rows;
    const char *path;
    FILE *stream;
    char *batch;
    yoke_segment held; /* the batch's rows */
    size_t lanes;
    char *texts[MAX_LANES];
    size_t sizes[MAX_LANES];
} writing;

static size_t gaps_before(const table *data, size_t row)
{
    size_t low = 0;
    for (size_t high = data->gap_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (data->gaps[middle] < row)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static yoke_status print_lane(void *context, size_t lane)
{
    writing *state = context;
    const table *data = state->data;
    const row_values *rows = state->rows;
    yoke_segment own = even_share(state->held, lane, state->lanes);
    FILE *text = open_memstream(&state->texts[lane], &state->sizes[lane]);
    if (!text)
        return out_of_memory();
    __fsetlocking(text, FSETLOCKING_BYCALLER);
    size_t gap = gaps_before(data, own.first);
    for (size_t row = own.first; row < own.first + own.count; row++) {
        for (; gap < data->gap_count && data->gaps[gap] == row; gap++)
            fputs("NA\n", text);
        rows->print(rows->context, state->batch + (row - state->held.first) * rows->size, text);
        putc_unlocked('\n', text);
    }
    bool failed = ferror(text);
    return fclose(text) != 0 || failed ? out_of_memory() : YOKE_OK;
}

static yoke_status print_batch(writing *state)
{
    progress_bar(state->data->crew, "writing", (double)state->held.first / (double)state->data->rows);
    state->lanes = lanes_for(state->held.count / LEAST_LANE_ROWS);
    yoke_status status = lanes_run(state->lanes, print_lane, state);
    progress_clear();
    for (size_t lane = 0; lane < state->lanes; lane++) {
        if (!status && fwrite(state->texts[lane], 1, state->sizes[lane], state->stream) != state->sizes[lane])
            status = yoke_set_error(YOKE_ERROR_FILE, "cannot write %s: %s", state->path, strerror(errno));
        free(state->texts[lane]);
        state->texts[lane] = NULL;
    }
    return status;
}

static yoke_status write_rank(writing *state, size_t rank)
{
    const team *crew = state->data->crew;
    const row_values *rows = state->rows;
    yoke_segment theirs = rows->own;
    TRY(team_broadcast(crew, rank, &theirs, sizeof theirs));
    for (size_t done = 0; done < theirs.count; done += BATCH_ROWS) {
        state->held = (yoke_segment){theirs.first + done, smaller(BATCH_ROWS, theirs.count - done)};
        size_t bytes = state->held.count * rows->size;
        if (rank == (size_t)crew->rank)
            memcpy(state->batch, (const char *)rows->values + done * rows->size, bytes);
        TRY(team_broadcast(crew, rank, state->batch, bytes));
        if (state->stream)
            TRY(print_batch(state));
    }
    return YOKE_OK;
}

yoke_status outputs_write_rows(outputs *set, const char *path, const table *data, const row_values *rows)
{
    if (!path)
        return YOKE_OK;
    writing state = {.data = data, .rows = rows, .path = path};
    TRY(outputs_open(set, path, &state.stream));
    state.batch = malloc(smaller(BATCH_ROWS, data->rows) * rows->size);
    yoke_status status = state.batch ? YOKE_OK : out_of_memory();
    for (size_t rank = 0; rank < team_size(data->crew) && !status; rank++)
        status = write_rank(&state, rank);
    for (size_t gap = gaps_before(data, data->rows); gap < data->gap_count && state.stream; gap++)
        fputs("NA\n", state.stream);
    free(state.batch);
    return status;
}
