/* Dividing a node's devices between its ranks. */
#include "mpi/team.h"

#include <stdlib.h>
#include <string.h>

#include <yoke/opencl.h>

enum {
    MOST = 64 /* platforms, and devices of one */
};

/* The queries that tell one GPU from another. Only the bytes from `first` on have a meaning. */
static const struct {
    cl_device_info name;
    size_t first, size;
} marks[] = {
    {0x106A, 0, 16},  /* CL_DEVICE_UUID_KHR */
    {0x410F, 0, 16},  /* CL_DEVICE_PCI_BUS_INFO_KHR */
    {0x4037, 21, 24}, /* CL_DEVICE_TOPOLOGY_AMD, which ends with the PCI address */
    {0x4008, 0, 4},   /* CL_DEVICE_PCI_BUS_ID_NV */
    {0x4009, 0, 4},   /* CL_DEVICE_PCI_SLOT_ID_NV */
    {0x400A, 0, 4},   /* CL_DEVICE_PCI_DOMAIN_ID_NV */
};

static uint64_t digest_text(uint64_t so_far, const char *text)
{
    return yk_mpi_digest(so_far, text, text ? strlen(text) : 0);
}

/* A query that fails leaves its zeros. */
static uint64_t digest_gpu(uint64_t digest, cl_device_id device)
{
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++) {
        cl_uint answer[6] = {0};
        clGetDeviceInfo(device, marks[i].name, marks[i].size, answer, NULL);
        digest = yk_mpi_digest(digest, (const char *)answer + marks[i].first, marks[i].size - marks[i].first);
    }
    return digest;
}

static uint64_t digest_gpus(uint64_t digest, cl_platform_id platform)
{
    cl_device_id devices[MOST];
    cl_uint count = 0;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, MOST, devices, &count) != CL_SUCCESS)
        return digest;
    for (cl_uint i = 0; i < count && i < MOST; i++)
        digest = digest_gpu(digest, devices[i]);
    return digest;
}

/* Ranks to which the launcher has given different GPUs or selections have nothing to divide. */
static int view_of_devices(const char *config_path)
{
    static const char *const variables[] = {"YOKE_DEVICES", "CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
                                            "GPU_DEVICE_ORDINAL", "ZE_AFFINITY_MASK"};
    uint64_t digest = digest_text(0, config_path);
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
        digest = digest_text(digest, getenv(variables[i]));
    cl_platform_id platforms[MOST];
    cl_uint count = 0;
    if (clGetPlatformIDs(MOST, platforms, &count) == CL_SUCCESS)
        for (cl_uint i = 0; i < count && i < MOST; i++)
            digest = digest_gpus(digest, platforms[i]);
    return (int)(digest >> 34);
}

static yoke_status find_part(const yoke_mpi *team, int view, int *part, int *parts)
{
    MPI_Comm node = MPI_COMM_NULL;
    MPI_Comm alike = MPI_COMM_NULL;
    yoke_status status =
        yk_mpi_check(MPI_Comm_split_type(team->comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
    if (status)
        return status;
    status = yk_mpi_check(MPI_Comm_split(node, view, 0, &alike));
    MPI_Comm_free(&node);
    if (status)
        return status;
    MPI_Comm_rank(alike, part);
    MPI_Comm_size(alike, parts);
    MPI_Comm_free(&alike);
    return YOKE_OK;
}

yoke_status yk_mpi_take_devices(yoke_mpi *team, const char *config_path)
{
    const char *variable = getenv("YOKE_CONFIG");
    if (!config_path && variable && variable[strspn(variable, " \t")])
        config_path = variable;
    int part = 0;
    int parts = 1;
    yoke_config *config = NULL;
    yoke_status status = find_part(team, view_of_devices(config_path), &part, &parts);
    if (!status)
        status = config_path ? yoke_config_load(config_path, &config) : yoke_config_create(&config);
    if (!status)
        status = yoke_config_set_part(config, (size_t)part, (size_t)parts);
    if (!status)
        status = yoke_manager_create_from_config(config, &team->manager);
    yoke_config_destroy(config);
    return status;
}
