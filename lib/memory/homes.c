#include "memory/homes.h"

#include "memory/allocation.h"
#include "memory/rows.h"

static const double WEAK_RATIO = 20;

bool yk_seems_weak(const yoke_device *device, yk_holders among)
{
    const yoke_manager *manager = device->manager;
    for (size_t i = 0; i < manager->device_count; i++)
        if ((among >> i & 1) && manager->devices[i].traits.power > WEAK_RATIO * device->traits.power)
            return true;
    return false;
}

static double expected_weight(const yoke_device *device, yk_holders working)
{
    if (device->failure)
        return 0;
    if (device->manager->split_fixed)
        return device->manager->split[device->index];
    return yk_seems_weak(device, working) ? 0 : device->traits.power;
}

void yk_guess_homes(yoke_buffer *buffer)
{
    if (buffer->habit.placed)
        return;
    const yoke_manager *manager = buffer->manager;
    yk_holders working = yk_working_devices(manager);
    double total = 0;
    for (size_t i = 0; i < manager->device_count; i++)
        total += expected_weight(&manager->devices[i], working);
    double passed = 0;
    size_t begin = 0;
    for (size_t i = 0; i < manager->device_count; i++) {
        double weight = expected_weight(&manager->devices[i], working);
        passed += weight;
        size_t end =
            weight > 0 ? yk_min((size_t)((double)buffer->rows * (passed / total)), buffer->rows) : begin;
        buffer->windows[i].home =
            buffer->stretched || weight <= 0 ? (yk_span){begin, end} : yk_all_rows(buffer);
        begin = end;
    }
}

bool yk_open_home(yoke_buffer *buffer, yoke_device *device)
{
    yk_window *window = &buffer->windows[device->index];
    if (yk_span_empty(window->home) || device->failure || yk_works_in_place(buffer, device))
        return false;
    if (window->memory)
        return true;
    size_t bytes = yk_window_over(buffer, window->home).bytes;
    if (bytes > device->traits.max_allocation || bytes > yk_memory_unused(device) / 2)
        return false;
    return yk_window_place(buffer, device, window->home) == YOKE_OK;
}
