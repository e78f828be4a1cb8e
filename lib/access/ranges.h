/* Indexed patterns: from the values in index buffers to the bytes that each unit of items touches. */
#ifndef YK_ACCESS_RANGES_H
#define YK_ACCESS_RANGES_H

#include "access/derive.h"

/* The buffer of one source of indices. */
typedef struct yk_index_buffer {
    const char *bytes; /* its first byte on the host */
    size_t size;
    const yk_footprint *reads; /* all that the run touches of it, which may be known better; or NULL */
} yk_index_buffer;

/* A set of whole elements that holds every index that the items may load. It reads no value. */
yk_stripes yk_index_elements(const yk_index_source *source, const yk_index_buffer *buffer, yk_span items);

/* The least span that those indices allow. `buffers` has an entry for each source. */
yk_span yk_index_range(const yk_index_bounds *bounds, const yk_index_buffer *buffers, yk_span items);

/* Makes the pattern an indexed one over `items`. The second half of `ranges` has the range of each unit, and
 * the first is filled in. */
void yk_pattern_set_ranges(yk_pattern *pattern, yk_span items, size_t unit_items, yk_span *ranges);

/* Whether, at every multiple of `block`, no byte that one side may write is touched by the other. */
bool yk_blocks_keep_apart(const yk_footprint *footprint, yk_span items, size_t block);

#endif
