#include "primitives/sort_cuts.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <yoke/sizes.h>

#include "primitives/types.h"

enum {
    LEAST_STEP = 16,
    SAMPLING_GROUP = 64
};

/* Sorted runs of keys on the host. */
typedef struct key_runs {
    const yk_sorting *sorting;
    const char *keys;
    yk_sorted_runs runs;
} key_runs;

/* Each portion's cut reads about three steps of each run. This step makes that as much as the samples. */
yoke_status yk_samples_init(const yk_sorting *sorting, size_t rows, size_t portions, yk_samples *out)
{
    double steps_read = 3 * (double)portions * (double)yk_min(portions, YK_FAN_IN);
    out->step = yk_max(LEAST_STEP, (size_t)sqrt((double)rows / steps_read));
    out->keys = calloc(yoke_divide_up(rows, out->step), sorting->key_size);
    return out->keys ? YOKE_OK : yk_fail_memory();
}

static yk_span samples_of(const yk_samples *samples, yk_span rows)
{
    return (yk_span){yoke_divide_up(rows.begin, samples->step), yoke_divide_up(rows.end, samples->step)};
}

yoke_status yk_take_samples(yk_call *call, const yk_samples *samples, yoke_buffer *keys, yk_span rows,
                            yoke_buffer **out)
{
    yk_span wanted = samples_of(samples, rows);
    uint64_t step = samples->step;
    uint64_t first = wanted.begin * step - rows.begin;
    uint64_t count = yk_span_size(wanted);
    *out = NULL;
    if (count == 0)
        return YOKE_OK;
    yoke_kernel *kernel;
    size_t group = SAMPLING_GROUP;
    yoke_status status = yk_builtin(call, &kernel, &group, "sample.cl", "sample_keys", "-DKEY=%s",
                                    yk_word_name(keys->row_size));
    if (!status)
        status = yk_scratch_take(call, count, keys->row_size, out);
    yoke_arg args[] = {yoke_whole(yoke_in(keys)), yoke_whole(yoke_out(*out)),
                       yoke_value(&first, sizeof first), yoke_value(&step, sizeof step),
                       yoke_value(&count, sizeof count)};
    yk_span groups = {0, yoke_divide_up(count, group)};
    return status ? status : yk_run_groups(call, kernel, groups, group, args, YK_COUNT_OF(args));
}

yoke_status yk_read_samples(const yk_samples *samples, yoke_buffer *taken, yk_span rows)
{
    char *to = samples->keys + samples_of(samples, rows).begin * taken->row_size;
    return yoke_buffer_read(taken, 0, taken->rows, to);
}

/* As encode() in kernels/primitives/key.h. */
static uint64_t code_at(const key_runs *among, size_t row)
{
    const yk_sorting *sorting = among->sorting;
    bool narrow = sorting->key_size == sizeof(uint32_t);
    yk_number key = {.u64 = 0};
    memcpy(&key, among->keys + row * sorting->key_size, sorting->key_size);
    uint64_t code = narrow ? key.u32 : key.u64, all = narrow ? UINT32_MAX : UINT64_MAX, sign = all / 2 + 1;
    if (yk_type_floating(sorting->type))
        code = (code ^ (code & sign ? all : sign)) - (((uint64_t)1 << (narrow ? 23 : 52)) - 1);
    else if (yk_type_signed(sorting->type))
        code ^= sign;
    return (sorting->order == YOKE_DESCENDING ? ~code : code) & all;
}

/* The first of `rows` that does not come before `code`. */
static size_t first_from(const key_runs *among, yk_span rows, uint64_t code)
{
    while (!yk_span_empty(rows)) {
        size_t middle = rows.begin + yk_span_size(rows) / 2;
        if (code_at(among, middle) < code)
            rows.begin = middle + 1;
        else
            rows.end = middle;
    }
    return rows.begin;
}

/* Finds the code of the last row to take, bit by bit. `open` keeps the rows whose codes start with the bits
 * found so far; in the end those are its ties. A rank beyond all rows takes them all. */
static void select_rank(const key_runs *among, size_t rank, size_t *cuts)
{
    yk_sorted_runs open = among->runs;
    uint64_t code = 0;
    for (uint64_t bit = (uint64_t)1 << (8 * among->sorting->key_size - 1); bit > 0; bit /= 2) {
        size_t below = 0;
        for (size_t i = 0; i < open.count; i++) {
            cuts[i] = first_from(among, open.rows[i], code | bit);
            below += cuts[i] - open.rows[i].begin;
        }
        if (below >= rank) {
            for (size_t i = 0; i < open.count; i++)
                open.rows[i].end = cuts[i];
            continue;
        }
        for (size_t i = 0; i < open.count; i++)
            open.rows[i].begin = cuts[i];
        code |= bit;
        rank -= below;
    }
    for (size_t i = 0; i < open.count; i++) {
        size_t ties = yk_min(yk_span_size(open.rows[i]), rank);
        cuts[i] = open.rows[i].begin + ties;
        rank -= ties;
    }
}

/* A cut among the samples tells each run's cut to within a step, and so its rank to within a step for each
 * run. Two such cuts, that far on either side of `rank`, enclose the true ones. */
static yk_sorted_runs enclose_cuts(const yk_sorting *sorting, const yk_samples *samples,
                                   const yk_sorted_runs *runs, size_t rank)
{
    key_runs among = {sorting, samples->keys, {.count = runs->count}};
    for (size_t i = 0; i < runs->count; i++)
        among.runs.rows[i] = samples_of(samples, runs->rows[i]);
    size_t step = samples->step;
    size_t low[YK_FAN_IN], high[YK_FAN_IN];
    select_rank(&among, rank / step - yk_min(rank / step, runs->count), low);
    select_rank(&among, rank / step + runs->count + 1, high);
    yk_sorted_runs around = *runs;
    for (size_t i = 0; i < runs->count; i++) {
        if (low[i] > among.runs.rows[i].begin)
            around.rows[i].begin = (low[i] - 1) * step;
        around.rows[i].end = yk_min(high[i] * step, runs->rows[i].end);
    }
    return around;
}

yoke_status yk_cut_runs(const yk_sorting *sorting, yoke_buffer *keys, const yk_samples *samples,
                        const yk_sorted_runs *runs, size_t rank, size_t *cuts)
{
    yk_sorted_runs around = enclose_cuts(sorting, samples, runs, rank);
    key_runs among = {sorting, NULL, {.count = runs->count}};
    size_t rows = 0;
    for (size_t i = 0; i < runs->count; i++) {
        among.runs.rows[i] = (yk_span){rows, rows + yk_span_size(around.rows[i])};
        rows = among.runs.rows[i].end;
        rank -= around.rows[i].begin - runs->rows[i].begin;
    }
    char *read = calloc(rows + 1, sorting->key_size);
    yoke_status status = read ? YOKE_OK : yk_fail_memory();
    for (size_t i = 0; !status && i < runs->count; i++)
        status = yoke_buffer_read(keys, around.rows[i].begin, yk_span_size(around.rows[i]),
                                  read + among.runs.rows[i].begin * sorting->key_size);
    among.keys = read;
    if (!status)
        select_rank(&among, rank, cuts);
    for (size_t i = 0; !status && i < runs->count; i++)
        cuts[i] = around.rows[i].begin + (cuts[i] - among.runs.rows[i].begin);
    free(read);
    return status;
}
