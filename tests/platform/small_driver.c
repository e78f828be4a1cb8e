/* A driver with two platforms that can be listed and started, and no more. Each shows the same two GPUs.
 * SMALL_DRIVER names a way to misbehave. */
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <CL/cl_icd.h>

typedef struct object {
    const cl_icd_dispatch *dispatch;
    cl_uint number;
} object;

typedef struct reply {
    size_t room;
    void *into;
    size_t *size;
} reply;

static const cl_icd_dispatch dispatch;
static object platforms[] = {{&dispatch, 0}, {&dispatch, 1}};
static object devices[] = {{&dispatch, 0}, {&dispatch, 1}, {&dispatch, 2}, {&dispatch, 3}};
static object context_or_queue = {&dispatch, 0};
static const void *dispatch_data[2];

static bool behaves(const char *way)
{
    const char *chosen = getenv("SMALL_DRIVER");
    return chosen && strcmp(chosen, way) == 0;
}

/* Sanitizers would turn the signal into a report. */
static void crash_if(const char *way)
{
    if (behaves(way)) {
        signal(SIGSEGV, SIG_DFL);
        raise(SIGSEGV);
    }
}

static cl_int give(reply to, const void *bytes, size_t size)
{
    if (to.into && to.room < size)
        return CL_INVALID_VALUE;
    if (to.into)
        memcpy(to.into, bytes, size);
    if (to.size)
        *to.size = size;
    return CL_SUCCESS;
}

static cl_int give_text(reply to, const char *text)
{
    return give(to, text, strlen(text) + 1);
}

static cl_int give_pair(object *pair, cl_uint room, void **into, cl_uint *count)
{
    for (cl_uint i = 0; into && i < room && i < 2; i++)
        into[i] = &pair[i];
    if (count)
        *count = 2;
    return CL_SUCCESS;
}

static cl_int list_platforms(cl_uint room, cl_platform_id *into, cl_uint *count)
{
    crash_if("crash-at-load");
    if (behaves("exit-at-load"))
        _Exit(0);
    return give_pair(platforms, room, (void **)into, count);
}

static cl_int platform_info(cl_platform_id platform, cl_platform_info name, size_t room, void *into,
                            size_t *size)
{
    reply to = {room, into, size};
    if (dispatch_data[((object *)platform)->number] != &dispatch)
        crash_if("icd-2"); /* as a loader of that version would, on its way here */
    switch (name) {
    case CL_PLATFORM_NAME:
        if (behaves("latin-1") && ((object *)platform)->number == 0)
            return give_text(to, "Sm\xe5ll A");
        return give_text(to, ((object *)platform)->number ? "Small B" : "Small A");
    case CL_PLATFORM_VERSION:
        return give_text(to, "OpenCL 1.2 small");
    case CL_PLATFORM_EXTENSIONS:
        return give_text(to, "cl_khr_icd");
    default:
        return give_text(to, "small");
    }
}

static cl_int list_devices(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *into,
                           cl_uint *count)
{
    if (behaves("no-device") || !(type & CL_DEVICE_TYPE_GPU))
        return CL_DEVICE_NOT_FOUND;
    if (behaves("no-listing"))
        return CL_OUT_OF_RESOURCES;
    return give_pair(devices + 2 * (size_t)((object *)platform)->number, room, (void **)into, count);
}

/* AMD's only way to tell GPUs apart. SMALL_DRIVER_BUS moves them; the unused bytes differ between processes.
 */
static cl_int give_topology(reply to, cl_uint number)
{
    const char *bus = getenv("SMALL_DRIVER_BUS");
    unsigned char topology[24] = {1};
    memcpy(topology + 4, &(pid_t){getpid()}, sizeof(pid_t));
    topology[21] = (unsigned char)strtoul(bus ? bus : "1", NULL, 10);
    topology[22] = number % 2;
    return give(to, topology, sizeof topology);
}

static cl_int device_info(cl_device_id device, cl_device_info name, size_t room, void *into, size_t *size)
{
    reply to = {room, into, size};
    cl_uint number = ((object *)device)->number;
    crash_if("crash-in-query");
    if (behaves("amd") && name == CL_DEVICE_EXTENSIONS)
        return give_text(to, "cl_amd_device_attribute_query");
    if (behaves("amd") && (name == 0x410F || name == 0x4008 || name == 0x4009))
        return CL_INVALID_VALUE;
    if (behaves("amd") && name == 0x4037)
        return give_topology(to, number);
    switch (name) {
    case CL_DEVICE_NAME:
        return give_text(to, behaves("latin-1") ? "Sm\xe5ll\xae \xc2\xb5GPU \xe9" : "  Small \"GPU\" ");
    case CL_DEVICE_VERSION:
    case CL_DRIVER_VERSION:
        return give_text(to, behaves("old") ? "OpenCL 1.1 small" : "OpenCL 1.2 small");
    case CL_DEVICE_EXTENSIONS: /* the platforms tell the address in different ways */
        return give_text(to, number < 2 ? "cl_khr_pci_bus_info" : "cl_nv_device_attribute_query");
    case 0x410F:
        return give(to, (cl_uint[]){0, 0x3b, number, 0}, 4 * sizeof(cl_uint));
    case 0x4008:
        return give(to, &(cl_uint){0x3b}, sizeof(cl_uint));
    case 0x4009:
        return give(to, &(cl_uint){number % 2 << 3}, sizeof(cl_uint));
    case CL_DEVICE_TYPE:
        return give(to, &(cl_ulong){CL_DEVICE_TYPE_GPU}, sizeof(cl_ulong));
    case CL_DEVICE_GLOBAL_MEM_SIZE:
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:
    case CL_DEVICE_LOCAL_MEM_SIZE:
    case CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE:
        return give(to, &(cl_ulong){1 << 20}, sizeof(cl_ulong));
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return give(to, &(size_t){64}, sizeof(size_t));
    case CL_DEVICE_AVAILABLE:
    case CL_DEVICE_COMPILER_AVAILABLE:
    case CL_DEVICE_ENDIAN_LITTLE:
    case CL_DEVICE_MAX_COMPUTE_UNITS:
    case CL_DEVICE_MAX_CLOCK_FREQUENCY:
        return give(to, &(cl_uint){1}, sizeof(cl_uint));
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *ids,
                                 void (*notify)(const char *, const void *, size_t, void *), void *data,
                                 cl_int *error)
{
    (void)properties, (void)notify, (void)data;
    crash_if("crash-at-start");
    *error = behaves("no-sharing") && count > 1 ? CL_INVALID_DEVICE : CL_SUCCESS;
    for (cl_uint i = 0; i < count; i++)
        if (behaves("first-broken") && (object *)ids[i] == devices)
            *error = CL_DEVICE_NOT_AVAILABLE;
    return *error ? NULL : (cl_context)&context_or_queue;
}

static cl_command_queue create_queue(cl_context context, cl_device_id id,
                                     cl_command_queue_properties properties, cl_int *error)
{
    (void)id, (void)properties;
    if (error)
        *error = CL_SUCCESS;
    return (cl_command_queue)context;
}

static cl_program refuse_program(cl_context context, cl_uint count, const char **texts, const size_t *lengths,
                                 cl_int *error)
{
    (void)context, (void)count, (void)texts, (void)lengths;
    *error = CL_OUT_OF_RESOURCES;
    return NULL;
}

static cl_int keep_context(cl_context context)
{
    return context ? CL_SUCCESS : CL_INVALID_CONTEXT;
}

static cl_int keep_queue(cl_command_queue queue)
{
    return queue ? CL_SUCCESS : CL_INVALID_COMMAND_QUEUE;
}

static const cl_icd_dispatch dispatch = {.clGetPlatformInfo = platform_info,
                                         .clGetDeviceIDs = list_devices,
                                         .clGetDeviceInfo = device_info,
                                         .clCreateContext = create_context,
                                         .clRetainContext = keep_context,
                                         .clReleaseContext = keep_context,
                                         .clCreateCommandQueue = create_queue,
                                         .clReleaseCommandQueue = keep_queue,
                                         .clCreateProgramWithSource = refuse_program};

static cl_int set_dispatch_data(cl_platform_id platform, void *data)
{
    dispatch_data[((object *)platform)->number] = data;
    return CL_SUCCESS;
}

void *clGetExtensionFunctionAddress(const char *name)
{
    if (behaves("icd-2") && strcmp(name, "clIcdSetPlatformDispatchDataKHR") == 0)
        return (void *)set_dispatch_data;
    if (strcmp(name, "clGetPlatformInfo") == 0)
        return (void *)platform_info;
    return strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? (void *)list_platforms : NULL;
}
