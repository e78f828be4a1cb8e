#include "platform/traits.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/cl_error.h"
#include "base/span.h"
#include "config/rules.h"
#include "platform/discover.h"
#include "platform/query.h"

enum {
    PAGE = 4096,
    PROBE_HALF = 64,
    FORCE_HOST_MEMORY_INTEL = 1 << 20 /* a cl_mem_flags bit that older headers lack */
};

static bool copy_half(const yoke_device *device, cl_mem memory)
{
    cl_int error =
        clEnqueueCopyBuffer(device->queue, memory, memory, 0, PROBE_HALF, PROBE_HALF, 0, NULL, NULL);
    return clFinish(device->queue) == CL_SUCCESS && error == CL_SUCCESS;
}

/* Whether the device sees the host's writes to `bytes`, and the host the device's, with no mapping. The
 * second round catches a driver that takes its own copy at first use. */
static bool works_in(const yoke_device *device, unsigned char *bytes)
{
    cl_int error = CL_SUCCESS;
    cl_mem memory = clCreateBuffer(device->context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR,
                                   2 * (size_t)PROBE_HALF, bytes, &error);
    if (error != CL_SUCCESS)
        return false;
    bool works = true;
    for (int round = 1; round <= 2 && works; round++) {
        memset(bytes, round, PROBE_HALF);
        memset(bytes + PROBE_HALF, 0, PROBE_HALF);
        works = copy_half(device, memory) && memcmp(bytes, bytes + PROBE_HALF, PROBE_HALF) == 0;
    }
    clReleaseMemObject(memory);
    return works;
}

static yoke_status probe_in_place(yoke_device *device)
{
    unsigned char *page = aligned_alloc(PAGE, PAGE);
    if (!page)
        return yk_fail_memory();
    memset(page, 0, PAGE);
    if (works_in(device, page + 1))
        device->traits.in_place_alignment = 1;
    else if (works_in(device, page))
        device->traits.in_place_alignment = PAGE;
    free(page);
    return YOKE_OK;
}

static size_t clamp_to_size(uint64_t bytes)
{
    return bytes < SIZE_MAX ? (size_t)bytes : SIZE_MAX;
}

static void learn_limits(yk_query *query, yk_traits *traits)
{
    size_t size = 0;
    size_t *sizes = yk_query_bytes(query, CL_DEVICE_MAX_WORK_ITEM_SIZES, &size);
    for (size_t i = 0; i < 3; i++)
        traits->max_group[i] = sizes && i < size / sizeof *sizes ? sizes[i] : 1;
    free(sizes);
    traits->compute_units = yk_max(1, yk_query_uint(query, CL_DEVICE_MAX_COMPUTE_UNITS));
    /* Only vast runs need this answer, so a device that gives none is still used. */
    traits->ids_32_bits = yk_query_uint(&(yk_query){.device = query->device}, CL_DEVICE_ADDRESS_BITS) == 32;
    traits->max_group_items = yk_query_size(query, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    traits->local_memory = clamp_to_size(yk_query_ulong(query, CL_DEVICE_LOCAL_MEM_SIZE));
    traits->max_constant_buffer = clamp_to_size(yk_query_ulong(query, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE));
    traits->max_allocation = clamp_to_size(yk_query_ulong(query, CL_DEVICE_MAX_MEM_ALLOC_SIZE));
}

/* NVIDIA's context and compiled kernels take about half a GiB. */
static const uint64_t MOST_RESERVED = (uint64_t)3 << 29;

/* An integrated GPU calls most of the host's memory its own, where the host's copies of the buffers lie too.
 * One that has more than the host has it set aside. */
static uint64_t default_budget(const yk_traits *traits, uint64_t memory)
{
    uint64_t budget = memory / 10 * 9; /* the rest is for the driver and other programs */
    if (traits->discrete && memory - budget > MOST_RESERVED)
        return memory - MOST_RESERVED;
    uint64_t host = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    bool integrated = !traits->cpu && !traits->discrete && memory <= host;
    return integrated && budget > host / 3 ? host / 3 : budget;
}

static void learn_budget(yoke_device *device, const yk_found *found, double share)
{
    uint64_t budget = device->rule->memory_budget;
    if (budget == YK_UNSET)
        budget = default_budget(&device->traits, found->memory);
    if (budget > found->memory)
        budget = found->memory;
    yk_traits *traits = &device->traits;
    traits->memory_budget = clamp_to_size(share < 1 ? (uint64_t)((double)budget * share) : budget);
    traits->max_allocation = yk_min(traits->max_allocation, traits->memory_budget);
}

static void learn_nature(yk_query *query, const yk_found *found, yk_traits *traits)
{
    bool wide = found->kind == YK_KIND_GPU || found->kind == YK_KIND_ACCELERATOR;
    traits->cpu = found->kind == YK_KIND_CPU;
    traits->fp64 = found->fp64;
    /* OpenCL 2.0 deprecates this question, so a refusal is no failure. */
    traits->discrete =
        wide && !yk_query_uint(&(yk_query){.device = query->device}, CL_DEVICE_HOST_UNIFIED_MEMORY);
    traits->nvidia = wide && strstr(found->platform_name.text, "NVIDIA");
    traits->pocl = strstr(found->platform_name.text, "Portable Computing Language");
    cl_uint megahertz = yk_query_uint(query, CL_DEVICE_MAX_CLOCK_FREQUENCY);
    double lanes = wide ? 64 : (traits->cpu ? 8 : 1);
    traits->power = (double)traits->compute_units * (megahertz ? megahertz : 1000) * lanes;
}

/* On Intel's cards CL_MEM_ALLOC_HOST_PTR alone gives the card's own memory, outside the budget. */
static void learn_memory_handling(const yk_found *found, yk_traits *traits)
{
    bool intel_gpu = found->kind == YK_KIND_GPU && strstr(found->platform_name.text, "Intel");
    traits->resources_mean_memory = intel_gpu;
    if (!intel_gpu || !traits->discrete)
        traits->pinning_flags = CL_MEM_ALLOC_HOST_PTR;
    else if (found->extensions && strstr(found->extensions, "cl_intel_mem_force_host_memory"))
        traits->pinning_flags = CL_MEM_ALLOC_HOST_PTR | FORCE_HOST_MEMORY_INTEL;
}

static void add_answer(yk_key *key, yk_query *query, cl_uint property)
{
    size_t size = 0;
    void *bytes = yk_query_bytes(query, property, &size);
    if (bytes)
        *key = yk_key_add(*key, bytes, size);
    free(bytes);
}

static void learn_identity(yk_query *query, const yk_found *found, yoke_device *device)
{
    yk_query platform = {.platform = found->platform_handle, .error = query->error};
    add_answer(&device->identity, &platform, CL_PLATFORM_NAME);
    add_answer(&device->identity, &platform, CL_PLATFORM_VERSION);
    query->error = platform.error;
    static const cl_uint properties[] = {CL_DEVICE_NAME, CL_DEVICE_VERSION, CL_DRIVER_VERSION,
                                         CL_DEVICE_EXTENSIONS, CL_DEVICE_MAX_COMPUTE_UNITS};
    for (size_t i = 0; i < sizeof properties / sizeof *properties; i++)
        add_answer(&device->identity, query, properties[i]);
}

yoke_status yk_device_learn(yoke_device *device, const yk_found *found, double share)
{
    yk_query query = {.device = device->id};
    learn_limits(&query, &device->traits);
    learn_nature(&query, found, &device->traits);
    learn_budget(device, found, share);
    learn_memory_handling(found, &device->traits);
    learn_identity(&query, found, device);
    if (query.error != CL_SUCCESS)
        return yk_cl_check(query.error, device->name, "clGetDeviceInfo");
    return device->traits.cpu && device->rule->in_place ? probe_in_place(device) : YOKE_OK;
}
