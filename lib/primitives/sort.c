#include "primitives/sort.h"

#include <math.h>

#include "primitives/generate.h"
#include "primitives/placement.h"
#include "primitives/resample.h"
#include "primitives/shapes.h"
#include "primitives/types.h"

/* Rough costs, which need only tell devices apart. */
static const double SECONDS_PER_BYTE_AT_UNIT_POWER = 1.5e-4;
static const double GPU_FIXED_SECONDS = 40e-6, CPU_FIXED_SECONDS = 80e-6;
static const double SECONDS_PER_BYTE_IN_PIECES = 1e-9;

typedef struct sort_request {
    yoke_buffer *keys, *values;
    yoke_type type;
    yoke_order order;
} sort_request;

static double sort_seconds(const yk_call *call, const yk_sorting *sorting, const sort_request *sort,
                           yoke_device *device)
{
    size_t capacity = yk_sort_capacity(call, sorting, device);
    if (capacity == 0)
        return INFINITY;
    double bytes = (double)sort->keys->rows * (double)(sorting->key_size + sorting->value_size);
    double seconds = bytes * SECONDS_PER_BYTE_AT_UNIT_POWER * (double)sorting->key_size / 4 /
                     fmax(device->traits.power, 1);
    double fixed = device->traits.cpu ? CPU_FIXED_SECONDS : GPU_FIXED_SECONDS;
    if (sort->keys->rows > capacity)
        return 2 * (seconds + fixed * (double)sort->keys->rows / (double)capacity) +
               bytes * SECONDS_PER_BYTE_IN_PIECES;
    return fixed + seconds + yk_arrival_seconds(sort->keys, device) +
           (sort->values ? yk_arrival_seconds(sort->values, device) : 0);
}

/* Sorting on several devices would move most rows between them, which takes longer than a sort on one. */
static yoke_status place_sort(yk_call *call, const yk_sorting *sorting, const sort_request *sort)
{
    uint64_t candidates = yk_candidates(call);
    double best = INFINITY;
    for (size_t i = 0; i < call->manager->device_count; i++) {
        yoke_device *device = &call->manager->devices[i];
        double seconds = candidates >> i & 1 ? sort_seconds(call, sorting, sort, device) : INFINITY;
        if (seconds < best) {
            best = seconds;
            call->device = device;
        }
    }
    return call->device ? YOKE_OK : yk_fail(YOKE_ERROR_MEMORY, "no device has room to sort even a few keys");
}

static yoke_status check_sort(const sort_request *sort)
{
    yk_operand keys = {"keys", sort->keys}, values = {"values", sort->values};
    yoke_status status = yk_check_order(sort->order);
    if (!status)
        status = yk_check_one_per_row(keys, sort->type);
    if (status || !sort->values)
        return status;
    status = yk_check_same_rows(keys, values);
    return status ? status : yk_check_apart(keys, values);
}

static yoke_status sort_pairs(yk_call *call, const yk_sorting *sorting, yk_pairs from, yk_pairs *out)
{
    size_t capacity = yk_sort_capacity(call, sorting, call->device);
    return from.keys->rows <= capacity ? yk_sort_on_device(call, sorting, from, out)
                                       : yk_sort_in_pieces(call, sorting, capacity, from, out);
}

static bool is_word(const yoke_buffer *values)
{
    size_t size = values->row_size;
    return (size == sizeof(uint32_t) || size == sizeof(uint64_t)) && yk_widest_word(values, size) == size;
}

/* Values that are no single word stay behind while their row numbers travel with the keys. */
static yoke_status sort_by_number(yk_call *call, const yk_sorting *sorting, yk_pairs from, yk_pairs *out)
{
    yk_pairs numbered = {.keys = from.keys};
    yoke_status status = yk_row_numbers(call, from.keys->rows, &numbered.values);
    if (!status)
        status = sort_pairs(call, sorting, numbered, out);
    return status ? status : yk_gather(call, from.values, out->values, &out->values);
}

static yoke_status do_sort(yk_call *call, const void *request)
{
    const sort_request *sort = request;
    yoke_status status = check_sort(sort);
    if (status || sort->keys->rows < 2)
        return status;
    yk_sorting sorting = {sort->type, sort->order, sort->keys->row_size,
                          sort->values ? sort->values->row_size : 0};
    bool by_number = sort->values && !is_word(sort->values);
    if (by_number)
        sorting.value_size = yk_type_size(yk_index_type(sort->keys->rows));
    yk_pairs sorted;
    status = place_sort(call, &sorting, sort);
    if (!status)
        status = (by_number ? sort_by_number : sort_pairs)(call, &sorting,
                                                           (yk_pairs){sort->keys, sort->values}, &sorted);
    if (status)
        return status;
    yk_replacement replacements[] = {{sort->keys, sorted.keys}, {sort->values, sorted.values}};
    return yk_commit(call, replacements, sort->values ? 2 : 1);
}

yoke_status yk_sort(yk_call *call, yk_pairs pairs, yoke_type type, yoke_order order)
{
    call->device = NULL;
    return do_sort(call, &(sort_request){pairs.keys, pairs.values, type, order});
}

static yoke_status perform_sort(const char *name, size_t buffers, const sort_request *sort)
{
    yk_operand operands[] = {{"keys", sort->keys}, {"values", sort->values}};
    return yk_perform(name, operands, buffers, do_sort, sort);
}

yoke_status yoke_sort(yoke_buffer *keys, yoke_type type)
{
    return perform_sort(__func__, 1, &(sort_request){keys, NULL, type, YOKE_ASCENDING});
}

yoke_status yoke_sort_keys(yoke_buffer *keys, yoke_type type, yoke_order order)
{
    return perform_sort(__func__, 1, &(sort_request){keys, NULL, type, order});
}

yoke_status yoke_sort_pairs(yoke_buffer *keys, yoke_type type, yoke_order order, yoke_buffer *values)
{
    return perform_sort(__func__, 2, &(sort_request){keys, values, type, order});
}
