#include "driver/heap.h"

#include <errno.h>
#include <pthread.h>
#include <search.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define WRAPPED(name) __typeof__(name) __real_##name, __wrap_##name

WRAPPED(malloc);
WRAPPED(calloc);
WRAPPED(realloc);
WRAPPED(reallocarray);
WRAPPED(aligned_alloc);
WRAPPED(posix_memalign);
WRAPPED(strdup);
WRAPPED(strndup);
WRAPPED(asprintf);
WRAPPED(vasprintf);
WRAPPED(free);
WRAPPED(mmap);
WRAPPED(munmap);
WRAPPED(open_memstream);
WRAPPED(pthread_create);

typedef struct block {
    uintptr_t address;
    size_t bytes;
} block;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards all below */
static void *blocks;
static size_t live_blocks;

static struct {
    bool armed, persistent;
    size_t calls_to_pass;
    const char *struck;
} plan;

void heap_arm(size_t n, bool persistent)
{
    pthread_mutex_lock(&lock);
    plan.armed = true;
    plan.persistent = persistent;
    plan.calls_to_pass = n;
    plan.struck = NULL;
    pthread_mutex_unlock(&lock);
}

const char *heap_disarm(void)
{
    pthread_mutex_lock(&lock);
    plan.armed = false;
    const char *struck = plan.struck;
    pthread_mutex_unlock(&lock);
    return struck;
}

size_t heap_live_blocks(void)
{
    pthread_mutex_lock(&lock);
    size_t count = live_blocks;
    pthread_mutex_unlock(&lock);
    return count;
}

static bool fails(const char *call)
{
    pthread_mutex_lock(&lock);
    bool strikes = plan.armed && (plan.struck ? plan.persistent : plan.calls_to_pass-- == 0);
    if (strikes && !plan.struck)
        plan.struck = call;
    pthread_mutex_unlock(&lock);
    if (strikes)
        errno = ENOMEM;
    return strikes;
}

static int by_address(const void *a, const void *b)
{
    uintptr_t left = ((const block *)a)->address;
    uintptr_t right = ((const block *)b)->address;
    return (left > right) - (left < right);
}

/* The block's size; 0 if it did not come from here, as getline's and realpath's do not. */
static size_t forget(const void *address)
{
    pthread_mutex_lock(&lock);
    block **found = tfind(&(block){.address = (uintptr_t)address}, &blocks, by_address);
    block *known = found ? *found : NULL;
    size_t bytes = known ? known->bytes : 0;
    if (known) {
        tdelete(known, &blocks, by_address);
        live_blocks--;
    }
    pthread_mutex_unlock(&lock);
    __real_free(known);
    return bytes;
}

static void *remember(void *address, size_t bytes)
{
    if (!address)
        return NULL;
    forget(address); /* a shared library may have freed an earlier block at this address */
    block *made = __real_malloc(sizeof *made);
    if (!made)
        abort();
    *made = (block){(uintptr_t)address, bytes};
    pthread_mutex_lock(&lock);
    if (!tsearch(made, &blocks, by_address))
        abort();
    live_blocks++;
    pthread_mutex_unlock(&lock);
    return address;
}

void *__wrap_malloc(size_t bytes)
{
    return fails("malloc") ? NULL : remember(__real_malloc(bytes), bytes);
}

void *__wrap_calloc(size_t count, size_t size)
{
    return fails("calloc") ? NULL : remember(__real_calloc(count, size), count * size);
}

void *__wrap_realloc(void *old, size_t bytes)
{
    if (fails("realloc"))
        return NULL;
    size_t old_bytes = forget(old);
    void *moved = __real_realloc(old, bytes);
    if (!moved && bytes)
        remember(old, old_bytes);
    return remember(moved, bytes);
}

void *__wrap_reallocarray(void *old, size_t count, size_t size)
{
    size_t bytes;
    return __builtin_mul_overflow(count, size, &bytes) ? NULL : __wrap_realloc(old, bytes);
}

void *__wrap_aligned_alloc(size_t alignment, size_t bytes)
{
    return fails("aligned_alloc") ? NULL : remember(__real_aligned_alloc(alignment, bytes), bytes);
}

int __wrap_posix_memalign(void **out, size_t alignment, size_t bytes)
{
    int error = fails("posix_memalign") ? ENOMEM : __real_posix_memalign(out, alignment, bytes);
    if (!error)
        remember(*out, bytes);
    return error;
}

char *__wrap_strdup(const char *text)
{
    return fails("strdup") ? NULL : remember(__real_strdup(text), strlen(text) + 1);
}

char *__wrap_strndup(const char *text, size_t limit)
{
    return fails("strndup") ? NULL : remember(__real_strndup(text, limit), strnlen(text, limit) + 1);
}

int __wrap_vasprintf(char **out, const char *format, va_list values)
{
    int length = fails("asprintf") ? -1 : __real_vasprintf(out, format, values);
    if (length >= 0)
        remember(*out, (size_t)length + 1);
    return length;
}

int __wrap_asprintf(char **out, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    int length = __wrap_vasprintf(out, format, values);
    va_end(values);
    return length;
}

void __wrap_free(void *address)
{
    forget(address);
    __real_free(address);
}

void *__wrap_mmap(void *hint, size_t bytes, int protection, int flags, int file, off_t offset)
{
    void *mapped = fails("mmap") ? MAP_FAILED : __real_mmap(hint, bytes, protection, flags, file, offset);
    return mapped == MAP_FAILED || (flags & MAP_FIXED) ? mapped : remember(mapped, bytes);
}

int __wrap_munmap(void *address, size_t bytes)
{
    size_t mapped = forget(address);
    if (mapped > bytes)
        remember((char *)address + bytes, mapped - bytes);
    return __real_munmap(address, bytes);
}

FILE *__wrap_open_memstream(char **text, size_t *size)
{
    return fails("open_memstream") ? NULL : __real_open_memstream(text, size);
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *),
                          void *argument)
{
    return fails("pthread_create") ? EAGAIN : __real_pthread_create(thread, attributes, start, argument);
}

/* Check may be a static library. Its own allocations never fail. */
__typeof__(malloc) __wrap_emalloc;
__typeof__(realloc) __wrap_erealloc;

void *__wrap_emalloc(size_t bytes)
{
    return __real_malloc(bytes);
}

void *__wrap_erealloc(void *old, size_t bytes)
{
    return __real_realloc(old, bytes);
}
