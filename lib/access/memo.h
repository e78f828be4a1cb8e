/* Remembering derived footprints. A result depends only on the range, on the buffers' sizes, aliases and
 * merges, and on the summaries' `scalars`, so other values and other buffers of the same sizes find it again.
 */
#ifndef YK_ACCESS_MEMO_H
#define YK_ACCESS_MEMO_H

#include "access/derive.h"

enum {
    YK_MEMO_ENTRIES = 16 /* the least recently used goes first */
};

/* One thread at a time may use it. */
typedef struct yk_memo yk_memo;

/* For a kernel of so many parameters. The list of forms is copied, but the summaries must outlive the memo.
 */
yoke_status yk_memo_create(yk_forms forms, size_t argument_count, yk_memo **out);
void yk_memo_destroy(yk_memo *memo); /* takes NULL */

/* As yk_derive, but the result is the memo's until its next call; yk_derived_retain keeps it longer. */
yoke_status yk_memo_derive(yk_memo *memo, const yk_grid *grid, const yk_argument *arguments,
                           yk_derived **out);

#endif
