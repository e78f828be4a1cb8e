/* A buffer's contents as the layers above deal with them, outside any plan. Call these under the manager's
 * lock. */
#ifndef YK_MEMORY_CONTENTS_H
#define YK_MEMORY_CONTENTS_H

#include "access/stripes.h"
#include "memory/types.h"

/* False for nearly every buffer, which spares the check below. */
static inline bool yk_contents_may_be_lost(const yoke_buffer *buffer)
{
    return buffer->directory.map.has_had_none;
}

/* Fails with YOKE_ERROR_LOST, naming their rows, if any of the bytes is lost. */
yoke_status yk_contents_check(const yoke_buffer *buffer, const yk_stripes *bytes);

/* The same, and fails while the buffer is withheld. */
yoke_status yk_contents_check_readable(yoke_buffer *buffer, yk_span bytes);

/* A number that no other contents of any buffer have had, and that is above all earlier ones if they have
 * changed since it was last asked for. Planned writes count, and a wrapped array may always have changed. */
uint64_t yk_contents_version(yoke_buffer *buffer);

/* Copies the bytes to `to` from wherever they are, which stays as it is. Lost ones are passed over. */
yoke_status yk_contents_read(yoke_buffer *buffer, yk_span bytes, void *to);

/* Makes the bytes current in the host's copy, which is then there. */
yoke_status yk_contents_fetch(yoke_buffer *buffer, yk_span bytes);

/* Waits for the buffer's commands, and makes the host's copy the only holder of the bytes, for the caller to
 * write them. */
yoke_status yk_contents_take_over(yoke_buffer *buffer, yk_span bytes);

/* Marks the bytes as lost, for the cause in yoke_last_error(). Nothing may be in flight. */
void yk_contents_lose(yoke_buffer *buffer, const yk_stripes *bytes);

/* Calls on the buffer will wait for every command that is in flight now. */
void yk_contents_hold(yoke_buffer *buffer);

/* Whether the host's copy holds all bytes, and no device any. */
bool yk_contents_only_on_host(const yoke_buffer *buffer);

/* Makes all bytes zero without waiting. A run in flight that uses the buffer cannot be repeated after that.
 */
void yk_contents_discard(yoke_buffer *buffer);
bool yk_contents_discarded_since(const yoke_buffer *buffer, uint64_t command);

/* Forgets the devices' copies of a wrapped array, which its owner may change between runs. */
yoke_status yk_contents_forget_copies(yoke_buffer *buffer);

#endif
