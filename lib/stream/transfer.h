/* Bytes between the host and a device, by the fastest way for their size and kind of memory. These wait, and
 * any thread may call them. */
#ifndef YK_STREAM_TRANSFER_H
#define YK_STREAM_TRANSFER_H

#include "base/span.h"
#include "stream/staging.h"

/* The status of a read or write that gave `code`. */
yoke_status yk_transfer_check(cl_int code, const yoke_device *device, yk_direction direction);

yoke_status yk_transfer(yk_direction direction, yk_remote remote, void *host, size_t size);

/* Moves `size` bytes, but changes only `parts` of them. A transfer for each would be all latency. */
yoke_status yk_transfer_parts(yk_direction direction, yk_remote remote, char *host, size_t size,
                              const yk_span *parts, size_t part_count);

/* By the kind of device alone. The balancer learns by how much a kernel's transfers differ, which holds from
 * one process to the next only if the price does. */
double yk_nominal_seconds_per_byte(const yoke_device *device);

/* The expected time of one upload or download, by what the device's link has shown. */
double yk_transfer_seconds(const yoke_device *device, size_t size);

#endif
