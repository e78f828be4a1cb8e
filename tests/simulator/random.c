/* Scenarios that nobody has tuned the policy for. */
#include <math.h>
#include <stdio.h>

#include "simulator/scenarios.h"

static const double LOOP_SECONDS = 3;

static double between(uint64_t *seed, double low, double high)
{
    return low * pow(high / low, sim_uniform(seed));
}

static size_t below(uint64_t *seed, size_t limit)
{
    return (size_t)(sim_uniform(seed) * (double)limit);
}

/* The first GPU is the fastest. Compiling is left to the named scenarios, as a loop of any length may end
 * just after it. */
static sim_machine random_machine(uint64_t *seed)
{
    size_t gpus = (size_t)1 << below(seed, 4);
    sim_machine machine = {.count = gpus, .compiled = true};
    bool unlike = below(seed, 2);
    for (size_t i = 1; unlike && i < gpus; i++)
        machine.devices[i].slowness = between(seed, 1, 10);
    if (gpus == 1 || below(seed, 2))
        machine.devices[machine.count++].cpu = true;
    return machine;
}

static sim_loop random_loop(uint64_t *seed)
{
    static const sim_placement placements[] = {SIM_RESIDENT, SIM_RESIDENT, SIM_WRAPPED, SIM_REWRITTEN,
                                               SIM_MAPPED};
    sim_loop loop = {.pattern = (sim_pattern)below(seed, 3), .placement = placements[below(seed, 5)]};
    loop.queued = below(seed, 2);
    loop.row_size = loop.pattern == SIM_STENCIL ? 4096 : 4;
    loop.items = (size_t)between(seed, 1 << 16, 1 << 28) / loop.row_size;
    double operations = between(seed, 1, 1e4) * (double)loop.row_size / 4;
    double bytes = 3 * (double)loop.row_size;
    double gpu_seconds = operations / 16e12;
    loop.costs[0] = (sim_cost){gpu_seconds, gpu_seconds * between(seed, 300, 10000), bytes, 0, 0, 0};
    double item_seconds = gpu_seconds + bytes / (loop.placement == SIM_RESIDENT ? 3e12 : 3e10);
    loop.steps = (size_t)fmin(fmax(LOOP_SECONDS / (item_seconds * (double)loop.items), 100), 4000);
    return loop;
}

const sim_scenario *sim_random_scenario(uint64_t seed)
{
    static const char *const patterns[] = {"map", "stencil", "merge"};
    static const char *const placements[] = {"resident", "zero", "wrapped", "rewritten", "mapped"};
    static sim_scenario scenario;
    static sim_machine machine;
    static char name[160];
    uint64_t state = seed * 0x9e3779b97f4a7c15U;
    machine = random_machine(&state);
    scenario = (sim_scenario){name, &machine, random_loop(&state), 0, 0};
    const sim_loop *loop = &scenario.loop;
    bool has_cpu = machine.devices[machine.count - 1].cpu;
    snprintf(name, sizeof name, "random %llu: %zu GPUs%s, %s on %zu KiB, %s%s", (unsigned long long)seed,
             machine.count - has_cpu, has_cpu ? " and CPU" : "", patterns[loop->pattern],
             loop->items * loop->row_size >> 10, placements[loop->placement], loop->queued ? ", queued" : "");
    return &scenario;
}
