/* The rules for threads in docs/errors.md. `make check-threads` runs this program under ThreadSanitizer. */
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "faults/job.h"

enum {
    THREADS = 4,
    ROUNDS = 12
};

static const test_machine machines[] = {ONE_CPU, TWO_CPUS, TWO_SEPARATE, CPU_AND_OCLGRIND};

static const job_step steps[] = {
    {WRITE, .to = A},
    {WRITE, .to = TABLE},
    {MAP, B, .from = A},
    {BUMP, B, .queued = true},
    {SMOOTH, A, B, .queued = true},
    {.action = SPLIT_UNEVENLY},
    {TALLY, SUMS, .from = A},
    {EDIT, .to = B},
    {COPY, WRAPPED, .from = B},
    {BUMP, A, .queued = true},
    {.action = SPLIT_EVENLY},
    {WRITE, .to = KEYS},
    {.action = REDUCE},
    {.action = WAIT},
    {.action = END},
};

static job shared;
static job own[THREADS];

static void on_threads(void *(*task)(void *own_job))
{
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        own[i].seed = i;
        ck_assert_int_eq(pthread_create(&threads[i], NULL, task, &own[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

static void open_shared(test_machine machine)
{
    assert_ok(job_open(&shared, test_manager(machine, NULL), steps));
}

static void close_shared(void)
{
    job_close(&shared);
    yoke_manager_destroy(shared.manager);
}

static void *work_with_shared_kernels(void *own_job)
{
    job *work = own_job;
    assert_ok(job_open(work, shared.manager, &(job_step){.action = END}));
    memcpy(work->kernels, shared.kernels, sizeof work->kernels);
    for (int round = 0; round < ROUNDS; round++) {
        job_must_do(work, steps);
        yoke_kernel_stats stats;
        assert_ok(yoke_kernel_get_stats(work->kernels[BUMP], 0, &stats));
    }
    memset(work->kernels, 0, sizeof work->kernels);
    job_close(work);
    return NULL;
}

START_TEST(threads_share_a_manager_and_its_kernels)
{
    open_shared(machines[_i]);
    on_threads(work_with_shared_kernels);
    close_shared();
}
END_TEST

static void *bump_shared_buffer(void *own_job)
{
    yoke_arg arg = yoke_inout(shared.buffers[A]);
    for (int round = 0; round < ROUNDS; round++) {
        assert_ok((round % 3 ? yoke_run_async : yoke_run)(shared.kernels[BUMP], JOB_ROWS, &arg, 1));
        uint32_t *seen = ((job *)own_job)->array;
        assert_ok(yoke_buffer_read(shared.buffers[A], 0, JOB_ROWS, seen));
        ck_assert_mem_eq(seen, seen + 1, (JOB_ROWS * JOB_LANES - 1) * sizeof *seen);
        assert_ok(yoke_wait_for(shared.manager, 500));
    }
    return NULL;
}

START_TEST(runs_on_one_buffer_are_whole_and_none_is_lost)
{
    open_shared(machines[_i]);
    test_split_evenly(shared.manager);
    on_threads(bump_shared_buffer);
    for (size_t i = 0; i < JOB_ROWS * JOB_LANES; i++)
        for (int run = 0; run < THREADS * ROUNDS; run++)
            shared.now.words[A][i] = 5 * shared.now.words[A][i] + 1;
    ck_assert_uint_eq(job_audit(&shared, false), 0);
    close_shared();
}
END_TEST

/* With no shared manager, each round makes one. */
static void *create_work_and_destroy(void *own_job)
{
    for (int round = 0; round < 2; round++) {
        yoke_manager *manager = shared.manager;
        if (!shared.manager)
            assert_ok(yoke_manager_create(NULL, &manager));
        assert_ok(job_open(own_job, manager, steps));
        job_must_do(own_job, steps);
        job_close(own_job);
        if (!shared.manager)
            yoke_manager_destroy(manager);
    }
    return NULL;
}

START_TEST(threads_create_and_destroy_objects_of_one_manager)
{
    shared.manager = test_manager(machines[_i], NULL);
    on_threads(create_work_and_destroy);
    yoke_manager_destroy(shared.manager);
}
END_TEST

START_TEST(managers_coexist)
{
    test_use_machine(machines[_i]);
    on_threads(create_work_and_destroy);
}
END_TEST

static void *fail_in_own_way(void *own_job)
{
    char row[32];
    size_t first = 5000 + (size_t)((job *)own_job - own);
    snprintf(row, sizeof row, "%zu", first);
    ck_assert_str_eq(yoke_last_error(), "");
    for (int round = 0; round < 200; round++)
        assert_fails(yoke_buffer_read(shared.buffers[A], first, 1, row), YOKE_ERROR_ARGUMENT, row);
    return NULL;
}

START_TEST(each_thread_has_its_own_last_error)
{
    open_shared(ONE_CPU);
    on_threads(fail_in_own_way);
    close_shared();
}
END_TEST

Suite *test_suite(void)
{
    test_spare_compiles();
    Suite *suite = suite_create("threads");
    TCase *cases = test_case(suite, "threads");
    tcase_add_loop_test(cases, threads_share_a_manager_and_its_kernels, 0, test_count(3, COUNT_OF(machines)));
    tcase_add_loop_test(cases, runs_on_one_buffer_are_whole_and_none_is_lost, 0,
                        test_count(3, COUNT_OF(machines)));
    tcase_add_loop_test(cases, threads_create_and_destroy_objects_of_one_manager, 0,
                        test_count(3, COUNT_OF(machines)));
    tcase_add_loop_test(cases, managers_coexist, 0, test_count(0, COUNT_OF(machines)));
    tcase_add_test(cases, each_thread_has_its_own_last_error);
    return suite;
}
