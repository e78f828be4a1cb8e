#include "program/pieces.h"

#include <pthread.h>
#include <string.h>

/* Parts are prepared one at a time, as under the manager's lock, and issued on any thread. */
static yoke_status launch_first_part(yoke_kernel *kernel, yoke_device *device, yk_launch *launch,
                                     launched *seen)
{
    static pthread_mutex_t planning = PTHREAD_MUTEX_INITIALIZER;
    yk_launch_part part;
    pthread_mutex_lock(&planning);
    yoke_status status = yk_launch_prepare(kernel, device, launch, &part);
    pthread_mutex_unlock(&planning);
    if (status)
        return status;
    ck_assert_uint_le(part.items, yk_span_size(launch->items));
    launch->items.begin += part.items;
    *seen = (launched){seen->parts + 1, seen->cold || part.cold};
    yk_driver_lock(device);
    status = yk_launch_issue(&part, launch->args, launch->bindings, (yk_events){0}, NULL);
    yk_driver_unlock(device);
    return status;
}

yoke_status launch_piece(yoke_kernel *kernel, size_t device, const piece *work, launched *out)
{
    yoke_device *on = yoke_manager_device(kernel->manager, device);
    cl_int code = CL_SUCCESS;
    cl_mem memory = clCreateBuffer(on->context, CL_MEM_COPY_HOST_PTR, work->bytes, work->data, &code);
    ck_assert_int_eq(code, CL_SUCCESS);
    yoke_arg args[1 + COUNT_OF(work->more)] = {{.kind = YOKE_ARG_INOUT}};
    yk_binding bindings[COUNT_OF(args)];
    for (size_t i = 0; i <= work->more_count; i++) {
        if (i)
            args[i] = work->more[i - 1];
        bindings[i] = (yk_binding){memory, work->origin};
    }
    yk_launch launch = {&work->range, work->items, args, bindings, 1 + work->more_count, {0}};
    memcpy(launch.offset, work->offset, sizeof launch.offset);
    launched seen = {0};
    yoke_status status = YOKE_OK;
    while (!status && !yk_span_empty(launch.items))
        status = launch_first_part(kernel, on, &launch, &seen);
    ck_assert_int_eq(
        clEnqueueReadBuffer(on->queue, memory, CL_TRUE, 0, work->bytes, work->data, 0, NULL, NULL),
        CL_SUCCESS);
    clReleaseMemObject(memory);
    if (out)
        *out = seen;
    return status;
}

int result_on(yoke_kernel *kernel, size_t device, bool shifted)
{
    int result = -1;
    size_t item = shifted ? 64 : 0;
    piece work = {.range = {.dimensions = 1, .size = {1, 1, 1}, .first = item},
                  .items = {item, item + 1},
                  .data = &result,
                  .bytes = sizeof result,
                  .origin = item * sizeof result};
    assert_ok(launch_piece(kernel, device, &work, NULL));
    return result;
}

int result_of(yoke_manager *manager, const char *source, const char *options)
{
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_kernel_create(manager, source, "k", options, &kernel));
    int result = result_on(kernel, 0, false);
    yoke_kernel_destroy(kernel);
    return result;
}
