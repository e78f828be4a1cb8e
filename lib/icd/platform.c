#include "icd/platform.h"

#include "icd/answer.h"
#include "icd/slots.h"
#include "platform/drivers.h"

struct _cl_platform_id {
    const cl_icd_dispatch *dispatch;
};

struct _cl_device_id {
    const cl_icd_dispatch *dispatch;
};

struct _cl_platform_id *const yk_the_platform = &(struct _cl_platform_id){&yk_dispatch_table};
struct _cl_device_id *const yk_the_device = &(struct _cl_device_id){&yk_dispatch_table};

static _Atomic cl_device_type asked_for;

cl_int yk_code_of(cl_context context, yoke_status status)
{
    if (status == YOKE_OK)
        return CL_SUCCESS;
    if (yk_bypasses_loader())
        fprintf(stderr, "yoke-run: %s\n", yoke_last_error());
    if (context && context->notify)
        context->notify(yoke_last_error(), NULL, 0, context->user_data);
    return status == YOKE_ERROR_MEMORY ? CL_MEM_OBJECT_ALLOCATION_FAILURE : CL_OUT_OF_RESOURCES;
}

/* Only a shortage of memory may pass, so after another failure it is not tried again. */
yoke_manager *yk_the_manager(void)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static yoke_manager *manager;
    static yoke_status status = YOKE_ERROR_MEMORY;
    pthread_mutex_lock(&mutex);
    if (status == YOKE_ERROR_MEMORY) {
        status = yoke_manager_create(NULL, &manager);
        yk_code_of(NULL, status);
    }
    yoke_manager *made = manager;
    pthread_mutex_unlock(&mutex);
    return made;
}

static cl_int get_platforms(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    if (platforms ? room == 0 : !count)
        return CL_INVALID_VALUE;
    if (platforms)
        platforms[0] = yk_the_platform;
    if (count)
        *count = 1;
    return CL_SUCCESS;
}

static cl_int get_info(cl_platform_id platform, cl_platform_info what, size_t room, void *to, size_t *size)
{
    yk_reply reply = {room, to, size};
    if (platform && platform != yk_the_platform)
        return CL_INVALID_PLATFORM;
    switch (what) {
    case CL_PLATFORM_PROFILE:
        return yk_answer_text(reply, "FULL_PROFILE");
    case CL_PLATFORM_VERSION:
        return yk_answer_text(reply, "OpenCL 1.2 Yoke " PACKAGE_VERSION);
    case CL_PLATFORM_NAME:
    case CL_PLATFORM_VENDOR:
        return yk_answer_text(reply, YK_OWN_PLATFORM);
    case CL_PLATFORM_EXTENSIONS:
        return yk_answer_text(reply, "cl_khr_icd");
    case CL_PLATFORM_ICD_SUFFIX_KHR:
        return yk_answer_text(reply, "YOKE");
    default:
        return CL_INVALID_VALUE;
    }
}

cl_device_type yk_types_asked_for(void)
{
    return asked_for;
}

cl_int yk_request_device(cl_device_type type, bool takes)
{
    const cl_device_type answered = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU;
    const cl_device_type known = answered | CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;
    if (type == 0 || (type != CL_DEVICE_TYPE_ALL && (type & ~known)))
        return CL_INVALID_DEVICE_TYPE;
    if (takes && (type == CL_DEVICE_TYPE_CPU || type == CL_DEVICE_TYPE_GPU))
        asked_for |= type;
    return type & answered ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

cl_int yk_check_devices(cl_uint count, const cl_device_id *devices)
{
    if ((count == 0) != (devices == NULL))
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < count; i++)
        if (devices[i] != yk_the_device)
            return CL_INVALID_DEVICE;
    return CL_SUCCESS;
}

static cl_int get_devices(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *devices,
                          cl_uint *count)
{
    if (platform && platform != yk_the_platform)
        return CL_INVALID_PLATFORM;
    if (devices ? room == 0 : !count)
        return CL_INVALID_VALUE;
    cl_int code = yk_request_device(type, devices != NULL);
    if (devices && code == CL_SUCCESS)
        devices[0] = yk_the_device;
    if (count)
        *count = code == CL_SUCCESS;
    return code;
}

/* A loader asks for these two by name. */
static void *find_function(const char *name)
{
    if (name && strcmp(name, "clIcdGetPlatformIDsKHR") == 0)
        return (void *)get_platforms;
    return name && strcmp(name, "clGetPlatformInfo") == 0 ? (void *)get_info : NULL;
}

static void *find_platform_function(cl_platform_id platform, const char *name)
{
    return platform == yk_the_platform ? find_function(name) : NULL;
}

static cl_int unload_compiler(void)
{
    return CL_SUCCESS;
}

static cl_int unload_platform_compiler(cl_platform_id platform)
{
    return platform == yk_the_platform ? CL_SUCCESS : CL_INVALID_PLATFORM;
}

void yk_add_platform_calls(cl_icd_dispatch *table)
{
    table->clGetPlatformIDs = get_platforms;
    table->clGetPlatformInfo = get_info;
    table->clGetDeviceIDs = get_devices;
    table->clGetExtensionFunctionAddress = find_function;
    table->clGetExtensionFunctionAddressForPlatform = find_platform_function;
    table->clUnloadCompiler = unload_compiler;
    table->clUnloadPlatformCompiler = unload_platform_compiler;
}
