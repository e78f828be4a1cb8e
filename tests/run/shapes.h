/* Seeded runs of undeclared kernels of many shapes, against one device through raw OpenCL. */
#ifndef TESTS_RUN_SHAPES_H
#define TESTS_RUN_SHAPES_H

#include "support/support.h"

/* Device keys for a budget of two of the buffers and a little more, and for less than one. */
#define HOLDS_A_RUN "\"MEMORY_BUDGET\": 560000"
#define HOLDS_A_PART "\"MEMORY_BUDGET\": 150000"

/* With `is_tight`, a shape whose items reach across a buffer may be refused for lack of memory. */
void play_shapes(yoke_manager *manager, uint64_t seed, bool is_tight);

#endif
