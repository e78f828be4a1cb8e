/* A stream is in order, so its latest command stands for the earlier ones, and a few entries for each stream
 * are enough. An entry that grows to cover more bytes only adds dependencies. */
#include "stream/hazards.h"

#include <stdlib.h>

#include "base/array.h"

enum {
    ENTRIES_PER_STREAM =
        2 /* for reads and for writes, by launches and by others: a share and its halos stay apart */
};

typedef struct yk_hazard {
    yk_span bytes;
    bool writes;
    yk_dependency latest;
    const yk_batch *batch; /* of the latest, if that is a launch */
    yk_dependency earlier; /* the latest before those launches; number 0 if none */
} yk_hazard;

static const yk_batch *batch_if_launch(const yk_command *command)
{
    return command->kind == YK_LAUNCH ? command->batch : NULL;
}

static void order_after(const yk_hazard *hazard, yk_graph *graph, yk_command *command)
{
    bool sibling = hazard->batch && hazard->batch == batch_if_launch(command);
    yk_graph_depend(graph, command, sibling ? hazard->earlier : hazard->latest);
}

static void record(yk_hazard *hazard, yk_command *command, yk_span bytes)
{
    if (!hazard->batch || hazard->batch != batch_if_launch(command))
        hazard->earlier = hazard->latest;
    hazard->bytes = yk_span_hull(hazard->bytes, bytes);
    hazard->latest = yk_dependency_on(command);
    hazard->batch = batch_if_launch(command);
}

static yk_hazard *append(yk_hazards *hazards, bool writes)
{
    if (!YK_RESERVE(hazards->entries, hazards->capacity, hazards->count + 1))
        return NULL;
    yk_hazard *added = &hazards->entries[hazards->count++];
    *added = (yk_hazard){.writes = writes};
    return added;
}

static void drop_retired(yk_hazards *hazards, const yk_graph *graph)
{
    for (size_t i = hazards->count; i-- > 0;)
        if (yk_graph_is_retired(graph, hazards->entries[i].latest.number))
            hazards->entries[i] = hazards->entries[--hazards->count];
}

static size_t distance(yk_span a, yk_span b)
{
    size_t begin = yk_max(a.begin, b.begin);
    return begin - yk_min(yk_min(a.end, b.end), begin);
}

/* The entry that is to stand for the access too, or NULL if it deserves a new one. */
static yk_hazard *find_own(const yk_hazards *hazards, const yk_command *command, yk_span bytes, bool writes)
{
    yk_hazard *nearest = NULL;
    size_t alike = 0;
    for (size_t i = 0; i < hazards->count; i++) {
        yk_hazard *hazard = &hazards->entries[i];
        if (hazard->latest.stream != command->stream || hazard->writes != writes ||
            !hazard->batch != !batch_if_launch(command))
            continue;
        alike++;
        if (!nearest || distance(hazard->bytes, bytes) < distance(nearest->bytes, bytes))
            nearest = hazard;
    }
    return nearest && (alike == ENTRIES_PER_STREAM || distance(nearest->bytes, bytes) == 0) ? nearest : NULL;
}

void yk_hazards_add(yk_hazards *hazards, yk_graph *graph, yk_command *command, yk_span bytes, bool writes)
{
    drop_retired(hazards, graph);
    for (size_t i = 0; i < hazards->count; i++) {
        const yk_hazard *hazard = &hazards->entries[i];
        if (hazard->latest.stream != command->stream && (writes || hazard->writes) &&
            yk_spans_meet(hazard->bytes, bytes))
            order_after(hazard, graph, command);
    }
    yk_hazard *own = find_own(hazards, command, bytes, writes);
    if (!own)
        own = append(hazards, writes);
    if (own)
        record(own, command, bytes);
    else
        command->abandoned = true;
    hazards->last = command->number;
}

bool yk_hazards_touch(const yk_hazards *hazards, const yk_graph *graph, yk_span bytes)
{
    for (size_t i = 0; i < hazards->count; i++) {
        const yk_hazard *hazard = &hazards->entries[i];
        if (!yk_graph_is_retired(graph, hazard->latest.number) && yk_spans_meet(hazard->bytes, bytes))
            return true;
    }
    return false;
}

void yk_hazards_free(yk_hazards *hazards)
{
    free(hazards->entries);
    *hazards = (yk_hazards){0};
}
