/* The model of model.h on 2, 4 and 8 GPUs, whose commands are ordered by events. */
#include <stdlib.h>

#include "run/gpus.h"
#include "run/model.h"

static void play_on(size_t count, bool share_context, driver_vendor vendor, const char *device_keys,
                    bool holds_one_buffer)
{
    yoke_manager *manager = test_gpus(count, share_context, (driver_quirks){.vendor = vendor}, device_keys);
    play_against_model(manager, 100 + count + vendor, holds_one_buffer);
    yoke_manager_destroy(manager);
    assert_driver_clean();
}

START_TEST(equals_the_model)
{
    play_on(2U << _i, true, _i % 2 ? VENDOR_REAL : VENDOR_NVIDIA, NULL, false);
}

START_TEST(equals_the_model_while_evicting)
{
    play_on(2U << _i, true, _i % 2 ? VENDOR_NVIDIA : VENDOR_REAL, ROOM_FOR_TWO, false);
}

START_TEST(equals_the_model_while_streaming)
{
    play_on(2U << _i, true, VENDOR_NVIDIA, ROOM_FOR_ONE, true);
}

START_TEST(equals_the_model_in_a_context_each)
{
    play_on(2, false, VENDOR_REAL, NULL, false);
}

/* Unlike queues of one GPU, these exchange through blocks. */
START_TEST(equals_the_model_on_two_devices)
{
    driver_set_quirks((driver_quirks){.discrete = !test_is_native()});
    yoke_manager *manager = test_manager(TWO_CPUS, _i ? ROOM_FOR_TWO : NULL);
    play_against_model(manager, 99, false);
    yoke_manager_destroy(manager);
    assert_driver_clean();
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("run/queues");
    /* PoCL builds for each queue. */
    int sizes = test_is_exhaustive() ? 3 : test_count(0, 2);
    TCase *model = test_case_on(suite, "model", ONE_CPU);
    tcase_add_loop_test(model, equals_the_model, 0, test_count(1, 3));
    tcase_add_loop_test(model, equals_the_model_while_evicting, 0, sizes);
    tcase_add_loop_test(model, equals_the_model_while_streaming, 0, sizes);
    add_slow_test(model, equals_the_model_in_a_context_each);
    tcase_add_loop_test(test_case_on(suite, "model", TWO_CPUS), equals_the_model_on_two_devices, 0,
                        test_count(0, 2));
    return suite;
}
