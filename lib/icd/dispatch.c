/* What a loader finds in the library. */
#include <pthread.h>

#include "icd/slots.h"

static void fill_table(void)
{
    static void (*const parts[])(cl_icd_dispatch *) = {
        yk_fill_with_refusals, yk_add_platform_calls, yk_add_device_calls, yk_add_context_calls,
        yk_add_queue_calls,    yk_add_event_calls,    yk_add_memory_calls, yk_add_transfer_calls,
        yk_add_map_calls,      yk_add_program_calls,  yk_add_build_calls,  yk_add_kernel_calls,
        yk_add_launch_calls};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        parts[i](&yk_dispatch_table);
}

static const cl_icd_dispatch *table(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_table);
    return &yk_dispatch_table;
}

cl_int clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id *platforms, cl_uint *num_platforms)
{
    return table()->clGetPlatformIDs(num_entries, platforms, num_platforms);
}

void *clGetExtensionFunctionAddress(const char *func_name)
{
    return table()->clGetExtensionFunctionAddress(func_name);
}
