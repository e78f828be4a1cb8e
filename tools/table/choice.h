/* A schema in the making: what schema.c, which follows the options, shares with match.c, which follows a
 * model. */
#ifndef TOOLS_CHOICE_H
#define TOOLS_CHOICE_H

#include "names.h"
#include "schema.h"

typedef struct choice {
    const team *crew;
    const char *name;
    const layout *shape;
    const request *wanted;
    name_index names;
    place_list listed, ignored, named_target;
    bool *is_ignored;
    size_t *places; /* of the features */
    size_t features;
    size_t target; /* its place, or SIZE_MAX */
} choice;

typedef enum column_role {
    ROLE_DATA,
    ROLE_VOID,
    ROLE_INDEX,
    ROLE_TEXT,
    ROLE_DOUBTFUL /* it may be data or an index */
} column_role;

/* What a column is if no option says. */
column_role role_of(const profile *column);

/* Sets the features and the target to those of wanted->like. */
yoke_status match_columns(choice *state);

#endif
