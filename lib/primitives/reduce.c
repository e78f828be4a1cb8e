#include "primitives/reduce.h"

#include <stdlib.h>
#include <string.h>

#include "primitives/find.h"
#include "primitives/placement.h"
#include "primitives/shapes.h"

typedef struct reduce_request {
    yk_reduction from;
    void *result;
    size_t *element; /* NULL unless the place is wanted */
} reduce_request;

yoke_status yk_reduce_tiles(yk_call *call, const yk_reduction *from, yk_tiling tiling, void **partials)
{
    *partials = NULL;
    yoke_kernel *kernel;
    yoke_status status = yk_builtin(call, &kernel, &tiling.group, "reduce.cl", "reduce", "%s",
                                    yk_combine_options(from->type, from->op).text);
    if (status)
        return status;
    size_t size = yk_type_size(from->type);
    yoke_arg args[] = {yk_tiling_value(&tiling),
                       yk_by_block(&tiling, yoke_in(from->buffer)),
                       {0},
                       yoke_local(tiling.group * size)};
    return yk_collect_tiles(call, kernel, &tiling, (yk_span){0, tiling.tiles}, args, YK_COUNT_OF(args), size,
                            partials);
}

/* Leaves the result in the first partial. Halving rounds less than a running sum would. */
static void combine_partials(const yk_reduction *from, char *partials, size_t count)
{
    for (; count > 1; count -= count / 2)
        yk_combine(from->type, from->op, partials, partials + (count - count / 2) * yk_type_size(from->type),
                   count / 2);
}

static bool equal(yoke_type type, yk_number a, yk_number b)
{
    if (type == YOKE_F32)
        return a.f32 == b.f32;
    if (type == YOKE_F64)
        return a.f64 == b.f64;
    return yk_type_size(type) == sizeof a.u32 ? a.u32 == b.u32 : a.u64 == b.u64;
}

/* Searches the first block with a tile that reached the extreme. A tile of NaNs reaches the identity without
 * holding it, so for that value the search goes on to the end. */
static yoke_status locate(yk_call *call, const reduce_request *reduce, const yk_tiling *tiling,
                          const char *partials, yk_number *extreme)
{
    const yk_reduction *from = &reduce->from;
    size_t size = yk_type_size(from->type), first_row = 0;
    yk_number identity = *extreme;
    for (size_t tile = 0; tile < tiling->tiles; tile++) {
        yk_number before = *extreme;
        yk_combine(from->type, from->op, extreme, partials + tile * size, 1);
        if (!equal(from->type, before, *extreme))
            first_row = tile / tiling->cut.block_tiles * tiling->block_rows;
    }
    yk_span rows = yk_all_rows(from->buffer);
    if (!equal(from->type, identity, *extreme))
        rows = yk_span_overlap(rows, (yk_span){first_row, first_row + tiling->block_rows});
    /* In shorter tiles, more of one device takes part. */
    yk_tiling finer = call->device ? yk_short_tiles(call, from->buffer, size) : *tiling;
    yk_search search = {from->buffer, from->type, *extreme, *extreme, 1};
    return yk_find_in_tiles(call, &search, finer, yk_tiles_over(&finer, rows), reduce->element);
}

static yoke_status reduce_elements(yk_call *call, const reduce_request *reduce, yk_number *result)
{
    const yk_reduction *from = &reduce->from;
    call->device = yk_device_for(call, from->buffer);
    yk_tiling tiling = yk_long_tiles(call, from->buffer, yk_type_size(from->type));
    void *partials;
    yoke_status status = yk_reduce_tiles(call, from, tiling, &partials);
    if (!status && reduce->element) {
        status = locate(call, reduce, &tiling, partials, result);
    } else if (!status) {
        combine_partials(from, partials, tiling.tiles);
        memcpy(result, partials, yk_type_size(from->type));
    }
    free(partials);
    return status;
}

static yoke_status do_reduce(yk_call *call, const void *request)
{
    const reduce_request *reduce = request;
    const yk_reduction *from = &reduce->from;
    yoke_status status = yk_check_elements(from->buffer, from->type);
    if (!status)
        status = yk_check_op(from->op);
    if (status)
        return status;
    yk_number result;
    yk_identity(from->type, from->op, &result);
    if (from->buffer->rows > 0)
        status = reduce_elements(call, reduce, &result);
    else if (reduce->element)
        *reduce->element = YOKE_NOWHERE;
    if (!status)
        memcpy(reduce->result, &result, yk_type_size(from->type));
    return status;
}

yoke_status yoke_reduce(yoke_buffer *buffer, yoke_type type, yoke_op op, void *result)
{
    if (!result)
        return yk_fail_null("result");
    return yk_perform(__func__, &(yk_operand){"buffer", buffer}, 1, do_reduce,
                      &(reduce_request){{buffer, type, op}, result, NULL});
}

yoke_status yoke_locate(yoke_buffer *buffer, yoke_type type, yoke_op op, void *result, size_t *element)
{
    if (!result || !element)
        return yk_fail_null(result ? "element" : "result");
    if (op == YOKE_SUM)
        return yk_fail(YOKE_ERROR_ARGUMENT, "yoke_locate: a sum has no place; use YOKE_MIN or YOKE_MAX");
    return yk_perform(__func__, &(yk_operand){"buffer", buffer}, 1, do_reduce,
                      &(reduce_request){{buffer, type, op}, result, element});
}
