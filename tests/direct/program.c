/* Programs, their variants and their launches on one device. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include <yoke/interop.h>

#include "support/support.h"

static const char two_kernels[] =
    "typedef struct { float scale; int shift[40]; } rule;\n"
    "__kernel void add(__global int *data, int amount) {\n"
    "    data[get_global_id(1) * get_global_size(0) + get_global_id(0)] += amount; }\n"
    "__kernel __attribute__((reqd_work_group_size(8, 1, 1)))\n"
    "void reverse(__global int *data, __local int *scratch, __constant float *unused, const rule how) {\n"
    "    __local int own[8];\n"
    "    own[get_local_id(0)] = scratch[get_local_id(0)] = data[get_global_id(0)];\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    data[get_global_id(0)] = own[7 - get_local_id(0)] + scratch[0] * how.shift[39]; }\n"
    "#warning mind this\n";

typedef struct rule {
    float scale;
    int shift[40];
} rule;

typedef struct rig {
    yoke_device *device;
    yoke_program *program;
    yoke_function *add, *reverse;
    yoke_memory *memory;
} rig;

static rig set_up(yoke_manager *manager, size_t device)
{
    rig made = {.device = yoke_manager_device(manager, device)};
    assert_ok(yoke_program_create(made.device, two_kernels, NULL, &made.program));
    assert_ok(yoke_program_function(made.program, "add", &made.add));
    assert_ok(yoke_program_function(made.program, "reverse", &made.reverse));
    assert_ok(yoke_memory_create(made.device, 48 * sizeof(int), &made.memory));
    return made;
}

static void tear_down(rig *made)
{
    yoke_memory_destroy(made->memory);
    yoke_program_destroy(made->program);
}

START_TEST(kernels_of_one_program_run_in_order)
{
    yoke_manager *manager = test_manager(CPU_AND_OCLGRIND, NULL);
    for (size_t device = 0; device < yoke_manager_device_count(manager); device++) {
        rig on = set_up(manager, device);
        int data[48];
        for (int i = 0; i < 48; i++)
            data[i] = i;
        rule how = {.shift[39] = 100};
        yoke_arg memory = yoke_memory_arg(on.memory);
        yoke_arg adding[] = {memory, yoke_value(&(int){5}, sizeof(int))};
        yoke_arg reversing[] = {memory, yoke_local(32), memory, yoke_value(&how, sizeof how)};
        assert_ok(yoke_memory_write(on.memory, 0, sizeof data, data));
        assert_ok(yoke_launch(on.add, 2, (size_t[]){3, 2}, (size_t[]){4, 2}, adding, 2));
        assert_ok(yoke_launch(on.add, 2, (size_t[]){3, 0}, (size_t[]){4, 2}, adding, 2));
        assert_ok(yoke_launch(on.reverse, 1, &(size_t){6}, &(size_t){8}, reversing, 4));
        assert_ok(yoke_device_synchronize(on.device));
        assert_ok(
            YOKE_CL_CHECK(clEnqueueReadBuffer(yoke_device_queue(on.device), yoke_memory_handle(on.memory),
                                              CL_TRUE, 0, sizeof data, data, 0, NULL, NULL)));
        for (int i = 0; i < 48; i++)
            ck_assert_int_eq(data[i], (i ^ 7) + 5 + 100 * (i / 8 * 8 + 5));
        tear_down(&on);
    }
    yoke_manager_destroy(manager);
}
END_TEST

static void check_parameter(const yoke_function *function, size_t index, yoke_parameter expected)
{
    yoke_parameter got;
    assert_ok(yoke_function_get_parameter(function, index, &got));
    ck_assert_str_eq(got.name, expected.name);
    ck_assert_str_eq(got.type, expected.type);
    ck_assert_str_eq(got.space, expected.space);
    /* NVIDIA does not tell the size of a struct, and checks it at the launch. */
    ck_assert(got.size == expected.size || (got.size == 0 && test_is_native()));
    ck_assert(expected.size || got.is_const == expected.is_const);
}

START_TEST(reports_are_the_same_from_the_cache)
{
    char *cache = test_path("cache");
    setenv("YOKE_CACHE_DIR", cache, 1);
    free(cache);
    yoke_manager *manager = test_manager(CPU_AND_OCLGRIND, "\"KERNELS\": {\"add\": {\"LOCAL_SIZE\": 24}}");
    for (size_t round = 0; round < 2 * yoke_manager_device_count(manager); round++) {
        rig on = set_up(manager, round / 2);
        ck_assert_uint_eq(yoke_program_kernel_count(on.program), 2);
        ck_assert_ptr_nonnull(strstr(two_kernels, yoke_program_kernel_name(on.program, 1)));
        ck_assert_ptr_null(yoke_program_kernel_name(on.program, 2));
        /* Other drivers' own caches may drop the log, and PoCL 5 reports no local memory. */
        bool tells_all = strstr(yoke_device_name(on.device), "Oclgrind");
        ck_assert(strstr(yoke_program_log(on.program), "mind this") || !tells_all);
        yoke_function_report report;
        assert_ok(yoke_function_get_report(on.reverse, &report));
        ck_assert(report.parameter_count == 4 && report.required_group[0] == 8);
        ck_assert(report.local_memory >= 32 || (report.local_memory == 0 && !tells_all));
        ck_assert(report.max_group_items >= 8 && report.group_multiple >= 1);
        check_parameter(on.reverse, 0, (yoke_parameter){"data", "int*", "global", false, 0});
        check_parameter(on.reverse, 1, (yoke_parameter){"scratch", "int*", "local", false, 0});
        check_parameter(on.reverse, 2, (yoke_parameter){"unused", "float*", "constant", true, 0});
        check_parameter(on.reverse, 3, (yoke_parameter){"how", "rule", "private", true, sizeof(rule)});
        ck_assert_uint_eq(yoke_function_good_block(on.reverse, 1000000), 8);
        ck_assert_uint_eq(yoke_function_good_block(on.add, 1000000), 24);
        tear_down(&on);
    }
    yoke_manager_destroy(manager);
}
END_TEST

static yoke_status launch_add(const rig *on, size_t grid, size_t block, yoke_arg first, size_t value_size)
{
    yoke_arg args[] = {first, yoke_value(&(int64_t){1}, value_size)};
    return yoke_launch(on->add, 1, &grid, &block, args, 2);
}

START_TEST(wrong_launches_are_refused)
{
    yoke_manager *manager = test_manager(ONE_CPU, NULL);
    yoke_manager *other = test_manager(ONE_CPU, NULL);
    rig on = set_up(manager, 0);
    rig elsewhere = set_up(other, 0);
    yoke_buffer *buffer = NULL;
    assert_ok(yoke_cloned_create(manager, 1, 4, &buffer));
    yoke_arg memory = yoke_memory_arg(on.memory);
    assert_fails(launch_add(&on, 1, 1, memory, 8), YOKE_ERROR_ARGUMENT, "argument 1 (amount)");
    assert_fails(launch_add(&on, 1, 1, yoke_memory_arg(elsewhere.memory), 4), YOKE_ERROR_ARGUMENT,
                 "another device");
    assert_fails(launch_add(&on, 1, 1, yoke_memory_arg(NULL), 4), YOKE_ERROR_ARGUMENT, "NULL");
    assert_fails(launch_add(&on, 1, 1, yoke_in(buffer), 4), YOKE_ERROR_ARGUMENT, "yoke_run");
    assert_fails(launch_add(&on, 1, 0, memory, 4), YOKE_ERROR_ARGUMENT, "block is 0");
    assert_fails(launch_add(&on, 1, 1 << 20, memory, 4), YOKE_ERROR_ARGUMENT, "over the limit");
    assert_fails(launch_add(&on, SIZE_MAX / 2, 4, memory, 4), YOKE_ERROR_ARGUMENT, "over the limit");
    assert_fails(yoke_launch(on.reverse, 1, &(size_t){1}, &(size_t){4}, NULL, 0), YOKE_ERROR_ARGUMENT,
                 "8 x 1 x 1");
    assert_fails(yoke_launch(on.add, 4, &(size_t){1}, &(size_t){4}, NULL, 0), YOKE_ERROR_ARGUMENT,
                 "dimensions");
    assert_fails(yoke_program_function(on.program, "ad", &(yoke_function *){NULL}), YOKE_ERROR_ARGUMENT,
                 "\"add\"");
    assert_fails(yoke_program_create(on.device, "oops", NULL, &(yoke_program *){NULL}), YOKE_ERROR_BUILD,
                 "oops");
    assert_fails(YOKE_CL_CHECK(CL_INVALID_VALUE), YOKE_ERROR_DEVICE, "program.c:");
    ck_assert_str_eq(yoke_cl_error_name(CL_OUT_OF_RESOURCES), "CL_OUT_OF_RESOURCES");
    yoke_buffer_destroy(buffer);
    yoke_manager_destroy(manager);
    yoke_manager_destroy(other);
    tear_down(&on);
    tear_down(&elsewhere);
}
END_TEST

typedef struct adder {
    yoke_function *add;
    yoke_memory *memory;
    int amount;
    bool failed;
} adder;

static void *add_often(void *context)
{
    adder *work = context;
    yoke_arg args[] = {yoke_memory_arg(work->memory), yoke_value(&work->amount, sizeof(int))};
    for (int i = 0; i < 300; i++)
        work->failed |= yoke_launch(work->add, 1, &(size_t){1}, &(size_t){1}, args, 2) != YOKE_OK;
    return NULL;
}

START_TEST(threads_share_a_function)
{
    yoke_manager *manager = test_manager(ONE_CPU, NULL);
    rig on = set_up(manager, 0);
    adder work[4];
    pthread_t threads[4];
    for (int i = 0; i < 4; i++) {
        work[i] = (adder){.add = on.add, .amount = i + 1};
        assert_ok(yoke_memory_create(on.device, sizeof(int), &work[i].memory));
    }
    for (int i = 0; i < 4; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, add_often, &work[i]), 0);
    for (int i = 0; i < 4; i++) {
        int sum = 0;
        pthread_join(threads[i], NULL);
        assert_ok(yoke_memory_read(work[i].memory, 0, sizeof sum, &sum));
        ck_assert(!work[i].failed && sum == 300 * (i + 1));
        yoke_memory_destroy(work[i].memory);
    }
    tear_down(&on);
    yoke_manager_destroy(manager);
}
END_TEST

static int64_t result_of(yoke_device *device, yoke_program *program)
{
    int64_t result = 0;
    yoke_function *function = NULL;
    yoke_memory *memory = NULL;
    assert_ok(yoke_program_function(program, "k", &function));
    assert_ok(yoke_memory_create(device, sizeof result, &memory));
    yoke_arg arg = yoke_memory_arg(memory);
    assert_ok(yoke_launch(function, 1, &(size_t){1}, &(size_t){1}, &arg, 1));
    assert_ok(yoke_memory_read(memory, 0, sizeof result, &result));
    yoke_memory_destroy(memory);
    return result;
}

START_TEST(variants_are_built_once_for_their_macros)
{
    yoke_manager *manager = test_manager(ONLY_OCLGRIND, NULL);
    yoke_device *device = yoke_manager_device(manager, 0);
    yoke_variants *variants = NULL;
    assert_ok(yoke_variants_create(
        device,
        "#include <yoke/real.h>\n__kernel void k(__global long *out) { *out = STATES + (long)sizeof(real); }",
        "-Werror", &variants));
    yoke_program *first = NULL;
    yoke_program *again = NULL;
    yoke_program *other = NULL;
    assert_ok(
        yoke_variants_get(variants, (yoke_define[]){{"STATES", 60}, {"YOKE_PRECISION", 32}}, 2, &first));
    assert_ok(yoke_variants_get(variants, &(yoke_define){"STATES", INT64_MIN}, 1, &other));
    assert_ok(
        yoke_variants_get(variants, (yoke_define[]){{"YOKE_PRECISION", 32}, {"STATES", 60}}, 2, &again));
    ck_assert(first == again && yoke_program_handle(first) != yoke_program_handle(other));
    yoke_program_destroy(again); /* it is only lent */
    ck_assert_int_eq(result_of(device, first), 64);
    ck_assert_int_eq(result_of(device, other), INT64_MIN + 8);
    assert_fails(yoke_variants_get(variants, NULL, 0, &other), YOKE_ERROR_BUILD, "STATES");
    assert_fails(yoke_variants_get(variants, &(yoke_define){"A 1\n#error", 1}, 1, &other),
                 YOKE_ERROR_ARGUMENT, "name");
    assert_fails(yoke_variants_get(variants, (yoke_define[]){{"A", 1}, {"A", 2}}, 2, &other),
                 YOKE_ERROR_ARGUMENT, "twice");
    yoke_manager_destroy(manager);
    yoke_variants_destroy(variants);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("direct programs");
    TCase *all = test_case(suite, "programs");
    tcase_add_test(all, kernels_of_one_program_run_in_order);
    tcase_add_test(all, reports_are_the_same_from_the_cache);
    tcase_add_test(all, wrong_launches_are_refused);
    tcase_add_test(all, threads_share_a_function);
    tcase_add_test(all, variants_are_built_once_for_their_macros);
    return suite;
}
