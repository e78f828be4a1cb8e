/* A sort in portions, for several devices or for more rows than one holds. The first pass sorts each portion
 * into a run. Each later one merges up to YK_FAN_IN runs: a portion's device gathers the slices of the runs
 * that make up its rows of the result, and sorts those. So the rows cross the links once in each pass, and
 * however the keys are spread, each device ends with as many as it began with. */
#include <stdlib.h>

#include <yoke/sizes.h>

#include "memory/affinity.h"
#include "memory/slices.h"
#include "primitives/sort_cuts.h"
#include "primitives/sort_team.h"

typedef struct portion {
    yoke_device *device;
    yk_span rows;
    yk_sorted_runs slices; /* of the pass's input, in the order of the runs */
    yk_pairs gathered, sorted;
    yoke_buffer *samples;
} portion;

typedef struct merger {
    yk_call *call;
    const yk_sorting *sorting;
    const yk_sort_team *team;
    portion *portions; /* in the order of their rows: team->rounds for each share, some of them empty */
    size_t portion_count;
    yk_samples samples;
    yk_slice *copies; /* room for those of a round */
    yk_pairs from, to;
    bool merges, is_last; /* of the pass */
} merger;

/* The portions that run at once, each on another device. */
typedef struct batch {
    portion *portions[YK_MAX_DEVICES];
    size_t count;
} batch;

static void cut_shares(merger *merge)
{
    const yk_sort_team *team = merge->team;
    portion *it = merge->portions;
    for (const yk_sort_share *share = team->shares; share < team->shares + team->count; share++) {
        size_t length = yoke_divide_up(yk_span_size(share->rows), team->rounds);
        for (size_t round = 0, row = share->rows.begin; round < team->rounds; round++, it++) {
            it->device = share->device;
            it->rows = (yk_span){row, yk_min(row + length, share->rows.end)};
            it->slices = (yk_sorted_runs){1, {it->rows}};
            row = it->rows.end;
        }
    }
}

/* Finds the slices of `count` portions, whose runs of `run_length` portions each are to be merged. */
static yoke_status slice_runs(const merger *merge, portion *portions, size_t count, size_t run_length)
{
    yk_sorted_runs runs = {0};
    size_t begins[YK_FAN_IN], ends[YK_FAN_IN];
    for (size_t first = 0; first < count; first += run_length) {
        const portion *last = &portions[yk_min(first + run_length, count) - 1];
        begins[runs.count] = portions[first].rows.begin;
        runs.rows[runs.count++] = (yk_span){portions[first].rows.begin, last->rows.end};
    }
    for (portion *it = portions; it < portions + count; it++) {
        yoke_status status = yk_cut_runs(merge->sorting, merge->from.keys, &merge->samples, &runs,
                                         it->rows.end - portions->rows.begin, ends);
        if (status)
            return status;
        it->slices.count = 0;
        for (size_t i = 0; i < runs.count; i++) {
            if (begins[i] < ends[i])
                it->slices.rows[it->slices.count++] = (yk_span){begins[i], ends[i]};
            begins[i] = ends[i];
        }
    }
    return YOKE_OK;
}

static void reserve_pairs(yk_pairs pairs, yk_span rows, yoke_device *device)
{
    yk_reserve_rows(pairs.keys, rows, device);
    if (pairs.values)
        yk_reserve_rows(pairs.values, rows, device);
}

/* Returns how many copies it has added. */
static size_t add_copies(yk_slice *copies, yk_pairs to, size_t to_row, yk_pairs from, yk_span rows,
                         yoke_device *device)
{
    copies[0] = (yk_slice){to.keys, from.keys, to_row, rows, device};
    if (!to.values)
        return 1;
    copies[1] = (yk_slice){to.values, from.values, to_row, rows, device};
    return 2;
}

static yoke_status gather(const merger *merge, const batch *work)
{
    size_t count = 0;
    for (size_t i = 0; i < work->count; i++) {
        portion *it = work->portions[i];
        yoke_status status =
            yk_take_pairs(merge->call, merge->sorting, yk_span_size(it->rows), &it->gathered);
        if (status)
            return status;
        reserve_pairs(it->gathered, yk_all_rows(it->gathered.keys), it->device);
        for (size_t j = 0, row = 0; j < it->slices.count; row += yk_span_size(it->slices.rows[j++]))
            count += add_copies(merge->copies + count, it->gathered, row, merge->from, it->slices.rows[j],
                                it->device);
    }
    return yk_copy_slices(merge->copies, count);
}

/* The sort is stable, so equal keys stay in the order of their runs. One slice of a run is sorted already. */
static yoke_status start_portion(const merger *merge, portion *it)
{
    merge->call->device = it->device;
    it->sorted = it->gathered;
    it->samples = NULL;
    yoke_status status = YOKE_OK;
    if (!merge->merges || it->slices.count > 1)
        status = yk_sort_on_device(merge->call, merge->sorting, it->gathered, &it->sorted);
    if (status || merge->is_last)
        return status;
    return yk_take_samples(merge->call, &merge->samples, it->sorted.keys, it->rows, &it->samples);
}

static yoke_status store(const merger *merge, const batch *work)
{
    size_t count = 0;
    for (size_t i = 0; i < work->count; i++) {
        const portion *it = work->portions[i];
        yoke_status status = it->samples ? yk_read_samples(&merge->samples, it->samples, it->rows) : YOKE_OK;
        if (status)
            return status;
        count += add_copies(merge->copies + count, merge->to, it->rows.begin, it->sorted,
                            yk_all_rows(it->sorted.keys), it->device);
    }
    return yk_copy_slices(merge->copies, count);
}

static yoke_status sort_together(const merger *merge, const batch *work)
{
    yk_call *call = merge->call;
    yk_scratch *scratch = &call->toolbox->scratch;
    size_t mark = scratch->taken_count;
    call->device = work->portions[0]->device;
    yoke_status status = gather(merge, work);
    for (size_t i = 0; !status && i < work->count; i++)
        status = start_portion(merge, work->portions[i]);
    status = yk_conclude(call, status);
    if (!status)
        status = store(merge, work);
    yk_scratch_give_back(scratch, mark);
    return status;
}

/* A failure among several portions does not tell whose it is, so then they are done again one by one. After a
 * failure, call->device is the device to blame. */
static yoke_status do_round(const merger *merge, size_t round)
{
    batch work = {.count = 0};
    for (size_t i = round; i < merge->portion_count; i += merge->team->rounds)
        if (!yk_span_empty(merge->portions[i].rows))
            work.portions[work.count++] = &merge->portions[i];
    if (work.count > 1 && sort_together(merge, &work) == YOKE_OK)
        return YOKE_OK;
    yoke_status status = YOKE_OK;
    for (size_t i = 0; !status && i < work.count; i++)
        status = sort_together(merge, &(batch){{work.portions[i]}, 1});
    return status;
}

static yoke_status do_pass(const merger *merge)
{
    const yk_sort_team *team = merge->team;
    for (const yk_sort_share *share = team->shares; share < team->shares + team->count; share++)
        if (share->stays)
            reserve_pairs(merge->to, share->rows, share->device);
    yoke_status status = YOKE_OK;
    for (size_t round = 0; !status && round < team->rounds; round++)
        status = do_round(merge, round);
    return status;
}

/* Leaves the result in merge->to. */
static yoke_status do_passes(merger *merge, yk_pairs spare)
{
    size_t count = merge->portion_count;
    yoke_status status = do_pass(merge);
    for (size_t run_length = 1; !status && run_length < count; run_length *= YK_FAN_IN) {
        size_t merged_length = run_length * YK_FAN_IN;
        merge->from = merge->to;
        merge->to = spare;
        spare = merge->from;
        merge->merges = true;
        merge->is_last = merged_length >= count;
        for (size_t first = 0; !status && first < count; first += merged_length)
            status =
                slice_runs(merge, merge->portions + first, yk_min(merged_length, count - first), run_length);
        if (!status)
            status = do_pass(merge);
    }
    return status;
}

/* Later writes then go where the rows lie. */
static void set_affinity(const yk_sort_team *team, yoke_buffer *buffer)
{
    yk_span by_device[YK_MAX_DEVICES] = {{0}};
    for (const yk_sort_share *share = team->shares; share < team->shares + team->count; share++)
        by_device[share->device->index] =
            yk_bytes_of_rows(buffer, share->rows.begin, yk_span_size(share->rows));
    yk_affinity_set(buffer, by_device, NULL, true);
}

static yoke_status sort_portions(merger *merge, yk_pairs *out)
{
    size_t rows = merge->from.keys->rows;
    yk_pairs spare;
    /* An earlier run's failure must not be taken for a portion's. */
    yoke_status status = yk_finish(merge->call);
    if (!status)
        status = yk_samples_init(merge->sorting, rows, merge->portion_count, &merge->samples);
    if (!status)
        status = yk_take_pairs(merge->call, merge->sorting, rows, &merge->to);
    if (!status)
        status = yk_take_pairs(merge->call, merge->sorting, rows, &spare);
    if (status)
        return status;
    cut_shares(merge);
    status = do_passes(merge, spare);
    *out = merge->to;
    set_affinity(merge->team, out->keys);
    if (out->values)
        set_affinity(merge->team, out->values);
    return status;
}

yoke_status yk_sort_in_portions(yk_call *call, const yk_sorting *sorting, const yk_sort_team *team,
                                yk_pairs from, yk_pairs *out)
{
    yoke_device *chosen = call->device;
    yk_devices working = yk_working_devices(call->manager);
    merger merge = {call, sorting, team, .portion_count = team->count * team->rounds, .from = from};
    merge.portions = calloc(merge.portion_count, sizeof *merge.portions);
    merge.copies = calloc(2 * team->count * YK_FAN_IN, sizeof *merge.copies);
    yoke_status status = merge.portions && merge.copies ? sort_portions(&merge, out) : yk_fail_memory();
    free(merge.portions);
    free(merge.copies);
    free(merge.samples.keys);
    /* A portion also fails if a device that has gone out of service took its runs along. */
    if (!status || yk_working_devices(call->manager) != working)
        call->device = chosen;
    return status;
}
