#include "primitives/gather.h"

#include <stdlib.h>
#include <string.h>

#include "balance/policy.h"
#include "primitives/placement.h"
#include "primitives/tiling.h"
#include "primitives/types.h"

enum {
    MAX_FIXED_WIDTH = 16, /* words in a row that gets a build of its own */
    BYTES_PER_THREAD = 1 << 20,
    SLAB_PART = 8 /* of the host's memory, for a source that it cannot hold whole */
};

typedef struct host_gather {
    void *to, *indices;
    void *slab; /* holds `slab_rows` of the source */
    yk_span slab_rows;
    size_t rows, row_size, index_size, threads;
} host_gather;

typedef struct row_words {
    size_t size;
    uint64_t width;
    yk_short_options options; /* for resample.cl */
} row_words;

static row_words words_of(const yoke_buffer *to, const yoke_buffer *from, const yoke_buffer *indices)
{
    row_words words = {.size = yk_widest_word(to, yk_widest_word(from, to->row_size))};
    words.width = to->row_size / words.size;
    snprintf(words.options.text, sizeof words.options.text, "-DWORD=%s -DFIXED_WIDTH=%d -DINDEX=%s",
             yk_word_name(words.size), words.width <= MAX_FIXED_WIDTH ? (int)words.width : 0,
             yk_word_name(indices->row_size));
    return words;
}

/* `indices` are a mask if `masked`. If not, each device needs all of `from`. */
static yoke_status copy_rows(yk_call *call, yoke_buffer *to, yoke_buffer *from, yoke_buffer *indices,
                             bool masked)
{
    row_words words = words_of(to, from, indices);
    yk_tiling tiling = yk_short_tiles(call, to, words.size);
    yoke_kernel *kernel;
    yoke_status status = yk_builtin(call, &kernel, &tiling.group, "resample.cl", "copy_rows", "%s%s",
                                    words.options.text, masked ? " -DMASKED" : "");
    yoke_arg args[] = {yk_tiling_value(&tiling), yk_by_block(&tiling, masked ? yoke_inout(to) : yoke_out(to)),
                       masked ? yk_by_block(&tiling, yoke_in(from)) : yoke_whole(yoke_in(from)),
                       yk_by_block(&tiling, yoke_in(indices)), yoke_value(&words.width, sizeof words.width)};
    return status ? status : yk_run_tiles(call, kernel, &tiling, args, YK_COUNT_OF(args));
}

yoke_status yk_copy_masked(yk_call *call, yoke_buffer *to, yoke_buffer *from, yoke_buffer *mask)
{
    return copy_rows(call, to, from, mask, true);
}

/* With an item for each word, the run knows each item's index, and so which rows of `from` a device needs. */
static yoke_status gather_by_index(yk_call *call, yoke_buffer *to, yoke_buffer *from, yoke_buffer *indices)
{
    row_words words = words_of(to, from, indices);
    yoke_type type = indices->row_size == sizeof(uint32_t) ? YOKE_U32 : YOKE_U64;
    size_t group = 1;
    yoke_kernel *kernel;
    yoke_status status =
        yk_builtin(call, &kernel, &group, "resample.cl", "copy_words", "%s", words.options.text);
    yoke_arg args[] = {yoke_items_per_row(yoke_out(to), words.width),
                       yoke_rows_by_index(yoke_items_per_row(yoke_in(from), words.width), indices, type),
                       yoke_items_per_row(yoke_in(indices), words.width),
                       yoke_value(&words.width, sizeof words.width)};
    return status ? status : yoke_run(kernel, to->rows * words.width, args, YK_COUNT_OF(args));
}

static size_t index_at(const host_gather *gather, size_t row)
{
    if (gather->index_size == sizeof(uint32_t))
        return ((const uint32_t *)gather->indices)[row];
    return ((const uint64_t *)gather->indices)[row];
}

static void gather_share(void *context, size_t thread)
{
    const host_gather *gather = context;
    size_t share = gather->rows / gather->threads + 1, size = gather->row_size;
    for (size_t row = thread * share; row < yk_min((thread + 1) * share, gather->rows); row++) {
        size_t within = index_at(gather, row) - gather->slab_rows.begin;
        if (within < yk_span_size(gather->slab_rows))
            memcpy((char *)gather->to + row * size, (const char *)gather->slab + within * size, size);
    }
}

static yoke_status gather_from_whole(const yk_call *call, host_gather *gather, yoke_buffer *from)
{
    gather->slab_rows = yk_all_rows(from);
    yoke_status status = yk_host_rows(from, YOKE_READ, &gather->slab);
    if (!status)
        yk_parallel(call->manager->threads, gather->threads, gather_share, gather);
    return status;
}

static yoke_status gather_from_slabs(const yk_call *call, host_gather *gather, yoke_buffer *from)
{
    size_t rows = yk_max(1, call->manager->host_memory / SLAB_PART / from->row_size);
    gather->slab = malloc(rows * from->row_size);
    yoke_status status = gather->slab ? YOKE_OK : yk_fail_memory();
    for (size_t first = 0; !status && first < from->rows; first += rows) {
        gather->slab_rows = (yk_span){first, yk_min(first + rows, from->rows)};
        status = yoke_buffer_read(from, first, yk_span_size(gather->slab_rows), gather->slab);
        if (!status)
            yk_parallel(call->manager->threads, gather->threads, gather_share, gather);
    }
    free(gather->slab);
    return status;
}

static yoke_status read_each_row(const host_gather *gather, yoke_buffer *from)
{
    yoke_status status = YOKE_OK;
    for (size_t row = 0; !status && row < gather->rows; row++)
        status =
            yoke_buffer_read(from, index_at(gather, row), 1, (char *)gather->to + row * gather->row_size);
    return status;
}

/* Rows that fit on no one device would pass through the host anyway. */
static yoke_status gather_on_host(yk_call *call, yoke_buffer *to, yoke_buffer *from, yoke_buffer *indices,
                                  bool row_by_row)
{
    host_gather gather = {.rows = to->rows,
                          .row_size = to->row_size,
                          .index_size = indices->row_size,
                          .threads = yk_min(yk_core_count(), 1 + yk_buffer_bytes(to) / BYTES_PER_THREAD)};
    yoke_status status = yk_host_rows(indices, YOKE_READ, &gather.indices);
    if (!status)
        status = yk_host_rows(to, YOKE_WRITE, &gather.to);
    if (status)
        return status;
    if (row_by_row)
        return read_each_row(&gather, from);
    size_t bytes = yk_buffer_bytes(from) + yk_buffer_bytes(to) + yk_buffer_bytes(indices);
    if (from->wrapped || bytes <= call->manager->host_memory)
        return gather_from_whole(call, &gather, from);
    return gather_from_slabs(call, &gather, from);
}

/* Whether reading so many rows one by one is quicker than bringing `from` to any device. */
static bool are_few(const yk_call *call, const yoke_buffer *from, size_t rows)
{
    double seconds = (double)rows * (YK_TRANSFER_LATENCY + (double)from->row_size / YK_SHARED_LINK_RATE);
    for (size_t i = 0; i < call->manager->device_count; i++)
        if (yk_arrival_seconds(from, yk_all_rows(from), &call->manager->devices[i]) < 2 * seconds)
            return false;
    return true;
}

static bool all_work_in_place(const yk_call *call, const yoke_buffer *from)
{
    for (size_t i = 0; i < call->manager->device_count; i++)
        if (!yk_works_in_place(from, &call->manager->devices[i]))
            return false;
    return true;
}

bool yk_place_gather(yk_call *call, const yoke_buffer *from)
{
    size_t streaming = yk_max(yk_buffer_bytes(from), 8 * from->row_size);
    yk_devices candidates = yk_candidates(call), roomy = 0;
    for (size_t i = 0; i < call->manager->device_count; i++)
        if (candidates >> i & 1 && yk_fits(call, &call->manager->devices[i], from, streaming))
            roomy |= (yk_devices)1 << i;
    yk_call among_roomy = *call;
    among_roomy.refused = ~roomy;
    call->device = yk_holder_of(&among_roomy, from);
    return roomy != 0;
}

/* A run by index is refused before it begins if its indices reach further than a device holds. */
yoke_status yk_gather(yk_call *call, yoke_buffer *from, yoke_buffer *indices, yoke_buffer **out)
{
    yoke_status status = yk_scratch_take(call, indices->rows, from->row_size, out);
    if (status)
        return status;
    bool fits = yk_place_gather(call, from);
    if (are_few(call, from, indices->rows))
        return gather_on_host(call, *out, from, indices, true);
    if (fits && (call->device || all_work_in_place(call, from)))
        return copy_rows(call, *out, from, indices, false);
    status = yk_finish(call); /* an earlier run's lack of memory must not be taken for this one's */
    if (status)
        return status;
    status = gather_by_index(call, *out, from, indices);
    return status == YOKE_ERROR_MEMORY ? gather_on_host(call, *out, from, indices, false) : status;
}
