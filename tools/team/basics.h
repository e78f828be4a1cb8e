/* Small things that all parts of the two programs use. */
#ifndef TOOLS_BASICS_H
#define TOOLS_BASICS_H

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include <yoke/yoke.h>

#define LENGTH(array) (sizeof(array) / sizeof *(array))

/* Returns a failure to the caller. For functions that own nothing: whatever they make belongs to an object
 * that the caller destroys. */
#define TRY(call)                                                                                            \
    do {                                                                                                     \
        yoke_status tried = (call);                                                                          \
        if (tried)                                                                                           \
            return tried;                                                                                    \
    } while (0)

static inline yoke_status out_of_memory(void)
{
    yoke_set_error(YOKE_ERROR_MEMORY, "out of memory");
    return YOKE_ERROR_MEMORY;
}

static inline size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t larger(size_t a, size_t b)
{
    return a > b ? a : b;
}

/* Share `index` of `count` nearly equal ones. */
static inline yoke_segment even_share(yoke_segment whole, size_t index, size_t count)
{
    size_t each = whole.count / count;
    size_t left = whole.count % count;
    return (yoke_segment){whole.first + index * each + smaller(index, left), each + (index < left)};
}

static inline double host_memory(void)
{
    return (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
}

/* Makes `rows` rows of `columns` zeros, to be freed with free(). */
static inline yoke_status doubles_create(size_t rows, size_t columns, double **out)
{
    *out = NULL;
    if ((double)rows * (double)columns * sizeof(double) < host_memory())
        *out = calloc(rows * columns + 1, sizeof(double));
    if (!*out)
        return out_of_memory();
    return YOKE_OK;
}

static inline double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

/* The next number in [0, 1) of the sequence that `state` seeds: a 64-bit linear congruential generator. */
static inline double uniform(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (double)(((*state ^ *state >> 32) * 0x9e3779b97f4a7c15U) >> 11) * 0x1p-53;
}

/* A state for `uniform` that belongs to one row, so that rows can be made in any order. */
static inline uint64_t row_state(uint64_t seed, size_t row)
{
    uint64_t state = row;
    state = seed + (uint64_t)(uniform(&state) * 0x1p64);
    return (uint64_t)(uniform(&state) * 0x1p64);
}

#endif
