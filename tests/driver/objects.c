/* The calls that make, release and describe objects. */
#include <stdio.h>
#include <string.h>

#include "driver/sparse.h"

enum {
    LEAST_SPARSE = 1 << 30,
    FORCE_HOST_MEMORY_INTEL = 1 << 20
};

#define SPREAD(...) __VA_ARGS__

/* A call that returns its error code. */
#define PLAIN(name, device, parameters, arguments)                                                           \
    cl_int name parameters                                                                                   \
    {                                                                                                        \
        cl_int fault = fault_for(#name, device, NULL);                                                       \
        return fault ? fault : REAL(name)(SPREAD arguments);                                                 \
    }

/* A call that returns a new object. */
#define CREATE(type, name, on_device, parameters, arguments)                                                 \
    type name(SPREAD parameters, cl_int *errcode_ret)                                                        \
    {                                                                                                        \
        cl_int code = fault_for(#name, on_device, NULL);                                                     \
        type made = code ? NULL : REAL(name)(SPREAD arguments, &code);                                       \
        object_add((object){.handle = made, .device = (on_device)});                                         \
        return with_code(made, code, errcode_ret);                                                           \
    }

/* A release that is struck reports a failure but takes effect: a caller could do nothing about it. */
#define COUNTED(type, Name, handle)                                                                          \
    cl_int clRetain##Name(type handle)                                                                       \
    {                                                                                                        \
        return object_retain(__func__, handle) ? REAL(clRetain##Name)(handle) : CL_INVALID_VALUE;            \
    }                                                                                                        \
    cl_int clRelease##Name(type handle)                                                                      \
    {                                                                                                        \
        cl_int fault = fault_for(__func__, NULL, NULL);                                                      \
        cl_int code = object_release(__func__, handle) ? REAL(clRelease##Name)(handle) : CL_INVALID_VALUE;   \
        return fault ? fault : code;                                                                         \
    }

#define ANSWER_PARAMETERS size_t param_value_size, void *param_value, size_t *param_value_size_ret
#define ANSWER param_name, param_value_size, param_value, param_value_size_ret

#define QUERY(name, type, handle)                                                                            \
    PLAIN(name, NULL, (type handle, cl_uint param_name, ANSWER_PARAMETERS), (handle, ANSWER))

COUNTED(cl_context, Context, context)
COUNTED(cl_command_queue, CommandQueue, command_queue)
COUNTED(cl_mem, MemObject, memobj)
COUNTED(cl_program, Program, program)
COUNTED(cl_kernel, Kernel, kernel)
COUNTED(cl_event, Event, event)

QUERY(clGetContextInfo, cl_context, context)
QUERY(clGetCommandQueueInfo, cl_command_queue, command_queue)
QUERY(clGetMemObjectInfo, cl_mem, memobj)
QUERY(clGetKernelInfo, cl_kernel, kernel)

/* clang-format off */
PLAIN(clGetPlatformIDs, NULL,
      (cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms),
      (num_entries, platforms, num_platforms))
PLAIN(clGetDeviceIDs, NULL,
      (cl_platform_id platform, cl_device_type device_type, cl_uint num_entries, cl_device_id *devices,
       cl_uint *num_devices),
      (platform, device_type, num_entries, devices, num_devices))
PLAIN(clCreateSubDevices, NULL,
      (cl_device_id in_device, const cl_device_partition_property *properties, cl_uint num_devices,
       cl_device_id *out_devices, cl_uint *num_devices_ret),
      (in_device, properties, num_devices, out_devices, num_devices_ret))
PLAIN(clBuildProgram, num_devices ? device_list[0] : NULL,
      (cl_program program, cl_uint num_devices, const cl_device_id *device_list, const char *options,
       void (*pfn_notify)(cl_program, void *), void *user_data),
      (program, num_devices, device_list, options, pfn_notify, user_data))
PLAIN(clGetProgramBuildInfo, NULL,
      (cl_program program, cl_device_id device, cl_program_build_info param_name, ANSWER_PARAMETERS),
      (program, device, ANSWER))
PLAIN(clGetKernelArgInfo, NULL,
      (cl_kernel kernel, cl_uint arg_indx, cl_kernel_arg_info param_name, ANSWER_PARAMETERS),
      (kernel, arg_indx, ANSWER))

CREATE(cl_context, clCreateContext, NULL,
       (const cl_context_properties *properties, cl_uint num_devices, const cl_device_id *devices,
        void (*pfn_notify)(const char *, const void *, size_t, void *), void *user_data),
       (properties, num_devices, devices, pfn_notify, user_data))
CREATE(cl_command_queue, clCreateCommandQueue, device,
       (cl_context context, cl_device_id device, cl_command_queue_properties properties),
       (context, device, properties))
CREATE(cl_mem, clCreateSubBuffer, NULL,
       (cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type buffer_create_type,
        const void *buffer_create_info),
       (buffer, flags, buffer_create_type, buffer_create_info))
CREATE(cl_program, clCreateProgramWithSource, NULL,
       (cl_context context, cl_uint count, const char **strings, const size_t *lengths),
       (context, count, strings, lengths))
CREATE(cl_program, clCreateProgramWithBinary, NULL,
       (cl_context context, cl_uint num_devices, const cl_device_id *device_list, const size_t *lengths,
        const unsigned char **binaries, cl_int *binary_status),
       (context, num_devices, device_list, lengths, binaries, binary_status))
CREATE(cl_kernel, clCreateKernel, NULL, (cl_program program, const char *kernel_name), (program, kernel_name))
/* clang-format on */

/* PoCL 5 clears the caller's pointers to the binaries that it does not have. */
static void clear_empty_binaries(cl_program program, unsigned char **binaries, size_t count)
{
    size_t sizes[64] = {0};
    if (REAL(clGetProgramInfo)(program, CL_PROGRAM_BINARY_SIZES, sizeof sizes, sizes, NULL) != CL_SUCCESS)
        return;
    for (size_t i = 0; i < count && i < sizeof sizes / sizeof *sizes; i++)
        if (!sizes[i])
            binaries[i] = NULL;
}

cl_int clGetProgramInfo(cl_program program, cl_program_info param_name, ANSWER_PARAMETERS)
{
    cl_int code = fault_for(__func__, NULL, NULL);
    if (!code)
        code = REAL(clGetProgramInfo)(program, ANSWER);
    if (!code && param_name == CL_PROGRAM_BINARIES && param_value)
        clear_empty_binaries(program, param_value, param_value_size / sizeof(unsigned char *));
    return code;
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint num_kernels, cl_kernel *kernels,
                                cl_uint *num_kernels_ret)
{
    cl_uint count = 0;
    cl_int code = fault_for(__func__, NULL, NULL);
    if (!code)
        code = REAL(clCreateKernelsInProgram)(program, num_kernels, kernels, &count);
    for (cl_uint i = 0; !code && kernels && i < count; i++)
        object_add((object){.handle = kernels[i]});
    if (!code && num_kernels_ret)
        *num_kernels_ret = count;
    return code;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint arg_index, size_t arg_size, const void *arg_value)
{
    cl_int fault = fault_for(__func__, NULL, NULL);
    if (fault)
        return fault;
    const void *handle = NULL;
    if (arg_value && arg_size == sizeof handle)
        memcpy(&handle, arg_value, sizeof handle);
    object_bind(kernel, arg_index, handle);
    return REAL(clSetKernelArg)(kernel, arg_index, arg_size, arg_value);
}

static bool lies_in_host(cl_mem_flags flags)
{
    if (poses_as_intel() && quirks.discrete)
        return flags & (CL_MEM_USE_HOST_PTR | FORCE_HOST_MEMORY_INTEL);
    return flags & (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                      cl_int *errcode_ret)
{
    bool in_host = lies_in_host(flags);
    if (quirks.vendor == VENDOR_INTEL)
        flags &= ~(cl_mem_flags)FORCE_HOST_MEMORY_INTEL;
    size_t room = quirks.free_memory ? quirks.free_memory : quirks.memory;
    bool fits = in_host || !room || driver_device_bytes(context) + size <= room;
    cl_int code = fault_for(__func__, NULL, NULL);
    if (!code && quirks.max_allocation && size > quirks.max_allocation)
        code = CL_INVALID_BUFFER_SIZE;
    if (!code && !fits && !quirks.allocates_late)
        code = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    cl_mem made = NULL;
    char *pages = NULL;
    if (!code && quirks.sparse && !in_host && size >= LEAST_SPARSE)
        made = sparse_create(context, size, &pages, &code);
    else if (!code)
        made = REAL(clCreateBuffer)(context, flags, size, host_ptr, &code);
    object_add((object){.handle = made,
                        .context = context,
                        .bytes = in_host || !fits ? 0 : size,
                        .pages = pages,
                        .failed = !fits});
    return with_code(made, code, errcode_ret);
}

static void lower(void *answers, size_t count, size_t limit)
{
    for (size_t *answer = answers; limit && count--; answer++)
        if (*answer > limit)
            *answer = limit;
}

static void disguise_device(cl_device_info name, void *answer)
{
    if (name == CL_DEVICE_GLOBAL_MEM_SIZE && quirks.memory)
        *(cl_ulong *)answer = quirks.memory;
    if (name == CL_DEVICE_MAX_MEM_ALLOC_SIZE && quirks.max_allocation)
        *(cl_ulong *)answer = quirks.max_allocation;
    if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE || name == CL_DEVICE_MAX_WORK_ITEM_SIZES)
        lower(answer, name == CL_DEVICE_MAX_WORK_GROUP_SIZE ? 1 : 3, quirks.max_group);
    if (name == CL_DEVICE_ADDRESS_BITS && quirks.address_bits)
        *(cl_uint *)answer = quirks.address_bits;
    if (name == CL_DEVICE_TYPE && quirks.discrete)
        *(cl_device_type *)answer = CL_DEVICE_TYPE_GPU;
    if (name == CL_DEVICE_HOST_UNIFIED_MEMORY && quirks.discrete)
        *(cl_bool *)answer = CL_FALSE;
}

static cl_int answer_with_prefix(const char *prefix, const char *text, ANSWER_PARAMETERS)
{
    size_t size =
        (size_t)snprintf(param_value, param_value ? param_value_size : 0, "%s %s", prefix, text) + 1;
    if (param_value_size_ret)
        *param_value_size_ret = size;
    return param_value && size > param_value_size ? CL_INVALID_VALUE : CL_SUCCESS;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info param_name, ANSWER_PARAMETERS)
{
    cl_int code = fault_for(__func__, NULL, NULL);
    if (code)
        return code;
    if (param_name != CL_PLATFORM_NAME || quirks.vendor == VENDOR_REAL)
        return REAL(clGetPlatformInfo)(platform, ANSWER);
    char name[256] = "";
    REAL(clGetPlatformInfo)(platform, param_name, sizeof name, name, NULL);
    return answer_with_prefix(poses_as_intel() ? "Intel(R)" : "NVIDIA", name, param_value_size, param_value,
                              param_value_size_ret);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, ANSWER_PARAMETERS)
{
    cl_int code = fault_for(__func__, NULL, NULL);
    if (!code && param_name == CL_DEVICE_EXTENSIONS && quirks.vendor == VENDOR_INTEL) {
        char names[8192] = "";
        REAL(clGetDeviceInfo)(device, param_name, sizeof names, names, NULL);
        return answer_with_prefix("cl_intel_mem_force_host_memory", names, param_value_size, param_value,
                                  param_value_size_ret);
    }
    if (!code)
        code = REAL(clGetDeviceInfo)(device, ANSWER);
    if (!code && param_value)
        disguise_device(param_name, param_value);
    return code;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info param_name,
                                ANSWER_PARAMETERS)
{
    cl_int code = fault_for(__func__, NULL, NULL);
    if (!code)
        code = REAL(clGetKernelWorkGroupInfo)(kernel, device, ANSWER);
    if (!code && param_value && param_name == CL_KERNEL_WORK_GROUP_SIZE)
        lower(param_value, 1, quirks.max_group);
    return code;
}
