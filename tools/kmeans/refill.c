/* Each empty cluster takes the row that is farthest from its centre, as in scikit-learn. That is rare, so the
 * host does it, a tile at a time. */
#include <math.h>

#include "kmeans.h"
#include "team/basics.h"

/* Two doubles, so that the ranks can add them up. */
typedef struct candidate {
    double distance;
    double place;
} candidate;

typedef struct refilling {
    const kmeans *state;
    candidate *farthest; /* for each tile, among the rows that are not taken yet */
    void *points;        /* one tile */
    uint32_t *labels;
} refilling;

static double value_at(const refilling *work, size_t place, size_t column)
{
    return real_get(work->state->set.real, work->points, tiles_index(place, column, work->state->columns));
}

/* The farthest row of the tile in hand that ranks after `taken`. Of equal ones, the first ranks first. */
static candidate next_after(const refilling *work, candidate taken)
{
    const kmeans *state = work->state;
    candidate best = {0, 0};
    for (size_t place = 0; place < state->set.size && work->labels[place] > 0; place++) {
        const double *centre = state->centres + (work->labels[place] - 1) * state->columns;
        double distance = 0;
        for (size_t j = 0; j < state->columns; j++) {
            double gap = value_at(work, place, j) - centre[j];
            distance += gap * gap;
        }
        bool is_left =
            distance < taken.distance || (distance == taken.distance && (double)place > taken.place);
        if (is_left && distance > best.distance)
            best = (candidate){distance, (double)place};
    }
    return best;
}

static yoke_status find_candidates(const refilling *work)
{
    const kmeans *state = work->state;
    yoke_segment own = state->set.rows.own;
    for (size_t i = 0; i < own.count; i++) {
        TRY(yoke_buffer_read(state->points, i, 1, work->points));
        TRY(yoke_buffer_read(state->labels, i, 1, work->labels));
        work->farthest[own.first + i] = next_after(work, (candidate){INFINITY, 0});
    }
    return team_sum(state->set.crew, &work->farthest->distance, 2 * state->set.count);
}

/* Moves a tile's candidate to `cluster` in `sums`. The devices follow at the next step. */
static yoke_status hand_over(const refilling *work, size_t tile, size_t cluster, int64_t *sums)
{
    const kmeans *state = work->state;
    size_t columns = state->columns;
    size_t place = (size_t)work->farthest[tile].place;
    TRY(share_read(&state->set.rows, state->points, tile, 1, work->points));
    TRY(share_read(&state->set.rows, state->labels, tile, 1, work->labels));
    for (size_t j = 0; j <= columns; j++) {
        int64_t value = j < columns ? (int64_t)(value_at(work, place, j) * state->unit) : 1;
        sums[(work->labels[place] - 1) * (columns + 1) + j] -= value;
        sums[cluster * (columns + 1) + j] += value;
    }
    work->farthest[tile] = next_after(work, work->farthest[tile]);
    return YOKE_OK;
}

/* A row that is off its centre only by rounding founds no cluster: its twins would all follow it. */
static yoke_status refill(const refilling *work, int64_t *sums, size_t *moved)
{
    const kmeans *state = work->state;
    double rounding = 2 * kmeans_resolution(state);
    TRY(find_candidates(work));
    for (size_t c = 0; c < state->k; c++) {
        if (kmeans_size(state, c) > 0)
            continue;
        size_t tile = 0;
        for (size_t i = 1; i < state->set.count; i++)
            if (work->farthest[i].distance > work->farthest[tile].distance)
                tile = i;
        if (work->farthest[tile].distance <= rounding * rounding * (double)state->columns)
            break;
        TRY(hand_over(work, tile, c, sums));
        ++*moved;
    }
    return YOKE_OK;
}

yoke_status kmeans_refill(const kmeans *state, int64_t *sums, size_t *moved)
{
    size_t c = 0;
    while (c < state->k && kmeans_size(state, c) > 0)
        c++;
    if (c == state->k)
        return YOKE_OK;
    refilling work = {state, calloc(state->set.count, sizeof(candidate)),
                      malloc(yoke_buffer_row_size(state->points)),
                      malloc(yoke_buffer_row_size(state->labels))};
    yoke_status status =
        work.farthest && work.points && work.labels ? refill(&work, sums, moved) : out_of_memory();
    free(work.farthest);
    free(work.points);
    free(work.labels);
    return status;
}
