/* One selected device: its handles, what it can do, and what it has done. */
#ifndef YK_PLATFORM_DEVICE_H
#define YK_PLATFORM_DEVICE_H

#include <pthread.h>
#include <stdatomic.h>

#include <CL/cl.h>

#include <yoke/manager.h>

#include "base/cache.h"

/* What the driver reports and what is known of it. Fixed once the device is open. */
typedef struct yk_traits {
    bool cpu;      /* its type is CPU and nothing else */
    bool discrete; /* behind a link over which pinned memory travels faster */
    bool nvidia;   /* takes inline PTX, and clFinish reports a failed command without events */
    bool pocl;     /* its driver is PoCL */
    bool serial;   /* its driver is not thread-safe (Oclgrind) */
    bool fp64;
    bool ids_32_bits;           /* its kernels' size_t has only so many */
    bool resources_mean_memory; /* it refuses a command with CL_OUT_OF_RESOURCES when memory is short */
    cl_mem_flags pinning_flags; /* make a buffer in pinned host memory; 0 if none do */
    size_t in_place_alignment;  /* it works directly in host memory aligned to this; 0 if it never does */
    size_t compute_units;
    size_t max_group[3];
    size_t max_group_items;
    size_t local_memory;
    size_t max_constant_buffer;
    size_t memory_budget;  /* what Yoke may allocate on it */
    size_t max_allocation; /* at most memory_budget */
    double power;          /* a guess for use before anything is measured: units * MHz * lanes */
} yk_traits;

struct yoke_device {
    yoke_manager *manager;
    yoke_platform *platform;
    size_t index; /* in the manager */
    char *name;
    yk_key identity; /* of platform, device, driver and their versions */
    yk_traits traits;
    cl_device_id id;
    cl_context context;
    cl_command_queue queue; /* in order; every kernel goes here */
    pthread_mutex_t driver_lock;
    int trace_id;
    const struct yk_device_rule *rule; /* its entry in the config */

    _Atomic(const char *) failure; /* NULL, or failure_text */
    char failure_text[512];
    atomic_size_t allocated, peak_allocated;
    atomic_size_t releases; /* of memory that kernels may have been given */
    atomic_uint_least64_t uploaded, downloaded;
    _Atomic double seconds_per_byte;                       /* of its link, as measured; 0 until then */
    atomic_uint_least64_t direct_launches, direct_awaited; /* by yoke_launch: made, and known to be done */
};

/* A wait list. */
typedef struct yk_events {
    cl_uint count;
    const cl_event *events;
} yk_events;

/* Brackets calls into the driver. A `serial` one takes one thread at a time. So does each PoCL device, whose
 * one-core kind deadlocks when two threads use one queue. Brackets may nest. */
void yk_driver_lock(const yoke_device *device);
void yk_driver_unlock(const yoke_device *device);

/* yk_cl_check for a call that submits a command, by what the code means on this device. */
yoke_status yk_check_submission(const yoke_device *device, cl_int code, const char *call);

/* Takes the device out of service for the cause in yoke_last_error(), and logs that. */
void yk_device_retire(yoke_device *device);

#endif
