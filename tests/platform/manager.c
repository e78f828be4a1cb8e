/* Managers, platform wrappers and devices, on real drivers. */
#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <yoke/opencl.h>

#include "platform/manager.h"
#include "platform/settings.h"
#include "support/support.h"

static yoke_status try_manager(const char *text, yoke_manager **out)
{
    char *path = test_file("config.json", text);
    yoke_status status = yoke_manager_create(path, out);
    free(path);
    return status;
}

static yoke_manager *manager_of(test_machine machine, const char *text)
{
    test_use_machine(machine);
    yoke_manager *manager = NULL;
    assert_ok(try_manager(text, &manager));
    return manager;
}

/* Fills a buffer through the queue and reads it back. */
static void assert_queue_works(cl_context context, cl_command_queue queue)
{
    cl_int error = CL_SUCCESS, sent = 42, got[4] = {0};
    cl_mem memory = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof got, NULL, &error);
    ck_assert_int_eq(error, CL_SUCCESS);
    ck_assert_int_eq(clEnqueueFillBuffer(queue, memory, &sent, sizeof sent, 0, sizeof got, 0, NULL, NULL), 0);
    ck_assert_int_eq(clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, sizeof got, got, 0, NULL, NULL), 0);
    ck_assert_int_eq(got[3], sent);
    clReleaseMemObject(memory);
}

static void assert_queues_profile(const yoke_platform *platform)
{
    ck_assert_uint_gt(yoke_platform_device_count(platform), 0);
    for (size_t i = 0; i < yoke_platform_device_count(platform); i++) {
        cl_command_queue_properties properties = 0;
        clGetCommandQueueInfo(yoke_platform_queue(platform, i), CL_QUEUE_PROPERTIES, sizeof properties,
                              &properties, NULL);
        ck_assert_uint_eq(properties, CL_QUEUE_PROFILING_ENABLE);
    }
}

static void collect(const char *message, void *context)
{
    fprintf(context, "%s\n", message);
}

START_TEST(each_platform_has_a_context_and_each_device_a_profiling_queue)
{
    yoke_manager *manager = test_manager(TWO_CPUS_AND_OCLGRIND, NULL);
    ck_assert_uint_eq(yoke_manager_device_count(manager), 3);
    ck_assert_uint_eq(yoke_manager_platform_count(manager), 2);
    for (size_t i = 0; i < 3; i++) {
        yoke_device *device = yoke_manager_device(manager, i);
        ck_assert_ptr_eq(yoke_device_context(device), yoke_platform_context(yoke_device_platform(device), 0));
        assert_queues_profile(yoke_device_platform(device));
        char name[256];
        clGetDeviceInfo(yoke_device_id(device), CL_DEVICE_NAME, sizeof name, name, NULL);
        ck_assert_ptr_nonnull(strstr(name, yoke_device_name(device)));
        assert_queue_works(yoke_device_context(device), yoke_device_queue(device));
    }
    ck_assert_ptr_null(yoke_manager_device(manager, 3));
    ck_assert_ptr_null(yoke_manager_platform(manager, 2));
    yoke_manager_destroy(manager);
}
END_TEST

START_TEST(traits_tell_the_drivers_apart)
{
    yoke_manager *manager = test_manager(CPU_AND_OCLGRIND, NULL);
    for (size_t i = 0; i < 2; i++) {
        const yk_traits *traits = &manager->devices[i].traits;
        bool simulator = strstr(manager->devices[i].name, "Oclgrind") != NULL;
        ck_assert(traits->serial == simulator && traits->cpu != simulator);
        ck_assert((traits->in_place_alignment == 0) == simulator);
        ck_assert(traits->fp64 && !traits->discrete && !traits->nvidia);
        ck_assert_uint_le(traits->max_allocation, traits->memory_budget);
        ck_assert(simulator ? traits->power == 1 : traits->power > 1000);
    }
    ck_assert_uint_ne(manager->devices[0].identity.low, manager->devices[1].identity.low);
    yoke_manager_destroy(manager);
}
END_TEST

START_TEST(device_keys_reach_the_traits)
{
    yoke_manager *manager = test_manager(TWO_SEPARATE, "\"MEMORY_BUDGET\": \"1.5 MiB\"");
    ck_assert_uint_eq(manager->devices[1].traits.in_place_alignment, 0);
    ck_assert_uint_eq(manager->devices[1].traits.memory_budget, 3 << 19);
    ck_assert_uint_eq(manager->devices[1].traits.max_allocation, 3 << 19);
    yoke_manager_destroy(manager);
}
END_TEST

START_TEST(a_retained_platform_outlives_its_manager)
{
    yoke_manager *manager = test_manager(TWO_CPUS, NULL);
    yoke_platform *platform = yoke_manager_platform(manager, 0);
    yoke_platform_retain(platform);
    yoke_manager_destroy(manager);
    ck_assert_str_eq(yoke_platform_name(platform), "Portable Computing Language");
    ck_assert_uint_eq(yoke_platform_device_count(platform), 2);
    ck_assert_ptr_null(yoke_platform_queue(platform, 2));
    assert_queue_works(yoke_platform_context(platform, 1), yoke_platform_queue(platform, 1));
    yoke_platform_release(platform);
}
END_TEST

START_TEST(contexts_can_be_separate)
{
    static const char *const texts[] = {"{\"CONTEXT_PER_DEVICE\": true}",
                                        "{\"PLATFORMS\": {\"Portable*\": {\"CONTEXT_PER_DEVICE\": true}}}"};
    yoke_manager *manager = manager_of(TWO_CPUS, texts[_i]);
    ck_assert_ptr_ne(manager->devices[0].context, manager->devices[1].context);
    assert_queue_works(manager->devices[1].context, manager->devices[1].queue);
    yoke_manager_destroy(manager);
}
END_TEST

START_TEST(a_cpu_is_cut_and_shares_its_weight_and_budget)
{
    setenv("POCL_MAX_PTHREAD_COUNT", "5", 1);
    yoke_manager *manager = test_manager(
        ONE_CPU, "\"SUB_DEVICES\": 2, \"FREE_CORES\": 1, \"WEIGHT\": 6, \"MEMORY_BUDGET\": \"2 MiB\"");
    ck_assert_uint_eq(manager->device_count, 2);
    for (size_t i = 0; i < 2; i++) {
        ck_assert_uint_eq(manager->devices[i].traits.compute_units, 2);
        ck_assert_uint_eq(manager->devices[i].traits.memory_budget, 1 << 20);
        ck_assert(manager->split_fixed && manager->split[i] == 3);
        assert_queue_works(manager->devices[i].context, manager->devices[i].queue);
    }
    yoke_manager_destroy(manager);
}
END_TEST

START_TEST(sub_devices_outlive_their_manager_and_are_made_once)
{
    setenv("POCL_MAX_PTHREAD_COUNT", "4", 1);
    yoke_manager *manager = test_manager(ONE_CPU, "\"SUB_DEVICES\": 2");
    const yoke_device first = manager->devices[1];
    clRetainCommandQueue(first.queue);
    yoke_manager_destroy(manager);
    cl_uint units = 0;
    ck_assert_int_eq(clGetDeviceInfo(first.id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL), 0);
    ck_assert_uint_eq(units, 2);
    assert_queue_works(first.context, first.queue);
    clReleaseCommandQueue(first.queue);
    for (size_t i = 0; i < 100; i++) {
        manager = test_manager(ONE_CPU, i % 2 ? "\"SUB_DEVICES\": 2" : "\"SUB_DEVICES\": [3, 1]");
        ck_assert_uint_eq(manager->devices[1].traits.compute_units, i % 2 + 1);
        ck_assert_int_eq(manager->devices[1].id == first.id, i % 2 == 1);
        yoke_manager_destroy(manager);
    }
}
END_TEST

START_TEST(processes_get_their_parts_with_cpus_dealt_last)
{
    static const struct {
        size_t part, parts, cpus, simulators;
    } cases[] = {{0, 1, 2, 1}, {0, 2, 1, 1}, {1, 2, 1, 0}, {0, 3, 0, 1},
                 {2, 3, 1, 0}, {3, 5, 0, 1}, {4, 5, 1, 0}};
    setenv("POCL_MAX_PTHREAD_COUNT", "2", 1);
    test_use_machine(CPU_AND_OCLGRIND);
    yoke_config *config = NULL;
    assert_ok(yoke_config_create(&config));
    assert_ok(yoke_config_set_int(config, &(yoke_section){"*", "*", NULL}, "SUB_DEVICES", 2));
    assert_fails(yoke_config_set_part(config, 2, 2), YOKE_ERROR_ARGUMENT, "no part 2 of 2");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        yoke_manager *manager = NULL;
        assert_ok(yoke_config_set_part(config, cases[i].part, cases[i].parts));
        assert_ok(yoke_manager_create_from_config(config, &manager));
        size_t cpus = 0;
        for (size_t j = 0; j < manager->device_count; j++)
            cpus += manager->devices[j].traits.cpu;
        ck_assert_uint_eq(cpus, cases[i].cpus);
        ck_assert_uint_eq(manager->device_count - cpus, cases[i].simulators);
        yoke_manager_destroy(manager);
    }
    yoke_config_destroy(config);
}
END_TEST

START_TEST(a_device_that_cannot_be_cut_stays_whole_and_says_so)
{
    yoke_manager *manager = test_manager(ONLY_OCLGRIND, "\"SUB_DEVICES\": 2");
    ck_assert_uint_eq(manager->device_count, 1);
    ck_assert_ptr_nonnull(strstr(yoke_manager_explain(manager), "cannot be cut"));
    yoke_manager_destroy(manager);
}
END_TEST

START_TEST(the_environment_selects_and_splits)
{
    test_use_machine(TWO_CPUS_AND_OCLGRIND);
    char *path =
        test_file("weights.json", "{\"PLATFORMS\": {\"*\": {\"DEVICES\": {\"*\": {\"WEIGHT\": 7}}}}}");
    setenv("YOKE_CONFIG", path, 1);
    setenv("YOKE_DEVICES", "cpu", 1);
    setenv("YOKE_CHECK", "1", 1);
    yoke_manager *manager = NULL;
    assert_ok(yoke_manager_create(NULL, &manager));
    ck_assert(manager->device_count == 2 && manager->check && manager->split_fixed && manager->split[1] == 7);
    yoke_manager_destroy(manager);
    setenv("YOKE_SPLIT", "3, 0.5", 1);
    assert_ok(yoke_manager_create(NULL, &manager));
    ck_assert(manager->split_fixed && manager->split[0] == 3 && manager->split[1] == 0.5);
    yoke_manager_destroy(manager);
    free(path);
}
END_TEST

static const struct {
    const char *name, *value;
    yoke_status status;
    const char *words;
} bad_variables[] = {
    {"YOKE_SPLIT", "1,2,3", YOKE_ERROR_CONFIG, "2 in all, got 3"},
    {"YOKE_SPLIT", "0,0", YOKE_ERROR_CONFIG, "YOKE_SPLIT: all weights are zero"},
    {"YOKE_SPLIT", "1,-1", YOKE_ERROR_CONFIG, "negative"},
    {"YOKE_SPLIT", "3:1", YOKE_ERROR_CONFIG, "weights such as 3,1"},
    {"YOKE_CHECK", "maybe", YOKE_ERROR_CONFIG, "YOKE_CHECK"},
    {"YOKE_CONFIG", "/no/such.json", YOKE_ERROR_FILE, "YOKE_CONFIG: cannot read config file /no/such.json"},
    {"YOKE_DEVICES", "gpu", YOKE_ERROR_NO_DEVICE, "\"Portable Computing Language\": left out: YOKE_DEVICES"},
};

START_TEST(a_bad_variable_is_named)
{
    test_use_machine(TWO_CPUS);
    setenv(bad_variables[_i].name, bad_variables[_i].value, 1);
    yoke_manager *manager = NULL;
    assert_fails(yoke_manager_create(NULL, &manager), bad_variables[_i].status, bad_variables[_i].words);
    ck_assert_ptr_null(manager);
}
END_TEST

START_TEST(without_a_driver_the_error_says_what_to_install)
{
    char *empty = test_path("empty");
    mkdir(empty, 0700);
    setenv("OCL_ICD_VENDORS", empty, 1);
    free(empty);
    yoke_manager *manager = NULL;
    assert_fails(yoke_manager_create(NULL, &manager), YOKE_ERROR_NO_DEVICE, "pocl-opencl-icd");
}
END_TEST

START_TEST(a_split_is_checked_before_it_is_set)
{
    yoke_manager *manager = test_manager(TWO_CPUS, NULL);
    ck_assert(!manager->split_fixed);
    assert_ok(yoke_manager_set_split(manager, (double[]){0, 2}, 2));
    assert_fails(yoke_manager_set_split(manager, (double[]){1}, 1), YOKE_ERROR_ARGUMENT, "2 in all");
    assert_fails(yoke_manager_set_split(manager, (double[]){NAN, 1}, 2), YOKE_ERROR_ARGUMENT, "finite");
    assert_fails(yoke_manager_set_split(manager, (double[]){0, 0}, 2), YOKE_ERROR_ARGUMENT, "zero");
    ck_assert(manager->split_fixed && manager->split[0] == 0 && manager->split[1] == 2);
    assert_ok(yoke_manager_set_split(manager, NULL, 0));
    ck_assert(!manager->split_fixed);
    yoke_manager_destroy(manager);
}
END_TEST

START_TEST(the_log_gets_the_selection_and_the_first_failure)
{
    test_use_machine(ONE_CPU);
    char log[2048] = "";
    FILE *stream = fmemopen(log, sizeof log, "w");
    yoke_config *config = NULL;
    yoke_manager *manager = NULL;
    assert_ok(yoke_config_create(&config));
    assert_ok(yoke_config_set_bool(config, NULL, _i ? "VERBOSE" : "OCL_MANAGER_VERBOSE", true));
    yoke_config_set_log(config, collect, stream);
    assert_ok(yoke_manager_create_from_config(config, &manager));
    yoke_config_destroy(config);
    ck_assert_ptr_null(yoke_device_failure(manager->devices));
    yk_error_set("it melted");
    yk_device_retire(manager->devices);
    yk_error_set("it is still molten");
    yk_device_retire(manager->devices);
    fclose(stream);
    ck_assert_str_eq(yoke_device_failure(manager->devices), "it melted");
    ck_assert(strstr(log, "selected") && strstr(log, "it melted") && !strstr(log, "molten"));
    yoke_manager_destroy(manager);
}
END_TEST

static void assert_settings(const yoke_device *device, const char *kernel, size_t local_size,
                            const char *options, const char *defines)
{
    yk_kernel_settings settings;
    assert_ok(yk_kernel_settings_get(device, kernel, &settings));
    ck_assert_uint_eq(settings.local_size, local_size);
    ck_assert_str_eq(settings.options, options);
    ck_assert_str_eq(settings.defines, defines);
    yk_kernel_settings_free(&settings);
}

START_TEST(kernel_keys_come_from_the_name_then_a_pattern_then_the_top_level)
{
    yoke_manager *manager = manager_of(
        ONE_CPU, "{'OPTIMIZATION_FLAGS': '-cl-mad-enable', 'INTERNAL_PRECISION': 'float', 'TILE': 1,"
                 " 'PLATFORMS': {'*': {'DEVICES': {'*': {'KERNELS': {"
                 "   'sum*': {'LOCAL_SIZE': 32, 'DEFINES': {'A': 1.50, 'b': 'x + y', 'C': true}, 'TILE': 2},"
                 "   'sum2': {'LOCAL_SIZE': 64, 'ENABLE_OPTIMIZATIONS': false}}}}}}}");
    static const char defines[] = "#define A 1.50\n#define b x + y\n#define C 1\n";
    assert_settings(manager->devices, "other", 0, "-cl-mad-enable", "");
    assert_settings(manager->devices, "sum1", 32, "-cl-mad-enable", defines);
    assert_settings(manager->devices, "sum2", 64, "-cl-opt-disable", defines);
    ck_assert_int_eq(yoke_manager_precision(manager), YOKE_F32);
    int64_t tile = 0;
    yoke_section section = yoke_device_section(manager->devices, "sum2");
    assert_ok(yoke_config_get_int(yoke_manager_config(manager), &section, "TILE", 0, &tile));
    ck_assert_int_eq(tile, 2);
    yoke_manager_destroy(manager);
}
END_TEST

START_TEST(adopted_queues_are_used_and_retained)
{
    yoke_manager *owner = test_manager(CPU_AND_OCLGRIND, NULL), *manager = NULL;
    cl_command_queue queues[] = {owner->devices[1].queue, owner->devices[0].queue, owner->devices[0].queue};
    assert_fails(yoke_manager_adopt(queues, 3, NULL, &manager), YOKE_ERROR_ARGUMENT, "same as queue 1");
    assert_fails(yoke_manager_adopt(queues, 0, NULL, &manager), YOKE_ERROR_ARGUMENT, "1 to 62 queues");
    assert_ok(yoke_manager_adopt(queues, 2, NULL, &manager));
    ck_assert_str_eq(manager->devices[0].name, owner->devices[1].name);
    ck_assert_ptr_eq(manager->devices[0].context, owner->devices[1].context);
    yoke_manager_destroy(owner);
    for (size_t i = 0; i < 2; i++) {
        ck_assert_ptr_eq(manager->devices[i].queue, queues[i]);
        assert_queue_works(manager->devices[i].context, queues[i]);
    }
    yoke_manager_destroy(manager);
}
END_TEST

START_TEST(an_out_of_order_queue_is_refused)
{
    yoke_manager *owner = test_manager(ONE_CPU, NULL), *manager = NULL;
    cl_command_queue queue = clCreateCommandQueue(owner->devices->context, owner->devices->id,
                                                  CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    assert_fails(yoke_manager_adopt(&queue, 1, NULL, &manager), YOKE_ERROR_ARGUMENT, "in-order");
    clReleaseCommandQueue(queue);
    yoke_manager_destroy(owner);
}
END_TEST

static int destroyed;

static void number_destruction(void *state)
{
    *(int *)state = ++destroyed;
}

START_TEST(the_last_reference_destroys_the_attachments_in_order)
{
    yoke_manager *manager = test_manager(ONE_CPU, NULL);
    int order[YK_LAYER_COUNT] = {0};
    for (int i = 0; i < YK_LAYER_COUNT; i++)
        manager->attachments[i] = (yk_attachment){&order[i], number_destruction};
    yk_manager_retain(manager);
    yoke_manager_destroy(manager);
    ck_assert_int_eq(destroyed, 0);
    yk_manager_release(manager);
    for (int i = 0; i < YK_LAYER_COUNT; i++)
        ck_assert_int_eq(order[i], i + 1);
}
END_TEST

START_TEST(a_forked_child_gets_an_error_and_can_destroy)
{
    yoke_manager *manager = test_manager(ONE_CPU, NULL), *other = NULL;
    pid_t child = fork();
    if (child == 0) {
        yoke_manager_destroy(manager);
        _exit((int)yoke_manager_create(NULL, &other));
    }
    int status = 0;
    waitpid(child, &status, 0);
    ck_assert(WIFEXITED(status) && WEXITSTATUS(status) == YOKE_ERROR_FORKED);
    yoke_manager_destroy(manager);
}
END_TEST

static void *count_devices(void *out)
{
    yoke_manager *manager = NULL;
    if (yoke_manager_create(NULL, &manager) == YOKE_OK)
        *(size_t *)out = yoke_manager_device_count(manager);
    yoke_manager_destroy(manager);
    return NULL;
}

START_TEST(threads_can_make_the_first_managers_at_once)
{
    test_use_machine(TWO_CPUS_AND_OCLGRIND);
    pthread_t threads[4];
    size_t counts[COUNT_OF(threads)] = {0};
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, count_devices, &counts[i]), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        pthread_join(threads[i], NULL);
        ck_assert_uint_eq(counts[i], 3);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("manager");
    if (test_is_native()) /* these tests know their machines */
        return suite;
    TCase *tests = test_case(suite, "manager");
    tcase_add_test(tests, each_platform_has_a_context_and_each_device_a_profiling_queue);
    tcase_add_test(tests, traits_tell_the_drivers_apart);
    tcase_add_test(tests, device_keys_reach_the_traits);
    tcase_add_test(tests, a_retained_platform_outlives_its_manager);
    tcase_add_loop_test(tests, contexts_can_be_separate, 0, 2);
    tcase_add_test(tests, a_cpu_is_cut_and_shares_its_weight_and_budget);
    tcase_add_test(tests, sub_devices_outlive_their_manager_and_are_made_once);
    tcase_add_test(tests, processes_get_their_parts_with_cpus_dealt_last);
    tcase_add_test(tests, a_device_that_cannot_be_cut_stays_whole_and_says_so);
    tcase_add_test(tests, the_environment_selects_and_splits);
    tcase_add_loop_test(tests, a_bad_variable_is_named, 0, COUNT_OF(bad_variables));
    tcase_add_test(tests, without_a_driver_the_error_says_what_to_install);
    tcase_add_test(tests, a_split_is_checked_before_it_is_set);
    tcase_add_loop_test(tests, the_log_gets_the_selection_and_the_first_failure, 0, 2);
    tcase_add_test(tests, kernel_keys_come_from_the_name_then_a_pattern_then_the_top_level);
    tcase_add_test(tests, adopted_queues_are_used_and_retained);
    tcase_add_test(tests, an_out_of_order_queue_is_refused);
    tcase_add_test(tests, the_last_reference_destroys_the_attachments_in_order);
    tcase_add_test(tests, a_forked_child_gets_an_error_and_can_destroy);
    tcase_add_test(tests, threads_can_make_the_first_managers_at_once);
    return suite;
}
