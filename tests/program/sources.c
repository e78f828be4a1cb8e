/* Odd sources give raw OpenCL's result, split over two devices of which neither holds a buffer whole. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include <yoke/interop.h>

#include "program/kernel.h"
#include "support/support.h"

enum {
    GROUP = 8,
    ITEMS = 4000,
    BYTES = ITEMS * sizeof(cl_uint)
};

typedef struct example {
    const char *source, *options;
    size_t value_size; /* of a third argument */
} example;

static const cl_uint value[4] = {3, 5, 7, 11};
static yoke_manager *manager;
static atomic_size_t builds, failed_builds;

static void count_builds(const char *line, void *context)
{
    (void)context;
    builds += strstr(line, " built in ") || strstr(line, "loaded from the cache");
    failed_builds += strstr(line, "failed to build") != NULL;
}

static void start_with(const char *device_keys)
{
    test_enter_folder();
    free(test_file("nine.h", "#define NINE 9\n"));
    builds = failed_builds = 0;
    manager = test_manager(CPU_AND_OCLGRIND, device_keys);
    manager->logger.topics |= YK_LOG_BUILD;
    yoke_manager_set_log(manager, count_builds, NULL);
    test_split_evenly(manager);
}

static void fill(cl_uint *in)
{
    for (cl_uint i = 0; i < ITEMS; i++)
        in[i] = i * 2654435761U;
}

static void run_raw(const example *given, size_t items, size_t group, cl_uint *out)
{
    cl_uint in[ITEMS];
    char options[256];
    fill(in);
    snprintf(options, sizeof options, "-w -I . %s", given->options ? given->options : "");
    cl_device_id device = yoke_device_id(yoke_manager_device(manager, 0));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, (const char *[]){given->source}, NULL, NULL);
    ck_assert_int_eq(clBuildProgram(program, 1, &device, options, NULL, NULL), CL_SUCCESS);
    cl_kernel kernel = clCreateKernel(program, "k", NULL);
    cl_mem buffers[] = {clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, BYTES, out, NULL),
                        clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, BYTES, in, NULL)};
    cl_int code = clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffers[0]);
    code |= clSetKernelArg(kernel, 1, sizeof(cl_mem), &buffers[1]);
    if (given->value_size)
        code |= clSetKernelArg(kernel, 2, given->value_size, value);
    code |= clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, group ? &group : NULL, 0, NULL, NULL);
    code |= clEnqueueReadBuffer(queue, buffers[0], CL_TRUE, 0, BYTES, out, 0, NULL, NULL);
    ck_assert_int_eq(code, CL_SUCCESS);
    clReleaseMemObject(buffers[0]);
    clReleaseMemObject(buffers[1]);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}

/* Returns the number of devices that took part. */
static size_t run_on_yoke(const example *given, size_t items, size_t group, cl_uint *out)
{
    cl_uint in[ITEMS];
    yoke_kernel *kernel = NULL;
    yoke_buffer *buffers[2] = {NULL};
    fill(in);
    assert_ok(yoke_kernel_create(manager, given->source, "k", given->options, &kernel));
    for (size_t i = 0; i < 2; i++)
        assert_ok(yoke_stretched_create(manager, ITEMS, sizeof *in, &buffers[i]));
    assert_ok(yoke_buffer_write(buffers[1], 0, ITEMS, in));
    yoke_range range = {.size = {items}, .group = {group}};
    yoke_arg args[] = {yoke_buffer_arg(buffers[0]), yoke_buffer_arg(buffers[1]), yoke_value(value, 1)};
    if (given->value_size)
        assert_fails(yoke_run_range(kernel, &range, args, 3), YOKE_ERROR_ARGUMENT, "expected a value of");
    args[2].size = given->value_size;
    assert_ok(yoke_run_range(kernel, &range, args, given->value_size ? 3 : 2));
    assert_ok(yoke_buffer_read(buffers[0], 0, ITEMS, out));
    size_t busy = 0;
    for (size_t i = 0; i < yoke_manager_device_count(manager); i++) {
        yoke_kernel_stats stats;
        assert_ok(yoke_kernel_get_stats(kernel, i, &stats));
        busy += stats.items > 0;
    }
    yoke_buffer_destroy(buffers[0]);
    yoke_buffer_destroy(buffers[1]);
    yoke_kernel_destroy(kernel);
    return busy;
}

/* Raw OpenCL runs `reference`. */
static size_t compare(const example *given, const example *reference, size_t items, size_t group)
{
    cl_uint expected[ITEMS] = {0};
    cl_uint got[ITEMS] = {0};
    run_raw(reference, items, group, expected);
    fflush(stderr);
    free(test_file("stderr", "")); /* what raw OpenCL prints does not count */
    size_t busy = run_on_yoke(given, items, group, got);
    for (size_t i = 0; i < ITEMS; i++)
        if (got[i] != expected[i])
            ck_abort_msg("item %zu is %u, not %u, for:\n%s", i, got[i], expected[i], given->source);
    ck_assert_uint_eq(failed_builds, 0);
    return busy;
}

#define BUFFERS "global uint *to, global const uint *from"
#define SETS(value) "{ size_t n = get_global_id(0); to[n] = from[n] + " value "; }\n"
#define KERNEL(value) "kernel void k(" BUFFERS ")" SETS(value)

/* Each group rotates its items through local memory. */
#define ROTATION(to, value)                                                                                  \
    "local uint ring[8]; size_t n = get_global_id(0); ring[n % 8] = from[n]; "                               \
    "barrier(CLK_LOCAL_MEM_FENCE);" to "[n] = ring[(n + 3) % 8] ^ get_group_id(0) ^ " value ";"
#define ROTATES(value) "{" ROTATION("to", value) "}\n"

static const example odd[] = {
    /* Types that cannot be spelled after the kernel. */
    {"kernel void k(" BUFFERS ", struct { uint x, y, z; } point)" SETS("point.z"), NULL, 12},
    {"kernel void k(" BUFFERS ", union both { uint x; uint2 y; } u)" SETS("u.y.y"), NULL, 8},
    {"typedef ushort step_t;\nkernel void k(" BUFFERS
     ", step_t by)" SETS("by") "#define step_t float\n#define k j",
     NULL, 2},
    /* The work-item functions are handled as macros, or defined. */
    {"#ifdef get_num_groups\n#define SEEN 1\n#else\n#define SEEN 2\n#endif\n" KERNEL(
         "SEEN * get_num_groups(0)"),
     NULL, 0},
    {"#undef get_global_size\n#undef get_group_id\n" KERNEL("get_global_size(0) * get_group_id(0)"), NULL, 0},
    {"#define get_group_id(d) (get_group_id(d) * 3)\n" KERNEL("get_group_id(0)"), "-Werror", 0},
    {"size_t get_global_linear_id(void) { return 5 * get_group_id(0); }\n" KERNEL("get_global_linear_id()"),
     "-cl-std=CL1.2", 0},
    {"#define ASK(what) get_##what(0)\n" KERNEL("ASK(group_id) + WHOLE(0)"), "-DWHOLE=get_global_size", 0},
    /* PoCL has macros for the built-in functions. */
    {"#ifndef min\n#define min(a, b) ((a) < (b) ? (a) : (b))\n#endif\n#ifdef as_uint\n#endif\n" KERNEL(
         "min(as_uint(1.0f), from[n])"),
     NULL, 0},
    /* Kernels with local variables, which are edited. */
    {"kernel void k(" BUFFERS ")" ROTATES("(sizeof __func__ * 256 + __func__[0] + __LINE__)"), NULL, 0},
    {"kernel void k(global uint *const length, global const uint *from) {" ROTATION("length", "0") "}", NULL,
     0},
    {"#ifndef ABSENT\nkernel void k(" BUFFERS
     ")\n#else\nkernel void k(global int *to)\n#endif\n" ROTATES("1"),
     NULL, 0},
    {"kernel void ((k))(" BUFFERS ");\nkernel void (k)(" BUFFERS ")" ROTATES("2"), NULL, 0},
    {"kernel void k(" BUFFERS
     ") {\n#pragma OPENCL FP_CONTRACT OFF\n#pragma unroll\nfor (int j = 0; j < 2; j++);\n" ROTATION(
         "to", "__LINE__") "}",
     NULL, 0},
    /* Only another kernel has them, and a third calls this one. */
    {"kernel void first(" BUFFERS ")" ROTATES("0") KERNEL("4") "kernel void last(" BUFFERS
                                                               ") { k(to, from); }",
     NULL, 0},
    /* Includes that depend on macros. */
    {"#define NAME \"nine.h\"\n#include NAME\n" KERNEL("NINE"), NULL, 0},
    {"#if __OPENCL_VERSION__ >= 100\n#include \"nine.h\"\n#else\n#include <stdint.h>\n#endif\n" KERNEL(
         "NINE"),
     NULL, 0},
};

START_TEST(an_odd_source_is_split_and_gives_the_drivers_result)
{
    start_with("\"IN_PLACE\": false, \"MEMORY_BUDGET\": 15000");
    ck_assert_ptr_nonnull(freopen("stderr", "a", stderr));
    ck_assert_uint_eq(compare(&odd[_i], &odd[_i], ITEMS, GROUP), yoke_manager_device_count(manager));
    yoke_manager_destroy(manager);
    struct stat printed;
    fflush(stderr);
    ck_assert(stat("stderr", &printed) == 0 && printed.st_size == 0);
}
END_TEST

/* Yoke's macros would change this, and no group that Yoke likes divides the range. */
#define FRAGILE                                                                                              \
    "#include \"nine.h\"\n#undef get_global_size\n" KERNEL("NINE * get_global_size(0) + sizeof(real)")

START_TEST(without_clang_the_source_runs_as_given)
{
    static const char *const helpers[] = {"/no/such/helper", "/bin/false", "/bin/cat", ""};
    example given = {"#include <yoke/real.h>\n" FRAGILE, "-DYOKE_PRECISION=32", 0};
    if (!helpers[_i][0]) /* only clang refuses this one */
        given.source = "#ifdef YOKE_ANALYSIS\nnot C\n#endif\n#include <yoke/real.h>\n" FRAGILE;
    start_with(SEPARATE);
    setenv("YOKE_ANALYZER", helpers[_i], 1);
    ck_assert_uint_eq(compare(&given, &(example){FRAGILE, "-Dreal=float", 0}, 3989, 0), 1);
    ck_assert_uint_eq(builds, yoke_manager_device_count(manager));
    yoke_manager_destroy(manager);
}
END_TEST

enum {
    HEADERS = 4
};

static void write_random_lines(FILE *file, size_t level, uint64_t *seed)
{
    for (size_t left = 2 + test_random(seed) % 3; left; left--) {
        size_t next = level + 1 + test_random(seed) % 2;
        unsigned flag = (unsigned)(test_random(seed) % 3);
        switch (next > HEADERS ? 4 + test_random(seed) % 2 : test_random(seed) % 6) {
        case 0:
            fprintf(file, "#ifdef F%u\n#include \"%zu.h\"\n#else\nMIX(1)\n#endif\n", flag, next);
            break;
        case 1:
            fprintf(file, "#undef H\n#define H <%zu.h>\n# include \\\n H /* a\nb */\n", next);
            break;
        case 2:
        case 3:
            fprintf(file, "#include \"%zu.h\" // #include \"absent.h\"\r\n", next);
            break;
        case 4:
            fprintf(file, "#undef F%u\n#define F%u\n", flag, (flag + 1) % 3);
            break;
        default:
            break;
        }
        fprintf(file, "MIX(__LINE__ + 100 * %zu)\n", level);
    }
}

static void write_random_headers(uint64_t *seed)
{
    for (size_t level = 1; level <= HEADERS; level++) {
        char name[16];
        snprintf(name, sizeof name, "%zu.h", level);
        FILE *file = fopen(name, "w");
        ck_assert_ptr_nonnull(file);
        uint64_t guard = test_random(seed) % 3;
        if (guard == 1)
            fprintf(file, "#ifndef GUARD%zu\n#define GUARD%zu\n", level, level);
        fputs(guard == 2 ? "#pragma once\n" : "", file);
        write_random_lines(file, level, seed);
        fputs(guard == 1 ? "#endif" : "", file);
        ck_assert_int_eq(fclose(file), 0);
    }
}

/* The result depends on which lines are compiled, on their order and on their numbers. */
START_TEST(random_includes_are_those_of_the_driver)
{
    static const example given = {"#define MIX(x) h = h * 31 + (x);\nkernel void k(" BUFFERS
                                  ") { uint h = 0;\n"
                                  "#include \"1.h\"\n#include \"2.h\"\nto[0] = h + __LINE__; }",
                                  NULL, 0};
    test_enter_folder();
    setenv("YOKE_CACHE_DIR", "cache", 1);
    manager = test_manager(ONLY_OCLGRIND, NULL);
    for (uint64_t seed = 1, round = 0; round < 12; round++) {
        write_random_headers(&seed);
        compare(&given, &given, 1, 1);
    }
    yoke_manager_destroy(manager);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("sources");
    if (test_is_native())
        return suite;
    tcase_add_loop_test(test_case_on(suite, "odd", CPU_AND_OCLGRIND),
                        an_odd_source_is_split_and_gives_the_drivers_result, 0, test_count(4, COUNT_OF(odd)));
    tcase_add_loop_test(test_case_on(suite, "safe", CPU_AND_OCLGRIND), without_clang_the_source_runs_as_given,
                        0, 4);
    add_slow_test(test_case(suite, "random"), random_includes_are_those_of_the_driver);
    return suite;
}
