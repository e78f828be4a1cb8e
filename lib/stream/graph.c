#include "stream/graph.h"

#include <math.h>
#include <stdlib.h>

#include "balance/policy.h"
#include "base/array.h"
#include "base/invariant.h"

void yk_graph_init(yk_graph *graph, yoke_manager *manager, yk_executor *executor)
{
    *graph = (yk_graph){.manager = manager, .executor = executor};
}

void yk_graph_free(yk_graph *graph)
{
    YK_INVARIANT(!graph->oldest);
    graph->executor->destroy(graph->executor);
    for (yk_command *next; graph->spare; graph->spare = next) {
        next = graph->spare->next;
        free(graph->spare->dependencies);
        free(graph->spare->operands);
        free(graph->spare);
    }
}

/* Commands are kept for reuse with their arrays, so a steady loop allocates nothing. */
static yk_command *take_spare(yk_graph *graph, size_t operands_size)
{
    if (!graph->spare)
        graph->spare = calloc(1, sizeof *graph->spare);
    yk_command *command = graph->spare;
    if (!command || !yk_reserve(&command->operands, &command->operands_capacity, operands_size, 1) ||
        !YK_RESERVE(command->dependencies, command->dependency_capacity, 1))
        return NULL;
    graph->spare = command->next;
    return command;
}

static void append(yk_graph *graph, yk_command *command)
{
    command->next = NULL;
    command->previous = graph->latest;
    if (graph->latest)
        graph->latest->next = command;
    else
        graph->oldest = command;
    graph->latest = command;
    if (!graph->unsubmitted)
        graph->unsubmitted = command;
}

yk_command *yk_graph_add(yk_graph *graph, yk_batch *batch, yk_command_kind kind, yoke_device *device,
                         yk_stream_kind stream, size_t operands_size)
{
    yk_command *command = take_spare(graph, operands_size);
    if (!command) {
        (void)yk_fail_memory();
        return NULL;
    }
    command->number = ++graph->added;
    command->kind = kind;
    command->stream = device ? yk_stream_of(device, stream) : YK_HOST_STREAM;
    command->device = device;
    command->dependency_count = 0;
    command->expected_seconds = command->started = command->ended = 0;
    command->times_start = command->times_end = command->signals = graph->manager->trace != NULL;
    command->waits_on_host = command->brief = command->abandoned = false;
    command->result = YK_GOOD;
    atomic_store_explicit(&command->done, false, memory_order_relaxed);
    command->progress = (struct yk_progress){0};
    command->batch = batch;
    command->gate = NULL;
    command->least_cost = NULL;
    batch->in_flight++;
    append(graph, command);
    return command;
}

void yk_graph_depend(yk_graph *graph, yk_command *command, yk_dependency on)
{
    YK_INVARIANT(on.number < command->number);
    if (yk_graph_is_retired(graph, on.number) || on.stream == command->stream)
        return;
    for (yk_dependency *known = command->dependencies;
         known < command->dependencies + command->dependency_count; known++) {
        if (known->stream != on.stream)
            continue;
        if (on.number > known->number)
            *known = on;
        return;
    }
    if (YK_RESERVE(command->dependencies, command->dependency_capacity, command->dependency_count + 1))
        command->dependencies[command->dependency_count++] = on;
    else
        command->abandoned = true;
}

void yk_graph_submit(yk_graph *graph, yk_role role)
{
    yk_command *first = graph->unsubmitted;
    graph->unsubmitted = NULL;
    if (first)
        graph->executor->submit(graph->executor, first, role);
}

static void count_transfer(const yk_command *command, yoke_device *device, bool up, size_t size)
{
    atomic_fetch_add_explicit(up ? &device->uploaded : &device->downloaded, size, memory_order_relaxed);
    if (command->batch->stats)
        command->batch->stats[device->index].bytes_moved += size;
}

/* Irregular parts go up within the bytes around them, which come down first. */
static void count_copy(const yk_command *command)
{
    const yk_copy_command *copy = &command->copy;
    if (command->least_cost)
        *command->least_cost = fmin(*command->least_cost, (command->ended - command->started) /
                                                              (double)(copy->size + YK_SMALL_EXCHANGE));
    if (copy->from.device == copy->to.device)
        return;
    size_t size = copy->regular ? copy->part_count * yk_span_size(copy->parts[0]) : copy->size;
    if (copy->from.device)
        count_transfer(command, copy->from.device, false, size);
    if (copy->to.device)
        count_transfer(command, copy->to.device, true, size);
    if (copy->to.device && copy->parts && !copy->regular)
        count_transfer(command, copy->to.device, false, size);
}

static void retire_oldest(yk_graph *graph)
{
    yk_command *command = graph->oldest;
    yk_batch *batch = command->batch;
    graph->oldest = command->next;
    if (graph->oldest)
        graph->oldest->previous = NULL;
    else
        graph->latest = NULL;
    graph->retired = command->number;
    if (command->progress.event)
        graph->executor->forget(graph->executor, command);
    if (command->kind == YK_LAUNCH)
        yk_launch_part_release(&command->launch.part);
    if (command->kind == YK_COPY && command->result == YK_GOOD)
        count_copy(command);
    batch->in_flight--;
    if (batch->retired && yk_counts(command))
        batch->retired(batch, command);
    command->next = graph->spare;
    graph->spare = command;
}

bool yk_graph_retire(yk_graph *graph, uint64_t limit)
{
    for (yk_command *command; (command = graph->oldest) && command->number <= limit && yk_is_done(command);
         retire_oldest(graph)) {
        if (command->gate && !yk_is_done(command->gate))
            return command->result == YK_GOOD;
        if (!yk_counts(command))
            return false;
    }
    return true;
}

static void await(yk_graph *graph, yk_command *command)
{
    if (!yk_is_done(command))
        graph->executor->wait(graph->executor, &command, 1, INFINITY, YK_WORKS);
}

/* The last command of each stream up to `number`, unless it is done, from the latest to the oldest. */
static size_t find_last_commands(const yk_graph *graph, uint64_t number, yk_command **out)
{
    size_t count = 0;
    bool is_found[YK_MAX_STREAMS] = {false};
    for (yk_command *command = graph->latest; command; command = command->previous) {
        if (command->number > number || is_found[command->stream])
            continue;
        is_found[command->stream] = true;
        if (!yk_is_done(command))
            out[count++] = command;
    }
    return count;
}

/* The oldest go first, so that confirming them overlaps with the work of the others. */
static void await_through(yk_graph *graph, uint64_t number)
{
    yk_graph_submit(graph, YK_WORKS);
    yk_command *last[YK_MAX_STREAMS];
    size_t count = find_last_commands(graph, number, last);
    if (count && !last[0]->device) /* or workers would be woken for its inputs between the waits */
        await(graph, last[0]);
    while (count > 0)
        await(graph, last[--count]);
}

bool yk_graph_ends_soon(yk_graph *graph, uint64_t number)
{
    double deadline = yk_graph_now(graph) + YK_LINGER_SECONDS;
    yk_command *last[YK_MAX_STREAMS];
    for (size_t i = find_last_commands(graph, number, last); i-- > 0;) {
        graph->executor->wait(graph->executor, &last[i], 1, deadline, YK_LEAVES);
        if (!yk_is_done(last[i]))
            return false;
    }
    return true;
}

bool yk_graph_wait(yk_graph *graph, uint64_t number)
{
    YK_INVARIANT(number <= graph->added);
    if (yk_graph_is_retired(graph, number))
        return true;
    await_through(graph, number);
    while (yk_graph_retire(graph, graph->added)) {
        if (yk_graph_is_retired(graph, number))
            return true;
        await(graph, graph->oldest->gate);
    }
    return false;
}

void yk_graph_drain(yk_graph *graph)
{
    await_through(graph, graph->added);
}

void yk_graph_clear(yk_graph *graph)
{
    while (graph->oldest) {
        YK_INVARIANT(yk_is_done(graph->oldest));
        retire_oldest(graph);
    }
    graph->executor->resume(graph->executor);
}
