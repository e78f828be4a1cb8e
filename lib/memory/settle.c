#include "memory/settle.h"

#include "memory/directory.h"

/* Every batch in the graph is a plan's. */
static void note_outcome(yk_graph *graph, const yk_command *command)
{
    yk_plan *plan = (yk_plan *)command->batch;
    plan->broken |= !yk_counts(command);
    if (!yk_is_culprit(command) || !command->device)
        return;
    yk_devices device = yk_device_bit(command->device);
    plan->faulty |= device;
    if (graph->executor->explain(graph->executor, command) != YOKE_ERROR_DEVICE)
        return;
    yk_device_retire(command->device);
    if (command->kind == YK_COPY && command->copy.from.device) {
        yk_devices source = yk_device_bit(command->copy.from.device);
        plan->unreadable |= plan->suspect & source & device;
        plan->suspect |= source & device;
    }
}

/* Leaves the last culprit's failure as the thread's last error, unless a run has gone on since. */
static void recover(yk_memory *memory)
{
    yk_graph *graph = &memory->graph;
    yk_graph_drain(graph);
    yk_journal_replay(memory);
    for (const yk_command *command = graph->oldest; command; command = command->next)
        note_outcome(graph, command);
    if (memory->hooks.inspect)
        memory->hooks.inspect(memory->hooks.context);
    yk_graph_clear(graph);
    if (memory->hooks.resume)
        memory->hooks.resume(memory->hooks.context);
}

bool yk_settle_through(yk_memory *memory, uint64_t number)
{
    if (yk_graph_wait(&memory->graph, number))
        return true;
    recover(memory);
    return false;
}

bool yk_settle_all(yk_memory *memory)
{
    return yk_settle_through(memory, memory->graph.added);
}

void yk_settle_buffer(yoke_buffer *buffer)
{
    yk_memory *memory = yk_memory_of(buffer->manager);
    yk_settle_through(memory, yk_max(buffer->directory.last_command, memory->journal.last_wrapped));
}

static yoke_status give_up(yk_memory *memory, yk_plan *plan, yoke_status status)
{
    yk_error error = {0};
    yk_error_keep_first(&error, status);
    if (plan->batch.in_flight)
        yk_settle_all(memory);
    return yk_error_raise(&error);
}

/* Two failed downloads rule a device out, so a planner runs out of ways within these attempts. Only a
 * shortage of memory can last. */
yoke_status yk_carry_out(yk_memory *memory, yk_planner planner, void *context)
{
    yk_plan plan = {0};
    for (size_t attempts = 2 * memory->graph.manager->device_count + 2; attempts > 0; attempts--) {
        yoke_status status = planner(&plan, context);
        if (status)
            return give_up(memory, &plan, status);
        if (!plan.batch.in_flight || yk_settle_all(memory))
            return YOKE_OK;
    }
    return yk_fail_within(plan.suspect ? YOKE_ERROR_DEVICE : YOKE_ERROR_MEMORY,
                          "a transfer fails again and again");
}
