/* Histograms of bin numbers, and of values over a range. */
#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "primitives/placement.h"
#include "primitives/shapes.h"
#include "primitives/tally.h"

enum {
    SEARCHED_ROWS = 1024 /* at once */
};

typedef struct histogram_request {
    yoke_buffer *counts, *from, *mask;
    yoke_type type;
    const void *low, *high; /* NULL for bin numbers */
} histogram_request;

static yoke_status check_request(const histogram_request *request)
{
    yk_operand counts = {"counts", request->counts}, from = {"from", request->from};
    yoke_status status =
        request->low ? yk_check_elements(from.buffer, request->type) : yk_check_word_rows(from);
    if (!status)
        status = yk_check_index_rows(counts, 1, 0);
    if (!status && counts.buffer->rows == 0)
        return yk_fail(YOKE_ERROR_ARGUMENT, "counts has no rows, but needs one for each bin");
    return status ? status : yk_check_optional_mask(from, request->mask);
}

/* Element `i` of unsigned integers of `size` bytes. */
static uint64_t unsigned_at(const void *array, size_t size, size_t i)
{
    switch (size) {
    case sizeof(uint8_t):
        return ((const uint8_t *)array)[i];
    case sizeof(uint16_t):
        return ((const uint16_t *)array)[i];
    case sizeof(uint32_t):
        return ((const uint32_t *)array)[i];
    default:
        return ((const uint64_t *)array)[i];
    }
}

/* Finds a picked row that names no bin, for the message. */
static yoke_status fail_bin(const histogram_request *request)
{
    yoke_buffer *from = request->from, *mask = request->mask;
    size_t bins = request->counts->rows;
    uint64_t numbers[SEARCHED_ROWS], picks[SEARCHED_ROWS];
    for (size_t first = 0; first < from->rows; first += SEARCHED_ROWS) {
        size_t rows = yk_min(SEARCHED_ROWS, from->rows - first);
        yoke_status status = yoke_buffer_read(from, first, rows, numbers);
        if (!status && mask)
            status = yoke_buffer_read(mask, first, rows, picks);
        if (status)
            return status;
        for (size_t i = 0; i < rows; i++) {
            uint64_t bin = unsigned_at(numbers, from->row_size, i);
            if (bin >= bins && (!mask || unsigned_at(picks, mask->row_size, i)))
                return yk_fail(YOKE_ERROR_ARGUMENT,
                               "the bin of row %zu is %" PRIu64 ", but the bins are 0 to %zu", first + i, bin,
                               bins - 1);
        }
    }
    return yk_fail(YOKE_ERROR_DEVICE, "a device found a bin out of range, but no row has one");
}

static yoke_status write_counts(yoke_buffer *to, uint64_t *counts)
{
    size_t greatest = 0;
    for (size_t i = 0; i < to->rows; i++)
        greatest = yk_max(greatest, counts[i]);
    yoke_status status = yk_check_index_rows((yk_operand){"counts", to}, 1, greatest);
    for (size_t i = 0; to->row_size == sizeof(uint32_t) && i < to->rows; i++)
        memcpy((char *)counts + i * sizeof(uint32_t), &(uint32_t){(uint32_t)counts[i]}, sizeof(uint32_t));
    return status ? status : yoke_buffer_write(to, 0, to->rows, counts);
}

static yoke_status fail_range(const histogram_request *request, const char *fault)
{
    return yk_fail(YOKE_ERROR_ARGUMENT, "the range from %s to %s %s",
                   yk_number_text(request->type, request->low).text,
                   yk_number_text(request->type, request->high).text, fault);
}

/* Each edge is the value of the type that is nearest to the true one. */
static yoke_status find_floating_edges(const histogram_request *request, yk_binning *binning, void *edges)
{
    bool narrow = request->type == YOKE_F32;
    long double low = narrow ? *(const float *)request->low : *(const double *)request->low;
    long double high = narrow ? binning->high.f32 : binning->high.f64;
    if (!(low < high) || !isfinite(low) || !isfinite(high))
        return fail_range(request, "must be finite, and end above its start");
    for (size_t i = 0; i < binning->bins; i++) {
        long double edge = low + (high - low) * (long double)i / (long double)binning->bins;
        if (narrow)
            ((float *)edges)[i] = (float)edge;
        else
            ((double *)edges)[i] = (double)edge;
    }
    binning->bins_per_unit = (double)((long double)binning->bins / (high - low));
    /* A device may take tiny numbers for zero. */
    double greatest = (double)fmaxl(-low, high);
    binning->edge_error =
        narrow ? greatest * FLT_EPSILON + 4 * FLT_MIN : greatest * DBL_EPSILON + 4 * DBL_MIN;
    if ((high - low) * (narrow ? FLT_MIN : DBL_MIN) >= 1) /* a distance may overflow, or the scale vanish */
        binning->edge_error = INFINITY;
    return YOKE_OK;
}

/* An integer as one of 64 bits. */
static uint64_t widened(yoke_type type, const void *integer)
{
    if (type == YOKE_I32)
        return (uint64_t)(int64_t) * (const int32_t *)integer;
    return unsigned_at(integer, yk_type_size(type), 0);
}

/* Edge i is low + ceil(i * values / bins), found in steps since the product may not fit. */
static yoke_status find_integer_edges(const histogram_request *request, yk_binning *binning, void *edges)
{
    uint64_t edge = widened(request->type, request->low), high = widened(request->type, request->high);
    uint64_t sign = yk_type_signed(request->type) ? UINT64_C(1) << 63 : 0, bins = binning->bins;
    uint64_t distance = high - edge;
    if ((edge ^ sign) > (high ^ sign) || distance < bins - 1)
        return fail_range(request, "has fewer integers than there are bins");
    for (uint64_t i = 0, remainder = bins - 1; i < bins; i++) {
        if (binning->element_size == sizeof(uint32_t))
            ((uint32_t *)edges)[i] = (uint32_t)edge;
        else
            ((uint64_t *)edges)[i] = edge;
        remainder += distance % bins + 1;
        edge += distance / bins + remainder / bins;
        remainder %= bins;
    }
    binning->bins_per_unit = (double)bins / ((double)distance + 1);
    return YOKE_OK;
}

/* The caller frees `edges`, also after a failure. */
static yoke_status bin_by_edges(const histogram_request *request, yk_binning *binning, void **edges)
{
    binning->type = request->type;
    binning->element_size = yk_type_size(request->type);
    memcpy(&binning->high, request->high, binning->element_size);
    if (!(binning->edges = *edges = calloc(binning->bins, binning->element_size)))
        return yk_fail_memory();
    return (yk_type_floating(request->type) ? find_floating_edges : find_integer_edges)(request, binning,
                                                                                        *edges);
}

static yoke_status do_histogram(yk_call *call, const void *context)
{
    const histogram_request *request = context;
    yoke_status status = check_request(request);
    if (status)
        return status;
    size_t size = request->from->row_size;
    yk_binning binning = {request->from, request->mask, request->counts->rows, size,
                          .type = size == sizeof(uint64_t) ? YOKE_U64 : YOKE_U32};
    void *edges = NULL;
    uint64_t *counts = NULL;
    if (request->low)
        status = bin_by_edges(request, &binning, &edges);
    if (!status) {
        call->device = yk_device_for(call, request->from);
        status = yk_tally(call, &binning, &counts);
    }
    if (!status)
        status = !edges && counts[binning.bins] ? fail_bin(request) : write_counts(request->counts, counts);
    free(counts);
    free(edges);
    return status;
}

static yoke_status perform(const char *name, const histogram_request *request)
{
    yk_operand operands[] = {{"counts", request->counts}, {"from", request->from}, {"mask", request->mask}};
    return yk_perform(name, operands, request->mask ? 3 : 2, do_histogram, request);
}

yoke_status yoke_bincount(yoke_buffer *counts, yoke_buffer *from, yoke_buffer *mask)
{
    return perform(__func__, &(histogram_request){.counts = counts, .from = from, .mask = mask});
}

yoke_status yoke_histogram(yoke_buffer *counts, yoke_buffer *from, yoke_type type, const void *low,
                           const void *high, yoke_buffer *mask)
{
    if (!low || !high)
        return yk_fail_null(low ? "high" : "low");
    return perform(__func__, &(histogram_request){counts, from, mask, type, low, high});
}
