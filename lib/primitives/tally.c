#include "primitives/tally.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "primitives/placement.h"
#include "primitives/portions.h"

enum {
    MOST_LOCAL_BYTES = 32 << 10,
    CPU_COPIES = 4,
    MOST_BINS_AT_ONCE = 1 << 28,
    ROOM_PER_BIN = 48,   /* so that counts and edges take at most a quarter of a device */
    GUESS_EPSILONS = 16, /* more than the roundings of the kernel's guess of a bin */
    MAX_ARGS = 14
};

/* One pass over all elements, for some of the bins. */
typedef struct pass {
    const yk_binning *binning;
    yk_tiling tiling;
    yk_span bins;
    yoke_buffer *edges; /* those of the bins, and of the next if there is one */
    uint32_t *received;
    uint64_t *counts, *seen; /* the latter counts all picked elements */
} pass;

/* The sets of tallies in a work-group's local memory; 0 if not even one fits. */
static uint32_t copies_on(const yoke_device *device, size_t bins)
{
    size_t bytes = yk_min(device->traits.local_memory - device->traits.local_memory / 8, MOST_LOCAL_BYTES);
    size_t fitting = bytes / sizeof(uint32_t) / bins;
    return device->traits.cpu && fitting >= CPU_COPIES ? CPU_COPIES : fitting > 0;
}

/* The most by which the kernel's guess of a key's place is off, in bins. A later pass starts at an edge that
 * is itself rounded. */
static float slack_of(const pass *self)
{
    const yk_binning *binning = self->binning;
    double roundings = GUESS_EPSILONS * FLT_EPSILON * ((double)yk_span_size(self->bins) + 1);
    return self->bins.begin ? 1 : (float)fmin(binning->edge_error * binning->bins_per_unit + roundings, 1);
}

static yoke_status lend_kernel(yk_call *call, const pass *self, bool spilled, size_t *group,
                               yoke_kernel **out)
{
    const yk_binning *binning = self->binning;
    yk_short_options keys = yk_key_options(binning->type);
    if (binning->edges)
        snprintf(keys.text, sizeof keys.text, "-DEDGES -DKEY=%s -DWRAPPING=%s -DREAL=%s%s",
                 yk_type_name(binning->type), yk_type_name(yk_wrapping_type(binning->type)),
                 binning->type == YOKE_F64 ? "double" : "float", slack_of(self) < 0.5F ? "" : " -DROUGH");
    else if (binning->element_size < sizeof(uint32_t))
        snprintf(keys.text, sizeof keys.text, "-DKEY=%s", yk_word_name(binning->element_size));
    return yk_builtin(call, out, group, "histogram.cl", "histogram", "%s%s%s", keys.text,
                      yk_mask_options(binning->mask, 1).text, spilled ? " -DSPILLED" : "");
}

static const void *first_edge(const pass *self)
{
    return (const char *)self->binning->edges + self->bins.begin * self->binning->element_size;
}

static yoke_status start_portion(yk_call *call, const void *context, yk_portion *portion)
{
    const pass *self = context;
    const yk_binning *binning = self->binning;
    yk_tiling tiling = self->tiling;
    uint32_t bins = (uint32_t)yk_span_size(self->bins), copies = copies_on(call->device, bins);
    yoke_kernel *kernel;
    yoke_status status = lend_kernel(call, self, copies == 0, &tiling.group, &kernel);
    if (!status)
        status = yk_scratch_take(call, bins + 1, sizeof(uint32_t), &portion->result);
    if (status)
        return status;
    uint64_t row_length = binning->from->row_size / binning->element_size;
    yoke_arg args[MAX_ARGS] = {yk_tiling_value(&tiling),
                               yk_by_block(&tiling, yoke_in(binning->from)),
                               yoke_whole(yoke_inout(portion->result)),
                               yk_by_block(&tiling, yoke_in(binning->mask ? binning->mask : binning->from)),
                               yoke_local((copies * bins + 1) * sizeof(uint32_t)),
                               yoke_value(&copies, sizeof copies),
                               yoke_value(&bins, sizeof bins),
                               yoke_value(&row_length, sizeof row_length)};
    size_t count = 8;
    uint64_t flip = yk_flip(binning->order), base = binning->base + (self->bins.begin << binning->shift);
    uint32_t last_edge = self->edges ? (uint32_t)self->edges->rows - 1 : 0;
    float narrow_scale = (float)fmin(binning->bins_per_unit, FLT_MAX);
    float slack = slack_of(self);
    if (self->edges) {
        args[count++] = yoke_whole(yoke_in(self->edges));
        args[count++] = yoke_value(&last_edge, sizeof last_edge);
        args[count++] = yoke_value(first_edge(self), binning->element_size);
        args[count++] = yoke_value(&binning->high, binning->element_size);
        args[count++] = binning->type == YOKE_F64 ? yoke_value(&binning->bins_per_unit, sizeof(double))
                                                  : yoke_value(&narrow_scale, sizeof narrow_scale);
        args[count++] = yoke_value(&slack, sizeof slack);
    } else {
        args[count++] = yoke_value(&flip, sizeof flip);
        args[count++] = yoke_value(&base, sizeof base);
        args[count++] = yoke_value(&binning->shift, sizeof binning->shift);
    }
    return yk_run_groups(call, kernel, portion->tiles, tiling.group, args, count);
}

static yoke_status collect_portion(const void *context, const yk_portion *portion)
{
    const pass *self = context;
    size_t bins = yk_span_size(self->bins);
    yoke_status status = yoke_buffer_read(portion->result, 0, bins + 1, self->received);
    if (status)
        return status;
    uint64_t seen = self->received[bins];
    for (size_t i = 0; i < bins; i++) {
        self->counts[self->bins.begin + i] += self->received[i];
        seen += self->received[i];
    }
    *self->seen += seen;
    return YOKE_OK;
}

static yoke_status load_edges(yk_call *call, pass *self)
{
    const yk_binning *binning = self->binning;
    size_t rows = yk_min(self->bins.end + 1, binning->bins) - self->bins.begin;
    yoke_status status = yk_scratch_take(call, rows, binning->element_size, &self->edges);
    return status ? status : yoke_buffer_write(self->edges, 0, rows, first_edge(self));
}

static yoke_status do_pass(yk_call *call, pass *self)
{
    const yk_binning *binning = self->binning;
    size_t mask_size = binning->mask ? binning->mask->row_size : 0;
    yk_portioned_work work = {.tiling = &self->tiling,
                              .bulk = binning->from,
                              .row_bytes = binning->from->row_size + mask_size,
                              .widest_row = yk_max(binning->from->row_size, mask_size),
                              .fixed_bytes =
                                  (yk_span_size(self->bins) + 1) * (sizeof(uint32_t) + sizeof(uint64_t)),
                              .start = start_portion,
                              .collect = collect_portion,
                              .context = self};
    yk_scratch *scratch = &call->toolbox->scratch;
    size_t mark = scratch->taken_count;
    *self->seen = 0;
    yoke_status status = binning->edges ? load_edges(call, self) : YOKE_OK;
    if (!status)
        status = yk_work_in_portions(call, &work);
    if (!status)
        yk_scratch_give_back(scratch, mark);
    return status;
}

static size_t most_bins(const yk_call *call)
{
    size_t most = MOST_BINS_AT_ONCE;
    yk_devices candidates = yk_candidates(call);
    for (size_t i = 0; i < call->manager->device_count; i++) {
        yoke_device *device = &call->manager->devices[i];
        if (call->device ? device == call->device : candidates >> i & 1)
            most = yk_min(most, yk_min(yk_room(call, device) / ROOM_PER_BIN,
                                       yk_buffer_room(call, device) / (2 * sizeof(uint64_t))));
    }
    return yk_max(most, 1);
}

yoke_status yk_tally(yk_call *call, const yk_binning *binning, uint64_t **counts)
{
    size_t bins = binning->bins, most = yk_min(bins, most_bins(call));
    if (!(*counts = calloc(bins + 1, sizeof **counts)))
        return yk_fail_memory();
    if (binning->from->rows == 0)
        return YOKE_OK;
    pass self = {.binning = binning,
                 .tiling = yk_long_tiles(call, binning->from, binning->element_size),
                 .received = malloc((most + 1) * sizeof *self.received),
                 .counts = *counts,
                 .seen = *counts + bins};
    if (!self.received)
        return yk_fail_memory();
    yoke_status status = YOKE_OK;
    if (self.tiling.cut.block_length > UINT32_MAX)
        status = yk_fail(YOKE_ERROR_ARGUMENT, "a row must have fewer than 2^32 elements");
    for (size_t first = 0; !status && first < bins; first += most) {
        self.bins = (yk_span){first, yk_min(first + most, bins)};
        status = do_pass(call, &self);
    }
    free(self.received);
    for (size_t i = 0; i < bins; i++)
        *self.seen -= self.counts[i];
    return status;
}
