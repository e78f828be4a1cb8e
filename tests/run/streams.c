/* What command streams promise: many steps in flight, overlap, both routes of an exchange, and few threads.
 */
#include <dirent.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <yoke/opencl.h>

#include "run/fixture.h"
#include "run/gpus.h"

enum {
    ROWS = 1 << 14,
    MIB = 1 << 20
};

static atomic_size_t launches, copies, reads, waits_between_copies;

static void count_call(const char *name)
{
    launches += strcmp(name, "clEnqueueNDRangeKernel") == 0;
    copies += strcmp(name, "clEnqueueCopyBuffer") == 0;
    reads += strcmp(name, "clEnqueueReadBuffer") == 0;
    waits_between_copies +=
        copies == 1 && (strcmp(name, "clFinish") == 0 || strcmp(name, "clWaitForEvents") == 0);
}

static bool await_launches(size_t count, int milliseconds)
{
    for (; launches < count && milliseconds > 0; milliseconds--)
        usleep(1000);
    return launches >= count;
}

/* Nothing behind it on the device's queue starts until it is opened. */
static cl_event close_gate(yoke_device *device)
{
    cl_event gate = clCreateUserEvent(yoke_device_context(device), NULL);
    ck_assert_int_eq(clEnqueueBarrierWithWaitList(yoke_device_queue(device), 1, &gate, NULL), CL_SUCCESS);
    return gate;
}

static void open_gate(cl_event gate)
{
    ck_assert_int_eq(clSetUserEventStatus(gate, CL_COMPLETE), CL_SUCCESS);
}

typedef struct stencil {
    yoke_manager *manager;
    yoke_kernel *kernel;
    yoke_buffer *grids[2];
    uint32_t expected[2][ROWS];
    size_t steps;
} stencil;

static stencil *open_stencil(yoke_manager *manager)
{
    static const char source[] = "kernel void blur(global const uint *a, global uint *b, uint n)\n"
                                 "{ size_t i = get_global_id(0);\n"
                                 "  b[i] = a[i ? i - 1 : i] + 2 * a[i + 1 < n ? i + 1 : i]; }";
    stencil *it = calloc(1, sizeof *it);
    test_split_evenly(manager);
    it->manager = manager;
    it->kernel = make_kernel(manager, source, "blur");
    it->grids[0] = numbered_buffer(manager, ROWS, 1);
    it->grids[1] = numbered_buffer(manager, ROWS, 1);
    for (uint32_t i = 0; i < ROWS; i++)
        it->expected[0][i] = i;
    return it;
}

static void queue_steps(stencil *it, size_t count)
{
    for (uint32_t rows = ROWS; count > 0; count--, it->steps++) {
        size_t from = it->steps % 2;
        yoke_arg args[] = {yoke_halo(yoke_in(it->grids[from]), 1), yoke_out(it->grids[1 - from]),
                           yoke_value(&rows, sizeof rows)};
        assert_ok(yoke_run_async(it->kernel, ROWS, args, 3));
        const uint32_t *a = it->expected[from];
        for (size_t i = 0; i < ROWS; i++)
            it->expected[1 - from][i] = a[i ? i - 1 : i] + 2 * a[i + 1 < ROWS ? i + 1 : i];
    }
}

static void close_stencil(stencil *it)
{
    size_t last = it->steps % 2;
    assert_ok(yoke_buffer_read(it->grids[last], 0, ROWS, it->expected[1 - last]));
    ck_assert_mem_eq(it->expected[0], it->expected[1], sizeof it->expected[0]);
    yoke_buffer_destroy(it->grids[0]);
    yoke_buffer_destroy(it->grids[1]);
    yoke_kernel_destroy(it->kernel);
    yoke_manager_destroy(it->manager);
    ck_assert_pstr_eq(driver_misused_call(), NULL);
    free(it);
}

/* A step that is timed waits for those before it, so some attempts may stop short. */
START_TEST(steps_with_halos_are_queued_before_the_first_has_begun)
{
    stencil *it = open_stencil(test_gpus(4, true, (driver_quirks){.before_call = count_call}, NULL));
    bool all_were_queued = false;
    for (int attempt = 0; attempt < 100 && !all_were_queued; attempt++) {
        queue_steps(it, 4);
        assert_ok(yoke_wait(it->manager));
        cl_event gate = close_gate(yoke_manager_device(it->manager, 1));
        launches = 0;
        queue_steps(it, 5);
        all_were_queued = await_launches(5 * 4, 20);
        open_gate(gate);
    }
    ck_assert(all_were_queued);
    close_stencil(it);
}

START_TEST(a_run_passes_one_on_another_device)
{
    yoke_manager *manager = test_gpus(2, true, (driver_quirks){.before_call = count_call}, NULL);
    yoke_kernel *kernel = make_add_one(manager);
    yoke_buffer *buffers[] = {numbered_buffer(manager, ROWS, 1), numbered_buffer(manager, ROWS, 1)};
    cl_event gate = NULL;
    for (int round = 0; round < 2; round++) {
        assert_ok(yoke_wait(manager));
        gate = round ? close_gate(yoke_manager_device(manager, 0)) : NULL;
        launches = 0;
        for (size_t i = 0; i < 2; i++) {
            yoke_range range = {.size = {ROWS}, .device = yoke_manager_device(manager, i)};
            assert_ok(yoke_run_range_async(kernel, &range, (yoke_arg[]){yoke_inout(buffers[i])}, 1));
        }
    }
    ck_assert(await_launches(2, 100000));
    ck_assert_int_eq(clFinish(yoke_device_queue(yoke_manager_device(manager, 1))), CL_SUCCESS);
    open_gate(gate);
    for (size_t i = 0; i < 2; i++) {
        assert_words(buffers[i], 1, 2);
        yoke_buffer_destroy(buffers[i]);
    }
    yoke_kernel_destroy(kernel);
    yoke_manager_destroy(manager);
}

/* Each device launches its interior, and then the edge that needs the halo. */
START_TEST(a_long_step_starts_before_its_halo_has_come)
{
    driver_quirks slow = {.before_call = count_call, .seconds_per_item = 2e-3 / ROWS};
    stencil *it = open_stencil(test_gpus(2, true, slow, NULL));
    queue_steps(it, 10);
    assert_ok(yoke_wait(it->manager));
    launches = 0;
    queue_steps(it, 10);
    assert_ok(yoke_wait(it->manager));
    ck_assert_uint_ge(launches, 10 * 2 * 2);
    close_stencil(it);
}

START_TEST(exchanges_try_both_routes_and_keep_one)
{
    test_leave_native(); /* it takes two devices in one context */
    driver_set_quirks((driver_quirks){.discrete = true, .before_call = count_call});
    stencil *it = open_stencil(test_manager(TWO_CPUS, NULL));
    queue_steps(it, 20);
    assert_ok(yoke_wait(it->manager));
    ck_assert(copies > 0 && reads > 0);
    copies = reads = 0;
    queue_steps(it, 10);
    assert_ok(yoke_wait(it->manager));
    ck_assert_uint_eq(copies / 2 + reads, 10 * 2); /* a copy has two legs */
    close_stencil(it);
}

static size_t count_threads(void)
{
    size_t count = 0;
    DIR *tasks = opendir("/proc/self/task");
    ck_assert_ptr_nonnull(tasks);
    for (const struct dirent *task; (task = readdir(tasks));)
        count += task->d_name[0] != '.';
    closedir(tasks);
    return count;
}

/* Workers for commands, threads for copies on the host, and the dispatcher. */
START_TEST(threads_are_bounded_by_the_cores)
{
    yoke_manager *manager = test_gpus(MOST_GPUS, true, (driver_quirks){0}, "\"MEMORY_BUDGET\": \"1 MiB\"");
    test_split_evenly(manager);
    yoke_kernel *kernel = make_add_one(manager);
    size_t before = count_threads();
    yoke_buffer *buffer = numbered_buffer(manager, 4 * MIB, 1);
    for (int i = 0; i < 3; i++)
        assert_ok(yoke_run_async(kernel, 4 * MIB, (yoke_arg[]){yoke_inout(buffer)}, 1));
    assert_words(buffer, 1, 3);
    ck_assert_uint_le(count_threads(), before + 2 * (size_t)sysconf(_SC_NPROCESSORS_ONLN) + 1);
    yoke_buffer_destroy(buffer);
    yoke_kernel_destroy(kernel);
    yoke_manager_destroy(manager);
}

START_TEST(all_devices_copy_their_rows_at_once)
{
    enum {
        WORDS = 256,
        WIDE_ROWS = 1024
    };
    yoke_manager *manager = test_gpus(2, false, (driver_quirks){.before_call = count_call}, NULL);
    test_split_evenly(manager);
    yoke_kernel *mark =
        make_kernel(manager, "kernel void mark(global uint *x) { x[256 * get_global_id(0)] += 7; }", "mark");
    yoke_buffer *from = NULL, *to = numbered_buffer(manager, WIDE_ROWS, WORDS);
    assert_ok(yoke_stretched_create(manager, WIDE_ROWS, WORDS * sizeof(uint32_t), &from));
    assert_ok(yoke_run(mark, WIDE_ROWS, (yoke_arg[]){yoke_inout(from)}, 1));
    copies = waits_between_copies = 0;
    assert_ok(yoke_buffer_copy(to, 0, from, 0, WIDE_ROWS));
    ck_assert_uint_eq(copies, 2);
    ck_assert_uint_eq(waits_between_copies, 0);
    static uint32_t words[WIDE_ROWS * WORDS];
    assert_ok(yoke_buffer_read(to, 0, WIDE_ROWS, words));
    size_t wrong = 0;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        wrong += words[i] != (i % WORDS ? 0 : 7);
    ck_assert_uint_eq(wrong, 0);
    yoke_buffer_destroy(from);
    yoke_buffer_destroy(to);
    yoke_kernel_destroy(mark);
    yoke_manager_destroy(manager);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("run/streams");
    TCase *streams = test_case(suite, "streams");
    tcase_add_test(streams, steps_with_halos_are_queued_before_the_first_has_begun);
    tcase_add_test(streams, a_run_passes_one_on_another_device);
    tcase_add_test(streams, a_long_step_starts_before_its_halo_has_come);
    tcase_add_test(streams, exchanges_try_both_routes_and_keep_one);
    tcase_add_test(streams, all_devices_copy_their_rows_at_once);
    add_slow_test(streams, threads_are_bounded_by_the_cores);
    return suite;
}
