#include "run/bounds.h"

#include <stdlib.h>
#include <string.h>

#include <yoke/sizes.h>

#include "access/ranges.h"
#include "balance/policy.h"
#include "memory/contents.h"
#include "memory/withheld.h"

enum {
    SAMPLES = 3,
    SAMPLED_ITEMS = 64,
    PARALLEL_BYTES = 2 << 20 /* less is read before a thread has woken */
};

typedef struct survey {
    const yk_request *request;
    size_t unit_items, units;
    double seconds, wanted_seconds; /* left to spend; of all that was worth reading */
    double *costs;                  /* of each unit's ragged rows */
    bool is_ragged;
    yk_bounds *bounds;
} survey;

/* The reading of one indirection. */
typedef struct reading {
    const survey *survey;
    const yk_indirection *indirection;
    const yk_pattern *wide;
    yk_index_buffer buffers[YK_INDEX_SOURCES];
    yk_span *ranges;
    size_t threads;
} reading;

void yk_bounds_retain(yk_bounds *bounds)
{
    atomic_fetch_add(&bounds->references, 1);
}

void yk_bounds_release(yk_bounds *bounds)
{
    if (!bounds || atomic_fetch_sub(&bounds->references, 1) > 1)
        return;
    for (size_t i = 0; i < YK_MOST_INDIRECTIONS; i++)
        free(bounds->tables[i]);
    free(bounds->load);
    free(bounds);
}

static yk_bounded_use *find_use(yk_bounds *bounds, size_t use)
{
    for (size_t i = 0; i < bounds->count; i++)
        if (bounds->uses[i].use == use)
            return &bounds->uses[i];
    return NULL;
}

static yk_bounded_use *take_use(const survey *self, size_t use)
{
    yk_bounded_use *found = find_use(self->bounds, use);
    if (found)
        return found;
    found = &self->bounds->uses[self->bounds->count++];
    found->use = use;
    found->footprint = self->request->uses[use].footprint;
    memcpy(found->patterns, found->footprint.patterns, found->footprint.count * sizeof(yk_pattern));
    found->footprint.patterns = found->patterns;
    found->footprint.block = self->unit_items;
    return found;
}

/* In x[columns[j]], the columns that some items load are bounded by the row offsets in turn. */
static yk_index_buffer describe_buffer(const survey *self, const yoke_buffer *buffer)
{
    yk_index_buffer described = {.size = buffer->size};
    YK_FOR_USES (use, self->request) {
        const yk_bounded_use *bounded = find_use(self->bounds, yk_use_index(self->request, use));
        if (bounded && use->buffer == buffer && !use->trusted)
            described.reads = &bounded->footprint;
    }
    return described;
}

static yk_span unit_of(const survey *self, size_t unit)
{
    yk_span items = self->request->items;
    size_t first = items.begin + unit * self->unit_items;
    return (yk_span){first, yk_min(first + self->unit_items, items.end)};
}

static size_t index_bytes(const reading *read, yk_span items)
{
    size_t bytes = 0;
    for (size_t i = 0; i < read->indirection->index.count; i++) {
        yk_stripes set = yk_index_elements(&read->indirection->index.sources[i], &read->buffers[i], items);
        bytes += yk_stripes_size(&set);
    }
    return bytes;
}

/* False if the indices cannot be read. The run will say why, if it needs them. */
static bool fetch(reading *read, yk_span items)
{
    const yk_indirection *it = read->indirection;
    for (size_t i = 0; i < it->index.count; i++) {
        yk_span bytes = yk_index_elements(&it->index.sources[i], &read->buffers[i], items).hull;
        if (yk_contents_fetch(it->buffers[i], bytes) || yk_check_not_withheld(it->buffers[i]))
            return false;
    }
    for (size_t i = 0; i < it->index.count; i++)
        read->buffers[i].bytes = it->buffers[i]->host.bytes;
    return true;
}

static yk_span range_of(const reading *read, yk_span items)
{
    const yk_index_bounds *index = &read->indirection->index;
    yk_index_bounds open;
    if (read->indirection->is_open_ended && items.end == read->survey->request->items.end) {
        open = *index;
        open.end = (int64_t)read->wide->bounds.end;
        index = &open;
    }
    yk_span range = yk_span_overlap(yk_index_range(index, read->buffers, items),
                                    yk_pattern_bytes(read->wide, items).hull);
    return yk_span_empty(range) ? (yk_span){0} : range;
}

static bool is_local(const reading *read, size_t bytes)
{
    return bytes <= yk_span_size(yk_pattern_bytes(read->wide, read->survey->request->items).hull) / 2;
}

/* A few items tell of a gather that reaches everywhere, which spares reading the rest. */
static bool seems_local(reading *read)
{
    yk_span items = read->survey->request->items;
    size_t count = yk_max(yk_min(SAMPLED_ITEMS, yk_span_size(items) / (2 * SAMPLES)), 1);
    for (size_t i = 0; i < SAMPLES; i++) {
        size_t first = items.begin + yk_span_size(items) / (2 * SAMPLES) * (2 * i + 1);
        yk_span sample = {first, yk_min(first + count, items.end)};
        if (!fetch(read, sample) || !is_local(read, yk_span_size(range_of(read, sample))))
            return false;
    }
    return true;
}

static void read_units(void *context, size_t thread)
{
    const reading *read = context;
    size_t units = read->survey->units;
    for (size_t unit = thread; unit < units; unit += read->threads)
        read->ranges[units + unit] = range_of(read, unit_of(read->survey, unit));
}

/* Where every unit loads the same indices, they bound none of them, and would be read over and over. */
static bool can_afford(survey *self, reading *read)
{
    size_t bytes = 0;
    for (size_t unit = 0; unit < self->units; unit++)
        bytes += index_bytes(read, unit_of(self, unit));
    if (bytes / YK_MOST_INDEX_REREADS > index_bytes(read, self->request->items))
        return false;
    read->threads = yk_min(bytes / PARALLEL_BYTES + 1, self->request->kernel->manager->cores);
    if (read->indirection->is_needed)
        return true;
    double seconds = (double)bytes / YK_SHARED_LINK_RATE;
    self->wanted_seconds += seconds;
    if (seconds > self->seconds) {
        self->bounds->lacks_seconds = self->wanted_seconds;
        return false;
    }
    self->seconds -= seconds;
    return true;
}

static void keep_pattern(survey *self, const reading *read)
{
    const yk_indirection *it = read->indirection;
    yk_pattern pattern = *read->wide;
    yk_pattern_set_ranges(&pattern, self->request->items, self->unit_items, read->ranges);
    if (!it->is_ragged && !is_local(read, pattern.length))
        return;
    take_use(self, it->use)->patterns[it->pattern] = pattern;
    self->is_ragged |= it->is_ragged;
    for (size_t unit = 0; it->is_ragged && unit < self->units; unit++)
        self->costs[unit] += (double)yk_span_size(read->ranges[self->units + unit]);
}

static yoke_status read_indirection(survey *self, const yk_indirection *it, yk_span **table)
{
    reading read = {self, it, &self->request->uses[it->use].footprint.patterns[it->pattern], .threads = 1};
    for (size_t i = 0; i < it->index.count; i++)
        read.buffers[i] = describe_buffer(self, it->buffers[i]);
    if (!(it->is_ragged || seems_local(&read)) || !can_afford(self, &read) ||
        !fetch(&read, self->request->items))
        return YOKE_OK;
    *table = read.ranges = malloc(2 * self->units * sizeof(yk_span));
    if (!read.ranges)
        return yk_fail_memory();
    yk_parallel(self->request->kernel->manager->threads, read.threads, read_units, &read);
    keep_pattern(self, &read);
    return YOKE_OK;
}

/* Beside its ragged rows, an item costs its other bytes. */
static yoke_status weigh_items(const survey *self)
{
    double item_bytes = YK_LEAST_ITEM_BYTES;
    YK_FOR_USES (use, self->request)
        YK_FOR_PATTERNS (pattern, &use->footprint)
            item_bytes += (double)llabs(pattern->step) / (double)pattern->unit_items;
    for (size_t unit = 0; unit < self->units; unit++)
        self->costs[unit] += item_bytes * (double)yk_span_size(unit_of(self, unit));
    self->bounds->load = yk_load_create(self->request->items, self->unit_items, self->costs);
    return self->bounds->load ? YOKE_OK : yk_fail_memory();
}

static yoke_status read_all(survey *self, const yk_indirections *wanted)
{
    yk_bounds *bounds = self->bounds;
    yoke_status status = YOKE_OK;
    for (size_t i = 0; !status && i < wanted->count; i++)
        status = read_indirection(self, &wanted->items[i], &bounds->tables[i]);
    for (yk_bounded_use *use = bounds->uses; !status && use < bounds->uses + bounds->count; use++)
        if (use->footprint.sharing != YK_EXCLUSIVE &&
            yk_blocks_keep_apart(&use->footprint, self->request->items, self->unit_items))
            use->footprint.sharing = YK_EXCLUSIVE;
    return !status && self->is_ragged && self->units > 1 ? weigh_items(self) : status;
}

/* Units of a power of two times the run's block suit work-groups of any usual size. */
static yoke_status create(const yk_request *request, const yk_indirections *wanted, size_t most_units,
                          double *seconds, yk_bounds **out)
{
    survey self = {request, request->block, .seconds = *seconds};
    while (yk_span_size(request->items) / self.unit_items > most_units)
        self.unit_items *= 2;
    self.units = yoke_divide_up(yk_span_size(request->items), self.unit_items);
    self.costs = calloc(self.units, sizeof *self.costs);
    self.bounds = calloc(1, sizeof(yk_bounds) + wanted->count * sizeof(yk_bounded_use));
    if (self.bounds)
        atomic_init(&self.bounds->references, 1);
    yoke_status status = self.costs && self.bounds ? read_all(&self, wanted) : yk_fail_memory();
    free(self.costs);
    if (status)
        yk_bounds_release(self.bounds);
    *out = status ? NULL : self.bounds;
    *seconds = self.seconds;
    return status;
}

/* As where a graph's hubs come first. */
static bool has_heavy_unit(const yk_request *request, const yk_bounds *bounds)
{
    size_t count = yk_span_size(request->items);
    size_t unit_items = bounds->load ? bounds->uses->footprint.block : request->block;
    for (size_t first = request->items.begin; unit_items > request->block && first < request->items.end;
         first += unit_items)
        if (yk_load_of(bounds->load, (yk_span){first, yk_min(first + unit_items, request->items.end)}) >
            count / YK_HEAVY_UNIT_PART)
            return true;
    return false;
}

yoke_status yk_bounds_create(const yk_request *request, const yk_indirections *wanted, double *seconds,
                             yk_bounds **out)
{
    double before = *seconds;
    yoke_status status = create(request, wanted, YK_INDEXED_UNITS, seconds, out);
    if (status || !has_heavy_unit(request, *out))
        return status;
    yk_bounds_release(*out);
    *seconds = before;
    return create(request, wanted, YK_MOST_INDEXED_UNITS, seconds, out);
}
