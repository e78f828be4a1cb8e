/* What the device says of itself. Its limits are those that all the selected devices keep, so that a kernel
 * which is written for them may run on any. */
#include <stdlib.h>

#include "icd/answer.h"
#include "icd/platform.h"
#include "icd/slots.h"
#include "memory/buffer.h"
#include "platform/drivers.h"
#include "platform/query.h"
#include "program/text.h"

/* How the devices' answers become one. */
typedef enum rule {
    FIXED,
    LEAST,
    SUM,
    COMMON_BITS,
    STRONGEST,
    CAPACITY
} rule;

typedef struct number {
    cl_device_info what;
    size_t size;
    rule rule;
    cl_ulong value; /* if FIXED; if LEAST and not 0, the most that it may be */
} number;

#define UINT sizeof(cl_uint)
#define ULONG sizeof(cl_ulong)
#define SIZE sizeof(size_t)

static const number numbers[] = {
    {CL_DEVICE_VENDOR_ID, UINT, STRONGEST, 0},
    {CL_DEVICE_MAX_COMPUTE_UNITS, UINT, SUM, 0},
    {CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, UINT, FIXED, 3},
    {CL_DEVICE_MAX_WORK_GROUP_SIZE, SIZE, LEAST, 0},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, UINT, STRONGEST, 0},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, UINT, STRONGEST, 0},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, UINT, STRONGEST, 0},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, UINT, STRONGEST, 0},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, UINT, STRONGEST, 0},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, UINT, STRONGEST, 0},
    {CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, UINT, LEAST, 0},
    {CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR, UINT, STRONGEST, 0},
    {CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, UINT, STRONGEST, 0},
    {CL_DEVICE_NATIVE_VECTOR_WIDTH_INT, UINT, STRONGEST, 0},
    {CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, UINT, STRONGEST, 0},
    {CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, UINT, STRONGEST, 0},
    {CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, UINT, STRONGEST, 0},
    {CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, UINT, LEAST, 0},
    {CL_DEVICE_MAX_CLOCK_FREQUENCY, UINT, STRONGEST, 0},
    {CL_DEVICE_ADDRESS_BITS, UINT, LEAST, 0},
    {CL_DEVICE_MAX_MEM_ALLOC_SIZE, ULONG, CAPACITY, 0},
    {CL_DEVICE_GLOBAL_MEM_SIZE, ULONG, CAPACITY, 0},
    {CL_DEVICE_IMAGE_SUPPORT, UINT, FIXED, CL_FALSE},
    {CL_DEVICE_MAX_READ_IMAGE_ARGS, UINT, FIXED, 0},
    {CL_DEVICE_MAX_WRITE_IMAGE_ARGS, UINT, FIXED, 0},
    {CL_DEVICE_IMAGE2D_MAX_WIDTH, SIZE, FIXED, 0},
    {CL_DEVICE_IMAGE2D_MAX_HEIGHT, SIZE, FIXED, 0},
    {CL_DEVICE_IMAGE3D_MAX_WIDTH, SIZE, FIXED, 0},
    {CL_DEVICE_IMAGE3D_MAX_HEIGHT, SIZE, FIXED, 0},
    {CL_DEVICE_IMAGE3D_MAX_DEPTH, SIZE, FIXED, 0},
    {CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, SIZE, FIXED, 0},
    {CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, SIZE, FIXED, 0},
    {CL_DEVICE_MAX_SAMPLERS, UINT, FIXED, 0},
    {CL_DEVICE_MAX_PARAMETER_SIZE, SIZE, LEAST, YK_MAX_ARGS * sizeof(cl_mem)},
    {CL_DEVICE_MEM_BASE_ADDR_ALIGN, UINT, FIXED, 8 * YK_SUB_BUFFER_ALIGNMENT},
    {CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, UINT, FIXED, YK_SUB_BUFFER_ALIGNMENT},
    {CL_DEVICE_SINGLE_FP_CONFIG, ULONG, COMMON_BITS, 0},
    {CL_DEVICE_DOUBLE_FP_CONFIG, ULONG, COMMON_BITS, 0},
    {CL_DEVICE_HALF_FP_CONFIG, ULONG, LEAST, 0},
    {CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, UINT, STRONGEST, 0},
    {CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, UINT, STRONGEST, 0},
    {CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, ULONG, STRONGEST, 0},
    {CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, ULONG, LEAST, 0},
    {CL_DEVICE_MAX_CONSTANT_ARGS, UINT, LEAST, 0},
    {CL_DEVICE_LOCAL_MEM_TYPE, UINT, STRONGEST, 0},
    {CL_DEVICE_LOCAL_MEM_SIZE, ULONG, LEAST, 0},
    {CL_DEVICE_ERROR_CORRECTION_SUPPORT, UINT, LEAST, 0},
    {CL_DEVICE_HOST_UNIFIED_MEMORY, UINT, LEAST, 0},
    {CL_DEVICE_PROFILING_TIMER_RESOLUTION, SIZE, FIXED, 1},
    {CL_DEVICE_ENDIAN_LITTLE, UINT, STRONGEST, 0},
    {CL_DEVICE_AVAILABLE, UINT, FIXED, CL_TRUE},
    {CL_DEVICE_COMPILER_AVAILABLE, UINT, FIXED, CL_TRUE},
    {CL_DEVICE_LINKER_AVAILABLE, UINT, FIXED, CL_TRUE},
    {CL_DEVICE_EXECUTION_CAPABILITIES, ULONG, FIXED, CL_EXEC_KERNEL},
    {CL_DEVICE_QUEUE_PROPERTIES, ULONG, FIXED,
     CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE},
    {CL_DEVICE_PRINTF_BUFFER_SIZE, SIZE, LEAST, 0},
    {CL_DEVICE_PREFERRED_INTEROP_USER_SYNC, UINT, FIXED, CL_TRUE},
    {CL_DEVICE_PARENT_DEVICE, sizeof(cl_device_id), FIXED, 0},
    {CL_DEVICE_PARTITION_MAX_SUB_DEVICES, UINT, FIXED, 0},
    {CL_DEVICE_PARTITION_PROPERTIES, sizeof(cl_device_partition_property), FIXED, 0},
    {CL_DEVICE_PARTITION_AFFINITY_DOMAIN, ULONG, FIXED, 0},
    {CL_DEVICE_PARTITION_TYPE, sizeof(cl_device_partition_property), FIXED, 0},
    {CL_DEVICE_REFERENCE_COUNT, UINT, FIXED, 1},
};

/* They add to the kernel language alone, so they need nothing of Yoke. */
static const char *const language_extensions[] = {
    "cl_khr_byte_addressable_store",    "cl_khr_fp16",
    "cl_khr_global_int32_base_atomics", "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics",  "cl_khr_local_int32_extended_atomics",
    "cl_khr_int64_base_atomics",        "cl_khr_int64_extended_atomics"};

static const yoke_device *strongest(const yoke_manager *manager)
{
    const yoke_device *best = manager->devices;
    for (size_t i = 1; i < manager->device_count; i++)
        if (manager->devices[i].traits.power > best->traits.power)
            best = &manager->devices[i];
    return best;
}

/* 0 if the driver does not say. */
static cl_ulong ask(const yoke_device *device, cl_device_info what, size_t size)
{
    yk_query query = {.device = device->id};
    yk_driver_lock(device);
    cl_ulong value = size == UINT ? yk_query_uint(&query, what) : yk_query_ulong(&query, what);
    yk_driver_unlock(device);
    return value;
}

/* A device that lacks a precision altogether is left out of the kernels that use it, so its 0 counts for
 * nothing among the common bits. */
static cl_ulong join(rule how, cl_ulong so_far, cl_ulong next)
{
    if (how == SUM)
        return so_far + next;
    if (how == COMMON_BITS)
        return so_far && next ? so_far & next : so_far | next;
    return next < so_far ? next : so_far;
}

/* Programs take all that a device offers, and the system kills one that leaves it nothing. */
size_t yk_offered_memory(const yoke_manager *manager)
{
    return yk_largest_stretched(manager) - manager->host_memory / 4;
}

static cl_ulong find_number(const yoke_manager *manager, const number *wanted)
{
    if (wanted->rule == FIXED)
        return wanted->value;
    if (wanted->rule == CAPACITY)
        return yk_offered_memory(manager);
    if (wanted->rule == STRONGEST)
        return ask(strongest(manager), wanted->what, wanted->size);
    cl_ulong value = ask(manager->devices, wanted->what, wanted->size);
    for (size_t i = 1; i < manager->device_count; i++)
        value = join(wanted->rule, value, ask(&manager->devices[i], wanted->what, wanted->size));
    return wanted->value ? join(LEAST, value, wanted->value) : value;
}

static cl_int answer_number(const yoke_manager *manager, cl_device_info what, yk_reply reply)
{
    for (const number *it = numbers; it < numbers + sizeof numbers / sizeof *numbers; it++) {
        if (it->what != what)
            continue;
        cl_ulong value = find_number(manager, it);
        return it->size == UINT ? YK_ANSWER(reply, cl_uint, (cl_uint)value)
                                : YK_ANSWER(reply, cl_ulong, value);
    }
    return CL_INVALID_VALUE;
}

static cl_int answer_group_sizes(const yoke_manager *manager, yk_reply reply)
{
    size_t sizes[3] = {SIZE_MAX, SIZE_MAX, SIZE_MAX};
    for (size_t i = 0; i < manager->device_count; i++)
        for (size_t d = 0; d < 3; d++)
            sizes[d] = yk_min(sizes[d], manager->devices[i].traits.max_group[d]);
    return yk_answer(reply, sizes, sizeof sizes);
}

static size_t count_devices_with(const yoke_manager *manager, const char *extension)
{
    size_t count = 0;
    for (const yoke_device *it = manager->devices; it < manager->devices + manager->device_count; it++) {
        yk_driver_lock(it);
        char *list = yk_query_bytes(&(yk_query){.device = it->id}, CL_DEVICE_EXTENSIONS, NULL);
        yk_driver_unlock(it);
        count += list && yk_list_has(list, extension);
        free(list);
    }
    return count;
}

static void list_extensions(const yoke_manager *manager, yk_text *out)
{
    yk_text_add(out, "cl_khr_icd");
    for (size_t i = 0; i < sizeof language_extensions / sizeof *language_extensions; i++)
        if (count_devices_with(manager, language_extensions[i]) == manager->device_count)
            yk_text_format(out, " %s", language_extensions[i]);
    if (count_devices_with(manager, "cl_khr_fp64"))
        yk_text_add(out, " cl_khr_fp64");
}

static void make_name(const yoke_manager *manager, yk_text *out)
{
    yk_text_format(out, YK_OWN_PLATFORM " (%s", strongest(manager)->name);
    if (manager->device_count > 1)
        yk_text_format(out, " and %zu more", manager->device_count - 1);
    yk_text_add(out, ")");
}

/* Libraries tune their kernels by the vendor. */
static void find_vendor(const yoke_manager *manager, yk_text *out)
{
    const yoke_device *device = strongest(manager);
    yk_driver_lock(device);
    yk_text_format(out, "%s", yk_query_name(&(yk_query){.device = device->id}, CL_DEVICE_VENDOR).text);
    yk_driver_unlock(device);
}

static cl_int answer_made(const yoke_manager *manager, void (*make)(const yoke_manager *, yk_text *),
                          yk_reply reply)
{
    yk_text text = {0};
    make(manager, &text);
    cl_int code = text.failed ? CL_OUT_OF_HOST_MEMORY : yk_answer_text(reply, text.bytes);
    free(text.bytes);
    return code;
}

/* A program that has asked for one type may insist on it. Any other tunes its kernels by the answer. */
static cl_device_type type_of(const yoke_manager *manager)
{
    if (yk_types_asked_for())
        return yk_types_asked_for();
    return strongest(manager)->traits.cpu ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU;
}

static cl_int get_info(cl_device_id device, cl_device_info what, size_t room, void *to, size_t *size)
{
    yk_reply reply = {room, to, size};
    if (device != yk_the_device)
        return CL_INVALID_DEVICE;
    const yoke_manager *manager = yk_the_manager();
    if (!manager)
        return CL_DEVICE_NOT_AVAILABLE;
    switch (what) {
    case CL_DEVICE_TYPE:
        return YK_ANSWER(reply, cl_device_type, type_of(manager));
    case CL_DEVICE_PLATFORM:
        return YK_ANSWER(reply, cl_platform_id, yk_the_platform);
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return answer_group_sizes(manager, reply);
    case CL_DEVICE_NAME:
        return answer_made(manager, make_name, reply);
    case CL_DEVICE_VENDOR:
        return answer_made(manager, find_vendor, reply);
    case CL_DEVICE_EXTENSIONS:
        return answer_made(manager, list_extensions, reply);
    case CL_DRIVER_VERSION:
        return yk_answer_text(reply, PACKAGE_VERSION);
    case CL_DEVICE_PROFILE:
        return yk_answer_text(reply, "FULL_PROFILE");
    case CL_DEVICE_VERSION:
        return yk_answer_text(reply, "OpenCL 1.2 Yoke");
    case CL_DEVICE_OPENCL_C_VERSION:
        return yk_answer_text(reply, "OpenCL C 1.2 Yoke");
    case CL_DEVICE_BUILT_IN_KERNELS:
        return yk_answer_text(reply, "");
    default:
        return answer_number(manager, what, reply);
    }
}

static cl_int check_device(cl_device_id device)
{
    return device == yk_the_device ? CL_SUCCESS : CL_INVALID_DEVICE;
}

/* It lists no way to be cut, so every way is an invalid value. */
static cl_int create_sub_devices(cl_device_id device, const cl_device_partition_property *properties,
                                 cl_uint room, cl_device_id *devices, cl_uint *count)
{
    (void)properties, (void)room, (void)devices, (void)count;
    return device == yk_the_device ? CL_INVALID_VALUE : CL_INVALID_DEVICE;
}

void yk_add_device_calls(cl_icd_dispatch *table)
{
    table->clGetDeviceInfo = get_info;
    table->clRetainDevice = table->clReleaseDevice = check_device;
    table->clCreateSubDevices = create_sub_devices;
}
