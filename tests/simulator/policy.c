/* The real planner meets the bounds of every scenario, in virtual time. */
#include <stdlib.h>

#include "simulator/scenarios.h"
#include "simulator/sorting.h"
#include "support/support.h"

static void check(const sim_scenario *scenario, uint64_t seed)
{
    test_use_machine(ONE_CPU);
    sim_figures figures = sim_measure(scenario, seed);
    const char *miss = sim_miss(scenario, &figures);
    ck_assert_msg(!miss, "%s: %s", scenario->name, miss);
}

START_TEST(a_scenario_meets_its_bounds)
{
    check(&sim_scenarios[_i], 1);
}

START_TEST(a_random_loop_is_never_slower)
{
    check(sim_random_scenario((uint64_t)_i), (uint64_t)_i);
}

START_TEST(a_sort_meets_its_bounds)
{
    test_use_machine(ONE_CPU);
    sim_sort_figures figures = sim_measure_sort(&sim_sortings[_i]);
    const char *miss = sim_sort_miss(&sim_sortings[_i], &figures);
    ck_assert_msg(!miss, "%s: %s", sim_sortings[_i].name, miss);
}

Suite *test_suite(void)
{
    test_spare_compiles();
    Suite *suite = suite_create("simulator/policy");
    if (test_is_native())
        return suite;
    tcase_add_loop_test(test_case(suite, "named"), a_scenario_meets_its_bounds, 0,
                        test_count(17, sim_scenario_count));
    tcase_add_loop_test(test_case(suite, "random"), a_random_loop_is_never_slower, 1, test_count(5, 31));
    if (test_is_full())
        tcase_add_loop_test(test_case(suite, "sorts"), a_sort_meets_its_bounds, 0, (int)sim_sorting_count);
    return suite;
}
