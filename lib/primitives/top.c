/* The top k of a buffer. Histograms of ever lower digits find a bound that few more than k keys keep to;
 * those keys are packed with their places, and sorted. */
#include "primitives/top.h"

#include <stdlib.h>

#include "primitives/pack.h"
#include "primitives/placement.h"
#include "primitives/shapes.h"
#include "primitives/sort.h"
#include "primitives/tally.h"

enum {
    DIGIT_BITS = 11,
    PASS_PER_SORT = 32 /* a pass over so many keys costs about as much as sorting one */
};

yoke_status yk_check_top(const yk_top *top)
{
    yk_operand outputs[] = {{"values", top->values}, {"places", top->places}};
    yoke_status status = yk_check_order(top->order);
    if (!status)
        status = yk_check_apart(outputs[0], outputs[1]);
    for (size_t i = 0; !status && i < YK_COUNT_OF(outputs); i++) {
        status = yk_check_apart(outputs[i], (yk_operand){"from", top->from});
        if (!status && top->mask)
            status = yk_check_apart(outputs[i], (yk_operand){"mask", top->mask});
    }
    return status ? status : yk_check_same_rows(outputs[0], outputs[1]);
}

yoke_status yk_perform_top(const char *name, yk_work work, const yk_top *top)
{
    yk_operand operands[] = {
        {"values", top->values}, {"places", top->places}, {"from", top->from}, {"mask", top->mask}};
    return yk_perform(name, operands, top->mask ? 4 : 3, work, top);
}

static yoke_status check_request(const yk_top *top)
{
    yk_operand from = {"from", top->from};
    yoke_status status = yk_check_one_per_row(from, top->type);
    if (!status)
        status = yk_check_same_row_size((yk_operand){"values", top->values}, from);
    if (!status)
        status = yk_check_index_rows((yk_operand){"places", top->places}, 1, yk_max(top->from->rows, 1) - 1);
    if (!status)
        status = yk_check_optional_mask(from, top->mask);
    return status ? status : yk_check_top(top);
}

/* Up to so many keys, sorting them costs less than another pass that leaves some out. */
static size_t worth_sorting(const yk_top *top)
{
    return top->values->rows + top->from->rows / PASS_PER_SORT;
}

/* Gives a code that the first k keys do not pass. */
static yoke_status find_bound(yk_call *call, const yk_top *top, uint64_t *bound)
{
    size_t size = top->from->row_size, k = top->values->rows, below = 0, within = top->from->rows;
    yk_binning binning = {top->from,         top->mask,           .element_size = size,
                          .type = top->type, .order = top->order, .shift = 8 * (uint32_t)size};
    *bound = UINT64_MAX;
    while (binning.shift > 0 && below + within > worth_sorting(top)) {
        uint32_t bits = (uint32_t)yk_min(DIGIT_BITS, binning.shift);
        binning.shift -= bits;
        binning.bins = (size_t)1 << bits;
        uint64_t *counts, bin = 0;
        yoke_status status = yk_tally(call, &binning, &counts);
        if (!status) {
            for (; bin + 1 < binning.bins && below + counts[bin] < k; bin++)
                below += counts[bin];
            within = counts[bin];
        }
        free(counts);
        if (status)
            return status;
        binning.base += bin << binning.shift;
        *bound = binning.base + (((uint64_t)1 << binning.shift) - 1);
    }
    return YOKE_OK;
}

/* Marks again, without the keys at the bound that come after k marked ones and so cannot be among the top. */
static yoke_status drop_late_ties(yk_call *call, const yk_top *top, yk_marking *marking, yk_marks *marks)
{
    size_t tiles = 1;
    while (yk_marks_before(marks, tiles) < top->values->rows)
        tiles++;
    marking->ties_end = yk_tile_start(&marks->tiling, tiles);
    free(marks->table);
    return yk_mark(call, marking, marks);
}

/* The sort is stable, so among equal keys the lower places come first. */
static yoke_status sort_marked(yk_call *call, const yk_top *top, const yk_marks *marks, size_t count)
{
    yk_sorting sorting = {top->type, top->order, top->values->row_size, top->places->row_size};
    yk_pairs marked;
    yoke_status status = yk_take_pairs(call, &sorting, marks->count, &marked);
    if (!status)
        status = yk_pack(call, &(yk_packing){YK_MARKED_ROWS, marks, marked.keys, .from = top->from});
    if (!status)
        status = yk_pack(call, &(yk_packing){YK_ROW_NUMBERS, marks, marked.values, .from = top->from});
    if (!status)
        status = yk_finish(call);
    if (!status)
        status = yk_sort(call, marked, top->type, top->order);
    if (!status)
        status = yoke_buffer_copy(top->values, 0, marked.keys, 0, count);
    return status ? status : yoke_buffer_copy(top->places, 0, marked.values, 0, count);
}

static yoke_status find_top(yk_call *call, const yk_top *top, size_t *count)
{
    call->device = yk_device_for(call, top->from);
    yk_marking marking = {YK_UP_TO, top->from, top->mask, top->type, top->order, .ties_end = SIZE_MAX};
    yk_marks marks = yk_plan_marks(call, top->from->rows, top->from->row_size + sizeof(uint64_t));
    yoke_status status = find_bound(call, top, &marking.bound);
    if (!status)
        status = yk_mark(call, &marking, &marks);
    if (!status && marks.count > worth_sorting(top))
        status = drop_late_ties(call, top, &marking, &marks);
    *count = yk_min(marks.count, top->values->rows);
    if (!status && *count > 0)
        status = sort_marked(call, top, &marks, *count);
    free(marks.table);
    return status;
}

static yoke_status do_top_k(yk_call *call, const void *request)
{
    const yk_top *top = request;
    size_t count = 0;
    yoke_status status = check_request(top);
    if (!status && top->from->rows > 0 && top->values->rows > 0)
        status = find_top(call, top, &count);
    if (!status)
        *top->count = count;
    return status;
}

yoke_status yoke_top_k(yoke_buffer *values, yoke_buffer *places, yoke_buffer *from, yoke_type type,
                       yoke_order order, yoke_buffer *mask, size_t *count)
{
    if (!count)
        return yk_fail(YOKE_ERROR_ARGUMENT, "yoke_top_k: count is NULL");
    return yk_perform_top(__func__, do_top_k, &(yk_top){values, places, from, type, order, mask, count});
}
