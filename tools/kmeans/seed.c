/* Greedy k-means++: each round draws candidates with odds in proportion to their squared distance from the
 * nearest centre, and keeps the one that lowers the sum of those distances most. The host only picks the
 * parts to draw from; seed.cl does the rest. */
#include "kmeans.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "team/basics.h"
#include "team/progress.h"

enum {
    SLOTS = 8, /* the centre chosen last, then the candidates */
    CANDIDATES = SLOTS - 1
};

static const char seed_source[] = {
#include "tools/kmeans/seed.inc"
};

/* Asks for the point of a part at which `fraction` of its odds have passed. */
typedef struct ticket {
    uint64_t tile;  /* among this rank's; any greater number if another rank has it */
    uint32_t first; /* the part's first point within the tile */
    float fraction;
} ticket;

typedef struct seeding {
    kmeans *state;
    uint64_t random;
    double *slots;
    uint32_t chosen;      /* which slot of the last round */
    size_t parts;         /* in a tile */
    float *costs;         /* for each part and slot */
    double totals[SLOTS]; /* of the costs */
    int64_t *bits;        /* of the candidates */
    tile_kernel weigh, draw;
    yoke_buffer *least, *part_costs, *tickets, *drawn;
} seeding;

static ticket draw_ticket(seeding *work)
{
    const tiles *set = &work->state->set;
    double left = uniform(&work->random) * work->totals[work->chosen];
    size_t drawn = 0;
    for (size_t i = 0; i < set->count * work->parts && left >= 0; i++) {
        float odds = work->costs[i * SLOTS + work->chosen];
        if (odds > 0)
            drawn = i;
        left -= odds;
    }
    size_t tile = drawn / work->parts;
    yoke_segment own = set->rows.own;
    return (ticket){tile < own.first ? UINT64_MAX : tile - own.first,
                    (uint32_t)(drawn % work->parts) * set->part, (float)uniform(&work->random)};
}

static double real_of_bits(yoke_type real, int64_t bits)
{
    union {
        int64_t bits;
        double value;
    } wide = {bits};
    union {
        int32_t bits;
        float value;
    } narrow = {(int32_t)bits};
    return real == YOKE_F64 ? wide.value : narrow.value;
}

/* The devices still hold the last round's slots. */
static yoke_status draw_candidates(seeding *work)
{
    const kmeans *state = work->state;
    const tiles *set = &state->set;
    ticket tickets[CANDIDATES];
    for (size_t i = 0; i < CANDIDATES; i++)
        tickets[i] = draw_ticket(work);
    yoke_arg args[] = {yoke_buffer_arg(state->points),
                       yoke_buffer_arg(state->packed_centres),
                       yoke_buffer_arg(work->least),
                       yoke_buffer_arg(work->tickets),
                       yoke_buffer_arg(work->drawn),
                       yoke_value(&set->size, sizeof set->size),
                       yoke_value(&set->part, sizeof set->part),
                       yoke_value(&work->chosen, sizeof work->chosen)};
    TRY(yoke_buffer_write(work->tickets, 0, CANDIDATES, tickets));
    TRY(yoke_buffer_clear(work->drawn, 0, CANDIDATES));
    TRY(tiles_run(set, &work->draw, CANDIDATES, args, LENGTH(args)));
    TRY(team_read_sum(set->crew, work->drawn, YOKE_I64, work->bits));
    for (size_t i = 0; i < CANDIDATES * state->columns; i++)
        work->slots[state->columns + i] = real_of_bits(set->real, work->bits[i]);
    return YOKE_OK;
}

static yoke_status weigh_slots(seeding *work, uint32_t is_first)
{
    const kmeans *state = work->state;
    const tiles *set = &state->set;
    yoke_arg args[] = {yoke_buffer_arg(state->points),
                       yoke_buffer_arg(state->packed_centres),
                       yoke_buffer_arg(work->least),
                       yoke_buffer_arg(work->part_costs),
                       yoke_value(&set->size, sizeof set->size),
                       yoke_value(&set->part, sizeof set->part),
                       yoke_value(&is_first, sizeof is_first)};
    TRY(kmeans_send_centres(state, work->slots, SLOTS));
    TRY(tiles_run(set, &work->weigh, work->parts, args, LENGTH(args)));
    TRY(share_read(&set->rows, work->part_costs, 0, set->count, work->costs));
    memset(work->totals, 0, sizeof work->totals);
    for (size_t i = 0; i < set->count * work->parts; i++)
        for (size_t slot = 0; slot < SLOTS; slot++)
            work->totals[slot] += work->costs[i * SLOTS + slot];
    return YOKE_OK;
}

/* A later candidate must be better by more than rounding, so that every device breaks a tie alike. */
static uint32_t cheapest_candidate(const seeding *work)
{
    uint32_t cheapest = 1;
    for (uint32_t slot = 2; slot < SLOTS; slot++)
        if (work->totals[slot] < work->totals[cheapest] * (1 - 2e-6))
            cheapest = slot;
    return cheapest;
}

static yoke_status choose_centres(seeding *work)
{
    kmeans *state = work->state;
    size_t bytes = state->columns * sizeof(double);
    TRY(kmeans_read_points(state, (size_t)(uniform(&work->random) * (double)state->set.points), 1,
                           work->slots));
    memcpy(state->centres, work->slots, bytes);
    TRY(kmeans_forget_labels(state));
    TRY(weigh_slots(work, true));
    for (size_t c = 1; c < state->k; c++) {
        progress_bar(state->set.crew, "seeding", (double)c / (double)state->k);
        TRY(draw_candidates(work));
        TRY(weigh_slots(work, false));
        work->chosen = cheapest_candidate(work);
        memcpy(work->slots, work->slots + work->chosen * state->columns, bytes);
        memcpy(state->centres + c * state->columns, work->slots, bytes);
    }
    return YOKE_OK;
}

static yoke_status prepare(seeding *work)
{
    const kmeans *state = work->state;
    const tiles *set = &state->set;
    yoke_manager *manager = set->crew->manager;
    work->parts = set->size / set->part;
    size_t cost_bytes = work->parts * SLOTS * sizeof(float);
    work->costs = calloc(set->count, cost_bytes);
    work->slots = calloc(SLOTS * state->columns, sizeof *work->slots);
    work->bits = calloc(CANDIDATES * state->columns, sizeof *work->bits);
    if (!work->costs || !work->slots || !work->bits)
        return out_of_memory();
    TRY(kmeans_kernel(state, seed_source, "weigh", &work->weigh));
    TRY(kmeans_kernel(state, seed_source, "draw", &work->draw));
    TRY(tiles_buffer(set, sizeof(float), &work->least));
    TRY(yoke_cloned_create(manager, CANDIDATES, sizeof(ticket), &work->tickets));
    TRY(yoke_cloned_create(manager, CANDIDATES, state->columns * sizeof(int64_t), &work->drawn));
    return yoke_stretched_create(manager, set->rows.own.count, cost_bytes, &work->part_costs);
}

yoke_status kmeans_seed(kmeans *state, uint64_t seed)
{
    seeding work = {.state = state, .random = seed};
    yoke_status status = prepare(&work);
    if (!status)
        status = choose_centres(&work);
    tile_kernel_destroy(&work.weigh);
    tile_kernel_destroy(&work.draw);
    yoke_buffer_destroy(work.least);
    yoke_buffer_destroy(work.part_costs);
    yoke_buffer_destroy(work.tickets);
    yoke_buffer_destroy(work.drawn);
    free(work.slots);
    free(work.costs);
    free(work.bits);
    return status;
}
