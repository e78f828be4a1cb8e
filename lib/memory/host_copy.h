/* A buffer's memory on the host. It is allocated at first need, and only touched pages take room. */
#ifndef YK_MEMORY_HOST_COPY_H
#define YK_MEMORY_HOST_COPY_H

#include "memory/buffer.h"

/* Allocates it unless it is there. */
yoke_status yk_host_copy_ensure(yoke_buffer *buffer);

/* The same for the threads of a run. */
yoke_status yk_host_copy_ensure_locking(yoke_buffer *buffer);

/* Moves it to pinned memory if some device gains from that and the driver can; else just ensures it. */
yoke_status yk_host_copy_pin(yoke_buffer *buffer);

/* Makes it fit a buffer that is about to have `rows` rows. */
yoke_status yk_host_copy_resize(yoke_buffer *buffer, size_t rows);

void yk_host_copy_free(yoke_buffer *buffer);

#endif
