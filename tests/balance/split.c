/* How the balancer splits a run, given moves, memory and weak devices, and when it times or cuts one. */
#include <stdlib.h>

#include "balance/state.h"
#include "support/support.h"

enum {
    ITEMS = 1000000,
    BLOCK = 100
};

static yoke_balancer *balancer;
static yk_problem *problem;
static yk_split *split;

static void set_up(void)
{
    assert_ok(yoke_balancer_create(2, &balancer));
    problem = &balancer->problem;
    split = &balancer->split;
    problem->count = ITEMS;
    problem->block = BLOCK;
    for (size_t i = 0; i < 2; i++)
        problem->offers[i] =
            (yk_offer){.usable = true, .power = 1, .least = BLOCK, .latency = 10e-6, .overhead = 30e-6};
}

static void tear_down(void)
{
    yoke_balancer_destroy(balancer);
}

static void teach(size_t worker, double seconds_per_item)
{
    double items = (double)problem->count / 2;
    yk_model_observe(&balancer->workers[worker].profiles->model, items * yk_breadth(balancer),
                     seconds_per_item * items);
    balancer->workers[worker].timed_runs = YK_RECENT;
}

/* The rows lie split in halves, and one costs `move` to bring over and as much to bring back. */
static void split_rows(double move)
{
    for (size_t i = 0; i < 2; i++) {
        yk_offer *offer = &problem->offers[i];
        offer->present = ITEMS / 2;
        offer->spread = offer->once = (yk_transfer_cost){.held = 0.5 * ITEMS, .move = 2 * move};
    }
}

START_TEST(rows_move_only_when_that_pays)
{
    teach(0, 1e-8);
    teach(1, 3e-8);
    split_rows(5e-8);
    yk_balancer_propose(balancer);
    ck_assert_uint_eq(split->shares[0].items, ITEMS / 2);
    split_rows(5e-8 / 100); /* spread over many runs */
    yk_balancer_propose(balancer);
    ck_assert_double_eq_tol((double)split->shares[0].items, 0.75 * ITEMS, 0.01 * ITEMS);
}

/* A GPU that needs every row over its link, and a CPU that has them. */
START_TEST(a_link_counts_towards_the_rate)
{
    teach(0, 1e-10);
    teach(1, 4e-9);
    problem->offers[0].recurring = (yk_transfer_cost){.move = 1.9e-9};
    yk_balancer_propose(balancer);
    ck_assert_double_eq_tol((double)split->shares[1].items, ITEMS / 3.0, 0.01 * ITEMS);
}

START_TEST(shares_respect_memory)
{
    teach(0, 1e-8);
    teach(1, 1e-8);
    problem->offers[0].recurring = (yk_transfer_cost){.capacity = 0.25 * ITEMS, .overflow = 1e-5};
    yk_balancer_propose(balancer);
    ck_assert_double_eq_tol((double)split->shares[0].items, 0.25 * ITEMS, 0.01 * ITEMS);
}

START_TEST(a_small_run_goes_to_one_worker)
{
    problem->count = 4000;
    teach(0, 1e-8);
    teach(1, 1e-8);
    yk_balancer_propose(balancer);
    ck_assert_uint_eq(split->shares[0].items * split->shares[1].items, 0);
}

START_TEST(a_model_serves_items_of_another_breadth)
{
    for (size_t i = 0; i < 2; i++) {
        problem->breadth = 1000;
        teach(i, 1e-6);
        problem->breadth = 4;
    }
    yk_balancer_propose(balancer);
    ck_assert_double_eq_tol(split->seconds, 4e-9 * ITEMS / 2 + 30e-6, 10e-6);
}

START_TEST(a_weak_worker_waits_for_a_run_that_hides_its_start)
{
    problem->offers[1].compiles_late = true;
    problem->offers[1].power = 0.02;
    yk_balancer_propose(balancer);
    ck_assert_uint_eq(split->shares[1].items, 0);
    teach(0, _i ? 1e-6 : 1e-8);
    bool tried = false;
    for (int i = 0; i < 40; i++) {
        yk_balancer_propose(balancer);
        yk_balancer_accept(balancer);
        tried |= split->shares[1].items > 0;
    }
    ck_assert_int_eq(tried, _i);
}

/* As a run does it, with workers that take so long for each item. Returns how it was supervised. */
static yk_supervision run(double seconds_per_item)
{
    if (!yk_balancer_repeat(balancer, problem->queued))
        yk_balancer_propose(balancer);
    yk_balancer_accept(balancer);
    yk_outcome *outcome = yk_outcome_create(balancer);
    double longest = 0;
    for (size_t i = 0; i < 2; i++) {
        double seconds = 10e-6 + seconds_per_item * (double)split->shares[i].items;
        if (split->shares[i].items)
            yk_outcome_add(outcome, i, &(yk_timing){split->shares[i].items, seconds, seconds, false});
        longest = seconds > longest ? seconds : longest;
    }
    if (split->supervision != YK_UNTIMED)
        yk_balancer_learn(balancer, outcome, longest);
    else if (!problem->queued)
        yk_balancer_note_wait(balancer, longest);
    free(outcome);
    return split->supervision;
}

START_TEST(tiny_runs_are_rarely_timed)
{
    int timed = 0;
    for (int i = 0; i < 10000; i++)
        timed += run(1e-12) != YK_UNTIMED;
    ck_assert_int_le(timed, 50);
}

START_TEST(steady_queued_runs_are_not_held_up)
{
    problem->queued = true;
    for (int i = 0; i < 100; i++)
        ck_assert(run(1e-7) != YK_ADAPTIVE || i < 3);
    ck_assert_uint_eq(split->shares[0].items, ITEMS / 2);
}

START_TEST(after_a_jump_in_cost_one_launch_goes_uncut)
{
    problem->offers[0].has_watchdog = true;
    problem->offers[1].usable = false;
    for (int i = 0; i < 8; i++)
        run(1e-10);
    for (int i = 0; i < 5; i++)
        ck_assert(run(1e-6) == YK_ADAPTIVE || split->shares[0].most_items <= ITEMS / 3 || i == 0);
}

/* Its old times would make it seem the faster by far. */
START_TEST(after_a_jump_in_cost_a_worker_that_was_left_out_is_not_trusted)
{
    problem->offers[1].power = 0.01;
    teach(1, 1e-8);
    for (int i = 0; i < 8; i++)
        run(1e-10);
    for (int i = 0; i < 4; i++) {
        run(1e-7);
        ck_assert_uint_le(split->shares[1].items, ITEMS / 8);
    }
}

START_TEST(a_far_larger_run_starts_with_small_pieces)
{
    problem->offers[0].has_watchdog = true;
    problem->offers[1].usable = false;
    for (int i = 0; i < 8; i++)
        run(1e-12);
    problem->count *= 100;
    yk_balancer_propose(balancer);
    ck_assert_int_eq(split->supervision, YK_ADAPTIVE);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("balance/split");
    TCase *simulated = test_case(suite, "simulated");
    tcase_add_checked_fixture(simulated, set_up, tear_down);
    tcase_add_test(simulated, rows_move_only_when_that_pays);
    tcase_add_test(simulated, a_link_counts_towards_the_rate);
    tcase_add_test(simulated, a_model_serves_items_of_another_breadth);
    tcase_add_test(simulated, shares_respect_memory);
    tcase_add_test(simulated, a_small_run_goes_to_one_worker);
    tcase_add_loop_test(simulated, a_weak_worker_waits_for_a_run_that_hides_its_start, 0, 2);
    tcase_add_test(simulated, tiny_runs_are_rarely_timed);
    tcase_add_test(simulated, steady_queued_runs_are_not_held_up);
    tcase_add_test(simulated, after_a_jump_in_cost_one_launch_goes_uncut);
    tcase_add_test(simulated, after_a_jump_in_cost_a_worker_that_was_left_out_is_not_trusted);
    tcase_add_test(simulated, a_far_larger_run_starts_with_small_pieces);
    return suite;
}
