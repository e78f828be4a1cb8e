/* Long use leaves nothing behind. YOKE_TEST_THOROUGH makes it a million runs. The times of both cases are in
 * yoke-bench's group "soak". */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver/driver.h"
#include "driver/heap.h"
#include "faults/job.h"

enum {
    RUNS_IN_ROUND = 500
};

static const job_step first_steps[] = {
    {WRITE, .to = A}, {MAP, B, .from = A}, {TALLY, SUMS, .from = B}, {BUMP, .to = A}, {.action = END}};

static size_t resident_bytes(void)
{
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    ck_assert(file && fgets(line, sizeof line, file));
    fclose(file);
    char *second = line;
    strtoul(line, &second, 10);
    return strtoul(second, NULL, 10) * (size_t)sysconf(_SC_PAGESIZE);
}

/* New buffers and kernels, and runs of random ranges on them, most of them queued. */
static void do_round(job *work, yoke_manager *manager)
{
    assert_ok(job_open(work, manager, first_steps));
    if (test_random(&work->seed) % 4 == 0)
        test_split_evenly(manager);
    else
        assert_ok(yoke_manager_set_split(manager, NULL, 0));
    job_must_do(work, first_steps);
    yoke_arg arg = yoke_inout(work->buffers[A]);
    for (size_t run = 0; run < RUNS_IN_ROUND; run++) {
        yoke_range range = {.first = test_random(&work->seed) % (JOB_ROWS - 64), .size = {64}};
        for (size_t i = range.first * JOB_LANES; i < (range.first + 64) * JOB_LANES; i++)
            work->now.words[A][i] = 5 * work->now.words[A][i] + 1;
        if ((run % 8 ? yoke_run_range_async : yoke_run_range)(work->kernels[BUMP], &range, &arg, 1))
            ck_abort_msg("%s", yoke_last_error());
    }
    assert_ok(yoke_wait(manager));
    ck_assert_uint_eq(job_audit(work, false), 0);
    job_close(work);
}

START_TEST(memory_stays_flat)
{
    static job work;
    size_t rounds = (test_is_thorough() ? 1000000 : 20000) / RUNS_IN_ROUND;
    yoke_manager *manager = test_manager(_i ? TWO_SEPARATE : TWO_CPUS, NULL);
    for (size_t round = 0; round < rounds / 4; round++)
        do_round(&work, manager);
    size_t objects = driver_live_objects();
    size_t blocks = heap_live_blocks();
    size_t resident = resident_bytes();
    for (size_t round = rounds / 4; round < rounds; round++)
        do_round(&work, manager);
    printf("%zu runs: OpenCL objects %zu to %zu, blocks %zu to %zu, resident KiB %zu to %zu\n",
           rounds * RUNS_IN_ROUND, objects, driver_live_objects(), blocks, heap_live_blocks(), resident >> 10,
           resident_bytes() >> 10);
    /* The slack is for spare memory that is kept for reuse, and is less than one for each round. */
    ck_assert_uint_le(driver_live_objects(), objects + 16);
    ck_assert_uint_le(heap_live_blocks(), blocks + 16);
    yoke_manager_destroy(manager);
    assert_driver_clean();
}
END_TEST

/* With quadratic bookkeeping this would take hours. */
START_TEST(scattered_one_row_writes_reach_the_next_run)
{
    enum {
        ROWS = 1 << 22,
        WRITES = 200000
    };
    static uint32_t expected[ROWS];
    static uint32_t got[ROWS];
    yoke_manager *manager = test_manager(_i ? TWO_SEPARATE : TWO_CPUS, NULL);
    yoke_buffer *buffer = NULL;
    yoke_kernel *kernel = NULL;
    test_split_evenly(manager);
    assert_ok(yoke_stretched_create(manager, ROWS, sizeof *got, &buffer));
    assert_ok(yoke_kernel_create(manager, "kernel void add(global uint *x) { x[get_global_id(0)]++; }", "add",
                                 NULL, &kernel));
    yoke_arg arg = yoke_inout(buffer);
    uint64_t seed = 7;
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < WRITES; i++) {
            size_t row = test_random(&seed) % ROWS;
            expected[row] = i;
            if (yoke_buffer_write(buffer, row, 1, &i))
                ck_abort_msg("%s", yoke_last_error());
        }
        assert_ok(yoke_run(kernel, ROWS, &arg, 1));
        for (size_t row = 0; row < ROWS; row++)
            expected[row]++;
    }
    assert_ok(yoke_buffer_read(buffer, 0, ROWS, got));
    ck_assert(memcmp(got, expected, sizeof got) == 0);
    yoke_kernel_destroy(kernel);
    yoke_buffer_destroy(buffer);
    yoke_manager_destroy(manager);
}
END_TEST

Suite *test_suite(void)
{
    test_spare_compiles();
    Suite *suite = suite_create("soak");
    tcase_add_loop_test(test_case(suite, "memory"), memory_stays_flat, 0, test_count(1, 2));
    tcase_add_loop_test(test_case(suite, "scattered"), scattered_one_row_writes_reach_the_next_run, 0,
                        test_count(0, 2));
    return suite;
}
