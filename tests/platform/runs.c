/* Kernels run on devices as a config or an application sets them up. */
#include <stdlib.h>

#include <yoke/opencl.h>

#include "support/support.h"

enum {
    ITEMS = 100003
};

static const char source[] = "#ifndef FACTOR\n#define FACTOR 1\n#endif\n"
                             "__kernel void scale(__global uint *out)\n"
                             "{ out[get_global_id(0)] += FACTOR * (uint)get_global_id(0); }\n";

/* Runs the kernel under an even split and under the balancer's, and destroys the manager. */
static void assert_scales(yoke_manager *manager, uint32_t factor)
{
    static uint32_t out[ITEMS];
    yoke_buffer *buffer = NULL;
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_stretched_create(manager, ITEMS, sizeof *out, &buffer));
    assert_ok(yoke_kernel_create(manager, source, "scale", NULL, &kernel));
    test_split_evenly(manager);
    for (int run = 0; run < 3; run++) {
        assert_ok(yoke_run(kernel, ITEMS, (yoke_arg[]){yoke_inout(buffer)}, 1));
        assert_ok(yoke_manager_set_split(manager, NULL, 0));
    }
    for (size_t i = 0; i < yoke_manager_device_count(manager); i++) {
        yoke_kernel_stats stats;
        assert_ok(yoke_kernel_get_stats(kernel, i, &stats));
        ck_assert(stats.items > 0 && !yoke_device_failure(yoke_manager_device(manager, i)));
    }
    assert_ok(yoke_buffer_read(buffer, 0, ITEMS, out));
    size_t wrong = 0;
    for (uint32_t i = 0; i < ITEMS; i++)
        wrong += out[i] != 3 * factor * i;
    ck_assert_uint_eq(wrong, 0);
    yoke_kernel_destroy(kernel);
    yoke_buffer_destroy(buffer);
    yoke_manager_destroy(manager);
}

static const char *const cuts[] = {"\"SUB_DEVICES\": 2", "\"SUB_DEVICES\": [2, 1], \"IN_PLACE\": false",
                                   "\"FREE_CORES\": 1"};

/* The second manager finds the first one's binaries in the cache. */
START_TEST(sub_devices_give_the_answer)
{
    setenv("POCL_MAX_PTHREAD_COUNT", "3", 1);
    for (int round = 0; round < 2; round++)
        assert_scales(test_manager(ONE_CPU, cuts[_i]), 1);
}
END_TEST

START_TEST(a_macro_from_the_config_reaches_the_kernel)
{
    assert_scales(test_manager(TWO_CPUS, "\"KERNELS\": {\"sc*\": {\"DEFINES\": {\"FACTOR\": \"(2 + 3)\"}}}"),
                  5);
}
END_TEST

START_TEST(adopted_queues_need_no_profiling)
{
    yoke_manager *owner = test_manager(TWO_CPUS, NULL), *manager = NULL;
    cl_command_queue queues[2];
    for (size_t i = 0; i < 2; i++) {
        const yoke_device *device = yoke_manager_device(owner, i);
        queues[i] = clCreateCommandQueue(yoke_device_context(device), yoke_device_id(device), 0, NULL);
    }
    assert_ok(yoke_manager_adopt(queues, 2, NULL, &manager));
    for (size_t i = 0; i < 2; i++)
        clReleaseCommandQueue(queues[i]);
    yoke_manager_destroy(owner);
    assert_scales(manager, 1);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("runs on configured devices");
    TCase *tests = test_case(suite, "runs");
    tcase_add_loop_test(tests, sub_devices_give_the_answer, 0, COUNT_OF(cuts));
    tcase_add_test(tests, a_macro_from_the_config_reaches_the_kernel);
    add_slow_test(tests, adopted_queues_need_no_profiling);
    return suite;
}
