/* Transfers between ordinary memory and a discrete device. The driver would copy through pinned memory on one
 * thread; here several threads do, each through two pinned slots that it uses in turn. */
#ifndef YK_MEMORY_STAGING_H
#define YK_MEMORY_STAGING_H

#include "memory/transfer.h"

typedef enum yk_direction {
    YK_UP,
    YK_DOWN
} yk_direction;

/* One OpenCL read or write. */
cl_int yk_enqueue_transfer(yk_direction direction, yk_remote remote, void *host, size_t bytes, bool blocking,
                           cl_event *event);

cl_int yk_transfer_and_wait(yk_direction direction, yk_remote remote, void *host, size_t bytes);

/* Whether a transfer gains from staging. */
bool yk_staging_pays(const yoke_device *device, const void *host, size_t bytes);

cl_int yk_stage(yk_direction direction, yk_remote remote, void *host, size_t bytes);

#endif
