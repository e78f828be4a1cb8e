/* The work-group size of a run that fixes none. */
#ifndef YK_PROGRAM_GROUPS_H
#define YK_PROGRAM_GROUPS_H

#include <yoke/run.h>

#include "platform/device.h"

typedef struct yk_group_chooser {
    size_t limit;                       /* items */
    size_t preferred;                   /* LOCAL_SIZE, or 0 */
    atomic_uint_least64_t last_divisor; /* the last search and its result */
} yk_group_chooser;

/* The group divides the range in all dimensions but perhaps the split one. It depends on the whole range, not
 * on a piece, and takes few values, since PoCL compiles for each. The range is normalised. */
void yk_choose_group(yk_group_chooser *chooser, const yk_traits *traits, const yoke_range *range,
                     size_t group[3]);

/* A number that divides `items` and is at most `most`: a multiple of 32 from 64 up, else the largest. */
size_t yk_choose_divisor(yk_group_chooser *chooser, size_t items, size_t most);

/* The items of a group that suits a run of `items`, whether or not it divides them. */
size_t yk_choose_group_items(const yk_group_chooser *chooser, const yk_traits *traits, size_t items);

#endif
