/* The executor in virtual time. Each stream works on its oldest command, and commands that together overload
 * a resource all slow down in proportion. */
#include "simulator/executor.h"

#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "simulator/hardware.h"
#include "stream/issue.h"

enum {
    STREAMS = 1 + SIM_MOST_DEVICES * YK_STREAM_KINDS,
    CALLER = STREAMS, /* the caller's own copies go on a stream of their own */
    DISTURBED_ONE_IN = 50,
    SHORT_DOWNLOAD = 1 << 20
};

/* Assumed: by how much times vary, and what a host thread loses now and then to another program. */
static const double GPU_NOISE = 0.01;
static const double HOST_NOISE = 0.04;
static const double DISTURBANCE_SECONDS = 300e-6;

/* NVIDIA tells of a marker behind a command without an event only after this. */
static const double MARKER_SECONDS = 180e-6;

static const double INSTANT = 1e-12;

typedef struct stream {
    yk_command *first, *unissued, *last;
    uint64_t done, first_bad;
    bool busy;
    bool needs_marker; /* to tell the host that its last command has ended */
    sim_work left;
    double pace; /* the part of its full speed that it has */
} stream;

static struct {
    sim_machine machine;
    sim_download download;
    uint64_t seed;
    bool second_process, broken[SIM_MOST_DEVICES];
    double now, longest_gpu_launch;
    stream streams[STREAMS + 1];
} sim;

void sim_power_on(const sim_machine *machine, uint64_t seed, bool second_process)
{
    sim = (__typeof__(sim)){.machine = *machine, .seed = seed, .second_process = second_process};
    for (size_t i = 0; i < STREAMS; i++)
        sim.streams[i].first_bad = UINT64_MAX;
}

double sim_now(void)
{
    return sim.now;
}

void sim_set_slowness(size_t device, double slowness)
{
    sim.machine.devices[device].slowness = slowness;
}

void sim_set_download(sim_download make_up)
{
    sim.download = make_up;
}

void sim_break(size_t device)
{
    sim.broken[device] = true;
}

double sim_longest_gpu_launch(void)
{
    return sim.longest_gpu_launch;
}

double sim_uniform(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (double)(*state >> 11) * 0x1p-53;
}

static sim_work with_noise(sim_work work)
{
    bool on_host = work.load[SIM_CORES] > 0;
    work.seconds *= 1 + (on_host ? HOST_NOISE : GPU_NOISE) * (sim_uniform(&sim.seed) - 0.5);
    if (on_host && work.seconds > DISTURBANCE_SECONDS && sim_uniform(&sim.seed) * DISTURBED_ONE_IN < 1)
        work.latency += DISTURBANCE_SECONDS;
    return work;
}

static bool is_ready(const yk_command *command)
{
    for (size_t i = 0; i < command->dependency_count; i++)
        if (command->dependencies[i].number > sim.streams[command->dependencies[i].stream].done)
            return false;
    return true;
}

static yk_result foreseen_result(const yk_command *command)
{
    bool doomed = command->number > sim.streams[command->stream].first_bad;
    for (size_t i = 0; i < command->dependency_count; i++)
        doomed |= command->dependencies[i].number >= sim.streams[command->dependencies[i].stream].first_bad;
    if (doomed)
        return YK_SKIPPED;
    if (command->abandoned || (command->kind == YK_LAUNCH && sim.broken[command->device->index]))
        return YK_REFUSED;
    return YK_GOOD;
}

/* A command that was queued behind another has its latency hidden, unless the host had to wait for that one.
 */
static void begin(stream *on)
{
    yk_command *command = on->first;
    on->busy = true;
    command->started = sim.now;
    command->result = foreseen_result(command);
    on->left = (sim_work){0};
    if (command->result != YK_GOOD)
        return;
    on->left = with_noise(sim_work_of(command, &sim.machine));
    bool on_gpu = command->device && yk_is_asynchronous(command->device);
    double until_issued = command->progress.due - sim.now;
    if (command->times_start && until_issued < 0) {
        command->started += on->needs_marker ? MARKER_SECONDS : 0;
        on->left.latency += command->started - sim.now + sim_issue_seconds(command);
    } else if (on_gpu && !command->dependency_count) {
        on->left.latency = fmax(until_issued + on->left.latency, 0);
    } else {
        on->left.latency += fmax(until_issued, 0);
    }
    if (command->kind == YK_LAUNCH && command->launch.part.cold)
        on->left.latency += sim_compile_seconds(command->device, sim.second_process || sim.machine.compiled);
    if (command->kind == YK_LAUNCH && on_gpu)
        sim.longest_gpu_launch = fmax(sim.longest_gpu_launch, on->left.seconds);
}

/* Behind a copy or a fill the host can wait in the driver, unless another device's launch is being timed. */
static bool needs_marker(const yk_command *command)
{
    if (command->signals || !command->device || !yk_is_asynchronous(command->device) ||
        yk_command_blocks(command))
        return false;
    for (const stream *it = sim.streams; it < sim.streams + STREAMS; it++)
        if (it->busy && it->first->times_end)
            return true;
    return command->kind == YK_LAUNCH;
}

static void make_up_download(const yk_command *command)
{
    const yk_copy_command *copy = &command->copy;
    if (sim.download && command->kind == YK_COPY && copy->to.host && copy->size <= SHORT_DOWNLOAD)
        sim.download(copy->to.host, copy->from.offset, copy->size, *(const size_t *)copy->from.memory);
}

static void end(stream *on)
{
    yk_command *command = on->first;
    on->busy = false;
    if (!command)
        return;
    if (command->result != YK_GOOD && command->number < on->first_bad)
        on->first_bad = command->number;
    make_up_download(command);
    on->done = command->number;
    on->first = command->progress.next;
    on->needs_marker = on->first != on->unissued && needs_marker(command);
    command->ended = sim.now;
    command->done = true;
}

/* Sets the pace of each busy stream, and returns the time until the next one changes. */
static double share_resources(void)
{
    double load[SIM_RESOURCES] = {0};
    for (stream *it = sim.streams; it <= sim.streams + CALLER; it++) {
        if (!it->busy && it->first != it->unissued && is_ready(it->first))
            begin(it);
        for (size_t r = 0; it->busy && it->left.latency <= 0 && r < SIM_RESOURCES; r++)
            load[r] += it->left.load[r];
    }
    double soonest = INFINITY;
    for (stream *it = sim.streams; it <= sim.streams + CALLER; it++) {
        if (!it->busy)
            continue;
        it->pace = 1;
        for (size_t r = 0; r < SIM_RESOURCES; r++)
            if (it->left.load[r] > 0 && load[r] * it->pace > 1)
                it->pace = 1 / load[r];
        soonest = fmin(soonest, it->left.latency > 0 ? it->left.latency : it->left.seconds / it->pace);
    }
    return soonest;
}

/* Goes to the next event, but not past `deadline`. */
static void advance(double deadline)
{
    double passed = fmin(share_resources(), deadline - sim.now);
    if (isinf(passed))
        abort(); /* the planner waits for what can never happen */
    sim.now = passed < deadline - sim.now ? sim.now + passed : deadline;
    for (stream *it = sim.streams; it <= sim.streams + CALLER; it++) {
        if (!it->busy)
            continue;
        if (it->left.latency > 0)
            it->left.latency -= passed;
        else
            it->left.seconds -= passed * it->pace;
        if (it->left.latency <= 0 && it->left.seconds < INSTANT)
            end(it);
    }
}

static void append(yk_command *command)
{
    stream *on = &sim.streams[command->stream];
    if (on->first)
        on->last->progress.next = command;
    else
        on->first = command;
    on->last = command;
    if (!on->unissued)
        on->unissued = command;
}

static bool can_be_issued(const yk_command *command)
{
    for (size_t i = 0; i < command->dependency_count; i++) {
        const yk_command *unissued = sim.streams[command->dependencies[i].stream].unissued;
        if (unissued && unissued->number <= command->dependencies[i].number)
            return false;
    }
    return true;
}

static void issue_through(const yk_command *last)
{
    stream *on = &sim.streams[last->stream];
    for (yk_command *command;
         (command = on->unissued) && command->number <= last->number && can_be_issued(command);) {
        on->unissued = command->progress.next;
        command->progress.due = sim.now + sim_issue_seconds(command);
        while (sim.now < command->progress.due)
            advance(command->progress.due);
    }
}

/* In the real executor's order. It sees no command end before it has issued them all. */
static void submit(yk_executor *self, yk_command *first, yk_role role)
{
    (void)self;
    (void)role;
    for (yk_command *command = first; command; command = command->next)
        append(command);
    for (const yk_command *command = first; command; command = command->next)
        if (command->kind == YK_LAUNCH)
            issue_through(command);
    for (const yk_command *command = first; command; command = command->next)
        issue_through(command);
    for (yk_command *command = first; command; command = command->next)
        if (command->done)
            command->ended = sim.now;
}

static void await(yk_executor *self, yk_command *const *commands, size_t count, double deadline, yk_role role)
{
    (void)self;
    (void)role;
    for (; sim.now < deadline; advance(deadline))
        for (size_t i = 0; i < count; i++)
            if (commands[i]->done)
                return;
}

static void forget(yk_executor *self, yk_command *command)
{
    (void)self;
    (void)command;
}

static yoke_status explain(yk_executor *self, const yk_command *command)
{
    (void)self;
    return yk_fail(YOKE_ERROR_DEVICE, "simulated stream %u is broken", command->stream);
}

static void resume(yk_executor *self)
{
    (void)self;
    for (size_t i = 0; i < STREAMS; i++)
        sim.streams[i].first_bad = UINT64_MAX;
}

static double now(yk_executor *self)
{
    (void)self;
    return sim.now;
}

/* A handle points to its size. */
static yoke_status allocate(yk_executor *self, yoke_device *device, size_t size, void *host, cl_mem *out)
{
    (void)self;
    (void)device;
    (void)host;
    size_t *handle = malloc(sizeof *handle);
    if (!handle)
        return yk_fail_memory();
    *handle = size;
    *out = (cl_mem)handle;
    return YOKE_OK;
}

static void release(yk_executor *self, yoke_device *device, cl_mem memory)
{
    (void)self;
    (void)device;
    free(memory);
}

static void stop(yk_executor *self)
{
    (void)self;
}

yoke_status sim_executor_create(yoke_manager *manager, yk_executor **out)
{
    static yk_executor executor = {submit, await,    forget,  explain, resume,
                                   now,    allocate, release, stop,    stop};
    (void)manager;
    *out = &executor;
    return YOKE_OK;
}

static void pass_on_host(double bytes)
{
    stream *caller = &sim.streams[CALLER];
    caller->left = with_noise(sim_host_pass(bytes));
    for (caller->busy = true; caller->busy;)
        advance(INFINITY);
}

void sim_copy_on_host(yoke_manager *manager, void *to, const void *from, size_t size)
{
    (void)manager;
    if (to != from)
        pass_on_host(2 * (double)size);
}

void sim_zero_on_host(yoke_manager *manager, void *to, size_t size)
{
    (void)manager;
    (void)to;
    pass_on_host((double)size);
}
