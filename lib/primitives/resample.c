#include "primitives/resample.h"

#include <string.h>

#include "memory/contents.h"
#include "primitives/find.h"
#include "primitives/generate.h"
#include "primitives/pack.h"
#include "primitives/placement.h"
#include "primitives/shapes.h"

enum {
    MAX_FIXED_WIDTH = 16, /* words in a row that gets a build of its own */
    BYTES_PER_THREAD = 1 << 20,
    MOST_PASSED_ON_HOST = 2 << 20, /* bytes of parents */
    LANES = 64
};

typedef struct resample_request {
    yoke_buffer *buffer, *parents;
    yoke_type type;
    yoke_buffer *to; /* NULL in place, else the parents are called indices */
} resample_request;

typedef struct masked_request {
    yoke_buffer *buffer, *other, *mask;
} masked_request;

typedef struct shuffle_request {
    yoke_buffer *buffer;
    uint64_t seed;
} shuffle_request;

typedef struct host_gather {
    void *to, *from, *parents;
    size_t rows, row_size, index_size, threads;
} host_gather;

/* `indices` are a mask if `masked`, and else parents. */
static yoke_status copy_rows(yk_call *call, yoke_buffer *to, yoke_buffer *from, yoke_buffer *indices,
                             bool masked)
{
    size_t word = yk_widest_word(to, yk_widest_word(from, to->row_size));
    uint64_t width = to->row_size / word;
    yk_tiling tiling = yk_short_tiles(call, to, word);
    yoke_kernel *kernel;
    yoke_status status = yk_builtin(call, &kernel, &tiling.group, "resample.cl", "copy_rows",
                                    "-DWORD=%s -DFIXED_WIDTH=%d -DINDEX=%s%s", yk_word_name(word),
                                    width <= MAX_FIXED_WIDTH ? (int)width : 0,
                                    yk_word_name(indices->row_size), masked ? " -DMASKED" : "");
    yoke_arg args[] = {yk_tiling_value(&tiling), yk_by_block(&tiling, masked ? yoke_inout(to) : yoke_out(to)),
                       masked ? yk_by_block(&tiling, yoke_in(from)) : yoke_whole(yoke_in(from)),
                       yk_by_block(&tiling, yoke_in(indices)), yoke_value(&width, sizeof width)};
    return status ? status : yk_run_tiles(call, kernel, &tiling, args, YK_COUNT_OF(args));
}

static void gather_share(void *context, size_t thread)
{
    const host_gather *gather = context;
    size_t share = gather->rows / gather->threads + 1, size = gather->row_size;
    for (size_t row = thread * share; row < yk_min((thread + 1) * share, gather->rows); row++) {
        size_t parent = gather->index_size == sizeof(uint32_t) ? ((const uint32_t *)gather->parents)[row]
                                                               : ((const uint64_t *)gather->parents)[row];
        memcpy((char *)gather->to + row * size, (const char *)gather->from + parent * size, size);
    }
}

/* Rows that fit on no one device would pass through the host anyway. */
static yoke_status gather_on_host(yk_call *call, yoke_buffer *to, yoke_buffer *from, yoke_buffer *parents)
{
    host_gather gather = {.rows = to->rows,
                          .row_size = to->row_size,
                          .index_size = parents->row_size,
                          .threads = yk_min(yk_core_count(), 1 + yk_buffer_bytes(to) / BYTES_PER_THREAD)};
    yoke_status status = yk_host_rows(from, YOKE_READ, &gather.from);
    if (!status)
        status = yk_host_rows(parents, YOKE_READ, &gather.parents);
    if (!status)
        status = yk_host_rows(to, YOKE_WRITE, &gather.to);
    if (!status)
        yk_parallel(call->manager->threads, gather.threads, gather_share, &gather);
    return status;
}

/* Sets call->device to the holder of `from`, or to NULL. False if no device can hold all of `from` and still
 * stream the other buffers. */
static bool place_gather(yk_call *call, const yoke_buffer *from)
{
    size_t streaming = yk_max(yk_buffer_bytes(from), 8 * from->row_size);
    uint64_t candidates = yk_candidates(call), roomy = 0;
    for (size_t i = 0; i < call->manager->device_count; i++)
        if (candidates >> i & 1 && yk_fits(call, &call->manager->devices[i], from, streaming))
            roomy |= (uint64_t)1 << i;
    yk_call among_roomy = *call;
    among_roomy.refused = ~roomy;
    call->device = yk_holder_of(&among_roomy, from);
    return roomy != 0;
}

yoke_status yk_gather(yk_call *call, yoke_buffer *from, yoke_buffer *parents, yoke_buffer **out)
{
    yoke_status status = yk_scratch_take(call, parents->rows, from->row_size, out);
    if (status)
        return status;
    return place_gather(call, from) ? copy_rows(call, *out, from, parents, false)
                                    : gather_on_host(call, *out, from, parents);
}

static yoke_status gather_in_place(yk_call *call, yoke_buffer *buffer, yoke_buffer *parents)
{
    yk_replacement replacement = {.target = buffer};
    yoke_status status = yk_gather(call, buffer, parents, &replacement.result);
    return status ? status : yk_commit(call, &replacement, 1);
}

static yoke_status fail_parent(const resample_request *resample, size_t row)
{
    yk_number parent;
    yoke_status status = yoke_buffer_read(resample->parents, row, 1, &parent);
    if (status)
        return status;
    return yk_fail(YOKE_ERROR_ARGUMENT, "the %s of row %zu is %s, but the rows are 0 to %zu",
                   resample->to ? "index" : "parent", row, yk_number_text(resample->type, &parent).text,
                   resample->buffer->rows - 1);
}

/* Few parents that lie on the host are passed sooner here than by a launch. After so short a launch, Linux
 * also tends to wake a CPU driver's threads on one core. False leaves the verdict to the device. */
static bool pass_on_host(const yoke_buffer *parents, const yk_search *search)
{
    if (search->type != YOKE_U32 || yk_buffer_bytes(parents) > MOST_PASSED_ON_HOST || parents->wrapped)
        return false;
    yk_lock_settle(parents->manager->lock);
    if (!yk_contents_only_on_host(parents))
        return false;
    const uint32_t *values = (const uint32_t *)parents->host.bytes;
    uint32_t beyond = 0;
    size_t row = 0;
    for (; row + LANES <= parents->rows; row += LANES) /* a fixed count, which compilers vectorise */
        for (size_t lane = 0; lane < LANES; lane++)
            beyond |= values[row + lane] > search->high.u32;
    for (; row < parents->rows; row++)
        beyond |= values[row] > search->high.u32;
    return !beyond;
}

/* As unsigned numbers, negative parents lie above the last that their type can name. */
static yoke_status check_parents(yk_call *call, const resample_request *resample)
{
    yk_search search = {.buffer = resample->parents, .type = yk_wrapping_type(resample->type), .low.u64 = 0};
    size_t last = resample->buffer->rows - 1, row;
    if (search.type == YOKE_U32)
        search.high.u32 = (uint32_t)yk_min(last, resample->type == YOKE_I32 ? INT32_MAX : UINT32_MAX);
    else
        search.high.u64 = last;
    if (pass_on_host(resample->parents, &search))
        return YOKE_OK;
    yoke_status status = yk_find(call, &search, &row);
    return status || row == YOKE_NOWHERE ? status : fail_parent(resample, row);
}

static yoke_status check_integers(yk_operand operand, yoke_type type)
{
    if (yk_type_floating(type))
        return yk_fail(YOKE_ERROR_ARGUMENT, "%s must be integers, not %s", operand.name, yk_type_name(type));
    return yk_check_one_per_row(operand, type);
}

static yoke_status do_resample(yk_call *call, const void *request)
{
    const resample_request *resample = request;
    yk_operand parents = {"parents", resample->parents};
    yoke_status status = check_integers(parents, resample->type);
    if (!status)
        status = yk_check_same_rows((yk_operand){"buffer", resample->buffer}, parents);
    if (status || resample->buffer->rows == 0)
        return status;
    status = check_parents(call, resample);
    return status ? status : gather_in_place(call, resample->buffer, resample->parents);
}

yoke_status yoke_resample(yoke_buffer *buffer, yoke_buffer *parents, yoke_type type)
{
    yk_operand operands[] = {{"buffer", buffer}, {"parents", parents}};
    return yk_perform(__func__, operands, YK_COUNT_OF(operands), do_resample,
                      &(resample_request){buffer, parents, type, NULL});
}

static yoke_status check_gather(const resample_request *gather)
{
    yk_operand to = {"to", gather->to};
    yoke_status status = check_integers((yk_operand){"indices", gather->parents}, gather->type);
    if (!status)
        status = yk_check_same_row_size(to, (yk_operand){"from", gather->buffer});
    if (!status && gather->parents->rows > 0 && gather->buffer->rows == 0)
        return yk_fail(YOKE_ERROR_ARGUMENT, "from has no rows for the indices to name");
    return status ? status : yk_check_room(to, gather->parents->rows);
}

static yoke_status do_gather(yk_call *call, const void *request)
{
    const resample_request *gather = request;
    yoke_buffer *to = gather->to, *from = gather->buffer, *indices = gather->parents, *picked;
    yoke_status status = check_gather(gather);
    if (status || indices->rows == 0)
        return status;
    status = check_parents(call, gather);
    if (!status)
        status = yk_gather(call, from, indices, &picked);
    if (status)
        return status;
    yk_replacement replacement = {to, picked};
    if (to->rows > picked->rows) {
        if (!yk_share_rows(to, from) && !yk_share_rows(to, indices))
            return yoke_buffer_copy(to, 0, picked, 0, picked->rows);
        status = yk_stand_in(call, &replacement, picked->rows);
        if (!status)
            status = yoke_buffer_copy(replacement.result, 0, picked, 0, picked->rows);
    }
    return status ? status : yk_commit(call, &replacement, 1);
}

yoke_status yoke_gather(yoke_buffer *to, yoke_buffer *from, yoke_buffer *indices, yoke_type index_type)
{
    yk_operand operands[] = {{"to", to}, {"from", from}, {"indices", indices}};
    return yk_perform(__func__, operands, YK_COUNT_OF(operands), do_gather,
                      &(resample_request){from, indices, index_type, to});
}

static yoke_status do_resample_masked(yk_call *call, const void *request)
{
    const masked_request *masked = request;
    yk_operand buffer = {"buffer", masked->buffer}, other = {"other", masked->other},
               mask = {"mask", masked->mask};
    yoke_status status = yk_check_word_rows(mask);
    if (!status)
        status = yk_check_same_shape(buffer, other);
    if (!status)
        status = yk_check_same_rows(buffer, mask);
    if (status || masked->buffer->rows == 0 || masked->buffer == masked->other)
        return status;
    status = yk_check_apart(buffer, other);
    if (!status)
        status = yk_check_apart(buffer, mask);
    if (status)
        return status;
    call->device = yk_device_for(call, masked->buffer);
    return copy_rows(call, masked->buffer, masked->other, masked->mask, true);
}

yoke_status yoke_resample_masked(yoke_buffer *buffer, yoke_buffer *other, yoke_buffer *mask)
{
    yk_operand operands[] = {{"buffer", buffer}, {"other", other}, {"mask", mask}};
    return yk_perform(__func__, operands, YK_COUNT_OF(operands), do_resample_masked,
                      &(masked_request){buffer, other, mask});
}

static yoke_status do_shuffle(yk_call *call, const void *request)
{
    const shuffle_request *shuffle = request;
    if (shuffle->buffer->rows < 2)
        return YOKE_OK;
    place_gather(call, shuffle->buffer);
    yoke_buffer *parents;
    yoke_status status = yk_permutation(call, shuffle->buffer->rows, shuffle->seed, &parents);
    return status ? status : gather_in_place(call, shuffle->buffer, parents);
}

yoke_status yoke_shuffle(yoke_buffer *buffer, uint64_t seed)
{
    return yk_perform(__func__, &(yk_operand){"buffer", buffer}, 1, do_shuffle,
                      &(shuffle_request){buffer, seed});
}
