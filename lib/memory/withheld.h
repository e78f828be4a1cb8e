/* A queued run that was to write a buffer may fail before it has begun. The bytes are intact, but must not
 * pass for its results, so they are withheld until yoke_wait has told of the failure. */
#ifndef YK_MEMORY_WITHHELD_H
#define YK_MEMORY_WITHHELD_H

#include "memory/types.h"

/* For the failure in yoke_last_error(), which is about to be reported to the manager's lock. */
void yk_withhold(yoke_buffer *buffer, yoke_status status);

/* Fails as that run did, while the bytes are withheld. */
yoke_status yk_check_not_withheld(yoke_buffer *buffer);

/* The user has replaced so many bytes. If that is all, nothing old is left to withhold. */
void yk_note_replaced(yoke_buffer *buffer, size_t size);

#endif
