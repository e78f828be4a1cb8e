/* Bounds are kept until their indices are written. New ones that are not needed are bought from an allowance:
 * a small part of the kernel's time, and the time that sending whole buffers to a team would take. */
#include "run/narrow.h"

#include <string.h>

#include "balance/policy.h"
#include "memory/contents.h"
#include "run/bounds.h"

static bool may_run_on_team(const yk_history *history)
{
    size_t team = 0;
    for (size_t i = 0; i < history->balancer->count; i++)
        team += history->balancer->split.shares[i].items > 0;
    return team != 1;
}

/* A buffer that has not changed since the last run would lie where it is needed. */
static void earn(const yk_request *request, const yk_indirections *wanted, yk_history *history)
{
    yk_narrowing *state = &history->narrowing;
    uint64_t seen = state->latest_version;
    bool is_counted[YK_MAX_ARGS] = {false};
    for (const yk_indirection *it = wanted->items; it < wanted->items + wanted->count; it++) {
        yoke_buffer *buffer = request->uses[it->use].buffer;
        uint64_t version = yk_contents_version(buffer);
        if (version > seen && !is_counted[it->use] && may_run_on_team(history))
            state->saved_seconds += (double)buffer->size / YK_DISCRETE_LINK_RATE;
        is_counted[it->use] = true;
        state->latest_version = yk_max(state->latest_version, version);
    }
}

static double allowance(const yk_history *history)
{
    return YK_FIRST_INDEX_SECONDS + YK_TRIAL_BUDGET * history->seconds + history->narrowing.saved_seconds;
}

/* What the source says is all in `derived`, which the kept bounds hold on to. */
static yk_key key_of(const yk_request *request, const yk_indirections *wanted)
{
    size_t run[] = {(uintptr_t)request->derived, request->items.begin, request->items.end, request->block};
    yk_key key = yk_key_add((yk_key){0}, run, sizeof run);
    for (const yk_indirection *it = wanted->items; it < wanted->items + wanted->count; it++) {
        const yk_use *use = &request->uses[it->use];
        const yk_index_source *source = it->index.sources;
        size_t facts[] = {it->use,
                          it->pattern,
                          it->is_needed,
                          it->is_ragged,
                          use->trusted,
                          use->modes,
                          use->buffer->size,
                          source->size,
                          source->elements.unit_items,
                          (size_t)source->begin_scale,
                          (size_t)it->index.begin};
        uint64_t versions[YK_INDEX_SOURCES] = {0};
        for (size_t i = 0; i < it->index.count; i++)
            versions[i] = yk_contents_version(it->buffers[i]);
        key = yk_key_add(yk_key_add(key, facts, sizeof facts), versions, sizeof versions);
    }
    return key;
}

/* Moves the entry with that key, or else the oldest, to the front. */
static yk_kept_bounds *find_kept(yk_narrowing *state, yk_key key)
{
    size_t at = 0;
    while (at + 1 < YK_KEPT_BOUNDS && !yk_key_equal(state->kept[at].key, key))
        at++;
    yk_kept_bounds found = state->kept[at];
    memmove(state->kept + 1, state->kept, at * sizeof found);
    state->kept[0] = found;
    return state->kept;
}

static bool is_due(const yk_indirections *wanted, const yk_bounds *kept, double seconds)
{
    if (kept)
        return kept->lacks_seconds > 0 && seconds >= kept->lacks_seconds + YK_INDEX_WAIT_SECONDS;
    for (size_t i = 0; i < wanted->count; i++)
        if (wanted->items[i].is_needed)
            return true;
    return seconds >= YK_INDEX_WAIT_SECONDS;
}

static yoke_status renew(const yk_request *request, const yk_indirections *wanted, yk_history *history,
                         yk_key key)
{
    double before = allowance(history);
    double left = before - YK_INDEX_WAIT_SECONDS;
    yk_bounds *bounds = NULL;
    yoke_status status = yk_bounds_create(request, wanted, &left, &bounds);
    if (status)
        return yk_fail_within(status, "kernel \"%s\"", request->kernel->name);
    history->narrowing.saved_seconds -= before > 0 ? before - left : 0;
    if (request->derived)
        yk_derived_retain(request->derived);
    yk_kept_bounds_free(history->narrowing.kept);
    history->narrowing.kept[0] = (yk_kept_bounds){key, request->derived, bounds};
    return YOKE_OK;
}

static void log_bounds(const yk_request *request, const yk_bounds *bounds)
{
    for (const yk_bounded_use *use = bounds->uses; use < bounds->uses + bounds->count; use++) {
        size_t arg = yk_first_arg_of(request, &request->uses[use->use]);
        bool is_freed = use->footprint.sharing != request->uses[use->use].footprint.sharing;
        yk_log(&request->kernel->manager->logger, YK_LOG_GENERAL,
               "kernel \"%s\": argument %zu (%s) is cut by the values of its indices, at multiples of %zu "
               "items%s",
               request->kernel->name, arg, request->kernel->signature->parameters[arg].name,
               use->footprint.block, is_freed ? ", which keep the writes apart" : "");
    }
}

static void apply(yk_request *request, yk_bounds *bounds)
{
    yk_bounds_retain(bounds);
    request->bounds = bounds;
    request->load = bounds->load;
    for (const yk_bounded_use *it = bounds->uses; it < bounds->uses + bounds->count; it++) {
        request->uses[it->use].wide = request->uses[it->use].footprint;
        request->uses[it->use].footprint = it->footprint;
    }
    yk_request_note_footprints(request);
}

static void undo(yk_request *request)
{
    const yk_bounds *bounds = request->bounds;
    for (const yk_bounded_use *it = bounds->uses; it < bounds->uses + bounds->count; it++)
        request->uses[it->use].footprint = request->uses[it->use].wide;
    yk_bounds_release(request->bounds);
    request->bounds = NULL;
    request->load = NULL;
    yk_request_note_footprints(request);
}

yoke_status yk_request_narrow(yk_request *request, yk_history *history, bool may_wait, bool *declined)
{
    if (request->bounds)
        undo(request);
    yk_indirections wanted;
    yk_find_indirections(request, &wanted);
    if (wanted.count == 0)
        return YOKE_OK;
    earn(request, &wanted, history);
    yk_key key = key_of(request, &wanted);
    const yk_kept_bounds *kept = find_kept(&history->narrowing, key);
    if (is_due(&wanted, yk_key_equal(kept->key, key) ? kept->bounds : NULL, allowance(history))) {
        *declined = !may_wait;
        yoke_status status = may_wait ? renew(request, &wanted, history, key) : YOKE_OK;
        if (status || *declined)
            return status;
        log_bounds(request, kept->bounds);
    }
    if (yk_key_equal(kept->key, key) && kept->bounds->count)
        apply(request, kept->bounds);
    return YOKE_OK;
}
