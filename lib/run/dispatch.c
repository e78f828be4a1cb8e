#include "run/dispatch.h"

#include "memory/buffer.h"
#include "memory/contents.h"
#include "memory/settle.h"
#include "memory/window.h"
#include "memory/withheld.h"
#include "run/account.h"
#include "run/drive.h"
#include "run/faults.h"
#include "run/life.h"
#include "run/merge.h"
#include "run/piece.h"
#include "run/placement.h"
#include "run/split.h"

/* The command to wait for before more are added, or 0. Outcomes are awaited so that decisions do not run far
 * ahead of what they should learn from. */
static uint64_t command_in_the_way(const yk_runner *runner)
{
    yk_graph *graph = &runner->memory->graph;
    size_t most = yk_most_in_flight(runner->manager);
    if (yk_graph_in_flight(graph) >= most)
        return graph->added - most / 2;
    bool awaits_merge = runner->merges >= YK_MERGES_IN_FLIGHT;
    bool awaits_outcome = runner->outcomes >= YK_OUTCOMES_IN_FLIGHT;
    if (!awaits_merge && !awaits_outcome)
        return 0;
    const yk_run *run = NULL;
    TAILQ_FOREACH (run, &runner->runs, in_order)
        if ((awaits_merge && run->merge) ||
            (awaits_outcome && run->account.outcome && !run->request.range.device))
            return run->last_command;
    return 0;
}

/* A CPU's vector instructions would fault in an array that is less aligned than an access needs. */
static yoke_buffer *find_misaligned(const yk_request *request)
{
    YK_FOR_USES (use, request) {
        yoke_buffer *buffer = use->buffer;
        if (buffer->borrowed && !buffer->misaligned && (uintptr_t)buffer->host.bytes % use->alignment != 0)
            return buffer;
    }
    return NULL;
}

/* A queued call may wait a little, which costs less than waking the dispatcher. False if it would take
 * longer. */
static bool clear_the_way(const yk_run *run, bool may_wait)
{
    yk_runner *runner = run->runner;
    yk_graph *graph = &runner->memory->graph;
    bool is_sound = yk_graph_retire(graph, graph->added);
    uint64_t number = is_sound ? command_in_the_way(runner) : graph->added;
    if (number && !may_wait && !(is_sound && yk_graph_ends_soon(graph, number)))
        return false;
    if (number)
        yk_settle_through(runner->memory, number);
    for (yoke_buffer *buffer; (buffer = find_misaligned(&run->request)); yk_buffer_set_misaligned(buffer)) {
        if (!may_wait)
            return false;
        yk_settle_buffer(buffer);
    }
    return true;
}

static yoke_status check_inputs(const yk_run *run, yk_span items)
{
    if (run->caller == YK_PRIMITIVE && run->runner->primitive_error.status)
        return yk_fail(run->runner->primitive_error.status, "%s", run->runner->primitive_error.message);
    YK_FOR_USES (use, &run->request) {
        yoke_status status = yk_check_not_withheld(use->buffer);
        if (status)
            return status;
    }
    return yk_request_check_inputs(&run->request, items);
}

/* Creating a window or a block on a device that takes one thread at a time waits for the launch under way
 * there. */
static bool may_block_in_driver(const yk_assignment *work)
{
    bool allocates = !work->repeated;
    YK_FOR_USES (use, &work->run->request)
        allocates |= yk_is_apart(work, use);
    for (size_t i = 0; allocates && i < work->lane_count; i++)
        if (!yk_is_asynchronous(work->lanes[i]->device))
            return true;
    return false;
}

static void plan(const yk_assignment *work)
{
    yk_run *run = work->run;
    yk_run_open(run);
    yk_accept_split(work);
    yk_account_open(work);
    run->plan.is_timed = work->split->supervision != YK_UNTIMED;
    for (size_t i = 0; i < work->lane_count; i++)
        yk_lane_open(work, work->lanes[i]);
    if (work->split->supervision == YK_ADAPTIVE)
        yk_drive_adaptively(work);
    else
        yk_drive_shares(work);
    for (size_t i = 0; i < work->lane_count; i++)
        yk_lane_close(work, work->lanes[i]);
    yk_plan_overlap(&run->plan, false);
    yoke_status status = run->merge && !yk_has_leftovers(run) ? yk_merge_plan_combine(run) : YOKE_OK;
    YK_FOR_USES (use, &run->request)
        if (use->buffer->wrapped && yk_contents_forget_copies(use->buffer) != YOKE_OK)
            status = YOKE_ERROR_MEMORY;
    if (status)
        yk_fault(run, NULL, status);
    yk_graph_submit(yk_run_graph(run), run->caller == YK_QUEUING ? YK_RETURNS : YK_WORKS);
}

static yoke_status choose_split(yk_assignment *work)
{
    yk_run *run = work->run;
    yoke_status status = check_inputs(run, work->items);
    if (status || yk_repeat_split(work))
        return status;
    status = yk_propose_split(work);
    return status && yk_give_second_chance(run) ? yk_propose_split(work) : status;
}

static void use_buffers(yk_run *run)
{
    yk_memory_tick(run->runner->memory);
    YK_FOR_USES (use, &run->request)
        yk_buffer_use(use->buffer, run->was_considered);
    run->was_considered = true;
}

typedef enum next_step {
    PLAN,
    WAIT_FOR_ALL,
    CHOOSE_AGAIN,
    DECLINE
} next_step;

/* Memory that commands in flight hold may be all that is lacking, so a failure counts only without any. */
static next_step prepare(const yk_assignment *work, bool may_wait)
{
    bool is_quiet = yk_graph_in_flight(yk_run_graph(work->run)) == 0;
    bool is_adaptive = work->split->supervision == YK_ADAPTIVE;
    yk_placement_cost cost = work->repeated ? YK_PLACED_AT_ONCE : yk_cost_of_placement(work);
    if (!may_wait && (is_adaptive || cost != YK_PLACED_AT_ONCE || (!is_quiet && may_block_in_driver(work))))
        return DECLINE;
    if (!is_quiet && (is_adaptive || cost == YK_MOVES_BYTES))
        return WAIT_FOR_ALL;
    yoke_device *culprit = NULL;
    yoke_status status = work->repeated ? YOKE_OK : yk_place_lanes(work, &culprit);
    if (!status)
        status = yk_merge_open(work, &culprit);
    if (!status)
        return PLAN;
    if (!is_quiet)
        return may_wait ? WAIT_FOR_ALL : DECLINE;
    yk_fault(work->run, culprit, status);
    return CHOOSE_AGAIN;
}

/* A fixed split counts plain items, and so does the rest of a run that has failed. */
static const yk_load *load_for(const yk_run *run, yk_span items)
{
    if (run->runner->manager->split_fixed || !yk_span_covers(items, run->request.items))
        return NULL;
    return run->request.load;
}

yk_dispatched yk_dispatch(yk_run *run, yk_span items, bool may_wait, yoke_status *status)
{
    bool may_build = yk_span_empty(run->history->shape.items); /* the kernel has not run yet */
    if ((may_build && !may_wait) || !clear_the_way(run, may_wait))
        return YK_DECLINED;
    yk_assignment work;
    work.run = run;
    work.items = items;
    work.load = load_for(run, items);
    for (;;) {
        use_buffers(run);
        bool is_hopeless = yk_is_hopeless(run);
        *status = is_hopeless ? yk_failure_raise(&run->faults.cause) : choose_split(&work);
        if (is_hopeless || *status)
            return YK_IMPOSSIBLE;
        next_step step = prepare(&work, may_wait);
        if (step == DECLINE)
            return YK_DECLINED;
        if (step == PLAN)
            break;
        if (step == WAIT_FOR_ALL)
            yk_settle_all(run->runner->memory);
    }
    plan(&work);
    return YK_IN_FLIGHT;
}
