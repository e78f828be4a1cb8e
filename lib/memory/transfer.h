/* Bytes between the host and a device, by the fastest way for their size and kind of memory. Call these
 * within a turn. They are ordered with the queue, wait, count the bytes and trace them. */
#ifndef YK_MEMORY_TRANSFER_H
#define YK_MEMORY_TRANSFER_H

#include "platform/manager.h"

/* A place in a device's memory, and the queue that reaches it. */
typedef struct yk_remote {
    yoke_device *device;
    cl_command_queue queue;
    cl_mem memory;
    size_t offset;
} yk_remote;

yoke_status yk_upload(yk_remote to, const void *from, size_t bytes);
yoke_status yk_download(void *to, yk_remote from, size_t bytes);

/* Tries twice, which costs little beside losing the only copy. */
yoke_status yk_download_patiently(void *to, yk_remote from, size_t bytes);

/* Both places are on one device. */
yoke_status yk_copy_on_device(yk_remote to, yk_remote from, size_t bytes);

/* `pattern_size` is a power of two up to 128 that divides the offset and `bytes`. */
yoke_status yk_fill_on_device(yk_remote to, const void *pattern, size_t pattern_size, size_t bytes);

/* For a caller that goes on to wait for the queue: where that wait would report a failure, these two return
 * without waiting. */
yoke_status yk_upload_ahead(yk_remote to, const void *from, size_t bytes);
yoke_status yk_zero_ahead(yk_remote to, size_t bytes);

/* The expected time of one upload or download. */
double yk_transfer_seconds(const yoke_device *device, size_t bytes);

/* memcpy, on several threads where that pays. */
void yk_copy_on_host(yoke_manager *manager, void *to, const void *from, size_t bytes);

#endif
