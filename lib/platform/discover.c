#include "platform/discover.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/cl_error.h"
#include "platform/drivers.h"
#include "platform/query.h"

static pthread_mutex_t serial_mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;

void yk_serial_lock(void)
{
    pthread_mutex_lock(&serial_mutex);
}

void yk_serial_unlock(void)
{
    pthread_mutex_unlock(&serial_mutex);
}

bool yk_is_serial(const yk_found *found)
{
    return strstr(found->platform_name.text, "Oclgrind") || strstr(found->name.text, "Oclgrind");
}

static yk_kind kind_of(cl_device_type type)
{
    switch (type & ~(cl_device_type)CL_DEVICE_TYPE_DEFAULT) {
    case CL_DEVICE_TYPE_CPU:
        return YK_KIND_CPU;
    case CL_DEVICE_TYPE_GPU:
        return YK_KIND_GPU;
    case CL_DEVICE_TYPE_ACCELERATOR:
        return YK_KIND_ACCELERATOR;
    default:
        return YK_KIND_OTHER;
    }
}

static yk_name uuid_of(cl_device_id id, const char *extensions)
{
    static const unsigned char unknown[16];
    unsigned char bytes[16] = {0};
    yk_query query = {.device = id};
    if (yk_list_has(extensions, "cl_khr_device_uuid"))
        yk_query_into(&query, YK_CL_DEVICE_UUID_KHR, bytes, sizeof bytes);
    return memcmp(bytes, unknown, sizeof bytes) == 0 ? (yk_name){""} : yk_uuid_text(bytes);
}

static yk_name pci_address_of(cl_device_id id, const char *extensions)
{
    yk_query query = {.device = id};
    cl_uint at[4] = {0}; /* domain, bus, slot, function */
    if (yk_list_has(extensions, "cl_khr_pci_bus_info")) {
        yk_query_into(&query, YK_CL_DEVICE_PCI_BUS_INFO_KHR, at, sizeof at);
    } else if (yk_list_has(extensions, "cl_nv_device_attribute_query")) {
        cl_uint slot = yk_query_uint(&query, YK_CL_DEVICE_PCI_SLOT_ID_NV);
        at[1] = yk_query_uint(&query, YK_CL_DEVICE_PCI_BUS_ID_NV);
        at[2] = slot >> 3;
        at[3] = slot & 7;
        at[0] = yk_query_uint(&(yk_query){.device = id}, YK_CL_DEVICE_PCI_DOMAIN_ID_NV); /* newer drivers */
    } else if (yk_list_has(extensions, "cl_amd_device_attribute_query")) {
        unsigned char topology[24]; /* ends with bus, slot and function */
        yk_query_into(&query, YK_CL_DEVICE_TOPOLOGY_AMD, topology, sizeof topology);
        for (size_t i = 1; i < 4; i++)
            at[i] = topology[20 + i];
    }
    yk_name address = {""};
    if (query.error == CL_SUCCESS && (at[0] || at[1] || at[2] || at[3]))
        snprintf(address.text, sizeof address.text, "%04x:%02x:%02x.%x", at[0], at[1], at[2], at[3]);
    return address;
}

static const char *why_unusable(yk_query *query)
{
    unsigned version = yk_query_version(query);
    if (version > 0 && version < 12)
        return "its driver is older than OpenCL 1.2";
    if (!yk_query_uint(query, CL_DEVICE_AVAILABLE))
        return "its driver says that it is not available";
    if (!yk_query_uint(query, CL_DEVICE_COMPILER_AVAILABLE))
        return "its driver has no compiler";
    if ((yk_query_uint(query, CL_DEVICE_ENDIAN_LITTLE) != 0) != (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__))
        return "its byte order is not the host's";
    return "";
}

static void blame_call(yk_found *found, const char *call, cl_int error)
{
    snprintf(found->problem.text, sizeof found->problem.text, "%s failed with %s", call,
             yk_cl_error_name(error));
}

static void describe_on(cl_platform_id platform, cl_device_id id, yk_found *found)
{
    yk_query query = {.device = id};
    found->platform_handle = platform;
    found->handle = id;
    found->name = yk_query_name(&query, CL_DEVICE_NAME);
    found->kind = kind_of(yk_query_ulong(&query, CL_DEVICE_TYPE));
    found->memory = yk_query_ulong(&query, CL_DEVICE_GLOBAL_MEM_SIZE);
    found->compute_units = yk_query_uint(&query, CL_DEVICE_MAX_COMPUTE_UNITS);
    found->extensions = yk_query_bytes(&query, CL_DEVICE_EXTENSIONS, NULL);
    found->problem = yk_trim(why_unusable(&query));
    if (query.error != CL_SUCCESS) {
        blame_call(found, "clGetDeviceInfo", query.error);
        return;
    }
    found->fp64 = yk_list_has(found->extensions, "cl_khr_fp64");
    found->uuid = uuid_of(id, found->extensions);
    found->pci_address = pci_address_of(id, found->extensions);
}

void yk_describe_device(cl_device_id id, yk_found *found)
{
    yk_query query = {.device = id};
    yk_query_into(&query, CL_DEVICE_PLATFORM, (void *)&query.platform, sizeof(cl_platform_id));
    query.device = NULL;
    found->platform_name = yk_query_name(&query, CL_PLATFORM_NAME);
    if (query.error == CL_SUCCESS)
        describe_on(query.platform, id, found);
    else
        blame_call(found, "asking for its platform", query.error);
}

static yoke_status add_platform(yk_machine *machine, cl_platform_id platform, size_t platform_index)
{
    yk_query query = {.platform = platform};
    yk_found blank = {.platform_index = platform_index,
                      .platform_name = yk_query_name(&query, CL_PLATFORM_NAME)};
    cl_device_id *ids = NULL;
    size_t count = 0;
    bool is_own = strcmp(blank.platform_name.text, YK_OWN_PLATFORM) == 0;
    cl_int error =
        query.error == CL_SUCCESS && !is_own ? yk_list_devices(platform, &ids, &count) : query.error;
    yk_found *grown = reallocarray(machine->devices, machine->count + count + 1, sizeof *grown);
    if (grown)
        machine->devices = grown;
    for (size_t i = 0; grown && i < count; i++) {
        blank.index = i;
        grown[machine->count] = blank;
        describe_on(platform, ids[i], &grown[machine->count++]);
    }
    free((void *)ids);
    if (!grown)
        return yk_fail_memory();
    if (count == 0) {
        blank.empty_platform = true;
        blank.problem = yk_trim(is_own ? "its device is made of the others" : "it has no device");
        if (error != CL_SUCCESS)
            blame_call(&blank, query.error == CL_SUCCESS ? "clGetDeviceIDs" : "clGetPlatformInfo", error);
        grown[machine->count++] = blank;
    }
    return YOKE_OK;
}

yoke_status yk_discover(yk_machine *machine)
{
    *machine = (yk_machine){0};
    cl_platform_id *platforms = NULL;
    size_t count = 0;
    yk_serial_lock();
    yoke_status status = yk_list_platforms(&platforms, &count);
    for (size_t i = 0; i < count && status == YOKE_OK; i++)
        status = add_platform(machine, platforms[i], i);
    yk_serial_unlock();
    free((void *)platforms);
    return status;
}

void yk_machine_free(yk_machine *machine)
{
    for (size_t i = 0; i < machine->count; i++)
        free(machine->devices[i].extensions);
    free(machine->devices);
    *machine = (yk_machine){0};
}
