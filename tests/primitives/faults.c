/* Primitives under a driver that fails, or that differs from the real one. */
#include "driver/driver.h"
#include "primitives/fixture.h"

typedef enum job {
    SORT_PAIRS,
    RESAMPLE,
    SCAN_IN_PLACE,
    JOB_COUNT
} job;

/* The keys count down to 0, and the values up from 0. */
typedef struct scene {
    uint32_t *down, *up, *sums;
    yoke_buffer *keys, *values;
} scene;

static scene set_scene(size_t rows)
{
    size_t bytes = rows * sizeof(uint32_t);
    scene made = {.down = allocate(bytes), .up = allocate(bytes), .sums = allocate(bytes)};
    for (uint32_t i = 0; i < rows; i++) {
        made.down[i] = (uint32_t)rows - 1 - i;
        made.up[i] = i;
        made.sums[i] = (uint32_t)((uint64_t)i * (i + 1) / 2);
    }
    made.keys = buffer_of(rows, sizeof(uint32_t), made.down);
    made.values = buffer_of(rows, sizeof(uint32_t), made.up);
    return made;
}

static yoke_status do_job(job which, const scene *on)
{
    if (which == SORT_PAIRS)
        return yoke_sort_pairs(on->keys, YOKE_U32, YOKE_ASCENDING, on->values);
    if (which == RESAMPLE)
        return yoke_resample(on->values, on->keys, YOKE_U32);
    return yoke_inclusive_scan(on->values, on->values, YOKE_U32, YOKE_SUM);
}

static void check_scene(job which, const scene *on, bool done)
{
    assert_holds(on->keys, done && which == SORT_PAIRS ? on->up : on->down);
    assert_holds(on->values, !done ? on->up : which == SCAN_IN_PLACE ? on->sums : on->down);
}

/* The rows are few, so the host keeps a copy. True if the fault struck. */
static bool try_fault(test_machine machine, job which, driver_fault fault, const char *calls, size_t n)
{
    the.manager = test_manager(machine, "\"IN_PLACE\": false");
    scene on = set_scene(3000);
    driver_arm(fault, calls, n);
    yoke_status status = do_job(which, &on);
    const char *struck = driver_disarm();
    driver_revive();
    if (yoke_manager_device_count(the.manager) > 1)
        ck_assert_msg(!status, "job %d, fault %d in %s %zu: %s", which, fault, struck, n, yoke_last_error());
    check_scene(which, &on, status == YOKE_OK);
    assert_ok(yoke_wait(the.manager));
    drop_all();
    yoke_manager_destroy(the.manager);
    return struck != NULL;
}

static void try_all_faults(test_machine machine, job which)
{
    for (driver_fault fault = 0; fault < DRIVER_FAULT_COUNT; fault++) {
        size_t n = 0;
        while (try_fault(machine, which, fault, "clEnqueue*", n))
            n++;
        ck_assert_uint_gt(n, 0);
    }
    for (size_t n = 0; try_fault(machine, which, DRIVER_NO_MEMORY, "clCreateBuffer", n);)
        n++;
    ck_assert_uint_eq(driver_live_objects(), 0);
}

START_TEST(another_device_takes_over)
{
    try_all_faults(TWO_CPUS, (job)_i);
}

START_TEST(a_failure_changes_nothing)
{
    try_all_faults(ONE_CPU, (job)_i);
}

static void check_all_jobs(driver_quirks quirks, test_machine machine, size_t rows)
{
    driver_set_quirks(quirks);
    the.manager = test_manager(machine, "\"IN_PLACE\": false");
    for (job which = 0; which < JOB_COUNT; which++, drop_all()) {
        scene on = set_scene(rows);
        assert_ok(do_job(which, &on));
        check_scene(which, &on, true);
    }
    yoke_manager_destroy(the.manager);
}

START_TEST(memory_that_others_hold_is_done_without)
{
    check_all_jobs((driver_quirks){.memory = 16 << 20, .free_memory = 3 << 20, .allocates_late = _i}, ONE_CPU,
                   500009);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("faults");
    TCase *faults = test_case(suite, "faults");
    tcase_add_loop_test(faults, another_device_takes_over, 0, JOB_COUNT);
    tcase_add_loop_test(faults, a_failure_changes_nothing, 0, JOB_COUNT);
    TCase *quirks = test_case(suite, "quirks");
    tcase_add_loop_test(quirks, memory_that_others_hold_is_done_without, 0, 2);
    return suite;
}
