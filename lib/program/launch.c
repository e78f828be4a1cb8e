#include "program/launch.h"

#include <string.h>

#include "base/format.h"
#include "program/mentions.h"
#include "program/variants.h"

enum {
    POCL_SMALL_GRID = 65535 /* PoCL compiles apart for launches below this size */
};

/* ROCm refuses 2^32 items in a dimension, and up to here every driver's 32-bit counts hold. */
static const size_t LONGEST_COMMAND = INT32_MAX;

static yoke_status check_limits(const yoke_device *device, const yoke_range *range, size_t max_group_items,
                                size_t local_bytes)
{
    const yk_traits *traits = &device->traits;
    const size_t *group = range->group;
    if (group[0] > traits->max_group[0] || group[1] > traits->max_group[1] ||
        group[2] > traits->max_group[2] || group[0] * group[1] * group[2] > max_group_items)
        return yk_fail(YOKE_ERROR_ARGUMENT,
                       "%s: a work-group of %zu x %zu x %zu is over the limit of %zu items", device->name,
                       group[0], group[1], group[2], max_group_items);
    if (local_bytes > traits->local_memory)
        return yk_fail(YOKE_ERROR_ARGUMENT, "%s: %s of local memory are over its limit of %s", device->name,
                       yk_bytes(local_bytes).text, yk_bytes(traits->local_memory).text);
    size_t extent = yk_max(range->first + range->size[range->split],
                           yk_max(range->size[0], yk_max(range->size[1], range->size[2])));
    if (traits->ids_32_bits && extent > UINT32_MAX)
        return yk_fail(YOKE_ERROR_ARGUMENT, "%s: %zu items are over the limit of its 32-bit ids",
                       device->name, extent);
    return YOKE_OK;
}

yoke_status yk_launch_check_limits(const yoke_kernel *kernel, const yoke_device *device,
                                   const yoke_range *range, size_t local_bytes)
{
    const yk_target *target = &kernel->targets[device->index];
    return check_limits(device, range, target->max_group_items, local_bytes + target->own_local_memory);
}

/* It reads the first build, which a user's kernel gets when it is made. A run on another thread may be
 * changing the target's own limits. */
yoke_status yk_launch_check_possible(const yoke_kernel *kernel, const yoke_range *range, size_t local_bytes)
{
    if (!kernel->holds_manager) /* Yoke's own are built at their first launch */
        return YOKE_OK;
    yoke_status status = YOKE_OK;
    for (size_t i = 0; i < kernel->manager->device_count; i++) {
        const yoke_device *device = &kernel->manager->devices[i];
        const yk_target *target = &kernel->targets[i];
        if (range->device && range->device != device)
            continue;
        const yk_variant *first = target->variants->first;
        if (first)
            status = check_limits(device, range, first->function.max_group_items,
                                  local_bytes + first->function.local_memory);
        else if (!status)
            status = yk_fail(YOKE_ERROR_NO_DEVICE, "%s", target->exclusion);
        if (!status)
            return YOKE_OK;
    }
    return yk_fail_within(status, "kernel \"%s\"", kernel->name);
}

/* Items that do not fill a group take a launch of their own, and so a second build if the kernel reads its
 * ids. */
static bool must_avoid_tails(const yoke_kernel *kernel, const yoke_device *device)
{
    const yk_reading *reading = yk_unit_reading(kernel->module, device);
    return (kernel->targets[device->index].variants->mentions & YK_MENTIONS_IDS) && kernel->holds_manager &&
           reading->is_made && !yk_reading_allows_rebuilds(reading);
}

static const size_t *group_for(const yoke_kernel *kernel, const yoke_device *device, const yoke_range *range)
{
    struct yk_variants *variants = kernel->targets[device->index].variants;
    yk_launch_memo *last = &variants->last;
    if (range->group[0])
        return range->group;
    if (!last->is_valid || memcmp(&last->range, range, sizeof *range) != 0) {
        size_t *length = &last->group[range->split];
        *last = (yk_launch_memo){.is_valid = true, .range = *range};
        yk_choose_group(&variants->chooser, &device->traits, range, last->group);
        if (range->size[range->split] % *length && must_avoid_tails(kernel, device))
            *length = yk_choose_divisor(&variants->chooser, range->size[range->split], *length);
    }
    return last->group;
}

size_t yk_launch_granule(const yoke_kernel *kernel, const yoke_device *device, const yoke_range *range)
{
    return group_for(kernel, device, range)[range->split];
}

static size_t remainder_of(size_t items, size_t group)
{
    return group & (group - 1) ? items % group : items & (group - 1);
}

static yk_span full_groups(yk_span items, size_t first, size_t group)
{
    size_t head = remainder_of(group - remainder_of(items.begin - first, group), group);
    if (head + group > yk_span_size(items))
        return (yk_span){items.end, items.end};
    return (yk_span){items.begin + head, items.end - remainder_of(items.end - first, group)};
}

static bool needs_shift(const yk_launch *launch)
{
    for (size_t i = 0; i < launch->arg_count; i++)
        if (yk_arg_is_buffer(&launch->args[i]) && launch->bindings[i].origin)
            return true;
    return false;
}

/* NVIDIA cuts a global offset to a signed 32 bits. Of other accelerators nothing better is known. */
static bool needs_wide_ids(const struct yk_variants *variants, const yoke_device *device,
                           const yk_launch *launch)
{
    if (device->traits.cpu && !(variants->mentions & YK_MENTIONS_IDS))
        return false;
    const yoke_range *range = launch->range;
    for (unsigned d = 0; d < 3; d++)
        if ((d == range->split ? range->first : launch->offset[d]) + range->size[d] > INT32_MAX)
            return true;
    return false;
}

static yk_form form_for(const struct yk_variants *variants, const yoke_device *device,
                        const yk_launch *launch, yk_span body)
{
    static const yk_form native = {.ids = YK_IDS_NATIVE};
    const yoke_range *range = launch->range;
    size_t total = range->size[range->split];
    yk_form form = yk_form_to_cut(variants->mentions, range->dimensions, range->split);
    form.shifted = needs_shift(launch);
    if (needs_wide_ids(variants, device, launch)) {
        /* Where nothing reads them, one build serves every range. */
        form.first = form.ids == YK_IDS_NATIVE ? 0 : range->first;
        form.total = form.ids == YK_IDS_NATIVE ? 1 : total;
        form.ids = YK_IDS_WIDE;
        form.split = range->split;
    } else if (!form.shifted && yk_span_size(body) == total && yk_variant_find(variants, &native)) {
        return native;
    }
    if (form.ids != YK_IDS_NATIVE) {
        memcpy(form.offset, launch->offset, sizeof form.offset);
        form.offset[range->split] = 0;
    }
    return form;
}

static yoke_status fail_to_build(yoke_kernel *kernel, const yoke_device *device, yoke_status status)
{
    bool lasting = status == YOKE_ERROR_BUILD || status == YOKE_ERROR_ARGUMENT;
    if (lasting && yk_target_exclude(kernel, device) != YOKE_OK)
        return YOKE_ERROR_MEMORY;
    yk_error_prefix("kernel \"%s\"", kernel->name);
    return lasting ? YOKE_ERROR_BUILD : status;
}

static yoke_status build_target(yoke_kernel *kernel, const yoke_device *device)
{
    yoke_status status = yk_target_build(kernel, device);
    if (status == YOKE_OK)
        status = yk_target_check(kernel, device);
    return status == YOKE_OK ? YOKE_OK : fail_to_build(kernel, device, status);
}

void yk_launch_try_shift(yoke_kernel *kernel, const yoke_device *device, const yoke_range *range)
{
    yk_target *target = &kernel->targets[device->index];
    if (target->exclusion || (!target->variants->first && build_target(kernel, device) != YOKE_OK) ||
        !target->may_shift || yk_target_narrow(kernel, device) != YOKE_OK)
        return;
    yk_form form = yk_form_to_cut(target->variants->mentions, range->dimensions, range->split);
    form.shifted = true;
    yk_variant *variant = NULL;
    yoke_status status = yk_variant_add(kernel, device, &form, &variant);
    target->can_shift = status == YOKE_OK;
    target->may_shift = status == YOKE_ERROR_MEMORY;
}

/* Whether the driver may compile for this launch. */
static bool is_new_shape(yk_variant *variant, const size_t offset[3], const size_t size[3],
                         const size_t group[3])
{
    uint64_t shape = 0;
    if (variant->function.device->traits.cpu) {
        bool small = size[0] < POCL_SMALL_GRID && size[1] < POCL_SMALL_GRID && size[2] < POCL_SMALL_GRID;
        bool moved = offset[0] || offset[1] || offset[2];
        shape = (uint64_t)group[0] << 42 | (uint64_t)group[1] << 22 | (uint64_t)group[2] << 2 |
                (uint64_t)small << 1 | moved;
    }
    for (size_t i = yk_min(variant->shape_count, YK_REMEMBERED_SHAPES); i-- > 0;)
        if (variant->shapes[i] == shape)
            return false;
    variant->shapes[variant->shape_count++ % YK_REMEMBERED_SHAPES] = shape;
    return true;
}

static void place(yk_ids ids, const yk_launch *launch, size_t group, size_t offset[3])
{
    const yoke_range *range = launch->range;
    size_t begin = launch->items.begin;
    size_t *low = &offset[yk_carrier(range->split, 0)];
    size_t *high = &offset[yk_carrier(range->split, 1)];
    memcpy(offset, launch->offset, sizeof launch->offset);
    offset[range->split] = ids == YK_IDS_WIDE ? 0 : begin;
    if (ids == YK_IDS_CARRIED) {
        *low = (begin - range->first) / group;
        *high = range->size[range->split];
    } else if (ids == YK_IDS_WIDE) {
        *low = begin & (((size_t)1 << YK_CARRIER_BITS) - 1);
        *high = begin >> YK_CARRIER_BITS;
    }
}

/* Only wide ids let a body be long, and they let it be cut at any group. */
static void describe_part(const yk_launch *launch, const size_t group[3], yk_span body, yk_launch_part *part)
{
    const yoke_range *range = launch->range;
    yk_ids ids = part->variant->form.ids;
    size_t begin = launch->items.begin;
    size_t length = body.begin > begin ? 1 : group[range->split];
    part->items = body.begin > begin ? body.begin - begin : yk_span_size(body);
    if (ids == YK_IDS_WIDE)
        part->items = yk_min(part->items, LONGEST_COMMAND / length * length);
    part->dimensions = ids == YK_IDS_NATIVE ? range->dimensions : 3;
    memcpy(part->size, range->size, sizeof part->size);
    memcpy(part->group, group, sizeof part->group);
    part->size[range->split] = part->items;
    part->group[range->split] = length;
    place(ids, launch, length, part->offset);
    part->cold = is_new_shape(part->variant, part->offset, part->size, part->group);
}

yoke_status yk_launch_prepare(yoke_kernel *kernel, yoke_device *device, const yk_launch *launch,
                              yk_launch_part *out)
{
    const yk_target *target = &kernel->targets[device->index];
    const yoke_range *range = launch->range;
    if (target->exclusion)
        return yk_fail(YOKE_ERROR_BUILD, "kernel \"%s\": %s", kernel->name, target->exclusion);
    yoke_status status = target->variants->first ? YOKE_OK : build_target(kernel, device);
    /* A new variant may lower the limit on groups, so the group is picked again after one is built. */
    while (status == YOKE_OK) {
        const size_t *group = group_for(kernel, device, range);
        yk_span body = full_groups(launch->items, range->first, group[range->split]);
        yk_form form = form_for(target->variants, device, launch, body);
        if (form.ids != YK_IDS_NATIVE && !target->variants->is_narrowed) {
            status = yk_target_narrow(kernel, device);
            continue;
        }
        if (form.ids == YK_IDS_WIDE && launch->items.end >> YK_CARRIER_BITS > INT32_MAX)
            return yk_fail(YOKE_ERROR_ARGUMENT, "kernel \"%s\": item numbers must be below 2^%d",
                           kernel->name, 31 + YK_CARRIER_BITS);
        out->variant = yk_variant_find(target->variants, &form);
        if (out->variant) {
            describe_part(launch, group, body, out);
            return YOKE_OK;
        }
        status = yk_variant_add(kernel, device, &form, &out->variant);
        if (status != YOKE_OK)
            status = fail_to_build(kernel, device, status);
    }
    return status;
}

void yk_launch_part_retain(const yk_launch_part *part)
{
    part->variant->users++;
}

void yk_launch_part_release(const yk_launch_part *part)
{
    part->variant->users--;
}

yoke_status yk_launch_issue(const yk_launch_part *part, const yoke_arg *args, const yk_binding *bindings,
                            yk_events after, cl_event *event)
{
    yk_function *function = &part->variant->function;
    size_t count = function->signature->count;
    size_t buffers = 0;
    size_t local_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        const yk_binding *binding = yk_arg_is_buffer(&args[i]) ? &bindings[i] : NULL;
        yoke_status status =
            yk_function_set(function, i, &args[i], binding ? binding->memory : NULL, &local_bytes);
        if (status == YOKE_OK && binding && part->variant->form.shifted)
            status = yk_function_set_shift(function, buffers++, binding->origin);
        if (status != YOKE_OK)
            return status;
    }
    yoke_status status = yk_function_check_group(function, part->group, local_bytes);
    if (status != YOKE_OK)
        return status;
    return yk_function_enqueue(function, part->dimensions, part->offset, part->size, part->group, after,
                               event);
}
