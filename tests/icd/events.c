/* Events, user events, callbacks, profiling and the lives of objects. */
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "icd/fixture.h"

enum {
    ITEMS = 4096,
    THREADS = 4,
    ROUNDS = 100
};

static cl_kernel add;
static cl_mem words;

static void set_up(void)
{
    open_platform();
    add = new_kernel("add");
    words = new_buffer(4 * ITEMS);
}

static cl_event new_gate(void)
{
    cl_event gate = cl->clCreateUserEvent(the_context, NULL);
    ck_assert_ptr_nonnull(gate);
    return gate;
}

static cl_event add_after(cl_command_queue queue, cl_uint n, cl_event after)
{
    cl_event event = NULL;
    assert_cl(enqueue_add(queue, add, words, NULL, n, ITEMS, after, &event));
    return event;
}

START_TEST(a_user_event_holds_up_its_queue_and_no_other)
{
    cl_command_queue other = new_queue(0);
    cl_command_queue third = new_queue(0);
    cl_event gate = new_gate();
    cl_event first = add_after(the_queue, 1, gate);
    cl_event second = add_after(the_queue, 2, NULL);
    cl_event last = add_after(third, 4, second);
    add_after(other, 10, NULL);
    ck_assert_uint_eq(first_word(other, words), 10);
    assert_code(status_of(first), CL_QUEUED);
    assert_code(status_of(last), CL_QUEUED);
    assert_code(status_of(gate), CL_SUBMITTED);
    assert_code(cl->clSetUserEventStatus(gate, CL_RUNNING), CL_INVALID_VALUE);
    assert_code(cl->clSetUserEventStatus(first, CL_COMPLETE), CL_INVALID_EVENT);
    assert_cl(cl->clSetUserEventStatus(gate, CL_COMPLETE));
    assert_code(cl->clSetUserEventStatus(gate, CL_COMPLETE), CL_INVALID_OPERATION);
    assert_cl(cl->clWaitForEvents(1, &last));
    assert_code(status_of(first), CL_COMPLETE);
    ck_assert_uint_eq(first_word(other, words), ((10 * 3 + 1) * 3 + 2) * 3 + 4);
}

START_TEST(out_of_order_only_barriers_and_markers_wait)
{
    cl_command_queue queue = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_event gate = new_gate();
    cl_event marker = NULL;
    add_after(queue, 1, gate);
    assert_cl(cl->clEnqueueMarker(queue, &marker));
    cl_event passing = add_after(queue, 10, NULL);
    assert_cl(cl->clWaitForEvents(1, &passing));
    assert_cl(cl->clEnqueueBarrier(queue));
    cl_event barred = add_after(queue, 2, NULL);
    assert_code(status_of(marker), CL_QUEUED);
    assert_code(status_of(barred), CL_QUEUED);
    assert_cl(cl->clSetUserEventStatus(gate, CL_COMPLETE));
    assert_cl(cl->clFinish(queue));
    assert_code(status_of(marker), CL_COMPLETE);
    ck_assert_uint_eq(first_word(queue, words), (10 * 3 + 1) * 3 + 2);
}

typedef struct heard {
    sem_t called;
    atomic_int status;
} heard;

static void CL_CALLBACK hear(cl_event event, cl_int status, void *user_data)
{
    heard *it = user_data;
    it->status = status_of(event) <= status ? status : CL_QUEUED;
    sem_post(&it->called);
}

static void listen_for(cl_event event, cl_int status, heard *it)
{
    sem_init(&it->called, 0, 0);
    assert_cl(cl->clSetEventCallback(event, status, hear, it));
}

static cl_int await_call(heard *it)
{
    ck_assert_int_eq(sem_wait(&it->called), 0);
    return it->status;
}

START_TEST(a_failed_user_event_ends_what_waits_for_it)
{
    static heard end;
    cl_event gate = new_gate();
    cl_event first = add_after(the_queue, 1, gate);
    cl_event second = add_after(new_queue(0), 2, first);
    listen_for(second, CL_COMPLETE, &end);
    assert_cl(cl->clSetUserEventStatus(gate, -5));
    assert_code(cl->clWaitForEvents(1, &second), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    ck_assert_int_lt(await_call(&end), 0);
    cl_uint word = 0;
    assert_code(cl->clEnqueueReadBuffer(the_queue, words, CL_TRUE, 0, 4, &word, 1, &first, NULL),
                CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    ck_assert_uint_eq(first_word(the_queue, words), 0);
}

START_TEST(events_end_though_nobody_waits)
{
    static heard calls[4];
    cl_event gate = new_gate();
    cl_event event = add_after(the_queue, 1, _i ? gate : NULL);
    for (cl_int status = CL_COMPLETE; status <= CL_SUBMITTED; status++)
        listen_for(event, status, &calls[status]);
    assert_cl(cl->clReleaseEvent(event));
    assert_cl(cl->clSetUserEventStatus(gate, CL_COMPLETE));
    for (cl_int status = CL_COMPLETE; status <= CL_SUBMITTED; status++)
        assert_code(await_call(&calls[status]), status);
    event = add_after(the_queue, 1, NULL);
    while (status_of(event) > CL_COMPLETE)
        sched_yield();
    listen_for(event, CL_COMPLETE, &calls[3]);
    assert_code(await_call(&calls[3]), CL_COMPLETE);
}

static void CL_CALLBACK pass_on(cl_event event, cl_int status, void *gate)
{
    (void)event;
    cl->clSetUserEventStatus(gate, status);
}

START_TEST(a_callback_may_free_a_blocking_call)
{
    cl_event gate = new_gate();
    assert_cl(cl->clSetEventCallback(add_after(new_queue(0), 7, NULL), CL_COMPLETE, pass_on, gate));
    cl_uint word = 0;
    assert_cl(cl->clEnqueueReadBuffer(the_queue, words, CL_TRUE, 0, 4, &word, 1, &gate, NULL));
    ck_assert_uint_eq(word, 7);
}

static cl_ulong time_of(cl_event event, cl_profiling_info what)
{
    cl_ulong time = 0;
    assert_cl(cl->clGetEventProfilingInfo(event, what, sizeof time, &time, NULL));
    return time;
}

START_TEST(profiled_commands_have_their_stages_in_order)
{
    cl_command_queue queue = new_queue(CL_QUEUE_PROFILING_ENABLE);
    cl_event gate = new_gate();
    cl_event events[4] = {add_after(queue, 1, NULL), add_after(queue, 1, gate)};
    cl_uint word = 0;
    assert_cl(cl->clEnqueueMarkerWithWaitList(queue, 0, NULL, &events[2]));
    assert_cl(cl->clEnqueueReadBuffer(queue, words, CL_FALSE, 0, 4, &word, 0, NULL, &events[3]));
    cl_event unprofiled = add_after(the_queue, 0, events[3]);
    cl_ulong last_end = 1;
    assert_code(cl->clGetEventProfilingInfo(events[1], CL_PROFILING_COMMAND_END, 8, &last_end, NULL),
                CL_PROFILING_INFO_NOT_AVAILABLE);
    assert_cl(cl->clSetUserEventStatus(gate, CL_COMPLETE));
    assert_cl(cl->clWaitForEvents(1, &unprofiled));
    ck_assert_uint_eq(word, 4);
    for (size_t i = 0; i < COUNT_OF(events); i++) {
        for (cl_profiling_info what = CL_PROFILING_COMMAND_QUEUED; what < CL_PROFILING_COMMAND_END; what++)
            ck_assert_uint_le(time_of(events[i], what), time_of(events[i], what + 1));
        ck_assert_uint_le(last_end, time_of(events[i], CL_PROFILING_COMMAND_START));
        last_end = time_of(events[i], CL_PROFILING_COMMAND_END);
    }
    assert_code(cl->clGetEventProfilingInfo(unprofiled, CL_PROFILING_COMMAND_END, 8, &last_end, NULL),
                CL_PROFILING_INFO_NOT_AVAILABLE);
}

static void CL_CALLBACK append_one(cl_mem mem, void *digits)
{
    (void)mem;
    *(int *)digits = 10 * *(int *)digits + 1;
}

static void CL_CALLBACK append_two(cl_mem mem, void *digits)
{
    (void)mem;
    *(int *)digits = 10 * *(int *)digits + 2;
}

START_TEST(objects_outlive_the_commands_that_need_them)
{
    int digits = 0;
    cl_uint word = 0;
    cl_event gate = new_gate();
    cl_event read = NULL;
    cl_mem part = new_part(words, 128, 256);
    assert_cl(cl->clSetMemObjectDestructorCallback(words, append_one, &digits));
    assert_cl(cl->clSetMemObjectDestructorCallback(words, append_two, &digits));
    assert_cl(enqueue_add(the_queue, add, part, NULL, 9, 64, gate, NULL));
    assert_cl(cl->clEnqueueReadBuffer(the_queue, part, CL_FALSE, 0, 4, &word, 0, NULL, &read));
    assert_cl(cl->clReleaseMemObject(words));
    assert_code(cl->clReleaseMemObject(words), CL_INVALID_MEM_OBJECT);
    assert_cl(cl->clReleaseMemObject(part));
    assert_cl(cl->clReleaseKernel(add));
    assert_cl(cl->clReleaseCommandQueue(the_queue));
    assert_cl(cl->clReleaseContext(the_context));
    ck_assert_int_eq(digits, 0);
    assert_cl(cl->clSetUserEventStatus(gate, CL_COMPLETE));
    assert_cl(cl->clWaitForEvents(1, &read));
    ck_assert_uint_eq(word, 9);
    ck_assert_int_eq(digits, 21);
}

START_TEST(a_run_that_fails_later_fails_its_event_and_its_queue_once)
{
    cl_event event = NULL;
    cl_event gate = new_gate();
    assert_cl(enqueue_add(the_queue, add, words, NULL, 1, 2 * ITEMS, gate, &event));
    assert_cl(cl->clSetUserEventStatus(gate, CL_COMPLETE));
    assert_code(cl->clWaitForEvents(1, &event), CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    assert_cl(cl->clFinish(new_queue(0)));
    assert_code(cl->clFinish(the_queue), CL_OUT_OF_RESOURCES);
    assert_cl(cl->clFinish(the_queue));
    add_after(the_queue, 6, NULL);
    ck_assert_uint_eq(first_word(the_queue, words), 6);
}

static void CL_CALLBACK post(cl_event event, cl_int status, void *semaphore)
{
    (void)event, (void)status;
    sem_post(semaphore);
}

static void *count_up(void *tally)
{
    static const size_t items = ITEMS;
    sem_t ended;
    sem_init(&ended, 0, 0);
    for (size_t round = 0; round < ROUNDS; round++) {
        cl_event gate = new_gate();
        cl_event event = NULL;
        assert_cl(cl->clEnqueueNDRangeKernel(the_queue, tally, 1, NULL, &items, NULL, 1, &gate, &event));
        assert_cl(cl->clSetEventCallback(event, CL_COMPLETE, post, &ended));
        assert_cl(cl->clSetUserEventStatus(gate, CL_COMPLETE));
        if (round % 7 == 0)
            assert_cl(round % 2 ? cl->clWaitForEvents(1, &event) : cl->clFinish(the_queue));
        assert_cl(cl->clReleaseEvent(gate));
        assert_cl(cl->clReleaseEvent(event));
    }
    for (size_t round = 0; round < ROUNDS; round++)
        sem_wait(&ended);
    return NULL;
}

START_TEST(threads_share_a_queue_and_a_kernel)
{
    cl_kernel tally = new_kernel("tally");
    cl_mem counts = new_buffer(32);
    assert_cl(cl->clSetKernelArg(tally, 0, sizeof counts, (void *)&counts));
    assert_cl(cl->clSetKernelArg(tally, 1, sizeof words, (void *)&words));
    pthread_t threads[THREADS];
    for (size_t i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, count_up, tally), 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    ck_assert_uint_eq(first_word(the_queue, counts), THREADS * ROUNDS * ITEMS);
}

/* The later kernel ends only once the host has seen the earlier result. */
START_TEST(a_wait_does_not_wait_for_later_work)
{
    static _Alignas(128) volatile cl_uint is_free;
    test_leave_native(); /* the kernel must see the host's memory */
    find_platform(ONE_CPU, NULL, NULL);
    set_up();
    cl_program program =
        new_program("kernel void spin(volatile global uint *is_free) { while (!*is_free); }");
    assert_cl(cl->clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel spin = cl->clCreateKernel(program, "spin", NULL);
    cl_mem flag =
        cl->clCreateBuffer(the_context, CL_MEM_USE_HOST_PTR, sizeof is_free, (void *)&is_free, NULL);
    assert_cl(cl->clSetKernelArg(spin, 0, sizeof flag, (void *)&flag));
    cl_uint word = 0;
    cl_event read = NULL;
    add_after(the_queue, 8, NULL);
    assert_cl(cl->clEnqueueReadBuffer(the_queue, words, CL_FALSE, 0, 4, &word, 0, NULL, &read));
    assert_cl(cl->clEnqueueTask(the_queue, spin, NO_EVENTS));
    while (_i && status_of(read) > CL_COMPLETE)
        sched_yield();
    assert_cl(cl->clWaitForEvents(1, &read));
    ck_assert_uint_eq(word, 8);
    is_free = 1;
    assert_cl(cl->clFinish(the_queue));
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("icd/events");
    TCase *events = test_case(suite, "events");
    tcase_add_checked_fixture(events, set_up, NULL);
    tcase_add_test(events, a_user_event_holds_up_its_queue_and_no_other);
    tcase_add_test(events, out_of_order_only_barriers_and_markers_wait);
    tcase_add_test(events, a_failed_user_event_ends_what_waits_for_it);
    tcase_add_loop_test(events, events_end_though_nobody_waits, 0, 2);
    tcase_add_test(events, a_callback_may_free_a_blocking_call);
    tcase_add_test(events, profiled_commands_have_their_stages_in_order);
    tcase_add_test(events, objects_outlive_the_commands_that_need_them);
    tcase_add_test(events, a_run_that_fails_later_fails_its_event_and_its_queue_once);
    tcase_add_test(events, threads_share_a_queue_and_a_kernel);
    tcase_add_loop_test(test_case(suite, "overlap"), a_wait_does_not_wait_for_later_work, 0, 2);
    return suite;
}
