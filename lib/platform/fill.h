/* Filling device memory, at any offset of any allocation. */
#ifndef YK_PLATFORM_FILL_H
#define YK_PLATFORM_FILL_H

#include <CL/cl.h>

/* Takes the place of clEnqueueFillBuffer, and like it neither blocks nor keeps `pattern`. It may enqueue up
 * to three commands, each waiting for the one before; `event`, if not NULL, becomes that of the last. After a
 * failure, some of the bytes may be filled. A fill that ends at 256 GiB or later is refused. */
cl_int yk_enqueue_fill(cl_command_queue queue, cl_mem memory, const void *pattern, size_t pattern_size,
                       size_t offset, size_t bytes, cl_uint wait_count, const cl_event *wait_list,
                       cl_event *event);

#endif
