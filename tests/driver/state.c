#include "driver/state.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <pthread.h>
#include <search.h>
#include <stdint.h>
#include <stdlib.h>

/* The driver's own allocations never fail; see heap.h. */
__typeof__(malloc) __real_malloc;

enum {
    MAX_LOST = 64
};

driver_quirks quirks;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards all below */
static void *objects;
static size_t live_references;
static const char *misused_call;
static cl_device_id lost[MAX_LOST];
static size_t lost_count;

static struct {
    driver_fault fault;
    const char *calls; /* NULL: not armed */
    size_t calls_to_pass;
    const char *struck;
} plan;

static void *loader;

static void open_loader(void)
{
    loader = dlopen("libOpenCL.so.1", RTLD_NOW);
}

void *loader_function(const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_loader);
    void *function = loader ? dlsym(loader, name) : NULL;
    if (!function)
        abort();
    return function;
}

void *with_code(void *handle, cl_int code, cl_int *out)
{
    if (out)
        *out = code;
    return handle;
}

void driver_set_quirks(driver_quirks wanted)
{
    quirks = wanted;
}

static int by_handle(const void *a, const void *b)
{
    uintptr_t left = (uintptr_t)((const object *)a)->handle;
    uintptr_t right = (uintptr_t)((const object *)b)->handle;
    return (left > right) - (left < right);
}

void object_add(object made)
{
    if (!made.handle)
        return;
    object *stored = __real_malloc(sizeof *stored);
    if (!stored)
        abort();
    *stored = made;
    stored->references = 1;
    pthread_mutex_lock(&lock);
    if (!tsearch(stored, &objects, by_handle))
        abort();
    live_references++;
    pthread_mutex_unlock(&lock);
}

static object *find(const void *handle)
{
    object **found = tfind(&(object){.handle = handle}, &objects, by_handle);
    return found ? *found : NULL;
}

void object_bind(cl_kernel kernel, cl_uint index, const void *value)
{
    pthread_mutex_lock(&lock);
    object *stored = find(kernel);
    const object *buffer = find(value);
    cl_ulong bit = (cl_ulong)1 << index % 64;
    if (stored)
        stored->unallocated_args = (stored->unallocated_args & ~bit) | (buffer && buffer->failed ? bit : 0);
    pthread_mutex_unlock(&lock);
}

/* The object as it was before `change` was added to its references. */
static object adjust(const char *call, const void *handle, int change)
{
    object before = {0};
    pthread_mutex_lock(&lock);
    object *stored = find(handle);
    if (stored) {
        before = *stored;
        stored->references += (size_t)change;
        live_references += (size_t)change;
        if (stored->references == 0) {
            tdelete(stored, &objects, by_handle);
            free(stored);
        }
    } else if (!misused_call) {
        misused_call = call;
    }
    pthread_mutex_unlock(&lock);
    return before;
}

object object_get(const char *call, const void *handle)
{
    return adjust(call, handle, 0);
}

bool object_retain(const char *call, const void *handle)
{
    return adjust(call, handle, 1).handle != NULL;
}

bool object_release(const char *call, const void *handle)
{
    return adjust(call, handle, -1).handle != NULL;
}

static void add_bytes(const void *node, VISIT visit, void *closure)
{
    const object *each = *(object *const *)node;
    object *total = closure;
    if ((visit == leaf || visit == postorder) && each->context == total->context)
        total->bytes += each->bytes;
}

size_t driver_device_bytes(const void *context)
{
    object total = {.context = context};
    pthread_mutex_lock(&lock);
    twalk_r(objects, add_bytes, &total);
    pthread_mutex_unlock(&lock);
    return total.bytes;
}

size_t driver_live_objects(void)
{
    pthread_mutex_lock(&lock);
    size_t count = live_references;
    pthread_mutex_unlock(&lock);
    return count;
}

cl_int trap(const char *call, cl_int code)
{
    pthread_mutex_lock(&lock);
    if (!misused_call)
        misused_call = call;
    pthread_mutex_unlock(&lock);
    return code;
}

const char *driver_misused_call(void)
{
    pthread_mutex_lock(&lock);
    const char *call = misused_call;
    pthread_mutex_unlock(&lock);
    return call;
}

void driver_arm(driver_fault fault, const char *calls, size_t n)
{
    pthread_mutex_lock(&lock);
    plan.fault = fault;
    plan.calls = calls;
    plan.calls_to_pass = n;
    plan.struck = NULL;
    pthread_mutex_unlock(&lock);
}

const char *driver_disarm(void)
{
    pthread_mutex_lock(&lock);
    plan.calls = NULL;
    const char *struck = plan.struck;
    pthread_mutex_unlock(&lock);
    return struck;
}

void driver_revive(void)
{
    pthread_mutex_lock(&lock);
    lost_count = 0;
    pthread_mutex_unlock(&lock);
}

bool is_lost(cl_device_id device)
{
    bool found = false;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < lost_count; i++)
        found |= lost[i] == device;
    pthread_mutex_unlock(&lock);
    return found;
}

/* The fault that strikes this call, or DRIVER_FAULT_COUNT. */
static driver_fault strike(const char *call, cl_device_id device, bool is_command)
{
    driver_fault fault = DRIVER_FAULT_COUNT;
    pthread_mutex_lock(&lock);
    bool can_strike = plan.fault == DRIVER_BREAK ? is_command : plan.fault != DRIVER_LOSE || device;
    if (plan.calls && can_strike && fnmatch(plan.calls, call, 0) == 0 && plan.calls_to_pass-- == 0) {
        fault = plan.fault;
        plan.calls = NULL;
        plan.struck = call;
        if (fault == DRIVER_LOSE && lost_count < MAX_LOST)
            lost[lost_count++] = device;
    }
    pthread_mutex_unlock(&lock);
    return fault;
}

cl_int fault_for(const char *call, cl_device_id device, bool *broken)
{
    if (quirks.before_call)
        quirks.before_call(call);
    if (is_lost(device))
        return CL_OUT_OF_RESOURCES;
    driver_fault fault = strike(call, device, broken != NULL);
    if (broken)
        *broken = fault == DRIVER_BREAK;
    if (fault == DRIVER_NO_MEMORY)
        return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return fault == DRIVER_REFUSE || fault == DRIVER_LOSE ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}
