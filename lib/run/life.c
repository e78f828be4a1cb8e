#include "run/life.h"

#include <stdlib.h>
#include <string.h>

#include "base/invariant.h"
#include "memory/affinity.h"
#include "memory/contents.h"
#include "memory/withheld.h"
#include "run/account.h"
#include "run/faults.h"
#include "run/merge.h"

bool yk_run_has_trouble(const yk_run *run)
{
    return run->plan.broken || run->faults.count || run->faults.error.status || yk_has_leftovers(run);
}

static void end_if_over(yk_run *run)
{
    if (run->open || run->plan.batch.in_flight || yk_run_has_trouble(run))
        return;
    YK_INVARIANT(yk_merge_is_complete(run));
    yk_account_close(run, true);
    yk_run_end(run);
}

static void note_retired(yk_batch *batch, const yk_command *command)
{
    yk_run *run = (yk_run *)batch;
    if (command->kind == YK_LAUNCH) {
        run->begun = true;
        yk_account_launch(run, command);
    }
    if (run->merge)
        yk_merge_note(run, command);
    end_if_over(run);
}

yoke_status yk_run_create(yoke_kernel *kernel, const yoke_range *range, const yoke_arg *args,
                          size_t arg_count, yk_run **out)
{
    size_t size = 0;
    yoke_status status = yk_request_measure(kernel, range, args, arg_count, &size);
    if (status)
        return status;
    yk_run *run = malloc(sizeof *run + size);
    if (!run)
        return yk_fail_memory();
    memset(run, 0, offsetof(yk_run, request));
    run->plan.batch.retired = note_retired;
    status = yk_request_init(&run->request, run->request_memory, kernel, range, args, arg_count);
    if (status)
        free(run);
    else
        *out = run;
    return status;
}

void yk_run_free(yk_run *run)
{
    yk_faults_free(&run->faults);
    yk_request_release(&run->request);
    free(run);
}

void yk_run_open(yk_run *run)
{
    run->open = true;
    if (run->first_command)
        return;
    run->first_command = yk_run_graph(run)->added + 1;
    run->plan.batch.stats = run->history->stats;
    TAILQ_INSERT_TAIL(&run->runner->runs, run, in_order);
}

/* Items may be repeated as long as any command is in flight, so until then no call may change their buffers.
 */
void yk_run_close(yk_run *run)
{
    YK_FOR_USES (use, &run->request) {
        yk_contents_hold(use->buffer);
        if (yk_use_writes(use))
            yk_affinity_note_written(use->buffer);
    }
    run->last_command = yk_run_graph(run)->added;
    run->open = false;
    end_if_over(run);
}

void yk_run_note_begun(yk_run *run)
{
    run->begun = true;
}

void yk_run_report(const yk_run *run, yoke_status status)
{
    if (run->caller == YK_PRIMITIVE) {
        yk_error_keep_first(&run->runner->primitive_error, status);
        return;
    }
    YK_FOR_USES (use, &run->request)
        if (!run->begun && yk_use_writes(use))
            yk_withhold(use->buffer, status);
    yk_lock_report(run->request.kernel->manager->lock, status);
}

void yk_run_end(yk_run *run)
{
    TAILQ_REMOVE(&run->runner->runs, run, in_order);
    yk_merge_close(run);
    yk_account_count_run(run);
    run->finished = true;
    if (run->caller == YK_WAITING)
        return;
    yoke_status status = yk_failure_raise(&run->faults.error);
    if (status)
        yk_run_report(run, yk_fail_within(status, "kernel \"%s\"", run->request.kernel->name));
    yk_run_free(run);
}
