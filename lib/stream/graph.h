/* The commands in flight, in the order in which they were planned. A command is added, submitted, done, and
 * at last retired. They retire in order, and only while all are good: after a failure the graph is drained,
 * inspected and cleared. Call all of this under the manager's lock. */
#ifndef YK_STREAM_GRAPH_H
#define YK_STREAM_GRAPH_H

#include <yoke/stats.h>

#include "stream/executor.h"

/* The commands of one run or one call. Its owner keeps it until none is in flight. */
typedef struct yk_batch {
    size_t in_flight;
    yoke_kernel_stats *stats; /* by device, where the bytes that it moves are counted; or NULL */
    /* Told of each good command as it retires; may be NULL. It may end the batch with its last command. */
    void (*retired)(struct yk_batch *batch, const yk_command *command);
} yk_batch;

typedef struct yk_graph {
    yoke_manager *manager;
    yk_executor *executor;
    yk_command *oldest, *latest; /* in flight */
    yk_command *unsubmitted;
    yk_command *spare;
    uint64_t added, retired; /* the latest number of each */
} yk_graph;

/* The graph takes over `executor`. */
void yk_graph_init(yk_graph *graph, yoke_manager *manager, yk_executor *executor);
void yk_graph_free(yk_graph *graph);

static inline bool yk_graph_is_retired(const yk_graph *graph, uint64_t number)
{
    return number <= graph->retired;
}

static inline size_t yk_graph_in_flight(const yk_graph *graph)
{
    return (size_t)(graph->added - graph->retired);
}

static inline double yk_graph_now(const yk_graph *graph)
{
    return graph->executor->now(graph->executor);
}

/* A command whose operands the caller sets, with room for `operands_size` bytes at `operands`. `device` is
 * NULL for the host's stream. NULL, with the error set, if memory runs out. */
yk_command *yk_graph_add(yk_graph *graph, yk_batch *batch, yk_command_kind kind, yoke_device *device,
                         yk_stream_kind stream, size_t operands_size);

static inline yk_dependency yk_dependency_on(yk_command *command)
{
    return (yk_dependency){command, command->number, command->stream, false};
}

/* If memory runs out, the command is abandoned. */
void yk_graph_depend(yk_graph *graph, yk_command *command, yk_dependency on);

/* Hands what was added to the executor. */
void yk_graph_submit(yk_graph *graph, yk_role role);

/* Retires what it can without waiting, up to number `limit`. False if it has come to a command that is not
 * good. */
bool yk_graph_retire(yk_graph *graph, uint64_t limit);

/* Waits a little for the submitted commands up to `number`, and tells whether they are done. */
bool yk_graph_ends_soon(yk_graph *graph, uint64_t number);

/* Submits, and waits until command `number` is retired. False if a failure stands in the way. */
bool yk_graph_wait(yk_graph *graph, uint64_t number);

/* Submits, and waits until every command is done. They stay in flight, to be inspected. */
void yk_graph_drain(yk_graph *graph);

/* Whether a command of a drained graph is good, and its gate too. */
static inline bool yk_counts(const yk_command *command)
{
    return command->result == YK_GOOD && (!command->gate || command->gate->result == YK_GOOD);
}

/* Retires every command of a drained graph. Batches hear only of those that count. */
void yk_graph_clear(yk_graph *graph);

#endif
