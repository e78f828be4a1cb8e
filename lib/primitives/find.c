#include "primitives/find.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "primitives/placement.h"
#include "primitives/shapes.h"

typedef struct validity_request {
    yoke_buffer *buffer;
    yoke_type type;
    double bound;
    size_t *row;
} validity_request;

yoke_status yk_find_in_tiles(yk_call *call, const yk_search *search, yk_tiling tiling, yk_span tiles,
                             size_t *element)
{
    yoke_kernel *kernel;
    yoke_status status = yk_builtin(call, &kernel, &tiling.group, "find.cl", "find", "-DELEMENT=%s",
                                    yk_type_name(search->type));
    if (status)
        return status;
    size_t size = yk_type_size(search->type);
    yoke_arg args[] = {yk_tiling_value(&tiling),
                       yk_by_block(&tiling, yoke_in(search->buffer)),
                       {0},
                       yoke_local(sizeof(uint32_t)),
                       yoke_value(&search->low, size),
                       yoke_value(&search->high, size),
                       yoke_value(&search->within, sizeof search->within)};
    void *results;
    status =
        yk_collect_tiles(call, kernel, &tiling, tiles, args, YK_COUNT_OF(args), sizeof(uint32_t), &results);
    const uint32_t *places = results;
    *element = YOKE_NOWHERE;
    for (size_t i = 0; !status && *element == YOKE_NOWHERE && i < yk_span_size(tiles); i++)
        if (places[i] != UINT32_MAX)
            *element = yk_tile_start(&tiling, tiles.begin + i) + places[i];
    free(results);
    return status;
}

yoke_status yk_find(yk_call *call, const yk_search *search, size_t *element)
{
    *element = YOKE_NOWHERE;
    if (search->buffer->rows == 0)
        return YOKE_OK;
    call->device = yk_device_for(call, search->buffer);
    yk_tiling tiling = yk_long_tiles(call, search->buffer, yk_type_size(search->type));
    return yk_find_in_tiles(call, search, tiling, (yk_span){0, tiling.tiles}, element);
}

static float float_at_most(double bound)
{
    float nearest = (float)fmin(bound, FLT_MAX);
    return (double)nearest > bound ? nextafterf(nearest, 0) : nearest;
}

/* Sets the range to the type's finite values of magnitude up to `bound`. */
static void set_valid_range(yk_search *search, double bound)
{
    switch (search->type) {
    case YOKE_U32:
        search->high.u32 = (uint32_t)fmin(bound, UINT32_MAX);
        break;
    case YOKE_I32:
        search->low.i32 = (int32_t)fmax(-bound, INT32_MIN);
        search->high.i32 = (int32_t)fmin(bound, INT32_MAX);
        break;
    case YOKE_U64:
        search->high.u64 = bound < 0x1p64 ? (uint64_t)bound : UINT64_MAX;
        break;
    case YOKE_I64:
        search->low.i64 = (int64_t)fmax(-bound, -0x1p63);
        search->high.i64 = bound < 0x1p63 ? (int64_t)bound : INT64_MAX;
        break;
    case YOKE_F32:
        search->high.f32 = float_at_most(bound);
        search->low.f32 = -search->high.f32;
        break;
    case YOKE_F64:
        search->high.f64 = fmin(bound, DBL_MAX);
        search->low.f64 = -search->high.f64;
        break;
    }
}

static yoke_status do_find_invalid(yk_call *call, const void *request)
{
    const validity_request *validity = request;
    yoke_status status = yk_check_elements(validity->buffer, validity->type);
    if (status)
        return status;
    yk_search search = {.buffer = validity->buffer, .type = validity->type, .low.u64 = 0};
    set_valid_range(&search, validity->bound);
    size_t element, row_length = search.buffer->row_size / yk_type_size(search.type);
    status = yk_find(call, &search, &element);
    if (!status)
        *validity->row = element == YOKE_NOWHERE ? YOKE_NOWHERE : element / row_length;
    return status;
}

yoke_status yoke_find_invalid(yoke_buffer *buffer, yoke_type type, double bound, size_t *row)
{
    if (!row)
        return yk_fail_null("row");
    if (isnan(bound) || bound < 0)
        return yk_fail(YOKE_ERROR_ARGUMENT, "yoke_find_invalid: the bound must be 0 or more, not %g", bound);
    return yk_perform(__func__, &(yk_operand){"buffer", buffer}, 1, do_find_invalid,
                      &(validity_request){buffer, type, bound, row});
}
