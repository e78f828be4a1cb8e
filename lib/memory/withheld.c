#include "memory/withheld.h"

#include <stdio.h>
#include <string.h>

#define WITHHELD_BECAUSE                                                                                     \
    "the buffer is withheld until yoke_wait, as a queued run that was to write it failed: "

void yk_withhold(yoke_buffer *buffer, yoke_status status)
{
    const char *nested = strstr(yoke_last_error(), WITHHELD_BECAUSE);
    buffer->withheld.failure = yk_lock_next_failure(buffer->manager->lock);
    buffer->withheld.status = status;
    snprintf(buffer->withheld.cause, sizeof buffer->withheld.cause, "%s",
             nested ? nested + strlen(WITHHELD_BECAUSE) : yoke_last_error());
}

yoke_status yk_check_not_withheld(yoke_buffer *buffer)
{
    yk_withheld *withheld = &buffer->withheld;
    if (withheld->failure && !yk_lock_has_reported(buffer->manager->lock, withheld->failure))
        return yk_fail(withheld->status, WITHHELD_BECAUSE "%s", withheld->cause);
    withheld->failure = 0;
    return YOKE_OK;
}

void yk_note_replaced(yoke_buffer *buffer, size_t size)
{
    if (size == buffer->size)
        buffer->withheld.failure = 0;
}
