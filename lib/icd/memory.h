/* Buffers and sub-buffers. A buffer is a stretched one whose rows are bytes, and a sub-buffer is some of
 * those. */
#ifndef YK_ICD_MEMORY_H
#define YK_ICD_MEMORY_H

#include "icd/types.h"

/* Checks the handles of a command on `mem`, and that its flags allow what the host does: yoke_access bits, or
 * 0. */
cl_int yk_check_mem_on(cl_command_queue queue, cl_mem mem, unsigned host_access);

/* Whether `mem` has those bytes, and they are not none. */
static inline bool yk_mem_has(cl_mem mem, size_t offset, size_t size)
{
    return size > 0 && offset <= yk_span_size(mem->bytes) && size <= yk_span_size(mem->bytes) - offset;
}

/* Where they lie in its buffer. */
static inline yk_span yk_mem_span(cl_mem mem, size_t offset, size_t size)
{
    return (yk_span){mem->bytes.begin + offset, mem->bytes.begin + offset + size};
}

#endif
