/* Small things that both clients use. */
#ifndef TOOLS_BASICS_H
#define TOOLS_BASICS_H

#include <time.h>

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

#endif
