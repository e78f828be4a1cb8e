/* Prints the simulated figures: `figures [PATTERN [SEED]]`, for the scenarios that match a shell pattern. */
#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>

#include "simulator/scenarios.h"

int main(int argc, char **argv)
{
    const char *pattern = argc > 1 ? argv[1] : "*";
    uint64_t seed = argc > 2 ? strtoull(argv[2], NULL, 10) : 1;
    int status = EXIT_SUCCESS;
    puts("Simulated. A step on the best device alone, and the speed-up over that with all devices:\n"
         "  alone, ms  first step  early on  second process  whole loop");
    for (const sim_scenario *it = sim_scenarios; it < sim_scenarios + sim_scenario_count; it++) {
        if (fnmatch(pattern, it->name, 0) != 0)
            continue;
        sim_figures figures = sim_measure(it, seed);
        const sim_times *alone = &figures.alone;
        const sim_times *first = &figures.together[0];
        printf("%11.4f %11.3f %9.3f %15.3f %11.3f  %s", alone->step * 1e3, alone->first / first->first,
               alone->step / first->step, alone->step / figures.together[1].step, alone->total / first->total,
               it->name);
        const char *miss = sim_miss(it, &figures);
        if (miss) {
            printf(" (MISSED: %s)", miss);
            status = EXIT_FAILURE;
        }
        putchar('\n');
    }
    return status;
}
