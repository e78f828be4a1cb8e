#include "platform/properties.h"

#include "platform/discover.h"

/* What is newer than OpenCL 1.2 stands here as a number, so that any release of the headers will do. */
#define CORE(name) #name, name

static const char amd_queries[] = "cl_amd_device_attribute_query";
static const char command_queries[] = "cl_khr_command_buffer";
static const char nvidia_queries[] = "cl_nv_device_attribute_query";
static const char semaphore_queries[] = "cl_khr_external_semaphore";
static const char unified_queries[] = "cl_intel_unified_shared_memory";
static const char uuid_queries[] = "cl_khr_device_uuid";
static const char version_queries[] = "cl_khr_extended_versioning";

static const yk_value_type string = {.shape = YK_SHAPE_STRING, .width = 1};
static const yk_value_type boolean = {.shape = YK_SHAPE_BOOL, .width = 4};
static const yk_value_type number = {.shape = YK_SHAPE_NUMBER, .width = 4};
static const yk_value_type number64 = {.shape = YK_SHAPE_NUMBER, .width = 8};
static const yk_value_type size = {.shape = YK_SHAPE_NUMBER, .width = sizeof(size_t)};
static const yk_value_type megahertz = {.shape = YK_SHAPE_NUMBER, .width = 4, .suffix = " MHz"};
static const yk_value_type nanoseconds = {.shape = YK_SHAPE_NUMBER, .width = sizeof(size_t), .suffix = " ns"};
static const yk_value_type hex = {.shape = YK_SHAPE_HEX, .width = 4};
static const yk_value_type bytes = {.shape = YK_SHAPE_BYTES, .width = 8};
static const yk_value_type sizes = {.shape = YK_SHAPE_NUMBERS, .width = sizeof(size_t)};
static const yk_value_type version = {.shape = YK_SHAPE_VERSION, .width = 4};
static const yk_value_type versioned_names = {.shape = YK_SHAPE_VERSIONED_NAMES, .width = 4 + 64};
static const yk_value_type version_list = {.shape = YK_SHAPE_VERSION_LIST, .width = 4 + 64};
static const yk_value_type uuid = {.shape = YK_SHAPE_UUID, .width = 16};
static const yk_value_type luid = {.shape = YK_SHAPE_LUID, .width = 8};
static const yk_value_type pci_address = {.shape = YK_SHAPE_PCI_ADDRESS, .width = 16};

static const yk_named_value device_types_named[] = {
    {1 << 4, "CUSTOM"}, {1 << 3, "ACCELERATOR"}, {1 << 2, "GPU"}, {1 << 1, "CPU"}, {1 << 0, "DEFAULT"}, {0}};
static const yk_value_type device_types = {.shape = YK_SHAPE_FLAGS,
                                           .width = 8,
                                           .prefix = "CL_DEVICE_TYPE_",
                                           .suffix = "",
                                           .json_key = "type",
                                           .constants = device_types_named};

static const yk_named_value float_features_named[] = {{1 << 0, "DENORM"},
                                                      {1 << 1, "INF_NAN"},
                                                      {1 << 2, "ROUND_TO_NEAREST"},
                                                      {1 << 3, "ROUND_TO_ZERO"},
                                                      {1 << 4, "ROUND_TO_INF"},
                                                      {1 << 5, "FMA"},
                                                      {1 << 6, "SOFT_FLOAT"},
                                                      {1 << 7, "CORRECTLY_ROUNDED_DIVIDE_SQRT"},
                                                      {0}};
static const yk_value_type float_features = {.shape = YK_SHAPE_FLAGS,
                                             .width = 8,
                                             .prefix = "CL_FP_",
                                             .suffix = "",
                                             .json_key = "config",
                                             .constants = float_features_named};
static const yk_value_type other_float_features = {.shape = YK_SHAPE_FLAGS,
                                                   .width = 8,
                                                   .prefix = "CL_FP_",
                                                   .suffix = "",
                                                   .json_key = "config",
                                                   .constants = float_features_named,
                                                   .meaningless = CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT};

static const yk_named_value affinities_named[] = {{1 << 0, "NUMA"},
                                                  {1 << 1, "L4_CACHE"},
                                                  {1 << 2, "L3_CACHE"},
                                                  {1 << 3, "L2_CACHE"},
                                                  {1 << 4, "L1_CACHE"},
                                                  {1 << 5, "NEXT_PARTITIONABLE"},
                                                  {0}};
static const yk_value_type affinities = {.shape = YK_SHAPE_FLAGS,
                                         .width = 8,
                                         .prefix = "CL_DEVICE_AFFINITY_DOMAIN_",
                                         .suffix = "",
                                         .json_key = "domain",
                                         .constants = affinities_named};

static const yk_named_value shared_memory_named[] = {{1 << 0, "COARSE_GRAIN_BUFFER"},
                                                     {1 << 1, "FINE_GRAIN_BUFFER"},
                                                     {1 << 2, "FINE_GRAIN_SYSTEM"},
                                                     {1 << 3, "ATOMICS"},
                                                     {0}};
static const yk_value_type shared_memory = {.shape = YK_SHAPE_FLAGS,
                                            .width = 8,
                                            .prefix = "CL_DEVICE_SVM_",
                                            .suffix = "",
                                            .json_key = "capabilities",
                                            .constants = shared_memory_named};

static const yk_named_value unified_memory_named[] = {{1 << 0, "ACCESS"},
                                                      {1 << 1, "ATOMIC_ACCESS"},
                                                      {1 << 2, "CONCURRENT_ACCESS"},
                                                      {1 << 3, "CONCURRENT_ATOMIC_ACCESS"},
                                                      {0}};
static const yk_value_type unified_memory = {.shape = YK_SHAPE_FLAGS,
                                             .width = 8,
                                             .prefix = "CL_UNIFIED_SHARED_MEMORY_",
                                             .suffix = "_INTEL",
                                             .json_key = "capabilities",
                                             .constants = unified_memory_named};

static const yk_named_value atomics_named[] = {{1 << 0, "ORDER_RELAXED"},     {1 << 1, "ORDER_ACQ_REL"},
                                               {1 << 2, "ORDER_SEQ_CST"},     {1 << 3, "SCOPE_WORK_ITEM"},
                                               {1 << 4, "SCOPE_WORK_GROUP"},  {1 << 5, "SCOPE_DEVICE"},
                                               {1 << 6, "SCOPE_ALL_DEVICES"}, {0}};
static const yk_value_type atomics = {.shape = YK_SHAPE_FLAGS,
                                      .width = 8,
                                      .prefix = "CL_DEVICE_ATOMIC_",
                                      .suffix = "",
                                      .json_key = "capabilities",
                                      .constants = atomics_named};

static const yk_named_value queue_features_named[] = {
    {1 << 0, "OUT_OF_ORDER_EXEC_MODE"}, {1 << 1, "PROFILING"}, {0}};
static const yk_value_type queue_features = {.shape = YK_SHAPE_FLAGS,
                                             .width = 8,
                                             .prefix = "CL_QUEUE_",
                                             .suffix = "_ENABLE",
                                             .json_key = "queue_prop",
                                             .constants = queue_features_named};

static const yk_named_value device_queues_named[] = {
    {1 << 0, "SUPPORTED"}, {1 << 1, "REPLACEABLE_DEFAULT"}, {0}};
static const yk_value_type device_queues = {.shape = YK_SHAPE_FLAGS,
                                            .width = 8,
                                            .prefix = "CL_DEVICE_QUEUE_",
                                            .suffix = "",
                                            .json_key = "capabilities",
                                            .constants = device_queues_named};

static const yk_named_value command_buffers_named[] = {{1 << 0, "KERNEL_PRINTF"},
                                                       {1 << 1, "DEVICE_SIDE_ENQUEUE"},
                                                       {1 << 2, "SIMULTANEOUS_USE"},
                                                       {1 << 3, "OUT_OF_ORDER"},
                                                       {0}};
static const yk_value_type command_buffers = {.shape = YK_SHAPE_FLAGS,
                                              .width = 8,
                                              .prefix = "CL_COMMAND_BUFFER_CAPABILITY_",
                                              .suffix = "_KHR",
                                              .json_key = "capabilities",
                                              .constants = command_buffers_named};

static const yk_named_value kernel_kinds_named[] = {{1 << 0, "KERNEL"}, {1 << 1, "NATIVE_KERNEL"}, {0}};
static const yk_value_type kernel_kinds = {.shape = YK_SHAPE_FLAGS,
                                           .width = 8,
                                           .prefix = "CL_EXEC_",
                                           .suffix = "",
                                           .json_key = "type",
                                           .constants = kernel_kinds_named};

static const yk_named_value cache_type_named[] = {
    {0, "NONE"}, {1, "READ_ONLY_CACHE"}, {2, "READ_WRITE_CACHE"}, {0}};
static const yk_value_type cache_type = {
    .shape = YK_SHAPE_CHOICE, .width = 4, .prefix = "CL_", .suffix = "", .constants = cache_type_named};

static const yk_named_value local_memory_type_named[] = {{0, "NONE"}, {1, "LOCAL"}, {2, "GLOBAL"}, {0}};
static const yk_value_type local_memory_type = {.shape = YK_SHAPE_CHOICE,
                                                .width = 4,
                                                .prefix = "CL_",
                                                .suffix = "",
                                                .constants = local_memory_type_named};

static const yk_named_value partitions_named[] = {{0, "NONE"},
                                                  {0x1086, "DEVICE_PARTITION_EQUALLY"},
                                                  {0x1087, "DEVICE_PARTITION_BY_COUNTS"},
                                                  {0x1088, "DEVICE_PARTITION_BY_AFFINITY_DOMAIN"},
                                                  {0x4052, "DEVICE_PARTITION_BY_NAMES_INTEL"},
                                                  {0}};
static const yk_value_type partitions = {.shape = YK_SHAPE_CHOICES,
                                         .width = sizeof(intptr_t),
                                         .prefix = "CL_",
                                         .suffix = "",
                                         .constants = partitions_named};

static const yk_named_value memory_handles_named[] = {
    {0x2060, "OPAQUE_FD"},      {0x2061, "OPAQUE_WIN32"},      {0x2062, "OPAQUE_WIN32_KMT"},
    {0x2063, "D3D11_TEXTURE"},  {0x2064, "D3D11_TEXTURE_KMT"}, {0x2065, "D3D12_HEAP"},
    {0x2066, "D3D12_RESOURCE"}, {0x2067, "DMA_BUF"},           {0}};
static const yk_value_type memory_handles = {.shape = YK_SHAPE_CHOICES,
                                             .width = 4,
                                             .prefix = "CL_EXTERNAL_MEMORY_HANDLE_",
                                             .suffix = "_KHR",
                                             .constants = memory_handles_named};

static const yk_named_value semaphore_types_named[] = {{1, "BINARY"}, {0}};
static const yk_value_type semaphore_types = {.shape = YK_SHAPE_CHOICES,
                                              .width = 4,
                                              .prefix = "CL_SEMAPHORE_TYPE_",
                                              .suffix = "_KHR",
                                              .constants = semaphore_types_named};

static const yk_named_value semaphore_handles_named[] = {
    {0x2055, "OPAQUE_FD"}, {0x2056, "OPAQUE_WIN32"}, {0x2057, "OPAQUE_WIN32_KMT"},
    {0x2058, "SYNC_FD"},   {0x2059, "D3D12_FENCE"},  {0}};
static const yk_value_type semaphore_handles = {.shape = YK_SHAPE_CHOICES,
                                                .width = 4,
                                                .prefix = "CL_SEMAPHORE_HANDLE_",
                                                .suffix = "_KHR",
                                                .constants = semaphore_handles_named};

const yk_property_spec yk_platform_properties[] = {
    {CORE(CL_PLATFORM_NAME), &string, "Name", 0, NULL},
    {CORE(CL_PLATFORM_VENDOR), &string, "Vendor", 0, NULL},
    {CORE(CL_PLATFORM_VERSION), &string, "Version", 0, NULL},
    {CORE(CL_PLATFORM_PROFILE), &string, NULL, 0, NULL},
    {CORE(CL_PLATFORM_EXTENSIONS), &string, NULL, 0, NULL},
    {"CL_PLATFORM_EXTENSIONS_WITH_VERSION", 0x0907, &versioned_names, NULL, 30, version_queries},
    {"CL_PLATFORM_NUMERIC_VERSION", 0x0906, &version, NULL, 30, version_queries},
    {"CL_PLATFORM_ICD_SUFFIX_KHR", 0x0920, &string, NULL, 0, "cl_khr_icd"},
    {"CL_PLATFORM_HOST_TIMER_RESOLUTION", 0x0905, &number64, NULL, 21, NULL},
    {"CL_PLATFORM_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR", 0x2044, &memory_handles, NULL, 0,
     "cl_khr_external_memory"},
    {"CL_PLATFORM_SEMAPHORE_TYPES_KHR", 0x2036, &semaphore_types, NULL, 0, "cl_khr_semaphore"},
    {"CL_PLATFORM_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR", 0x2037, &semaphore_handles, NULL, 0, semaphore_queries},
    {"CL_PLATFORM_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR", 0x2038, &semaphore_handles, NULL, 0, semaphore_queries},
    {0},
};

const yk_property_spec yk_device_properties[] = {
    {CORE(CL_DEVICE_NAME), &string, "Name", 0, NULL},
    {CORE(CL_DEVICE_VENDOR), &string, "Vendor", 0, NULL},
    {CORE(CL_DEVICE_VENDOR_ID), &hex, NULL, 0, NULL},
    {CORE(CL_DEVICE_VERSION), &string, "Version", 0, NULL},
    {"CL_DEVICE_UUID_KHR", YK_CL_DEVICE_UUID_KHR, &uuid, "UUID", 0, uuid_queries},
    {"CL_DRIVER_UUID_KHR", 0x106B, &uuid, NULL, 0, uuid_queries},
    {"CL_DEVICE_LUID_VALID_KHR", 0x106C, &boolean, NULL, 0, uuid_queries},
    {"CL_DEVICE_LUID_KHR", 0x106D, &luid, NULL, 0, uuid_queries},
    {"CL_DEVICE_NODE_MASK_KHR", 0x106E, &hex, NULL, 0, uuid_queries},
    {"CL_DEVICE_NUMERIC_VERSION", 0x105E, &version, NULL, 30, version_queries},
    {CORE(CL_DRIVER_VERSION), &string, "Driver", 0, NULL},
    {CORE(CL_DEVICE_OPENCL_C_VERSION), &string, "Language", 0, NULL},
    {"CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR", 0x105F, &version, NULL, 0, version_queries},
    {"CL_DEVICE_OPENCL_C_ALL_VERSIONS", 0x1066, &version_list, NULL, 30, NULL},
    {"CL_DEVICE_OPENCL_C_FEATURES", 0x106F, &versioned_names, NULL, 30, NULL},
    {"CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT", 0x4230, &version, NULL, 0, "cl_ext_cxx_for_opencl"},
    {"CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED", 0x1072, &string, NULL, 30, NULL},
    {CORE(CL_DEVICE_TYPE), &device_types, "Type", 0, NULL},
    {"CL_DEVICE_BOARD_NAME_AMD", 0x4038, &string, "Board", 0, amd_queries},
    {"CL_DEVICE_PCI_BUS_ID_NV", YK_CL_DEVICE_PCI_BUS_ID_NV, &number, NULL, 0, nvidia_queries},
    {"CL_DEVICE_PCI_SLOT_ID_NV", YK_CL_DEVICE_PCI_SLOT_ID_NV, &number, NULL, 0, nvidia_queries},
    {"CL_DEVICE_PCI_DOMAIN_ID_NV", YK_CL_DEVICE_PCI_DOMAIN_ID_NV, &number, NULL, 0, nvidia_queries},
    {"CL_DEVICE_PCI_BUS_INFO_KHR", YK_CL_DEVICE_PCI_BUS_INFO_KHR, &pci_address, "PCI address", 0,
     "cl_khr_pci_bus_info"},
    {CORE(CL_DEVICE_PROFILE), &string, NULL, 0, NULL},
    {CORE(CL_DEVICE_AVAILABLE), &boolean, "Available", 0, NULL},
    {CORE(CL_DEVICE_COMPILER_AVAILABLE), &boolean, "Compiler", 0, NULL},
    {CORE(CL_DEVICE_LINKER_AVAILABLE), &boolean, NULL, 12, NULL},
    {CORE(CL_DEVICE_MAX_COMPUTE_UNITS), &number, "Compute units", 0, NULL},
    {CORE(CL_DEVICE_MAX_CLOCK_FREQUENCY), &megahertz, "Clock", 0, NULL},
    {"CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV", 0x4000, &number, NULL, 0, nvidia_queries},
    {"CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV", 0x4001, &number, NULL, 0, nvidia_queries},
    {CORE(CL_DEVICE_PARTITION_MAX_SUB_DEVICES), &number, "Most sub-devices", 12, NULL},
    {CORE(CL_DEVICE_PARTITION_PROPERTIES), &partitions, NULL, 12, NULL},
    {CORE(CL_DEVICE_PARTITION_AFFINITY_DOMAIN), &affinities, NULL, 12, NULL},
    {CORE(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS), &number, NULL, 0, NULL},
    {CORE(CL_DEVICE_MAX_WORK_ITEM_SIZES), &sizes, "Work-group sides", 0, NULL},
    {CORE(CL_DEVICE_MAX_WORK_GROUP_SIZE), &size, "Work-group items", 0, NULL},
    {"CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE", 0x1067, &size, "Work-group multiple", 30, NULL},
    {"CL_DEVICE_WARP_SIZE_NV", 0x4003, &number, "Warp size", 0, nvidia_queries},
    {"CL_DEVICE_MAX_NUM_SUB_GROUPS", 0x105C, &number, NULL, 21, NULL},
    {"CL_DEVICE_SUB_GROUP_SIZES_INTEL", 0x4108, &sizes, NULL, 0, "cl_intel_required_subgroup_size"},
    {CORE(CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR), &number, NULL, 0, NULL},
    {CORE(CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR), &number, NULL, 0, NULL},
    {CORE(CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT), &number, NULL, 0, NULL},
    {CORE(CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT), &number, NULL, 0, NULL},
    {CORE(CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT), &number, NULL, 0, NULL},
    {CORE(CL_DEVICE_NATIVE_VECTOR_WIDTH_INT), &number, NULL, 0, NULL},
    {CORE(CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG), &number, NULL, 0, NULL},
    {CORE(CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG), &number, NULL, 0, NULL},
    {CORE(CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF), &number, NULL, 0, NULL},
    {CORE(CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF), &number, NULL, 0, NULL},
    {CORE(CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT), &number, NULL, 0, NULL},
    {CORE(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT), &number, "Native float vector", 0, NULL},
    {CORE(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE), &number, NULL, 0, NULL},
    {CORE(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE), &number, NULL, 0, NULL},
    {"CL_DEVICE_HALF_FP_CONFIG", 0x1033, &other_float_features, "Half precision", 0, "cl_khr_fp16"},
    {CORE(CL_DEVICE_SINGLE_FP_CONFIG), &float_features, "Single precision", 0, NULL},
    {CORE(CL_DEVICE_DOUBLE_FP_CONFIG), &other_float_features, "Double precision", 12, "cl_khr_fp64"},
    {CORE(CL_DEVICE_ADDRESS_BITS), &number, "Address bits", 0, NULL},
    {CORE(CL_DEVICE_ENDIAN_LITTLE), &boolean, NULL, 0, NULL},
    {"CL_DEVICE_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR", 0x204F, &memory_handles, NULL, 0,
     "cl_khr_external_memory"},
    {"CL_DEVICE_SEMAPHORE_TYPES_KHR", 0x204C, &semaphore_types, NULL, 0, "cl_khr_semaphore"},
    {"CL_DEVICE_SEMAPHORE_IMPORT_HANDLE_TYPES_KHR", 0x204D, &semaphore_handles, NULL, 0, semaphore_queries},
    {"CL_DEVICE_SEMAPHORE_EXPORT_HANDLE_TYPES_KHR", 0x204E, &semaphore_handles, NULL, 0, semaphore_queries},
    {CORE(CL_DEVICE_GLOBAL_MEM_SIZE), &bytes, "Global memory", 0, NULL},
    {CORE(CL_DEVICE_ERROR_CORRECTION_SUPPORT), &boolean, "Error correction", 0, NULL},
    {CORE(CL_DEVICE_MAX_MEM_ALLOC_SIZE), &bytes, "Largest allocation", 0, NULL},
    {CORE(CL_DEVICE_HOST_UNIFIED_MEMORY), &boolean, "Shares host memory", 0, NULL},
    {"CL_DEVICE_INTEGRATED_MEMORY_NV", 0x4006, &boolean, NULL, 0, nvidia_queries},
    {"CL_DEVICE_SVM_CAPABILITIES", 0x1053, &shared_memory, NULL, 20, NULL},
    {"CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL", 0x4190, &unified_memory, NULL, 0, unified_queries},
    {"CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL", 0x4191, &unified_memory, NULL, 0, unified_queries},
    {"CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL", 0x4192, &unified_memory, NULL, 0,
     unified_queries},
    {"CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL", 0x4193, &unified_memory, NULL, 0,
     unified_queries},
    {"CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL", 0x4194, &unified_memory, NULL, 0, unified_queries},
    {CORE(CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE), &number, NULL, 0, NULL},
    {CORE(CL_DEVICE_MEM_BASE_ADDR_ALIGN), &number, NULL, 0, NULL},
    {"CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT", 0x1058, &number, NULL, 20, NULL},
    {"CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT", 0x1059, &number, NULL, 20, NULL},
    {"CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT", 0x105A, &number, NULL, 20, NULL},
    {"CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES", 0x1063, &atomics, NULL, 30, NULL},
    {"CL_DEVICE_ATOMIC_FENCE_CAPABILITIES", 0x1064, &atomics, NULL, 30, NULL},
    {"CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE", 0x104D, &size, NULL, 20, NULL},
    {"CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE", 0x1054, &size, NULL, 20, NULL},
    {CORE(CL_DEVICE_GLOBAL_MEM_CACHE_TYPE), &cache_type, NULL, 0, NULL},
    {CORE(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE), &bytes, "Cache", 0, NULL},
    {CORE(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE), &number, NULL, 0, NULL},
    {CORE(CL_DEVICE_IMAGE_SUPPORT), &boolean, "Images", 0, NULL},
    {CORE(CL_DEVICE_MAX_SAMPLERS), &number, NULL, 0, NULL},
    {CORE(CL_DEVICE_IMAGE_MAX_BUFFER_SIZE), &size, NULL, 12, NULL},
    {CORE(CL_DEVICE_IMAGE_MAX_ARRAY_SIZE), &size, NULL, 12, NULL},
    {"CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT", 0x104B, &number, NULL, 20, "cl_khr_image2d_from_buffer"},
    {"CL_DEVICE_IMAGE_PITCH_ALIGNMENT", 0x104A, &number, NULL, 20, "cl_khr_image2d_from_buffer"},
    {CORE(CL_DEVICE_IMAGE2D_MAX_HEIGHT), &size, NULL, 0, NULL},
    {CORE(CL_DEVICE_IMAGE2D_MAX_WIDTH), &size, NULL, 0, NULL},
    {CORE(CL_DEVICE_IMAGE3D_MAX_HEIGHT), &size, NULL, 0, NULL},
    {CORE(CL_DEVICE_IMAGE3D_MAX_WIDTH), &size, NULL, 0, NULL},
    {CORE(CL_DEVICE_IMAGE3D_MAX_DEPTH), &size, NULL, 0, NULL},
    {CORE(CL_DEVICE_MAX_READ_IMAGE_ARGS), &number, NULL, 0, NULL},
    {CORE(CL_DEVICE_MAX_WRITE_IMAGE_ARGS), &number, NULL, 0, NULL},
    {"CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS", 0x104C, &number, NULL, 20, NULL},
    {"CL_DEVICE_PIPE_SUPPORT", 0x1071, &boolean, NULL, 30, NULL},
    {"CL_DEVICE_MAX_PIPE_ARGS", 0x1055, &number, NULL, 20, NULL},
    {"CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS", 0x1056, &number, NULL, 20, NULL},
    {"CL_DEVICE_PIPE_MAX_PACKET_SIZE", 0x1057, &number, NULL, 20, NULL},
    {CORE(CL_DEVICE_LOCAL_MEM_TYPE), &local_memory_type, NULL, 0, NULL},
    {CORE(CL_DEVICE_LOCAL_MEM_SIZE), &bytes, "Local memory", 0, NULL},
    {"CL_DEVICE_REGISTERS_PER_BLOCK_NV", 0x4002, &number, NULL, 0, nvidia_queries},
    {CORE(CL_DEVICE_MAX_CONSTANT_ARGS), &number, NULL, 0, NULL},
    {CORE(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE), &bytes, "Constant buffer", 0, NULL},
    {"CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT", 0x1069, &boolean, NULL, 30, NULL},
    {CORE(CL_DEVICE_MAX_PARAMETER_SIZE), &size, NULL, 0, NULL},
    {CORE(CL_DEVICE_QUEUE_PROPERTIES), &queue_features, NULL, 0, NULL},
    {"CL_DEVICE_QUEUE_ON_HOST_PROPERTIES", 0x102A, &queue_features, NULL, 20, NULL},
    {"CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES", 0x1070, &device_queues, NULL, 30, NULL},
    {"CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES", 0x104E, &queue_features, NULL, 20, NULL},
    {"CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE", 0x104F, &number, NULL, 20, NULL},
    {"CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE", 0x1050, &number, NULL, 20, NULL},
    {"CL_DEVICE_MAX_ON_DEVICE_QUEUES", 0x1051, &number, NULL, 20, NULL},
    {"CL_DEVICE_MAX_ON_DEVICE_EVENTS", 0x1052, &number, NULL, 20, NULL},
    {"CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR", 0x12A9, &command_buffers, NULL, 0, command_queries},
    {"CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR", 0x12AA, &queue_features, NULL, 0,
     command_queries},
    {CORE(CL_DEVICE_PREFERRED_INTEROP_USER_SYNC), &boolean, NULL, 12, NULL},
    {CORE(CL_DEVICE_PROFILING_TIMER_RESOLUTION), &nanoseconds, "Timer resolution", 0, NULL},
    {CORE(CL_DEVICE_EXECUTION_CAPABILITIES), &kernel_kinds, NULL, 0, NULL},
    {"CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT", 0x1065, &boolean, NULL, 30, NULL},
    {"CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT", 0x1068, &boolean, NULL, 30, NULL},
    {"CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS", 0x105D, &boolean, NULL, 21, NULL},
    {"CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV", 0x4005, &boolean, "Kernel watchdog", 0, nvidia_queries},
    {"CL_DEVICE_GPU_OVERLAP_NV", 0x4004, &boolean, NULL, 0, nvidia_queries},
    {"CL_DEVICE_ATTRIBUTE_ASYNC_ENGINE_COUNT_NV", 0x4007, &number, "Copy engines", 0, nvidia_queries},
    {"CL_DEVICE_IL_VERSION", 0x105B, &string, NULL, 21, "cl_khr_il_program"},
    {"CL_DEVICE_ILS_WITH_VERSION", 0x1061, &versioned_names, NULL, 30, version_queries},
    {"CL_DEVICE_SPIR_VERSIONS", 0x40E0, &string, NULL, 0, "cl_khr_spir"},
    {CORE(CL_DEVICE_PRINTF_BUFFER_SIZE), &size, NULL, 12, NULL},
    {CORE(CL_DEVICE_BUILT_IN_KERNELS), &string, NULL, 12, NULL},
    {"CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION", 0x1062, &versioned_names, NULL, 30, version_queries},
    {CORE(CL_DEVICE_EXTENSIONS), &string, "Extensions", 0, NULL},
    {"CL_DEVICE_EXTENSIONS_WITH_VERSION", 0x1060, &versioned_names, NULL, 30, version_queries},
    {0},
};
