/* Scans: chained in one pass where a device allows that, and else by tiles in two. */
#include <stdlib.h>
#include <string.h>

#include <yoke/sizes.h>

#include "primitives/placement.h"
#include "primitives/reduce.h"
#include "primitives/shapes.h"
#include "primitives/types.h"

enum {
    MAX_TILED_DEPTH = 7,
    MAX_CHAINED_BYTES = 46 << 10,
    CHAINED_GROUP = 256
};

typedef struct scan_request {
    yoke_buffer *to;
    yk_reduction from;
    bool inclusive;
} scan_request;

/* The greatest odd depth whose chunk, with `spare` more elements for each item, fits in `bytes`. */
static size_t odd_depth(size_t bytes, size_t group, size_t size, size_t spare)
{
    return (yk_max(bytes / (group * size), spare + 1) - spare - 1) | 1;
}

/* Sets `started` unless the kernel cannot have the work-group that it needs. */
static yoke_status scan_chained(yk_call *call, yoke_buffer *to, const yk_reduction *from, int32_t inclusive,
                                bool *started)
{
    size_t size = yk_type_size(from->type);
    size_t depth =
        odd_depth(yk_min(call->device->traits.local_memory, MAX_CHAINED_BYTES), CHAINED_GROUP, size, 2);
    uint64_t count = yk_buffer_bytes(to) / size;
    size_t chunks = yoke_divide_up(count, CHAINED_GROUP * depth);
    yoke_kernel *kernel;
    yoke_status status =
        yk_builtin_exactly(call, &kernel, CHAINED_GROUP, "scan.cl", "scan", "-DCHAINED -DDEPTH=%zu %s", depth,
                           yk_combine_options(from->type, from->op).text);
    if (status || !kernel)
        return status;
    *started = true;
    yoke_buffer *links;
    status = yk_scratch_take(call, 1 + chunks * size / sizeof(uint32_t), sizeof(uint64_t), &links);
    if (status)
        return status;
    yoke_arg args[] = {yoke_value(&count, sizeof count), yoke_whole(yoke_in(from->buffer)),
                       yoke_whole(yoke_out(to)), yoke_whole(yoke_inout(links)),
                       yoke_value(&inclusive, sizeof inclusive)};
    return yk_run_groups(call, kernel, (yk_span){0, chunks}, CHAINED_GROUP, args, YK_COUNT_OF(args));
}

/* Writes, for each tile, the combination of all before it. */
static yoke_status find_carries(yk_call *call, const yk_reduction *from, const yk_tiling *tiling,
                                yoke_buffer *carries)
{
    void *partials = NULL, *rows;
    yoke_status status = tiling->tiles > 1 ? yk_reduce_tiles(call, from, *tiling, &partials) : YOKE_OK;
    if (!status)
        status = yk_host_rows(carries, YOKE_WRITE, &rows);
    if (!status) {
        size_t size = carries->row_size;
        char *carry = rows;
        yk_identity(from->type, from->op, carry);
        for (size_t tile = 0; tile + 1 < tiling->tiles; tile++, carry += size) {
            memcpy(carry + size, carry, size);
            yk_combine(from->type, from->op, carry + size, (char *)partials + tile * size, 1);
        }
    }
    free(partials);
    return status;
}

static yoke_status scan_tiled(yk_call *call, yoke_buffer *to, const yk_reduction *from, int32_t inclusive)
{
    size_t size = yk_type_size(from->type), depth = MAX_TILED_DEPTH;
    yk_tiling tiling = yk_scan_tiles(call, to, size);
    for (size_t i = 0; i < call->manager->device_count; i++)
        depth =
            yk_min(depth, odd_depth(call->manager->devices[i].traits.local_memory, tiling.group, size, 2));
    yoke_kernel *kernel;
    yoke_buffer *carries;
    yoke_status status = yk_builtin(call, &kernel, &tiling.group, "scan.cl", "scan", "-DDEPTH=%zu %s", depth,
                                    yk_combine_options(from->type, from->op).text);
    if (!status)
        status = yk_scratch_take(call, tiling.tiles, size, &carries);
    if (!status)
        status = find_carries(call, from, &tiling, carries);
    if (status)
        return status;
    yoke_arg args[] = {yk_tiling_value(&tiling),
                       yk_by_block(&tiling, yoke_in(from->buffer)),
                       yk_by_block(&tiling, yoke_out(to)),
                       yk_by_tile(&tiling, yoke_in(carries)),
                       yoke_local((depth + 1) * tiling.group * size),
                       yoke_value(&inclusive, sizeof inclusive)};
    return yk_run_groups(call, kernel, (yk_span){0, tiling.tiles}, tiling.group, args, YK_COUNT_OF(args));
}

yoke_status yk_scan(yk_call *call, yoke_buffer *to, const yk_reduction *from, bool inclusive)
{
    size_t bytes = yk_buffer_bytes(to), with_links = bytes + bytes / 512 + 1024;
    yoke_status status = YOKE_OK;
    bool started = false;
    if (call->device && yk_can_chain(call, call->device) && yk_fits(call, call->device, to, with_links))
        status = scan_chained(call, to, from, inclusive, &started);
    if (status || started)
        return status;
    return scan_tiled(call, to, from, inclusive);
}

static yoke_status do_scan(yk_call *call, const void *request)
{
    const scan_request *scan = request;
    yoke_buffer *from = scan->from.buffer, *result = scan->to;
    yoke_status status = yk_check_elements(from, scan->from.type);
    if (!status)
        status = yk_check_op(scan->from.op);
    if (!status)
        status = yk_check_same_shape((yk_operand){"to", scan->to}, (yk_operand){"from", from});
    if (status || from->rows == 0)
        return status;
    call->device = yk_device_for(call, from);
    bool in_place = yk_share_rows(scan->to, from);
    if (in_place)
        status = yk_scratch_take_like(call, from, &result);
    if (!status)
        status = yk_scan(call, result, &scan->from, scan->inclusive);
    if (status)
        return status;
    return in_place ? yk_commit(call, &(yk_replacement){scan->to, result}, 1) : yk_finish(call);
}

static yoke_status perform_scan(const char *name, const scan_request *scan)
{
    yk_operand operands[] = {{"to", scan->to}, {"from", scan->from.buffer}};
    return yk_perform(name, operands, YK_COUNT_OF(operands), do_scan, scan);
}

yoke_status yoke_inclusive_scan(yoke_buffer *to, yoke_buffer *from, yoke_type type, yoke_op op)
{
    return perform_scan(__func__, &(scan_request){to, {from, type, op}, true});
}

yoke_status yoke_exclusive_scan(yoke_buffer *to, yoke_buffer *from, yoke_type type, yoke_op op)
{
    return perform_scan(__func__, &(scan_request){to, {from, type, op}, false});
}
