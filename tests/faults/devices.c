/* What Yoke does about one particular fault or quirk of a driver. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "driver/driver.h"
#include "faults/gate.h"
#include "faults/job.h"

#define LAUNCH "clEnqueueNDRangeKernel"

static const job_step all_runs[] = {
    {WRITE, .to = A},          {WRITE, .to = TABLE},   {MAP, B, .from = A},      {BUMP, .to = B},
    {BUMP, B, .queued = true}, {SMOOTH, A, .from = B}, {TALLY, SUMS, .from = A}, {.action = END},
};

static const test_machine pairs[] = {TWO_CPUS, TWO_SEPARATE};

static job work;
static char logged[4096];

static void keep_message(const char *message, void *context)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    (void)context;
    pthread_mutex_lock(&lock);
    snprintf(logged + strlen(logged), sizeof logged - strlen(logged), "%s\n", message);
    pthread_mutex_unlock(&lock);
}

static void start(test_machine machine)
{
    yoke_manager *manager = test_manager(machine, NULL);
    yoke_manager_set_log(manager, keep_message, NULL);
    test_split_evenly(manager);
    assert_ok(job_open(&work, manager, all_runs));
    assert_ok(job_do(&work, (job_step){WRITE, .to = A}));
    assert_ok(job_do(&work, (job_step){WRITE, .to = TABLE}));
}

static void finish(void)
{
    job_close(&work);
    yoke_manager_destroy(work.manager);
    assert_driver_clean();
}

static void must_do(job_step step)
{
    job_must_do(&work, (job_step[]){step, {.action = END}});
}

static void assert_one_device_retired(void)
{
    size_t retired = 0;
    for (size_t i = 0; i < yoke_manager_device_count(work.manager); i++) {
        const char *failure = yoke_device_failure(yoke_manager_device(work.manager, i));
        retired += failure != NULL;
        ck_assert(!failure || (strstr(failure, "CL_OUT_OF_RESOURCES") && strstr(logged, failure)));
    }
    ck_assert_uint_eq(retired, 1);
}

static const struct {
    test_machine machine;
    driver_fault fault;
    const char *calls;
    job_step step;
} survivable[] = {
    {TWO_CPUS, DRIVER_REFUSE, LAUNCH, {BUMP, .to = A}},
    {TWO_CPUS, DRIVER_REFUSE, LAUNCH, {TALLY, SUMS, .from = A}},
    {TWO_CPUS, DRIVER_BREAK, LAUNCH, {MAP, B, .from = A}},
    {TWO_CPUS, DRIVER_BREAK, LAUNCH, {TALLY, SUMS, .from = A}},
    {TWO_SEPARATE, DRIVER_REFUSE, LAUNCH, {BUMP, .to = A}},
    {TWO_SEPARATE, DRIVER_BREAK, LAUNCH, {SMOOTH, B, .from = A}},
    {TWO_SEPARATE, DRIVER_BREAK, LAUNCH, {BUMP, .to = A}},
    {TWO_SEPARATE, DRIVER_BREAK, LAUNCH, {TALLY, SUMS, .from = A}},
    {TWO_SEPARATE, DRIVER_LOSE, LAUNCH, {MAP, B, .from = A}},
    {TWO_SEPARATE, DRIVER_LOSE, "clEnqueueReadBuffer", {TALLY, SUMS, .from = A}},
    {TWO_SEPARATE, DRIVER_LOSE, "clEnqueueWriteBuffer", {BUMP, .to = A}},
    {TWO_SEPARATE, DRIVER_BREAK, "clEnqueueWriteBuffer", {MAP, B, .from = A}},
};

START_TEST(the_others_take_over_from_a_device_that_fails)
{
    start(survivable[_i].machine);
    assert_ok(yoke_buffer_fetch(work.buffers[A], 0, JOB_ROWS));
    assert_ok(yoke_buffer_fetch(work.buffers[TABLE], 0, JOB_BINS));
    driver_arm(survivable[_i].fault, survivable[_i].calls, 0);
    must_do(survivable[_i].step);
    ck_assert_ptr_nonnull(driver_disarm());
    assert_one_device_retired();
    job_must_do(&work, all_runs);
    finish();
}
END_TEST

START_TEST(a_device_that_cannot_build_is_left_out)
{
    yoke_manager *manager = test_manager(TWO_CPUS, NULL);
    setenv("YOKE_CACHE_DIR", "/dev/null/none", 1);
    driver_arm(DRIVER_LOSE, "clBuildProgram", 0);
    assert_ok(job_open(&work, manager, all_runs));
    ck_assert_ptr_nonnull(driver_disarm());
    ck_assert(yoke_kernel_exclusion(work.kernels[MAP], 0) || yoke_kernel_exclusion(work.kernels[MAP], 1));
    test_split_evenly(manager);
    job_must_do(&work, all_runs);
    finish();
}
END_TEST

START_TEST(half_updated_rows_are_lost_until_written)
{
    start(pairs[_i]);
    assert_ok(job_do(&work, (job_step){BUMP, .to = A}));
    driver_arm(DRIVER_BREAK, LAUNCH, 0);
    assert_fails(job_do(&work, (job_step){BUMP, .to = A}), YOKE_ERROR_LOST, "row");
    size_t lost = job_audit(&work, true);
    ck_assert_msg(lost > 0 && lost < JOB_ROWS, "%zu rows are lost", lost);
    assert_fails(job_do(&work, (job_step){READ, .to = A}), YOKE_ERROR_LOST, "row");
    assert_fails(job_do(&work, (job_step){MAP, B, .from = A}), YOKE_ERROR_LOST, "row");
    assert_fails(job_do(&work, (job_step){EDIT, .to = A}), YOKE_ERROR_LOST, "row");
    assert_one_device_retired();
    job_restore(&work);
    job_must_do(&work, all_runs);
    finish();
}
END_TEST

START_TEST(an_older_copy_never_stands_in_for_lost_rows)
{
    start(TWO_SEPARATE);
    must_do((job_step){BUMP, .to = A}); /* its audit leaves a copy on the host */
    assert_ok(job_do(&work, (job_step){BUMP, .to = A}));
    driver_arm(DRIVER_LOSE, "clEnqueueReadBuffer", 0);
    assert_fails(job_do(&work, (job_step){READ, .to = A}), YOKE_ERROR_LOST, "row");
    ck_assert_uint_gt(job_audit(&work, false), 0);
    must_do((job_step){MAP, A, .from = B}); /* yoke_out writes them again */
    finish();
}
END_TEST

START_TEST(the_last_device_gets_further_chances)
{
    setenv("YOKE_DEVICES", "0:0", 1); /* one device, on a real machine too */
    start(ONE_CPU);
    driver_arm(DRIVER_REFUSE, LAUNCH, 0);
    must_do((job_step){BUMP, .to = A});
    driver_arm(DRIVER_LOSE, LAUNCH, 0);
    assert_fails(job_do(&work, (job_step){BUMP, .to = A}), YOKE_ERROR_DEVICE, "CL_OUT_OF_RESOURCES");
    ck_assert_ptr_null(strstr(yoke_last_error(), "\": kernel \""));
    driver_revive();
    ck_assert_uint_eq(job_audit(&work, true), 0);
    job_restore(&work);
    job_must_do(&work, all_runs);
    finish();
}
END_TEST

START_TEST(the_last_device_builds_new_kernels_after_a_failure)
{
    setenv("YOKE_DEVICES", "0:0", 1);
    start(ONE_CPU);
    driver_arm(DRIVER_REFUSE, LAUNCH, 0);
    must_do((job_step){BUMP, .to = A});
    ck_assert_ptr_nonnull(yoke_device_failure(yoke_manager_device(work.manager, 0)));
    yoke_kernel *kernel = NULL;
    yoke_buffer *buffer = NULL;
    uint32_t sum = 0;
    assert_ok(yoke_kernel_create(work.manager, "kernel void k(global uint *x) { x[get_global_id(0)] = 3; }",
                                 "k", NULL, &kernel));
    assert_ok(yoke_stretched_create(work.manager, 100, sizeof sum, &buffer));
    assert_ok(yoke_run(kernel, 100, (yoke_arg[]){yoke_buffer_arg(buffer)}, 1));
    assert_ok(yoke_reduce(buffer, YOKE_U32, YOKE_SUM, &sum));
    ck_assert_uint_eq(sum, 300);
    yoke_buffer_destroy(buffer);
    yoke_kernel_destroy(kernel);
    finish();
}
END_TEST

START_TEST(the_wait_reports_a_queued_run_that_failed)
{
    start(ONE_CPU);
    driver_arm(DRIVER_BREAK, LAUNCH, 0);
    assert_ok(job_do(&work, (job_step){BUMP, A, .queued = true}));
    ck_assert_int_ne(yoke_wait(work.manager), YOKE_OK);
    ck_assert_ptr_nonnull(strstr(yoke_last_error(), "CL_OUT_OF_RESOURCES"));
    assert_ok(yoke_wait(work.manager));
    ck_assert_uint_gt(job_audit(&work, false), 0);
    finish();
}
END_TEST

/* A short run is launched from the caller's thread, as full work-groups and then the items left over. */
START_TEST(a_queued_run_that_fails_midway_repeats_no_item)
{
    start(pairs[_i]);
    assert_ok(yoke_manager_set_split(work.manager, (double[64]){1}, yoke_manager_device_count(work.manager)));
    for (int warm_up = 0; warm_up < 20; warm_up++)
        assert_ok(job_do(&work, (job_step){BUMP, .to = A}));
    driver_arm(DRIVER_REFUSE, LAUNCH, 1);
    must_do((job_step){BUMP, A, .queued = true});
    ck_assert_ptr_nonnull(driver_disarm());
    finish();
}
END_TEST

static const driver_quirks oddities[] = {
    {.memory = 24576, .max_allocation = 6144, .discrete = true},
    {.max_group = 4},
    {.blocks = true, .discrete = true},
    {.clock = CLOCK_ZERO},
    {.clock = CLOCK_BACKWARDS},
    {.clock = CLOCK_WILD},
    {.clock = CLOCK_ABSENT},
};

START_TEST(small_limits_and_bad_times_change_no_result)
{
    driver_set_quirks(oddities[_i]);
    start(TWO_SEPARATE);
    job_must_do(&work, all_runs);
    assert_ok(yoke_manager_set_split(work.manager, NULL, 0));
    for (int round = 0; round < 10; round++)
        job_must_do(&work, all_runs);
    for (size_t i = 0; i < yoke_manager_device_count(work.manager); i++) {
        ck_assert_pstr_eq(yoke_device_failure(yoke_manager_device(work.manager, i)), NULL);
        yoke_kernel_stats stats;
        assert_ok(yoke_kernel_get_stats(work.kernels[MAP], i, &stats));
        ck_assert_msg(stats.kernel_seconds >= 0 && stats.kernel_seconds < 600, "%g s", stats.kernel_seconds);
    }
    finish();
}
END_TEST

static pthread_barrier_t meeting;

static void meet_in_first_launches(const char *call)
{
    static atomic_int launches;
    if (strcmp(call, LAUNCH) == 0 && launches++ < 2)
        pthread_barrier_wait(&meeting);
}

/* It would hang if one thread enqueued on both. */
START_TEST(devices_work_at_once_where_enqueue_blocks)
{
    test_leave_native(); /* it takes two devices */
    start(pairs[_i]);
    pthread_barrier_init(&meeting, NULL, 2);
    driver_set_quirks((driver_quirks){.blocks = true, .before_call = meet_in_first_launches});
    must_do((job_step){BUMP, .to = A});
    finish();
}
END_TEST

START_TEST(a_wait_gives_up_at_its_deadline_and_the_work_goes_on)
{
    start(pairs[_i]);
    close_gate();
    assert_ok(job_do(&work, (job_step){BUMP, A, .queued = true}));
    assert_fails(yoke_wait_for(work.manager, 0), YOKE_ERROR_TIMEOUT, "deadline");
    assert_ok(job_do(&work, (job_step){MAP, B, A, .queued = true}));
    assert_fails(yoke_wait_for(work.manager, 0.05), YOKE_ERROR_TIMEOUT, "deadline");
    open_gate();
    assert_ok(yoke_wait_for(work.manager, 500));
    assert_ok(yoke_wait_for(work.manager, 500));
    ck_assert_uint_eq(job_audit(&work, false), 0);
    finish();
}
END_TEST

Suite *test_suite(void)
{
    test_spare_compiles();
    Suite *suite = suite_create("devices");
    TCase *failures = test_case(suite, "failures");
    /* These count on how many devices there are, and on whose memory they work in. */
    tcase_add_checked_fixture(failures, test_leave_native, NULL);
    tcase_add_loop_test(failures, the_others_take_over_from_a_device_that_fails, 0, COUNT_OF(survivable));
    tcase_add_test(failures, a_device_that_cannot_build_is_left_out);
    tcase_add_loop_test(failures, half_updated_rows_are_lost_until_written, 0, COUNT_OF(pairs));
    tcase_add_test(failures, an_older_copy_never_stands_in_for_lost_rows);
    tcase_add_test(failures, the_wait_reports_a_queued_run_that_failed);
    tcase_add_loop_test(failures, a_queued_run_that_fails_midway_repeats_no_item, 0, COUNT_OF(pairs));
    TCase *last = test_case(suite, "last");
    tcase_add_test(last, the_last_device_gets_further_chances);
    tcase_add_test(last, the_last_device_builds_new_kernels_after_a_failure);
    tcase_add_loop_test(test_case(suite, "quirks"), small_limits_and_bad_times_change_no_result, 0,
                        test_count(0, COUNT_OF(oddities)));
    TCase *blocking = test_case(suite, "blocking");
    tcase_add_loop_test(blocking, devices_work_at_once_where_enqueue_blocks, 0, COUNT_OF(pairs));
    tcase_add_loop_test(blocking, a_wait_gives_up_at_its_deadline_and_the_work_goes_on, 0, COUNT_OF(pairs));
    return suite;
}
