/* The top k of each row: see kernels/primitives/top_rows.cl. */
#include <yoke/sizes.h>

#include "primitives/placement.h"
#include "primitives/shapes.h"
#include "primitives/tiling.h"
#include "primitives/top.h"
#include "primitives/types.h"

enum {
    BEST_GROUP = 256,
    LANES_TO_FILL_GPUS = 1 << 17,
    NEIGHBOUR_LANES = 4,    /* that a long row has even so, for their loads to coalesce */
    MOST_KEPT = 16,         /* picks that a GPU's lane keeps in registers */
    ELEMENTS_PER_PICK = 16, /* at least, in each of several lanes */
    CPU_BLOCK_BYTES = 256 << 10,
    BLOCKS_IN_MEMORY = 16 /* at least, so that blocks can stream through any device */
};

/* One run of the kernel. */
typedef struct level {
    yoke_buffer *from, *mask; /* after the first level, the latter has the places */
    yoke_buffer *values, *places;
    size_t lanes;
} level;

static yoke_status check_request(const yk_top *top)
{
    yk_operand from = {"from", top->from}, values = {"values", top->values};
    yoke_status status = yk_check_elements(top->from, top->type);
    if (!status)
        status = yk_check_elements(top->values, top->type);
    if (!status)
        status = yk_check_same_rows(values, from);
    if (status)
        return status;
    size_t size = yk_type_size(top->type), length = top->from->row_size / size;
    status = yk_check_index_rows((yk_operand){"places", top->places}, top->values->row_size / size, length);
    if (!status && top->mask)
        status = yk_check_words((yk_operand){"mask", top->mask}, length);
    if (!status && top->mask)
        status = yk_check_same_rows(from, (yk_operand){"mask", top->mask});
    return status ? status : yk_check_top(top);
}

static bool on_gpus(const yk_call *call)
{
    for (size_t i = 0; i < call->manager->device_count; i++) {
        const yoke_device *device = &call->manager->devices[i];
        if (device->traits.cpu && (!call->device || device == call->device))
            return false;
    }
    return true;
}

static size_t count_lanes(const yk_call *call, const yk_top *top, const yoke_buffer *from)
{
    size_t most = yk_min(from->row_size / top->values->row_size / ELEMENTS_PER_PICK,
                         yk_max(LANES_TO_FILL_GPUS / from->rows, NEIGHBOUR_LANES));
    return on_gpus(call) ? yoke_previous_power_of_two(yk_max(most, 1)) : 1;
}

/* A block has lanes for one work-group, or is one row. */
static yk_tiling cut_lanes(const yk_call *call, const level *at)
{
    size_t bytes = on_gpus(call) ? SIZE_MAX : CPU_BLOCK_BYTES;
    for (size_t i = 0; i < call->manager->device_count; i++)
        bytes = yk_min(bytes, call->manager->devices[i].traits.max_allocation / BLOCKS_IN_MEMORY);
    size_t row_bytes = at->from->row_size + at->values->row_size + at->places->row_size;
    if (at->mask)
        row_bytes += at->mask->row_size;
    size_t block_rows = yk_max(1, yk_min(BEST_GROUP / at->lanes, bytes / row_bytes));
    size_t block_tiles = yoke_divide_up(at->lanes, BEST_GROUP);
    return (yk_tiling){.cut = {at->from->rows * at->lanes, block_rows * at->lanes, BEST_GROUP, block_tiles},
                       .block_rows = block_rows,
                       .tiles = yoke_divide_up(at->from->rows, block_rows) * block_tiles,
                       .group = BEST_GROUP};
}

static yoke_status run_level(yk_call *call, const yk_top *top, const level *at)
{
    size_t size = yk_type_size(top->type), length = at->from->row_size / size,
           k = top->values->row_size / size;
    yk_tiling tiling = cut_lanes(call, at);
    yk_short_options kept = {""};
    if (k <= MOST_KEPT && on_gpus(call))
        snprintf(kept.text, sizeof kept.text, " -DKEPT=%zu", k);
    yoke_kernel *kernel;
    yoke_status status = yk_builtin(call, &kernel, &tiling.group, "top_rows.cl", "top_rows",
                                    "-DPLACE=%s %s%s%s%s", yk_word_name(top->places->row_size / k),
                                    yk_key_options(top->type).text, yk_mask_options(at->mask, length).text,
                                    kept.text, at->from == top->from ? "" : " -DPICKED");
    uint64_t shape[] = {length, at->lanes, k, yk_flip(top->order)};
    yoke_arg args[] = {yk_tiling_value(&tiling),
                       yk_by_block(&tiling, yoke_in(at->from)),
                       yk_by_block(&tiling, yoke_in(at->mask ? at->mask : at->from)),
                       yk_by_block(&tiling, yoke_out(at->values)),
                       yk_by_block(&tiling, yoke_out(at->places)),
                       yoke_value(shape, sizeof shape)};
    return status ? status : yk_run_tiles(call, kernel, &tiling, args, YK_COUNT_OF(args));
}

static yoke_status do_top_k_rows(yk_call *call, const void *request)
{
    const yk_top *top = request;
    size_t rows = top->from->rows;
    yoke_status status = check_request(top);
    if (status || rows == 0)
        return status;
    call->device = yk_device_for(call, top->from);
    level at = {.from = top->from, .mask = top->mask};
    while ((at.lanes = count_lanes(call, top, at.from)) > 1) {
        status = yk_scratch_take(call, rows, at.lanes * top->values->row_size, &at.values);
        if (!status)
            status = yk_scratch_take(call, rows, at.lanes * top->places->row_size, &at.places);
        if (!status)
            status = run_level(call, top, &at);
        if (status)
            return status;
        at = (level){.from = at.values, .mask = at.places};
    }
    at.values = top->values;
    at.places = top->places;
    return run_level(call, top, &at);
}

yoke_status yoke_top_k_rows(yoke_buffer *values, yoke_buffer *places, yoke_buffer *from, yoke_type type,
                            yoke_order order, yoke_buffer *mask)
{
    return yk_perform_top(__func__, do_top_k_rows, &(yk_top){values, places, from, type, order, mask, NULL});
}
