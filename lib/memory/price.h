/* What moving bytes would cost. */
#ifndef YK_MEMORY_PRICE_H
#define YK_MEMORY_PRICE_H

#include "memory/types.h"

/* By the kind of device alone. The balancer learns by how much a kernel's transfers differ, which holds from
 * one process to the next only if the price does. */
double yk_nominal_seconds_per_byte(const yoke_device *device);

/* The estimated time to make `bytes` current where the device works. `missing` tells how many would move. */
double yk_move_seconds(const yoke_buffer *buffer, yk_span bytes, const yoke_device *device, size_t *missing);

#endif
