/* A crowd is many short stretches that must move and lie close together, as scattered writes leave them. A
 * transfer for each would be all latency, so they travel in one, with the rows between them. The threads of
 * a run call these with the buffer locked. */
#ifndef YK_MEMORY_CROWD_H
#define YK_MEMORY_CROWD_H

#include "memory/window.h"

/* The crowd from the first of `rows` on, or an empty span. Its stretches have none of `enough` and one of
 * `sources`. */
yk_span yk_crowd_at(const yoke_buffer *buffer, yk_span rows, yk_holders enough, yk_holders sources);

/* For a crowd in which the host or the device holds each row. */
yoke_status yk_crowd_read(const yoke_buffer *buffer, yk_span crowd, yk_remote from, char *to);

/* Copies the stretches that have none of `enough`, which the device holds, to the host's copy. */
yoke_status yk_crowd_fetch(yoke_buffer *buffer, yk_span crowd, yk_holders enough, yk_remote from);

/* Leaves every row of the crowd current at `to`, which has those that the host lacks. */
yoke_status yk_crowd_send(const yoke_buffer *buffer, yk_span crowd, yk_remote to);

#endif
