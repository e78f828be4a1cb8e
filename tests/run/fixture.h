/* Buffers of numbered words, and counters, for the tests of runs and memory. */
#ifndef TESTS_RUN_FIXTURE_H
#define TESTS_RUN_FIXTURE_H

#include "support/support.h"

/* A stretched buffer of uint32_t in which word i holds i. */
yoke_buffer *numbered_buffer(yoke_manager *manager, size_t rows, size_t words_per_row);

/* Word i holds factor * i + offset. */
void assert_words(yoke_buffer *buffer, uint32_t factor, uint32_t offset);

yoke_kernel *make_kernel(yoke_manager *manager, const char *source, const char *name);

/* The kernel "add_one", for rows of one word. */
yoke_kernel *make_add_one(yoke_manager *manager);
void add_one(yoke_kernel *kernel, yoke_buffer *buffer);

/* Splits between the first two devices. */
void split_as(yoke_manager *manager, double first, double second);

yoke_device_stats device_stats(yoke_manager *manager, size_t device);
yoke_kernel_stats kernel_stats(yoke_kernel *kernel, size_t device);

/* Summed over the devices. */
uint64_t bytes_up(yoke_manager *manager);
uint64_t bytes_down(yoke_manager *manager);

#endif
