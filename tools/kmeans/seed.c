/* Greedy k-means++: each round draws candidates with odds in proportion to their squared distance from the
 * nearest centre, and keeps the one that lowers the sum of those distances most. */
#include "kmeans.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "mining/basics.h"
#include "mining/progress.h"

enum {
    SLOTS = 8 /* the centre chosen last, then the candidates */
};

typedef struct seeding {
    kmeans *model;
    uint64_t random;
    table slots;
    size_t chosen; /* which slot of the last round */
    float *costs;  /* for each tile and slot */
    float *odds;   /* for the points of one tile */
    yoke_kernel *weigh;
    yoke_buffer *least, *tile_costs;
} seeding;

static double sum_of(const float *values, size_t count, size_t step)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i * step];
    return sum;
}

static size_t draw(const float *odds, size_t count, size_t step, uint64_t *random)
{
    double left = uniform(random) * sum_of(odds, count, step);
    size_t drawn = 0;
    for (size_t i = 0; i < count && left >= 0; i++) {
        drawn = odds[i * step] > 0 ? i : drawn;
        left -= odds[i * step];
    }
    return drawn;
}

/* Draws a tile, then a point in it. The devices have not yet seen slot 0 as a centre. */
static yoke_status draw_candidate(seeding *state, size_t slot)
{
    const tiles *set = &state->model->set;
    size_t tile = draw(state->costs + state->chosen, set->count, SLOTS, &state->random);
    size_t first = tile * set->size;
    size_t count = set->points - first < set->size ? set->points - first : set->size;
    TRY(share_read(&set->rows, state->least, tile, 1, state->odds));
    for (size_t i = 0; i < count; i++)
        state->odds[i] =
            fminf(state->odds[i], (float)kmeans_distance(state->model, first + i, state->slots.values));
    size_t row = first + draw(state->odds, count, 1, &state->random);
    kmeans_point(state->model, row, table_row(&state->slots, slot));
    return YOKE_OK;
}

static yoke_status weigh_slots(seeding *state, uint32_t is_first)
{
    const kmeans *model = state->model;
    yoke_arg args[] = {yoke_in(model->points),
                       yoke_in(model->packed_centres),
                       yoke_inout(state->least),
                       yoke_out(state->tile_costs),
                       yoke_value(&model->set.size, sizeof model->set.size),
                       yoke_value(&is_first, sizeof is_first)};
    TRY(kmeans_send_centres(model, &state->slots));
    TRY(tiles_run(&model->set, state->weigh, 1, args, LENGTH(args)));
    return share_read(&model->set.rows, state->tile_costs, 0, model->set.count, state->costs);
}

/* A later candidate must be better by more than rounding, so that every device breaks a tie alike. */
static size_t cheapest_candidate(const seeding *state)
{
    size_t cheapest = 1;
    double least = INFINITY;
    for (size_t slot = 1; slot < SLOTS; slot++) {
        double cost = sum_of(state->costs + slot, state->model->set.count, SLOTS);
        if (cost < least * (1 - 2e-6)) {
            cheapest = slot;
            least = cost;
        }
    }
    return cheapest;
}

static yoke_status choose_centres(seeding *state)
{
    kmeans *model = state->model;
    size_t bytes = model->centres.columns * sizeof(double);
    kmeans_point(model, (size_t)(uniform(&state->random) * (double)model->data->rows), state->slots.values);
    memcpy(model->centres.values, state->slots.values, bytes);
    TRY(weigh_slots(state, true));
    for (size_t c = 1; c < model->k; c++) {
        progress_show(model->set.crew, "choosing centre %zu of %zu", c + 1, model->k);
        for (size_t slot = 1; slot < SLOTS; slot++)
            TRY(draw_candidate(state, slot));
        TRY(weigh_slots(state, false));
        state->chosen = cheapest_candidate(state);
        memcpy(state->slots.values, table_row(&state->slots, state->chosen), bytes);
        memcpy(table_row(&model->centres, c), state->slots.values, bytes);
    }
    return YOKE_OK;
}

static yoke_status prepare(seeding *state)
{
    const tiles *set = &state->model->set;
    state->costs = calloc(set->count, SLOTS * sizeof(float));
    state->odds = calloc(set->size, sizeof(float));
    if (!state->costs || !state->odds)
        return out_of_memory();
    TRY(table_create(SLOTS, state->model->centres.columns, &state->slots));
    TRY(kmeans_kernel(state->model, "weigh", &state->weigh));
    TRY(tiles_buffer(set, sizeof(float), &state->least));
    return yoke_stretched_create(set->crew->manager, set->rows.own.count, SLOTS * sizeof(float),
                                 &state->tile_costs);
}

yoke_status kmeans_seed(kmeans *model, uint64_t seed)
{
    seeding state = {.model = model, .random = seed};
    yoke_status status = prepare(&state);
    if (!status)
        status = choose_centres(&state);
    yoke_kernel_destroy(state.weigh);
    yoke_buffer_destroy(state.least);
    yoke_buffer_destroy(state.tile_costs);
    free(state.slots.values);
    free(state.costs);
    free(state.odds);
    return status;
}
