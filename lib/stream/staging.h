/* Transfers between ordinary memory and a discrete device. The driver would copy through pinned memory on one
 * thread; here several threads do, each through two pinned slots that it uses in turn. */
#ifndef YK_STREAM_STAGING_H
#define YK_STREAM_STAGING_H

#include "platform/manager.h"

/* A place in a device's memory, and the queue that reaches it. */
typedef struct yk_remote {
    yoke_device *device;
    cl_command_queue queue;
    cl_mem memory;
    size_t offset;
} yk_remote;

typedef enum yk_direction {
    YK_UP,
    YK_DOWN
} yk_direction;

/* One OpenCL read or write. */
cl_int yk_enqueue_transfer(yk_direction direction, yk_remote remote, void *host, size_t bytes, bool blocking,
                           yk_events after, cl_event *event);

cl_int yk_transfer_and_wait(yk_direction direction, yk_remote remote, void *host, size_t bytes);

/* Whether a transfer of ordinary memory gains from staging. */
bool yk_is_staged(const yoke_device *device, size_t bytes);

cl_int yk_stage(yk_direction direction, yk_remote remote, void *host, size_t bytes);

#endif
