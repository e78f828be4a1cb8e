/* Starting a command: issuing it with the events that it waits for, or performing one that blocks. */
#ifndef YK_STREAM_START_H
#define YK_STREAM_START_H

#include "stream/streams.h"

/* Starts the stream's next command, which is ready, letting go of the mutex. */
void yk_stream_start(yk_streams *all, yk_stream *stream);

#endif
