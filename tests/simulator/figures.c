/* Prints the simulated figures. `figures [PATTERN [SEED]]` runs the scenarios whose names match a shell
 * pattern, `figures random FIRST LAST` the random ones with those seeds, and `figures sorts` the sorts. */
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "simulator/scenarios.h"
#include "simulator/sorting.h"

/* Ends the line. These return false if a bound is missed. */
static bool print_miss(const char *miss)
{
    if (miss)
        printf(" (MISSED: %s)", miss);
    putchar('\n');
    return !miss;
}

static bool print_scenario(const sim_scenario *scenario, uint64_t seed)
{
    sim_figures figures = sim_measure(scenario, seed);
    const sim_times *alone = &figures.alone;
    const sim_times *first = &figures.together[0];
    printf("%11.4f %11.3f %9.3f %15.3f %11.3f  %s", alone->step * 1e3, alone->first / first->first,
           alone->step / first->step, alone->step / figures.together[1].step, alone->total / first->total,
           scenario->name);
    return print_miss(sim_miss(scenario, &figures));
}

static bool print_sorts(void)
{
    bool met = true;
    puts("Simulated, in ms. A sort on one GPU and on those that Yoke chooses, each also with the next run:\n"
         "    one GPU  with a run     chosen  with a run  all-to-all");
    for (const sim_sorting *it = sim_sortings; it < sim_sortings + sim_sorting_count; it++) {
        sim_sort_figures figures = sim_measure_sort(it);
        printf("%11.3f %11.3f %10.3f %11.3f %11.3f  %s", figures.alone.sort * 1e3,
               figures.alone.with_run * 1e3, figures.chosen.sort * 1e3, figures.chosen.with_run * 1e3,
               figures.links * 1e3, it->name);
        met &= print_miss(sim_sort_miss(it, &figures));
    }
    return met;
}

int main(int argc, char **argv)
{
    const char *pattern = argc > 1 ? argv[1] : "*";
    uint64_t seed = argc > 2 ? strtoull(argv[2], NULL, 10) : 1;
    uint64_t last_seed = argc > 3 ? strtoull(argv[3], NULL, 10) : seed;
    if (strcmp(pattern, "sorts") == 0)
        return print_sorts() ? EXIT_SUCCESS : EXIT_FAILURE;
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
