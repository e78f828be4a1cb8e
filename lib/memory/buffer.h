/* Making, checking and reshaping buffers. */
#ifndef YK_MEMORY_BUFFER_H
#define YK_MEMORY_BUFFER_H

#include "memory/types.h"

/* A buffer for an attachment of the manager. Destroy it with yoke_buffer_destroy. */
yoke_status yk_buffer_create_internal(yoke_manager *manager, bool stretched, size_t rows, size_t row_size,
                                      yoke_buffer **out);

/* A stretched buffer of bytes whose host copy is `array`, which must outlive it. Unlike a wrapped array, that
 * is current only where it is lent or fetched, so devices keep their copies between runs. */
yoke_status yk_buffer_create_over(yoke_manager *manager, size_t size, void *array, yoke_buffer **out);

/* In bytes. */
size_t yk_largest_stretched(const yoke_manager *manager);

/* Exchanges the contents of two buffers of one shape, neither wrapped, that no command in flight touches. */
void yk_buffer_swap(yoke_buffer *a, yoke_buffer *b);

void yk_buffer_set_rows(yoke_buffer *buffer, size_t rows);
void yk_buffer_set_mapped(yoke_buffer *buffer, bool mapped);

/* From now on no device works in the borrowed array itself. No command in flight may touch it. */
void yk_buffer_set_misaligned(yoke_buffer *buffer);

/* Fails for NULL or a mapped buffer. */
yoke_status yk_buffer_check_usable(const yoke_buffer *buffer);

/* The same, and for rows out of bounds. */
yoke_status yk_buffer_check_rows(const yoke_buffer *buffer, size_t first_row, size_t rows);

/* Fails if the manager cannot hold a buffer of this shape. */
yoke_status yk_buffer_check_shape(const yoke_manager *manager, bool stretched, size_t rows, size_t row_size);

/* Takes the manager's lock if the buffer is usable and has these rows. */
yoke_status yk_buffer_enter(yoke_buffer *buffer, size_t first_row, size_t rows);

/* Gives it up again, and returns `status`. */
yoke_status yk_buffer_leave(yoke_buffer *buffer, yoke_status status);

#endif
