/* Contexts. All share the one manager, and only keep their objects apart. */
#include "icd/answer.h"
#include "icd/platform.h"
#include "icd/slots.h"
#include "icd/spares.h"

typedef void(CL_CALLBACK *notifier)(const char *message, const void *data, size_t size, void *user_data);

static void destroy(void *self)
{
    cl_context context = self;
    yk_spares_free(context);
    yoke_buffer_destroy(context->no_buffer);
}

/* No key may come twice, so the list is short. */
static cl_int take_properties(cl_context context, const cl_context_properties *properties)
{
    size_t count = 0;
    for (; properties[count]; count += 2) {
        cl_context_properties key = properties[count];
        bool is_known = key == CL_CONTEXT_PLATFORM || key == CL_CONTEXT_INTEROP_USER_SYNC;
        if (!is_known || count > 2 || (count == 2 && key == properties[0]))
            return CL_INVALID_PROPERTY;
        if (key == CL_CONTEXT_PLATFORM && properties[count + 1] != (cl_context_properties)yk_the_platform)
            return CL_INVALID_PLATFORM;
    }
    context->property_count = count + 1;
    memcpy(context->properties, properties, context->property_count * sizeof *properties);
    return CL_SUCCESS;
}

static cl_int open_context(cl_context context, const cl_context_properties *properties)
{
    if (!context->notify && context->user_data)
        return CL_INVALID_VALUE;
    cl_int code = properties ? take_properties(context, properties) : CL_SUCCESS;
    if (code)
        return code;
    context->manager = yk_the_manager();
    if (!context->manager)
        return CL_DEVICE_NOT_AVAILABLE;
    return yk_code_of(context, yoke_stretched_create(context->manager, 0, 1, &context->no_buffer));
}

/* `code` is the verdict on the devices. */
static cl_context create_if(cl_int code, const cl_context_properties *properties, notifier notify,
                            void *user_data, cl_int *code_out)
{
    cl_context context = code ? NULL : yk_object_create(YK_CONTEXT, NULL, destroy);
    if (!context)
        return yk_hand_out(NULL, code ? code : CL_OUT_OF_HOST_MEMORY, code_out);
    context->notify = notify;
    context->user_data = user_data;
    return yk_hand_out(context, open_context(context, properties), code_out);
}

static cl_context create(const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
                         notifier notify, void *user_data, cl_int *code_out)
{
    return create_if(count ? yk_check_devices(count, devices) : CL_INVALID_VALUE, properties, notify,
                     user_data, code_out);
}

static cl_context create_from_type(const cl_context_properties *properties, cl_device_type type,
                                   notifier notify, void *user_data, cl_int *code_out)
{
    return create_if(yk_request_device(type, true), properties, notify, user_data, code_out);
}

static cl_int retain(cl_context context)
{
    return yk_retain(YK_CONTEXT, context, CL_INVALID_CONTEXT);
}

static cl_int release(cl_context context)
{
    return yk_release(YK_CONTEXT, context, CL_INVALID_CONTEXT);
}

static cl_int get_info(cl_context context, cl_context_info what, size_t room, void *to, size_t *size)
{
    yk_reply reply = {room, to, size};
    if (!yk_is(YK_CONTEXT, context))
        return CL_INVALID_CONTEXT;
    switch (what) {
    case CL_CONTEXT_REFERENCE_COUNT:
        return YK_ANSWER(reply, cl_uint, context->object.references);
    case CL_CONTEXT_NUM_DEVICES:
        return YK_ANSWER(reply, cl_uint, 1);
    case CL_CONTEXT_DEVICES:
        return YK_ANSWER(reply, cl_device_id, yk_the_device);
    case CL_CONTEXT_PROPERTIES:
        return yk_answer(reply, context->properties, context->property_count * sizeof *context->properties);
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_int get_image_formats(cl_context context, cl_mem_flags flags, cl_mem_object_type type, cl_uint room,
                                cl_image_format *formats, cl_uint *count)
{
    (void)flags, (void)type;
    if (!yk_is(YK_CONTEXT, context))
        return CL_INVALID_CONTEXT;
    if (count)
        *count = 0;
    return formats && room == 0 ? CL_INVALID_VALUE : CL_SUCCESS;
}

void yk_add_context_calls(cl_icd_dispatch *table)
{
    table->clCreateContext = create;
    table->clCreateContextFromType = create_from_type;
    table->clRetainContext = retain;
    table->clReleaseContext = release;
    table->clGetContextInfo = get_info;
    table->clGetSupportedImageFormats = get_image_formats;
}
