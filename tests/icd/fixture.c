#include "icd/fixture.h"

#include <stdio.h>
#include <stdlib.h>

const cl_icd_dispatch *cl;
cl_platform_id the_platform;
cl_device_id the_device;
cl_context the_context;
cl_command_queue the_queue;

const char test_source[] =
    "kernel void add(global uint *to, global const uint *from, uint n)\n"
    "{ size_t i = get_global_id(0); to[i] = 3 * to[i] + (from ? from[i] : 0) + n; }\n"
    "#define ADD(d) sum = 31 * sum + get_global_offset(d) + 7 * get_global_size(d) + \\\n"
    "    49 * (get_group_id(d) * get_local_size(d) + get_local_id(d));\n"
    "kernel void place(global uint *to, uint w, uint h)\n"
    "{ uint sum = get_work_dim();\n"
    "  ADD(0) ADD(1) ADD(2)\n" /* PoCL 7.1 miscompiles a loop over these */
    "  to[(get_global_id(2) * h + get_global_id(1)) * w + get_global_id(0)] = sum; }\n"
    "kernel void tally(volatile global uint *restrict to, global const uint *from)\n"
    "{ atomic_inc(&to[from[get_global_id(0)] % 8]); }\n"
    "kernel void gather(global uint *to, global const uint *from, uint n)\n"
    "{ size_t i = get_global_id(0); to[i] = from[to[i] % n]; }\n";

void find_platform(test_machine machine, const char *split, const char *device_keys)
{
    test_use_machine(machine);
    char text[512];
    snprintf(text, sizeof text, "{\"PLATFORMS\": {\"*\": {\"DEVICES\": {\"*\": {%s%s}}}}}",
             machine == TWO_SEPARATE ? "\"IN_PLACE\": false, " : "", device_keys ? device_keys : "");
    char *config = test_file("platform.json", text);
    setenv("YOKE_CONFIG", config, 1);
    free(config);
    if (split)
        setenv("YOKE_SPLIT", split, 1);
    test_spare_compiles();
    assert_cl(clIcdGetPlatformIDsKHR(1, &the_platform, NULL));
    cl = *(const cl_icd_dispatch **)the_platform;
    assert_cl(cl->clGetDeviceIDs(the_platform, CL_DEVICE_TYPE_GPU, 1, &the_device, NULL));
}

static void *made(void *object, const cl_int *code)
{
    ck_assert_msg(object && *code == CL_SUCCESS, "code %d: %.1000s", *code, yoke_last_error());
    return object;
}

void open_platform(void)
{
    if (!cl)
        find_platform(TWO_SEPARATE, "even", NULL);
    cl_int code = 1;
    the_context = made(cl->clCreateContext(NULL, 1, &the_device, NULL, NULL, &code), &code);
    the_queue = new_queue(0);
}

cl_command_queue new_queue(cl_command_queue_properties properties)
{
    cl_int code = 1;
    return made(cl->clCreateCommandQueue(the_context, the_device, properties, &code), &code);
}

cl_mem new_buffer(size_t size)
{
    cl_int code = 1;
    return made(cl->clCreateBuffer(the_context, CL_MEM_READ_WRITE, size, NULL, &code), &code);
}

cl_mem new_part(cl_mem parent, size_t offset, size_t size)
{
    cl_int code = 1;
    cl_buffer_region region = {offset, size};
    return made(cl->clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &code), &code);
}

cl_program new_program(const char *source)
{
    cl_int code = 1;
    return made(cl->clCreateProgramWithSource(the_context, 1, &source, NULL, &code), &code);
}

cl_kernel new_kernel(const char *name)
{
    static cl_program program;
    if (!program) {
        program = new_program(test_source);
        assert_cl(cl->clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    }
    cl_int code = 1;
    return made(cl->clCreateKernel(program, name, &code), &code);
}

cl_int enqueue_add(cl_command_queue queue, cl_kernel add, cl_mem to, cl_mem from, cl_uint n, size_t items,
                   cl_event after, cl_event *event)
{
    cl_int code = cl->clSetKernelArg(add, 0, sizeof to, (void *)&to);
    code = code ? code : cl->clSetKernelArg(add, 1, sizeof from, (void *)&from);
    code = code ? code : cl->clSetKernelArg(add, 2, sizeof n, &n);
    if (code)
        return code;
    return cl->clEnqueueNDRangeKernel(queue, add, 1, NULL, &items, NULL, after != NULL, after ? &after : NULL,
                                      event);
}

cl_uint first_word(cl_command_queue queue, cl_mem mem)
{
    cl_uint word = 0;
    assert_cl(cl->clEnqueueReadBuffer(queue, mem, CL_TRUE, 0, sizeof word, &word, NO_EVENTS));
    return word;
}

cl_int status_of(cl_event event)
{
    cl_int status = 0;
    assert_cl(cl->clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
    return status;
}
