#include "platform/drivers.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/span.h"

enum {
    MOST_PLATFORMS = 64
};

static cl_platform_id platforms[MOST_PLATFORMS];
static cl_uint platform_count;

static const char *driver_names(void)
{
    return secure_getenv("YOKE_DRIVERS");
}

bool yk_bypasses_loader(void)
{
    return driver_names() != NULL;
}

/* One driver may be listed under two names. */
static void add_platform(cl_platform_id platform)
{
    for (cl_uint i = 0; i < platform_count; i++)
        if (platforms[i] == platform)
            return;
    if (platform_count < MOST_PLATFORMS)
        platforms[platform_count++] = platform;
}

/* A loader of cl_khr_icd 2.0 calls a driver of that version through a table that it has given to the driver's
 * platforms. No loader has seen these, so each gets its own table, to which any handle points first. */
static void give_table(cl_platform_id platform, void *(*find)(const char *))
{
    cl_int (*set)(cl_platform_id, void *) = NULL;
    *(void **)&set = find("clIcdSetPlatformDispatchDataKHR");
    if (set)
        set(platform, *(void **)platform);
}

/* A driver is never unloaded, since it may have started threads. */
static void load_driver(const char *name)
{
    void *library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
    void *(*find)(const char *) = NULL;
    cl_int (*list)(cl_uint, cl_platform_id *, cl_uint *) = NULL;
    if (library)
        *(void **)&find = dlsym(library, "clGetExtensionFunctionAddress");
    if (find)
        *(void **)&list = find("clIcdGetPlatformIDsKHR");
    cl_platform_id found[MOST_PLATFORMS];
    cl_uint count = 0;
    if (!list || list(0, NULL, &count) != CL_SUCCESS || count == 0 || count > MOST_PLATFORMS ||
        list(count, found, NULL) != CL_SUCCESS)
        return;
    for (cl_uint i = 0; i < count; i++) {
        give_table(found[i], find);
        add_platform(found[i]);
    }
}

static void load_drivers(void)
{
    for (const char *rest = driver_names(); *(rest += strspn(rest, ":")); rest += strcspn(rest, ":")) {
        char name[PATH_MAX];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(rest, ":"), rest);
        load_driver(name);
    }
}

cl_int yk_get_own_platforms(cl_uint room, cl_platform_id *out, cl_uint *count)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_drivers);
    if (out)
        memcpy((void *)out, (void *)platforms, yk_min(room, platform_count) * sizeof *out);
    if (count)
        *count = platform_count;
    return CL_SUCCESS;
}
