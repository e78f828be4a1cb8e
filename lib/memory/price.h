/* What moving bytes would cost. */
#ifndef YK_MEMORY_PRICE_H
#define YK_MEMORY_PRICE_H

#include "memory/types.h"
#include "stream/transfer.h"

/* The estimated time to make `bytes` current where the device works. `missing` tells how many would move. */
double yk_move_seconds(const yoke_buffer *buffer, yk_span bytes, const yoke_device *device, size_t *missing);

#endif
