#include "run/execute.h"

#include <string.h>

#include "memory/rows.h"
#include "program/signature.h"
#include "run/check.h"
#include "run/recovery.h"
#include "run/round.h"

static void set_busy(const yk_request *request, bool busy)
{
    YK_FOR_USES (use, request)
        use->buffer->busy = busy;
}

/* A CPU's vector instructions would fault in an array that is less aligned than the kernel's type. */
static void copy_misaligned_arrays(const yk_request *request)
{
    for (size_t i = 0; i < request->arg_count; i++) {
        yoke_buffer *buffer = yk_arg_is_buffer(&request->args[i]) ? request->args[i].buffer : NULL;
        if (!buffer || !buffer->wrapped || buffer->misaligned)
            continue;
        size_t alignment = yk_parameter_alignment(&request->kernel->signature->parameters[i],
                                                  buffer->row_size * request->args[i].rows_per_item);
        buffer->misaligned = (uintptr_t)buffer->host.bytes % alignment != 0;
        for (size_t d = 0; buffer->misaligned && d < buffer->manager->device_count; d++)
            yk_window_release(buffer, &buffer->manager->devices[d]);
    }
}

static void begin(yk_run *run, const yk_request *request, yk_waiting waiting)
{
    run->request = request;
    run->waiting = waiting;
    run->declined = run->begun = run->retried = false;
    run->took_part = run->excluded = 0;
    memset(run->squeeze, 0, sizeof run->squeeze);
    run->cause.status = run->error.status = YOKE_OK;
    run->todo[0] = request->items;
    run->todo_count = 1;
    set_busy(request, true);
    copy_misaligned_arrays(request);
}

/* With no other device left, one that failed gets a second chance. */
static yoke_status run_items(yk_run *run)
{
    yoke_status status = yk_run_round(run);
    if (status && status != YOKE_ERROR_LOST && run->cause.status == YOKE_ERROR_DEVICE && !run->retried) {
        run->retried = true;
        run->excluded = 0;
        status = yk_run_round(run);
    }
    if (!status || !run->cause.status)
        return status;
    if (status == YOKE_ERROR_LOST)
        return run->cause.status == status
                   ? yk_fail(status, "%s", run->cause.message)
                   : yk_fail(status, "%s (%s)", yoke_last_error(), run->cause.message);
    return yk_fail(run->cause.status, "%s", run->cause.message);
}

static void run_all_rounds(yk_run *run)
{
    while (run->todo_count && !run->declined) {
        run->items = run->todo[--run->todo_count];
        yoke_status status = run_items(run);
        if (status && run->begun) {
            yk_abandon(run, run->items, status);
        } else if (status) {
            yk_error_keep_first(&run->error, status);
            return;
        }
    }
}

/* A wrapped array is the only holder of its rows between runs, since its owner may change them. */
static void return_wrapped_rows(yk_run *run)
{
    YK_FOR_USES (use, run->request) {
        if (!use->buffer->wrapped)
            continue;
        yk_span all = yk_all_rows(use->buffer);
        YK_FOR_STRETCHES (it, &use->buffer->holders, all)
            if (it.holders)
                yk_error_keep_first(&run->error, yk_rows_to_host(use->buffer, it.rows));
        yk_rows_change(use->buffer, all, YK_HOST, 0);
    }
}

/* Adds the devices' totals with `sign`: once negative before the run, and once positive after it. */
static void count_bytes(const yk_run *run, uint64_t sign)
{
    for (size_t i = 0; i < run->manager->device_count; i++) {
        const yoke_device *device = &run->manager->devices[i];
        run->history->stats[i].bytes_moved += sign * (device->uploaded + device->downloaded);
        run->history->stats[i].runs += run->took_part >> i & 1;
    }
}

static yoke_status check_withheld(const yk_request *request)
{
    yoke_status status = YOKE_OK;
    YK_FOR_USES (use, request)
        if (!status)
            status = yk_buffer_check_withheld(use->buffer);
    return status ? yk_fail_within(status, "kernel \"%s\"", request->kernel->name) : YOKE_OK;
}

/* No row has changed. Only the caller of a run from the queue does not get `status` at once. */
static yoke_status fail_before_beginning(const yk_request *request, yk_waiting waiting, yoke_status status)
{
    bool queued = waiting == YK_DEFER_OR_WAIT && !yk_turn_nested(request->kernel->manager->turn);
    YK_FOR_USES (use, request)
        if (queued && use->writes)
            yk_buffer_withhold(use->buffer, status);
    return status;
}

yoke_status yk_execute(const yk_request *request, yk_waiting waiting, bool *declined)
{
    yoke_manager *manager = request->kernel->manager;
    *declined = manager->check && waiting == YK_DEFER_OR_DECLINE;
    if (*declined || yk_span_empty(request->items))
        return YOKE_OK;
    yk_run *run = NULL;
    yoke_status status = check_withheld(request);
    if (!status && manager->check)
        status = yk_check_run(request);
    if (!status)
        status = yk_run_of(manager, &run);
    if (!status)
        status = yk_history_of(request->kernel, &run->history);
    if (status)
        return fail_before_beginning(request, waiting, status);
    begin(run, request, waiting);
    count_bytes(run, (uint64_t)-1);
    run_all_rounds(run);
    return_wrapped_rows(run);
    count_bytes(run, 1);
    set_busy(request, false);
    *declined = run->declined;
    status = yk_error_raise(&run->error);
    if (!status)
        return YOKE_OK;
    yk_error_prefix("kernel \"%s\"", request->kernel->name);
    return run->begun ? status : fail_before_beginning(request, waiting, status);
}
