#include "run/account.h"

#include <math.h>
#include <stdlib.h>

static void log_split(const yk_assignment *work)
{
    static const char *const manners[] = {"untimed", "timed", "adaptive"};
    for (size_t i = 0; i < work->lane_count; i++) {
        const yk_lane *lane = work->lanes[i];
        const yk_share *share = &work->split->shares[lane->device->index];
        yk_log(&work->run->runner->manager->logger, YK_LOG_BALANCE,
               "kernel \"%s\" on %zu (%s): %zu items planned, expected to take %ld us, %s%s",
               work->run->request.kernel->name, lane->device->index, lane->device->name,
               yk_span_size(lane->share), lround(yk_line_at(share->line, (double)share->items) * 1e6),
               manners[work->split->supervision], work->split->trial ? ", a trial" : "");
    }
}

static void open_outcome(yk_run *run)
{
    yk_account *account = &run->account;
    size_t devices = run->runner->manager->device_count;
    account->times = calloc(devices, sizeof *account->times);
    account->outcome = account->times ? yk_outcome_create(run->history->balancer) : NULL;
    for (size_t i = 0; account->times && i < devices; i++)
        account->times[i].free_at = account->alone ? account->started : INFINITY;
    run->runner->outcomes += account->outcome != NULL;
}

void yk_account_open(const yk_assignment *work)
{
    yk_run *run = work->run;
    yk_runner *runner = run->runner;
    yk_graph *graph = yk_run_graph(run);
    run->account.load = work->load;
    run->account.alone = yk_graph_in_flight(graph) == 0;
    run->account.started = run->account.alone ? yk_graph_now(graph) : 0;
    if (work->split->supervision != YK_UNTIMED)
        open_outcome(run);
    if (yk_log_wanted(&runner->manager->logger, YK_LOG_BALANCE))
        log_split(work);
}

/* Behind other work, a piece is charged from its own start. */
void yk_time_piece(yk_timing *timing, double started, const yk_command *last_launch, double *free_at)
{
    double ended = last_launch->gate ? last_launch->gate->ended : last_launch->ended;
    timing->kernel_seconds = last_launch->ended - started;
    timing->busy_seconds = fmax(ended - (isinf(*free_at) ? started : *free_at), timing->kernel_seconds);
    *free_at = ended;
}

static double close_timed_piece(yk_run *run, const yk_command *launch)
{
    yk_account *account = &run->account;
    size_t device = launch->device->index;
    yk_time_piece(&account->piece, account->piece_started, launch, &account->times[device].free_at);
    account->times[device].busy += account->piece.busy_seconds;
    yk_outcome_add(account->outcome, device, &account->piece);
    if (yk_log_wanted(&run->runner->manager->logger, YK_LOG_BALANCE))
        yk_log(&run->runner->manager->logger, YK_LOG_BALANCE,
               "kernel \"%s\" on %zu: %zu items done in %ld us", run->request.kernel->name, device,
               account->piece.items, lround(account->piece.kernel_seconds * 1e6));
    return account->piece.kernel_seconds;
}

/* The launches of a piece follow each other in the graph. */
void yk_account_launch(yk_run *run, const yk_command *launch)
{
    yk_account *account = &run->account;
    yoke_kernel_stats *stats = &run->history->stats[launch->device->index];
    if (launch->launch.opens) {
        account->piece = (yk_timing){0};
        account->piece_started = launch->started;
    }
    account->piece.items += yk_load_of(account->load, launch->launch.items);
    account->piece.cold |= launch->launch.part.cold;
    account->piece.kernel_seconds += launch->expected_seconds;
    stats->items += yk_span_size(launch->launch.items);
    run->took_part |= yk_device_bit(launch->device);
    if (!launch->launch.closes)
        return;
    double seconds = account->piece.kernel_seconds;
    if (account->outcome)
        seconds = close_timed_piece(run, launch);
    else if (account->piece_started > 0 && launch->started > 0) /* a host thread has waited for it */
        seconds = launch->ended - account->piece_started;
    account->compiled |= account->piece.cold;
    account->counted_seconds += seconds;
    stats->kernel_seconds += seconds;
    stats->launches++;
}

static void learn(yk_run *run, double seconds)
{
    yk_account *account = &run->account;
    double last_end = 0;
    for (size_t i = 0; i < run->runner->manager->device_count; i++)
        last_end = run->took_part >> i & 1 ? fmax(last_end, account->times[i].free_at) : last_end;
    if (account->alone && seconds == 0)
        seconds = last_end - account->started;
    for (size_t i = 0; seconds > 0 && i < run->runner->manager->device_count; i++)
        if (run->took_part >> i & 1)
            run->history->stats[i].idle_seconds += fmax(seconds - account->times[i].busy, 0);
    yk_balancer_learn(run->history->balancer, account->outcome, seconds);
}

/* A lone device that moved nothing spent the wait on its launches. */
static void learn_from_wait(yk_run *run, double seconds)
{
    if (!run->account.compiled)
        yk_balancer_note_wait(run->history->balancer, seconds);
    bool is_lone = run->took_part && !(run->took_part & (run->took_part - 1));
    if (is_lone && run->plan.transfer_seconds == 0)
        run->history->stats[__builtin_ctzll(run->took_part)].kernel_seconds +=
            seconds - run->account.counted_seconds;
}

/* A run that is not waited for retires at some later time, so the clock tells nothing of it. */
void yk_account_close(yk_run *run, bool teaches)
{
    yk_account *account = &run->account;
    bool is_clocked = account->alone && run->caller == YK_WAITING;
    double seconds = is_clocked ? yk_graph_now(yk_run_graph(run)) - account->started : 0;
    if (teaches && account->outcome)
        learn(run, seconds);
    else if (teaches && is_clocked)
        learn_from_wait(run, seconds);
    yk_history_add_time(run->history, is_clocked ? seconds : account->counted_seconds);
    if (account->times) {
        run->runner->outcomes -= account->outcome != NULL;
        free(account->outcome);
        free(account->times);
    }
    *account = (yk_account){0};
}

void yk_account_count_run(const yk_run *run)
{
    run->history->runs++;
    for (yk_devices left = run->took_part; left; left &= left - 1)
        run->history->stats[__builtin_ctzll(left)].runs++;
}
