/* Pieces and stealing within one run, on a simulated clock. */
#include "balance/schedule.h"

#include <math.h>
#include <stdlib.h>

#include "support/support.h"

enum {
    MOST = 64,
    ITEMS = 1 << 22,
    BLOCK = 64
};

static const double LATENCY = 10e-6;

typedef struct machine {
    size_t count;
    double rate[MOST];
    double compile[MOST]; /* added to the first piece */
    bool triangular;      /* item i costs in proportion to i */
    double longest_piece;
    size_t launches;
} machine;

typedef struct worker {
    yk_span piece;
    double start, end;
    bool warm;
} worker;

static double seconds_for(const machine *m, size_t index, yk_span piece)
{
    double weight = m->triangular ? (double)(piece.begin + piece.end) / ITEMS : 1;
    return LATENCY + m->rate[index] * weight * (double)yk_span_size(piece);
}

static void advance(machine *m, yk_schedule *schedule, worker *w, size_t index)
{
    double now = w->end;
    if (!yk_span_empty(w->piece)) {
        double seconds = now - w->start;
        yk_schedule_done(schedule, index, &(yk_timing){yk_span_size(w->piece), seconds, seconds, !w->warm});
        w->warm = true;
    }
    w->piece = (yk_span){0};
    w->start = now;
    if (yk_span_empty(yk_schedule_left(schedule, index, true, now))) {
        w->end = yk_schedule_next_look(schedule, now);
        return;
    }
    double expected = 0;
    w->piece = yk_schedule_take(schedule, index, SIZE_MAX, now, &expected);
    w->end = now + seconds_for(m, index, w->piece) + (w->warm ? 0 : m->compile[index]);
    m->longest_piece = fmax(m->longest_piece, w->end - now);
    m->launches++;
}

/* A first run from an even split. Returns its time over the ideal, and checks that each item runs once. */
static double first_run(machine *m, bool has_watchdog)
{
    yoke_balancer *balancer = NULL;
    assert_ok(yoke_balancer_create(m->count, &balancer));
    balancer->problem.count = ITEMS;
    balancer->problem.block = BLOCK;
    worker workers[MOST] = {0};
    double summed_rates = 0;
    for (size_t i = 0; i < m->count; i++) {
        balancer->problem.offers[i] = (yk_offer){
            .usable = true, .power = 1, .least = BLOCK, .latency = LATENCY, .has_watchdog = has_watchdog};
        summed_rates += 1 / m->rate[i];
    }
    yk_balancer_propose(balancer);
    ck_assert_int_eq(balancer->split.supervision, YK_ADAPTIVE);
    yk_balancer_accept(balancer);
    yk_schedule *schedule = yk_schedule_create(balancer, 0, 0);
    static unsigned char runs[ITEMS / BLOCK];
    double finish = 0;
    for (;;) {
        worker *next = workers;
        for (size_t i = 1; i < m->count; i++)
            next = workers[i].end < next->end ? &workers[i] : next;
        if (isinf(next->end))
            break;
        advance(m, schedule, next, (size_t)(next - workers));
        finish = yk_span_empty(next->piece) ? finish : fmax(finish, next->end);
        for (size_t item = next->piece.begin; item < next->piece.end; item += BLOCK)
            runs[item / BLOCK]++;
    }
    for (size_t block = 0; block < ITEMS / BLOCK; block++)
        if (runs[block]-- != 1)
            ck_abort_msg("block %zu did not run exactly once", block);
    free(schedule);
    yoke_balancer_destroy(balancer);
    return finish / (ITEMS / summed_rates);
}

START_TEST(unlike_workers_reach_their_summed_rates)
{
    static const size_t counts[] = {2, 3, 8, MOST};
    uint64_t seed = (uint64_t)_i;
    machine m = {.count = counts[(size_t)_i % COUNT_OF(counts)], .triangular = _i / 4 % 2};
    for (size_t i = 0; i < m.count; i++)
        m.rate[i] = 1e-7 * (double)m.count * (double)(1 + test_random(&seed) % 8);
    ck_assert_double_le(first_run(&m, false), 1.05);
    ck_assert_uint_le(m.launches, 40 * m.count);
}

START_TEST(a_very_slow_worker_holds_nothing_up)
{
    machine m = {.count = 2, .rate = {1e-7, 1e-7}};
    m.rate[_i] *= 1000;
    ck_assert_double_le(first_run(&m, false), 1.03);
}

START_TEST(a_worker_that_compiles_loses_only_that_time)
{
    machine m = {.count = 2, .rate = {1e-7, 1e-7}, .compile = {0, 0.3}};
    double alone = ITEMS * m.rate[0];
    ck_assert_double_le(first_run(&m, false) * alone / 2, 1.03 * (alone + 0.3) / 2);
}

START_TEST(no_launch_wakes_a_watchdog)
{
    machine m = {.count = 1 + (size_t)_i, .rate = {1e-5, 1e-5}};
    ck_assert_double_le(first_run(&m, true), 1.02);
    ck_assert_double_le(m.longest_piece, 0.26);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("balance/schedule");
    TCase *simulated = test_case(suite, "simulated");
    tcase_add_loop_test(simulated, unlike_workers_reach_their_summed_rates, 0, 16);
    tcase_add_loop_test(simulated, a_very_slow_worker_holds_nothing_up, 0, 2);
    tcase_add_test(simulated, a_worker_that_compiles_loses_only_that_time);
    tcase_add_loop_test(simulated, no_launch_wakes_a_watchdog, 0, 2);
    return suite;
}
