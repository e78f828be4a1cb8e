/* Finds columns by the names and numbers that users give. */
#ifndef TOOLS_NAMES_H
#define TOOLS_NAMES_H

#include "layout.h"

typedef struct name_index {
    const layout *shape;
    const profile **sorted; /* the columns that have names; free() it */
    size_t count;
} name_index;

yoke_status names_create(const layout *shape, name_index *out);

/* How many columns have this name, or if none has, the same in another letter case. `*place` gets the first.
 */
size_t names_find(const name_index *names, const char *name, size_t *place);

typedef struct place_list {
    size_t *places; /* free() them */
    size_t count;
} place_list;

/* Reads the value of `option`: names, numbers from 1 and ranges such as 2-5, with commas. */
yoke_status names_read_list(const name_index *names, const char *option, const char *text, place_list *out);

#endif
