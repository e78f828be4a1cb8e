#include "memory/contents.h"

#include "memory/acquire.h"
#include "memory/directory.h"
#include "memory/host_copy.h"
#include "memory/settle.h"
#include "memory/withheld.h"

typedef struct reading {
    yoke_buffer *buffer;
    yk_stripes bytes;
    void *to;
} reading;

yoke_status yk_contents_check(const yoke_buffer *buffer, const yk_stripes *bytes)
{
    return yk_directory_check(buffer, bytes);
}

yoke_status yk_contents_check_readable(yoke_buffer *buffer, yk_span bytes)
{
    yk_stripes set = yk_stripes_of(bytes);
    yoke_status status = yk_check_not_withheld(buffer);
    return status ? status : yk_directory_check(buffer, &set);
}

uint64_t yk_contents_version(yoke_buffer *buffer)
{
    return yk_directory_version(buffer);
}

/* A download waits behind its device's launches by itself, which saves a round trip. The host's own bytes are
 * copied at once, so for those the launches are waited for. */
static yoke_status plan_reading(yk_plan *plan, void *context)
{
    const reading *read = context;
    yoke_buffer *buffer = read->buffer;
    yk_span bytes = read->bytes.hull;
    yk_stretch first = yk_holder_map_first(&buffer->directory.map, bytes);
    bool only_on_devices = first.holders && !(first.holders & ~YK_WINDOWS) && first.bytes.end == bytes.end;
    if (!only_on_devices)
        yk_settle_buffer(buffer);
    yk_place to = yk_place_in_array(read->to, bytes.begin);
    return yk_acquire(plan, buffer, &read->bytes, &to, 0);
}

yoke_status yk_contents_read(yoke_buffer *buffer, yk_span bytes, void *to)
{
    return yk_carry_out(yk_memory_of(buffer->manager), plan_reading,
                        &(reading){buffer, yk_stripes_of(bytes), to});
}

static yoke_status plan_fetching(yk_plan *plan, void *context)
{
    const reading *fetch = context;
    return yk_acquire_on_host(plan, fetch->buffer, &fetch->bytes, 0);
}

yoke_status yk_contents_fetch(yoke_buffer *buffer, yk_span bytes)
{
    reading fetch = {buffer, yk_stripes_of(bytes), NULL};
    yk_settle_buffer(buffer);
    yoke_status status = yk_directory_check(buffer, &fetch.bytes);
    if (!status)
        status = yk_host_copy_ensure(buffer);
    return status ? status : yk_carry_out(yk_memory_of(buffer->manager), plan_fetching, &fetch);
}

yoke_status yk_contents_take_over(yoke_buffer *buffer, yk_span bytes)
{
    yk_settle_buffer(buffer);
    yoke_status status = yk_host_copy_ensure(buffer);
    return status ? status : yk_directory_change(buffer, bytes, 0, 0, YK_HOST);
}

void yk_contents_lose(yoke_buffer *buffer, const yk_stripes *bytes)
{
    yk_directory_lose(buffer, bytes);
}

void yk_contents_hold(yoke_buffer *buffer)
{
    yk_directory_touch(buffer);
}

bool yk_contents_only_on_host(const yoke_buffer *buffer)
{
    yk_stretch first = yk_holder_map_first(&buffer->directory.map, yk_all_bytes(buffer));
    return (first.holders & YK_HOST) && !(first.holders & YK_WINDOWS) && first.bytes.end == buffer->size;
}

void yk_contents_discard(yoke_buffer *buffer)
{
    yk_directory_discard(buffer);
}

bool yk_contents_discarded_since(const yoke_buffer *buffer, uint64_t command)
{
    return buffer->directory.discarded_at >= command;
}

yoke_status yk_contents_forget_copies(yoke_buffer *buffer)
{
    return buffer->windows.taken ? yk_directory_change(buffer, yk_all_bytes(buffer), 0, YK_HOST, 0) : YOKE_OK;
}
