#include "run/recovery.h"

#include "memory/contents.h"
#include "memory/settle.h"
#include "run/account.h"
#include "run/dispatch.h"
#include "run/faults.h"
#include "run/life.h"
#include "run/merge.h"

/* Only runs' plans ask to hear of their commands. */
static yk_run *run_of(const yk_command *command)
{
    return command->batch->retired ? (yk_run *)command->batch : NULL;
}

static void note_command(yk_graph *graph, yk_run *run, const yk_command *command)
{
    if (yk_is_culprit(command))
        yk_fault(run, command->device, graph->executor->explain(graph->executor, command));
    if (command->kind != YK_LAUNCH || yk_counts(command))
        return;
    yk_postpone(run, command->launch.items);
    if (!yk_has_run(command))
        return;
    yk_run_note_begun(run);
    if (run->merge)
        yk_merge_note(run, command);
}

/* Whether `launch` has written bytes that the items read or write. */
static bool overtakes(const yk_command *launch, const yk_run *run, yk_span items)
{
    YK_FOR_USES (later, &run_of(launch)->request)
        YK_FOR_USES (use, &run->request)
            if (use->buffer == later->buffer &&
                yk_spans_meet(yk_use_hull(use, items),
                              yk_footprint_hull(&later->footprint, YK_MAY_WRITE, launch->launch.items)))
                return true;
    return false;
}

/* A later launch cannot have read what the items write, as it would have depended on them. While partial
 * results are outstanding, any of the items may have to run again. */
static bool is_blocked(const yk_graph *graph, const yk_run *run)
{
    yk_span items = run->merge ? run->request.items : yk_span_set_hull(&run->faults.undone);
    YK_FOR_USES (use, &run->request)
        if (yk_contents_discarded_since(use->buffer, run->first_command))
            return true;
    for (const yk_command *command = graph->oldest; command; command = command->next) {
        const yk_run *other = run_of(command);
        bool is_later = other && other->first_command > run->first_command;
        if (is_later && command->kind == YK_LAUNCH && yk_counts(command) && overtakes(command, run, items))
            return true;
    }
    return false;
}

void yk_recovery_inspect(void *runner)
{
    yk_runner *self = runner;
    yk_graph *graph = &self->memory->graph;
    const yk_command *culprit = NULL;
    for (const yk_command *command = graph->oldest; command; command = command->next) {
        if (!culprit && yk_is_culprit(command))
            culprit = command;
        if (run_of(command))
            note_command(graph, run_of(command), command);
    }
    yk_run *run = NULL;
    TAILQ_FOREACH (run, &self->runs, in_order) {
        if (!culprit || !yk_run_has_trouble(run) || !is_blocked(graph, run))
            continue;
        yk_block_run(run, graph->executor->explain(graph->executor, culprit));
    }
}

static void lose_writes(const yk_run *run, yk_span items)
{
    YK_FOR_USES (use, &run->request) {
        YK_FOR_PATTERNS (pattern, &use->footprint) {
            yk_stripes bytes = yk_pattern_bytes(pattern, items);
            if (pattern->modes & YK_MAY_WRITE)
                yk_contents_lose(use->buffer, &bytes);
        }
    }
}

/* A run that has not begun changes nothing, so it gives up all of its items with the first. */
static void give_up(yk_run *run, yk_span items, yoke_status status)
{
    yk_keep_error(run, status);
    if (run->begun)
        lose_writes(run, items);
    else
        yk_drop_leftovers(run);
}

static void redo(yk_run *run, yk_span items)
{
    yoke_status status = YOKE_OK;
    if (run->faults.blocked) {
        give_up(run, items, yk_failure_raise(&run->faults.cause));
    } else if (yk_dispatch(run, items, true, &status) == YK_IMPOSSIBLE) {
        give_up(run, items, status);
    } else {
        yk_run_close(run);
        yk_settle_all(run->runner->memory);
        yk_account_close(run, false);
        yk_merge_salvage(run);
    }
}

static void recover(yk_run *run)
{
    yk_account_close(run, false);
    yk_merge_salvage(run);
    while (yk_has_leftovers(run)) {
        bool can_run = false;
        yk_span items = yk_take_leftover(run, &can_run);
        if (can_run)
            redo(run, items);
        else
            give_up(run, items,
                    run->faults.error.status ? yk_failure_raise(&run->faults.error) : yk_fail_memory());
    }
    YK_FOR_USES (use, &run->request)
        if (use->buffer->wrapped)
            (void)yk_contents_forget_copies(use->buffer); /* it cannot fail with nothing in flight */
    yk_run_end(run);
}

/* A failure while items are redone comes here again, and is left to the loop that is under way. */
void yk_recovery_resume(void *runner)
{
    yk_runner *self = runner;
    if (self->resuming)
        return;
    self->resuming = true;
    while (!TAILQ_EMPTY(&self->runs))
        recover(TAILQ_FIRST(&self->runs));
    self->resuming = false;
}
