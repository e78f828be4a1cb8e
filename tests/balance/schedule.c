/* Pieces and stealing within one run, on a simulated clock. */
#include "balance/schedule.h"

#include <math.h>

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
        yk_schedule_done(schedule, index, yk_span_size(w->piece), now - w->start, w->warm);
        w->warm = true;
    }
    w->piece = (yk_span){0};
    w->start = now;
    if (yk_span_empty(schedule->courses[index].left) && !yk_schedule_steal(schedule, index, now)) {
        w->end = yk_schedule_has_work(schedule, now) ? now + fmax(now / 32, 200e-6) : INFINITY;
        return;
    }
    w->piece = yk_schedule_take(schedule, index, SIZE_MAX, now);
    w->end = now + seconds_for(m, index, w->piece) + (w->warm ? 0 : m->compile[index]);
    m->longest_piece = fmax(m->longest_piece, w->end - now);
    m->launches++;
}

/* A first run from an even split. Returns its time over the ideal, and checks that each item runs once. */
static double first_run(machine *m, double launch_limit)
{
    yk_course courses[MOST];
    worker workers[MOST] = {0};
    double summed_rates = 0;
    for (size_t i = 0; i < m->count; i++) {
        yk_span share = {ITEMS / BLOCK * i / m->count * BLOCK, ITEMS / BLOCK * (i + 1) / m->count * BLOCK};
        courses[i] = (yk_course){.left = share,
                                 .least = BLOCK,
                                 .probe = ITEMS / 4096 / m->count,
                                 .line = {LATENCY, 0},
                                 .longest_piece = launch_limit};
        summed_rates += 1 / m->rate[i];
    }
    yk_schedule schedule = {courses, m->count, 0, BLOCK, m->count > 1, 0, 0};
    static unsigned char runs[ITEMS / BLOCK];
    double finish = 0;
    for (;;) {
        worker *next = workers;
        for (size_t i = 1; i < m->count; i++)
            next = workers[i].end < next->end ? &workers[i] : next;
        if (isinf(next->end))
            break;
        advance(m, &schedule, next, (size_t)(next - workers));
        finish = yk_span_empty(next->piece) ? finish : fmax(finish, next->end);
        for (size_t item = next->piece.begin; item < next->piece.end; item += BLOCK)
            runs[item / BLOCK]++;
    }
    for (size_t block = 0; block < ITEMS / BLOCK; block++)
        if (runs[block]-- != 1)
            ck_abort_msg("block %zu did not run exactly once", block);
    return finish / (ITEMS / summed_rates);
}

START_TEST(unlike_workers_reach_their_summed_rates)
{
    static const size_t counts[] = {2, 3, 8, MOST};
    uint64_t seed = (uint64_t)_i;
    machine m = {.count = counts[(size_t)_i % COUNT_OF(counts)], .triangular = _i / 4 % 2};
    for (size_t i = 0; i < m.count; i++)
        m.rate[i] = 1e-7 * (double)m.count * (double)(1 + test_random(&seed) % 8);
    ck_assert_double_le(first_run(&m, 0), 1.05);
    ck_assert_uint_le(m.launches, 40 * m.count);
}

START_TEST(a_very_slow_worker_holds_nothing_up)
{
    machine m = {.count = 2, .rate = {1e-7, 1e-7}};
    m.rate[_i] *= 1000;
    ck_assert_double_le(first_run(&m, 0), 1.03);
}

START_TEST(a_worker_that_compiles_loses_only_that_time)
{
    machine m = {.count = 2, .rate = {1e-7, 1e-7}, .compile = {0, 0.3}};
    double alone = ITEMS * m.rate[0];
    ck_assert_double_le(first_run(&m, 0) * alone / 2, 1.03 * (alone + 0.3) / 2);
}

START_TEST(no_launch_wakes_a_watchdog)
{
    machine m = {.count = 1 + (size_t)_i, .rate = {1e-5, 1e-5}};
    ck_assert_double_le(first_run(&m, 0.25), 1.02);
    ck_assert_double_le(m.longest_piece, 0.26);
}

START_TEST(nobody_waits_for_ever_for_a_worker_without_a_thread)
{
    yk_course courses[2] = {{.line = {LATENCY, 1e-6}}, {.left = {0, BLOCK}, .line = {LATENCY, 1e-9}}};
    yk_schedule schedule = {.courses = courses, .count = 2, .block = BLOCK, .stealing = true};
    ck_assert(yk_schedule_has_work(&schedule, 1e-3));
    ck_assert(!yk_schedule_steal(&schedule, 0, 1));
    ck_assert(!yk_schedule_has_work(&schedule, 1));
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("balance/schedule");
    TCase *simulated = test_case(suite, "simulated");
    tcase_add_loop_test(simulated, unlike_workers_reach_their_summed_rates, 0, 16);
    tcase_add_loop_test(simulated, a_very_slow_worker_holds_nothing_up, 0, 2);
    tcase_add_test(simulated, a_worker_that_compiles_loses_only_that_time);
    tcase_add_loop_test(simulated, no_launch_wakes_a_watchdog, 0, 2);
    tcase_add_test(simulated, nobody_waits_for_ever_for_a_worker_without_a_thread);
    return suite;
}
