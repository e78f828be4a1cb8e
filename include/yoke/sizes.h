/* Arithmetic on sizes, defined for every argument. A result that does not fit a size_t is SIZE_MAX, which no
 * allocation accepts and which stays SIZE_MAX through the helpers that round up. A divisor, multiple or
 * alignment of 0 counts as 1. */
#ifndef YOKE_SIZES_H
#define YOKE_SIZES_H

#include <limits.h>

#include <yoke/types.h>

#ifdef __cplusplus
extern "C" {
#endif

static inline size_t yoke_divide_up(size_t n, size_t divisor)
{
    return divisor ? n / divisor + (n % divisor != 0) : n;
}

/* The least multiple of `multiple` that is not below n. */
static inline size_t yoke_round_up(size_t n, size_t multiple)
{
    size_t lacking = multiple && n % multiple ? multiple - n % multiple : 0;
    return lacking > SIZE_MAX - n ? SIZE_MAX : n + lacking;
}

static inline bool yoke_is_power_of_two(size_t n)
{
    return n != 0 && (n & (n - 1)) == 0;
}

/* Rounded down; 0 for 0. */
static inline unsigned yoke_log2(size_t n)
{
    unsigned log = 0;
    for (unsigned step = sizeof n * CHAR_BIT / 2; step > 0; step /= 2)
        if (n >> (log + step))
            log += step;
    return log;
}

/* The greatest power of two that is not above n; 0 for 0. */
static inline size_t yoke_previous_power_of_two(size_t n)
{
    size_t one = n != 0;
    return one << yoke_log2(n);
}

/* The least power of two that is not below n. */
static inline size_t yoke_next_power_of_two(size_t n)
{
    if (n <= 1)
        return 1;
    return n - 1 > SIZE_MAX / 2 ? SIZE_MAX : 2 * yoke_previous_power_of_two(n - 1);
}

/* Any base to the power of 0 is 1. */
static inline size_t yoke_power(size_t base, unsigned exponent)
{
    size_t result = 1;
    if (base <= 1)
        return exponent ? base : 1;
    for (; exponent > 0; exponent--) {
        if (result > SIZE_MAX / base)
            return SIZE_MAX;
        result *= base;
    }
    return result;
}

/* Bits count from 0; those past the last are clear. */
static inline bool yoke_bit_is_set(uint64_t bits, unsigned bit)
{
    return bit < 64 && (bits >> bit & 1) != 0;
}

/* The least number of elements, from `count` up, that fills a multiple of `alignment` bytes: a padded row. */
static inline size_t yoke_aligned_count(size_t count, size_t element_size, size_t alignment)
{
    size_t common = alignment ? alignment : 1;
    for (size_t other = element_size; other != 0;) {
        size_t remainder = common % other;
        common = other;
        other = remainder;
    }
    return yoke_round_up(count, alignment / common);
}

/* The bytes of one allocation that holds `count` arrays of the given sizes, each padded to `alignment`.
 * Unless it is NULL, `offsets` receives where each starts. */
static inline size_t yoke_aligned_total(const size_t *sizes, size_t count, size_t alignment, size_t *offsets)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++) {
        size_t padded = yoke_round_up(sizes[i], alignment);
        if (offsets)
            offsets[i] = total;
        total = padded > SIZE_MAX - total ? SIZE_MAX : total + padded;
    }
    return total;
}

typedef struct yoke_blocks {
    size_t blocks, threads;
} yoke_blocks;

/* Blocks of `max_threads` that cover `items`, or for fewer items one block of the next power of two, at most
 * `max_threads`. No items take no block. */
static inline yoke_blocks yoke_blocks_for(size_t items, size_t max_threads)
{
    yoke_blocks result;
    size_t most = max_threads ? max_threads : 1;
    size_t enough = yoke_next_power_of_two(items);
    result.threads = enough < most ? enough : most;
    result.blocks = yoke_divide_up(items, result.threads);
    return result;
}

#ifdef __cplusplus
}
#endif

#endif
