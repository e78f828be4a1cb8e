/* What a mask picks: its rows, their number, and their numbering. */
#include <stdlib.h>

#include "primitives/pack.h"
#include "primitives/placement.h"
#include "primitives/shapes.h"

enum {
    NUMBERED_PER_ITEM = 32
};

typedef struct mask_request {
    yoke_buffer *to, *from, *mask; /* a count has neither of the first two, and a scan no `from` */
    yk_packed what;
    size_t *count;
} mask_request;

static yoke_status check_request(const mask_request *request)
{
    yk_operand to = {"to", request->to}, from = {"from", request->from}, mask = {"mask", request->mask};
    yoke_status status = yk_check_word_rows(mask);
    if (status || !to.buffer)
        return status;
    if (!from.buffer) {
        status = yk_check_index_rows(to, 1, 0);
        return status ? status : yk_check_same_rows(to, mask);
    }
    status = request->what == YK_PARTITION ? yk_check_same_shape(to, from) : yk_check_same_row_size(to, from);
    return status ? status : yk_check_same_rows(from, mask);
}

static yoke_status number_marks(yk_call *call, const yk_marks *marks, yoke_buffer *to)
{
    yk_tiling tiling = marks->tiling;
    yoke_kernel *kernel;
    yoke_status status = yk_builtin(call, &kernel, &tiling.group, "pack.cl", "number_marks", "-DWORD=%s",
                                    yk_word_name(to->row_size));
    yk_shorten_tiles(call, &tiling, NUMBERED_PER_ITEM);
    yoke_arg args[] = {yk_tiling_value(&tiling), yk_by_block(&tiling, yoke_out(to)),
                       yk_by_mark_tile(&tiling, marks->bits), yk_by_mark_tile(&tiling, marks->entries),
                       yk_ranks_arg(call, marks, tiling.group)};
    return status ? status : yk_run_tiles(call, kernel, &tiling, args, YK_COUNT_OF(args));
}

static yoke_status write_target(yk_call *call, const mask_request *request, const yk_marks *marks)
{
    yk_operand to = {"to", request->to};
    bool all_rows = !request->from || request->what == YK_PARTITION;
    size_t rows = all_rows ? request->mask->rows : marks->count;
    yoke_status status = request->from ? yk_check_room(to, rows) : yk_check_index_rows(to, 1, marks->count);
    bool in_place =
        yk_share_rows(to.buffer, request->mask) || (request->from && yk_share_rows(to.buffer, request->from));
    yk_replacement target = {to.buffer, to.buffer};
    if (!status && in_place)
        status = yk_stand_in(call, &target, rows);
    if (!status && request->from)
        status = yk_pack(call, &(yk_packing){request->what, marks, target.result, .from = request->from});
    else if (!status)
        status = number_marks(call, marks, target.result);
    if (status)
        return status;
    return in_place ? yk_commit(call, &target, 1) : yk_finish(call);
}

static yoke_status use_mask(yk_call *call, const void *context)
{
    const mask_request *request = context;
    yoke_buffer *mask = request->mask, *bulk = request->from ? request->from : mask;
    yoke_status status = check_request(request);
    if (status)
        return status;
    yk_marks marks = {.count = 0};
    if (mask->rows > 0) {
        call->device = yk_device_for(call, bulk);
        marks =
            yk_plan_marks(call, mask->rows, mask->row_size + (request->to ? 2 * request->to->row_size : 0));
        status = yk_mark(call, &(yk_marking){YK_NOT_ZERO, .from = mask}, &marks);
        if (!status && request->to)
            status = write_target(call, request, &marks);
        free(marks.table);
    }
    if (!status)
        *request->count = marks.count;
    return status;
}

/* It takes the first `buffers` of the mask, `to` and `from`. */
static yoke_status perform(const char *name, size_t buffers, const mask_request *request)
{
    if (!request->count)
        return yk_fail(YOKE_ERROR_ARGUMENT, "%s: count is NULL", name);
    yk_operand operands[] = {{"mask", request->mask}, {"to", request->to}, {"from", request->from}};
    return yk_perform(name, operands, buffers, use_mask, request);
}

yoke_status yoke_count_mask(yoke_buffer *mask, size_t *count)
{
    return perform(__func__, 1, &(mask_request){.mask = mask, .count = count});
}

yoke_status yoke_scan_mask(yoke_buffer *to, yoke_buffer *mask, size_t *count)
{
    return perform(__func__, 2, &(mask_request){.to = to, .mask = mask, .count = count});
}

yoke_status yoke_compact(yoke_buffer *to, yoke_buffer *from, yoke_buffer *mask, size_t *count)
{
    return perform(__func__, 3, &(mask_request){to, from, mask, YK_MARKED_ROWS, count});
}

yoke_status yoke_partition(yoke_buffer *to, yoke_buffer *from, yoke_buffer *mask, size_t *count)
{
    return perform(__func__, 3, &(mask_request){to, from, mask, YK_PARTITION, count});
}
