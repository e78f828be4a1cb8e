/* Buffers of any size that take memory only where they are not zero. The real driver is given the first page
 * of a mapping to work in, from which its kernels reach the rest; transfers, copies and fills are done here.
 */
#ifndef TESTS_DRIVER_SPARSE_H
#define TESTS_DRIVER_SPARSE_H

#include "driver/state.h"

/* Also sets `pages`, which stay mapped until the process ends. */
cl_mem sparse_create(cl_context context, size_t size, char **pages, cl_int *code);

/* Where these bytes of a sparse buffer lie, once the queue's commands are done. NULL for any other buffer. */
char *sparse_bytes(cl_command_queue queue, cl_mem buffer, size_t offset, size_t size);

void sparse_fill(char *to, const void *pattern, size_t pattern_size, size_t size);

#endif
