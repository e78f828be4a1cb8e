/* An OpenCL program that knows nothing of Yoke but the platform's name. It releases nothing. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <CL/cl.h>

enum {
    ITEMS = 4096,
    MOST_PLATFORMS = 8
};

static const char *source =
    "kernel void square(global uint *x) { x[get_global_id(0)] *= x[get_global_id(0)]; }\n"
    "kernel void number(global uint *x) { if (atomic_inc(x) == 9) x[1] = 7; }\n";

static void must(cl_int code)
{
    if (code == CL_SUCCESS)
        return;
    fprintf(stderr, "an OpenCL call failed with %d\n", code);
    exit(EXIT_FAILURE);
}

static cl_platform_id find_platform(void)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    char name[256] = "";
    must(clGetPlatformIDs(MOST_PLATFORMS, platforms, &count));
    cl_uint chosen = 0;
    for (; chosen < count && strcmp(name, "Yoke") != 0; chosen++)
        must(clGetPlatformInfo(platforms[chosen], CL_PLATFORM_NAME, sizeof name, name, NULL));
    printf("%u platform%s: %s\n", count, count == 1 ? "" : "s", name);
    return chosen ? platforms[chosen - 1] : NULL;
}

static void launch(cl_command_queue queue, cl_program program, const char *name, cl_mem mem)
{
    cl_kernel kernel = clCreateKernel(program, name, NULL);
    must(clSetKernelArg(kernel, 0, sizeof mem, (void *)&mem));
    must(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){ITEMS}, (size_t[]){64}, 0, NULL, NULL));
}

int main(void)
{
    static cl_uint words[ITEMS];
    for (cl_uint i = 0; i < ITEMS; i++)
        words[i] = i;
    cl_platform_id platform = find_platform();
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    cl_device_id device = NULL;
    cl_int code = CL_SUCCESS;
    must(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL));
    cl_context context = clCreateContext(properties, 1, &device, NULL, NULL, &code);
    must(code);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    must(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_mem mem = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof words, words, NULL);
    for (int round = 0; round < 3; round++)
        launch(queue, program, "square", mem);
    launch(queue, program, "number", mem);
    must(clEnqueueReadBuffer(queue, mem, CL_TRUE, 0, sizeof words, words, 0, NULL, NULL));
    bool is_right = words[0] == ITEMS && words[1] == 7;
    for (cl_uint i = 2; i < ITEMS; i++)
        is_right &= words[i] == i * i * i * i * i * i * i * i;
    return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
