#include "memory/start.h"

#include <stdlib.h>

#include "memory/directory.h"
#include "memory/exchange.h"
#include "memory/settle.h"
#include "stream/pinned.h"

static void stop(void *state)
{
    yk_memory *memory = state;
    yoke_manager *manager = memory->graph.manager;
    yk_lock_set_settler(manager->lock, NULL);
    for (size_t i = 0; i < manager->device_count; i++) {
        yk_blocks_free(&manager->devices[i], YK_ON_DEVICE, YK_ALL_BLOCKS);
        yk_blocks_free(&manager->devices[i], YK_ON_HOST, YK_ALL_BLOCKS);
    }
    yk_graph_free(&memory->graph);
    yk_journal_free(memory);
    yk_routes_free(memory);
    free(memory);
}

static void settle(void *context, uint64_t command)
{
    yk_memory *memory = context;
    yk_settle_through(memory, yk_min(command, memory->graph.added));
}

static bool is_idle(void *context)
{
    yk_memory *memory = context;
    return yk_graph_retire(&memory->graph, UINT64_MAX) && yk_graph_in_flight(&memory->graph) == 0;
}

static void halt(void *context)
{
    yk_executor *executor = ((yk_memory *)context)->graph.executor;
    executor->halt(executor);
}

static yoke_status start_with(yoke_manager *manager, yk_executor *executor)
{
    yk_memory *memory = calloc(1, sizeof *memory + manager->device_count * sizeof *memory->devices);
    if (!memory || yk_pinned_start(manager) || yk_routes_init(memory, manager->device_count)) {
        executor->destroy(executor);
        free(memory);
        return yk_fail_memory();
    }
    yk_graph_init(&memory->graph, manager, executor);
    memory->clock = 1;
    for (size_t i = 0; i < manager->device_count; i++)
        TAILQ_INIT(&memory->devices[i].windows);
    manager->attachments[YK_LAYER_MEMORY] = (yk_attachment){memory, stop};
    yk_lock_set_settler(manager->lock, &(yk_settler){settle, is_idle, halt, memory, &memory->graph.added});
    return YOKE_OK;
}

yoke_status yk_memory_start(yoke_manager *manager)
{
    if (yk_memory_of(manager))
        return YOKE_OK;
    yk_executor *executor = NULL;
    yoke_status status = yk_executor_create(manager, &executor);
    return status ? status : start_with(manager, executor);
}
