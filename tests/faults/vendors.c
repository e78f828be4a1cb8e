/* What one vendor's driver means by a code or a flag, and what it cannot bear. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <yoke/opencl.h>

#include "driver/driver.h"
#include "run/fixture.h"

enum {
    ROWS = 2200013 /* enough to be staged */
};

static yoke_manager *manager;
static yoke_device *device;
static yoke_kernel *increment;

static void start(driver_quirks quirks, const char *device_keys)
{
    test_leave_native(); /* PoCL's one device poses as each vendor's */
    driver_set_quirks(quirks);
    manager = test_manager(ONE_CPU, device_keys);
    device = yoke_manager_device(manager, 0);
    increment = make_add_one(manager);
}

static void finish(void)
{
    yoke_kernel_destroy(increment);
    yoke_manager_destroy(manager);
    assert_driver_clean();
}

static void increment_twice(size_t rows)
{
    yoke_buffer *buffer = numbered_buffer(manager, rows, 1);
    add_one(increment, buffer);
    add_one(increment, buffer);
    assert_words(buffer, 1, 2);
    yoke_buffer_destroy(buffer);
}

START_TEST(an_intel_gpu_that_is_short_of_memory_stays_in_service)
{
    start(
        (driver_quirks){
            .vendor = VENDOR_INTEL, .discrete = true, .free_memory = 3 << 20, .allocates_late = true},
        NULL);
    increment_twice(ROWS);
    ck_assert_pstr_eq(yoke_device_failure(device), NULL);
    yoke_memory *memory = NULL;
    assert_fails(yoke_memory_create(device, 4 << 20, &memory), YOKE_ERROR_MEMORY, "CL_OUT_OF_RESOURCES");
    finish();
}
END_TEST

/* The pieces are too small to be staged, and go up on another queue than the kernel's. */
START_TEST(a_blocking_write_may_return_before_it_has_happened)
{
    start((driver_quirks){.discrete = true, .defers_writes = true}, "\"MEMORY_BUDGET\": \"3 MiB\"");
    increment_twice(ROWS);
    finish();
}
END_TEST

START_TEST(a_refused_launch_is_a_fault_except_on_intel)
{
    driver_vendor vendor = _i ? VENDOR_NVIDIA : VENDOR_INTEL;
    start((driver_quirks){.vendor = vendor, .discrete = true}, NULL);
    driver_arm(DRIVER_REFUSE, "clEnqueueNDRangeKernel", 0);
    increment_twice(1000);
    ck_assert_ptr_nonnull(driver_disarm());
    ck_assert_int_eq(yoke_device_failure(device) != NULL, vendor == VENDOR_NVIDIA);
    finish();
}
END_TEST

START_TEST(pinned_memory_takes_none_of_an_intel_card)
{
    start((driver_quirks){.vendor = _i ? VENDOR_OLD_INTEL : VENDOR_INTEL, .discrete = true}, NULL);
    yoke_pinned *pinned = NULL;
    void *mapped = NULL;
    assert_ok(yoke_pinned_create(device, ROWS, &pinned));
    memset(yoke_pinned_data(pinned), 1, ROWS);
    yoke_buffer *buffer = numbered_buffer(manager, ROWS, 1);
    add_one(increment, buffer);
    assert_ok(yoke_buffer_map(buffer, 0, ROWS, YOKE_READ, &mapped));
    ck_assert_uint_eq(((uint32_t *)mapped)[ROWS - 1], ROWS);
    ck_assert_uint_eq(driver_device_bytes(yoke_device_context(device)),
                      device_stats(manager, 0).bytes_allocated);
    yoke_buffer_destroy(buffer);
    yoke_pinned_destroy(pinned);
    finish();
}
END_TEST

static _Atomic(const char *) overlapping_call;
static atomic_bool competing;

static void linger(const char *call)
{
    static atomic_int callers;
    if (callers++)
        overlapping_call = call;
    usleep(300);
    callers--;
}

static void *compete(void *unused)
{
    while (competing && yoke_device_synchronize(device) == YOKE_OK)
        usleep(100);
    return unused;
}

/* With transfers staged on several threads, with streaming, and in place. */
START_TEST(a_pocl_device_is_called_by_one_thread_at_a_time)
{
    driver_quirks quirks = {.discrete = _i < 2};
    start(quirks, _i == 1 ? "\"MEMORY_BUDGET\": \"8 MiB\"" : NULL);
    quirks.before_call = linger;
    driver_set_quirks(quirks);
    pthread_t rival;
    competing = true;
    ck_assert_int_eq(pthread_create(&rival, NULL, compete, NULL), 0);
    for (int i = 0; i < 3; i++)
        increment_twice(ROWS);
    competing = false;
    pthread_join(rival, NULL);
    ck_assert_pstr_eq(overlapping_call, NULL);
    finish();
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("vendors");
    TCase *intel = test_case(suite, "intel");
    tcase_add_test(intel, an_intel_gpu_that_is_short_of_memory_stays_in_service);
    tcase_add_test(intel, a_blocking_write_may_return_before_it_has_happened);
    tcase_add_loop_test(intel, a_refused_launch_is_a_fault_except_on_intel, 0, 2);
    tcase_add_loop_test(intel, pinned_memory_takes_none_of_an_intel_card, 0, 2);
    tcase_add_loop_test(test_case(suite, "pocl"), a_pocl_device_is_called_by_one_thread_at_a_time, 0, 3);
    return suite;
}
