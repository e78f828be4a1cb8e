/* A sort of more rows than the device holds. It sorts pieces into runs on the host, then merges FAN_IN runs
 * at a time: the host finds the slices that make up the next piece of the result, and the device sorts that.
 */
#include "primitives/sort.h"

#include <stdlib.h>
#include <string.h>

#include "primitives/types.h"

enum {
    FAN_IN = 32
};

typedef struct arrays {
    char *keys, *values;
} arrays;

typedef struct merger {
    yk_call *call;
    const yk_sorting *sorting;
    size_t rows, capacity;
    arrays from, to;
    yk_span runs[FAN_IN]; /* what is left of each */
    size_t run_count;
} merger;

/* As encode() in kernels/primitives/key.h. */
static uint64_t code_at(const merger *merge, size_t row)
{
    const yk_sorting *sorting = merge->sorting;
    bool narrow = sorting->key_size == sizeof(uint32_t);
    yk_number key = {.u64 = 0};
    memcpy(&key, merge->from.keys + row * sorting->key_size, sorting->key_size);
    uint64_t code = narrow ? key.u32 : key.u64, all = narrow ? UINT32_MAX : UINT64_MAX, sign = all / 2 + 1;
    if (yk_type_floating(sorting->type))
        code = (code ^ (code & sign ? all : sign)) - (((uint64_t)1 << (narrow ? 23 : 52)) - 1);
    else if (yk_type_signed(sorting->type))
        code ^= sign;
    return (sorting->order == YOKE_DESCENDING ? ~code : code) & all;
}

/* How many rows of the run come before `code`. */
static size_t count_below(const merger *merge, yk_span run, uint64_t code)
{
    yk_span open = {run.begin, yk_min(run.end, run.begin + merge->capacity + 1)};
    while (!yk_span_empty(open)) {
        size_t middle = open.begin + yk_span_size(open) / 2;
        if (code_at(merge, middle) < code)
            open.begin = middle + 1;
        else
            open.end = middle;
    }
    return open.begin - run.begin;
}

static size_t count_all_below(const merger *merge, uint64_t code)
{
    size_t count = 0;
    for (size_t i = 0; i < merge->run_count; i++)
        count += count_below(merge, merge->runs[i], code);
    return count;
}

/* Cuts the least `rows` rows off the runs. Among equal keys, earlier runs go first. */
static void cut_slices(merger *merge, size_t rows, yk_span *slices)
{
    uint64_t last = 0; /* the greatest code among them */
    for (uint64_t bit = (uint64_t)1 << (8 * merge->sorting->key_size - 1); bit > 0; bit /= 2)
        if (count_all_below(merge, last | bit) < rows)
            last |= bit;
    size_t ties_wanted = rows - count_all_below(merge, last);
    for (size_t i = 0; i < merge->run_count; i++) {
        yk_span *run = &merge->runs[i];
        size_t below = count_below(merge, *run, last);
        size_t through = last == UINT64_MAX ? yk_span_size(*run) : count_below(merge, *run, last + 1);
        size_t ties = yk_min(through - below, ties_wanted);
        ties_wanted -= ties;
        slices[i] = (yk_span){run->begin, run->begin + below + ties};
        run->begin = slices[i].end;
    }
}

static yoke_status write_slice(yk_pairs to, size_t to_row, arrays from, yk_span slice)
{
    size_t rows = yk_span_size(slice);
    yoke_status status =
        yoke_buffer_write(to.keys, to_row, rows, from.keys + slice.begin * to.keys->row_size);
    if (status || !to.values)
        return status;
    return yoke_buffer_write(to.values, to_row, rows, from.values + slice.begin * to.values->row_size);
}

static yoke_status read_all(arrays to, size_t to_row, yk_pairs from)
{
    size_t rows = from.keys->rows;
    yoke_status status = yoke_buffer_read(from.keys, 0, rows, to.keys + to_row * from.keys->row_size);
    if (status || !from.values)
        return status;
    return yoke_buffer_read(from.values, 0, rows, to.values + to_row * from.values->row_size);
}

/* Sorts the slices, laid end to end, into the rows `piece` of merge->to. */
static yoke_status sort_piece(merger *merge, const yk_span *slices, size_t slice_count, yk_span piece)
{
    yk_scratch *scratch = &merge->call->toolbox->scratch;
    size_t mark = scratch->taken_count;
    yk_pairs gathered, sorted;
    yoke_status status = yk_take_pairs(merge->call, merge->sorting, yk_span_size(piece), &gathered);
    for (size_t i = 0, row = 0; !status && i < slice_count; row += yk_span_size(slices[i++]))
        status = write_slice(gathered, row, merge->from, slices[i]);
    if (!status)
        status = yk_sort_on_device(merge->call, merge->sorting, gathered, &sorted);
    if (!status)
        status = read_all(merge->to, piece.begin, sorted);
    yk_scratch_give_back(scratch, mark);
    return status;
}

static yk_span part_of(yk_span whole, size_t begin, size_t rows)
{
    return (yk_span){begin, begin + yk_min(rows, whole.end - begin)};
}

/* Merges the runs of `run_rows` rows that make up `rows`. */
static yoke_status merge_runs(merger *merge, yk_span rows, size_t run_rows)
{
    merge->run_count = 0;
    for (size_t row = rows.begin; row < rows.end; row += run_rows)
        merge->runs[merge->run_count++] = part_of(rows, row, run_rows);
    yoke_status status = YOKE_OK;
    for (size_t row = rows.begin; !status && row < rows.end; row += merge->capacity) {
        yk_span piece = part_of(rows, row, merge->capacity), slices[FAN_IN];
        cut_slices(merge, yk_span_size(piece), slices);
        status = sort_piece(merge, slices, merge->run_count, piece);
    }
    return status;
}

/* Sorts merge->from into merge->to. */
static yoke_status sort_arrays(merger *merge)
{
    yk_span all = {0, merge->rows};
    yoke_status status = YOKE_OK;
    for (size_t row = 0; !status && row < all.end; row += merge->capacity) {
        yk_span piece = part_of(all, row, merge->capacity);
        status = sort_piece(merge, &piece, 1, piece);
    }
    for (size_t run_rows = merge->capacity; !status && run_rows < all.end; run_rows *= FAN_IN) {
        arrays spent = merge->from;
        merge->from = merge->to;
        merge->to = spent;
        for (size_t row = 0; !status && row < all.end; row += run_rows * FAN_IN)
            status = merge_runs(merge, part_of(all, row, run_rows * FAN_IN), run_rows);
    }
    return status;
}

/* The values follow the keys in one allocation. */
static arrays allocate_arrays(const yk_sorting *sorting, size_t rows)
{
    char *keys = calloc(rows, sorting->key_size + sorting->value_size);
    return (arrays){keys, keys ? keys + rows * sorting->key_size : NULL};
}

yoke_status yk_sort_in_pieces(yk_call *call, const yk_sorting *sorting, size_t capacity, yk_pairs from,
                              yk_pairs *out)
{
    size_t rows = from.keys->rows;
    merger merge = {.call = call,
                    .sorting = sorting,
                    .rows = rows,
                    .capacity = capacity,
                    .from = allocate_arrays(sorting, rows),
                    .to = allocate_arrays(sorting, rows)};
    yoke_status status = merge.from.keys && merge.to.keys ? read_all(merge.from, 0, from) : yk_fail_memory();
    if (!status)
        status = sort_arrays(&merge);
    free(merge.from.keys);
    if (!status)
        status = yk_take_pairs(call, sorting, rows, out);
    if (!status)
        status = write_slice(*out, 0, merge.to, (yk_span){0, rows});
    free(merge.to.keys);
    return status;
}
