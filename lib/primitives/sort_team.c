/* The costs are rough, as they need only tell teams apart. OpenCL promises no route between two devices but
 * through the host, so all links together count as no faster than one. */
#include "primitives/sort_team.h"

#include <math.h>

#include <yoke/sizes.h>

#include "balance/balancer.h"
#include "balance/policy.h"
#include "memory/price.h"
#include "memory/window.h"
#include "primitives/placement.h"
#include "primitives/sort_cuts.h"

enum {
    KEPT_COPIES = 3 /* of a share that stays: the input, and the two that the passes take turns to write */
};

typedef struct choice {
    const yk_call *call;
    const yk_sorting *sorting;
    yk_pairs from;
    bool is_spread; /* several devices hold parts of the keys, to which a later run would bring them back */
    double least_seconds;
    yk_sort_team *best;
} choice;

static size_t pair_size(const choice *self)
{
    return self->sorting->key_size + self->sorting->value_size;
}

/* Sets whether the share stays, and returns how many portions it needs: SIZE_MAX if none fits. */
static size_t fit_share(const choice *self, yk_sort_share *share)
{
    const yk_sorting *sorting = self->sorting;
    size_t rows = yk_span_size(share->rows);
    size_t kept = KEPT_COPIES * (rows * pair_size(self) + 2 * (size_t)YK_WINDOW_ALIGNMENT);
    size_t window = rows * yk_max(sorting->key_size, sorting->value_size) + YK_WINDOW_ALIGNMENT;
    size_t capacity = yk_sort_capacity(self->call, sorting, share->device, kept);
    share->stays =
        capacity > rows / YK_MOST_RESIDENT_ROUNDS && window <= yk_buffer_room(self->call, share->device);
    if (!share->stays)
        capacity = yk_sort_capacity(self->call, sorting, share->device, 0);
    return capacity ? yoke_divide_up(rows, capacity) : SIZE_MAX;
}

/* Deals out the rows in proportion to a weight for each device. False if that gives no team that can sort. */
static bool form_team(const choice *self, const double *weights, yk_sort_team *team)
{
    yoke_manager *manager = self->call->manager;
    size_t rows = self->from.keys->rows;
    double total = 0, so_far = 0;
    for (size_t i = 0; i < manager->device_count; i++)
        total += weights[i];
    team->count = team->rounds = 0;
    for (size_t i = 0, begin = 0; total > 0 && i < manager->device_count; i++) {
        so_far += weights[i];
        size_t end = (size_t)round(so_far / total * (double)rows);
        if (end == begin)
            continue;
        yk_sort_share *share = &team->shares[team->count++];
        *share = (yk_sort_share){&manager->devices[i], {begin, end}, false};
        team->rounds = yk_max(team->rounds, fit_share(self, share));
        begin = end;
    }
    if (team->count == 1 && rows <= yk_sort_capacity(self->call, self->sorting, team->shares->device, 0))
        team->rounds = 1;
    return team->count > 0 && team->rounds < SIZE_MAX;
}

static double arrival_seconds(const choice *self, const yk_sort_share *share)
{
    double seconds = yk_arrival_seconds(self->from.keys, share->rows, share->device);
    if (self->from.values)
        seconds += yk_arrival_seconds(self->from.values, share->rows, share->device);
    return self->is_spread ? 2 * seconds : seconds;
}

/* In a merge, a share that stays receives the rows that it does not have. Any other goes to the host and
 * back, and a device that works there copies it in and out of the first pass too. */
static double exchange_seconds(const choice *self, const yk_sort_share *share)
{
    double rows = (double)yk_span_size(share->rows);
    double moved = 2 * rows;
    if (yk_works_in_place(self->from.keys, share->device))
        moved = 4 * rows;
    else if (share->stays)
        moved = rows * (1 - rows / (double)self->from.keys->rows);
    return moved * (double)pair_size(self) * yk_nominal_seconds_per_byte(share->device);
}

static double sorting_seconds(const choice *self, const yk_sort_share *share, size_t rounds)
{
    const yk_traits *traits = &share->device->traits;
    double byte_passes =
        (double)yk_span_size(share->rows) * (double)(pair_size(self) * self->sorting->key_size);
    double fixed = traits->cpu ? YK_CPU_SORT_SECONDS : YK_GPU_SORT_SECONDS;
    return (double)rounds * fixed + byte_passes * YK_RADIX_PASS_SECONDS / fmax(traits->power, 1);
}

static double team_seconds(const choice *self, const yk_sort_team *team)
{
    double arrivals = 0, exchanges = 0, side_by_side = 0, in_turn = 0;
    for (const yk_sort_share *share = team->shares; share < team->shares + team->count; share++) {
        arrivals += arrival_seconds(self, share);
        exchanges += exchange_seconds(self, share);
        double seconds = sorting_seconds(self, share, team->rounds);
        if (yk_sort_waits(self->call, self->sorting, share->device))
            in_turn += seconds;
        else
            side_by_side = fmax(side_by_side, seconds);
    }
    size_t portions = team->count * team->rounds;
    double pass = side_by_side + in_turn;
    double seconds = arrivals + pass;
    for (size_t runs = portions; runs > 1; runs = yoke_divide_up(runs, YK_FAN_IN)) {
        double slices = (double)portions * (double)yk_min(runs, YK_FAN_IN);
        seconds +=
            exchanges + pass + (double)portions * YK_SORT_PORTION_SECONDS + slices * YK_SORT_SLICE_SECONDS;
    }
    return team->count > 1 ? seconds / YK_TEAM_GAIN : seconds;
}

/* False if the weights give no team. */
static bool consider(choice *self, const double *weights)
{
    yk_sort_team team;
    if (!form_team(self, weights, &team))
        return false;
    double seconds = team_seconds(self, &team);
    if (seconds < self->least_seconds) {
        self->least_seconds = seconds;
        *self->best = team;
    }
    return true;
}

static void consider_each_alone(choice *self, yk_devices candidates)
{
    double weights[YK_MAX_DEVICES] = {0};
    for (size_t i = 0; i < self->call->manager->device_count; i++) {
        weights[i] = (double)(candidates >> i & 1);
        consider(self, weights);
        weights[i] = 0;
    }
}

static void consider_holders(choice *self, yk_devices candidates)
{
    const yoke_manager *manager = self->call->manager;
    const yoke_buffer *keys = self->from.keys;
    double weights[YK_MAX_DEVICES] = {0};
    size_t holders = 0;
    bool one_has_all = false;
    for (size_t i = 0; i < manager->device_count; i++) {
        size_t missing = keys->size;
        if (candidates >> i & 1 && yk_window_bytes_on(keys, &manager->devices[i]))
            yk_move_seconds(keys, yk_all_bytes(keys), &manager->devices[i], &missing);
        weights[i] = (double)(keys->size - missing);
        holders += missing < keys->size;
        one_has_all |= missing == 0;
    }
    self->is_spread = holders > 1 && !one_has_all;
    if (self->is_spread)
        consider(self, weights);
}

static void consider_strong(choice *self, yk_devices candidates)
{
    const yoke_manager *manager = self->call->manager;
    double weights[YK_MAX_DEVICES] = {0};
    double strongest = 0;
    for (size_t i = 0; i < manager->device_count; i++) {
        if (candidates >> i & 1)
            weights[i] = manager->devices[i].traits.power;
        strongest = fmax(strongest, weights[i]);
    }
    for (size_t i = 0; i < manager->device_count; i++)
        if (yk_seems_weak(weights[i], strongest))
            weights[i] = 0;
    consider(self, weights);
}

static bool follow_split(choice *self, yk_devices candidates)
{
    const yoke_manager *manager = self->call->manager;
    double weights[YK_MAX_DEVICES] = {0};
    for (size_t i = 0; i < manager->device_count; i++)
        if (candidates >> i & 1)
            weights[i] = manager->split[i];
    return consider(self, weights);
}

yoke_status yk_choose_sort_team(const yk_call *call, const yk_sorting *sorting, yk_pairs from,
                                yk_sort_team *out)
{
    choice self = {call, sorting, from, .least_seconds = INFINITY, .best = out};
    yk_devices candidates = yk_candidates(call);
    if (from.keys->rows >= YK_LEAST_TEAM_SORT && __builtin_popcountll(candidates) > 1) {
        if (call->manager->split_fixed && follow_split(&self, candidates))
            return YOKE_OK;
        consider_holders(&self, candidates);
        consider_strong(&self, candidates);
    }
    consider_each_alone(&self, candidates);
    if (isinf(self.least_seconds))
        return yk_fail(YOKE_ERROR_MEMORY, "no device has room to sort even a few keys");
    return YOKE_OK;
}
