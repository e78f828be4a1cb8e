#include "run/indirect.h"

#include "memory/budget.h"
#include "run/declared.h"

static bool is_shared(const yk_use *use)
{
    return use->footprint.sharing == YK_SCATTERED || use->footprint.sharing == YK_ORDERED;
}

static bool outgrows(const yk_request *request, const yk_use *use, const yoke_device *device)
{
    size_t total = 0;
    YK_FOR_USES (other, request)
        total += yk_works_in_place(other->buffer, device) ? 0 : other->buffer->size;
    return use->buffer->size > device->traits.max_allocation || total > yk_budget_available(device);
}

static bool is_needed(const yk_request *request, const yk_use *use)
{
    const yoke_manager *manager = request->kernel->manager;
    if ((manager->check && use->trusted) ||
        (manager->split_fixed && manager->device_count > 1 && is_shared(use)))
        return true;
    for (size_t i = 0; use->buffer->stretched && i < manager->device_count; i++)
        if (outgrows(request, use, &manager->devices[i]))
            return true;
    return false;
}

/* Several devices may then split the run, share it more fairly, or hold less. */
static bool may_help(const yk_request *request, const yk_use *use, bool is_ragged)
{
    const yoke_manager *manager = request->kernel->manager;
    if (manager->device_count == 1)
        return false;
    if (!request->range.device && (is_ragged || is_shared(use)))
        return true;
    for (size_t i = 0; use->buffer->stretched && i < manager->device_count; i++)
        if (!yk_works_in_place(use->buffer, &manager->devices[i]))
            return true;
    return false;
}

/* NULL if it is not wanted. */
static yk_indirection *add(const yk_request *request, const yk_use *use, bool is_ragged, yk_indirections *out)
{
    bool needed = is_needed(request, use);
    if (out->count == YK_MOST_INDIRECTIONS || use->footprint.sharing == YK_MERGED ||
        !(needed || may_help(request, use, is_ragged)))
        return NULL;
    yk_indirection *added = &out->items[out->count++];
    added->use = yk_use_index(request, use);
    added->pattern = 0;
    added->is_ragged = is_ragged;
    added->is_open_ended = false;
    added->is_needed = needed;
    return added;
}

/* A gather's one index gives both of its bounds. */
static bool has_range(const yk_index_bounds *index)
{
    for (size_t i = 0; i < index->count; i++)
        if (index->sources[i].begin_scale != index->sources[i].end_scale)
            return true;
    return false;
}

static void add_derived(const yk_request *request, const yk_use *use, bool ragged, yk_indirections *out)
{
    const yk_touch *touch = &request->derived->touches[yk_use_index(request, use)];
    for (size_t i = 0; i < touch->footprint.count; i++) {
        const yk_index_bounds *index = &touch->notes[i].index;
        yk_indirection *added =
            index->count && has_range(index) == ragged ? add(request, use, ragged, out) : NULL;
        if (!added)
            continue;
        added->pattern = i;
        added->index = *index;
        for (size_t k = 0; k < index->count; k++)
            added->buffers[k] = request->args[index->sources[k].argument].buffer;
    }
}

static void add_declared(const yk_request *request, const yk_use *use, bool ragged, yk_indirections *out)
{
    const yoke_arg *arg = &request->args[yk_first_arg_of(request, use)];
    if (use->footprint.count > 1 || arg->indirection != (ragged ? YK_BY_OFFSETS : YK_BY_INDEX))
        return;
    yk_indirection *added = add(request, use, ragged, out);
    if (!added)
        return;
    added->is_open_ended = yk_declared_index(arg, request->items, &added->index);
    added->buffers[0] = yk_indices_of(arg);
}

void yk_find_indirections(const yk_request *request, yk_indirections *out)
{
    out->count = 0;
    for (int ragged = 1; ragged >= 0; ragged--) {
        YK_FOR_USES (use, request) {
            if (use->trusted)
                add_declared(request, use, ragged, out);
            else
                add_derived(request, use, ragged, out);
        }
    }
}
