/* Failing and counting host allocations. The linker's --wrap sends Yoke's calls here, and not those of shared
 * libraries such as drivers. */
#ifndef TESTS_DRIVER_HEAP_H
#define TESTS_DRIVER_HEAP_H

#include <stdbool.h>
#include <stddef.h>

/* Fails the n-th allocation, mapping or thread start from now on, counting from 0; if `persistent`, also all
 * after it. */
void heap_arm(size_t n, bool persistent);

/* The name of the first call that was failed, or NULL. */
const char *heap_disarm(void);

/* Allocations and mappings that have not been freed. */
size_t heap_live_blocks(void);

#endif
