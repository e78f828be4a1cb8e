/* The calls that sort: their checks, and values that are too wide to travel with their keys. */
#include "primitives/sort.h"

#include "primitives/gather.h"
#include "primitives/generate.h"
#include "primitives/shapes.h"
#include "primitives/sort_team.h"
#include "primitives/types.h"

typedef struct sort_request {
    yoke_buffer *keys, *values;
    yoke_type type;
    yoke_order order;
} sort_request;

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

static yoke_status sort_pairs(yk_call *call, const yk_sorting *sorting, const yk_sort_team *team,
                              yk_pairs from, yk_pairs *out)
{
    if (team->count * team->rounds == 1)
        return yk_sort_on_device(call, sorting, from, out);
    return yk_sort_in_portions(call, sorting, team, from, out);
}

static bool is_word(const yoke_buffer *values)
{
    size_t size = values->row_size;
    return (size == sizeof(uint32_t) || size == sizeof(uint64_t)) && yk_widest_word(values, size) == size;
}

/* Values that are no single word stay behind while their row numbers travel with the keys. */
static yoke_status sort_by_number(yk_call *call, const yk_sorting *sorting, const yk_sort_team *team,
                                  yk_pairs from, yk_pairs *out)
{
    yk_pairs numbered = {.keys = from.keys};
    yoke_status status = yk_row_numbers(call, from.keys->rows, &numbered.values);
    if (!status)
        status = sort_pairs(call, sorting, team, numbered, out);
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
    yk_pairs from = {sort->keys, sort->values}, sorted;
    yk_sort_team team;
    status = yk_choose_sort_team(call, &sorting, from, &team);
    if (status)
        return status;
    call->device = team.count == 1 ? team.shares->device : NULL;
    status = (by_number ? sort_by_number : sort_pairs)(call, &sorting, &team, from, &sorted);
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
