/* The figures are those of an H100 80GB with driver 580 beside 16 Xeon cores, as in docs/performance.md,
 * except where they are marked as assumed. */
#include "simulator/hardware.h"

#include <math.h>
#include <string.h>

#include "program/signature.h"

enum {
    COPYING_THREADS = 8,
    GPU_UNITS = 132
};

static const double ISSUE_SECONDS = 3.9e-6;    /* launches queued back to back */
static const double EVENT_SECONDS = 4.5e-6;    /* on top of that, for a command with an event */
static const double START_SECONDS = 3.7e-6;    /* with those two, the 9.6 us of a launch and its wait */
static const double EMPTY_SECONDS = 2e-6;      /* of any command on the GPU */
static const double CPU_START_SECONDS = 15e-6; /* PoCL takes 21 us on two cores */
static const double CORE_WAKE_SECONDS = 3e-6;
static const double COMPILE_SECONDS = 0.1;         /* PoCL's, at the first launch of a kind */
static const double CACHED_COMPILE_SECONDS = 1e-3; /* assumed */

/* Bytes a second */
static const double GPU_MEMORY = 2926e9;
static const double HOST_MEMORY = 89e9; /* axpy on 2^26 floats takes the CPU 9.0 ms */
static const double CORE_MEMORY = 14e9; /* staging with one thread moves 7 GB/s */
static const double LINK_UP = 51.5e9;
static const double LINK_DOWN = 55e9;
static const double LINK_BOTH_WAYS = 68.8e9;

/* A sort of u32 keys reads them once to count their digits, and scatters them four times. */
static const double SORT_SECONDS_PER_KEY = 1.58e-3 / 0x1p26;

/* From or to ordinary memory, at 1, 4, 16 ... 1024 MiB. Those at 16 and 256 are interpolated. */
static const double STAGED[] = {9e9, 15e9, 22e9, 30e9, 37e9, 43e9};

static size_t cores_of(const sim_machine *machine, size_t index)
{
    size_t cores = SIM_CORES_OF_HOST;
    for (size_t i = 0; i < machine->count; i++)
        cores -= !machine->devices[i].cpu;
    return machine->devices[index].cores ? machine->devices[index].cores : cores;
}

void sim_set_traits(yoke_device *device, const sim_machine *machine)
{
    const sim_device *it = &machine->devices[device->index];
    yk_traits *traits = &device->traits;
    traits->cpu = traits->pocl = it->cpu;
    traits->discrete = !it->cpu;
    traits->pinning_flags = it->cpu ? 0 : CL_MEM_ALLOC_HOST_PTR;
    traits->in_place_alignment = it->cpu;
    traits->compute_units = it->cpu ? cores_of(machine, device->index) : GPU_UNITS;
    traits->power = (double)traits->compute_units * (it->cpu ? 2000 * 8 : 1980 * 64);
    traits->memory_budget = it->memory ? it->memory : (size_t)(0.9 * (it->cpu ? 128 : 79.2) * 0x1p30);
    traits->max_allocation = yk_min(traits->memory_budget, (size_t)((it->cpu ? 32 : 19.8) * 0x1p30));
}

static sim_work on_cores(double latency, double seconds, double cores, double bytes)
{
    seconds = fmax(fmax(seconds, 1e-9), bytes / fmin(HOST_MEMORY, cores * CORE_MEMORY));
    return (sim_work){
        latency,
        seconds,
        {[SIM_CORES] = cores / SIM_CORES_OF_HOST, [SIM_HOST_MEMORY] = bytes / seconds / HOST_MEMORY}};
}

sim_work sim_host_pass(double bytes)
{
    return on_cores(0, 0, fmax(1, fmin(bytes / (4 << 20), COPYING_THREADS)), bytes);
}

static sim_work in_device_memory(const yoke_device *device, double bytes)
{
    if (device->traits.cpu)
        return on_cores(CPU_START_SECONDS, 0, 1, bytes);
    return (sim_work){START_SECONDS, EMPTY_SECONDS + bytes / GPU_MEMORY, {0}};
}

/* Each of the sort's kernels has the number of its keys in `count`. A sample costs a sector of 32 bytes. */
static sim_work sort_work(const yk_launch_command *launch)
{
    const yk_signature *signature = launch->kernel->signature;
    uint64_t keys = 0;
    for (size_t i = 0; i < signature->count; i++)
        if (strcmp(signature->parameters[i].name, "count") == 0)
            memcpy(&keys, launch->args[i].value, launch->args[i].size);
    double counting = sizeof(uint32_t) / GPU_MEMORY;
    double per_key = 32 / GPU_MEMORY;
    if (strcmp(signature->name, "radix_totals") == 0)
        per_key = counting;
    else if (strcmp(signature->name, "radix_scatter") == 0)
        per_key = (SORT_SECONDS_PER_KEY - counting) / sizeof(uint32_t);
    return (sim_work){START_SECONDS, EMPTY_SECONDS + (double)keys * per_key, {0}};
}

static sim_work launch_work(const yk_command *command, const sim_machine *machine)
{
    const yk_launch_command *launch = &command->launch;
    if (!launch->kernel->holds_manager) /* one of the library's own */
        return sort_work(launch);
    const sim_cost *cost = NULL;
    memcpy((void *)&cost, launch->args[launch->kernel->signature->count - 1].value, sizeof(cl_ulong));
    double items = (double)yk_span_size(launch->items);
    double weight = 1;
    if (cost->slope != 0)
        weight += cost->slope * ((double)(launch->items.begin + launch->items.end) / (double)cost->items - 1);
    double slowness = machine->devices[command->device->index].slowness;
    slowness = slowness > 0 ? slowness : 1;
    if (!command->device->traits.cpu) {
        double seconds =
            fmax(cost->gpu_latency, items * fmax(weight * cost->gpu_seconds, cost->bytes / GPU_MEMORY));
        return (sim_work){START_SECONDS, EMPTY_SECONDS + slowness * seconds, {0}};
    }
    double units = (double)command->device->traits.compute_units;
    double cores = fmin(units, items);
    return on_cores(CPU_START_SECONDS + units * CORE_WAKE_SECONDS,
                    slowness * ceil(items / cores) * weight * cost->core_seconds, cores, items * cost->bytes);
}

static double staged_rate(double bytes)
{
    size_t last = sizeof STAGED / sizeof *STAGED - 1;
    double place = fmin(fmax(log2(bytes / 0x1p20) / 2, 0), (double)last);
    size_t below = yk_min((size_t)place, last - 1);
    return STAGED[below] + (place - (double)below) * (STAGED[below + 1] - STAGED[below]);
}

/* Staging reads or writes each byte once more, on several cores. A copy between two GPUs is assumed to pass
 * through the host's memory at the rate of the links, as OpenCL promises no more. */
static sim_work copy_work(const yk_copy_command *copy)
{
    double bytes = (double)(copy->regular ? copy->part_count * yk_span_size(copy->parts[0]) : copy->size);
    if (copy->from.device == copy->to.device)
        return in_device_memory(copy->to.device, 2 * bytes);
    const yk_address *host = copy->to.host ? &copy->to : &copy->from;
    bool staged = host->host && !host->pinned;
    double rate = copy->to.host ? LINK_DOWN : LINK_UP;
    if (staged)
        rate = staged_rate(bytes);
    sim_work work = {START_SECONDS, EMPTY_SECONDS + bytes / rate, {0}};
    rate = bytes / work.seconds;
    work.load[SIM_HOST_MEMORY] = (host->pinned ? 1 : 2) * rate / HOST_MEMORY;
    work.load[SIM_CORES] = staged ? sim_host_pass(2 * bytes).load[SIM_CORES] : 0;
    if (copy->from.device)
        work.load[SIM_LINKS + copy->from.device->index] = rate / LINK_BOTH_WAYS;
    if (copy->to.device)
        work.load[SIM_LINKS + copy->to.device->index] = rate / LINK_BOTH_WAYS;
    return work;
}

sim_work sim_work_of(const yk_command *command, const sim_machine *machine)
{
    if (command->kind == YK_LAUNCH)
        return launch_work(command, machine);
    if (command->kind == YK_COPY)
        return copy_work(&command->copy);
    if (command->kind == YK_COMBINE)
        return sim_host_pass((double)(command->combine.size * (command->combine.input_count + 2)));
    double bytes = (double)command->fill.size;
    return command->device ? in_device_memory(command->device, bytes) : sim_host_pass(bytes);
}

/* Each byte that changes its GPU crosses two links, and the host's memory twice. */
double sim_all_to_all_seconds(double bytes, size_t gpus)
{
    double crossings = 2 * bytes * (1 - 1 / (double)gpus);
    return crossings / fmin(HOST_MEMORY, (double)gpus * LINK_BOTH_WAYS);
}

double sim_issue_seconds(const yk_command *command)
{
    if (!command->device || !yk_is_asynchronous(command->device))
        return 0;
    return ISSUE_SECONDS + (command->signals || command->dependency_count ? EVENT_SECONDS : 0);
}

double sim_compile_seconds(const yoke_device *device, bool second_process)
{
    if (!device->traits.pocl)
        return 0;
    return second_process ? CACHED_COMPILE_SECONDS : COMPILE_SECONDS;
}
