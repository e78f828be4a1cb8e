#include "run/request.h"

#include <string.h>

#include "access/derive.h"
#include "memory/buffer.h"
#include "memory/contents.h"
#include "run/bounds.h"
#include "run/declared.h"

enum {
    MAX_VALUE_SIZE = 1 << 20 /* drivers take some KiB */
};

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
        size_t group = required[d];
        if (given)
            group = d < range->dimensions ? range->group[d] : 1;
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
    if (overflows || __builtin_mul_overflow(count, request->breadth, &total) || total > YK_MAX_ITEMS ||
        range->first > YK_MAX_ITEMS)
        return yk_fail(YOKE_ERROR_ARGUMENT, "the range overflows the limit of 2^48 items");
    request->items = (yk_span){range->first, range->first + count};
    return YOKE_OK;
}

/* Declared rows go with the items of one dimension. A dimension that is not cut must fit in one launch. */
static bool leaves_split_open(const yk_request *request, const yoke_arg *args)
{
    const yoke_range *range = &request->range;
    if (range->dimensions == 1 || range->split || range->first || range->size[0] > INT32_MAX)
        return false;
    bool is_open = false;
    for (size_t i = 0; i < request->arg_count; i++) {
        const yoke_arg *arg = &args[i];
        is_open |= arg->kind == YOKE_ARG_BUFFER;
        if (yk_arg_is_buffer(arg) && arg->kind != YOKE_ARG_BUFFER &&
            (arg->kind != YOKE_ARG_MERGE || arg->trusted))
            return false;
    }
    return is_open;
}

void yk_request_set_split(yk_request *request, unsigned dimension)
{
    request->range.split = dimension;
    request->range.first = request->offset[dimension];
    request->block = yk_max(request->range.group[dimension], 1);
    (void)settle_sizes(request); /* their product has been checked */
}

void yk_request_set_extras(yk_request *request, const yk_run_extras *extras)
{
    request->may_read_outside = extras->may_read_outside;
    memcpy(request->offset, extras->offset, sizeof request->offset);
    yk_request_set_split(request, request->range.split);
}

yoke_status yk_request_settle_range(yk_request *request, const yoke_arg *args)
{
    yoke_range *range = &request->range;
    range->dimensions += range->dimensions == 0;
    request->picks_split = leaves_split_open(request, args);
    if (range->split == YOKE_SPLIT_DIMENSION_0)
        range->split = 0;
    if (range->dimensions > 3)
        return yk_fail(YOKE_ERROR_ARGUMENT, "a range has 1 to 3 dimensions, not %u", range->dimensions);
    if (range->split >= range->dimensions)
        return yk_fail(YOKE_ERROR_ARGUMENT,
                       "cannot split dimension %u of a range with %u (they count from 0)", range->split,
                       range->dimensions);
    if (range->device && range->device->manager != request->kernel->manager)
        return yk_fail(YOKE_ERROR_ARGUMENT, "the range's device belongs to another manager");
    memset(request->offset, 0, sizeof request->offset);
    request->offset[range->split] = range->first;
    yoke_status status = settle_sizes(request);
    if (!status)
        status = settle_group(range, request->kernel->required_group);
    request->block = yk_max(range->group[range->split], 1);
    return status;
}

static yoke_status check_buffer_arg(const yk_request *request, const yoke_arg *arg)
{
    yoke_status status = yk_buffer_check_usable(arg->buffer);
    if (status)
        return status;
    if (arg->buffer->manager != request->kernel->manager)
        return yk_fail(YOKE_ERROR_ARGUMENT, "the buffer belongs to another manager");
    return yk_declaration_check(arg, request->items);
}

/* Where items of several devices would write the same bytes, one device does them all. */
static void note_footprint(yk_request *request, yk_use *use)
{
    use->modes = 0;
    use->whole = !use->buffer->stretched || yk_has_partials(use->footprint.sharing);
    YK_FOR_PATTERNS (pattern, &use->footprint) {
        use->modes |= pattern->modes;
        use->whole |= pattern->step == 0 && pattern->length >= use->buffer->size;
    }
    request->solo |= use->footprint.sharing == YK_ORDERED;
    request->block = yk_common_multiple(request->block, use->footprint.block, YK_MAX_ITEMS);
}

void yk_request_note_footprints(yk_request *request)
{
    request->solo = false;
    request->block = yk_max(request->range.group[request->range.split], 1);
    for (size_t i = 0; i < request->use_count; i++)
        note_footprint(request, &request->uses[i]);
}

/* Returns how many patterns it has taken. */
static size_t add_use(yk_request *request, size_t first_arg, yk_pattern *patterns)
{
    const yoke_arg *arg = &request->args[first_arg];
    yk_use *use = &request->uses[request->use_count++];
    use->buffer = arg->buffer;
    use->alignment = 1;
    use->constant = false;
    use->trusted = arg->trusted && yk_is_trusted(arg, request->arg_count - first_arg);
    use->modes = YK_MAY_READ | YK_MAY_WRITE; /* in case the run fails before more is known */
    if (!use->trusted) {
        request->awaits_source = true;
        return 0;
    }
    yk_declared_footprint(arg, request->arg_count - first_arg, request->items, patterns, &use->footprint);
    use->modes = yk_footprint_modes(&use->footprint);
    request->has_indices |= arg->indirection != YK_DIRECT;
    return use->footprint.count;
}

/* A compiler counts on the alignment of a parameter's type. Where the source is not read, an item's size is
 * all that tells of a typedef or a struct. */
static void note_parameter(const yk_request *request, size_t index, yk_use *use)
{
    use->constant |= yk_kernel_arg_is_constant(request->kernel, index);
    if (!use->buffer->borrowed)
        return;
    size_t item_bytes = use->trusted ? use->buffer->row_size * request->args[index].rows_per_item : 1;
    use->alignment = yk_max(
        use->alignment, yk_parameter_alignment(&request->kernel->signature->parameters[index], item_bytes));
}

static void find_uses(yk_request *request, yk_pattern *patterns)
{
    for (size_t i = 0; i < request->arg_count; i++) {
        if (!yk_arg_is_buffer(&request->args[i]))
            continue;
        size_t at = 0;
        while (at < request->use_count && request->uses[at].buffer != request->args[i].buffer)
            at++;
        if (at == request->use_count)
            patterns += add_use(request, i, patterns);
        note_parameter(request, i, &request->uses[at]);
        request->use_of[i] = (unsigned char)at;
    }
}

/* Yoke's own kernels are trusted. */
static bool is_taken_at_word(const yoke_kernel *kernel, const yoke_arg *arg)
{
    return arg->trusted || !kernel->holds_manager;
}

static size_t pattern_room(const yoke_kernel *kernel, const yoke_arg *arg)
{
    return yk_arg_is_buffer(arg) && is_taken_at_word(kernel, arg) ? YK_PATTERNS_PER_ARG : 0;
}

yoke_status yk_request_measure(yoke_kernel *kernel, const yoke_range *range, const yoke_arg *args,
                               size_t arg_count, size_t *size)
{
    if (!kernel)
        return yk_fail(YOKE_ERROR_ARGUMENT, "the run's kernel is NULL");
    if (!range || (!args && arg_count))
        return yk_fail(YOKE_ERROR_ARGUMENT, "the run's %s is NULL", range ? "argument list" : "range");
    yoke_status status = yk_kernel_check_args(kernel, args, arg_count);
    *size = 0;
    for (size_t i = 0; !status && i < arg_count; i++) {
        *size += sizeof(yoke_arg);
        if (yk_arg_is_buffer(&args[i]))
            *size += sizeof(yk_use) + pattern_room(kernel, &args[i]) * sizeof(yk_pattern);
        else if (args[i].kind == YOKE_ARG_VALUE && args[i].size > MAX_VALUE_SIZE)
            status =
                yk_fail_in_arg(yk_fail(YOKE_ERROR_ARGUMENT, "a value of %zu bytes is over the limit of %d",
                                       args[i].size, MAX_VALUE_SIZE),
                               kernel, i);
        else if (args[i].kind == YOKE_ARG_VALUE)
            *size += args[i].size;
    }
    return status;
}

/* Lays `memory` out from the most aligned part to the least, and returns where the patterns go. */
static yk_pattern *copy_args(yk_request *request, void *memory, const yoke_arg *args)
{
    size_t buffers = 0;
    size_t pattern_count = 0;
    for (size_t i = 0; i < request->arg_count; i++) {
        buffers += yk_arg_is_buffer(&args[i]);
        pattern_count += pattern_room(request->kernel, &args[i]);
    }
    request->args = memory;
    request->uses = (yk_use *)(request->args + request->arg_count);
    yk_pattern *patterns = (yk_pattern *)(request->uses + buffers);
    unsigned char *values = (unsigned char *)(patterns + pattern_count);
    for (size_t i = 0; i < request->arg_count; i++) {
        request->args[i] = args[i];
        request->args[i].trusted = is_taken_at_word(request->kernel, &args[i]);
        if (args[i].kind != YOKE_ARG_VALUE)
            continue;
        request->args[i].value = memcpy(values, args[i].value, args[i].size);
        values += args[i].size;
    }
    return patterns;
}

yoke_status yk_request_init(yk_request *request, void *memory, yoke_kernel *kernel, const yoke_range *range,
                            const yoke_arg *args, size_t arg_count)
{
    request->kernel = kernel;
    request->range = *range;
    request->arg_count = arg_count;
    request->use_count = request->local_bytes = 0;
    request->solo = request->awaits_source = request->has_indices = false;
    request->may_read_outside = false;
    request->derived = NULL;
    request->bounds = NULL;
    request->load = NULL;
    yoke_status status = yk_request_settle_range(request, args);
    if (status)
        return yk_fail_within(status, "kernel \"%s\"", kernel->name);
    for (size_t i = 0; i < arg_count; i++) {
        if (args[i].kind == YOKE_ARG_LOCAL)
            request->local_bytes += yk_min(args[i].size, YK_MAX_ITEMS);
        else if (yk_arg_is_buffer(&args[i]) && (status = check_buffer_arg(request, &args[i])))
            return yk_fail_in_arg(status, kernel, i);
    }
    find_uses(request, copy_args(request, memory, args));
    if (!request->awaits_source)
        yk_request_note_footprints(request);
    return YOKE_OK;
}

void yk_request_release(yk_request *request)
{
    yk_derived_release(request->derived);
    yk_bounds_release(request->bounds);
}

bool yk_use_needs_contents(const yk_use *use, yk_span items)
{
    YK_FOR_PATTERNS (pattern, &use->footprint)
        if (yk_pattern_needs_contents(pattern, items))
            return true;
    return false;
}

yoke_status yk_request_check_inputs(const yk_request *request, yk_span items)
{
    YK_FOR_USES (use, request) {
        if (!yk_contents_may_be_lost(use->buffer))
            continue;
        YK_FOR_PATTERNS (pattern, &use->footprint) {
            yk_stripes bytes = yk_pattern_bytes(pattern, items);
            if (yk_pattern_needs_contents(pattern, items) &&
                yk_contents_check(use->buffer, &bytes) != YOKE_OK)
                return YOKE_ERROR_LOST;
        }
    }
    return YOKE_OK;
}
