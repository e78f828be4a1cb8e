#include "access/traced_run.h"

#include <stdlib.h>
#include <string.h>

#include "access/ranges.h"

enum {
    MOST_BYTES = 1024
};

const size_t traced_sizes[TRACED_BUFFERS] = {MOST_BYTES, 160, 640, INDEX_COUNT * sizeof(int)};

/* For each byte of a buffer, a bit for each item. */
typedef struct usage {
    size_t size;
    uint64_t touched[MOST_BYTES], written[MOST_BYTES];
    bool plain_writes, atomics;
} usage;

static size_t buffer_of(const traced_run *run, const trace_event *event)
{
    size_t i = 0;
    while (i < TRACED_BUFFERS && (event->address < run->starts[i] ||
                                  event->address - run->starts[i] > traced_sizes[i] - event->size))
        i++;
    return i;
}

void record_event(traced_run *run, const trace_event *event)
{
    if (event->kind == TRACE_ALLOCATION) {
        if (run->allocated < TRACED_BUFFERS)
            run->starts[run->allocated++] = event->address;
        return;
    }
    if (buffer_of(run, event) == TRACED_BUFFERS) {
        run->left_buffers = true;
        return;
    }
    if (run->count == run->room) {
        run->room = 2 * run->room + 1024;
        run->events = reallocarray(run->events, run->room, sizeof *event);
    }
    if (!run->events)
        abort();
    run->events[run->count++] = *event;
}

void forget_events(traced_run *run)
{
    run->count = 0;
    run->left_buffers = false;
}

static yk_span all_items(const traced_run *run)
{
    size_t first = run->grid.offset[run->grid.split];
    return (yk_span){first, first + run->grid.size[run->grid.split]};
}

static uint64_t bits_of(const traced_run *run, yk_span items)
{
    items = yk_span_overlap(items, all_items(run));
    return (((uint64_t)1 << yk_span_size(items)) - 1) << (items.begin - all_items(run).begin);
}

static bool has_byte(const yk_pattern *pattern, yk_span items, size_t byte)
{
    yk_stripes set = yk_pattern_bytes(pattern, items);
    yk_span next = yk_next_stripe(&set, byte);
    return !yk_span_empty(next) && next.begin == byte;
}

/* Bounds are checked for the elements of `index` alone, since no others are known. */
static bool is_within_bounds(traced_run *run, const yk_index_bounds *bounds, yk_span items, size_t byte)
{
    yk_index_buffer buffers[YK_INDEX_SOURCES];
    for (size_t i = 0; i < bounds->count; i++) {
        if (bounds->sources[i].argument != 3)
            return true;
        buffers[i] = (yk_index_buffer){.bytes = (const char *)run->indices, .size = sizeof run->indices};
    }
    yk_span range = yk_index_range(bounds, buffers, items);
    run->totals.indexed += range.end != SIZE_MAX;
    return range.begin <= byte && byte < range.end;
}

static bool allows(traced_run *run, const yk_touch *touch, unsigned mode, yk_span items, size_t byte)
{
    for (size_t i = 0; i < touch->footprint.count; i++) {
        const yk_index_bounds *bounds = &touch->notes[i].index;
        if (touch->patterns[i].modes & mode && has_byte(&touch->patterns[i], items, byte) &&
            (!bounds->count || is_within_bounds(run, bounds, items, byte)))
            return true;
    }
    return false;
}

static const char *check_event(traced_run *run, const yk_touch *touch, const trace_event *event,
                               size_t offset, usage *out)
{
    unsigned split = run->grid.split;
    yk_span items = {event->first[split], event->first[split] + event->count[split]};
    run->totals.accesses++;
    out->plain_writes |= event->kind == TRACE_WRITE;
    out->atomics |= event->kind != TRACE_READ && event->kind != TRACE_WRITE;
    if (event->kind != TRACE_READ && (!touch->write_size || (offset | event->size) % touch->write_size))
        return "a write is not made of whole elements";
    for (size_t byte = offset; byte < offset + event->size; byte++) {
        if (event->kind != TRACE_WRITE && !allows(run, touch, YK_MAY_READ, items, byte))
            return "a read lies outside its footprint";
        if (event->kind != TRACE_READ && !allows(run, touch, YK_MAY_WRITE, items, byte))
            return "a write lies outside its footprint";
        out->touched[byte] |= bits_of(run, items);
        out->written[byte] |= event->kind == TRACE_READ ? 0 : bits_of(run, items);
    }
    return NULL;
}

static bool writes_all(const traced_run *run, const yk_pattern *pattern, const usage *used)
{
    for (size_t item = pattern->items.begin; item < pattern->items.end; item += pattern->unit_items) {
        yk_span unit = {item, yk_min(item + pattern->unit_items, pattern->items.end)};
        yk_stripes set = yk_pattern_bytes(pattern, unit);
        YK_FOR_STRIPES (stripe, &set)
            for (size_t byte = stripe.begin; byte < stripe.end; byte++)
                if (!(used->written[byte] & bits_of(run, unit)))
                    return false;
    }
    return true;
}

static void mark_writable(const yk_footprint *footprint, yk_span items, bool *marks)
{
    YK_FOR_PATTERNS (pattern, footprint) {
        yk_stripes set = yk_pattern_bytes(pattern, pattern->modes & YK_MAY_WRITE ? items : (yk_span){0});
        YK_FOR_STRIPES (stripe, &set)
            memset(marks + stripe.begin, true, yk_span_size(stripe));
    }
}

/* At each cut, by the patterns and by the trace. */
static bool is_exclusive(const traced_run *run, const yk_footprint *footprint, const usage *used)
{
    yk_span all = all_items(run);
    for (size_t cut = all.begin + footprint->block; cut < all.end; cut += footprint->block) {
        bool before[MOST_BYTES] = {false};
        bool after[MOST_BYTES] = {false};
        mark_writable(footprint, (yk_span){all.begin, cut}, before);
        mark_writable(footprint, (yk_span){cut, all.end}, after);
        uint64_t early = bits_of(run, (yk_span){all.begin, cut});
        for (size_t byte = 0; byte < used->size; byte++) {
            bool shared = used->touched[byte] & early && used->touched[byte] & ~early;
            if ((before[byte] && after[byte]) || (shared && used->written[byte]))
                return false;
        }
    }
    return true;
}

static const char *check_touch(traced_run *run, const yk_touch *touch)
{
    const yk_footprint *footprint = &touch->footprint;
    size_t buffer = (size_t)((const size_t *)run->arguments[touch->argument].buffer - traced_sizes);
    usage used = {.size = traced_sizes[buffer]};
    for (const trace_event *event = run->events; event < run->events + run->count; event++) {
        const char *fault = NULL;
        if (buffer_of(run, event) == buffer)
            fault = check_event(run, touch, event, event->address - run->starts[buffer], &used);
        if (fault)
            return fault;
    }
    YK_FOR_PATTERNS (pattern, footprint) {
        run->totals.sure_writes += (pattern->modes & YK_MUST_WRITE) != 0;
        if (pattern->bounds.end > used.size || !yk_span_covers(all_items(run), pattern->items))
            return "a pattern leaves its buffer or its run";
        if (pattern->modes & YK_MUST_WRITE && !writes_all(run, pattern, &used))
            return "a byte that must be written is not";
    }
    run->totals.merged += footprint->sharing == YK_MERGED;
    if (footprint->sharing == YK_MERGED && used.plain_writes)
        return "a merged buffer has a plain write";
    if (footprint->sharing == YK_SCATTERED && used.atomics)
        return "a scattered buffer has an atomic";
    if (footprint->sharing != YK_EXCLUSIVE)
        return NULL;
    run->totals.exclusive += touch->write_size && footprint->block < yk_span_size(all_items(run));
    return is_exclusive(run, footprint, &used) ? NULL : "an exclusive buffer is shared";
}

const char *find_fault(traced_run *run, const yk_derived *derived)
{
    const char *fault = NULL;
    for (size_t i = 0; i < derived->touch_count && !fault; i++)
        fault = check_touch(run, &derived->touches[i]);
    run->totals.outside += derived->outside.cause != YK_CAUSE_NONE;
    if (derived->outside.cause && !run->left_buffers)
        return "no access lies outside its buffer";
    return fault;
}
