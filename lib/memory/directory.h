/* Which bytes of a buffer are current where, once the commands in flight have done their work. A journal of
 * the changes that those commands stand for lets a failure be accounted for exactly. Private to lib/memory.
 */
#ifndef YK_MEMORY_DIRECTORY_H
#define YK_MEMORY_DIRECTORY_H

#include "access/stripes.h"
#include "memory/types.h"

/* holders = (holders & keep) | add. With `needs`, a byte gains `add` only if it has one of those, and else
 * loses it. */
typedef struct yk_change {
    yk_stripes bytes;
    yk_holders needs, keep, add;
} yk_change;

/* Records what `writer`, which puts the bytes in the places `add`, will have done. Should it not count, the
 * change is undone, and if it ran, those places lose the bytes. If memory runs out, the command is abandoned.
 */
yoke_status yk_directory_expect(yoke_buffer *buffer, const yk_change *change, yk_command *writer);

/* Records what is so whatever becomes of the commands in flight. */
yoke_status yk_directory_change(yoke_buffer *buffer, yk_span bytes, yk_holders needs, yk_holders keep,
                                yk_holders add);

/* Notes that the graph's latest command touches the buffer. */
void yk_directory_touch(yoke_buffer *buffer);

uint64_t yk_directory_version(yoke_buffer *buffer);

/* Makes all bytes zero under the commands in flight, which can then no longer be repeated. */
void yk_directory_discard(yoke_buffer *buffer);

/* Marks the bytes as lost, for the cause in yoke_last_error(). Nothing may be in flight. */
void yk_directory_lose(yoke_buffer *buffer, const yk_stripes *bytes);

/* Fails with YOKE_ERROR_LOST, naming their rows, if any of the bytes is lost. */
yoke_status yk_directory_check(const yoke_buffer *buffer, const yk_stripes *bytes);
yoke_status yk_fail_lost(const yoke_buffer *buffer, yk_span bytes, const char *cause);

/* Brings every directory in line with what the commands of the drained graph really did. */
void yk_journal_replay(yk_memory *memory);
void yk_journal_free(yk_memory *memory);

#define YK_FOR_HOLDERS(it, buffer, span) YK_FOR_STRETCHES (it, &(buffer)->directory.map, span)

#endif
