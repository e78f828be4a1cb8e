/* A reduction by key: it marks the first row of each stretch of equal keys, then packs keys and values. */
#include <stdlib.h>
#include <string.h>

#include <yoke/sizes.h>

#include "primitives/pack.h"
#include "primitives/placement.h"
#include "primitives/shapes.h"

typedef struct group_request {
    yk_operand to_keys, to_values, keys, values;
    yoke_type type;
    yoke_op op;
    size_t *count;
} group_request;

static yoke_status check_request(const group_request *request)
{
    yoke_status status = yk_check_elements(request->values.buffer, request->type);
    if (!status)
        status = yk_check_op(request->op);
    if (!status)
        status = yk_check_same_rows(request->keys, request->values);
    if (!status)
        status = yk_check_same_row_size(request->to_keys, request->keys);
    if (!status)
        status = yk_check_same_row_size(request->to_values, request->values);
    return status ? status : yk_check_apart(request->to_keys, request->to_values);
}

/* Fills the table with each tile's count and lead. */
static yoke_status find_leads(yk_call *call, const yk_packing *values, yk_marks *marks)
{
    yk_tiling tiling = marks->tiling;
    yoke_kernel *kernel;
    yoke_status status = yk_segments_kernel(call, values, "find_leads", &tiling.group, &kernel);
    if (status)
        return status;
    size_t row_size = values->from->row_size;
    marks->stride = 1 + yoke_divide_up(row_size, sizeof *marks->table);
    yk_pack_layout layout = {.stride = marks->stride, .width = row_size / yk_type_size(values->type)};
    yoke_arg args[] = {yk_tiling_value(&tiling),
                       yk_by_block(&tiling, yoke_in(values->from)),
                       {0},
                       yk_by_tile(&tiling, yoke_in(marks->bits)),
                       yoke_local((1 + tiling.group) * sizeof(uint64_t)),
                       yoke_value(&layout, sizeof layout)};
    void *table;
    status = yk_collect_tiles(call, kernel, &tiling, (yk_span){0, tiling.tiles}, args, YK_COUNT_OF(args),
                              marks->stride * sizeof *marks->table, &table);
    marks->table = table;
    return status;
}

/* Replaces each tile's lead by the rest of its last segment: the leads of the next tiles, up to and including
 * the first that has a mark. */
static void turn_leads_into_rests(const yk_packing *values, const yk_marks *marks)
{
    size_t size = yk_type_size(values->type), width = values->from->row_size / size, stride = marks->stride;
    uint64_t *first = marks->table, *last = first + (marks->tiling.tiles - 1) * stride;
    for (uint64_t *entry = last; entry > first; entry -= stride)
        if (entry < last && entry[0] == 0)
            yk_combine(values->type, values->op, entry + 1, entry + stride + 1, width);
    for (uint64_t *entry = first; entry < last; entry += stride)
        for (size_t i = 1; i < stride; i++)
            entry[i] = entry[stride + i];
    for (size_t i = 0; i < width; i++)
        yk_identity(values->type, values->op, (char *)(last + 1) + i * size);
}

static yoke_status mark_segments(yk_call *call, yoke_buffer *keys, const yk_packing *values, yk_marks *marks)
{
    yoke_status status = yk_mark_bits(call, &(yk_marking){YK_HEAD, .from = keys}, marks);
    if (!status)
        status = find_leads(call, values, marks);
    if (status)
        return status;
    turn_leads_into_rests(values, marks);
    return yk_sum_entries(call, marks);
}

static bool is_input(const group_request *request, const yoke_buffer *target)
{
    return yk_share_rows(target, request->keys.buffer) || yk_share_rows(target, request->values.buffer);
}

/* `packings` are those of the keys and of the values. */
static yoke_status write_targets(yk_call *call, const group_request *request, yk_packing *packings,
                                 size_t rows)
{
    yoke_status status = yk_check_room(request->to_keys, rows);
    if (!status)
        status = yk_check_room(request->to_values, rows);
    yk_replacement replacements[2];
    size_t replaced = 0;
    for (yk_packing *packing = packings; !status && packing < packings + 2; packing++) {
        if (is_input(request, packing->to)) {
            replacements[replaced].target = packing->to;
            status = yk_stand_in(call, &replacements[replaced], rows);
            packing->to = replacements[replaced++].result;
        }
        if (!status)
            status = yk_pack(call, packing);
    }
    return status ? status : yk_commit(call, replacements, replaced);
}

static yoke_status do_reduce_by_key(yk_call *call, const void *context)
{
    const group_request *request = context;
    yoke_buffer *keys = request->keys.buffer, *values = request->values.buffer;
    yoke_status status = check_request(request);
    if (status)
        return status;
    yk_marks marks = {.count = 0};
    if (keys->rows > 0) {
        call->device = yk_device_for(call, values);
        marks = yk_plan_marks(call, keys->rows, 2 * yk_max(keys->row_size, values->row_size));
        yk_packing packings[] = {
            {YK_MARKED_ROWS, &marks, request->to_keys.buffer, .from = keys},
            {YK_SEGMENTS, &marks, request->to_values.buffer, values, request->type, request->op}};
        status = mark_segments(call, keys, &packings[1], &marks);
        if (!status)
            status = write_targets(call, request, packings, marks.count);
        free(marks.table);
    }
    if (!status)
        *request->count = marks.count;
    return status;
}

yoke_status yoke_reduce_by_key(yoke_buffer *to_keys, yoke_buffer *to_values, yoke_buffer *keys,
                               yoke_buffer *values, yoke_type type, yoke_op op, size_t *count)
{
    if (!count)
        return yk_fail(YOKE_ERROR_ARGUMENT, "yoke_reduce_by_key: count is NULL");
    yk_operand operands[] = {
        {"to_keys", to_keys}, {"to_values", to_values}, {"keys", keys}, {"values", values}};
    return yk_perform(__func__, operands, YK_COUNT_OF(operands), do_reduce_by_key,
                      &(group_request){operands[0], operands[1], operands[2], operands[3], type, op, count});
}
