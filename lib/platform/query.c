#include "platform/query.h"

#include <stdlib.h>
#include <string.h>

#include <CL/cl_ext.h>

#include "base/cl_error.h"
#include "platform/drivers.h"

const char yk_install_advice[] =
    "install your GPU vendor's OpenCL driver, or PoCL for the CPU (Debian and Ubuntu: apt install "
    "pocl-opencl-icd); drivers register in /etc/OpenCL/vendors, or where OCL_ICD_VENDORS points";

static bool ask(yk_query *query, cl_uint property, void *into, size_t size, size_t *needed)
{
    if (query->error == CL_SUCCESS && query->program)
        query->error = clGetProgramBuildInfo(query->program, query->device, property, size, into, needed);
    else if (query->error == CL_SUCCESS)
        query->error = query->device ? clGetDeviceInfo(query->device, property, size, into, needed)
                                     : clGetPlatformInfo(query->platform, property, size, into, needed);
    return query->error == CL_SUCCESS;
}

void *yk_query_bytes(yk_query *query, cl_uint property, size_t *size)
{
    size_t needed = 0;
    if (!ask(query, property, NULL, 0, &needed))
        return NULL;
    void *bytes = needed < SIZE_MAX ? calloc(needed + 1, 1) : NULL;
    if (!bytes) {
        query->error = CL_OUT_OF_HOST_MEMORY;
    } else if (needed > 0 && !ask(query, property, bytes, needed, NULL)) {
        free(bytes);
        return NULL;
    }
    if (size)
        *size = needed;
    return bytes;
}

void yk_query_into(yk_query *query, cl_uint property, void *into, size_t size)
{
    memset(into, 0, size);
    if (!ask(query, property, into, size, NULL))
        memset(into, 0, size);
}

yk_name yk_query_name(yk_query *query, cl_uint property)
{
    char *text = yk_query_bytes(query, property, NULL);
    yk_name name = yk_trim(text ? text : "");
    free(text);
    yk_mend_utf8(name.text);
    return name;
}

cl_uint yk_query_uint(yk_query *query, cl_uint property)
{
    cl_uint value;
    yk_query_into(query, property, &value, sizeof value);
    return value;
}

cl_ulong yk_query_ulong(yk_query *query, cl_uint property)
{
    cl_ulong value;
    yk_query_into(query, property, &value, sizeof value);
    return value;
}

size_t yk_query_size(yk_query *query, cl_uint property)
{
    size_t value;
    yk_query_into(query, property, &value, sizeof value);
    return value;
}

unsigned yk_query_version(yk_query *query)
{
    static const char prefix[] = "OpenCL ";
    yk_name version = yk_query_name(query, query->device ? CL_DEVICE_VERSION : CL_PLATFORM_VERSION);
    if (strncmp(version.text, prefix, sizeof prefix - 1) != 0)
        return 0;
    char *end = NULL;
    unsigned long major = strtoul(version.text + sizeof prefix - 1, &end, 10);
    return (unsigned)(10 * major + (*end == '.' ? strtoul(end + 1, NULL, 10) : 0));
}

yoke_status yk_list_platforms(cl_platform_id **out, size_t *count)
{
    cl_uint found = 0;
    cl_int (*list)(cl_uint, cl_platform_id *, cl_uint *) =
        yk_bypasses_loader() ? yk_get_own_platforms : clGetPlatformIDs;
    cl_int error = list(0, NULL, &found);
    if (error == CL_PLATFORM_NOT_FOUND_KHR || (error == CL_SUCCESS && found == 0))
        return yk_fail(YOKE_ERROR_NO_DEVICE, "no OpenCL driver was found: %s", yk_install_advice);
    if (error == CL_SUCCESS) {
        *out = calloc(found, sizeof(cl_platform_id));
        if (!*out)
            return yk_fail_memory();
        error = list(found, *out, NULL);
    }
    *count = error == CL_SUCCESS ? found : 0;
    return yk_cl_check(error, "the OpenCL loader", "clGetPlatformIDs");
}

cl_int yk_list_devices(cl_platform_id platform, cl_device_id **out, size_t *count)
{
    cl_uint found = 0;
    cl_int error = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, NULL, &found);
    if (error == CL_SUCCESS && found > 0) {
        *out = calloc(found, sizeof(cl_device_id));
        error =
            *out ? clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, found, *out, NULL) : CL_OUT_OF_HOST_MEMORY;
    }
    *count = error == CL_SUCCESS ? found : 0;
    return error == CL_DEVICE_NOT_FOUND ? CL_SUCCESS : error;
}

yk_name yk_uuid_text(const unsigned char *bytes)
{
    char digits[33];
    for (size_t i = 0; i < 16; i++)
        snprintf(digits + 2 * i, 3, "%02x", bytes[i]);
    return yk_uuid(digits);
}
