/* The steps of the group `several`, which Yoke and hand-written OpenCL both carry out. */
#ifndef BENCH_SEVERAL_H
#define BENCH_SEVERAL_H

#include "raw.h"

enum {
    MOST_QUEUES = 8,
    GRID_WIDTH = 1024,
    BINS = 1024
};

typedef enum step_kind {
    WAITED,   /* adds 1 to each value, and waits */
    QUEUED,   /* the same without waiting */
    HALO,     /* a stencil from one grid to the other */
    MERGED,   /* writes BINS limits, counts the values that reach theirs, and reads the counts */
    GATHERED, /* each value comes from anywhere in what the step before wrote */
    STEP_KINDS
} step_kind;

typedef struct job {
    step_kind kind;
    size_t steps; /* in a batch; even, so that a batch ends in the array in which it began */
    size_t items;
    const char *source, *kernel;
    const cl_uint *values; /* one for each item; the first BINS are also the limits */
    const raw_device *queues;
    size_t queue_count;
} job;

typedef struct by_hand by_hand;

by_hand *by_hand_open(const job *work);
void by_hand_close(by_hand *self);

/* Puts the job's values in place. */
void by_hand_load(by_hand *self);

/* Does a batch of steps and waits for them. */
void by_hand_run(void *context);

/* The values, or for MERGED the counts. */
void by_hand_read(by_hand *self, cl_uint *result);

#endif
