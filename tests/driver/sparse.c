#include "driver/sparse.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

__typeof__(mmap) __real_mmap;

cl_mem sparse_create(cl_context context, size_t size, char **pages, cl_int *code)
{
    *pages =
        __real_mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (*pages == MAP_FAILED)
        abort();
    madvise(*pages, size, MADV_NOHUGEPAGE);
    return REAL(clCreateBuffer)(context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, (size_t)getpagesize(),
                                *pages, code);
}

char *sparse_bytes(cl_command_queue queue, cl_mem buffer, size_t offset, size_t size)
{
    object known = object_get(__func__, buffer);
    if (!known.pages)
        return NULL;
    if (offset > known.bytes || size > known.bytes - offset)
        abort();
    REAL(clFinish)(queue);
    return known.pages + offset;
}

static void zero(char *to, size_t size)
{
    size_t page = (size_t)getpagesize();
    size_t head = -(uintptr_t)to % page;
    if (size < head + page) {
        memset(to, 0, size);
        return;
    }
    size_t body = (size - head) / page * page;
    memset(to, 0, head);
    madvise(to + head, body, MADV_DONTNEED);
    memset(to + head + body, 0, size - head - body);
}

void sparse_fill(char *to, const void *pattern, size_t pattern_size, size_t size)
{
    static const char zeros[128];
    if (memcmp(pattern, zeros, pattern_size) == 0) {
        zero(to, size);
        return;
    }
    for (size_t at = 0; at < size; at += pattern_size)
        memcpy(to + at, pattern, pattern_size);
}
