/* Finding out that a stream's watched command has ended. Call these with the streams' mutex held, for a
 * stream that has such a command and no thread confirming. */
#ifndef YK_STREAM_CONFIRM_H
#define YK_STREAM_CONFIRM_H

#include "stream/streams.h"

/* The command whose event tells of that, or of progress towards it. NULL if the thread had best wait in the
 * driver. */
yk_command *yk_confirm_target(const yk_streams *all, yk_stream *stream, double deadline);

/* Both let go of the mutex. Polling returns how long to sleep before the next time; 0 for not at all. */
void yk_confirm_by_waiting(yk_streams *all, yk_stream *stream);
double yk_confirm_by_polling(yk_streams *all, yk_stream *stream, yk_command *last);

#endif
