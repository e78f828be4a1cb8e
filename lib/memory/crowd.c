#include "memory/crowd.h"

#include <string.h>

#include "memory/host_copy.h"
#include "memory/pinned.h"

enum {
    LEAST_STRETCHES = 8,
    MOST_STRETCHES = 1 << 14,
    STEP_BYTES = 64 << 10, /* for a stretch and the gap before it; both ways, they take about one latency */
    CROWD_BYTES = 4 << 20
};

yk_span yk_crowd_at(const yoke_buffer *buffer, yk_span rows, yk_holders enough, yk_holders sources)
{
    size_t step = STEP_BYTES / buffer->row_size;
    rows.end = yk_min(rows.end, rows.begin + CROWD_BYTES / buffer->row_size);
    yk_span crowd = {rows.begin, rows.begin};
    size_t count = 0;
    for (; count < MOST_STRETCHES; count++) {
        yk_span near = {crowd.end, yk_min(rows.end, crowd.end + step + 1)};
        yk_stretch next = yk_row_map_first_without(&buffer->holders, near, enough);
        if (!(next.holders & sources) || next.rows.end > crowd.end + step)
            break;
        crowd.end = next.rows.end;
    }
    return count >= LEAST_STRETCHES ? crowd : (yk_span){0};
}

yoke_status yk_crowd_read(const yoke_buffer *buffer, yk_span crowd, yk_remote from, char *to)
{
    yoke_status status = yk_row_map_all_have(&buffer->holders, crowd, YK_HOST | YK_ZERO)
                             ? YOKE_OK
                             : yk_download(to, from, yk_bytes_of(buffer, crowd));
    YK_FOR_STRETCHES (it, &buffer->holders, crowd) {
        if (it.holders & YK_ZERO)
            memset(to, 0, yk_bytes_of(buffer, it.rows));
        else if (it.holders & YK_HOST)
            memcpy(to, yk_host_row(buffer, it.rows.begin), yk_bytes_of(buffer, it.rows));
        to += yk_bytes_of(buffer, it.rows);
    }
    return status;
}

static void keep_missing(yoke_buffer *buffer, yk_span crowd, yk_holders enough, const char *from)
{
    YK_FOR_STRETCHES (it, &buffer->holders, crowd) {
        if (it.holders & enough)
            continue;
        memcpy(yk_host_row(buffer, it.rows.begin), from + (it.rows.begin - crowd.begin) * buffer->row_size,
               yk_bytes_of(buffer, it.rows));
        yk_row_map_change(&buffer->holders, it.rows, YK_ANYONE, YK_HOST);
    }
}

yoke_status yk_crowd_fetch(yoke_buffer *buffer, yk_span crowd, yk_holders enough, yk_remote from)
{
    void *passing = NULL;
    yoke_status status = yk_host_copy_ensure(buffer);
    if (!status)
        status = yk_pinned_take(from.device, CROWD_BYTES, &passing);
    if (!status)
        status = yk_download(passing, from, yk_bytes_of(buffer, crowd));
    if (!status)
        keep_missing(buffer, crowd, enough, passing);
    yk_pinned_give_back(buffer->manager, passing);
    return status;
}

yoke_status yk_crowd_send(const yoke_buffer *buffer, yk_span crowd, yk_remote to)
{
    if (yk_row_map_all_have(&buffer->holders, crowd, YK_HOST))
        return yk_upload(to, yk_host_row(buffer, crowd.begin), yk_bytes_of(buffer, crowd));
    void *passing = NULL;
    yoke_status status = yk_pinned_take(to.device, CROWD_BYTES, &passing);
    if (!status)
        status = yk_crowd_read(buffer, crowd, to, passing);
    if (!status)
        status = yk_upload(to, passing, yk_bytes_of(buffer, crowd));
    yk_pinned_give_back(buffer->manager, passing);
    return status;
}
