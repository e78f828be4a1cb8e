#include "memory/directory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/array.h"
#include "base/invariant.h"

#define LOST_BECAUSE "lost until written again: "

/* A change, followed by an entry that undoes it for each stretch that it has altered. */
typedef struct yk_journal_entry {
    yk_directory *directory;
    yk_change change;
    bool undoes;
    uint64_t number;      /* it is dropped once this command has retired */
    yk_dependency writer; /* number 0 if there is none */
} entry;

static yk_holders changed(const yk_change *change, yk_holders holders)
{
    if (change->needs && !(holders & change->needs))
        return holders & ~change->add;
    return (holders & change->keep) | change->add;
}

/* A copy keeps the other holders. */
static void note_if_written(yk_directory *directory, const yk_change *change)
{
    if (change->keep == 0)
        directory->version = 0;
}

static void apply(yk_directory *directory, const yk_change *change)
{
    note_if_written(directory, change);
    YK_FOR_STRIPES (stripe, &change->bytes)
        YK_FOR_STRETCHES (it, &directory->map, stripe)
            yk_holder_map_change(&directory->map, it.bytes, 0, changed(change, it.holders));
}

static void drop_retired(yk_memory *memory)
{
    struct yk_journal *journal = &memory->journal;
    while (journal->first < journal->count &&
           yk_graph_is_retired(&memory->graph, journal->entries[journal->first].number))
        journal->first++;
    if (journal->first == 0 || 2 * journal->first < journal->count)
        return;
    journal->count -= journal->first;
    memmove(journal->entries, journal->entries + journal->first, journal->count * sizeof(entry));
    journal->first = 0;
}

static bool append(struct yk_journal *journal, const entry *added)
{
    if (!YK_RESERVE(journal->entries, journal->capacity, journal->count + 1))
        return false;
    journal->entries[journal->count++] = *added;
    return true;
}

static bool apply_undoably(struct yk_journal *journal, const entry *done)
{
    yk_holder_map *map = &done->directory->map;
    YK_FOR_STRIPES (stripe, &done->change.bytes) {
        YK_FOR_STRETCHES (it, map, stripe) {
            yk_holders holders = changed(&done->change, it.holders);
            if (holders == it.holders)
                continue;
            entry undo = {
                done->directory, {yk_stripes_of(it.bytes), .add = it.holders}, true, done->number, {0}};
            if (yk_holder_map_reserve(map) != YOKE_OK || !append(journal, &undo))
                return false;
            yk_holder_map_change(map, it.bytes, 0, holders);
        }
    }
    return true;
}

static yoke_status record(yoke_buffer *buffer, const yk_change *change, yk_dependency writer)
{
    YK_INVARIANT(!(change->add & YK_WINDOWS & ~buffer->windows.taken));
    YK_INVARIANT(!(change->add & YK_HOST) || buffer->host.bytes);
    yk_memory *memory = yk_memory_of(buffer->manager);
    drop_retired(memory);
    yk_directory_touch(buffer);
    note_if_written(&buffer->directory, change);
    entry done = {&buffer->directory, *change, false, memory->graph.added, writer};
    return append(&memory->journal, &done) && apply_undoably(&memory->journal, &done) ? YOKE_OK
                                                                                      : yk_fail_memory();
}

yoke_status yk_directory_expect(yoke_buffer *buffer, const yk_change *change, yk_command *writer)
{
    yoke_status status = record(buffer, change, yk_dependency_on(writer));
    writer->abandoned |= status != YOKE_OK;
    return status;
}

yoke_status yk_directory_change(yoke_buffer *buffer, yk_span bytes, yk_holders needs, yk_holders keep,
                                yk_holders add)
{
    yk_change change = {yk_stripes_of(bytes), needs, keep, add};
    if (!yk_graph_is_retired(yk_graph_of(buffer->manager), buffer->directory.last_command))
        return record(buffer, &change, (yk_dependency){0});
    apply(&buffer->directory, &change);
    return YOKE_OK;
}

void yk_directory_touch(yoke_buffer *buffer)
{
    yk_memory *memory = yk_memory_of(buffer->manager);
    buffer->directory.last_command = memory->graph.added;
    if (buffer->wrapped)
        memory->journal.last_wrapped = memory->graph.added;
}

uint64_t yk_directory_version(yoke_buffer *buffer)
{
    if (buffer->directory.version == 0 || buffer->wrapped)
        buffer->directory.version = ++yk_memory_of(buffer->manager)->versions;
    return buffer->directory.version;
}

/* Without memory for the journal, a failure may leave the bytes lost rather than zero, which shows. */
void yk_directory_discard(yoke_buffer *buffer)
{
    if (yk_directory_change(buffer, yk_all_bytes(buffer), 0, 0, YK_ZERO) != YOKE_OK)
        yk_holder_map_change(&buffer->directory.map, yk_all_bytes(buffer), 0, YK_ZERO);
    buffer->directory.discarded_at = buffer->directory.last_command;
}

void yk_directory_lose(yoke_buffer *buffer, const yk_stripes *bytes)
{
    YK_INVARIANT(yk_graph_in_flight(yk_graph_of(buffer->manager)) == 0);
    apply(&buffer->directory, &(yk_change){.bytes = *bytes});
    const char *nested = strstr(yoke_last_error(), LOST_BECAUSE);
    snprintf(buffer->directory.loss, sizeof buffer->directory.loss, "%s",
             nested ? nested + strlen(LOST_BECAUSE) : yoke_last_error());
}

yoke_status yk_fail_lost(const yoke_buffer *buffer, yk_span bytes, const char *cause)
{
    return yk_fail(YOKE_ERROR_LOST, "rows %zu to %zu of a %s buffer of %zu rows are " LOST_BECAUSE "%s",
                   bytes.begin / buffer->row_size, (bytes.end - 1) / buffer->row_size,
                   buffer->stretched ? "stretched" : "cloned", buffer->rows, cause);
}

yoke_status yk_directory_check(const yoke_buffer *buffer, const yk_stripes *bytes)
{
    const yk_directory *directory = &buffer->directory;
    if (!directory->map.has_had_none)
        return YOKE_OK;
    YK_FOR_STRIPES (stripe, bytes) {
        yk_span lost = yk_holder_map_first_without(&directory->map, stripe, YK_ANYONE).bytes;
        if (!yk_span_empty(lost))
            return yk_fail_lost(buffer, lost,
                                directory->loss[0] ? directory->loss : "a run that was to write them failed");
    }
    return YOKE_OK;
}

static void replay(const yk_memory *memory, const entry *done)
{
    const yk_command *writer = done->writer.command;
    if (yk_graph_is_retired(&memory->graph, done->writer.number) || yk_counts(writer))
        apply(done->directory, &done->change);
    else if (yk_has_run(writer))
        apply(done->directory, &(yk_change){done->change.bytes, .keep = ~done->change.add});
}

void yk_journal_replay(yk_memory *memory)
{
    struct yk_journal *journal = &memory->journal;
    drop_retired(memory);
    for (size_t i = journal->count; i-- > journal->first;)
        if (journal->entries[i].undoes)
            apply(journal->entries[i].directory, &journal->entries[i].change);
    for (size_t i = journal->first; i < journal->count; i++)
        if (!journal->entries[i].undoes)
            replay(memory, &journal->entries[i]);
    journal->first = journal->count = 0;
}

void yk_journal_free(yk_memory *memory)
{
    free(memory->journal.entries);
}
