/* Single operations on a device's own queue, which wait, count their bytes and trace them. Call these under
 * the manager's lock. */
#ifndef YK_DIRECT_TRANSFER_H
#define YK_DIRECT_TRANSFER_H

#include "stream/transfer.h"

yoke_status yk_upload(yk_remote to, const void *from, size_t bytes);
yoke_status yk_download(void *to, yk_remote from, size_t bytes);

/* Counts and traces a transfer that began at `start` and has just ended. */
void yk_note_transfer(yoke_device *device, yk_direction direction, double start, size_t bytes);

/* Both places are on one device. */
yoke_status yk_copy_on_device(yk_remote to, yk_remote from, size_t bytes);

/* `pattern_size` is a power of two up to 128 that divides the offset and `bytes`. */
yoke_status yk_fill_on_device(yk_remote to, const void *pattern, size_t pattern_size, size_t bytes);

#endif
