#include "simulator/sorting.h"

#include <stdlib.h>

#include "primitives/call.h"
#include "simulator/hardware.h"

enum {
    SORTS = 3 /* the last is timed; those before it make the scratch, and time the routes */
};

static const double NEVER_SLOWER = 0.97;

const sim_sorting sim_sortings[] = {
    {"8 GPUs, 2^31 keys", 8, 0, 31, false, 1.9, 1.15},
    {"8 GPUs, 2^26 keys", 8, 0, 26, false, 1, 0},
    {"8 GPUs, 2^20 keys", 8, 0, 20, false, NEVER_SLOWER, 0},
    {"4 GPUs, 2^30 keys", 4, 0, 30, false, 1.7, 0},
    {"2 GPUs, 2^29 keys", 2, 0, 29, false, 1.4, 0},
    {"8 GPUs, 2^29 keys on the host", 8, 0, 29, true, NEVER_SLOWER, 0},
    {"8 GPUs of 2 GiB, 2^29 keys on the host", 8, (size_t)2 << 30, 29, true, 1.5, 0},
    {"2 GPUs of 1 GiB, 2^30 keys on the host", 2, (size_t)1 << 30, 30, true, NEVER_SLOWER, 0},
};
const size_t sim_sorting_count = sizeof sim_sortings / sizeof *sim_sortings;

/* No kernel runs, so the sort is told that each allocation holds one run of evenly spread keys. */
static void make_up_keys(void *to, size_t offset, size_t size, size_t allocated)
{
    uint32_t *keys = to;
    for (size_t i = 0; i < size / sizeof *keys; i++)
        keys[i] = (uint32_t)((double)(offset + i * sizeof *keys) / (double)allocated * 0x1p32);
}

static void fix_split(yoke_manager *manager, size_t devices)
{
    double weights[SIM_MOST_DEVICES] = {0};
    for (size_t i = 0; i < devices; i++)
        weights[i] = 1;
    sim_must(yoke_manager_set_split(manager, devices ? weights : NULL, manager->device_count));
}

static void run_evenly(yoke_kernel *kernel, yoke_buffer *keys)
{
    static const sim_cost pass = {.bytes = 2 * sizeof(uint32_t)};
    uint64_t cost = (uintptr_t)&pass;
    yoke_arg args[] = {yoke_trusted(yoke_inout(keys)), yoke_value(&cost, sizeof cost)};
    fix_split(keys->manager, keys->manager->device_count);
    sim_must(yoke_run(kernel, keys->rows, args, YK_COUNT_OF(args)));
}

static sim_sort_times time_sort(const sim_sorting *sorting, yoke_kernel *kernel, yoke_buffer *keys,
                                bool alone)
{
    void *rows = NULL;
    if (sorting->on_host)
        sim_must(yk_host_rows(keys, YOKE_WRITE, &rows));
    else
        run_evenly(kernel, keys);
    fix_split(keys->manager, alone);
    double start = sim_now();
    sim_must(yoke_sort(keys, YOKE_U32));
    sim_sort_times times = {.sort = sim_now() - start};
    if (!sorting->on_host)
        run_evenly(kernel, keys);
    times.with_run = sim_now() - start;
    return times;
}

static sim_sort_times run_process(const sim_sorting *sorting, bool alone)
{
    sim_machine machine = {.count = sorting->gpus, .compiled = true};
    for (size_t i = 0; i < machine.count; i++)
        machine.devices[i].memory = sorting->memory;
    yoke_manager *manager = sim_start(&machine, 1, false);
    sim_set_download(make_up_keys);
    yk_toolbox *toolbox = NULL;
    yoke_kernel *kernel = NULL;
    yoke_buffer *keys = NULL;
    sim_must(yk_toolbox_of(manager, &toolbox));
    toolbox->chained = UINT64_MAX; /* as on NVIDIA's */
    sim_must(yoke_kernel_create(manager, "kernel void pass(global uint *keys, ulong cost) {}", "pass", NULL,
                                &kernel));
    sim_must(yoke_stretched_create(manager, (size_t)1 << sorting->key_bits, sizeof(uint32_t), &keys));
    sim_sort_times times = {0};
    for (int i = 0; i < SORTS; i++)
        times = time_sort(sorting, kernel, keys, alone);
    yoke_buffer_destroy(keys);
    yoke_kernel_destroy(kernel);
    yoke_manager_destroy(manager);
    return times;
}

sim_sort_figures sim_measure_sort(const sim_sorting *sorting)
{
    setenv("YOKE_CACHE_DIR", "off", 1); /* PoCL 5 crashes as it makes a binary of NVIDIA's radix kernel */
    sim_sort_figures figures = {0};
    figures.alone = run_process(sorting, true);
    figures.chosen = run_process(sorting, false);
    figures.links = sim_all_to_all_seconds((double)(sizeof(uint32_t) << sorting->key_bits), sorting->gpus);
    return figures;
}

const char *sim_sort_miss(const sim_sorting *sorting, const sim_sort_figures *figures)
{
    if (figures->alone.with_run < sorting->least_speedup * figures->chosen.with_run)
        return "too little speed-up over one GPU";
    if (sorting->most_over_links > 0 && figures->chosen.sort > sorting->most_over_links * figures->links)
        return "too far from the links' bound";
    return NULL;
}
