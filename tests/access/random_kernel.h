/* Random kernels that end soon, whatever their arguments. They may race, and may leave their buffers. */
#ifndef TESTS_ACCESS_RANDOM_KERNEL_H
#define TESTS_ACCESS_RANDOM_KERNEL_H

#include <stdint.h>
#include <stdio.h>

enum {
    INDEX_COUNT = 64 /* the ints in `index` */
};

/* It goes before the kernels. */
extern const char random_kernel_prelude[];

/* Prints, on one line: kernel void k<number>(global int *a, *b, *c, *index, int n, uint m, long p) */
void print_random_kernel(uint64_t *seed, unsigned number, FILE *stream);

#endif
