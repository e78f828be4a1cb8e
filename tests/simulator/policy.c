/* The real planner meets the bounds of every scenario, in virtual time. */
#include "simulator/scenarios.h"
#include "support/support.h"

START_TEST(a_scenario_meets_its_bounds)
{
    test_use_machine(ONE_CPU);
    const sim_scenario *scenario = &sim_scenarios[_i];
    sim_figures figures = sim_measure(scenario, 1);
    const char *miss = sim_miss(scenario, &figures);
    ck_assert_msg(!miss, "%s: %s", scenario->name, miss);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("simulator/policy");
    tcase_add_loop_test(test_case(suite, "simulated"), a_scenario_meets_its_bounds, 0,
                        (int)sim_scenario_count);
    return suite;
}
