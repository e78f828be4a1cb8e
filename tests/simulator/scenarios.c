#include "simulator/scenarios.h"

#include <math.h>

#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

static const double NEVER_SLOWER = 1 / 1.03;
static const double WATCHDOG_SECONDS = 0.5;

static const sim_machine gpu_and_cpu = {2, {{0}, {.cpu = true}}, false};
static const sim_machine two_gpus = {2, {{0}}, false};
static const sim_machine four_gpus = {4, {{0}}, false};
static const sim_machine eight_gpus = {8, {{0}}, false};
static const sim_machine eight_gpus_and_cpu = {9, {[8] = {.cpu = true}}, false};
static const sim_machine unlike_gpus = {4, {{0}, {.slowness = 2}, {0}, {.slowness = 4}}, false};
static const sim_machine small_gpus = {2, {{.memory = 4 * GIB}, {.memory = 4 * GIB}}, false};
static const sim_machine two_cores = {2, {{.cpu = true, .cores = 1}, {.cpu = true, .cores = 1}}, true};
static const sim_machine unlike_cores = {
    2, {{.cpu = true, .cores = 1}, {.cpu = true, .cores = 1, .slowness = 3}}, true};

/* The kernels of yoke-bench and yoke-kmeans, with costs that give the times in docs/performance.md. */
#define COMPUTE                                                                                              \
    {                                                                                                        \
        48e-12, 300e-9, 12, 2e-6, 0, 0                                                                       \
    }
#define TRIANGLE                                                                                             \
    {                                                                                                        \
        48e-12, 300e-9, 12, 2e-6, 1, 0                                                                       \
    }
#define AXPY                                                                                                 \
    {                                                                                                        \
        0, 0.2e-9, 12, 0, 0, 0                                                                               \
    }
#define HISTOGRAM                                                                                            \
    {                                                                                                        \
        0, 2.85e-9, 4, 0, 0, 0                                                                               \
    }
#define KMEANS                                                                                               \
    {                                                                                                        \
        84e-12, 32e-9, 64, 2e-6, 0, 0                                                                        \
    }
#define CHASE                                                                                                \
    {                                                                                                        \
        0, 0.54e-3, 0, 4.9e-3, 0, 0                                                                          \
    }
#define GRID_ROW(bytes)                                                                                      \
    {                                                                                                        \
        0, 0.2e-9 * (bytes), 2 * (bytes), 0, 0, 0                                                            \
    }

#define MAP(placement, items, steps, ...)                                                                    \
    {                                                                                                        \
        SIM_MAP, placement, items, 4, {__VA_ARGS__}, false, steps, NULL                                      \
    }
#define QUEUED(items, steps, event, ...)                                                                     \
    {                                                                                                        \
        SIM_MAP, SIM_RESIDENT, items, 4, {__VA_ARGS__}, true, steps, event                                   \
    }
#define WAITED(items, steps, event, ...)                                                                     \
    {                                                                                                        \
        SIM_MAP, SIM_RESIDENT, items, 4, {__VA_ARGS__}, false, steps, event                                  \
    }
#define PASS(bytes, steps)                                                                                   \
    {                                                                                                        \
        SIM_MAP, SIM_ZERO, (bytes) / 64, 64, {{0, 4e-9, 192, 0, 0, 0}}, false, steps, NULL                   \
    }
#define STENCIL(rows, bytes, queued, steps)                                                                  \
    {                                                                                                        \
        SIM_STENCIL, SIM_ZERO, rows, bytes, {GRID_ROW(bytes)}, queued, steps, NULL                           \
    }
#define MERGE(placement, items, bytes, steps, ...)                                                           \
    {                                                                                                        \
        SIM_MERGE, placement, items, bytes, {__VA_ARGS__}, false, steps, NULL                                \
    }

static void slow_down(sim_cost *costs)
{
    (void)costs;
    sim_set_slowness(1, 3);
}

static void speed_up(sim_cost *costs)
{
    (void)costs;
    sim_set_slowness(1, 1);
    sim_set_slowness(3, 1);
}

static void break_down(sim_cost *costs)
{
    (void)costs;
    sim_break(1);
}

static void get_dearer(sim_cost *costs)
{
    costs->gpu_seconds *= 1000;
    costs->core_seconds *= 1000;
}

static void get_cheaper(sim_cost *costs)
{
    costs->gpu_seconds /= 30;
    costs->core_seconds /= 30;
}

const sim_scenario sim_scenarios[] = {
    {"GPU and CPU: tiny", &gpu_and_cpu, MAP(SIM_RESIDENT, 1024, 4000, AXPY), 0, 0},
    {"GPU and CPU: tiny, queued", &gpu_and_cpu, QUEUED(1024, 4000, NULL, AXPY), 0, 0},
    {"GPU and CPU: compute-bound, 50 us", &gpu_and_cpu, MAP(SIM_RESIDENT, MIB, 4000, COMPUTE), 0, 0},
    {"GPU and CPU: compute-bound, 1.6 ms", &gpu_and_cpu, MAP(SIM_RESIDENT, 32 * MIB, 4000, COMPUTE), 0, 0},
    {"GPU and CPU: irregular, 1.6 ms", &gpu_and_cpu, MAP(SIM_RESIDENT, 32 * MIB, 4000, TRIANGLE), 0, 0},
    {"GPU and CPU: memory-bound, 1.1 ms", &gpu_and_cpu, MAP(SIM_RESIDENT, 256 * MIB, 4000, AXPY), 0, 0},
    {"GPU and CPU: stencil, 0.4 ms", &gpu_and_cpu, STENCIL(131072, 4096, false, 4000), 0, 0},
    {"GPU and CPU: merge, 0.4 ms", &gpu_and_cpu, MERGE(SIM_RESIDENT, 256 * MIB, 4, 4000, HISTOGRAM), 0, 0},
    {"GPU and CPU: 1 GiB in the host's memory", &gpu_and_cpu, MERGE(SIM_MAPPED, 256 * MIB, 4, 100, HISTOGRAM),
     1.25, 0},
    {"GPU and CPU: axpy on wrapped arrays", &gpu_and_cpu, MAP(SIM_WRAPPED, 64 * MIB, 60, AXPY), 0, 0},
    {"GPU and CPU: axpy on short wrapped arrays", &gpu_and_cpu, MAP(SIM_WRAPPED, MIB, 2000, AXPY), 0, 0},
    {"GPU and CPU: compute-bound on wrapped arrays", &gpu_and_cpu, MAP(SIM_WRAPPED, 4 * MIB, 2000, COMPUTE),
     0, 0},
    {"GPU and CPU: chasing pointers", &gpu_and_cpu, MAP(SIM_RESIDENT, 64, 200, CHASE), 0, 0},
    {"GPU and CPU: write, axpy, read", &gpu_and_cpu, MAP(SIM_REWRITTEN, 16 * MIB, 500, AXPY), 0, 0},
    {"GPU and CPU: write, axpy, read, short", &gpu_and_cpu, MAP(SIM_REWRITTEN, MIB / 4, 4000, AXPY), 0, 0},
    {"GPU and CPU: a chain of two kernels", &gpu_and_cpu, MAP(SIM_RESIDENT, 4 * MIB, 4000, AXPY, COMPUTE), 0,
     0},
    {"GPU and CPU: the kernel gets dearer",
     &gpu_and_cpu,
     {SIM_MAP, SIM_WRAPPED, 4 * MIB, 4, {{1e-13, 0.5e-9, 12, 0, 0, 0}}, false, 3000, get_dearer},
     0,
     0},
    {"GPU and CPU: 40 GiB", &gpu_and_cpu, PASS(20 * GIB, 100), 0, 0},
    {"GPU and CPU: 100 GiB", &gpu_and_cpu, PASS(50 * GIB, 20), 1.5, 0},
    {"2 cores: the dear items move",
     &two_cores,
     {SIM_SEESAW, SIM_RESIDENT, 49152, 4, {{0, 300e-9, 12, 0, 0.5, 0}}, false, 100, NULL},
     1.7,
     0},
    {"2 cores: the dear items move, 160 ms",
     &two_cores,
     {SIM_SEESAW, SIM_RESIDENT, MIB / 2, 4, {{0, 300e-9, 12, 0, 0.2, 0}}, false, 20, NULL},
     1.9,
     0},
    {"2 cores: one slows", &two_cores, WAITED(140000, 100, slow_down, COMPUTE), 1.29, 0},
    {"2 cores: 1.4 ms", &two_cores, MAP(SIM_RESIDENT, 4096, 600, COMPUTE), 1.85, 0},
    {"2 cores: 160 ms", &two_cores, MAP(SIM_RESIDENT, MIB / 2, 20, COMPUTE), 1.95, 0},
    {"unlike cores: compute-bound", &unlike_cores, MAP(SIM_RESIDENT, MIB / 2, 20, COMPUTE), 1.30, 1.28},
    {"unlike cores: irregular", &unlike_cores, MAP(SIM_RESIDENT, MIB / 2, 20, TRIANGLE), 1.30, 1.24},
    {"2 GPUs: a light and a heavy kernel", &two_gpus,
     MAP(SIM_RESIDENT, MIB, 4000, AXPY, {2e-10, 1e-6, 12, 0, 0, 0}), 1.6, 0},
    {"2 GPUs: write, compute, read", &two_gpus, MAP(SIM_REWRITTEN, 16 * MIB, 200, COMPUTE), 0, 0},
    {"2 GPUs: a little more than fits", &small_gpus, PASS(68 * MIB * 64, 20), 4, 0},
    {"8 GPUs: k-means, 8 ms", &eight_gpus, MERGE(SIM_RESIDENT, 91 * MIB, 64, 600, KMEANS), 7.2, 0},
    {"8 GPUs: stencil, 8 ms", &eight_gpus, STENCIL(178560, 65536, true, 600), 7.2, 0},
    {"8 GPUs: stencil, 8 ms, waited for", &eight_gpus, STENCIL(178560, 65536, false, 600), 7.2, 0},
    {"8 GPUs and CPU: k-means, 8 ms", &eight_gpus_and_cpu, MERGE(SIM_RESIDENT, 91 * MIB, 64, 600, KMEANS),
     7.2, 0},
    {"8 GPUs: tiny", &eight_gpus, MAP(SIM_RESIDENT, 1024, 2000, AXPY), 0, 0},
    {"8 GPUs: stencil, 25 us", &eight_gpus, STENCIL(8192, 4096, true, 2000), 0, 0},
    {"8 GPUs: stencil, 0.2 ms", &eight_gpus, STENCIL(65536, 4096, true, 2000), 1.5, 0},
    {"8 GPUs: k-means, 0.1 ms", &eight_gpus, MERGE(SIM_RESIDENT, MIB, 64, 2000, KMEANS), 0, 0},
    {"8 GPUs: chasing pointers", &eight_gpus, MAP(SIM_RESIDENT, 64, 200, CHASE), 0, 0},
    {"8 GPUs: axpy on wrapped arrays", &eight_gpus, MAP(SIM_WRAPPED, 64 * MIB, 60, AXPY), 0, 0},
    {"8 GPUs: irregular, 13 ms", &eight_gpus, WAITED(256 * MIB, 400, NULL, TRIANGLE), 5, 0},
    {"8 GPUs: a chain of two kernels", &eight_gpus, QUEUED(256 * MIB, 400, NULL, AXPY, COMPUTE), 7.2, 0},

    {"unlike GPUs: compute-bound", &unlike_gpus, WAITED(256 * MIB, 200, NULL, COMPUTE), 2.6, 0},
    {"unlike GPUs: a chain of two kernels", &unlike_gpus, QUEUED(256 * MIB, 200, NULL, AXPY, COMPUTE), 2.6,
     0},
    {"unlike GPUs: two speed up", &unlike_gpus, WAITED(256 * MIB, 400, speed_up, COMPUTE), 3.7, 0},
    {"4 GPUs: one slows", &four_gpus, WAITED(256 * MIB, 400, slow_down, COMPUTE), 3.1, 0},
    {"4 GPUs: one slows, queued", &four_gpus, QUEUED(256 * MIB, 400, slow_down, COMPUTE), 3.1, 0},
    {"4 GPUs: one slows under a heavy kernel", &four_gpus,
     WAITED(17 * MIB, 400, slow_down, {1e-9, 1e-6, 12, 0, 0, 0}), 3.1, 0},
    {"4 GPUs: one fails", &four_gpus, WAITED(256 * MIB, 400, break_down, COMPUTE), 2.8, 0},
    {"4 GPUs: the kernel gets dearer", &four_gpus, WAITED(MIB / 2, 200, get_dearer, COMPUTE), 3.7, 0},
    {"4 GPUs: the kernel gets cheaper", &four_gpus, WAITED(4 * MIB, 8000, get_cheaper, COMPUTE), 0, 0},
};

const size_t sim_scenario_count = sizeof sim_scenarios / sizeof *sim_scenarios;

/* A CPU has the cores that it has beside the GPUs. Of the GPUs, the first is as good as any. */
static sim_times best_alone(const sim_scenario *scenario, uint64_t seed)
{
    const sim_machine *machine = scenario->machine;
    sim_times best =
        sim_run(&(sim_machine){1, {machine->devices[0]}, machine->compiled}, &scenario->loop, seed, false);
    sim_device last = machine->devices[machine->count - 1];
    if (!last.cpu || last.cores)
        return best;
    last.cores = SIM_CORES_OF_HOST - (machine->count - 1);
    sim_times cpu = sim_run(&(sim_machine){1, {last}, machine->compiled}, &scenario->loop, seed, false);
    return cpu.step < best.step ? cpu : best;
}

sim_figures sim_measure(const sim_scenario *scenario, uint64_t seed)
{
    sim_figures figures = {.alone = best_alone(scenario, seed)};
    for (size_t i = 0; i < 2; i++)
        figures.together[i] = sim_run(scenario->machine, &scenario->loop, seed + i, i == 1);
    return figures;
}

const char *sim_miss(const sim_scenario *scenario, const sim_figures *figures)
{
    double least = fmax(scenario->least_speedup, NEVER_SLOWER);
    if (figures->alone.step < least * figures->together[0].step)
        return "too slow in the first process";
    if (figures->alone.step < least * figures->together[1].step)
        return "too slow in the second process";
    if (figures->alone.first < scenario->least_first_speedup * figures->together[0].first)
        return "the first step is too slow";
    if (figures->together[0].longest_gpu_launch > WATCHDOG_SECONDS)
        return "a launch is too long for a watchdog";
    return NULL;
}
