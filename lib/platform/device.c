#include "platform/device.h"

#include <stdio.h>

#include "base/cl_error.h"
#include "config/rules.h"
#include "platform/discover.h"
#include "platform/platform.h"

void yk_driver_lock(const yoke_device *device)
{
    if (device->traits.serial)
        yk_serial_lock();
    else if (device->traits.pocl)
        pthread_mutex_lock((pthread_mutex_t *)&device->driver_lock);
}

void yk_driver_unlock(const yoke_device *device)
{
    if (device->traits.serial)
        yk_serial_unlock();
    else if (device->traits.pocl)
        pthread_mutex_unlock((pthread_mutex_t *)&device->driver_lock);
}

yoke_status yk_check_submission(const yoke_device *device, cl_int code, const char *call)
{
    yoke_status status = yk_cl_check(code, device->name, call);
    if (code == CL_OUT_OF_RESOURCES && device->traits.resources_mean_memory)
        return YOKE_ERROR_MEMORY;
    return status;
}

void yk_device_retire(yoke_device *device)
{
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&mutex);
    bool first = !atomic_load(&device->failure);
    if (first) {
        snprintf(device->failure_text, sizeof device->failure_text, "%s", yoke_last_error());
        atomic_store(&device->failure, device->failure_text);
    }
    pthread_mutex_unlock(&mutex);
    if (first)
        yk_log(&device->manager->logger, YK_LOG_FAULT, "device %zu is out of service: %s", device->index,
               device->failure_text);
}

const char *yoke_device_name(const yoke_device *device)
{
    return device ? device->name : NULL;
}

const char *yoke_device_failure(const yoke_device *device)
{
    return device ? atomic_load(&((yoke_device *)device)->failure) : NULL;
}

yoke_section yoke_device_section(const yoke_device *device, const char *kernel)
{
    if (!device)
        return (yoke_section){0};
    if (device->rule == &yk_default_device_rule)
        return (yoke_section){device->platform->name.text, device->name, kernel};
    return (yoke_section){device->rule->platform, device->rule->name, kernel};
}

yoke_platform *yoke_device_platform(const yoke_device *device)
{
    return device ? device->platform : NULL;
}

cl_device_id yoke_device_id(const yoke_device *device)
{
    return device ? device->id : NULL;
}

cl_context yoke_device_context(const yoke_device *device)
{
    return device ? device->context : NULL;
}

cl_command_queue yoke_device_queue(const yoke_device *device)
{
    return device ? device->queue : NULL;
}
