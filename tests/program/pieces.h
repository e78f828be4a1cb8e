/* Launches on one device with memory of the test's own, below the run layer. */
#ifndef TESTS_PROGRAM_PIECES_H
#define TESTS_PROGRAM_PIECES_H

#include "program/launch.h"
#include "support/support.h"

/* Argument 0 is a buffer: `bytes` at `data`, which are those from `origin` on of the whole. */
typedef struct piece {
    yoke_range range;
    yk_span items;
    void *data;
    size_t bytes, origin;
    yoke_arg more[8]; /* further buffers are bound like the first */
    size_t more_count;
    size_t offset[3];
} piece;

typedef struct launched {
    size_t parts;
    bool cold;
} launched;

/* `out` may be NULL. */
yoke_status launch_piece(yoke_kernel *kernel, size_t device, const piece *work, launched *out);

/* What a kernel `void k(__global int *out)` writes to out[get_global_id(0)] as its only item. */
int result_on(yoke_kernel *kernel, size_t device, bool shifted);

/* The same for a new kernel, on the first device. */
int result_of(yoke_manager *manager, const char *source, const char *options);

/* Declares `k`, which writes `value`. */
#define WRITES(value) "__kernel void k(__global int *out) { out[get_global_id(0)] = " value "; }"

#endif
