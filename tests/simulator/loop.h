/* Loops as programs write them, on the public API. */
#ifndef TESTS_SIMULATOR_LOOP_H
#define TESTS_SIMULATOR_LOOP_H

#include "simulator/machine.h"

typedef enum sim_pattern {
    SIM_MAP,     /* y[i] changes by x[i] */
    SIM_STENCIL, /* from x to y with a halo of one row, and then the two change places */
    SIM_MERGE,   /* as k-means: write 4 KiB, run with a merge into 4 KiB, read those */
    SIM_SEESAW   /* as SIM_MAP, but the slope of the cost changes its sign at each step */
} sim_pattern;

typedef enum sim_placement {
    SIM_RESIDENT,  /* x is written once */
    SIM_ZERO,      /* not even that */
    SIM_WRAPPED,   /* x and y are the program's arrays */
    SIM_REWRITTEN, /* each step writes x and reads y */
    SIM_MAPPED     /* before each step, x is changed in the host's memory */
} sim_placement;

typedef struct sim_loop {
    sim_pattern pattern;
    sim_placement placement;
    size_t items, row_size;
    sim_cost costs[2]; /* of the kernels of a step; the second may be all zero */
    bool queued;       /* the program waits only after every few steps */
    size_t steps;
    void (*event)(sim_cost *costs); /* what happens after a fifth of the steps, or NULL */
} sim_loop;

typedef struct sim_times {
    double first; /* step */
    double step;  /* the mean, from early on */
    double total;
    double longest_gpu_launch;
} sim_times;

/* In a first process, early is after 0.3 s or half of the steps, and in a second after two steps; but it is
 * no sooner than five steps after an event. */
sim_times sim_run(const sim_machine *machine, const sim_loop *loop, uint64_t seed, bool second);

#endif
