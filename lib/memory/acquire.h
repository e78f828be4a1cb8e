/* Planning the transfers that make bytes current in a place, and recording what commands write. These add
 * commands to the graph and never wait. After a failure the caller plans nothing more until it has waited. */
#ifndef YK_MEMORY_ACQUIRE_H
#define YK_MEMORY_ACQUIRE_H

#include "access/stripes.h"
#include "memory/place.h"

/* Brings the bytes to `to`, which covers them, unless it or one of `enough` holds them. Lost bytes are passed
 * over. For the caller's own memory, nothing in flight may write the host's copy. */
yoke_status yk_acquire(yk_plan *plan, yoke_buffer *buffer, const yk_stripes *bytes, const yk_place *to,
                       yk_holders enough);

/* The same for the host's copy, which it makes if need be. */
yoke_status yk_acquire_on_host(yk_plan *plan, yoke_buffer *buffer, const yk_stripes *bytes,
                               yk_holders enough);

/* Likewise for a device that works there. The downloads do not hold up their own devices' kernels. */
yoke_status yk_acquire_beside(yk_plan *plan, yoke_buffer *buffer, const yk_stripes *bytes);

/* `writer` leaves the only current copy of the bytes in `place`, which the directory knows. */
yoke_status yk_commit_write(yoke_buffer *buffer, const yk_stripes *bytes, const yk_place *place,
                            yk_command *writer);

/* Brings bytes that were written in `from` to the host's copy. From a block, that becomes their only holder.
 */
yoke_status yk_write_back(yk_plan *plan, yoke_buffer *buffer, const yk_stripes *bytes, const yk_place *from);

/* The longest stretch of `bytes` that the window holds, if what it lacks is only at their ends; else empty.
 */
yk_span yk_held_interior(const yk_window *window, yk_span bytes);

#endif
