#include "memory/price.h"

#include <math.h>

#include "balance/policy.h"
#include "memory/window.h"

enum {
    PRICED_STRETCHES = 64
};

static double leg_seconds(const yoke_device *device, size_t size)
{
    return YK_TRANSFER_LATENCY + (double)size * yk_nominal_seconds_per_byte(device);
}

/* The first stretch of `bytes`; if that is shorter than `least`, so many bytes, judged by their last. */
static yk_stretch sample(const yk_holder_map *map, yk_span bytes, size_t least)
{
    yk_stretch first = yk_holder_map_first(map, bytes);
    if (yk_span_size(first.bytes) >= least)
        return first;
    bytes.end = yk_min(bytes.end, bytes.begin + least);
    return (yk_stretch){bytes, yk_holder_map_first(map, (yk_span){bytes.end - 1, bytes.end}).holders};
}

/* It is exact for the first stretches and samples the rest, so that scattered writes do not slow each plan.
 * The two legs of an exchange overlap. */
double yk_move_seconds(const yoke_buffer *buffer, yk_span bytes, const yoke_device *device, size_t *missing)
{
    yk_holders present =
        yk_works_in_place(buffer, device) ? YK_HOST : yk_windows_on(buffer, yk_device_bit(device));
    double seconds = 0;
    *missing = 0;
    size_t part = yk_span_size(bytes) / PRICED_STRETCHES;
    for (size_t priced = 0; !yk_span_empty(bytes); priced++) {
        yk_stretch it = sample(&buffer->directory.map, bytes, priced < PRICED_STRETCHES ? 0 : part);
        bytes.begin = it.bytes.end;
        if (!it.holders || (it.holders & (present | YK_ZERO)))
            continue;
        size_t size = yk_span_size(it.bytes);
        *missing += size;
        double down =
            it.holders & YK_HOST ? 0 : leg_seconds(yk_first_window(buffer, it.holders)->device, size);
        seconds += fmax(down, present == YK_HOST ? 0 : leg_seconds(device, size));
    }
    return seconds;
}
