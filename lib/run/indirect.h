/* The accesses of a run that go by indices in other buffers, as far as bounding them could help. */
#ifndef YK_RUN_INDIRECT_H
#define YK_RUN_INDIRECT_H

#include "access/derive.h"
#include "run/request.h"

enum {
    YK_MOST_INDIRECTIONS = 24 /* further ones stay unbounded */
};

typedef struct yk_indirection {
    size_t use, pattern;
    yk_index_bounds index;
    yoke_buffer *buffers[YK_INDEX_SOURCES];
    bool is_ragged;     /* an item goes through a range of rows, so it costs by their number */
    bool is_open_ended; /* the last item's rows reach to the buffer's end */
    bool is_needed;     /* the run may not fit without it, or not do as the user has asked */
} yk_indirection;

typedef struct yk_indirections {
    size_t count;
    yk_indirection items[YK_MOST_INDIRECTIONS]; /* ragged ones first, as they may bound the others' indices */
} yk_indirections;

/* It reads no index. Call it under the manager's lock. */
void yk_find_indirections(const yk_request *request, yk_indirections *out);

#endif
