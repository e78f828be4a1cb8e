/* The scenarios: a loop on a machine, and how fast it has to be. */
#ifndef TESTS_SIMULATOR_SCENARIOS_H
#define TESTS_SIMULATOR_SCENARIOS_H

#include "simulator/loop.h"

typedef struct sim_scenario {
    const char *name;
    const sim_machine *machine;
    sim_loop loop;
    /* Over the best device alone: */
    double least_speedup;       /* from early on, in a first and a second process; 0 for "never slower" */
    double least_first_speedup; /* of the very first step, or 0 */
} sim_scenario;

extern const sim_scenario sim_scenarios[];
extern const size_t sim_scenario_count;

/* A loop of about three seconds on a machine, all drawn from the seed. It is valid until the next call. */
const sim_scenario *sim_random_scenario(uint64_t seed);

typedef struct sim_figures {
    sim_times alone;       /* on the best device, to which no event happens unless the loop's costs change */
    sim_times together[2]; /* in a first and a second process */
} sim_figures;

sim_figures sim_measure(const sim_scenario *scenario, uint64_t seed);

/* What the figures miss, or NULL. */
const char *sim_miss(const sim_scenario *scenario, const sim_figures *figures);

#endif
