/* How a plan weighs rows that would move, and a device that seems weak. */
#include "balance/balancer.h"
#include "support/support.h"

enum {
    ITEMS = 1000000,
    BLOCK = 100
};

static yoke_balancer *balancer;
static yk_plan *plan;

static void set_up(void)
{
    assert_ok(yoke_balancer_create(2, &balancer));
    balancer->least_overhead = 30e-6;
    plan = &balancer->plan;
    plan->count = ITEMS;
    plan->block = BLOCK;
    for (size_t i = 0; i < 2; i++)
        plan->offers[i] = (yk_offer){.usable = true, .power = 1, .least = BLOCK};
}

static void tear_down(void)
{
    yoke_balancer_destroy(balancer);
}

static void teach(size_t worker, double seconds_per_item)
{
    yk_balancer_observe(balancer, worker, plan->count / 2, seconds_per_item * (double)plan->count / 2);
    balancer->workers[worker].runs = YK_RECENT;
}

/* The rows lie split in halves, and one costs `move` to bring over and as much to bring back. */
static void split_rows(double move)
{
    for (size_t i = 0; i < 2; i++) {
        yk_offer *offer = &plan->offers[i];
        offer->present = ITEMS / 2;
        offer->haul = offer->now = (yk_haul){.held = 0.5 * ITEMS, .move = move};
        offer->toll = move;
    }
}

START_TEST(rows_move_only_when_that_pays)
{
    teach(0, 1e-8);
    teach(1, 3e-8);
    split_rows(5e-8);
    yk_balancer_plan(balancer);
    ck_assert_uint_eq(plan->shares[0].items, ITEMS / 2);
    split_rows(5e-8 / 100); /* spread over many runs */
    yk_balancer_plan(balancer);
    ck_assert_double_eq_tol((double)plan->shares[0].items, 0.75 * ITEMS, 0.01 * ITEMS);
}

/* A GPU that needs every row over its link, and a CPU that has them. */
START_TEST(a_link_counts_towards_the_rate)
{
    teach(0, 1e-10);
    teach(1, 4e-9);
    plan->offers[0].haul = plan->offers[0].now = (yk_haul){.move = 1.9e-9};
    yk_balancer_plan(balancer);
    ck_assert_double_eq_tol((double)plan->shares[1].items, ITEMS / 3.0, 0.01 * ITEMS);
}

/* A queued run is planned once to see whether it is short, and again when its turn comes. */
START_TEST(a_retracted_plan_proves_nothing)
{
    teach(0, 1e-8);
    teach(1, 1e-5);
    yk_balancer_plan(balancer);
    for (int i = 0; i < YK_RECENT; i++)
        teach(0, 1e-1);
    yk_balancer_plan(balancer);
    yk_balancer_retract(balancer);
    yk_balancer_plan(balancer);
    ck_assert(!plan->steady && plan->shares[1].probing && plan->shares[0].standby);
}

START_TEST(shares_respect_memory)
{
    teach(0, 1e-8);
    teach(1, 1e-8);
    plan->offers[0].haul = (yk_haul){.capacity = 0.25 * ITEMS, .overflow = 1e-5};
    yk_balancer_plan(balancer);
    ck_assert_double_eq_tol((double)plan->shares[0].items, 0.25 * ITEMS, 0.01 * ITEMS);
}

START_TEST(a_small_run_goes_to_one_worker)
{
    plan->count = 4000;
    teach(0, 1e-8);
    teach(1, 1e-8);
    yk_balancer_plan(balancer);
    ck_assert_uint_eq(plan->shares[0].items * plan->shares[1].items, 0);
}

START_TEST(a_model_serves_items_of_another_breadth)
{
    for (size_t i = 0; i < 2; i++) {
        balancer->workers[i].model.breadth = 1000;
        teach(i, 1e-6);
        balancer->workers[i].model.breadth = 4;
    }
    yk_balancer_plan(balancer);
    ck_assert_double_eq_tol(plan->seconds, 4e-9 * ITEMS / 2, 1e-9);
    ck_assert_double_eq(yk_model_reach(&balancer->workers[0].model), 250.0 * ITEMS / 2);
}

/* Its one time is all latency, and would put even a single block beyond reach. */
START_TEST(a_worker_that_was_timed_on_one_item_is_not_written_off)
{
    plan->block = plan->offers[0].least = plan->offers[1].least = 4000;
    teach(0, 1e-8);
    yk_balancer_observe(balancer, 1, 1, 50e-6);
    balancer->workers[1].runs = YK_RECENT;
    for (int run = 0; run < 5; run++) {
        yk_balancer_plan(balancer);
        ck_assert(run > 0 || plan->shares[1].items <= 4000);
        for (size_t i = 0; i < 2; i++)
            yk_balancer_observe(balancer, i, plan->shares[i].items, 1e-8 * (double)plan->shares[i].items);
        yk_balancer_conclude(balancer, plan->seconds, plan->seconds);
    }
    ck_assert_double_eq_tol((double)plan->shares[1].items, 0.5 * ITEMS, 0.02 * ITEMS);
}

START_TEST(a_weak_worker_waits_for_a_run_that_hides_its_start)
{
    plan->offers[1].weak = true;
    plan->offers[1].power = 0.02;
    yk_balancer_plan(balancer);
    ck_assert_uint_eq(plan->shares[1].items, 0);
    teach(0, _i ? 1e-6 : 1e-8);
    yk_balancer_plan(balancer);
    ck_assert_uint_eq(plan->shares[1].items > 0, (size_t)_i);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("balance/plan");
    TCase *simulated = test_case(suite, "simulated");
    tcase_add_checked_fixture(simulated, set_up, tear_down);
    tcase_add_test(simulated, rows_move_only_when_that_pays);
    tcase_add_test(simulated, a_link_counts_towards_the_rate);
    tcase_add_test(simulated, a_retracted_plan_proves_nothing);
    tcase_add_test(simulated, a_model_serves_items_of_another_breadth);
    tcase_add_test(simulated, a_worker_that_was_timed_on_one_item_is_not_written_off);
    tcase_add_test(simulated, shares_respect_memory);
    tcase_add_test(simulated, a_small_run_goes_to_one_worker);
    tcase_add_loop_test(simulated, a_weak_worker_waits_for_a_run_that_hides_its_start, 0, 2);
    return suite;
}
