/* Which columns of a table are used, and for what. */
#ifndef TOOLS_SCHEMA_H
#define TOOLS_SCHEMA_H

#include "classes.h"
#include "layout.h"

typedef struct column {
    char *name;   /* NULL if it has none */
    size_t place; /* among the table's columns, from 0 */
} column;

typedef struct schema {
    size_t width; /* of the table */
    size_t features;
    bool has_target;
    column *columns;  /* the features, then the target */
    classes *classes; /* NULL unless the target names them */
} schema;

/* What the user asks of a table. The texts are those of the options, or NULL. */
typedef struct request {
    size_t skip; /* or FIND_START */
    const char *columns, *ignore, *target;
    bool wants_target;
    bool classify;
    bool skips_missing;
    const schema
        *like; /* of the training data, whose columns are to be found. The target may then be missing */
} request;

/* What a row's reader does with a column that is neither a feature nor the target. */
#define UNUSED_ANYTHING SIZE_MAX
#define UNUSED_TEXT (SIZE_MAX - 1)  /* it was left out for holding text, so a number in it is an error */
#define UNUSED_EMPTY (SIZE_MAX - 2) /* the same for any value */

/* `slots` has room for each column of the table, and gets its index in the schema or one of the above. The
 * notes call the table `name`. Destroy the schema also after a failure. */
yoke_status schema_choose(const team *crew, const char *name, const layout *shape, const request *wanted,
                          size_t *slots, schema *out);
void schema_destroy(schema *chosen);

static inline size_t schema_values(const schema *chosen)
{
    return chosen->features + chosen->has_target;
}

/* "column 3 (width)", for messages. */
typedef struct column_title {
    char text[100];
} column_title;
column_title title_of(const char *name, size_t place);

#endif
