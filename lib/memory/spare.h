/* Device memory that one run needs for streamed pieces or merges, kept for the next. Any thread of a run may
 * take and give. */
#ifndef YK_MEMORY_SPARE_H
#define YK_MEMORY_SPARE_H

#include "platform/device.h"

typedef struct yk_spare {
    struct yk_spare *next;
    cl_mem memory;
    size_t bytes;
} yk_spare;

/* `bytes` is not 0. It evicts no buffer. */
yoke_status yk_spare_take(yoke_device *device, size_t bytes, yk_spare **out);

/* Accepts NULL. */
void yk_spare_give_back(yoke_device *device, yk_spare *spare);

enum {
    YK_ALL_SPARES = 0,
    YK_LARGE_SPARES = 1 << 20
};

/* Frees the spares of `least_bytes` or more. */
void yk_spares_free(yoke_device *device, size_t least_bytes);

#endif
