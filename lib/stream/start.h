/* Starting a command: issuing it with the events that it waits for, or performing one that blocks. */
#ifndef YK_STREAM_START_H
#define YK_STREAM_START_H

#include "stream/streams.h"

/* Starts the stream's next command, which is ready, letting go of the mutex. */
void yk_stream_start(yk_streams *all, yk_stream *stream);

/* The first command from `from` on and before `until` whose event tells of a failure, which goes to `status`.
 * They have all ended. Call it without the mutex. */
yk_command *yk_stream_find_failed(const yk_stream *stream, yk_command *from, const yk_command *until,
                                  yoke_status *status);

#endif
