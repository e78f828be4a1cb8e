/* The host's access to rows: write, fill, read, clear and map. */
#include "memory/access.h"

#include <string.h>

#include <yoke/sizes.h>

#include "balance/policy.h"
#include "memory/acquire.h"
#include "memory/affinity.h"
#include "memory/buffer.h"
#include "memory/contents.h"
#include "memory/directory.h"
#include "memory/host_copy.h"
#include "memory/settle.h"
#include "memory/window.h"
#include "memory/withheld.h"
#include "stream/host_work.h"

typedef struct writing {
    yoke_buffer *buffer;
    yk_span bytes;
    const char *from;
    size_t period; /* of a fill, which repeats so many bytes of `from`; else 0 */
    bool is_direct;
} writing;

enum {
    REPEATED_BYTES = 16 << 10 /* they stay in the cache while they are copied over the rest */
};

static void repeat(char *to, size_t size, const char *pattern, size_t period)
{
    memcpy(to, pattern, period);
    for (size_t done = period, step; done < size; done += step) {
        step = yk_min(yk_min(done, REPEATED_BYTES), size - done);
        memcpy(to + done, to, step);
    }
}

static yoke_status write_to_host(const writing *write, yk_span bytes)
{
    yoke_buffer *buffer = write->buffer;
    if (yk_span_empty(bytes))
        return YOKE_OK;
    yoke_status status = yk_host_copy_ensure(buffer);
    if (!status)
        status = yk_directory_change(buffer, bytes, 0, 0, YK_HOST);
    if (status)
        return status;
    char *to = buffer->host.bytes + bytes.begin;
    size_t passed = bytes.begin - write->bytes.begin;
    if (write->period)
        repeat(to, yk_span_size(bytes), write->from, write->period);
    else
        yk_copy_on_host(buffer->manager, to, write->from + passed, yk_span_size(bytes));
    return YOKE_OK;
}

static yoke_status plan_fill(yk_plan *plan, const writing *write, yk_window *window, yk_span bytes)
{
    yk_place to = yk_place_in_window(window);
    yk_number pattern = {0};
    memcpy(&pattern, write->from, write->period);
    yk_command *command = NULL;
    yoke_status status = yk_plan_fill(plan, write->buffer, &to, bytes, pattern, write->period, &command);
    yk_stripes written = yk_stripes_of(bytes);
    return status ? status : yk_commit_write(write->buffer, &written, &to, command);
}

static yoke_status plan_upload(yk_plan *plan, const writing *write, yk_window *window, yk_span bytes)
{
    yk_place to = yk_place_in_window(window);
    yk_place from = yk_place_in_array(write->from, write->bytes.begin);
    yk_command *command = NULL;
    yoke_status status = yk_plan_copy(plan, write->buffer, &to, &from, &(yk_selection){.hull = bytes},
                                      window->device, YK_KERNELS, &command);
    yk_stripes written = yk_stripes_of(bytes);
    return status ? status : yk_commit_write(write->buffer, &written, &to, command);
}

/* Sends what lies in the device's affinity and its windows, and gives the host what comes before. */
static yoke_status plan_device(yk_plan *plan, const writing *write, yoke_device *device, yk_span *left)
{
    yk_span expected = yk_span_overlap(*left, yk_affinity_on(write->buffer, device));
    size_t unit = yk_max(write->period, 1);
    expected = (yk_span){yoke_round_up(expected.begin, unit), expected.end / unit * unit};
    if (yk_span_empty(expected) || device->failure || yk_works_in_place(write->buffer, device))
        return YOKE_OK;
    yk_affinity_open(write->buffer, device);
    yoke_status status = YOKE_OK;
    for (yk_window *window; !status && !yk_span_empty(expected); expected.begin = left->begin) {
        window = yk_window_covering(write->buffer, device, (yk_span){expected.begin, expected.begin + 1},
                                    SIZE_MAX);
        if (!window)
            break;
        yk_span sent = yk_span_overlap(expected, window->bytes);
        status = write_to_host(write, (yk_span){left->begin, sent.begin});
        if (!status)
            status = (write->period ? plan_fill : plan_upload)(plan, write, window, sent);
        left->begin = sent.end;
    }
    return status;
}

/* If a device fails, the host takes the bytes. */
static yoke_status plan_writing(yk_plan *plan, void *context)
{
    const writing *write = context;
    yoke_manager *manager = write->buffer->manager;
    yk_span left = write->bytes;
    yoke_status status = YOKE_OK;
    for (size_t i = 0; write->is_direct && !plan->broken && !status && i < manager->device_count; i++)
        status = plan_device(plan, write, &manager->devices[i], &left);
    return status ? status : write_to_host(write, left);
}

/* Bytes skip the host only where it is clear which one device will want them. */
static bool affinity_is_certain(yoke_buffer *buffer)
{
    yk_affinity_guess(buffer);
    size_t devices = 0;
    for (size_t i = 0; i < buffer->manager->device_count; i++)
        devices += !yk_span_empty(yk_affinity_on(buffer, &buffer->manager->devices[i]));
    return devices == 1 || (buffer->stretched && buffer->affinity.placed);
}

static void note_replaced(yoke_buffer *buffer, yk_span bytes)
{
    yk_affinity_note_rewrite(buffer, yk_span_size(bytes));
    yk_note_replaced(buffer, yk_span_size(bytes));
}

static yoke_status write_rows(yoke_buffer *buffer, size_t first_row, size_t rows, const void *from,
                              size_t period)
{
    yoke_status status = yk_buffer_enter(buffer, first_row, rows);
    if (status)
        return status;
    yk_settle_buffer(buffer);
    writing write = {buffer, yk_bytes_of_rows(buffer, first_row, rows), from, period, false};
    write.is_direct = !buffer->wrapped && period <= sizeof(yk_number) &&
                      yk_span_size(write.bytes) >= YK_LEAST_DIRECT_WRITE && affinity_is_certain(buffer);
    status = yk_carry_out(yk_memory_of(buffer->manager), plan_writing, &write);
    if (!status)
        note_replaced(buffer, write.bytes);
    return yk_buffer_leave(buffer, status);
}

yoke_status yoke_buffer_write(yoke_buffer *buffer, size_t first_row, size_t rows, const void *from)
{
    return !from && rows ? yk_fail_null("from") : write_rows(buffer, first_row, rows, from, 0);
}

yoke_status yk_buffer_fill(yoke_buffer *buffer, yk_span bytes, const void *pattern, size_t period)
{
    if (yk_all_zero(pattern, period))
        return yoke_buffer_clear(buffer, bytes.begin, yk_span_size(bytes));
    while (period > sizeof(yk_number) && memcmp(pattern, (const char *)pattern + period / 2, period / 2) == 0)
        period /= 2;
    return write_rows(buffer, bytes.begin, yk_span_size(bytes), pattern, period);
}

/* The runs that it waits for may fail, so the bytes are checked afterwards too. */
yoke_status yoke_buffer_read(yoke_buffer *buffer, size_t first_row, size_t rows, void *to)
{
    if (!to && rows)
        return yk_fail_null("to");
    yoke_status status = yk_buffer_enter(buffer, first_row, rows);
    if (status)
        return status;
    yk_span bytes = yk_bytes_of_rows(buffer, first_row, rows);
    status = yk_contents_check_readable(buffer, bytes);
    if (!status)
        status = yk_contents_read(buffer, bytes, to);
    if (!status)
        status = yk_contents_check_readable(buffer, bytes);
    if (!status)
        yk_affinity_note_read(buffer, yk_span_size(bytes));
    return yk_buffer_leave(buffer, status);
}

yoke_status yoke_buffer_clear(yoke_buffer *buffer, size_t first_row, size_t rows)
{
    yoke_status status = yk_buffer_enter(buffer, first_row, rows);
    if (status)
        return status;
    yk_settle_buffer(buffer); /* a launch that failed later would lose the cleared rows */
    yk_span bytes = yk_bytes_of_rows(buffer, first_row, rows);
    if (buffer->wrapped && rows)
        yk_zero_on_host(buffer->manager, buffer->host.bytes + bytes.begin, yk_span_size(bytes));
    yk_note_replaced(buffer, yk_span_size(bytes));
    return yk_buffer_leave(buffer,
                           yk_directory_change(buffer, bytes, 0, 0, buffer->wrapped ? YK_HOST : YK_ZERO));
}

/* The buffer is settled. */
static yoke_status lend(yoke_buffer *buffer, yk_span bytes, yoke_access access)
{
    yoke_status status = access & YOKE_READ ? yk_contents_check_readable(buffer, bytes) : YOKE_OK;
    if (!status && (access & YOKE_READ))
        status = yk_contents_fetch(buffer, bytes);
    if (!status && (access & YOKE_WRITE))
        status = yk_contents_take_over(buffer, bytes);
    if (status)
        return status;
    if (access & YOKE_READ)
        yk_affinity_note_fetch(buffer, yk_span_size(bytes));
    if (access & YOKE_WRITE)
        note_replaced(buffer, bytes);
    return YOKE_OK;
}

yoke_status yk_buffer_fix_address(yoke_buffer *buffer, char **out)
{
    yoke_status status = yk_buffer_enter(buffer, 0, 0);
    if (status)
        return status;
    if (!buffer->host.is_fixed) {
        yk_settle_buffer(buffer);
        status = yk_host_copy_pin(buffer);
        buffer->host.is_fixed = !status;
    }
    *out = buffer->host.bytes;
    return yk_buffer_leave(buffer, status);
}

yoke_status yk_buffer_lend(yoke_buffer *buffer, yk_span bytes, yoke_access access)
{
    yoke_status status = yk_buffer_enter(buffer, bytes.begin, yk_span_size(bytes));
    if (status)
        return status;
    yk_settle_buffer(buffer);
    return yk_buffer_leave(buffer, lend(buffer, bytes, access));
}

static yoke_status map_bytes(yoke_buffer *buffer, yk_span bytes, yoke_access access, void **out)
{
    yk_settle_buffer(buffer);
    yoke_status status = yk_host_copy_pin(buffer);
    if (!status)
        status = lend(buffer, bytes, access);
    if (status)
        return status;
    yk_buffer_set_mapped(buffer, true);
    *out = buffer->rows ? buffer->host.bytes + bytes.begin : buffer->host.bytes;
    return YOKE_OK;
}

yoke_status yoke_buffer_map(yoke_buffer *buffer, size_t first_row, size_t rows, yoke_access access,
                            void **out)
{
    if (!out)
        return yk_fail_null("out");
    *out = NULL;
    if (access < YOKE_READ || access > YOKE_READ_WRITE)
        return yk_fail(YOKE_ERROR_ARGUMENT, "yoke_buffer_map: %d is no yoke_access", (int)access);
    yoke_status status = yk_buffer_enter(buffer, first_row, rows);
    if (status)
        return status;
    return yk_buffer_leave(buffer, map_bytes(buffer, yk_bytes_of_rows(buffer, first_row, rows), access, out));
}

yoke_status yoke_buffer_unmap(yoke_buffer *buffer)
{
    if (!buffer)
        return yk_fail_null("buffer");
    yoke_status status = yk_lock_enter(buffer->manager->lock);
    if (status)
        return status;
    if (!buffer->mapped)
        status = yk_fail(YOKE_ERROR_ARGUMENT, "yoke_buffer_unmap: the buffer is not mapped");
    yk_buffer_set_mapped(buffer, false);
    return yk_buffer_leave(buffer, status);
}
