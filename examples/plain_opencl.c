/* A plain OpenCL program for one device, which knows nothing of Yoke. It counts each point's near neighbours.
 * To use every device: yoke-run --report ./plain_opencl */
#include <stdio.h>
#include <stdlib.h>

#include <CL/cl.h>

enum {
    POINTS = 30000
};

static const char *source = "kernel void near(global uint *counts, global const float2 *points) {\n"
                            "    size_t i = get_global_id(0);\n"
                            "    uint count = 0;\n"
                            "    for (size_t j = 0; j < get_global_size(0); j++) {\n"
                            "        float2 apart = points[i] - points[j];\n"
                            "        count += j != i && dot(apart, apart) < 1.5f;\n"
                            "    }\n"
                            "    counts[i] = count;\n"
                            "}\n";

static void check(cl_int code)
{
    if (code != CL_SUCCESS) {
        fprintf(stderr, "plain_opencl: OpenCL error %d\n", code);
        exit(EXIT_FAILURE);
    }
}

int main(void)
{
    static float points[POINTS][2];
    static cl_uint counts[POINTS];
    for (int i = 0; i < POINTS; i++) { /* a grid of 150 by 200 */
        int row = i / 200;
        points[i][0] = (float)(i % 200);
        points[i][1] = (float)row;
    }

    cl_platform_id platform = NULL;
    cl_device_id device = NULL;
    cl_int code = CL_SUCCESS;
    check(clGetPlatformIDs(1, &platform, NULL));
    check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_DEFAULT, 1, &device, NULL));
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    check(code);
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &code);
    check(code);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    check(clBuildProgram(program, 1, &device, NULL, NULL, NULL));
    cl_kernel kernel = clCreateKernel(program, "near", NULL);
    cl_mem out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof counts, NULL, &code);
    check(code);
    cl_mem in = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof points, points, &code);
    check(code);

    check(clSetKernelArg(kernel, 0, sizeof out, &out));
    check(clSetKernelArg(kernel, 1, sizeof in, &in));
    check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, (size_t[]){POINTS}, NULL, 0, NULL, NULL));
    check(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof counts, counts, 0, NULL, NULL));
    unsigned sum = 0;
    for (int i = 0; i < POINTS; i++)
        sum += counts[i];
    printf("%u pairs of neighbours\n", sum / 2);

    clReleaseMemObject(in);
    clReleaseMemObject(out);
    clReleaseKernel(kernel);
    clReleaseProgram(program);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return 0;
}
