/* A buffer's memory on the host. It is allocated at first need, and only touched pages take room. */
#ifndef YK_MEMORY_HOST_COPY_H
#define YK_MEMORY_HOST_COPY_H

#include "memory/types.h"

/* Allocates it unless it is there. */
yoke_status yk_host_copy_ensure(yoke_buffer *buffer);

/* For the rest, no command in flight may touch the buffer. */

/* Moves it to pinned memory if some device gains from that and the driver can; else just ensures it. */
yoke_status yk_host_copy_pin(yoke_buffer *buffer);

/* Makes it fit a buffer that is about to have `size` bytes. */
yoke_status yk_host_copy_resize(yoke_buffer *buffer, size_t size);

void yk_host_copy_free(yoke_buffer *buffer);

/* Pins the chunks around bytes that stream again and again, if the device can. */
void yk_host_copy_pin_part(yoke_buffer *buffer, yoke_device *device, yk_span bytes);

/* The start of `bytes` that lies in one chunk, and so may be one transfer. */
yk_span yk_host_copy_chunk(const yoke_buffer *buffer, yk_span bytes);

#endif
