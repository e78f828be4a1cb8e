/* Prints the simulated figures. `figures [PATTERN [SEED]]` runs the scenarios whose names match a shell
 * pattern, and `figures random FIRST LAST` the random ones with those seeds. */
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "simulator/scenarios.h"

/* False if it misses a bound. */
static bool print_scenario(const sim_scenario *scenario, uint64_t seed)
{
    sim_figures figures = sim_measure(scenario, seed);
    const sim_times *alone = &figures.alone;
    const sim_times *first = &figures.together[0];
    printf("%11.4f %11.3f %9.3f %15.3f %11.3f  %s", alone->step * 1e3, alone->first / first->first,
           alone->step / first->step, alone->step / figures.together[1].step, alone->total / first->total,
           scenario->name);
    const char *miss = sim_miss(scenario, &figures);
    if (miss)
        printf(" (MISSED: %s)", miss);
    putchar('\n');
    return !miss;
}

int main(int argc, char **argv)
{
    const char *pattern = argc > 1 ? argv[1] : "*";
    uint64_t seed = argc > 2 ? strtoull(argv[2], NULL, 10) : 1;
    uint64_t last_seed = argc > 3 ? strtoull(argv[3], NULL, 10) : seed;
    bool met = true;
    puts("Simulated. A step on the best device alone, and the speed-up over that with all devices:\n"
         "  alone, ms  first step  early on  second process  whole loop");
    for (size_t i = 0; i < sim_scenario_count; i++)
        if (fnmatch(pattern, sim_scenarios[i].name, 0) == 0)
            met &= print_scenario(&sim_scenarios[i], seed);
    for (; strcmp(pattern, "random") == 0 && seed <= last_seed; seed++)
        met &= print_scenario(sim_random_scenario(seed), seed);
    return met ? EXIT_SUCCESS : EXIT_FAILURE;
}
