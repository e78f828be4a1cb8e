/* The calls that rearrange rows by indices, a mask or a seed, and the check of their indices. */
#include "memory/contents.h"
#include "primitives/find.h"
#include "primitives/gather.h"
#include "primitives/generate.h"
#include "primitives/pack.h"
#include "primitives/placement.h"
#include "primitives/shapes.h"

enum {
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
    return yk_copy_masked(call, masked->buffer, masked->other, masked->mask);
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
    yk_place_gather(call, shuffle->buffer);
    yoke_buffer *parents;
    yoke_status status = yk_permutation(call, shuffle->buffer->rows, shuffle->seed, &parents);
    return status ? status : gather_in_place(call, shuffle->buffer, parents);
}

yoke_status yoke_shuffle(yoke_buffer *buffer, uint64_t seed)
{
    return yk_perform(__func__, &(yk_operand){"buffer", buffer}, 1, do_shuffle,
                      &(shuffle_request){buffer, seed});
}
