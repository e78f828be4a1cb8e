/* Which device does a primitive's work. */
#ifndef YK_PRIMITIVES_PLACEMENT_H
#define YK_PRIMITIVES_PLACEMENT_H

#include "primitives/call.h"

/* A bit for each device that has not let this call down. One that is out of service, or has no share of a
 * fixed split, counts only if there is no other. */
yk_devices yk_candidates(const yk_call *call);

/* The bytes that the call may count on: in all, and in one buffer. */
size_t yk_room(const yk_call *call, yoke_device *device);
size_t yk_buffer_room(const yk_call *call, yoke_device *device);

/* Whether `buffer` fits whole on the device, with `other_bytes` beside it. */
bool yk_fits(const yk_call *call, yoke_device *device, const yoke_buffer *buffer, size_t other_bytes);

/* The only candidate, or the only one behind a link that holds all the rows; else NULL. Moving rows away
 * would take longer than a pass over them. */
yoke_device *yk_holder_of(const yk_call *call, const yoke_buffer *buffer);

/* The same for a pass in the order of the rows. Such a pass over a wrapped array goes to the only CPU, which
 * would spend as long on sending it to another device. */
yoke_device *yk_device_for(const yk_call *call, const yoke_buffer *buffer);

/* The seconds that it would take to bring `rows` to the device. */
double yk_arrival_seconds(const yoke_buffer *buffer, yk_span rows, const yoke_device *device);

/* Whether the device can work on `rows` without a transfer. */
bool yk_holds_rows(const yoke_buffer *buffer, yk_span rows, const yoke_device *device);

bool yk_can_chain(const yk_call *call, const yoke_device *device);

#endif
