/* Copies from one device's memory to another's. */
#ifndef YK_MEMORY_EXCHANGE_H
#define YK_MEMORY_EXCHANGE_H

#include "memory/place.h"

yoke_status yk_routes_init(yk_memory *memory, size_t device_count);
void yk_routes_free(yk_memory *memory);

/* Adds the commands for as many of `bytes`, from their start on, as go at once, and shortens `bytes` to
 * those. `out` is the command that puts them in place. */
yoke_status yk_plan_exchange(yk_plan *plan, yoke_buffer *buffer, const yk_place *to, const yk_place *from,
                             yk_span *bytes, yk_command **out);

#endif
