#include "run/declared.h"

#include <yoke/sizes.h>

#include "base/elements.h"
#include "memory/buffer.h"
#include "program/function.h"

static bool writes_anywhere(const yoke_arg *arg)
{
    return arg->kind == YOKE_ARG_MERGE || ((arg->whole || arg->indirection) && arg->kind != YOKE_ARG_IN);
}

static bool reads_anywhere(const yoke_arg *arg)
{
    return (arg->whole || arg->indirection || !arg->buffer->stretched) && arg->kind != YOKE_ARG_OUT;
}

static bool has_own_rows(const yoke_arg *arg)
{
    return arg->kind == YOKE_ARG_IN ? !reads_anywhere(arg) : !writes_anywhere(arg);
}

static yoke_status check_merge(const yoke_arg *arg)
{
    if (!yk_type_valid(arg->type) || !yk_op_valid(arg->op))
        return yk_fail(YOKE_ERROR_ARGUMENT, "the merge has no such type or operation");
    if (arg->buffer->stretched)
        return yk_fail(YOKE_ERROR_ARGUMENT, "a merge needs a cloned buffer, not a stretched one");
    if (arg->buffer->row_size % yk_type_size(arg->type))
        return yk_fail(YOKE_ERROR_ARGUMENT,
                       "rows of %zu bytes do not hold whole elements of the merge's %zu bytes",
                       arg->buffer->row_size, yk_type_size(arg->type));
    return YOKE_OK;
}

static size_t rows_per_item(const yoke_arg *arg)
{
    return yk_min(arg->rows_per_item, yk_max(arg->buffer->rows, 1));
}

static yoke_status check_rows(const yoke_arg *arg, yk_span items)
{
    size_t rows = arg->buffer->rows;
    size_t last = items.end - 1;
    size_t unit = arg->items_per_row > 1 ? last / arg->items_per_row : last;
    size_t first_row = 0;
    if (__builtin_mul_overflow(unit, rows_per_item(arg), &first_row) || first_row >= rows)
        return yk_fail(YOKE_ERROR_ARGUMENT,
                       "more items than rows: item %zu has no row among the buffer's %zu (if items share "
                       "rows or some are idle, pass it by yoke_buffer_arg)",
                       last, rows);
    if (arg->kind != YOKE_ARG_IN && arg->items_per_row > 1 && items.begin % arg->items_per_row)
        return yk_fail(YOKE_ERROR_ARGUMENT, "the first item, %zu, lies within a row of %zu items",
                       items.begin, arg->items_per_row);
    return YOKE_OK;
}

static size_t index_count(const yoke_arg *arg)
{
    return yk_indices_of(arg)->size / yk_type_size(arg->type);
}

static yoke_status check_indices(const yoke_arg *arg, yk_span items)
{
    const char *name = arg->indirection == YK_BY_OFFSETS ? "offsets" : "indices";
    if (arg->kind == YOKE_ARG_MERGE || arg->whole)
        return yk_fail(YOKE_ERROR_ARGUMENT, "a merged or whole buffer cannot go by %s", name);
    if (!yk_type_valid(arg->type) || arg->type == YOKE_F32 || arg->type == YOKE_F64)
        return yk_fail(YOKE_ERROR_ARGUMENT, "its %s must be integers", name);
    yoke_status status = yk_buffer_check_usable(yk_indices_of(arg));
    if (status)
        return yk_fail_within(status, "its %s", name);
    if (yk_indices_of(arg)->manager != arg->buffer->manager)
        return yk_fail(YOKE_ERROR_ARGUMENT, "its %s belong to another manager", name);
    if (!yk_span_empty(items) && (items.end - 1) / arg->items_per_row >= index_count(arg))
        return yk_fail(YOKE_ERROR_ARGUMENT, "item %zu has none among the %zu %s", items.end - 1,
                       index_count(arg), name);
    return YOKE_OK;
}

yoke_status yk_declaration_check(const yoke_arg *arg, yk_span items)
{
    if (arg->kind == YOKE_ARG_BUFFER)
        return YOKE_OK;
    if (!arg->rows_per_item || !arg->items_per_row)
        return yk_fail(YOKE_ERROR_ARGUMENT, "rows per item and items per row cannot be 0");
    if (arg->halo && arg->kind != YOKE_ARG_IN && arg->kind != YOKE_ARG_INOUT)
        return yk_fail(YOKE_ERROR_ARGUMENT, "only an input can have a halo");
    if (arg->indirection)
        return check_indices(arg, items);
    if (arg->kind == YOKE_ARG_MERGE)
        return check_merge(arg);
    return has_own_rows(arg) && !yk_span_empty(items) ? check_rows(arg, items) : YOKE_OK;
}

static void describe_rows(const yoke_arg *arg, unsigned modes, size_t halo_rows, yk_pattern *out)
{
    const yoke_buffer *buffer = arg->buffer;
    size_t own = rows_per_item(arg) * buffer->row_size;
    size_t halo = yk_min(halo_rows, buffer->rows) * buffer->row_size;
    out->modes = modes;
    out->items = (yk_span){0, SIZE_MAX};
    out->unit_items = arg->items_per_row;
    out->base = -(int64_t)halo;
    out->step = (int64_t)own;
    out->length = own + 2 * halo;
    out->repeats = out->stride = 0;
    out->ranges = NULL;
    out->bounds = yk_all_bytes(buffer);
}

static unsigned modes_of(const yoke_arg *arg)
{
    if (arg->kind == YOKE_ARG_IN)
        return YK_MAY_READ;
    if (arg->kind == YOKE_ARG_OUT)
        return arg->indirection ? YK_MAY_WRITE : YK_MAY_WRITE | YK_MUST_WRITE;
    return YK_MAY_READ | YK_MAY_WRITE;
}

/* Returns how many it has added. */
static size_t add_patterns(const yoke_arg *arg, yk_span items, yk_pattern *patterns)
{
    size_t size = arg->buffer->size;
    if (!has_own_rows(arg)) {
        patterns[0] = yk_pattern_whole(modes_of(arg), items, size);
        return 1;
    }
    describe_rows(arg, modes_of(arg), arg->kind == YOKE_ARG_IN ? arg->halo : 0, &patterns[0]);
    if (arg->kind != YOKE_ARG_INOUT || !(arg->halo || reads_anywhere(arg)))
        return 1;
    if (reads_anywhere(arg))
        patterns[1] = yk_pattern_whole(YK_MAY_READ, items, size);
    else
        describe_rows(arg, YK_MAY_READ, arg->halo, &patterns[1]);
    return 2;
}

/* Whether items that run apart could miss each other's writes to a buffer that is written. Any row of a
 * cloned buffer may be read, as it was before the run. */
static bool reaches_others(const yoke_arg *arg, const yoke_arg *writer)
{
    if (!has_own_rows(arg))
        return writes_anywhere(arg) || arg->buffer->stretched;
    bool same_rows =
        rows_per_item(arg) == rows_per_item(writer) && arg->items_per_row == writer->items_per_row;
    return !same_rows || (arg->halo && arg->buffer->stretched);
}

static bool is_same_merge(const yoke_arg *a, const yoke_arg *b)
{
    return a->kind == YOKE_ARG_MERGE && b->kind == YOKE_ARG_MERGE && a->type == b->type && a->op == b->op;
}

static bool names(const yoke_arg *arg, const yoke_buffer *buffer)
{
    return yk_arg_is_buffer(arg) && arg->buffer == buffer;
}

bool yk_is_trusted(const yoke_arg *args, size_t count)
{
    for (const yoke_arg *arg = args; arg < args + count; arg++)
        if (!arg->trusted && names(arg, args[0].buffer))
            return false;
    return true;
}

static void find_sharing(const yoke_arg *args, size_t count, const yoke_arg *writer, yk_footprint *footprint)
{
    bool merges = true;
    bool meets = false;
    for (const yoke_arg *arg = args; arg < args + count; arg++) {
        if (!names(arg, writer->buffer))
            continue;
        merges &= is_same_merge(arg, writer);
        meets |= reaches_others(arg, writer);
    }
    if (merges)
        footprint->sharing = YK_MERGED;
    else if (meets)
        footprint->sharing = YK_ORDERED;
    footprint->type = writer->type;
    footprint->op = writer->op;
    footprint->block = has_own_rows(writer) ? writer->items_per_row : 1;
}

void yk_declared_footprint(const yoke_arg *args, size_t count, yk_span items, yk_pattern *patterns,
                           yk_footprint *out)
{
    *out = (yk_footprint){.patterns = patterns, .sharing = YK_EXCLUSIVE, .block = 1};
    const yoke_arg *writer = NULL;
    for (const yoke_arg *arg = args; arg < args + count; arg++) {
        if (!names(arg, args[0].buffer))
            continue;
        out->count += add_patterns(arg, items, patterns + out->count);
        if (!writer && arg->kind != YOKE_ARG_IN)
            writer = arg;
    }
    if (writer)
        find_sharing(args, count, writer, out);
}

static yk_index_source source_of(const yoke_arg *arg)
{
    size_t size = yk_type_size(arg->type);
    return (yk_index_source){.elements = {.modes = YK_MAY_READ,
                                          .items = {0, SIZE_MAX},
                                          .unit_items = arg->items_per_row,
                                          .step = (int64_t)size,
                                          .length = size,
                                          .bounds = yk_all_bytes(yk_indices_of(arg))},
                             .size = size};
}

/* Both ends of a range of offsets come from one source, so that the last item has one even without the next
 * offset. */
bool yk_declared_index(const yoke_arg *arg, yk_span items, yk_index_bounds *out)
{
    int64_t scale = (int64_t)(rows_per_item(arg) * arg->buffer->row_size);
    int64_t halo = (int64_t)(yk_min(arg->halo, arg->buffer->rows) * arg->buffer->row_size);
    *out = (yk_index_bounds){.count = 1,
                             .sources = {source_of(arg)},
                             .begin = -halo,
                             .end = halo,
                             .largest = yoke_divide_up(arg->buffer->size, (size_t)scale)};
    out->sources->begin_scale = out->sources->end_scale = scale;
    if (arg->indirection == YK_BY_INDEX) {
        out->end += scale;
        return false;
    }
    out->sources->elements.length *= 2;
    return (items.end - 1) / arg->items_per_row + 1 == index_count(arg);
}
