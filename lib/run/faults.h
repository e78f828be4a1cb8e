/* A run's record of what has gone wrong, and what follows for each device. */
#ifndef YK_RUN_FAULTS_H
#define YK_RUN_FAULTS_H

#include "run/types.h"

/* For the failure in yoke_last_error(). A device that ran out of memory will be asked for less, and one that
 * failed otherwise is left out. `device` is NULL for the host. */
void yk_fault(yk_run *run, yoke_device *device, yoke_status status);

/* The run's items cannot be repeated. The failure in yoke_last_error() is the cause, unless the run has one.
 */
void yk_block_run(yk_run *run, yoke_status status);

/* Leaves the items to the recovery: to be done, or to be given up. */
void yk_postpone(yk_run *run, yk_span items);
void yk_doom(yk_run *run, yk_span items);

/* Whether any items are left so. */
bool yk_has_leftovers(const yk_run *run);

/* Removes some of those: first the ones that cannot run, then the lowest. */
yk_span yk_take_leftover(yk_run *run, bool *can_run);
void yk_drop_leftovers(yk_run *run);

/* With no other device left, lets those that failed try again. False if they have, or there are none. */
bool yk_give_second_chance(yk_run *run);

/* Whether there have been so many faults that no attempt is worth making. */
bool yk_is_hopeless(const yk_run *run);

/* Keeps the failure in yoke_last_error() as the run's, with its cause, unless the run has failed before.
 * Leaves that message as the last error. */
void yk_keep_error(yk_run *run, yoke_status status);

/* Makes a kept failure this thread's last error, and returns its status. */
yoke_status yk_failure_raise(const struct yk_failure *failure);

/* The bytes that the run may allocate on the device. */
size_t yk_room_for(const yk_run *run, const yoke_device *device);

/* The run has been laid out in `room` bytes there. After a shortage, later runs keep to that for a while. */
void yk_note_room(const yk_run *run, const yoke_device *device, size_t room);

void yk_faults_free(yk_faults *faults);

#endif
