#include "run/runner.h"

#include <stdlib.h>

#include "memory/budget.h"
#include "memory/settle.h"
#include "memory/start.h"
#include "run/check.h"
#include "run/derived.h"
#include "run/dispatch.h"
#include "run/faults.h"
#include "run/life.h"
#include "run/narrow.h"
#include "run/recovery.h"

static void destroy(void *state)
{
    yk_runner *runner = state;
    yk_settle_all(runner->memory);
    runner->memory->hooks = (yk_recovery_hooks){0};
    for (size_t i = 0; i < runner->manager->device_count; i++)
        yk_budget_release(runner->lanes[i].device, runner->lanes[i].placeholder, 0);
    free(runner);
}

static yoke_status create(yoke_manager *manager)
{
    yoke_status status = yk_memory_start(manager);
    if (status)
        return status;
    yk_runner *runner = calloc(1, sizeof *runner + manager->device_count * sizeof *runner->lanes);
    if (!runner)
        return yk_fail_memory();
    runner->manager = manager;
    runner->memory = yk_memory_of(manager);
    runner->memory->hooks = (yk_recovery_hooks){yk_recovery_inspect, yk_recovery_resume, runner};
    TAILQ_INIT(&runner->runs);
    for (size_t i = 0; i < manager->device_count; i++)
        runner->lanes[i].device = &manager->devices[i];
    manager->attachments[YK_LAYER_RUN] = (yk_attachment){runner, destroy};
    return YOKE_OK;
}

static yoke_status attach(yk_run *run)
{
    yoke_manager *manager = run->request.kernel->manager;
    yoke_status status = manager->attachments[YK_LAYER_RUN].state ? YOKE_OK : create(manager);
    run->runner = manager->attachments[YK_LAYER_RUN].state;
    return status ? status : yk_history_of(run->request.kernel, &run->history);
}

static yoke_status fail_to_start(yk_run *run, yoke_status status)
{
    if (run->faults.cause.status) {
        yk_keep_error(run, status);
        status = run->faults.error.status;
    }
    return yk_fail_within(status, "kernel \"%s\"", run->request.kernel->name);
}

/* Trouble in planning is put right at once, before anything builds on the run. */
static void follow_through(yk_run *run)
{
    yk_runner *runner = run->runner;
    bool has_trouble = yk_run_has_trouble(run);
    bool waits = has_trouble || run->caller == YK_WAITING;
    yk_run_close(run);
    if (waits)
        yk_settle_all(runner->memory);
    if (has_trouble)
        yk_recovery_resume(runner);
}

/* Leaves the run to the caller unless `is_taken`. */
static yoke_status start(yk_run *run, bool may_wait, bool *is_taken, bool *declined)
{
    yk_request *request = &run->request;
    bool is_checked = request->kernel->manager->check;
    *declined = is_checked && !may_wait;
    if (*declined || yk_span_empty(request->items))
        return YOKE_OK;
    yoke_status status = attach(run);
    if (!status && request->awaits_source) {
        *declined = !may_wait && !run->history->analysis; /* clang may have to run */
        if (*declined)
            return YOKE_OK;
        status = yk_request_derive(request, run->history);
    }
    if (!status && request->has_indices)
        status = yk_request_narrow(request, run->history, may_wait, declined);
    if (*declined)
        return YOKE_OK;
    if (!status && is_checked)
        status = yk_check_run(request);
    if (status)
        return status;
    yk_dispatched dispatched = yk_dispatch(run, request->items, may_wait, &status);
    *declined = dispatched == YK_DECLINED;
    if (dispatched != YK_IN_FLIGHT)
        return status ? fail_to_start(run, status) : YOKE_OK;
    bool is_waited = run->caller == YK_WAITING;
    *is_taken = !is_waited;
    follow_through(run);
    if (is_waited && (status = yk_failure_raise(&run->faults.error)))
        yk_error_prefix("kernel \"%s\"", request->kernel->name);
    return status;
}

yoke_status yk_run_start(yk_run *run, yk_caller caller, bool may_wait, bool *declined)
{
    bool is_taken = false;
    run->caller = caller;
    yoke_status status = start(run, may_wait, &is_taken, declined);
    if (!is_taken && !*declined)
        yk_run_free(run);
    return status;
}

void yk_run_start_queued(yk_run *run)
{
    bool is_taken = false;
    bool declined = false;
    run->caller = YK_QUEUING;
    yoke_status status = start(run, true, &is_taken, &declined);
    if (status)
        yk_run_report(run, status);
    if (!is_taken)
        yk_run_free(run);
}

yoke_status yk_runs_finish(yoke_manager *manager)
{
    yk_runner *runner = manager->attachments[YK_LAYER_RUN].state;
    yk_lock_settle(manager->lock);
    return runner ? yk_error_raise(&runner->primitive_error) : YOKE_OK;
}
