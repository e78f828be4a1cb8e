/* The library's sort of evenly spread u32 keys on a simulated machine, and how fast it has to be. */
#ifndef TESTS_SIMULATOR_SORTING_H
#define TESTS_SIMULATOR_SORTING_H

#include "simulator/machine.h"

typedef struct sim_sorting {
    const char *name;
    size_t gpus, memory; /* the latter as in a sim_device */
    unsigned key_bits;   /* there are 2 to this power of keys */
    bool on_host;        /* they lie there; else a run has dealt them out evenly */
    double least_speedup;
    double most_over_links; /* the sort's time over the links' bound; 0 for any */
} sim_sorting;

extern const sim_sorting sim_sortings[];
extern const size_t sim_sorting_count;

typedef struct sim_sort_times {
    double sort;
    double with_run; /* and with a run over the sorted keys, split as the one before */
} sim_sort_times;

typedef struct sim_sort_figures {
    sim_sort_times alone; /* with the sort held to one GPU */
    sim_sort_times chosen;
    double links; /* the least time in which each GPU can send every other its part */
} sim_sort_figures;

sim_sort_figures sim_measure_sort(const sim_sorting *sorting);

/* What the figures miss, or NULL. */
const char *sim_sort_miss(const sim_sorting *sorting, const sim_sort_figures *figures);

#endif
