/* The status of events and queues. The manager does all work in the order in which it was submitted, so one
 * wait there ends a ticket and all that were submitted before it. A failure that the wait tells of fails them
 * all.
 */
#ifndef YK_ICD_PROGRESS_H
#define YK_ICD_PROGRESS_H

#include "icd/types.h"

typedef void(CL_CALLBACK *yk_event_callback)(cl_event event, cl_int status, void *user_data);

/* The mutex of all tickets, and of the commands that wait. Nothing that it covers calls the manager or the
 * program. Whoever changes those commands announces it. */
void yk_progress_lock(void);
void yk_progress_unlock(void);
void yk_progress_announce(void);
void yk_progress_await_change(void);

/* Call the rest without it. */

/* A user event has no queue. NULL if memory runs out. */
cl_event yk_event_create(cl_context context, cl_command_queue queue, cl_command_type type);

/* For one that has not been submitted. False if it had ended already. */
bool yk_event_end(cl_event event, cl_int status);

cl_int yk_event_add_callback(cl_event event, cl_int status, yk_event_callback call, void *user_data);

/* The status, which will get to its end without another call. */
cl_int yk_event_status(cl_event event);

/* Waits for its end, and returns the status. */
cl_int yk_event_wait(cl_event event);

/* Whether all that was submitted is known to have ended. */
bool yk_nothing_in_flight(void);

/* The count to read before the manager is given a command, and to pass on afterwards. `event` may be NULL. */
size_t yk_failures_seen(void);
void yk_note_submitted(cl_command_queue queue, cl_event event, size_t failures_seen);

/* A command of the queue has failed, and no call could return that. */
void yk_queue_note_failure(cl_command_queue queue, cl_int code);

/* Waits for what the queue has submitted, and returns its first failure since the last such call. */
cl_int yk_queue_wait(cl_command_queue queue);

/* For the ticket of an object that goes. */
void yk_ticket_forget(yk_ticket *ticket);

#endif
