/* Deciding which bytes of a run stay in which windows of a device. It changes nothing. */
#ifndef YK_RUN_LAYOUT_H
#define YK_RUN_LAYOUT_H

#include "run/types.h"

/* What becomes of one buffer on the device. */
typedef struct yk_residence {
    bool changes;
    yk_span items;      /* whose bytes are to lie in windows; the others stream */
    yk_span bytes;      /* to be covered: theirs, and perhaps more */
    bool spares_others; /* windows elsewhere in the buffer may stay */
} yk_residence;

typedef struct yk_layout {
    yk_residence residences[YK_MAX_ARGS]; /* by use */
    size_t block_bytes;                   /* for partial results and streamed pieces */
    uint64_t idle_since; /* other buffers' windows may go if they were last used before this */
    bool streams;
    bool moves_bytes; /* it evicts or replaces windows, so nothing may be in flight */
} yk_layout;

void yk_lay_out(const yk_assignment *work, const yk_lane *lane, yk_layout *out);

/* Whether the device keeps the buffer's bytes in memory of its own. */
bool yk_takes_windows(const yk_assignment *work, const yk_use *use, const yoke_device *device);

/* The longest start of `items` that the device's windows cover, each block in one window. */
yk_span yk_covered_items(const yk_assignment *work, const yk_use *use, const yoke_device *device,
                         yk_span items);

/* The memory that the lane takes to stream all of its buffers that can be cut. */
size_t yk_staging_bytes(const yk_assignment *work, const yk_lane *lane);

/* Whether a device without a share should give up its windows of the buffer. */
bool yk_is_left_behind(const yk_assignment *work, const yk_use *use, const yoke_device *device);

#endif
