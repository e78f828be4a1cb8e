/* Two PoCL devices that pose as Intel's GPUs. The functions below stand before the loader's. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>

#include <yoke/opencl.h>

#include "platform/manager.h"
#include "support/support.h"

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

static const char *platform_name = "Intel(R) OpenCL Graphics";
static cl_ulong memory = 1 << 30;
static cl_bool integrated;
static _Thread_local bool built_for_first;

static cl_int give(const void *answer, size_t size, void *into, size_t *size_out)
{
    if (into)
        memcpy(into, answer, size);
    if (size_out)
        *size_out = size;
    return CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name, size_t param_value_size,
                         void *param_value, size_t *param_value_size_ret)
{
    if (param_name == CL_PLATFORM_NAME)
        return give(platform_name, strlen(platform_name) + 1, param_value, param_value_size_ret);
    return REAL(clGetPlatformInfo)(platform, param_name, param_value_size, param_value, param_value_size_ret);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    cl_device_type type = CL_DEVICE_TYPE_GPU;
    if (param_name == CL_DEVICE_TYPE)
        return give(&type, sizeof type, param_value, param_value_size_ret);
    if (param_name == CL_DEVICE_GLOBAL_MEM_SIZE)
        return give(&memory, sizeof memory, param_value, param_value_size_ret);
    if (param_name == CL_DEVICE_HOST_UNIFIED_MEMORY)
        return give(&integrated, sizeof integrated, param_value, param_value_size_ret);
    return REAL(clGetDeviceInfo)(device, param_name, param_value_size, param_value, param_value_size_ret);
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                      const char *options, void (*pfn_notify)(cl_program, void *), void *user_data)
{
    cl_context context = NULL;
    cl_device_id devices[2] = {NULL};
    clGetProgramInfo(program, CL_PROGRAM_CONTEXT, sizeof(cl_context), (void *)&context, NULL);
    clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, (void *)devices, NULL);
    built_for_first = !device_list || device_list[0] == devices[0];
    return REAL(clBuildProgram)(program, num_devices, device_list, options, pfn_notify, user_data);
}

/* A program has the kernels that are built for its context's first device. */
cl_int clGetProgramInfo(cl_program program, cl_program_info param_name, size_t param_value_size,
                        void *param_value, size_t *param_value_size_ret)
{
    if (param_name == CL_PROGRAM_NUM_KERNELS && !built_for_first)
        return give(&(size_t){0}, sizeof(size_t), param_value, param_value_size_ret);
    if (param_name == CL_PROGRAM_KERNEL_NAMES && !built_for_first)
        return give("", 1, param_value, param_value_size_ret);
    return REAL(clGetProgramInfo)(program, param_name, param_value_size, param_value, param_value_size_ret);
}

static bool shares_a_context(yoke_manager *manager)
{
    return yoke_device_context(yoke_manager_device(manager, 0)) ==
           yoke_device_context(yoke_manager_device(manager, 1));
}

static void assert_second_runs_kernels(yoke_manager *manager)
{
    yoke_kernel *kernel = NULL;
    yoke_buffer *out = NULL;
    int got = 0;
    setenv("YOKE_CACHE_DIR", "off", 1); /* the first device's binary would hide the fault from the second */
    assert_ok(
        yoke_kernel_create(manager, "kernel void k(global int *out) { *out = 7; }", "k", NULL, &kernel));
    ck_assert_pstr_eq(yoke_kernel_exclusion(kernel, 1), NULL);
    assert_ok(yoke_stretched_create(manager, 1, sizeof got, &out));
    yoke_range range = {.size = {1}, .device = yoke_manager_device(manager, 1)};
    assert_ok(yoke_run_range(kernel, &range, (yoke_arg[]){yoke_out(out)}, 1));
    assert_ok(yoke_buffer_read(out, 0, 1, &got));
    ck_assert_int_eq(got, 7);
    yoke_buffer_destroy(out);
    yoke_kernel_destroy(kernel);
}

START_TEST(only_intels_gpus_get_a_context_each)
{
    if (_i)
        platform_name = "Another vendor";
    yoke_manager *manager = test_manager(TWO_CPUS, NULL);
    ck_assert_int_eq(shares_a_context(manager), _i);
    assert_second_runs_kernels(manager);
    yoke_manager_destroy(manager);
}

START_TEST(an_applications_shared_context_works)
{
    test_use_machine(TWO_CPUS);
    cl_platform_id platform = NULL;
    cl_device_id ids[2];
    ck_assert_int_eq(clGetPlatformIDs(1, &platform, NULL), CL_SUCCESS);
    ck_assert_int_eq(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, ids, NULL), CL_SUCCESS);
    cl_context context = clCreateContext(NULL, 2, ids, NULL, NULL, NULL);
    cl_command_queue queues[] = {clCreateCommandQueue(context, ids[0], 0, NULL),
                                 clCreateCommandQueue(context, ids[1], 0, NULL)};
    yoke_manager *manager = NULL;
    assert_ok(yoke_manager_adopt(queues, 2, NULL, &manager));
    assert_second_runs_kernels(manager);
    yoke_manager_destroy(manager);
    clReleaseCommandQueue(queues[0]);
    clReleaseCommandQueue(queues[1]);
    clReleaseContext(context);
}

static size_t budget_under(const char *device_keys)
{
    yoke_manager *manager = test_manager(ONE_CPU, device_keys);
    size_t budget = manager->devices[0].traits.memory_budget;
    yoke_manager_destroy(manager);
    return budget;
}

START_TEST(an_integrated_gpu_leaves_the_host_most_of_its_memory)
{
    struct sysinfo host;
    ck_assert_int_eq(sysinfo(&host), 0);
    size_t host_memory = host.totalram * host.mem_unit;
    memory = (size_t)80 << 30;
    ck_assert_uint_eq(budget_under(NULL), (size_t)785 * (1 << 30) / 10);
    memory = (size_t)8 << 30;
    ck_assert_uint_eq(budget_under(NULL), memory / 10 * 9);
    memory = host_memory / 100 * 94;
    integrated = CL_TRUE;
    ck_assert_uint_eq(budget_under(NULL), host_memory / 3);
    ck_assert_uint_eq(budget_under("\"MEMORY_BUDGET\": \"100 TiB\""), memory);
    memory = host_memory / 8;
    ck_assert_uint_eq(budget_under(NULL), memory / 10 * 9);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("intel");
    if (test_is_native())
        return suite;
    TCase *tests = test_case(suite, "intel");
    tcase_add_loop_test(tests, only_intels_gpus_get_a_context_each, 0, 2);
    tcase_add_test(tests, an_applications_shared_context_works);
    tcase_add_test(tests, an_integrated_gpu_leaves_the_host_most_of_its_memory);
    return suite;
}
