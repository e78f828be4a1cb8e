/* Primitives under a driver that fails, or that differs from the real one. */
#include <stdlib.h>

#include "balance/policy.h"
#include "driver/driver.h"
#include "primitives/fixture.h"

typedef enum job {
    SORT_PAIRS,
    RESAMPLE,
    SCAN_IN_PLACE,
    GATHER,
    COMPACT_IN_PLACE,
    PARTITION,
    REDUCE_BY_KEY,
    BINCOUNT,
    TOP_K,
    TOP_K_ROWS,
    JOB_COUNT
} job;

/* The keys count down to 0, and the values up from 0. The targets start as zeros. */
typedef struct scene {
    size_t rows;
    uint32_t *down, *up;
    yoke_buffer *keys, *values, *targets[2];
} scene;

static scene set_scene(size_t rows)
{
    scene made = {rows, .down = allocate(rows * sizeof(uint32_t)), .up = allocate(rows * sizeof(uint32_t))};
    for (uint32_t i = 0; i < rows; i++) {
        made.down[i] = (uint32_t)rows - 1 - i;
        made.up[i] = i;
    }
    made.keys = buffer_of(rows, sizeof(uint32_t), made.down);
    made.values = buffer_of(rows, sizeof(uint32_t), made.up);
    for (size_t i = 0; i < COUNT_OF(made.targets); i++)
        made.targets[i] = buffer_of(rows, sizeof(uint32_t), NULL);
    return made;
}

/* As a mask, the values pick all rows but the first. */
static yoke_status do_job(job which, const scene *on)
{
    yoke_buffer *keys = on->keys, *values = on->values, *first = on->targets[0], *second = on->targets[1];
    size_t count = 0;
    switch (which) {
    case SORT_PAIRS:
        return yoke_sort_pairs(keys, YOKE_U32, YOKE_ASCENDING, values);
    case RESAMPLE:
        return yoke_resample(values, keys, YOKE_U32);
    case SCAN_IN_PLACE:
        return yoke_inclusive_scan(values, values, YOKE_U32, YOKE_SUM);
    case GATHER:
        return yoke_gather(first, values, keys, YOKE_U32);
    case COMPACT_IN_PLACE:
        return yoke_compact(values, values, values, &count);
    case PARTITION:
        return yoke_partition(first, values, values, &count);
    case REDUCE_BY_KEY:
        return yoke_reduce_by_key(values, first, keys, values, YOKE_U32, YOKE_SUM, &count);
    case BINCOUNT:
        return yoke_bincount(first, keys, NULL);
    case TOP_K:
        return yoke_top_k(first, second, keys, YOKE_U32, YOKE_ASCENDING, NULL, &count);
    default:
        return yoke_top_k_rows(first, second, keys, YOKE_U32, YOKE_ASCENDING, NULL);
    }
}

/* A row of the buffers after a job. */
typedef struct row {
    size_t key, value, first, second;
} row;

static row row_after(job which, size_t rows, size_t i)
{
    size_t down = rows - 1 - i;
    const row after[JOB_COUNT] = {[SORT_PAIRS] = {i, down, 0, 0},
                                  [RESAMPLE] = {down, down, 0, 0},
                                  [SCAN_IN_PLACE] = {down, i * (i + 1) / 2, 0, 0},
                                  [GATHER] = {down, i, down, 0},
                                  [COMPACT_IN_PLACE] = {down, i + (down > 0), 0, 0},
                                  [PARTITION] = {down, i, (i + 1) % rows, 0},
                                  [REDUCE_BY_KEY] = {down, down, i, 0},
                                  [BINCOUNT] = {down, i, 1, 0},
                                  [TOP_K] = {down, i, i, down},
                                  [TOP_K_ROWS] = {down, i, down, 0}};
    return after[which];
}

static void check_scene(job which, const scene *on, bool done)
{
    if (!done) {
        assert_holds(on->keys, on->down);
        assert_holds(on->values, on->up);
        return;
    }
    yoke_buffer *buffers[] = {on->keys, on->values, on->targets[0], on->targets[1]};
    uint32_t *expected = allocate(COUNT_OF(buffers) * on->rows * sizeof *expected);
    for (size_t i = 0; i < on->rows; i++) {
        row after = row_after(which, on->rows, i);
        size_t words[] = {after.key, after.value, after.first, after.second};
        for (size_t j = 0; j < COUNT_OF(buffers); j++)
            expected[j * on->rows + i] = (uint32_t)words[j];
    }
    for (size_t j = 0; j < COUNT_OF(buffers); j++)
        assert_holds(buffers[j], expected + j * on->rows);
}

/* The rows are few, so the host keeps a copy. True if the fault struck. */
static bool try_fault(test_machine machine, job which, driver_fault fault, const char *calls, size_t n)
{
    the.manager = test_manager(machine, SEPARATE);
    scene on = set_scene(3000);
    driver_arm(fault, calls, n);
    yoke_status status = do_job(which, &on);
    const char *struck = driver_disarm();
    driver_revive();
    if (machine != ONE_CPU)
        ck_assert_msg(!status, "job %d, fault %d in %s %zu: %s", which, fault, struck, n, yoke_last_error());
    check_scene(which, &on, status == YOKE_OK);
    assert_ok(yoke_wait(the.manager));
    drop_all();
    yoke_manager_destroy(the.manager);
    return struck != NULL;
}

/* The later jobs make many calls, of which each fault strikes another sample. */
static void try_all_faults(test_machine machine, job which)
{
    test_leave_native(); /* the number of devices counts, and on NVIDIA no event tells of DRIVER_BREAK */
    size_t stride = which < GATHER || test_is_thorough() ? 1 : 3;
    for (driver_fault fault = 0; fault < DRIVER_FAULT_COUNT; fault++) {
        size_t struck = 0;
        while (try_fault(machine, which, fault, "clEnqueue*",
                         struck == 0 ? 0 : struck * stride - fault % stride))
            struck++;
        ck_assert_uint_gt(struck, 0);
    }
    for (size_t n = 0; try_fault(machine, which, DRIVER_NO_MEMORY, "clCreateBuffer", n);)
        n += stride;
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

/* The host keeps a copy of the input, but the runs of a device that is lost go with it. */
static bool try_fault_in_team(const char *budget, driver_fault fault, const char *calls, size_t n)
{
    the.manager = test_manager(THREE_SEPARATE, budget);
    test_split_evenly(the.manager);
    scene on = set_scene(6000);
    driver_arm(fault, calls, n);
    yoke_status status = do_job(SORT_PAIRS, &on);
    const char *struck = driver_disarm();
    ck_assert_msg(!status, "fault %d in %s %zu: %s", fault, struck, n, yoke_last_error());
    check_scene(SORT_PAIRS, &on, true);
    driver_revive();
    assert_ok(yoke_wait(the.manager));
    drop_all();
    yoke_manager_destroy(the.manager);
    return struck != NULL;
}

/* With the small budget, the runs lie on the host. GPUs copy beside their kernels. */
START_TEST(a_sort_on_all_devices_outlives_one)
{
    test_leave_native(); /* it takes three devices */
    const char *budget = _i == 1 ? "\"MEMORY_BUDGET\": 65536" : NULL;
    driver_set_quirks((driver_quirks){.discrete = _i == 2});
    if (_i == 2) /* PoCL 7.1's usual method miscompiles the GPUs' radix kernel */
        setenv("POCL_WORK_GROUP_METHOD", "cbs", 1);
    size_t stride = test_is_thorough() ? 1 : 11;
    for (driver_fault fault = 0; fault < DRIVER_FAULT_COUNT; fault++) {
        size_t first = 3 * (size_t)fault % stride, n = first;
        while (try_fault_in_team(budget, fault, "clEnqueue*", n))
            n += stride;
        ck_assert_uint_gt(n, first);
    }
    for (size_t n = 0; try_fault_in_team(budget, DRIVER_NO_MEMORY, "clCreateBuffer", n);)
        n += stride;
    ck_assert_uint_eq(driver_live_objects(), 0);
}

/* The keys are reversed, so each GPU sends the other all of its own, in more than one chunk. */
START_TEST(two_gpus_swap_their_keys)
{
    test_leave_native(); /* it takes two devices in one context */
    driver_set_quirks((driver_quirks){.discrete = true});
    the.manager = test_manager(TWO_SEPARATE, NULL);
    test_split_evenly(the.manager);
    scene on = set_scene(2 * YK_EXCHANGE_CHUNK / sizeof(uint32_t) + 1001);
    assert_ok(yoke_sort(on.keys, YOKE_U32));
    assert_holds(on.keys, on.up);
    ck_assert_ptr_null(driver_misused_call());
    drop_all();
    yoke_manager_destroy(the.manager);
}

/* In the last case one of two devices takes all portions, as a GPU beside a CPU does. */
START_TEST(memory_that_others_hold_is_done_without)
{
    driver_set_quirks((driver_quirks){.memory = 16 << 20, .free_memory = 3 << 20, .allocates_late = _i > 0});
    if (_i == 2)
        test_leave_native();
    the.manager = test_manager(_i == 2 ? TWO_CPUS : ONE_CPU, SEPARATE);
    if (_i == 2)
        assert_ok(yoke_manager_set_split(the.manager, (double[]){1000, 1}, 2));
    for (job which = 0; which < JOB_COUNT; which++, drop_all()) {
        scene on = set_scene(500009);
        assert_ok(do_job(which, &on));
        check_scene(which, &on, true);
    }
    yoke_manager_destroy(the.manager);
}

Suite *test_suite(void)
{
    test_spare_compiles();
    Suite *suite = suite_create("faults");
    tcase_add_loop_test(test_case_on(suite, "faults", TWO_CPUS), another_device_takes_over, 0,
                        test_count(1, JOB_COUNT));
    tcase_add_loop_test(test_case_on(suite, "faults", ONE_CPU), a_failure_changes_nothing, 0,
                        test_count(2, JOB_COUNT));
    tcase_add_loop_test(test_case(suite, "team"), a_sort_on_all_devices_outlives_one, 0, test_count(0, 3));
    TCase *quirks = test_case(suite, "quirks");
    add_slow_test(quirks, two_gpus_swap_their_keys);
    tcase_add_loop_test(quirks, memory_that_others_hold_is_done_without, 0, test_count(0, 3));
    return suite;
}
