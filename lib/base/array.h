/* Arrays that grow. */
#ifndef YK_BASE_ARRAY_H
#define YK_BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

/* Out of line, for yk_reserve. */
bool yk_grow(void *array, size_t *capacity, size_t count, size_t size);

/* Gives the array whose pointer is at `array` room for `count` elements of `size` bytes. False, with nothing
 * changed, if memory runs out. */
static inline bool yk_reserve(void *array, size_t *capacity, size_t count, size_t size)
{
    return count <= *capacity || yk_grow(array, capacity, count, size);
}

#define YK_RESERVE(array, capacity, count) yk_reserve((void *)&(array), &(capacity), count, sizeof *(array))

#endif
