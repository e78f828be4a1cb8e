#include "schema.h"

#include <string.h>
#include <strings.h>

#include "choice.h"
#include "team/basics.h"
#include "team/progress.h"

enum {
    LEAST_TELLING_ROWS = 4, /* fewer may count upwards by chance */
    MOST_NOTES = 8
};

column_title title_of(const char *name, size_t place)
{
    column_title title;
    if (name)
        snprintf(title.text, sizeof title.text, "column %zu (%.60s)", place + 1, name);
    else
        snprintf(title.text, sizeof title.text, "column %zu", place + 1);
    return title;
}

static bool is_key_name(const char *name)
{
    static const char *const keys[] = {"id",       "index", "idx", "row", "rowid",
                                       "rownames", "no",    "nr",  "#",   "...1"};
    for (size_t i = 0; i < LENGTH(keys); i++)
        if (strcasecmp(name, keys[i]) == 0)
            return true;
    size_t length = strlen(name);
    if (length < 3 || strcasecmp(name + length - 2, "id") != 0)
        return false;
    return strchr("_ .", name[length - 3]) || strcmp(name + length - 2, "Id") == 0;
}

column_role role_of(const profile *column)
{
    if (profile_is_void(column))
        return ROLE_VOID;
    const char *name = column->name ? column->name : "";
    if (column->holds_row_names || strncasecmp(name, "Unnamed: 0", strlen("Unnamed: 0")) == 0)
        return ROLE_INDEX;
    if (column->numbers == 0 && column->labels > 0 && column->broken == 0)
        return ROLE_TEXT;
    if (column->numbers < 2 || column->has_fractions || column->repeats)
        return ROLE_DATA;
    if (is_key_name(name) && !column->leaps)
        return ROLE_INDEX;
    bool counts_rows = !column->leaps && (column->first == 0 || column->first == 1);
    if (column->numbers >= LEAST_TELLING_ROWS && (counts_rows || is_key_name(name)))
        return ROLE_DOUBTFUL;
    return ROLE_DATA;
}

static void take_last_as_target(choice *state)
{
    for (size_t j = 0; j < state->shape->width; j++)
        if (!state->is_ignored[j] && !profile_is_void(&state->shape->columns[j]))
            state->target = j;
}

static bool is_free(const choice *state, size_t place)
{
    return !state->is_ignored[place] && place != state->target;
}

static void take_listed(choice *state)
{
    for (size_t i = 0; i < state->listed.count; i++)
        if (is_free(state, state->listed.places[i]))
            state->places[state->features++] = state->listed.places[i];
}

static void note_left_out(const choice *state, size_t place, column_role role, size_t *notes)
{
    const profile *column = &state->shape->columns[place];
    if (role == ROLE_VOID || column->holds_row_names || ++*notes > MOST_NOTES + 1)
        return;
    if (*notes > MOST_NOTES)
        note(state->crew, "%s: so are more such columns", state->name);
    else
        note(state->crew, "%s: %s %s and is left out", state->name, title_of(column->name, place).text,
             role == ROLE_TEXT ? "holds text" : "only numbers the rows");
}

static yoke_status take_by_role(choice *state, size_t *slots)
{
    const layout *shape = state->shape;
    size_t notes = 0;
    size_t doubtful = SIZE_MAX;
    for (size_t j = 0; j < shape->width; j++) {
        if (!is_free(state, j))
            continue;
        column_role role = role_of(&shape->columns[j]);
        if (role == ROLE_DOUBTFUL)
            doubtful = smaller(doubtful, j);
        if (role == ROLE_DATA || role == ROLE_DOUBTFUL)
            state->places[state->features++] = j;
        else
            note_left_out(state, j, role, &notes);
        if (role == ROLE_TEXT)
            slots[j] = UNUSED_TEXT;
        if (role == ROLE_VOID)
            slots[j] = UNUSED_EMPTY;
    }
    if (doubtful != SIZE_MAX && state->features > 1)
        return yoke_set_error(
            YOKE_ERROR_FILE,
            "%s may only number the rows: leave it out with --ignore %zu, or keep it by listing "
            "the columns, as in --columns 1-%zu",
            title_of(shape->columns[doubtful].name, doubtful).text, doubtful + 1, shape->width);
    return YOKE_OK;
}

static yoke_status follow_options(choice *state, size_t *slots)
{
    if (state->wanted->wants_target && !state->wanted->target)
        take_last_as_target(state);
    if (state->wanted->columns)
        take_listed(state);
    else
        TRY(take_by_role(state, slots));
    if (state->features > 0)
        return YOKE_OK;
    if (state->wanted->wants_target)
        return yoke_set_error(YOKE_ERROR_FILE,
                              "it needs features beside the target; choose them with --columns");
    return yoke_set_error(YOKE_ERROR_FILE, "no column of numbers is left; choose some with --columns");
}

static yoke_status write_schema(const choice *state, size_t *slots, schema *out)
{
    const request *wanted = state->wanted;
    out->columns = calloc(state->features + 1, sizeof *out->columns);
    if (!out->columns)
        return out_of_memory();
    out->width = state->shape->width;
    out->features = state->features;
    out->has_target = state->target != SIZE_MAX;
    for (size_t i = 0; i < schema_values(out); i++) {
        size_t place = i < out->features ? state->places[i] : state->target;
        const char *name = state->shape->columns[place].name;
        if (slots[place] < i)
            return yoke_set_error(YOKE_ERROR_FILE, "%s would be used twice", title_of(name, place).text);
        slots[place] = i;
        out->columns[i] = (column){name ? strdup(name) : NULL, place};
        if (name && !out->columns[i].name)
            return out_of_memory();
    }
    if (!out->has_target || !(wanted->like ? wanted->like->classes != NULL : wanted->classify))
        return YOKE_OK;
    out->classes = calloc(1, sizeof *out->classes);
    if (!out->classes)
        return out_of_memory();
    if (wanted->like)
        *out->classes = *wanted->like->classes;
    return YOKE_OK;
}

static yoke_status read_options(choice *state)
{
    const request *wanted = state->wanted;
    state->is_ignored = calloc(state->shape->width + 1, sizeof *state->is_ignored);
    state->places =
        calloc(larger(state->shape->width, wanted->like ? wanted->like->features : 0) + 1, sizeof(size_t));
    if (!state->is_ignored || !state->places)
        return out_of_memory();
    TRY(names_create(state->shape, &state->names));
    TRY(names_read_list(&state->names, "--columns", wanted->columns, &state->listed));
    TRY(names_read_list(&state->names, "--ignore", wanted->ignore, &state->ignored));
    TRY(names_read_list(&state->names, "--target", wanted->target, &state->named_target));
    if (state->named_target.count > 1)
        return yoke_set_error(YOKE_ERROR_ARGUMENT, "--target takes one column");
    for (size_t i = 0; i < state->ignored.count; i++)
        state->is_ignored[state->ignored.places[i]] = true;
    if (state->named_target.count == 1)
        state->target = state->named_target.places[0];
    return YOKE_OK;
}

yoke_status schema_choose(const team *crew, const char *name, const layout *shape, const request *wanted,
                          size_t *slots, schema *out)
{
    *out = (schema){0};
    for (size_t j = 0; j < shape->width; j++)
        slots[j] = UNUSED_ANYTHING;
    choice state = {crew, name, shape, wanted, .target = SIZE_MAX};
    yoke_status status = read_options(&state);
    if (!status)
        status = wanted->like ? match_columns(&state) : follow_options(&state, slots);
    if (!status)
        status = write_schema(&state, slots, out);
    free(state.names.sorted);
    free(state.listed.places);
    free(state.ignored.places);
    free(state.named_target.places);
    free(state.is_ignored);
    free(state.places);
    return status;
}

void schema_destroy(schema *chosen)
{
    for (size_t i = 0; chosen->columns && i < schema_values(chosen); i++)
        free(chosen->columns[i].name);
    free(chosen->columns);
    free(chosen->classes);
    *chosen = (schema){0};
}
