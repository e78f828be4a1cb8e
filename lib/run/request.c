#include "run/request.h"

#include "base/elements.h"

/* Far above any run that would end, and low enough for arithmetic on items and rows not to overflow. */
static const size_t MAX_ITEMS = (size_t)1 << 48;

size_t yk_common_multiple(size_t a, size_t b, size_t limit)
{
    if (a <= 1 || b <= 1 || a == b)
        return yk_min(yk_max(a, b), limit);
    size_t divisor = a;
    for (size_t rest = b, next; rest; rest = next) {
        next = divisor % rest;
        divisor = rest;
    }
    return a / divisor > limit / b ? limit : a / divisor * b;
}

static yoke_status settle_group(yoke_range *range, const size_t required[3])
{
    bool given = range->group[0] || range->group[1] || range->group[2];
    for (unsigned d = 0; d < 3 && (given || required[0]); d++) {
        size_t group = !given ? required[d] : d < range->dimensions ? range->group[d] : 1;
        if (group == 0)
            return yk_fail(YOKE_ERROR_ARGUMENT, "the work-group size is 0 in dimension %u", d);
        if (required[0] && group != required[d])
            return yk_fail(YOKE_ERROR_ARGUMENT,
                           "it requires a work-group size of %zu in dimension %u, not %zu", required[d], d,
                           group);
        if (range->size[d] % group)
            return yk_fail(YOKE_ERROR_ARGUMENT,
                           "%zu items in dimension %u are not a multiple of the work-group size %zu",
                           range->size[d], d, group);
        range->group[d] = group;
    }
    return YOKE_OK;
}

static yoke_status settle_sizes(yk_request *request)
{
    yoke_range *range = &request->range;
    bool overflows = false;
    request->breadth = 1;
    for (unsigned d = 0; d < 3; d++) {
        if (d >= range->dimensions && range->size[d] > 1)
            return yk_fail(YOKE_ERROR_ARGUMENT,
                           "the range has a size in dimension %u, but `dimensions` is %u", d,
                           range->dimensions);
        range->size[d] = d < range->dimensions ? range->size[d] : 1;
        if (d != range->split)
            overflows |= __builtin_mul_overflow(request->breadth, range->size[d], &request->breadth);
    }
    size_t count = request->breadth ? range->size[range->split] : 0;
    size_t total = 0;
    if (overflows || __builtin_mul_overflow(count, request->breadth, &total) || total > MAX_ITEMS ||
        range->first > MAX_ITEMS)
        return yk_fail(YOKE_ERROR_ARGUMENT, "the range overflows the limit of 2^48 items");
    request->items = (yk_span){range->first, range->first + count};
    return YOKE_OK;
}

static yoke_status settle_range(yk_request *request)
{
    yoke_range *range = &request->range;
    range->dimensions += range->dimensions == 0;
    if (range->dimensions > 3)
        return yk_fail(YOKE_ERROR_ARGUMENT, "a range has 1 to 3 dimensions, not %u", range->dimensions);
    if (range->split >= range->dimensions)
        return yk_fail(YOKE_ERROR_ARGUMENT,
                       "cannot split dimension %u of a range with %u (they count from 0)", range->split,
                       range->dimensions);
    if (range->device && range->device->manager != request->kernel->manager)
        return yk_fail(YOKE_ERROR_ARGUMENT, "the range's device belongs to another manager");
    yoke_status status = settle_sizes(request);
    if (!status)
        status = settle_group(range, request->kernel->required_group);
    request->block = yk_max(range->group[range->split], 1);
    return status;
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

static yoke_status check_rows(const yk_request *request, const yk_use *use)
{
    size_t rows = use->buffer->rows;
    size_t last = request->items.end - 1;
    size_t first_row = 0;
    if (__builtin_mul_overflow(use->items_per_row > 1 ? last / use->items_per_row : last, use->rows_per_item,
                               &first_row) ||
        first_row >= rows)
        return yk_fail(
            YOKE_ERROR_ARGUMENT, "more items than rows: item %zu has no row among the buffer's %zu%s", last,
            rows,
            use->buffer->stretched ? "" : " (where items share rows, use yoke_merge or yoke_items_per_row)");
    if (use->writes && use->items_per_row > 1 && request->items.begin % use->items_per_row)
        return yk_fail(YOKE_ERROR_ARGUMENT, "the first item, %zu, lies within a row of %zu items",
                       request->items.begin, use->items_per_row);
    return YOKE_OK;
}

static yk_use use_of(const yk_request *request, const yoke_arg *arg)
{
    yk_use use = {.buffer = arg->buffer, .halo = arg->halo, .type = arg->type, .op = arg->op};
    use.merges = arg->kind == YOKE_ARG_MERGE;
    use.reads = arg->kind != YOKE_ARG_OUT;
    use.writes = arg->kind != YOKE_ARG_IN;
    use.everywhere = arg->whole || !arg->buffer->stretched;
    use.scatters = use.merges || (arg->whole && use.writes);
    bool has_own_rows = !use.scatters && (use.writes || !use.everywhere);
    use.rows_per_item = has_own_rows ? yk_min(arg->rows_per_item, yk_max(arg->buffer->rows, 1)) : 0;
    use.items_per_row = has_own_rows ? yk_min(arg->items_per_row, yk_max(request->items.end, 1)) : 1;
    /* A run that ends within a row may not write all of it. */
    use.reads |= has_own_rows && arg->items_per_row > 1 && request->items.end % arg->items_per_row;
    return use;
}

/* One buffer, passed twice. Where the two disagree on an item's rows, it counts as whole. */
static void join_uses(yk_use *use, const yk_use *again)
{
    if (!use->rows_per_item && !use->scatters) {
        use->rows_per_item = again->rows_per_item;
        use->items_per_row = again->items_per_row;
    }
    bool differ = again->rows_per_item &&
                  (again->rows_per_item != use->rows_per_item || again->items_per_row != use->items_per_row);
    bool gathers = (use->everywhere || again->everywhere) && use->buffer->stretched;
    use->merges &= again->merges && again->type == use->type && again->op == use->op;
    use->writes |= again->writes;
    use->scatters |= again->scatters || ((differ || gathers) && use->writes);
    use->everywhere |= again->everywhere || differ;
    use->reads |= again->reads || use->scatters;
    use->halo = yk_max(use->halo, again->halo);
    use->constant |= again->constant;
}

static yoke_status check_buffer_arg(const yk_request *request, const yoke_arg *arg)
{
    yoke_status status = yk_buffer_check_usable(arg->buffer);
    if (status)
        return status;
    if (arg->buffer->manager != request->kernel->manager)
        return yk_fail(YOKE_ERROR_ARGUMENT, "the buffer belongs to another manager");
    if (!arg->rows_per_item || !arg->items_per_row)
        return yk_fail(YOKE_ERROR_ARGUMENT, "rows per item and items per row cannot be 0");
    if (arg->halo && arg->kind != YOKE_ARG_IN && arg->kind != YOKE_ARG_INOUT)
        return yk_fail(YOKE_ERROR_ARGUMENT, "only an input can have a halo");
    return arg->kind == YOKE_ARG_MERGE ? check_merge(arg) : YOKE_OK;
}

static yoke_status add_buffer_arg(yk_request *request, size_t index)
{
    const yoke_arg *arg = &request->args[index];
    yoke_status status = check_buffer_arg(request, arg);
    if (status)
        return status;
    yk_use use = use_of(request, arg);
    use.constant = yk_kernel_arg_is_constant(request->kernel, index);
    if (use.rows_per_item && !yk_span_empty(request->items))
        status = check_rows(request, &use);
    size_t at = 0;
    while (at < request->use_count && request->uses[at].buffer != arg->buffer)
        at++;
    if (at < request->use_count)
        join_uses(&request->uses[at], &use);
    else
        request->uses[request->use_count++] = use;
    request->use_of[index] = (unsigned char)at;
    return status;
}

static void find_constraints(yk_request *request)
{
    request->solo = false;
    YK_FOR_USES (use, request) {
        request->solo |= use->writes && !use->merges && (use->scatters || (use->halo && !use->everywhere));
        if (use->writes && !use->scatters)
            request->block = yk_common_multiple(request->block, use->items_per_row, MAX_ITEMS);
    }
}

yoke_status yk_request_init(yk_request *request, yoke_kernel *kernel, const yoke_range *range,
                            const yoke_arg *args, size_t arg_count)
{
    if (!kernel || !range || (!args && arg_count))
        return yk_fail(YOKE_ERROR_ARGUMENT, "the run's %s is NULL",
                       !kernel ? "kernel"
                       : range ? "argument list"
                               : "range");
    request->kernel = kernel;
    request->range = *range;
    request->args = args;
    request->arg_count = arg_count;
    request->use_count = request->local_bytes = 0;
    yoke_status status = settle_range(request);
    if (status)
        return yk_fail_within(status, "kernel \"%s\"", kernel->name);
    status = yk_kernel_check_args(kernel, args, arg_count);
    for (size_t i = 0; !status && i < arg_count; i++) {
        if (args[i].kind == YOKE_ARG_LOCAL)
            request->local_bytes += yk_min(args[i].size, MAX_ITEMS);
        else if (yk_arg_is_buffer(&args[i]) && (status = add_buffer_arg(request, i)))
            return yk_fail_in_arg(status, kernel, i);
    }
    find_constraints(request);
    return status;
}
