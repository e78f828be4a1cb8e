/* What moving rows would cost. */
#include "memory/buffer.h"
#include "memory/transfer.h"

enum {
    PRICED_STRETCHES = 64
};

/* The first stretch of `rows`; if that is shorter than `least`, so many rows, judged by their last. */
static yk_stretch sample(const yoke_buffer *buffer, yk_span rows, size_t least)
{
    yk_stretch first = yk_row_map_first(&buffer->holders, rows);
    if (yk_span_size(first.rows) >= least)
        return first;
    rows.end = yk_min(rows.end, rows.begin + least);
    return (yk_stretch){rows, yk_row_map_first(&buffer->holders, (yk_span){rows.end - 1, rows.end}).holders};
}

/* It is exact for the first stretches and samples the rest, so that scattered writes do not slow each plan.
 */
double yk_buffer_move_cost(const yoke_buffer *buffer, yk_span rows, const yoke_device *device,
                           size_t *missing)
{
    yk_holders place = yk_holder_for(buffer, device);
    double seconds = 0;
    *missing = 0;
    size_t part = yk_span_size(rows) / PRICED_STRETCHES;
    for (size_t priced = 0; !yk_span_empty(rows); priced++) {
        yk_stretch it = sample(buffer, rows, priced < PRICED_STRETCHES ? 0 : part);
        rows.begin = it.rows.end;
        if (!it.holders || (it.holders & (place | YK_ZERO)))
            continue;
        size_t bytes = yk_bytes_of(buffer, it.rows);
        *missing += yk_span_size(it.rows);
        if (!(it.holders & YK_HOST))
            seconds += yk_transfer_seconds(yk_first_holder(buffer, it.holders), bytes);
        if (place != YK_HOST)
            seconds += yk_transfer_seconds(device, bytes);
    }
    return seconds;
}

double yk_buffer_move_seconds(const yoke_buffer *buffer, yk_span rows, const yoke_device *device)
{
    size_t missing = 0;
    return yk_buffer_move_cost(buffer, rows, device, &missing);
}
