/* One command as calls into its driver, or as work on the host. Any thread may call these. */
#ifndef YK_STREAM_ISSUE_H
#define YK_STREAM_ISSUE_H

#include "stream/command.h"

/* Whether the command holds its thread until it has ended. */
bool yk_command_blocks(const yk_command *command);

/* Whether such a command is a launch that need not be waited for, as the next of its piece follows at once.
 */
bool yk_command_leads_on(const yk_command *command);

/* Whether such a command touches the host's memory at once, or on many threads, and so wants an idle stream.
 */
bool yk_command_works_on_host(const yk_command *command);

/* Enqueues a command that does not block. `event` may be NULL. On failure it has done nothing. */
yoke_status yk_command_enqueue(const yk_command *command, cl_command_queue queue, yk_events after,
                               cl_event *event);

/* Carries out one that does. `result` says what it has done. */
yoke_status yk_command_perform(const yk_command *command, yoke_manager *manager, cl_command_queue queue,
                               yk_result *result);

/* Adds a command that has just ended to the timeline. */
void yk_command_trace(const yk_command *command, yk_trace *trace);

#endif
