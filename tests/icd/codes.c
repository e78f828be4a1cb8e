/* Bad handles, sizes and values give the specification's codes. */
#include <stdlib.h>
#include <string.h>
#include <sys/sysinfo.h>

#include "icd/fixture.h"

static const size_t one = 1;

START_TEST(every_slot_answers)
{
    find_platform(ONE_CPU, NULL, NULL);
    for (size_t i = 0; i < sizeof *cl / sizeof(void *); i++)
        ck_assert_ptr_nonnull(((void *const *)cl)[i]);
    open_platform();
    assert_refused(cl->clCreateImage(the_context, 0, NULL, NULL, NULL, &code), CL_INVALID_OPERATION);
    assert_refused(cl->clCreateSampler(the_context, 0, 0, 0, &code), CL_INVALID_OPERATION);
    assert_refused(cl->clCreateFromGLBuffer(the_context, 0, 1, &code), CL_INVALID_OPERATION);
    assert_code(cl->clEnqueueReadImage(the_queue, NULL, 1, NULL, NULL, 0, 0, NULL, NO_EVENTS),
                CL_INVALID_OPERATION);
    cl_uint count = 9;
    assert_cl(cl->clGetDeviceIDs(the_platform, CL_DEVICE_TYPE_CPU, 0, NULL, &count));
    ck_assert_uint_eq(count, 1);
    assert_code(cl->clGetDeviceIDs(the_platform, CL_DEVICE_TYPE_CUSTOM, 0, NULL, &count),
                CL_DEVICE_NOT_FOUND);
    assert_code(cl->clGetDeviceIDs(the_platform, 1 << 9, 0, NULL, &count), CL_INVALID_DEVICE_TYPE);
    assert_code(cl->clGetDeviceInfo(the_device, CL_DEVICE_NAME, 3, &count, NULL), CL_INVALID_VALUE);
    assert_code(cl->clGetDeviceInfo(the_device, 0x7777, 0, NULL, NULL), CL_INVALID_VALUE);
    cl_context_properties twice[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)the_platform,
                                     CL_CONTEXT_PLATFORM, (cl_context_properties)the_platform, 0};
    assert_refused(cl->clCreateContext(twice, 1, &the_device, NULL, NULL, &code), CL_INVALID_PROPERTY);
    assert_refused(cl->clCreateContext(NULL, 1, &the_device, NULL, &count, &code), CL_INVALID_VALUE);
    assert_refused(cl->clCreateCommandQueue(the_context, the_device, 1 << 9, &code), CL_INVALID_VALUE);
}

START_TEST(a_selection_of_nothing_leaves_no_context)
{
    find_platform(ONE_CPU, NULL, NULL);
    setenv("YOKE_DEVICES", "no such device", 1);
    assert_refused(cl->clCreateContext(NULL, 1, &the_device, NULL, NULL, &code), CL_DEVICE_NOT_AVAILABLE);
}

static void assert_no_object(void *bad, cl_mem mem, cl_kernel add)
{
    char bytes[8];
    assert_code(cl->clRetainContext(bad), CL_INVALID_CONTEXT);
    assert_code(cl->clGetDeviceInfo(bad, CL_DEVICE_NAME, 0, NULL, NULL), CL_INVALID_DEVICE);
    assert_refused(cl->clCreateContext(NULL, 1, (cl_device_id *)&bad, NULL, NULL, &code), CL_INVALID_DEVICE);
    assert_refused(cl->clCreateCommandQueue(bad, the_device, 0, &code), CL_INVALID_CONTEXT);
    assert_refused(cl->clCreateBuffer(bad, 0, 8, NULL, &code), CL_INVALID_CONTEXT);
    assert_refused(cl->clCreateUserEvent(bad, &code), CL_INVALID_CONTEXT);
    assert_code(cl->clFinish(bad), CL_INVALID_COMMAND_QUEUE);
    assert_code(cl->clReleaseCommandQueue(bad), CL_INVALID_COMMAND_QUEUE);
    assert_code(cl->clEnqueueTask(bad, add, NO_EVENTS), CL_INVALID_COMMAND_QUEUE);
    assert_code(cl->clEnqueueWriteBuffer(bad, mem, 1, 0, 8, bytes, NO_EVENTS), CL_INVALID_COMMAND_QUEUE);
    assert_code(cl->clReleaseMemObject(bad), CL_INVALID_MEM_OBJECT);
    assert_code(cl->clEnqueueReadBuffer(the_queue, bad, 1, 0, 8, bytes, NO_EVENTS), CL_INVALID_MEM_OBJECT);
    assert_code(cl->clEnqueueCopyBuffer(the_queue, mem, bad, 0, 0, 8, NO_EVENTS), CL_INVALID_MEM_OBJECT);
    assert_code(cl->clEnqueueMigrateMemObjects(the_queue, 1, (cl_mem *)&bad, 0, NO_EVENTS),
                CL_INVALID_MEM_OBJECT);
    assert_refused(cl->clEnqueueMapBuffer(the_queue, bad, 1, CL_MAP_READ, 0, 8, NO_EVENTS, &code),
                   CL_INVALID_MEM_OBJECT);
    assert_code(cl->clSetKernelArg(add, 0, sizeof bad, (void *)&bad),
                bad ? CL_INVALID_MEM_OBJECT : CL_SUCCESS);
    assert_code(cl->clBuildProgram(bad, 0, NULL, NULL, NULL, NULL), CL_INVALID_PROGRAM);
    assert_refused(cl->clCreateKernel(bad, "add", &code), CL_INVALID_PROGRAM);
    assert_refused(cl->clLinkProgram(the_context, 0, NULL, NULL, 1, (cl_program *)&bad, NULL, NULL, &code),
                   CL_INVALID_PROGRAM);
    assert_code(cl->clEnqueueTask(the_queue, bad, NO_EVENTS), CL_INVALID_KERNEL);
    assert_code(cl->clGetKernelInfo(bad, CL_KERNEL_NUM_ARGS, 0, NULL, NULL), CL_INVALID_KERNEL);
    assert_code(cl->clWaitForEvents(1, (cl_event *)&bad), CL_INVALID_EVENT);
    assert_code(cl->clEnqueueBarrierWithWaitList(the_queue, 1, (cl_event *)&bad, NULL),
                CL_INVALID_EVENT_WAIT_LIST);
}

START_TEST(bad_handles)
{
    open_platform();
    cl_mem mem = new_buffer(64);
    cl_mem gone = new_buffer(64);
    cl_kernel add = new_kernel("add");
    assert_cl(enqueue_add(the_queue, add, gone, NULL, 1, 1, NULL, NULL));
    assert_cl(cl->clReleaseMemObject(gone));
    assert_code(cl->clEnqueueTask(the_queue, add, NO_EVENTS), CL_INVALID_MEM_OBJECT);
    void *bad[] = {NULL, (void *)42, gone, (char *)mem + 8, &mem, the_platform};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_no_object(bad[i], mem, add);
    assert_code(cl->clFinish((cl_command_queue)mem), CL_INVALID_COMMAND_QUEUE);
    assert_code(cl->clRetainEvent((cl_event)add), CL_INVALID_EVENT);

    cl_command_queue first_queue = the_queue;
    open_platform();
    cl_event foreign = cl->clCreateUserEvent(the_context, NULL);
    assert_code(cl->clEnqueueFillBuffer(the_queue, mem, "x", 1, 0, 8, NO_EVENTS), CL_INVALID_CONTEXT);
    assert_code(cl->clEnqueueTask(the_queue, add, NO_EVENTS), CL_INVALID_CONTEXT);
    assert_code(cl->clEnqueueMarkerWithWaitList(first_queue, 1, &foreign, NULL), CL_INVALID_CONTEXT);
    assert_code(cl->clEnqueueMarkerWithWaitList(the_queue, 0, &foreign, NULL), CL_INVALID_EVENT_WAIT_LIST);
}

static cl_int part_code(cl_mem parent, cl_mem_flags flags, size_t offset, size_t size)
{
    cl_int code = 1;
    cl->clCreateSubBuffer(parent, flags, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){offset, size},
                          &code);
    return code;
}

/* Programs size their buffers by these numbers, and the system kills one that fills all of its memory. */
START_TEST(the_device_leaves_the_host_some_memory)
{
    struct sysinfo host;
    cl_ulong all = 0;
    cl_ulong largest = 0;
    open_platform();
    ck_assert_int_eq(sysinfo(&host), 0);
    assert_cl(cl->clGetDeviceInfo(the_device, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof all, &all, NULL));
    assert_cl(cl->clGetDeviceInfo(the_device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof largest, &largest, NULL));
    ck_assert_uint_eq(largest, all);
    if (!test_is_native())
        ck_assert_uint_le(all, (host.totalram + host.totalswap) * host.mem_unit / 5 * 4);
    assert_refused(cl->clCreateBuffer(the_context, 0, largest + 1, NULL, &code), CL_INVALID_BUFFER_SIZE);
}

START_TEST(bad_buffers)
{
    char bytes[256];
    open_platform();
    assert_refused(cl->clCreateBuffer(the_context, 0, 0, NULL, &code), CL_INVALID_BUFFER_SIZE);
    assert_refused(cl->clCreateBuffer(the_context, 0, SIZE_MAX, NULL, &code), CL_INVALID_BUFFER_SIZE);
    assert_refused(cl->clCreateBuffer(the_context, CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY, 8, NULL, &code),
                   CL_INVALID_VALUE);
    assert_refused(
        cl->clCreateBuffer(the_context, CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR, 8, bytes, &code),
        CL_INVALID_VALUE);
    assert_refused(cl->clCreateBuffer(the_context, CL_MEM_USE_HOST_PTR, 8, NULL, &code), CL_INVALID_HOST_PTR);
    assert_refused(cl->clCreateBuffer(the_context, 0, 8, bytes, &code), CL_INVALID_HOST_PTR);
    cl_mem mem = cl->clCreateBuffer(the_context, CL_MEM_READ_ONLY | CL_MEM_HOST_WRITE_ONLY, 256, NULL, NULL);
    assert_code(part_code(mem, 0, 64, 8), CL_MISALIGNED_SUB_BUFFER_OFFSET);
    assert_code(part_code(mem, 0, 128, 0), CL_INVALID_BUFFER_SIZE);
    assert_code(part_code(mem, 0, 128, SIZE_MAX), CL_INVALID_VALUE);
    assert_code(part_code(mem, CL_MEM_READ_WRITE, 0, 8), CL_INVALID_VALUE);
    assert_code(part_code(mem, CL_MEM_HOST_READ_ONLY, 0, 8), CL_INVALID_VALUE);
    assert_cl(part_code(mem, CL_MEM_HOST_NO_ACCESS, 0, 8));
    cl_mem part = new_part(mem, 128, 64);
    assert_code(part_code(part, 0, 0, 8), CL_INVALID_MEM_OBJECT);
    assert_code(cl->clEnqueueReadBuffer(the_queue, part, 1, 0, 8, bytes, NO_EVENTS), CL_INVALID_OPERATION);
    assert_refused(cl->clEnqueueMapBuffer(the_queue, part, 1, CL_MAP_READ, 0, 8, NO_EVENTS, &code),
                   CL_INVALID_OPERATION);
    assert_code(cl->clEnqueueWriteBuffer(the_queue, part, 1, 0, 65, bytes, NO_EVENTS), CL_INVALID_VALUE);
    assert_code(cl->clEnqueueWriteBuffer(the_queue, mem, 1, SIZE_MAX, 2, bytes, NO_EVENTS), CL_INVALID_VALUE);
    assert_code(cl->clEnqueueWriteBuffer(the_queue, mem, 1, 0, 2, NULL, NO_EVENTS), CL_INVALID_VALUE);
    assert_code(cl->clEnqueueCopyBuffer(the_queue, mem, part, 100, 0, 32, NO_EVENTS), CL_MEM_COPY_OVERLAP);
    assert_code(cl->clEnqueueFillBuffer(the_queue, mem, bytes, 3, 0, 9, NO_EVENTS), CL_INVALID_VALUE);
    assert_code(cl->clEnqueueFillBuffer(the_queue, mem, bytes, 4, 2, 8, NO_EVENTS), CL_INVALID_VALUE);
    assert_code(cl->clEnqueueUnmapMemObject(the_queue, mem, bytes, NO_EVENTS), CL_INVALID_VALUE);

    const size_t corner[3] = {0, 0, 0};
    const size_t size[3] = {4, 4, 1};
    assert_cl(cl->clEnqueueCopyBufferRect(the_queue, mem, mem, corner, (size_t[3]){4}, size, 8, 0, 8, 0,
                                          NO_EVENTS));
    assert_code(
        cl->clEnqueueCopyBufferRect(the_queue, mem, mem, corner, (size_t[3]){5}, size, 8, 0, 8, 0, NO_EVENTS),
        CL_MEM_COPY_OVERLAP);
    assert_code(
        cl->clEnqueueWriteBufferRect(the_queue, mem, 1, corner, corner, size, 3, 0, 0, 0, bytes, NO_EVENTS),
        CL_INVALID_VALUE);
    assert_code(cl->clEnqueueWriteBufferRect(the_queue, mem, 1, corner, corner, size, (size_t)1 << 62, 0, 0,
                                             0, bytes, NO_EVENTS),
                CL_INVALID_VALUE);
    assert_code(
        cl->clEnqueueWriteBufferRect(the_queue, mem, 1, NULL, corner, size, 0, 0, 0, 0, bytes, NO_EVENTS),
        CL_INVALID_VALUE);
}

static cl_int launch(cl_kernel kernel, cl_uint dimensions, const size_t *offset, const size_t *size,
                     const size_t *group)
{
    return cl->clEnqueueNDRangeKernel(the_queue, kernel, dimensions, offset, size, group, NO_EVENTS);
}

static void CL_CALLBACK keep_message(const char *message, const void *data, size_t size, void *kept)
{
    (void)data, (void)size;
    strncpy(kept, message, 255);
}

START_TEST(bad_launches)
{
    char message[256] = "";
    open_platform();
    the_context = cl->clCreateContext(NULL, 1, &the_device, keep_message, message, NULL);
    the_queue = new_queue(0);
    cl_kernel add = new_kernel("add");
    cl_mem mem = new_buffer(64);
    assert_code(launch(add, 1, NULL, &one, NULL), CL_INVALID_KERNEL_ARGS);
    assert_code(cl->clSetKernelArg(add, 3, 4, &one), CL_INVALID_ARG_INDEX);
    assert_code(cl->clSetKernelArg(add, 2, 8, &one), CL_INVALID_ARG_SIZE);
    assert_code(cl->clSetKernelArg(add, 2, 4, NULL), CL_INVALID_ARG_VALUE);
    assert_code(cl->clSetKernelArg(add, 0, 4, (void *)&mem), CL_INVALID_ARG_SIZE);
    assert_cl(enqueue_add(the_queue, add, mem, NULL, 1, 16, NULL, NULL));
    assert_code(launch(add, 4, NULL, &one, NULL), CL_INVALID_WORK_DIMENSION);
    assert_code(launch(add, 1, NULL, NULL, NULL), CL_INVALID_GLOBAL_WORK_SIZE);
    assert_code(launch(add, 2, NULL, (size_t[]){SIZE_MAX, 2}, NULL), CL_INVALID_GLOBAL_WORK_SIZE);
    assert_code(launch(add, 1, (size_t[]){SIZE_MAX}, &one, NULL), CL_INVALID_GLOBAL_OFFSET);
    assert_code(launch(add, 1, NULL, (size_t[]){16}, (size_t[]){5}), CL_INVALID_WORK_GROUP_SIZE);
    assert_code(launch(add, 1, NULL, (size_t[]){16}, (size_t[]){0}), CL_INVALID_WORK_GROUP_SIZE);
    assert_code(launch(add, 1, NULL, (size_t[]){1 << 20}, (size_t[]){1 << 20}), CL_INVALID_WORK_ITEM_SIZE);
    assert_code(launch(add, 2, NULL, (size_t[]){512, 512}, (size_t[]){512, 512}), CL_INVALID_WORK_GROUP_SIZE);
    assert_cl(cl->clFinish(the_queue));
    cl_int code = launch(add, 1, NULL, (size_t[]){129}, NULL);
    assert_code(code ? code : cl->clFinish(the_queue), CL_OUT_OF_RESOURCES);
    ck_assert_msg(strstr(message, "writes outside the buffer"), "%s", message);
    ck_assert_uint_eq(first_word(the_queue, mem), 1);
    /* Writes may reach into the padding, and reads further. */
    assert_cl(enqueue_add(the_queue, add, mem, new_part(new_buffer(512), 0, 60), 1, 128, NULL, NULL));
    ck_assert_uint_eq(first_word(the_queue, mem), 4);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("icd/codes");
    TCase *codes = test_case(suite, "codes");
    tcase_add_test(codes, every_slot_answers);
    tcase_add_test(codes, a_selection_of_nothing_leaves_no_context);
    tcase_add_test(codes, bad_handles);
    tcase_add_test(codes, the_device_leaves_the_host_some_memory);
    tcase_add_test(codes, bad_buffers);
    tcase_add_test(codes, bad_launches);
    return suite;
}
