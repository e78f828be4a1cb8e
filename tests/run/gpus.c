#include "run/gpus.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <yoke/opencl.h>

static cl_device_id find_device(cl_device_type type)
{
    cl_platform_id platforms[8];
    cl_uint count = 0;
    ck_assert_int_eq(clGetPlatformIDs(COUNT_OF(platforms), platforms, &count), CL_SUCCESS);
    cl_device_id id = NULL;
    for (size_t i = 0; !id && i < count && i < COUNT_OF(platforms); i++)
        clGetDeviceIDs(platforms[i], type, 1, &id, NULL);
    return id;
}

static yoke_manager *adopt(const cl_command_queue *queues, size_t count, const char *device_keys)
{
    char text[1024];
    snprintf(text, sizeof text, "{\"PLATFORMS\": {\"*\": {\"DEVICES\": {\"*\": {%s}}}}}",
             device_keys ? device_keys : "");
    yoke_config *config = NULL;
    yoke_manager *manager = NULL;
    assert_ok(yoke_config_parse(text, strlen(text), &config));
    assert_ok(yoke_manager_adopt(queues, count, config, &manager));
    yoke_config_destroy(config);
    return manager;
}

yoke_manager *test_gpus(size_t count, bool share_context, driver_quirks quirks, const char *device_keys)
{
    test_use_machine(ONE_CPU);
    test_spare_compiles();
    cl_device_id gpu = find_device(CL_DEVICE_TYPE_GPU);
    cl_device_id id = gpu ? gpu : find_device(CL_DEVICE_TYPE_ALL);
    ck_assert_ptr_nonnull(id);
    quirks.discrete = !gpu;
    driver_set_quirks(quirks);
    cl_context contexts[MOST_GPUS] = {0};
    cl_command_queue queues[MOST_GPUS];
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || !share_context)
            contexts[i] = clCreateContext(NULL, 1, &id, NULL, NULL, NULL);
        queues[i] = clCreateCommandQueue(contexts[share_context ? 0 : i], id, 0, NULL);
        ck_assert_ptr_nonnull(queues[i]);
    }
    yoke_manager *manager = adopt(queues, count, device_keys);
    for (size_t i = 0; i < count; i++) {
        clReleaseCommandQueue(queues[i]);
        if (contexts[i])
            clReleaseContext(contexts[i]);
    }
    return manager;
}
