#include "primitives/pack.h"

#include "primitives/portions.h"

enum {
    BATCH_BYTES = 128, /* that an item of a GPU loads at once */
    MOST_IN_BATCH = 32,
    SPARSE_FROM = 16 /* rows for each mark, from which on a GPU's items look for the marks */
};

/* As in kernels/primitives/pack.cl. */
enum {
    DENSE,
    SPARSE,
    PARTITION
};

/* The marked rows of a portion, and the others that it writes, by their places in the target. */
typedef struct outputs {
    yk_span marked, others;
} outputs;

static outputs outputs_of(const yk_packing *packing, yk_span tiles)
{
    const yk_marks *marks = packing->marks;
    outputs out = {.marked = {yk_marks_before(marks, tiles.begin), yk_marks_before(marks, tiles.end)}};
    if (packing->what == YK_PARTITION) {
        size_t end = yk_min(yk_tile_start(&marks->tiling, tiles.end), packing->from->rows);
        out.others = (yk_span){marks->count + yk_tile_start(&marks->tiling, tiles.begin) - out.marked.begin,
                               marks->count + end - out.marked.end};
    }
    return out;
}

yoke_status yk_segments_kernel(yk_call *call, const yk_packing *packing, const char *name, size_t *group,
                               yoke_kernel **out)
{
    bool narrow = packing->from->row_size == yk_type_size(packing->type);
    return yk_builtin(call, out, group, "segments.cl", name, "%s%s",
                      yk_combine_options(packing->type, packing->op).text, narrow ? " -DNARROW" : "");
}

/* The bytes of the kernel's words. */
static size_t word_of(const yk_packing *packing)
{
    size_t row_size = packing->to->row_size;
    if (packing->what == YK_SEGMENTS)
        return yk_type_size(packing->type);
    if (packing->what == YK_ROW_NUMBERS)
        return row_size;
    return yk_widest_word(packing->to, yk_widest_word(packing->from, row_size));
}

static int32_t mode_of(const yk_packing *packing)
{
    if (packing->what == YK_PARTITION)
        return PARTITION;
    return packing->marks->count <= packing->from->rows / SPARSE_FROM ? SPARSE : DENSE;
}

/* Also fits the tiling to the kernel. */
static yoke_status lend_packer(yk_call *call, const yk_packing *packing, yk_tiling *tiling, yoke_kernel **out)
{
    if (packing->what == YK_SEGMENTS)
        return yk_segments_kernel(call, packing, "reduce_segments", &tiling->group, out);
    size_t word = word_of(packing), batch = yk_min(BATCH_BYTES / word, MOST_IN_BATCH);
    bool narrow = word == packing->to->row_size;
    yoke_status status = yk_builtin(call, out, &tiling->group, "pack.cl", "pack", "-DWORD=%s -DBATCH=%zu%s%s",
                                    yk_word_name(word), batch, narrow ? " -DNARROW" : "",
                                    packing->what == YK_ROW_NUMBERS ? " -DPLACES" : "");
    if (narrow && mode_of(packing) != SPARSE)
        yk_shorten_tiles(call, tiling, batch);
    return status;
}

/* A portion that is all the work writes the target itself, as the rows that all its items share. */
static yoke_status start_portion(yk_call *call, const void *context, yk_portion *portion)
{
    const yk_packing *packing = context;
    const yk_marks *marks = packing->marks;
    yk_tiling tiling = marks->tiling;
    outputs out = outputs_of(packing, portion->tiles);
    size_t rows = yk_span_size(out.marked) + yk_span_size(out.others);
    if (rows == 0)
        return YOKE_OK;
    yoke_kernel *kernel;
    yoke_status status = lend_packer(call, packing, &tiling, &kernel);
    if (!status && yk_span_size(portion->tiles) < marks->tiling.tiles)
        status = yk_scratch_take(call, rows, packing->to->row_size, &portion->result);
    if (status)
        return status;
    yoke_arg first_rows = yoke_rows_per_item(yoke_out(packing->to), rows);
    /* The kernel adds the number of unmarked rows before each one, in all portions. */
    size_t earlier_unmarked = portion->tiles.begin * tiling.block_rows - out.marked.begin;
    yk_pack_layout layout = {marks->stride, packing->to->row_size / word_of(packing), out.marked.begin,
                             yk_span_size(out.marked) - earlier_unmarked};
    int32_t mode = mode_of(packing);
    yoke_arg bits = yk_by_mark_tile(&tiling, marks->bits);
    yoke_arg args[] = {yk_tiling_value(&tiling),
                       packing->what == YK_ROW_NUMBERS ? bits : yk_by_block(&tiling, yoke_in(packing->from)),
                       portion->result ? yoke_whole(yoke_out(portion->result))
                                       : yoke_items_per_row(first_rows, tiling.tiles * tiling.group),
                       bits,
                       yk_by_mark_tile(&tiling, marks->entries),
                       yk_ranks_arg(call, marks, tiling.group),
                       yoke_value(&layout, sizeof layout),
                       yoke_value(&mode, sizeof mode)};
    yk_span groups = {portion->tiles.begin * tiling.cut.block_tiles,
                      portion->tiles.end * tiling.cut.block_tiles};
    return yk_run_groups(call, kernel, groups, tiling.group, args, YK_COUNT_OF(args));
}

static yoke_status collect_portion(const void *context, const yk_portion *portion)
{
    const yk_packing *packing = context;
    outputs out = outputs_of(packing, portion->tiles);
    size_t marked = yk_span_size(out.marked);
    yoke_status status = yoke_buffer_copy(packing->to, out.marked.begin, portion->result, 0, marked);
    if (status)
        return status;
    return yoke_buffer_copy(packing->to, out.others.begin, portion->result, marked, yk_span_size(out.others));
}

yoke_status yk_pack(yk_call *call, const yk_packing *packing)
{
    const yk_marks *marks = packing->marks;
    size_t from_size = packing->from->row_size, to_size = packing->to->row_size;
    size_t tile_bytes = marks->bits->row_size + marks->entries->row_size;
    yk_portioned_work work = {.tiling = &marks->tiling,
                              .bulk = packing->from,
                              .row_bytes = from_size + to_size + 1 + tile_bytes / marks->tiling.block_rows,
                              .widest_row = yk_max(from_size, to_size),
                              .start = start_portion,
                              .collect = collect_portion,
                              .context = packing};
    return yk_work_in_portions(call, &work);
}

yoke_status yk_stand_in(yk_call *call, yk_replacement *replacement, size_t rows)
{
    yoke_buffer *target = replacement->target;
    yoke_status status = yk_scratch_take_like(call, target, &replacement->result);
    return status ? status : yoke_buffer_copy(replacement->result, rows, target, rows, target->rows - rows);
}
