/* Where a buffer's bytes are expected to be used next. Large writes and prefetches go straight there. */
#ifndef YK_MEMORY_AFFINITY_H
#define YK_MEMORY_AFFINITY_H

#include "memory/types.h"

yoke_status yk_affinity_init(yoke_buffer *buffer);
void yk_affinity_free(yoke_buffer *buffer);

static inline yk_span yk_affinity_on(const yoke_buffer *buffer, const yoke_device *device)
{
    return yk_span_overlap(buffer->affinity.by_device[device->index], yk_all_bytes(buffer));
}

/* Unless a run has set it, guesses it from the fixed split or the devices' traits. */
void yk_affinity_guess(yoke_buffer *buffer);

/* A run of `kernel` has used the bytes `by_device`. Unless it `replicates` them, it may have moved them. */
void yk_affinity_set(yoke_buffer *buffer, const yk_span *by_device, const void *kernel, bool replicates);

/* A run has used the same bytes in the same places as the last. */
void yk_affinity_keep(yoke_buffer *buffer);

/* So many bytes were replaced in one place. */
void yk_affinity_note_rewrite(yoke_buffer *buffer, size_t size);

/* So many bytes were mapped to be read. */
void yk_affinity_note_fetch(yoke_buffer *buffer, size_t size);

/* Gives the device a window over its affinity if it has none and ample room. */
void yk_affinity_open(yoke_buffer *buffer, yoke_device *device);

/* The host has read those bytes; a run has written some. */
void yk_affinity_note_read(yoke_buffer *buffer, size_t size);
void yk_affinity_note_written(yoke_buffer *buffer);

#endif
