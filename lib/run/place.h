/* Giving a lane the windows that its share needs, before any lane starts. */
#ifndef YK_RUN_PLACE_H
#define YK_RUN_PLACE_H

#include "run/state.h"

/* Sets lane->resident. It may evict other buffers. */
yoke_status yk_place_lane(const yk_run *run, yk_lane *lane);

/* The memory that the lane takes to stream. */
size_t yk_stream_bytes(const yk_run *run, const yk_lane *lane);

/* Frees the large windows of devices that a whole run has no use for. */
void yk_release_idle_windows(const yk_run *run);

#endif
