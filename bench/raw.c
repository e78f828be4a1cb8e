#include "raw.h"

#include "bench.h"

void raw_must(cl_int code)
{
    if (code != CL_SUCCESS)
        bench_must(yoke_set_error(YOKE_ERROR_DEVICE, "a plain OpenCL call failed with %d", (int)code));
}

raw_device raw_open(const yoke_device *device)
{
    raw_device raw = {yoke_device_id(device), yoke_device_context(device), NULL};
    cl_int code = CL_SUCCESS;
    raw.queue = clCreateCommandQueue(raw.context, raw.id, 0, &code);
    raw_must(code);
    return raw;
}

void raw_close(raw_device *device)
{
    raw_must(clReleaseCommandQueue(device->queue));
}

cl_kernel raw_kernel(const raw_device *device, const char *source, const char *name)
{
    cl_int code = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(device->context, 1, &source, NULL, &code);
    raw_must(code);
    raw_must(clBuildProgram(program, 1, &device->id, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, name, &code);
    raw_must(code);
    raw_must(clReleaseProgram(program));
    return kernel;
}

cl_mem raw_buffer(const raw_device *device, size_t bytes)
{
    cl_int code = CL_SUCCESS;
    cl_mem memory = clCreateBuffer(device->context, CL_MEM_READ_WRITE, bytes, NULL, &code);
    raw_must(code);
    return memory;
}

bool bench_has_gpu(const yoke_manager *manager)
{
    for (size_t i = 0; i < yoke_manager_device_count(manager); i++) {
        cl_device_type type = 0;
        raw_must(clGetDeviceInfo(yoke_device_id(yoke_manager_device(manager, i)), CL_DEVICE_TYPE, sizeof type,
                                 &type, NULL));
        if (type == CL_DEVICE_TYPE_GPU)
            return true;
    }
    return false;
}
