/* Random kernels run on Oclgrind, unoptimised and with every access traced, against their derived footprints.
 * YOKE_TEST_ROUNDS=n runs n times as many. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include <CL/cl.h>

#include "access/derived.h"
#include "access/describe.h"
#include "access/random_kernel.h"
#include "access/traced_run.h"
#include "support/support.h"

enum {
    KERNELS = 300, /* in one source */
    LAUNCHES = 3
};

static uint64_t seed;
static traced_run run;
static cl_context context;
static cl_device_id device;
static cl_command_queue queue;
static cl_mem memories[TRACED_BUFFERS];

static void listen_to(const trace_event *event)
{
    record_event(&run, event);
}

static void start_oclgrind(void)
{
    char *plugin = NULL;
    ck_assert_int_ge(asprintf(&plugin, "%s/tests/access/tracer.so", getenv("YOKE_TEST_BUILD")), 0);
    test_leave_native();
    test_use_machine(ONLY_OCLGRIND);
    setenv("YOKE_CACHE_DIR", "off", 1);
    setenv("OCLGRIND_PLUGINS", plugin, 1);
    setenv("OCLGRIND_MAX_ERRORS", "0", 1);
    setenv("OCLGRIND_LOG", "/dev/null", 1);
    cl_platform_id platform = NULL;
    ck_assert_int_eq(clGetPlatformIDs(1, &platform, NULL), CL_SUCCESS);
    ck_assert_int_eq(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), CL_SUCCESS);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    void *loaded = dlopen(plugin, RTLD_NOW | RTLD_NOLOAD);
    ck_assert_msg(loaded, "Oclgrind has not loaded %s", plugin);
    *(trace_callback *)dlsym(loaded, "trace_listener") = listen_to;
    dlclose(loaded);
    free(plugin);
    for (size_t i = 0; i < TRACED_BUFFERS; i++)
        memories[i] = clCreateBuffer(context, CL_MEM_READ_WRITE, traced_sizes[i], NULL, NULL);
    ck_assert_uint_eq(run.allocated, TRACED_BUFFERS);
}

static void stop_oclgrind(void)
{
    for (size_t i = 0; i < TRACED_BUFFERS; i++)
        clReleaseMemObject(memories[i]);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}

/* The kernel is launched with `group` even where the analysis is not told of it. */
static void choose_grid(size_t group[3])
{
    static const size_t longest[] = {24, 6, 3};
    run.grid = (yk_grid){.dimensions = test_below(&seed, 2) ? 1 : 2 + (test_below(&seed, 3) == 0)};
    bool fixed = test_below(&seed, 3);
    for (unsigned d = 0; d < run.grid.dimensions; d++) {
        size_t most = longest[run.grid.dimensions - 1];
        group[d] = 1 + test_below(&seed, yk_min(most / 2 + 1, 8));
        run.grid.size[d] = group[d] * (1 + test_below(&seed, most / group[d]));
        run.grid.offset[d] = test_below(&seed, 6) ? 0 : test_below(&seed, 10);
        run.grid.group[d] = fixed ? group[d] : 0;
    }
}

static void launch(cl_kernel kernel)
{
    static cl_int n;
    static cl_uint m;
    static cl_long p;
    size_t group[3];
    choose_grid(group);
    n = (cl_int)(test_below(&seed, 2) ? run.grid.size[0] - test_below(&seed, 2) : test_below(&seed, 40));
    m = (cl_uint)test_below(&seed, 12);
    p = (cl_long)test_below(&seed, 21) - 10;
    for (size_t i = 0; i < INDEX_COUNT; i++)
        run.indices[i] = (int)(i + test_below(&seed, 5)) - 1;
    for (cl_uint i = 0; i < TRACED_BUFFERS; i++) {
        size_t passed = i == 1 && test_below(&seed, 8) == 0 ? 2 * test_below(&seed, 2) : i;
        run.arguments[i] = (yk_argument){.buffer = &traced_sizes[passed], .size = traced_sizes[passed]};
        clSetKernelArg(kernel, i, sizeof(cl_mem), &memories[passed]);
    }
    run.arguments[4] = (yk_argument){.value = &n, .size = sizeof n};
    run.arguments[5] = (yk_argument){.value = &m, .size = sizeof m};
    run.arguments[6] = (yk_argument){.value = &p, .size = sizeof p};
    for (cl_uint i = TRACED_BUFFERS; i < TRACED_ARGUMENTS; i++)
        clSetKernelArg(kernel, i, run.arguments[i].size, run.arguments[i].value);
    forget_events(&run);
    clEnqueueWriteBuffer(queue, memories[3], CL_FALSE, 0, sizeof run.indices, run.indices, 0, NULL, NULL);
    ck_assert_int_eq(clEnqueueNDRangeKernel(queue, kernel, run.grid.dimensions, run.grid.offset,
                                            run.grid.size, group, 0, NULL, NULL),
                     CL_SUCCESS);
    ck_assert_int_eq(clFinish(queue), CL_SUCCESS);
}

static void show_failure(const char *line, const yk_derived *derived)
{
    static const char *const names[] = {"a", "b", "c", "index"};
    const yk_grid *grid = &run.grid;
    fprintf(stderr, "%.*s\nn = %d, m = %u, p = %ld, split %u\n", (int)strcspn(line, "\n"), line,
            *(const int *)run.arguments[4].value, *(const unsigned *)run.arguments[5].value,
            *(const long *)run.arguments[6].value, grid->split);
    for (unsigned d = 0; d < grid->dimensions; d++)
        fprintf(stderr, "size %zu, offset %zu, group %zu\n", grid->size[d], grid->offset[d], grid->group[d]);
    yk_describe_run(derived, grid, names, stderr);
}

static void check_kernel(cl_program program, const yk_summary *summary, unsigned number, const char *line)
{
    char name[16];
    snprintf(name, sizeof name, "k%u", number);
    const yk_kernel_summary *form = yk_summary_find(summary, name);
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    ck_assert(form && kernel);
    for (unsigned i = 0; i < LAUNCHES; i++) {
        launch(kernel);
        for (run.grid.split = 0; run.grid.split < run.grid.dimensions; run.grid.split++) {
            yk_derived *derived = NULL;
            assert_ok(yk_derive((yk_forms){&form, 1}, &run.grid, run.arguments, TRACED_ARGUMENTS, &derived));
            const char *fault = find_fault(&run, derived);
            if (fault)
                show_failure(line, derived);
            ck_assert_msg(!fault, "%s: %s", name, fault);
            yk_derived_release(derived);
        }
    }
    clReleaseKernel(kernel);
}

START_TEST(no_claim_is_false)
{
    char *source = NULL;
    size_t size = 0;
    seed = (uint64_t)_i;
    FILE *stream = open_memstream(&source, &size);
    fputs(random_kernel_prelude, stream);
    for (unsigned i = 0; i < KERNELS; i++)
        print_random_kernel(&seed, i, stream);
    ck_assert_int_eq(fclose(stream), 0);

    start_oclgrind();
    yk_summary *summary = NULL;
    assert_ok(test_summarize(source, (const char *[]){NULL}, 600, &summary));
    cl_program program = clCreateProgramWithSource(context, 1, (const char **)&source, NULL, NULL);
    ck_assert_int_eq(
        clBuildProgram(program, 1, &device, "-cl-opt-disable -fno-caret-diagnostics", NULL, NULL),
        CL_SUCCESS);
    const char *line = source;
    for (unsigned i = 0; i < KERNELS; i++) {
        line = strchr(line, '\n') + 1;
        check_kernel(program, summary, i, line);
    }
    /* Answering "anywhere" to all would be sound too. */
    const trace_totals *totals = &run.totals;
    printf("%d kernels: %zu accesses, %zu sure writes, %zu exclusive, %zu merged, %zu indexed, %zu outside\n",
           KERNELS, totals->accesses, totals->sure_writes, totals->exclusive, totals->merged, totals->indexed,
           totals->outside);
    fflush(stdout);
    ck_assert(totals->sure_writes > KERNELS / 4 && totals->exclusive > KERNELS / 4);
    clReleaseProgram(program);
    yk_summary_free(summary);
    free(source);
    free(run.events);
    stop_oclgrind();
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("soundness");
    tcase_add_loop_test(test_case(suite, "random"), no_claim_is_false, 0, 2 * (int)test_rounds());
    return suite;
}
