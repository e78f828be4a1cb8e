/* Queued runs that are misused, that fail before or after they begin, or that the process leaves behind. */
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "driver/driver.h"
#include "faults/gate.h"
#include "run/fixture.h"

#define LAUNCH "clEnqueueNDRangeKernel"

enum {
    ROWS = 1 << 15
};

static const char source[] =
    "kernel void copy(global uint *to, global const uint *from, local uint *spare) {\n"
    "    to[get_global_id(0)] = from[get_global_id(0)] + 1;\n"
    "}\n";

static const test_machine machines[] = {ONE_CPU, TWO_SEPARATE};

static yoke_manager *manager;
static yoke_kernel *increment, *copy;
static yoke_buffer *busy, *data, *other;
static uint32_t words[ROWS];

static void start(test_machine machine, const char *device_keys)
{
    manager = test_manager(machine, device_keys);
    test_split_evenly(manager);
    increment = make_add_one(manager);
    copy = make_kernel(manager, source, "copy");
    busy = numbered_buffer(manager, ROWS, 1);
    data = numbered_buffer(manager, ROWS, 1);
    other = numbered_buffer(manager, ROWS, 1);
}

static void finish(void)
{
    yoke_buffer_destroy(busy);
    yoke_buffer_destroy(data);
    yoke_buffer_destroy(other);
    yoke_kernel_destroy(increment);
    yoke_kernel_destroy(copy);
    yoke_manager_destroy(manager);
    assert_driver_clean();
}

static yoke_status queue_increment(yoke_buffer *buffer)
{
    return yoke_run_async(increment, ROWS, (yoke_arg[]){yoke_inout(buffer)}, 1);
}

static yoke_status queue_copy(yoke_buffer *to, yoke_arg from, size_t group, size_t local_bytes)
{
    yoke_range range = {.size = {ROWS}, .group = {group}};
    return yoke_run_range_async(copy, &range, (yoke_arg[]){yoke_out(to), from, yoke_local(local_bytes)}, 3);
}

/* A kernel's first run goes to the queue, and what follows stays behind it until the gate is opened. */
static void block_the_queue(void)
{
    close_gate();
    assert_ok(queue_increment(busy));
}

START_TEST(misuse_is_refused_at_once_behind_other_work)
{
    start(machines[_i], NULL);
    block_the_queue();
    assert_fails(queue_copy(data, yoke_in(other), ROWS, 4), YOKE_ERROR_ARGUMENT, "work-group");
    assert_fails(queue_copy(data, yoke_in(other), 0, 1 << 30), YOKE_ERROR_ARGUMENT, "local memory");
    open_gate();
    assert_words(data, 1, 0);
    assert_ok(yoke_wait(manager));
    assert_words(busy, 1, 1);
    finish();
}
END_TEST

/* Queues a run that is to write `data` and fits on no device, and then one that takes `other` from that. */
static void queue_runs_that_cannot_begin(void)
{
    start(TWO_SEPARATE, "\"MEMORY_BUDGET\": \"1 MiB\"");
    yoke_buffer *huge = NULL;
    assert_ok(yoke_stretched_create(manager, 1 << 20, sizeof *words, &huge));
    block_the_queue();
    assert_ok(queue_copy(data, yoke_trusted(yoke_whole(yoke_in(huge))), 0, 4));
    assert_ok(queue_copy(other, yoke_in(data), 0, 4));
    open_gate();
    yoke_buffer_destroy(huge);
}

#define assert_withheld(call) assert_fails(call, YOKE_ERROR_MEMORY, "cannot hold whole buffer")

START_TEST(a_run_that_cannot_begin_keeps_its_outputs_until_the_wait_tells)
{
    void *mapped = NULL;
    queue_runs_that_cannot_begin();
    assert_withheld(yoke_buffer_read(data, 0, 1, words));
    assert_withheld(yoke_buffer_read(other, ROWS - 1, 1, words));
    assert_withheld(yoke_buffer_map(data, 0, ROWS, YOKE_READ, &mapped));
    assert_withheld(yoke_buffer_fetch(data, 0, ROWS));
    assert_withheld(yoke_buffer_copy(busy, 0, data, 0, ROWS));
    assert_withheld(yoke_run(increment, ROWS, (yoke_arg[]){yoke_inout(data)}, 1));
    assert_words(busy, 1, 1);
    assert_withheld(_i ? yoke_wait_for(manager, 500) : yoke_wait(manager));
    assert_words(data, 1, 0);
    assert_words(other, 1, 0);
    assert_ok(queue_increment(data));
    assert_words(data, 1, 1);
    assert_ok(yoke_wait(manager));
    finish();
}
END_TEST

START_TEST(no_primitive_takes_withheld_rows_for_results)
{
    size_t place = 0;
    queue_runs_that_cannot_begin();
    assert_withheld(yoke_reduce(data, YOKE_U32, YOKE_SUM, words));
    assert_withheld(yoke_locate(data, YOKE_U32, YOKE_MAX, words, &place));
    assert_withheld(yoke_inclusive_scan(busy, data, YOKE_U32, YOKE_SUM));
    assert_withheld(yoke_sort(data, YOKE_U32));
    assert_withheld(yoke_shuffle(data, 1));
    assert_withheld(yoke_wait(manager));
    assert_words(data, 1, 0);
    assert_words(busy, 1, 1);
    finish();
}
END_TEST

START_TEST(a_withheld_buffer_that_is_replaced_whole_can_be_used)
{
    queue_runs_that_cannot_begin();
    assert_ok(yoke_buffer_write(data, 0, ROWS - 1, words));
    assert_withheld(yoke_buffer_read(data, ROWS - 1, 1, words));
    assert_ok(yoke_buffer_write(data, 0, ROWS, words));
    assert_words(data, 0, 0);
    assert_ok(yoke_buffer_clear(other, 0, ROWS));
    add_one(increment, other);
    assert_words(other, 0, 1);
    assert_withheld(yoke_wait(manager));
    finish();
}
END_TEST

START_TEST(a_run_whose_input_is_lost_keeps_its_output)
{
    test_leave_native(); /* only a device that works in place spoils the host's copy */
    start(ONE_CPU, NULL);
    block_the_queue();
    driver_arm(DRIVER_BREAK, LAUNCH, 0);
    assert_ok(queue_copy(data, yoke_in(busy), 0, 4));
    open_gate();
    assert_fails(yoke_buffer_read(data, 0, ROWS, words), YOKE_ERROR_LOST, "CL_OUT_OF_RESOURCES");
    assert_fails(yoke_wait(manager), YOKE_ERROR_LOST, "CL_OUT_OF_RESOURCES");
    assert_words(data, 1, 0);
    assert_fails(yoke_buffer_read(busy, 0, ROWS, words), YOKE_ERROR_LOST, "row");
    finish();
}
END_TEST

/* After the kernel's first run, a queued one is launched by its caller and not waited for. */
START_TEST(rows_cleared_after_a_failed_launch_are_zero)
{
    start(machines[_i], NULL);
    yoke_range range = {.size = {ROWS}, .device = yoke_manager_device(manager, 0)};
    assert_ok(yoke_run_range(increment, &range, (yoke_arg[]){yoke_inout(data)}, 1));
    driver_arm(DRIVER_BREAK, LAUNCH, 0);
    assert_ok(yoke_run_range_async(increment, &range, (yoke_arg[]){yoke_inout(data)}, 1));
    assert_ok(yoke_buffer_clear(data, 0, ROWS));
    assert_words(data, 0, 0);
    ck_assert_int_ne(yoke_wait(manager), YOKE_OK);
    assert_words(data, 0, 0);
    finish();
}
END_TEST

static atomic_bool launching;

static sem_t has_launched;

static void launch_slowly(const char *call)
{
    if (strcmp(call, LAUNCH) != 0)
        return;
    launching = true;
    sem_post(&has_launched);
    usleep(100000);
    launching = false;
}

/* It stands for a driver's static destructor, and then for a user's, which still gets its results. */
static void tear_down_at_exit(void)
{
    for (int i = 0; i < 20; i++, usleep(5000))
        if (launching)
            _exit(3);
    if (yoke_wait_for(manager, 500) || yoke_buffer_read(data, 0, ROWS, words) || words[7] != 7 + 3)
        _exit(4);
}

static void exit_with_runs_queued(void)
{
    start(TWO_CPUS, NULL);
    sem_init(&has_launched, 0, 0);
    driver_set_quirks((driver_quirks){.before_call = launch_slowly});
    for (int i = 0; i < 3; i++)
        assert_ok(queue_increment(data));
    sem_wait(&has_launched);
    atexit(tear_down_at_exit);
    exit(0);
}

START_TEST(no_thread_is_in_a_driver_when_exit_handlers_run)
{
    pid_t child = check_fork();
    if (child == 0)
        exit_with_runs_queued();
    int status = -1;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
}
END_TEST

/* The second dear run is made at once or queued, and on any device or a named one. */
START_TEST(after_a_jump_in_cost_the_next_run_is_cut)
{
    test_leave_native(); /* it takes one device */
    driver_set_quirks((driver_quirks){.discrete = true});
    start(ONE_CPU, NULL);
    yoke_range range = {.size = {ROWS}, .device = _i / 2 ? yoke_manager_device(manager, 0) : NULL};
    yoke_arg arg = yoke_inout(data);
    for (int i = 0; i < 8; i++)
        assert_ok(yoke_run_range(increment, &range, &arg, 1));
    driver_set_quirks((driver_quirks){.discrete = true, .seconds_per_item = 0.6 / ROWS});
    assert_ok(yoke_run_range(increment, &range, &arg, 1));
    assert_ok(yoke_kernel_reset_stats(increment));
    assert_ok((_i % 2 ? yoke_run_range_async : yoke_run_range)(increment, &range, &arg, 1));
    ck_assert_uint_gt(kernel_stats(increment, 0).launches, 1);
    assert_words(data, 1, 10);
    finish();
}
END_TEST

Suite *test_suite(void)
{
    test_spare_compiles();
    Suite *suite = suite_create("queued");
    TCase *failures = test_case(suite, "failures");
    tcase_add_loop_test(failures, misuse_is_refused_at_once_behind_other_work, 0, COUNT_OF(machines));
    tcase_add_loop_test(failures, a_run_that_cannot_begin_keeps_its_outputs_until_the_wait_tells, 0, 2);
    add_slow_test(failures, no_primitive_takes_withheld_rows_for_results);
    tcase_add_test(failures, a_withheld_buffer_that_is_replaced_whole_can_be_used);
    tcase_add_test(failures, a_run_whose_input_is_lost_keeps_its_output);
    tcase_add_loop_test(failures, rows_cleared_after_a_failed_launch_are_zero, 0, COUNT_OF(machines));
    tcase_add_test(test_case(suite, "exit"), no_thread_is_in_a_driver_when_exit_handlers_run);
    tcase_add_loop_test(test_case(suite, "cost"), after_a_jump_in_cost_the_next_run_is_cut, 0,
                        test_count(0, 4));
    return suite;
}
