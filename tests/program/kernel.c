/* Creating kernels, and checking arguments against their signatures. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "program/pieces.h"

static yoke_status create(yoke_manager *manager, const char *source, const char *name, const char *options)
{
    yoke_kernel *kernel = NULL;
    yoke_status status = yoke_kernel_create(manager, source, name, options, &kernel);
    ck_assert((status == YOKE_OK) == (kernel != NULL));
    yoke_kernel_destroy(kernel);
    return status;
}

START_TEST(failures_name_their_cause)
{
    yoke_manager *manager = test_manager(CPU_AND_OCLGRIND, NULL);
    assert_fails(create(manager, "\n\n" WRITES("get_group_id(0) + missing"), "k", NULL), YOKE_ERROR_BUILD,
                 "missing");
    ck_assert_ptr_nonnull(strstr(yoke_last_error(), "source:3:"));
    bool names_device = false;
    for (size_t i = 0; i < yoke_manager_device_count(manager); i++)
        names_device |= strstr(yoke_last_error(), manager->devices[i].name) != NULL;
    ck_assert(names_device);
    assert_fails(create(manager, WRITES("1"), "K", NULL), YOKE_ERROR_ARGUMENT,
                 "no kernel \"K\"; it has \"k\"");
    assert_fails(create(manager, "", "k", NULL), YOKE_ERROR_ARGUMENT, "it has none");
    assert_fails(create(manager, WRITES("1"), "k", "-no-such-option"), YOKE_ERROR_BUILD, "-no-such-option");
    assert_fails(create(manager, "__kernel void k(__read_only image2d_t picture) {}", "k", NULL),
                 YOKE_ERROR_ARGUMENT, "argument 0 (picture)");
    assert_fails(create(manager, "__kernel void k(int n, sampler_t how) {}", "k", NULL), YOKE_ERROR_ARGUMENT,
                 "argument 1 (how)");
    assert_fails(create(manager, NULL, "k", NULL), YOKE_ERROR_ARGUMENT, "source is NULL");
    assert_fails(create(manager, "", NULL, NULL), YOKE_ERROR_ARGUMENT, "name is NULL");
    assert_fails(create(NULL, "", "k", NULL), YOKE_ERROR_ARGUMENT, "manager is NULL");
    assert_fails(yoke_kernel_create_from_file(manager, "/no/such.cl", "k", NULL, &(yoke_kernel *){NULL}),
                 YOKE_ERROR_FILE, "/no/such.cl");
    yoke_manager_destroy(manager);
}
END_TEST

static void refuses(const yoke_kernel *kernel, const yoke_arg *good, size_t index, yoke_arg bad,
                    const char *words)
{
    yoke_arg args[8];
    memcpy(args, good, sizeof args);
    args[index] = bad;
    assert_fails(yk_kernel_check_args(kernel, args, COUNT_OF(args)), YOKE_ERROR_ARGUMENT, words);
}

START_TEST(arguments_are_checked)
{
    static const char source[] =
        "typedef float real; struct pair { char a; int b; };\n"
        "__kernel void k(__global int *const out, __global const int *in, __constant int *table,\n"
        "                __local int *scratch, unsigned long n, short3 v, real r, struct pair p) {}";
    yoke_manager *manager = test_manager(_i ? ONLY_OCLGRIND : ONE_CPU, NULL);
    yoke_kernel *kernel = NULL;
    yoke_buffer *buffer = NULL;
    assert_ok(yoke_kernel_create(manager, source, "k", NULL, &kernel));
    assert_ok(yoke_cloned_create(manager, 1, 4, &buffer));
    yoke_manager_destroy(manager);
    char bytes[16] = {0};
    yoke_arg eight = yoke_value(bytes, 8);
    yoke_arg four = yoke_value(bytes, 4);
    yoke_arg good[] = {
        yoke_out(buffer), yoke_in(buffer), yoke_in(buffer), yoke_local(4), eight, eight, four, eight};
    assert_ok(yk_kernel_check_args(kernel, good, 8));
    assert_fails(yk_kernel_check_args(kernel, good, 7), YOKE_ERROR_ARGUMENT, "expected 8 arguments, got 7");
    assert_fails(yk_kernel_check_args(kernel, NULL, 8), YOKE_ERROR_ARGUMENT, "NULL");
    refuses(kernel, good, 0, four,
            "kernel \"k\", argument 0 (out): expected a buffer, got a value of 4 bytes");
    refuses(kernel, good, 0, yoke_in(NULL), "the buffer is NULL");
    refuses(kernel, good, 0, (yoke_arg){0}, "not made by");
    refuses(kernel, good, 1, yoke_inout(buffer), "(in): an output is bound to a const pointer");
    refuses(kernel, good, 2, yoke_merge(buffer, YOKE_I32, YOKE_SUM), "const pointer");
    refuses(kernel, good, 3, yoke_in(buffer), "expected local memory, got a buffer");
    refuses(kernel, good, 3, yoke_local(0), "0 bytes");
    refuses(kernel, good, 4, four, "expected a value of 8 bytes");
    refuses(kernel, good, 4, yoke_value(NULL, 8), "NULL");
    refuses(kernel, good, 4, yoke_local(8), "got local memory");
    refuses(kernel, good, 5, yoke_value(bytes, 6), "expected a value of 8 bytes");
    refuses(kernel, good, 6, eight, "(r): expected a value of 4 bytes");
    refuses(kernel, good, 7, yoke_value(bytes, 5), "(p): expected a value of 8 bytes");
    yoke_buffer_destroy(buffer);
    yoke_kernel_destroy(kernel);
}
END_TEST

/* Which devices take the kernel, as bits. */
static unsigned takers(yoke_manager *manager, const char *source, const char *reason)
{
    yoke_kernel *kernel = NULL;
    unsigned bits = 0;
    assert_ok(yoke_kernel_create(manager, source, "k", NULL, &kernel));
    for (size_t i = 0; i < yoke_manager_device_count(manager); i++) {
        const char *exclusion = yoke_kernel_exclusion(kernel, i);
        bits |= exclusion ? 0 : 1U << i;
        ck_assert_msg(!exclusion || strstr(exclusion, reason), "%s", exclusion);
    }
    yoke_kernel_destroy(kernel);
    return bits;
}

START_TEST(a_device_without_fp64_is_left_out_of_kernels_that_need_it)
{
    yoke_manager *manager = test_manager(CPU_AND_OCLGRIND, NULL);
    size_t count = yoke_manager_device_count(manager);
    unsigned all = (1U << count) - 1;
    manager->devices[0].traits.fp64 = false;
    ck_assert_uint_eq(
        takers(manager, "#include <yoke/atomic.h>\n#if 0\ndouble x;\n#endif\n" WRITES("1 /* double */"), ""),
        all);
    if (count > 1) {
        ck_assert_uint_eq(takers(manager, WRITES("sizeof(double4)"), "lacks fp64"), all - 1);
        ck_assert_uint_eq(takers(manager, "#include <yoke/real.h>\n" WRITES("sizeof(real)"), "lacks fp64"),
                          all - 1);
        ck_assert_uint_eq(
            takers(manager,
                   "#ifdef YOKE_FP64\n#define T double\n#else\n#define T float\n#endif\n" WRITES("sizeof(T)"),
                   "lacks fp64"),
            all - 1);
        assert_fails(create(manager, WRITES("sizeof(double) + missing"), "k", NULL), YOKE_ERROR_BUILD,
                     "missing");
    }
    for (size_t i = 0; i < count; i++)
        manager->devices[i].traits.fp64 = false;
    assert_ok(create(manager, "#include <yoke/group.h>\n#include <yoke/polynomial.h>\n" WRITES("1"), "k",
                     "-DYOKE_PRECISION=32"));
    assert_fails(create(manager,
                        "#include <yoke/polynomial.h>\n" WRITES("yoke_polynomial_count_roots(0, 0, 0, 1)"),
                        "k", "-DYOKE_PRECISION=32"),
                 YOKE_ERROR_BUILD, "lacks fp64");
    assert_fails(create(manager, WRITES("sizeof(double)"), "k", NULL), YOKE_ERROR_BUILD, "lacks fp64");
    yoke_manager_destroy(manager);
}
END_TEST

START_TEST(a_device_that_differs_is_left_out)
{
    static const char *const sources[][2] = {
        {"#ifdef YOKE_CPU\n#error not here\n#endif\n" WRITES("1"), "not here"},
        {"#ifdef YOKE_CPU\n__kernel void k(int n) {}\n#else\n__kernel void k(long n) {}\n#endif",
         "other arguments"},
        {"#ifdef YOKE_CPU\n__attribute__((reqd_work_group_size(2, 1, 1)))\n#endif\n" WRITES("1"),
         "work-group size"}};
    yoke_manager *manager = test_manager(CPU_AND_OCLGRIND, NULL);
    unsigned cpus = 0;
    unsigned others = 0;
    for (size_t i = 0; i < yoke_manager_device_count(manager); i++)
        *(manager->devices[i].traits.cpu ? &cpus : &others) |= 1U << i;
    for (size_t i = !others; i < COUNT_OF(sources); i++) {
        unsigned bits = takers(manager, sources[i][0], sources[i][1]);
        ck_assert(bits && (bits == cpus || bits == others));
    }
    yoke_manager_destroy(manager);
}
END_TEST

START_TEST(the_config_reaches_every_build)
{
    test_use_machine(ONE_CPU);
    char text[512];
    snprintf(text, sizeof text,
             "{\"INTERNAL_PRECISION\": \"float\", \"PLATFORMS\": {\"*\": {\"DEVICES\": {\"*\": {%s"
             "\"KERNELS\": {\"k\": {\"LOCAL_SIZE\": 8, \"DEFINES\": {\"TENS\": 30},"
             "\"OPTIMIZATION_FLAGS\": \"-DHUNDREDS=200\"}}}}}}}",
             test_is_native() || yk_core_count() < 2 ? "" : "\"SUB_DEVICES\": 2, ");
    char *path = test_file("config.json", text);
    yoke_manager *manager = NULL;
    assert_ok(yoke_manager_create(path, &manager));
    free(path);
    ck_assert_int_eq(yoke_manager_precision(manager), YOKE_F32);
    for (int again = 0; again < 2; again++) {
        yoke_kernel *kernel = NULL;
        assert_ok(yoke_kernel_create(manager,
                                     "#include <yoke/real.h>\n" WRITES("HUNDREDS + TENS + sizeof(real)"), "k",
                                     NULL, &kernel));
        for (size_t i = 0; i < yoke_manager_device_count(manager); i++) {
            ck_assert_int_eq(result_on(kernel, i, false), 234);
            ck_assert_int_eq(result_on(kernel, i, true), 234);
            yoke_range range = {.dimensions = 1, .size = {100000, 1, 1}};
            ck_assert_uint_eq(yk_launch_granule(kernel, &manager->devices[i], &range), 8);
        }
        yoke_kernel_destroy(kernel);
    }
    yoke_manager_destroy(manager);
}
END_TEST

START_TEST(an_internal_kernel_is_built_where_it_is_launched)
{
    static const char source[] = "#ifdef YOKE_CPU\n#error not here\n#endif\n" WRITES("7");
    yoke_manager *manager = test_manager(CPU_AND_OCLGRIND, NULL);
    yoke_device *first = NULL;
    for (size_t i = 0; i < yoke_manager_device_count(manager); i++)
        first = manager->devices[i].traits.cpu ? first : &manager->devices[i];
    yoke_kernel *kernel = NULL;
    ck_assert_int_eq(yk_kernel_create_internal(manager, source, "k", NULL, first, &kernel),
                     first ? YOKE_OK : YOKE_ERROR_BUILD);
    for (size_t i = 0; kernel && i < yoke_manager_device_count(manager); i++) {
        int result = 0;
        piece work = {{.dimensions = 1, .size = {1, 1, 1}}, {0, 1}, &result, sizeof result, .origin = 0};
        bool cpu = manager->devices[i].traits.cpu;
        ck_assert_ptr_null(yoke_kernel_exclusion(kernel, i));
        ck_assert_int_eq(launch_piece(kernel, i, &work, NULL), cpu ? YOKE_ERROR_BUILD : YOKE_OK);
        ck_assert(cpu ? strstr(yoke_kernel_exclusion(kernel, i), "not here") != NULL : result == 7);
    }
    yoke_kernel_destroy(kernel);
    yoke_manager_destroy(manager);
}
END_TEST

static void count_builds(const char *line, void *count)
{
    *(atomic_size_t *)count += strstr(line, "\"program\" ") != NULL;
}

START_TEST(a_module_is_built_once_for_all_its_kernels)
{
    static const char source[] = WRITES("1") "\n#warning a word\n"
                                             "__kernel void two(__global volatile int *out) { *out = 2; }\n"
                                             "__kernel void draws(__read_only image2d_t picture) {}";
    yoke_manager *manager = test_manager(CPU_AND_OCLGRIND, NULL);
    atomic_size_t builds = 0;
    manager->logger.topics |= YK_LOG_BUILD;
    yoke_manager_set_log(manager, count_builds, &builds);
    yk_module *module = NULL;
    yoke_kernel *kernels[3] = {NULL};
    const yk_signature *two = NULL;
    assert_ok(yk_module_create(manager, source, NULL, &module));
    ck_assert_ptr_nonnull(strstr(yk_module_log(module), "a word"));
    ck_assert_uint_eq(yk_module_catalogue(module)->count, 3);
    assert_ok(yk_catalogue_find(yk_module_catalogue(module), "two", &two));
    ck_assert(two->parameters[0].is_volatile);
    assert_ok(yk_kernel_create_in(module, "k", &kernels[0]));
    assert_ok(yk_kernel_create_in(module, "two", &kernels[1]));
    assert_fails(yk_kernel_create_in(module, "draws", &kernels[2]), YOKE_ERROR_ARGUMENT, "(picture)");
    yk_module_release(module);
    for (size_t i = 0; i < yoke_manager_device_count(manager); i++)
        ck_assert(result_on(kernels[0], i, false) == 1 && result_on(kernels[1], i, false) == 2);
    ck_assert_uint_eq(builds, yoke_manager_device_count(manager));
    yoke_manager_destroy(manager);
    yoke_kernel_destroy(kernels[0]);
    yoke_kernel_destroy(kernels[1]);
}
END_TEST

START_TEST(a_module_that_fails_has_its_log)
{
    yoke_manager *manager = test_manager(ONE_CPU, NULL);
    yk_module *module = NULL;
    assert_fails(yk_module_create(manager, WRITES("missing"), NULL, &module), YOKE_ERROR_BUILD, "missing");
    ck_assert(strstr(yk_module_log(module), "source:1:") && !yk_module_has_bad_options(module));
    yk_module_release(module);
    assert_fails(yk_module_create(manager, "", "-no-such-option", &module), YOKE_ERROR_BUILD, "-no-such");
    ck_assert(yk_module_has_bad_options(module));
    yk_module_release(module);
    assert_ok(yk_module_create(manager, "int no_kernel(void) { return 1; }", NULL, &module));
    ck_assert_uint_eq(yk_module_catalogue(module)->count, 0);
    yk_module_release(module);
    yoke_manager_destroy(manager);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("kernel");
    TCase *all = test_case(suite, "kernel");
    tcase_add_test(all, failures_name_their_cause);
    tcase_add_loop_test(all, arguments_are_checked, 0, 2);
    add_slow_test(all, a_device_without_fp64_is_left_out_of_kernels_that_need_it);
    tcase_add_test(all, a_device_that_differs_is_left_out);
    tcase_add_test(all, the_config_reaches_every_build);
    tcase_add_test(all, an_internal_kernel_is_built_where_it_is_launched);
    tcase_add_test(all, a_module_is_built_once_for_all_its_kernels);
    tcase_add_test(all, a_module_that_fails_has_its_log);
    return suite;
}
