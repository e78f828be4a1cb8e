/* Misuse gets an error that names the cause, and changes nothing. Use that is odd but allowed works. */
#include <math.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "driver/driver.h"
#include "driver/heap.h"
#include "faults/job.h"

#define assert_refused(call, words) assert_fails(call, YOKE_ERROR_ARGUMENT, words)

static const job_step some_runs[] = {
    {.action = SPLIT_EVENLY}, {WRITE, .to = A}, {WRITE, .to = TABLE},   {MAP, B, .from = A},
    {TALLY, SUMS, .from = B}, {BUMP, .to = A},  {SMOOTH, B, .from = A}, {.action = END},
};

static job work;
static yoke_buffer *a, *b, *table;
static yoke_kernel *bump, *map;
static uint32_t rows[JOB_ROWS * JOB_LANES];

static void start(void)
{
    assert_ok(job_open(&work, test_manager(TWO_SEPARATE, NULL), some_runs));
    for (const job_step *step = some_runs; step->action != END; step++)
        assert_ok(job_do(&work, *step));
    a = work.buffers[A];
    b = work.buffers[B];
    table = work.buffers[TABLE];
    bump = work.kernels[BUMP];
    map = work.kernels[MAP];
}

static void assert_nothing_changed(void)
{
    assert_ok(yoke_wait(work.manager));
    ck_assert_uint_eq(job_audit(&work, false), 0);
    job_must_do(&work, some_runs);
    job_close(&work);
    yoke_manager_destroy(work.manager);
    assert_driver_clean();
}

/* Both the waiting and the queued form refuse at once. */
static void assert_run_refused(yoke_kernel *kernel, yoke_range range, const yoke_arg *args, size_t arg_count,
                               const char *words)
{
    assert_refused(yoke_run_range(kernel, &range, args, arg_count), words);
    assert_refused(yoke_run_range_async(kernel, &range, args, arg_count), words);
}

static const yoke_range all_rows = {.size = {JOB_ROWS}};

START_TEST(null_is_refused)
{
    yoke_buffer *buffer = NULL;
    yoke_kernel *kernel = NULL;
    void *mapped = NULL;
    yoke_kernel_stats stats;
    assert_refused(yoke_manager_create(NULL, NULL), "NULL");
    assert_refused(yoke_manager_set_split(NULL, NULL, 0), "NULL");
    assert_refused(yoke_cloned_create(NULL, 1, 1, &buffer), "NULL");
    assert_refused(yoke_stretched_create(work.manager, 1, 1, NULL), "NULL");
    assert_refused(yoke_stretched_wrap(work.manager, 1, 1, NULL, &buffer), "NULL");
    assert_refused(yoke_buffer_write(NULL, 0, 1, rows), "NULL");
    assert_refused(yoke_buffer_write(a, 0, 1, NULL), "NULL");
    assert_refused(yoke_buffer_read(NULL, 0, 1, rows), "NULL");
    assert_refused(yoke_buffer_read(a, 0, 1, NULL), "NULL");
    assert_refused(yoke_buffer_clear(NULL, 0, 1), "NULL");
    assert_refused(yoke_buffer_copy(a, 0, NULL, 0, 1), "NULL");
    assert_refused(yoke_buffer_copy(NULL, 0, a, 0, 1), "NULL");
    assert_refused(yoke_buffer_resize(NULL, 1), "NULL");
    assert_refused(yoke_buffer_map(NULL, 0, 1, YOKE_READ, &mapped), "NULL");
    assert_refused(yoke_buffer_map(a, 0, 1, YOKE_READ, NULL), "NULL");
    assert_refused(yoke_buffer_unmap(NULL), "NULL");
    assert_refused(yoke_buffer_prefetch(NULL, 0, 1), "NULL");
    assert_refused(yoke_buffer_fetch_async(NULL, 0, 1), "NULL");
    assert_refused(yoke_kernel_create(NULL, "", "k", NULL, &kernel), "NULL");
    assert_refused(yoke_kernel_create(work.manager, NULL, "k", NULL, &kernel), "NULL");
    assert_refused(yoke_kernel_create(work.manager, "", NULL, NULL, &kernel), "NULL");
    assert_refused(yoke_kernel_create(work.manager, "", "k", NULL, NULL), "NULL");
    assert_refused(yoke_kernel_create_from_file(work.manager, NULL, "k", NULL, &kernel), "NULL");
    assert_refused(yoke_kernel_get_stats(NULL, 0, &stats), "NULL");
    assert_refused(yoke_kernel_get_stats(bump, 0, NULL), "NULL");
    assert_refused(yoke_kernel_reset_stats(NULL), "NULL");
    assert_refused(yoke_kernel_print_stats(bump, NULL), "NULL");
    assert_refused(yoke_device_get_stats(NULL, NULL), "NULL");
    assert_refused(yoke_run_range(bump, NULL, ARGS(yoke_inout(a))), "NULL");
    assert_refused(yoke_wait(NULL), "NULL");
    assert_refused(yoke_wait_for(NULL, 1), "NULL");
    assert_refused(yoke_sort(NULL, YOKE_U32), "NULL");
    assert_refused(yoke_reduce(work.buffers[KEYS], YOKE_U32, YOKE_SUM, NULL), "NULL");
    assert_run_refused(NULL, all_rows, ARGS(yoke_inout(a)), "NULL");
    assert_run_refused(bump, all_rows, NULL, 1, "NULL");
    assert_run_refused(bump, all_rows, ARGS(yoke_inout(NULL)), "NULL");
    ck_assert(!buffer && !kernel && !mapped);

    ck_assert_uint_eq(yoke_manager_device_count(NULL) + yoke_buffer_rows(NULL) + yoke_buffer_row_size(NULL),
                      0);
    ck_assert_ptr_null(yoke_manager_device(NULL, 0));
    yoke_manager_set_log(NULL, NULL, NULL);
    yoke_buffer_destroy(NULL);
    yoke_kernel_destroy(NULL);
    yoke_manager_destroy(NULL);
}
END_TEST

START_TEST(sizes_that_overflow_are_refused)
{
    yoke_buffer *buffer = NULL;
    assert_refused(yoke_stretched_create(work.manager, SIZE_MAX / 2 + 1, 2, &buffer), "rows");
    assert_refused(yoke_cloned_create(work.manager, SIZE_MAX, SIZE_MAX, &buffer), "rows");
    assert_refused(yoke_cloned_create(work.manager, 1, 0, &buffer), "row");
    assert_refused(yoke_buffer_resize(a, SIZE_MAX / 8), "rows");
    assert_run_refused(bump, (yoke_range){.size = {2}, .first = SIZE_MAX}, ARGS(yoke_inout(a)), "item");
    assert_run_refused(bump, all_rows, ARGS(yoke_rows_per_item(yoke_inout(a), SIZE_MAX / 2 + 1)), "rows");
    assert_run_refused(bump, (yoke_range){.dimensions = 3, .size = {4, SIZE_MAX / 2, 4}}, ARGS(yoke_inout(a)),
                       "item");
}
END_TEST

START_TEST(rows_out_of_bounds_are_refused)
{
    static const size_t ranges[][2] = {
        {0, JOB_ROWS + 1}, {JOB_ROWS, 1}, {JOB_ROWS + 1, 0}, {SIZE_MAX, 2}, {2, SIZE_MAX}};
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        size_t first = ranges[i][0];
        size_t count = ranges[i][1];
        void *mapped = NULL;
        assert_refused(yoke_buffer_write(a, first, count, rows), "1031");
        assert_refused(yoke_buffer_read(a, first, count, rows), "1031");
        assert_refused(yoke_buffer_clear(a, first, count), "1031");
        assert_refused(yoke_buffer_copy(a, first, b, 0, count), "1031");
        assert_refused(yoke_buffer_copy(a, 0, b, first, count), "1031");
        assert_refused(yoke_buffer_map(a, first, count, YOKE_WRITE, &mapped), "1031");
        assert_refused(yoke_buffer_prefetch_async(a, first, count), "1031");
        assert_refused(yoke_buffer_fetch(a, first, count), "1031");
    }
    assert_run_refused(bump, (yoke_range){.size = {JOB_ROWS + 1}}, ARGS(yoke_inout(a)), "1031");
    assert_run_refused(bump, (yoke_range){.size = {JOB_ROWS}, .first = 1}, ARGS(yoke_inout(a)), "1031");
    assert_run_refused(bump, all_rows, ARGS(yoke_inout(table)), "16");
}
END_TEST

START_TEST(meaningless_requests_are_refused)
{
    void *mapped = NULL;
    yoke_kernel_stats stats;
    yoke_kernel *tally = work.kernels[TALLY];
    assert_run_refused(bump, (yoke_range){.dimensions = 4, .size = {1}}, ARGS(yoke_inout(a)), "dimension");
    assert_run_refused(bump, (yoke_range){.split = 1, .size = {1}}, ARGS(yoke_inout(a)), "dimension");
    assert_run_refused(bump, (yoke_range){.size = {JOB_ROWS}, .group = {8}}, ARGS(yoke_inout(a)), "multiple");
    assert_run_refused(bump, all_rows, ARGS(yoke_inout(a), yoke_in(b)), "argument");
    assert_run_refused(bump, all_rows, ARGS(yoke_value(rows, 8)), "buffer");
    assert_run_refused(bump, all_rows, ARGS((yoke_arg){0}), "argument 0");
    assert_run_refused(bump, all_rows, ARGS(yoke_halo(yoke_out(a), 1)), "halo");
    assert_run_refused(bump, all_rows, ARGS(yoke_items_per_row(yoke_inout(a), 0)), "argument 0");
    assert_run_refused(map, all_rows, ARGS(yoke_out(a), yoke_out(b), yoke_in(table)), "const");
    assert_run_refused(tally, all_rows, ARGS(yoke_merge(b, YOKE_U32, YOKE_SUM), yoke_in(a)), "cloned");
    assert_run_refused(tally, all_rows, ARGS(yoke_merge(table, YOKE_U32, (yoke_op)7), yoke_in(a)),
                       "argument 0");
    assert_refused(yoke_buffer_copy(a, 0, work.buffers[KEYS], 0, 1), "row");
    assert_refused(yoke_buffer_resize(work.buffers[WRAPPED], 1), "wrap");
    assert_refused(yoke_buffer_map(a, 0, 1, (yoke_access)0, &mapped), "access");
    assert_refused(yoke_kernel_get_stats(bump, 99, &stats), "device");
    assert_refused(yoke_wait_for(work.manager, NAN), "deadline");
    size_t devices = yoke_manager_device_count(work.manager);
    assert_refused(yoke_manager_set_split(work.manager, (double[64]){0}, devices), "weight");
    assert_refused(yoke_manager_set_split(work.manager, (double[64]){NAN, 1}, devices), "weight");
    assert_refused(yoke_manager_set_split(work.manager, (double[64]){1}, devices + 1), "weight");
}
END_TEST

START_TEST(objects_of_another_manager_are_refused)
{
    yoke_manager *other = test_manager(TWO_SEPARATE, NULL);
    yoke_buffer *foreign = NULL;
    assert_ok(yoke_stretched_create(other, JOB_ROWS, yoke_buffer_row_size(a), &foreign));
    assert_run_refused(map, all_rows, ARGS(yoke_out(a), yoke_in(foreign), yoke_in(table)), "manager");
    assert_run_refused(bump, (yoke_range){.size = {1}, .device = yoke_manager_device(other, 0)},
                       ARGS(yoke_inout(a)), "manager");
    assert_refused(yoke_buffer_copy(a, 0, foreign, 0, 1), "manager");
    yoke_buffer_destroy(foreign);
    yoke_manager_destroy(other);
}
END_TEST

START_TEST(a_mapped_buffer_takes_part_in_nothing_else)
{
    void *mapped = NULL;
    void *again = NULL;
    assert_refused(yoke_buffer_unmap(a), "mapped");
    assert_ok(yoke_buffer_map(a, 3, 5, YOKE_READ_WRITE, &mapped));
    assert_run_refused(map, all_rows, ARGS(yoke_out(b), yoke_in(a), yoke_in(table)), "mapped");
    assert_refused(yoke_buffer_map(a, 0, 1, YOKE_READ, &again), "mapped");
    assert_refused(yoke_buffer_write(a, 0, 1, rows), "mapped");
    assert_refused(yoke_buffer_read(a, 0, 1, rows), "mapped");
    assert_refused(yoke_buffer_copy(b, 0, a, 0, 1), "mapped");
    assert_refused(yoke_buffer_resize(a, 1), "mapped");
    assert_ok(yoke_buffer_unmap(a));
}
END_TEST

START_TEST(one_buffer_may_be_passed_twice)
{
    job_must_do(&work, (job_step[]){{MAP, A, .from = A},
                                    {.action = SPLIT_UNEVENLY},
                                    {MAP, A, A, .queued = true},
                                    {.action = END}});
}
END_TEST

START_TEST(a_wrapped_array_may_be_less_aligned_than_the_kernels_type)
{
    static const char source[] = "typedef uint16 wide;\n"
                                 "kernel void narrow(global uint *x) { x[get_global_id(0) * 16] += 1; }\n"
                                 "kernel void vector(global uint16 *x) { x[get_global_id(0)] += 2; }\n"
                                 "kernel void named(global wide *x) { x[get_global_id(0)] += 2; }\n";
    static _Alignas(128) uint32_t array[1 + 100 * 16];
    yoke_manager *manager = test_manager(ONE_CPU, NULL);
    yoke_buffer *buffer = NULL;
    assert_ok(yoke_stretched_wrap(manager, 100, 64, array + 1, &buffer));
    const char *names[] = {"narrow", _i ? "named" : "vector", "narrow"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        yoke_kernel *kernel = NULL;
        assert_ok(yoke_kernel_create(manager, source, names[i], NULL, &kernel));
        assert_ok(yoke_run(kernel, 100, ARGS(yoke_inout(buffer))));
        yoke_kernel_destroy(kernel);
    }
    for (size_t i = 1; i < COUNT_OF(array); i++)
        ck_assert_uint_eq(array[i], i % 16 == 1 ? 4 : 2);
    yoke_buffer_destroy(buffer);
    yoke_manager_destroy(manager);
}
END_TEST

static void die_in_driver(const char *call)
{
    (void)call;
    _exit(2);
}

static bool all_is_refused_as_forked(void)
{
    yoke_manager *manager = NULL;
    yoke_buffer *buffer = NULL;
    yoke_kernel *kernel = NULL;
    uint32_t sum = 0;
    yoke_status results[] = {
        yoke_manager_create(NULL, &manager),
        yoke_stretched_create(work.manager, 1, 1, &buffer),
        yoke_kernel_create(work.manager, "kernel void k() {}", "k", NULL, &kernel),
        yoke_buffer_read(a, 0, 1, rows),
        yoke_buffer_write(a, 0, 1, rows),
        yoke_buffer_prefetch_async(a, 0, 1),
        yoke_run(bump, JOB_ROWS, ARGS(yoke_inout(a))),
        yoke_run_async(bump, JOB_ROWS, ARGS(yoke_inout(a))),
        yoke_reduce(work.buffers[KEYS], YOKE_U32, YOKE_SUM, &sum),
        yoke_wait(work.manager),
    };
    job_close(&work);
    yoke_manager_destroy(work.manager);
    for (size_t i = 0; i < COUNT_OF(results); i++)
        if (results[i] != YOKE_ERROR_FORKED)
            return false;
    return true;
}

START_TEST(a_forked_child_gets_an_error_and_never_reaches_the_driver)
{
    assert_ok(job_do(&work, (job_step){BUMP, A, .queued = true}));
    pid_t child = fork();
    if (child == 0) {
        driver_set_quirks((driver_quirks){.before_call = die_in_driver});
        _exit(all_is_refused_as_forked() ? 0 : 1);
    }
    int status = -1;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
}
END_TEST

static void destroy_one(size_t which)
{
    if (which < JOB_BUFFER_COUNT)
        yoke_buffer_destroy(work.buffers[which]);
    else if (which < JOB_BUFFER_COUNT + COUNT_OF(work.kernels))
        yoke_kernel_destroy(work.kernels[which - JOB_BUFFER_COUNT]);
    else
        yoke_manager_destroy(work.manager);
}

/* A read of B just before its end must see all that was queued, whatever is gone by then. */
START_TEST(objects_may_be_destroyed_in_any_order_with_work_queued)
{
    uint64_t seed = (uint64_t)_i;
    test_make_sub_devices();
    size_t blocks = heap_live_blocks();
    assert_ok(job_open(&work, test_manager(_i % 2 ? TWO_CPUS : TWO_SEPARATE, NULL), some_runs));
    for (int round = 0; round < 3; round++)
        for (const job_step *step = some_runs + _i % 4 / 2; step->action != END; step++)
            if (round == 0 || step->action <= TALLY)
                assert_ok(job_do(&work, (job_step){step->action, step->to, step->from, .queued = true}));
    size_t order[JOB_BUFFER_COUNT + COUNT_OF(work.kernels) + 1] = {0};
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        size_t other = test_random(&seed) % (i + 1);
        order[i] = order[other];
        order[other] = i;
    }
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        if (order[i] == B)
            assert_ok(job_do(&work, (job_step){READ, .to = B}));
        destroy_one(order[i]);
    }
    assert_driver_clean();
    ck_assert_uint_eq(heap_live_blocks(), blocks);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("misuse");
    TCase *refusals = test_case(suite, "refusals");
    tcase_add_checked_fixture(refusals, start, assert_nothing_changed);
    tcase_add_test(refusals, null_is_refused);
    tcase_add_test(refusals, sizes_that_overflow_are_refused);
    tcase_add_test(refusals, rows_out_of_bounds_are_refused);
    tcase_add_test(refusals, meaningless_requests_are_refused);
    tcase_add_test(refusals, objects_of_another_manager_are_refused);
    tcase_add_test(refusals, a_mapped_buffer_takes_part_in_nothing_else);
    tcase_add_test(refusals, one_buffer_may_be_passed_twice);
    tcase_add_test(refusals, a_forked_child_gets_an_error_and_never_reaches_the_driver);
    tcase_add_loop_test(test_case(suite, "destruction"),
                        objects_may_be_destroyed_in_any_order_with_work_queued, 0, 16);
    tcase_add_loop_test(test_case(suite, "alignment"),
                        a_wrapped_array_may_be_less_aligned_than_the_kernels_type, 0, 2);
    return suite;
}
