/* Buffers: rows of equal size, zero until written. Yoke knows which rows are current where and moves only
 * those that a run or a read lacks. Every call here sees the effect of all runs queued before it.
 *
 * Rows beyond the buffer's end, and a buffer that is mapped, give YOKE_ERROR_ARGUMENT. A call that needs the
 * contents of rows gives YOKE_ERROR_LOST if a device has failed with their only copy, and the error of a
 * queued run that was to write them but could not begin. Writing or clearing lost rows makes them good again.
 */
#ifndef YOKE_BUFFER_H
#define YOKE_BUFFER_H

#include <yoke/status.h>
#include <yoke/types.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A cloned buffer is whole on each device that uses it: for tables that all items read, and for merges.
 * YOKE_ERROR_MEMORY if no device can hold it, and YOKE_ERROR_ARGUMENT if `row_size` is 0. */
yoke_status yoke_cloned_create(yoke_manager *manager, size_t rows, size_t row_size, yoke_buffer **out);

/* A stretched buffer is the usual kind: a device holds only what its items touch, so it may be larger than
 * all devices together. YOKE_ERROR_MEMORY if it is larger than they and the host. */
yoke_status yoke_stretched_create(yoke_manager *manager, size_t rows, size_t row_size, yoke_buffer **out);

/* Buffers whose rows are the caller's `array`, which must outlive them. Runs take buffers to be apart, so
 * to use the same bytes in two places, pass one buffer twice. The array is current whenever no work
 * is queued, and may be changed then. CPU devices work in it directly, unless it is less aligned than a
 * kernel's pointer type. Any other device copies its rows in and out at every run, so data that many runs
 * reuse is faster in an ordinary buffer. */
yoke_status yoke_cloned_wrap(yoke_manager *manager, size_t rows, size_t row_size, void *array,
                             yoke_buffer **out);
yoke_status yoke_stretched_wrap(yoke_manager *manager, size_t rows, size_t row_size, void *array,
                                yoke_buffer **out);

/* Waits for the queued work that uses the buffer, and frees it. */
void yoke_buffer_destroy(yoke_buffer *buffer);

/* The shape that it was made with or resized to; 0 for NULL. */
size_t yoke_buffer_rows(const yoke_buffer *buffer);
size_t yoke_buffer_row_size(const yoke_buffer *buffer);

/* Copy rows from and to the caller's memory, and are done with that when they return. */
yoke_status yoke_buffer_write(yoke_buffer *buffer, size_t first_row, size_t rows, const void *from);
yoke_status yoke_buffer_read(yoke_buffer *buffer, size_t first_row, size_t rows, void *to);

/* Makes rows zero again. It moves no data. */
yoke_status yoke_buffer_clear(yoke_buffer *buffer, size_t first_row, size_t rows);

/* Copies rows between two buffers of one manager and one row size, or within a buffer as memmove does. Rows
 * that lie on a device are copied there. */
yoke_status yoke_buffer_copy(yoke_buffer *to, size_t to_row, yoke_buffer *from, size_t from_row, size_t rows);

/* Keeps the first rows; new rows are zero. It fails as creating one of that size does, and then changes
 * nothing. A wrapped buffer cannot be resized. */
yoke_status yoke_buffer_resize(yoke_buffer *buffer, size_t rows);

typedef enum yoke_access {
    YOKE_READ = 1,
    YOKE_WRITE = 2, /* the caller writes every mapped row; what they hold at first is unspecified */
    YOKE_READ_WRITE = 3
} yoke_access;

/* Lends rows in host memory, pinned where a device copies faster from that. Until yoke_buffer_unmap the
 * buffer takes part in no other call, except yoke_buffer_destroy. */
yoke_status yoke_buffer_map(yoke_buffer *buffer, size_t first_row, size_t rows, yoke_access access,
                            void **out);

/* Gives the rows back. YOKE_ERROR_ARGUMENT if the buffer is not mapped. */
yoke_status yoke_buffer_unmap(yoke_buffer *buffer);

/* Moves rows ahead of need: prefetch to the devices expected to use them, as far as they fit, and fetch to
 * the host. Neither changes a result. The _async forms return at once; see yoke_wait. */
yoke_status yoke_buffer_prefetch(yoke_buffer *buffer, size_t first_row, size_t rows);
yoke_status yoke_buffer_prefetch_async(yoke_buffer *buffer, size_t first_row, size_t rows);
yoke_status yoke_buffer_fetch(yoke_buffer *buffer, size_t first_row, size_t rows);
yoke_status yoke_buffer_fetch_async(yoke_buffer *buffer, size_t first_row, size_t rows);

#ifdef __cplusplus
}
#endif

#endif
