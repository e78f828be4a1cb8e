/* Places that a buffer's bytes can be in, and single commands between them. */
#ifndef YK_MEMORY_PLACE_H
#define YK_MEMORY_PLACE_H

#include "memory/block.h"

typedef struct yk_place {
    yk_address start; /* of the buffer's byte `origin` */
    size_t origin;
    yk_holders holder;   /* 0 if the directory does not know the place */
    yk_hazards *hazards; /* NULL for the caller's memory */
    yk_window *window;   /* if the place is reached through one */
} yk_place;

/* The commands that one run or call adds to the graph, and what has gone wrong with them. */
typedef struct yk_plan {
    yk_batch batch;
    bool overlaps;           /* its transfers go beside the kernels, not between them */
    bool is_timed;           /* its launches start only once their bytes are seen to be there */
    double transfer_seconds; /* expected of all so far */

    /* Set by a recovery. */
    bool broken;                            /* some of its commands did not count */
    yk_devices faulty, suspect, unreadable; /* failed a command; a download; two downloads */
} yk_plan;

yk_place yk_place_in_window(yk_window *window);
yk_place yk_place_in_block(yk_block *block, size_t origin);
yk_place yk_place_in_array(const void *array, size_t origin);

/* The host's copy is there. */
yk_place yk_place_on_host(yoke_buffer *buffer);

/* Orders the graph's latest command, which reads or `writes` those bytes of the buffer, with the others. */
yoke_status yk_place_access(const yk_place *place, yoke_buffer *buffer, yk_command *command, yk_span bytes,
                            bool writes);

/* What a copy moves: all of `hull`, or the parts of it, whose offsets count from the buffer's start. */
typedef struct yk_selection {
    yk_span hull;
    const yk_span *parts;
    size_t part_count;
    bool regular;
} yk_selection;

/* Adds a copy on `device`'s stream. It leaves the directory to the caller. */
yoke_status yk_plan_copy(yk_plan *plan, yoke_buffer *buffer, const yk_place *to, const yk_place *from,
                         const yk_selection *bytes, yoke_device *device, yk_stream_kind stream,
                         yk_command **out);

/* Adds a fill with the first `pattern_size` bytes of `pattern`, likewise. */
yoke_status yk_plan_fill(yk_plan *plan, yoke_buffer *buffer, const yk_place *to, yk_span bytes,
                         yk_number pattern, size_t pattern_size, yk_command **out);

static inline void yk_plan_overlap(yk_plan *plan, bool overlaps)
{
    plan->overlaps = overlaps;
}

static inline yk_stream_kind yk_stream_for(const yk_plan *plan, yk_stream_kind beside)
{
    return plan->overlaps ? beside : YK_KERNELS;
}

#endif
