/* The runs of shapes.h on CPUs and on 4 GPUs, with room for all buffers, for a run's, and for a part. */
#include "run/gpus.h"
#include "run/shapes.h"

static const char *const budgets[] = {NULL, HOLDS_A_RUN, HOLDS_A_PART};

static void play_on(test_machine machine, int budget)
{
    yoke_manager *manager = test_manager(machine, budgets[budget]);
    play_shapes(manager, test_seed(10 * (int)machine + budget), budget == 2);
    yoke_manager_destroy(manager);
}

START_TEST(equal_one_device_on_two_with_their_own_memory)
{
    play_on(TWO_SEPARATE, _i);
}

START_TEST(equal_one_device_on_two_in_place)
{
    play_on(TWO_CPUS, _i ? 2 : 0);
}

START_TEST(equal_one_device_on_four_gpus)
{
    driver_quirks quirks = {.vendor = _i % 2 ? VENDOR_REAL : VENDOR_NVIDIA};
    yoke_manager *manager = test_gpus(4, true, quirks, budgets[_i]);
    play_shapes(manager, test_seed(90 + _i), _i == 2);
    yoke_manager_destroy(manager);
    assert_driver_clean();
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("run/undeclared");
    TCase *cpus = test_case_on(suite, "cpus", TWO_CPUS);
    tcase_add_loop_test(cpus, equal_one_device_on_two_with_their_own_memory, 0, COUNT_OF(budgets));
    tcase_add_loop_test(cpus, equal_one_device_on_two_in_place, 0, 2);
    tcase_add_loop_test(test_case(suite, "gpus"), equal_one_device_on_four_gpus, 0,
                        test_count(0, COUNT_OF(budgets)));
    return suite;
}
