/* Strikes the n-th driver call or host allocation of an OpenCL program. It must get the right result or an
 * error code, and nothing may leak. Without YOKE_TEST_THOROUGH it takes a sample of the n. */
#include <stdlib.h>
#include <string.h>

#include "driver/driver.h"
#include "driver/heap.h"
#include "icd/fixture.h"
#include "icd/platform.h"

enum {
    ONE_ALLOCATION = DRIVER_FAULT_COUNT,
    ALL_ALLOCATIONS,
    FAULT_COUNT,
    ITEMS = 1024,
    SAMPLE = 24
};

/* Each step is skipped after a failure. */
typedef struct job {
    cl_int code;
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_kernel add;
    cl_mem mem, part;
    cl_event gate, launched;
} job;

#define STEP(it, call) ((it)->code = (it)->code ? (it)->code : (call))
#define MAKE(it, field, call) ((it)->field = (it)->code ? NULL : (call))

static void CL_CALLBACK ignore(cl_event event, cl_int status, void *unused)
{
    (void)event, (void)status, (void)unused;
}

static void build(job *it)
{
    const char *source = test_source;
    MAKE(it, context, cl->clCreateContext(NULL, 1, &the_device, NULL, NULL, &it->code));
    MAKE(it, program, cl->clCreateProgramWithSource(it->context, 1, &source, NULL, &it->code));
    STEP(it, cl->clBuildProgram(it->program, 0, NULL, NULL, NULL, NULL));
    MAKE(it, add, cl->clCreateKernel(it->program, "add", &it->code));
}

static void compute(job *it)
{
    static const size_t corner[3];
    static const cl_uint two = 2;
    static cl_uint words[2 * ITEMS];
    const size_t half = 4 * ITEMS;
    for (cl_uint i = 0; i < COUNT_OF(words); i++)
        words[i] = i;
    MAKE(it, queue, cl->clCreateCommandQueue(it->context, the_device, CL_QUEUE_PROFILING_ENABLE, &it->code));
    MAKE(it, mem, cl->clCreateBuffer(it->context, CL_MEM_COPY_HOST_PTR, sizeof words, words, &it->code));
    MAKE(it, part,
         cl->clCreateSubBuffer(it->mem, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){half, half},
                               &it->code));
    MAKE(it, gate, cl->clCreateUserEvent(it->context, &it->code));
    STEP(it, enqueue_add(it->queue, it->add, it->mem, NULL, 1, ITEMS, NULL, NULL));
    STEP(it, enqueue_add(it->queue, it->add, it->part, it->mem, 0, ITEMS, it->gate, &it->launched));
    STEP(it, cl->clSetEventCallback(it->launched, CL_SUBMITTED, ignore, NULL));
    STEP(it, cl->clEnqueueFillBuffer(it->queue, it->mem, &two, sizeof two, 0, half, NO_EVENTS));
    STEP(it, cl->clEnqueueCopyBufferRect(it->queue, it->part, it->mem, corner, corner,
                                         (size_t[]){4, ITEMS / 2, 1}, 8, 0, 8, 0, NO_EVENTS));
    if (it->gate)
        assert_cl(cl->clSetUserEventStatus(it->gate, CL_COMPLETE));
    STEP(it, enqueue_add(it->queue, it->add, it->mem, NULL, 0, ITEMS, NULL, NULL));
    cl_uint *mapped = it->code ? NULL
                               : cl->clEnqueueMapBuffer(it->queue, it->mem, CL_TRUE, CL_MAP_READ, 0, half,
                                                        NO_EVENTS, &it->code);
    for (cl_uint i = 0; mapped && i < ITEMS; i++)
        if (mapped[i] != 3 * (i % 2 ? 2 : 3 * (ITEMS + i) + 3 * i + 1))
            ck_abort_msg("word %u is %u", i, mapped[i]);
    STEP(it, cl->clEnqueueUnmapMemObject(it->queue, it->mem, mapped, NO_EVENTS));
    cl_int ended = cl->clFinish(it->queue);
    STEP(it, ended);
    cl->clReleaseEvent(it->launched);
    cl->clReleaseEvent(it->gate);
    cl->clReleaseMemObject(it->part);
    cl->clReleaseMemObject(it->mem);
    cl->clReleaseCommandQueue(it->queue);
}

static void release_built(job *it)
{
    cl->clReleaseKernel(it->add);
    cl->clReleaseProgram(it->program);
    cl->clReleaseContext(it->context);
}

static bool may_come_of_a_fault(cl_int code)
{
    return code == CL_OUT_OF_HOST_MEMORY || code == CL_OUT_OF_RESOURCES ||
           code == CL_MEM_OBJECT_ALLOCATION_FAILURE || code == CL_BUILD_PROGRAM_FAILURE ||
           code == CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}

/* Whether the fault struck. With a job that is `built` already, it strikes only the computing. */
static bool attempt(int fault, size_t n, const job *built)
{
    job it = built ? *built : (job){0};
    if (fault < DRIVER_FAULT_COUNT)
        driver_arm((driver_fault)fault, "*", n);
    else
        heap_arm(n, fault == ALL_ALLOCATIONS);
    if (built) {
        compute(&it);
    } else {
        build(&it);
        release_built(&it);
    }
    const char *struck = fault < DRIVER_FAULT_COUNT ? driver_disarm() : heap_disarm();
    driver_revive();
    ck_assert_msg(!it.code || (struck && may_come_of_a_fault(it.code)), "call %zu (%s): code %d", n,
                  struck ? struck : "none", it.code);
    return struck != NULL;
}

static void sweep(int fault, const job *built)
{
    size_t reach = 8;
    while (attempt(fault, reach, built))
        reach *= 2;
    size_t stride = test_is_thorough() ? 1 : (reach / SAMPLE) | 1;
    size_t struck = 0;
    for (size_t n = 0; attempt(fault, n, built); n += stride)
        struck++;
    ck_assert_uint_gt(struck, 0);
}

/* The first block is the one that holds the objects. */
static void assert_nothing_left(size_t blocks)
{
    yoke_manager_destroy(yk_the_manager());
    ck_assert_pstr_eq(driver_misused_call(), NULL);
    ck_assert_uint_eq(driver_live_objects(), 0);
    ck_assert_uint_le(heap_live_blocks(), blocks + 1);
}

START_TEST(faults_in_commands)
{
    if (_i == DRIVER_BREAK) /* on NVIDIA, most commands have no event that could tell of it */
        test_leave_native();
    find_platform(TWO_SEPARATE, "even", NULL);
    test_make_sub_devices();
    size_t blocks = heap_live_blocks();
    job built = {0};
    build(&built);
    job first = built;
    compute(&first);
    assert_cl(first.code);
    sweep(_i, &built);
    release_built(&built);
    assert_nothing_left(blocks);
}

START_TEST(faults_in_builds)
{
    static const int faults[] = {DRIVER_NO_MEMORY, ONE_ALLOCATION, ALL_ALLOCATIONS};
    find_platform(ONE_CPU, NULL, NULL);
    test_make_sub_devices();
    size_t blocks = heap_live_blocks();
    ck_assert_ptr_nonnull(yk_the_manager());
    sweep(faults[_i], NULL);
    assert_nothing_left(blocks);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("icd/sweep");
    tcase_add_loop_test(test_case(suite, "commands"), faults_in_commands, 0, FAULT_COUNT);
    tcase_add_loop_test(test_case(suite, "builds"), faults_in_builds, 0, 3);
    return suite;
}
