/* Making rows current where they are needed. Any thread of a run may call these. */
#ifndef YK_MEMORY_ROWS_H
#define YK_MEMORY_ROWS_H

#include "memory/window.h"

/* A bit for each device in service. */
yk_holders yk_working_devices(const yoke_manager *manager);

/* Changes the rows' holders, as yk_row_map_change does. */
void yk_rows_change(yoke_buffer *buffer, yk_span rows, yk_holders keep, yk_holders add);

/* Marks the rows as lost, for the cause in yoke_last_error(). */
void yk_rows_lose(yoke_buffer *buffer, yk_span rows);

/* Fails with YOKE_ERROR_LOST, naming them, if any of the rows is lost. */
yoke_status yk_rows_check_present(yoke_buffer *buffer, yk_span rows);

/* Copies the rows to `to` from wherever they are, which stays as it is. Not for a run's threads. */
yoke_status yk_rows_read(yoke_buffer *buffer, yk_span rows, char *to);

yoke_status yk_rows_to_host(yoke_buffer *buffer, yk_span rows);

/* Brings to the host only those rows that the device can get in no other way. */
yoke_status yk_rows_offer(yoke_buffer *buffer, yk_span rows, const yoke_device *device);

/* Makes the rows current in the device's window, which covers them. The caller goes on to wait for the
 * device's queue. */
yoke_status yk_rows_to_device(yoke_buffer *buffer, yk_span rows, yoke_device *device);

/* Copies the rows to a passing window through `queue`, and waits. */
yoke_status yk_rows_stream_in(yoke_buffer *buffer, yk_span rows, yoke_device *device,
                              const yk_window *passing, cl_command_queue queue);

/* Copies the rows from a passing window to the host, which becomes their only holder. */
yoke_status yk_rows_stream_out(yoke_buffer *buffer, yk_span rows, yoke_device *device,
                               const yk_window *passing, cl_command_queue queue);

/* Whether the device's kernels would find all the rows current. Not for a run's threads. */
bool yk_rows_are_current(const yoke_buffer *buffer, yk_span rows, const yoke_device *device);

/* After a failure, in which an upload may have been lost: stops relying on the device for any rows that
 * something else holds. Not for a run's threads. */
void yk_windows_distrust(const yoke_device *device);

#endif
