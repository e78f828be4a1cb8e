#include "primitives/generate.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <yoke/sizes.h>

#include "primitives/placement.h"
#include "primitives/shapes.h"
#include "primitives/tiling.h"
#include "primitives/types.h"

enum {
    MAX_DEVICE_PATTERN = 16 << 20,
    FEISTEL_ROUNDS = 8,
    LEAST_FEISTEL_SIDE = 16 /* a smaller grid would favour some orders */
};

typedef struct fill_request {
    yoke_buffer *buffer;
    const unsigned char *pattern;
    size_t size;
} fill_request;

typedef struct sequence_request {
    yoke_buffer *buffer;
    yoke_type type;
    const void *start, *stride;
} sequence_request;

/* Writes all rows of `buffer` on the host. */
static yoke_status repeat_into(yoke_buffer *buffer, const fill_request *fill)
{
    void *rows;
    yoke_status status = yk_host_rows(buffer, YOKE_WRITE, &rows);
    if (status)
        return status;
    size_t bytes = yk_buffer_bytes(buffer), done = yk_min(fill->size, bytes);
    memmove(rows, fill->pattern, done);
    for (; done < bytes; done *= 2)
        memcpy((char *)rows + done, rows, yk_min(done, bytes - done));
    return YOKE_OK;
}

/* The words after which the pattern starts at a word again, or 0 if some device has no room for them. */
static size_t pattern_period(const yk_call *call, size_t size, size_t word)
{
    size_t period = size, limit = MAX_DEVICE_PATTERN;
    for (size_t factor = word; factor > 1 && period % 2 == 0; factor /= 2)
        period /= 2;
    for (size_t i = 0; i < call->manager->device_count; i++)
        limit = yk_min(limit, call->manager->devices[i].traits.max_allocation / 8);
    return period <= limit / word ? period : 0;
}

static yoke_status do_fill(yk_call *call, const void *request)
{
    const fill_request *fill = request;
    yoke_buffer *buffer = fill->buffer, *pattern;
    if (buffer->rows == 0 || yk_all_zero(fill->pattern, fill->size))
        return yoke_buffer_clear(buffer, 0, buffer->rows);
    size_t word = yk_widest_word(buffer, 0);
    uint64_t period = pattern_period(call, fill->size, word);
    if (period == 0)
        return repeat_into(buffer, fill);

    call->device = yk_device_for(call, buffer);
    yk_tiling tiling = yk_short_tiles(call, buffer, 1);
    yoke_kernel *kernel;
    yoke_status status =
        yk_builtin(call, &kernel, &tiling.group, "generate.cl", "fill", "-DWORD=%s", yk_word_name(word));
    if (!status)
        status = yk_scratch_take(call, period, word, &pattern);
    if (!status)
        status = repeat_into(pattern, fill);
    if (status)
        return status;
    yoke_arg args[] = {yk_tiling_value(&tiling), yk_by_block(&tiling, yoke_out(buffer)),
                       yoke_whole(yoke_in(pattern)), yoke_value(&period, sizeof period)};
    return yk_run_tiles(call, kernel, &tiling, args, YK_COUNT_OF(args));
}

yoke_status yoke_fill(yoke_buffer *buffer, const void *pattern, size_t size)
{
    if (!pattern)
        return yk_fail_null("pattern");
    if (size == 0)
        return yk_fail(YOKE_ERROR_ARGUMENT, "yoke_fill: the pattern is empty");
    return yk_perform(__func__, &(yk_operand){"buffer", buffer}, 1, do_fill,
                      &(fill_request){buffer, pattern, size});
}

static yoke_status write_sequence(yk_call *call, const sequence_request *sequence)
{
    size_t size = yk_type_size(sequence->type);
    yk_number start, stride; /* the caller's may lie in a wrapped array that the run writes */
    memcpy(&start, sequence->start, size);
    memcpy(&stride, sequence->stride, size);
    yk_tiling tiling = yk_short_tiles(call, sequence->buffer, size);
    yoke_kernel *kernel;
    yoke_status status = yk_builtin(call, &kernel, &tiling.group, "generate.cl", "sequence", "-DELEMENT=%s",
                                    yk_type_name(yk_wrapping_type(sequence->type)));
    yoke_arg args[] = {yk_tiling_value(&tiling), yk_by_block(&tiling, yoke_out(sequence->buffer)),
                       yoke_value(&start, size), yoke_value(&stride, size)};
    return status ? status : yk_run_tiles(call, kernel, &tiling, args, YK_COUNT_OF(args));
}

static yoke_status do_sequence(yk_call *call, const void *request)
{
    const sequence_request *sequence = request;
    yoke_status status = yk_check_elements(sequence->buffer, sequence->type);
    if (status || sequence->buffer->rows == 0)
        return status;
    call->device = yk_device_for(call, sequence->buffer);
    return write_sequence(call, sequence);
}

yoke_status yoke_sequence(yoke_buffer *buffer, yoke_type type, const void *start, const void *stride)
{
    if (!start || !stride)
        return yk_fail_null(start ? "stride" : "start");
    return yk_perform(__func__, &(yk_operand){"buffer", buffer}, 1, do_sequence,
                      &(sequence_request){buffer, type, start, stride});
}

yoke_status yk_row_numbers(yk_call *call, size_t rows, yoke_buffer **out)
{
    yoke_type type = yk_index_type(rows);
    yk_number zero = {.u64 = 0}, one = type == YOKE_U32 ? (yk_number){.u32 = 1} : (yk_number){.u64 = 1};
    yoke_status status = yk_scratch_take(call, rows, yk_type_size(type), out);
    return status ? status : write_sequence(call, &(sequence_request){*out, type, &zero, &one});
}

/* SplitMix64. */
static uint32_t next_key(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return (uint32_t)(bits >> 32);
}

yoke_status yk_permutation(yk_call *call, size_t rows, uint64_t seed, yoke_buffer **out)
{
    yoke_type type = yk_index_type(rows);
    yoke_status status = yk_scratch_take(call, rows, yk_type_size(type), out);
    if (status)
        return status;
    uint32_t sides[2], keys[FEISTEL_ROUNDS];
    /* An even side lets the network reach odd permutations too. */
    sides[0] = (uint32_t)yk_max(LEAST_FEISTEL_SIDE, (size_t)sqrt((double)rows) / 2 * 2);
    sides[1] = (uint32_t)yk_max(LEAST_FEISTEL_SIDE, yoke_divide_up(rows, sides[0]));
    for (size_t i = 0; i < FEISTEL_ROUNDS; i++)
        keys[i] = next_key(&seed);

    yk_tiling tiling = yk_short_tiles(call, *out, yk_type_size(type));
    yoke_kernel *kernel;
    status =
        yk_builtin(call, &kernel, &tiling.group, "permute.cl", "permute", "-DINDEX=%s", yk_type_name(type));
    yoke_arg args[] = {yk_tiling_value(&tiling), yk_by_block(&tiling, yoke_out(*out)),
                       yoke_value(sides, sizeof sides), yoke_value(keys, sizeof keys)};
    return status ? status : yk_run_tiles(call, kernel, &tiling, args, YK_COUNT_OF(args));
}
