/* Finds the training data's columns in another table: by name if both have names, else by position. */
#include <string.h>

#include "choice.h"
#include "team/basics.h"

static void offer_target(choice *state, size_t place)
{
    if (state->target == SIZE_MAX && !state->is_ignored[place])
        state->target = place;
}

static void find_target_by_name(choice *state)
{
    const schema *like = state->wanted->like;
    const char *name = like->has_target ? like->columns[like->features].name : NULL;
    size_t place = 0;
    if (name && names_find(&state->names, name, &place) == 1)
        offer_target(state, place);
}

/* Equal headers match even if a name stands twice in them. */
static bool has_same_header(const choice *state)
{
    const schema *like = state->wanted->like;
    for (const column *own = like->columns; own < like->columns + like->features; own++) {
        const char *name = own->place < state->shape->width ? state->shape->columns[own->place].name : NULL;
        if (own->place >= state->shape->width || strcmp(own->name ? own->name : "", name ? name : "") != 0)
            return false;
    }
    return true;
}

static yoke_status match_by_name(choice *state)
{
    const schema *like = state->wanted->like;
    bool is_same = has_same_header(state);
    for (size_t i = 0; i < like->features; i++) {
        const char *name = like->columns[i].name;
        state->places[i] = like->columns[i].place;
        if (is_same)
            continue;
        if (!name)
            return yoke_set_error(YOKE_ERROR_FILE,
                                  "the header differs from the training data's, whose column %zu has no name",
                                  like->columns[i].place + 1);
        size_t count = names_find(&state->names, name, &state->places[i]);
        if (count != 1)
            return yoke_set_error(
                YOKE_ERROR_FILE,
                "%s named \"%.80s\", as one of the training data is; correct the header, or "
                "pass --model with the features as --columns",
                count ? "several columns are" : "no column is", name);
    }
    find_target_by_name(state);
    return YOKE_OK;
}

static bool has_some_name(const schema *like)
{
    for (size_t i = 0; i < like->features; i++)
        if (like->columns[i].name)
            return true;
    return false;
}

static int by_place(const void *first, const void *second)
{
    const column *a = *(const column *const *)first;
    const column *b = *(const column *const *)second;
    return (a->place > b->place) - (a->place < b->place);
}

/* Pairs the first `count` columns of the schema with as many `usable` ones, both in their table's order. */
static yoke_status pair_in_order(choice *state, const size_t *usable, size_t count)
{
    const schema *like = state->wanted->like;
    const column **order = calloc(count + 1, sizeof *order);
    if (!order)
        return out_of_memory();
    for (size_t i = 0; i < count; i++)
        order[i] = &like->columns[i];
    qsort(order, count, sizeof *order, by_place);
    for (size_t i = 0; i < count; i++) {
        size_t index = (size_t)(order[i] - like->columns);
        if (index < like->features)
            state->places[index] = usable[i];
        else
            offer_target(state, usable[i]);
    }
    free(order);
    return YOKE_OK;
}

static size_t list_usable(const choice *state, size_t *usable)
{
    size_t count = 0;
    for (size_t j = 0; j < state->shape->width; j++) {
        column_role role = role_of(&state->shape->columns[j]);
        if (state->is_ignored[j] || j == state->target || role == ROLE_VOID || role == ROLE_INDEX)
            continue;
        if (role != ROLE_TEXT || state->wanted->like->classes)
            usable[count++] = j;
    }
    return count;
}

static yoke_status match_by_position(choice *state)
{
    const schema *like = state->wanted->like;
    size_t width = state->shape->width;
    size_t values = schema_values(like);
    size_t *usable = state->listed.places; /* there is no --columns, so its room is free */
    size_t count = list_usable(state, usable);
    bool had_unused = like->width > values;
    if (had_unused && width == like->width && state->ignored.count == 0) {
        for (size_t i = 0; i < like->features; i++)
            state->places[i] = like->columns[i].place;
        if (like->has_target)
            offer_target(state, like->columns[like->features].place);
        return YOKE_OK;
    }
    if (count == like->features)
        return pair_in_order(state, usable, count);
    /* With one column fewer, it may lack the target or one that training left out. */
    bool is_ambiguous = had_unused && width + 1 == like->width;
    if (count == values && !is_ambiguous && state->target == SIZE_MAX)
        return pair_in_order(state, usable, count);
    return yoke_set_error(YOKE_ERROR_FILE,
                          "it has %zu columns, but the training data has %zu, and no names to match them by; "
                          "give both a header, or pass --model with the features as --columns",
                          width, like->width);
}

yoke_status match_columns(choice *state)
{
    const schema *like = state->wanted->like;
    state->features = like->features;
    if (state->wanted->columns) {
        if (state->listed.count != like->features)
            return yoke_set_error(YOKE_ERROR_ARGUMENT, "--columns names %zu, but the model has %zu features",
                                  state->listed.count, like->features);
        memcpy(state->places, state->listed.places, like->features * sizeof *state->places);
        find_target_by_name(state);
        return YOKE_OK;
    }
    TRY(state->shape->has_names && has_some_name(like) ? match_by_name(state) : match_by_position(state));
    for (size_t i = 0; i < like->features; i++)
        if (state->is_ignored[state->places[i]])
            return yoke_set_error(YOKE_ERROR_ARGUMENT, "--ignore names column %zu, which the model needs",
                                  state->places[i] + 1);
    return YOKE_OK;
}
