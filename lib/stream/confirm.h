/* Finding out that a stream's commands have ended, and which of them has failed. */
#ifndef YK_STREAM_CONFIRM_H
#define YK_STREAM_CONFIRM_H

#include "platform/wait.h"
#include "stream/streams.h"

/* The first command from `from` on and before `until` whose event tells of a failure, which goes to `status`.
 * Without one, it is `suspect` if `status` is a failure already, and else NULL. They have all ended. Call it
 * without the streams' mutex. */
static inline yk_command *yk_find_culprit(const yk_stream *stream, yk_command *from, const yk_command *until,
                                          yk_command *suspect, yoke_status *status)
{
    for (; from != until && !stream->device->traits.nvidia; from = from->progress.next) {
        yoke_status own = yk_event_check(stream->device, from->progress.event);
        if (own) {
            *status = own;
            return from;
        }
    }
    return *status ? suspect : NULL;
}

/* Call the rest with the mutex held, for a stream that has a watched command and no thread confirming. */

/* The command whose event tells of the watched one's end, or of progress towards it. NULL if the thread had
 * best wait in the driver. */
yk_command *yk_confirm_target(const yk_streams *all, yk_stream *stream, double deadline);

/* Both let go of the mutex. Polling returns how long to sleep before the next time; 0 for not at all. */
void yk_confirm_by_waiting(yk_streams *all, yk_stream *stream);
double yk_confirm_by_polling(yk_streams *all, yk_stream *stream, yk_command *last);

#endif
