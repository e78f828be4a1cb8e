/* Access to a buffer whose rows are bytes, beyond the public calls. Each takes the manager's lock. */
#ifndef YK_MEMORY_ACCESS_H
#define YK_MEMORY_ACCESS_H

#include "memory/types.h"

/* `period` is a power of two that divides both ends of `bytes`, which are not empty. */
yoke_status yk_buffer_fill(yoke_buffer *buffer, yk_span bytes, const void *pattern, size_t period);

/* Gives the host's copy, pinned as for a map, which from now on stays there. The buffer is never resized. */
yoke_status yk_buffer_fix_address(yoke_buffer *buffer, char **out);

/* Readies those bytes of that copy as yoke_buffer_map does, but leaves the buffer usable. A writer calls it
 * again with YOKE_WRITE when it is through, since a device may have taken a copy meanwhile. */
yoke_status yk_buffer_lend(yoke_buffer *buffer, yk_span bytes, yoke_access access);

#endif
