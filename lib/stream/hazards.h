/* The commands in flight that touch one piece of memory, from which a new command learns what it depends on.
 */
#ifndef YK_STREAM_HAZARDS_H
#define YK_STREAM_HAZARDS_H

#include "stream/graph.h"

/* All zero at first. */
typedef struct yk_hazards {
    struct yk_hazard *entries;
    size_t count, capacity;
    uint64_t last; /* the number of the latest command to touch the memory */
} yk_hazards;

/* Orders `command`, the graph's latest, after those that write the bytes or, if it `writes`, read them. The
 * launches of one batch are not ordered with each other. If memory runs out, the command is abandoned. */
void yk_hazards_add(yk_hazards *hazards, yk_graph *graph, yk_command *command, yk_span bytes, bool writes);

/* Whether a command in flight touches any of the bytes. */
bool yk_hazards_touch(const yk_hazards *hazards, const yk_graph *graph, yk_span bytes);

static inline bool yk_hazards_idle(const yk_hazards *hazards, const yk_graph *graph)
{
    return yk_graph_is_retired(graph, hazards->last);
}

void yk_hazards_free(yk_hazards *hazards);

#endif
