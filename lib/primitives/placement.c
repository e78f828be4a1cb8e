#include "primitives/placement.h"

#include "memory/budget.h"
#include "memory/price.h"
#include "primitives/types.h"

static yk_devices prefer(yk_devices devices, yk_devices preferred)
{
    return devices & preferred ? devices & preferred : devices;
}

yk_devices yk_candidates(const yk_call *call)
{
    const yoke_manager *manager = call->manager;
    yk_devices all = ((yk_devices)1 << manager->device_count) - 1, with_share = 0;
    for (size_t i = 0; manager->split_fixed && i < manager->device_count; i++)
        with_share |= (yk_devices)(manager->split[i] > 0) << i;
    return prefer(prefer(all & ~call->refused, yk_working_devices(manager)), with_share);
}

size_t yk_room(const yk_call *call, yoke_device *device)
{
    return yk_budget_available(device) >> call->shortages;
}

size_t yk_buffer_room(const yk_call *call, yoke_device *device)
{
    return yk_min(device->traits.max_allocation, yk_room(call, device));
}

bool yk_fits(const yk_call *call, yoke_device *device, const yoke_buffer *buffer, size_t other_bytes)
{
    size_t bytes = yk_buffer_bytes(buffer);
    return bytes <= yk_buffer_room(call, device) && other_bytes <= yk_room(call, device) - bytes;
}

double yk_arrival_seconds(const yoke_buffer *buffer, yk_span rows, const yoke_device *device)
{
    size_t missing = 0;
    return yk_move_seconds(buffer, yk_bytes_of_rows(buffer, rows.begin, yk_span_size(rows)), device,
                           &missing);
}

bool yk_holds_rows(const yoke_buffer *buffer, yk_span rows, const yoke_device *device)
{
    return yk_arrival_seconds(buffer, rows, device) == 0;
}

/* NULL unless `devices` is exactly one. */
static yoke_device *only_device(const yk_call *call, yk_devices devices)
{
    return devices && !(devices & (devices - 1)) ? &call->manager->devices[__builtin_ctzll(devices)] : NULL;
}

yoke_device *yk_holder_of(const yk_call *call, const yoke_buffer *buffer)
{
    yk_devices candidates = yk_candidates(call), holders = 0;
    for (size_t i = 0; !call->manager->split_fixed && i < call->manager->device_count; i++) {
        yoke_device *device = &call->manager->devices[i];
        if (device->traits.discrete && yk_fits(call, device, buffer, 0) &&
            yk_holds_rows(buffer, yk_all_rows(buffer), device))
            holders |= yk_device_bit(device);
    }
    return only_device(call, prefer(candidates, holders));
}

yoke_device *yk_device_for(const yk_call *call, const yoke_buffer *buffer)
{
    if (!buffer->wrapped || call->manager->split_fixed)
        return yk_holder_of(call, buffer);
    yk_devices in_place = 0;
    for (size_t i = 0; i < call->manager->device_count; i++) {
        const yoke_device *device = &call->manager->devices[i];
        in_place |= device->traits.cpu && yk_works_in_place(buffer, device) ? yk_device_bit(device) : 0;
    }
    return only_device(call, prefer(yk_candidates(call), in_place));
}

bool yk_can_chain(const yk_call *call, const yoke_device *device)
{
    return call->toolbox->chained & yk_device_bit(device);
}
