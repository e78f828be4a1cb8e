/* Awkward drivers, as the manager and the report see them. */
#include <string.h>

#include "platform/platform.h"
#include "platform/use_small_driver.h"

static const struct {
    const char *way;
    size_t gpus, platforms;
    const char *words;
} machines[] = {
    {"well", 2, 2, "\"Small B\": left out: it is the same hardware as"},
    {"no-device", 0, 1, "\"Small A\": skipped: it has no device"},
    {"no-listing", 0, 1, "skipped: clGetDeviceIDs failed with CL_OUT_OF_RESOURCES"},
    {"old", 0, 1, "left out: its driver is older than OpenCL 1.2"},
    {"no-sharing", 2, 2, "selected"},
    {"first-broken", 2, 3,
     "it cannot start: Small \"GPU\": clCreateContext failed with CL_DEVICE_NOT_AVAILABLE"},
};

START_TEST(each_usable_device_is_used_once)
{
    use_small_driver(machines[_i].way);
    setenv("POCL_MAX_PTHREAD_COUNT", "8", 1);
    yoke_manager *manager = NULL;
    assert_ok(yoke_manager_create(NULL, &manager));
    const char *explanation = yoke_manager_explain(manager);
    ck_assert_msg(strstr(explanation, machines[_i].words), "%s", explanation);
    ck_assert_uint_eq(manager->device_count, machines[_i].gpus + 1);
    ck_assert_uint_eq(manager->platform_count, machines[_i].platforms);
    for (const yoke_device *device = manager->devices; device < manager->devices + manager->device_count;
         device++) {
        ck_assert(device->traits.discrete != device->traits.cpu);
        ck_assert_uint_eq(device->traits.compute_units, device->traits.cpu ? 8 - machines[_i].gpus : 1);
    }
    yoke_manager_destroy(manager);
}
END_TEST

START_TEST(with_only_empty_platforms_the_error_says_what_to_install)
{
    use_small_driver("no-device");
    free(test_file("vendors/pocl.icd", "\n"));
    yoke_manager *manager = NULL;
    assert_fails(yoke_manager_create(NULL, &manager), YOKE_ERROR_NO_DEVICE, "pocl-opencl-icd");
}
END_TEST

/* That is how yoke-run has Yoke load the drivers. */
START_TEST(a_driver_of_icd_2_works_without_the_loader)
{
    test_use_machine(ONE_CPU);
    setenv("YOKE_DRIVERS", small_driver_path(), 1);
    setenv("SMALL_DRIVER", "icd-2", 1);
    yoke_manager *manager = NULL;
    assert_ok(yoke_manager_create(NULL, &manager));
    ck_assert_uint_eq(manager->device_count, 2);
    yoke_manager_destroy(manager);
}
END_TEST

START_TEST(a_device_report_has_values_and_failures_in_place)
{
    use_small_driver("well");
    setenv("YOKE_DEVICES", "3b:01.0", 1);
    yoke_manager *manager = NULL;
    yoke_report *report = NULL;
    assert_ok(yoke_manager_create(NULL, &manager));
    assert_ok(yoke_report_create_for_device(yoke_manager_device(manager, 0), &report));
    yoke_manager_destroy(manager);
    ck_assert(yoke_report_platform_count(report) == 1 && yoke_report_device_count(report, 0) == 1);
    yoke_properties properties = yoke_report_device(report, 0, 0);
    const yoke_property *memory = yoke_properties_find(properties, "CL_DEVICE_GLOBAL_MEM_SIZE");
    ck_assert_str_eq(memory->raw, "1048576");
    ck_assert_str_eq(memory->text, "1.0 MiB");
    ck_assert_str_eq(yoke_properties_find(properties, "CL_DEVICE_NAME")->json, "\"Small \\\"GPU\\\" \"");
    ck_assert_str_eq(yoke_properties_find(properties, "CL_DEVICE_PCI_BUS_INFO_KHR")->text, "0000:3b:01.0");
    const yoke_property *vendor = yoke_properties_find(properties, "CL_DEVICE_VENDOR");
    ck_assert(vendor->failed && !memory->failed && strstr(vendor->raw, "CL_INVALID_VALUE"));
    ck_assert_ptr_null(yoke_properties_find(properties, "CL_DEVICE_WARP_SIZE_NV"));
    ck_assert_uint_eq(yoke_report_device(report, 0, 1).count + yoke_report_platform(report, 1).count, 0);
    yoke_report_destroy(report);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("discovery");
    if (test_is_native())
        return suite;
    TCase *tests = test_case(suite, "discovery");
    tcase_add_loop_test(tests, each_usable_device_is_used_once, 0, COUNT_OF(machines));
    tcase_add_test(tests, with_only_empty_platforms_the_error_says_what_to_install);
    tcase_add_test(tests, a_driver_of_icd_2_works_without_the_loader);
    tcase_add_test(tests, a_device_report_has_values_and_failures_in_place);
    return suite;
}
