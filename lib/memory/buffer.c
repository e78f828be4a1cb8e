#include "memory/buffer.h"

#include <stdlib.h>

#include "base/format.h"
#include "memory/affinity.h"
#include "memory/host_copy.h"
#include "memory/settle.h"
#include "memory/start.h"
#include "memory/window.h"

static yoke_status check_cloned_fits(const yoke_manager *manager, size_t bytes)
{
    const yoke_device *largest = manager->devices;
    for (size_t i = 1; i < manager->device_count; i++)
        if (manager->devices[i].traits.max_allocation > largest->traits.max_allocation)
            largest = &manager->devices[i];
    if (bytes <= largest->traits.max_allocation)
        return YOKE_OK;
    return yk_fail(YOKE_ERROR_MEMORY, "%s: cannot hold cloned buffer of %s: its largest allocation is %s",
                   largest->name, yk_bytes(bytes).text, yk_bytes(largest->traits.max_allocation).text);
}

size_t yk_largest_stretched(const yoke_manager *manager)
{
    size_t capacity = manager->host_memory;
    for (size_t i = 0; i < manager->device_count; i++)
        capacity += manager->devices[i].traits.discrete ? manager->devices[i].traits.memory_budget : 0;
    return capacity;
}

static yoke_status check_stretched_fits(const yoke_manager *manager, size_t bytes)
{
    size_t capacity = yk_largest_stretched(manager);
    if (bytes <= capacity)
        return YOKE_OK;
    return yk_fail(YOKE_ERROR_MEMORY,
                   "cannot hold stretched buffer of %s: the host and the devices together have %s",
                   yk_bytes(bytes).text, yk_bytes(capacity).text);
}

static yoke_status check_size(size_t rows, size_t row_size)
{
    if (row_size == 0)
        return yk_fail(YOKE_ERROR_ARGUMENT, "a buffer's row size cannot be 0");
    if (rows > PTRDIFF_MAX / 2 / row_size)
        return yk_fail(YOKE_ERROR_ARGUMENT, "the size of %zu rows of %zu bytes overflows", rows, row_size);
    return YOKE_OK;
}

yoke_status yk_buffer_check_shape(const yoke_manager *manager, bool stretched, size_t rows, size_t row_size)
{
    yoke_status status = check_size(rows, row_size);
    if (status)
        return status;
    return (stretched ? check_stretched_fits : check_cloned_fits)(manager, rows * row_size);
}

static void free_buffer(yoke_buffer *buffer)
{
    yoke_manager *manager = buffer->manager;
    yk_windows_free(buffer);
    for (size_t i = 0; buffer->size >= YK_LARGE_BLOCKS && i < manager->device_count; i++) {
        /* They may have been for this one. */
        yk_blocks_free(&manager->devices[i], YK_ON_DEVICE, YK_LARGE_BLOCKS);
        yk_blocks_free(&manager->devices[i], YK_ON_HOST, YK_LARGE_BLOCKS);
    }
    yk_affinity_free(buffer);
    yk_host_copy_free(buffer);
    yk_holder_map_free(&buffer->directory.map);
    yk_buffer_set_rows(buffer, 0);
    free(buffer);
}

static yoke_status allocate(const yoke_buffer *model, yoke_buffer **out)
{
    yoke_buffer *buffer = malloc(sizeof *buffer);
    if (!buffer)
        return yk_fail_memory();
    *buffer = *model;
    yk_buffer_set_rows(buffer, model->rows);
    if (yk_windows_init(buffer) || yk_affinity_init(buffer) ||
        yk_holder_map_init(&buffer->directory.map, buffer->borrowed ? YK_HOST : YK_ZERO)) {
        free_buffer(buffer);
        return yk_fail_memory();
    }
    if (!buffer->internal)
        yk_manager_retain(buffer->manager);
    *out = buffer;
    return YOKE_OK;
}

/* A wrapped array may be a mapped file, larger than the host's memory. */
static yoke_status check_model(const yoke_buffer *model)
{
    if (model->wrapped && !model->host.bytes && model->rows)
        return yk_fail(YOKE_ERROR_ARGUMENT, "the array to wrap is NULL");
    if (model->wrapped && model->stretched)
        return check_size(model->rows, model->row_size);
    return yk_buffer_check_shape(model->manager, model->stretched, model->rows, model->row_size);
}

static yoke_status create(const yoke_buffer *model, yoke_buffer **out)
{
    if (!out)
        return yk_fail(YOKE_ERROR_ARGUMENT, "the place for the new buffer (out) is NULL");
    *out = NULL;
    if (!model->manager)
        return yk_fail(YOKE_ERROR_ARGUMENT, "the new buffer's manager is NULL");
    yoke_status status = yk_lock_enter(model->manager->lock);
    if (status)
        return status;
    status = yk_memory_start(model->manager);
    if (!status)
        status = check_model(model);
    if (!status)
        status = allocate(model, out);
    yk_lock_leave(model->manager->lock);
    return status;
}

yoke_status yoke_cloned_create(yoke_manager *manager, size_t rows, size_t row_size, yoke_buffer **out)
{
    return create(&(yoke_buffer){.manager = manager, .rows = rows, .row_size = row_size}, out);
}

yoke_status yoke_stretched_create(yoke_manager *manager, size_t rows, size_t row_size, yoke_buffer **out)
{
    return create(&(yoke_buffer){.manager = manager, .rows = rows, .row_size = row_size, .stretched = true},
                  out);
}

yoke_status yk_buffer_create_internal(yoke_manager *manager, bool stretched, size_t rows, size_t row_size,
                                      yoke_buffer **out)
{
    yoke_buffer model = {.manager = manager, .rows = rows, .row_size = row_size, .stretched = stretched};
    model.internal = true;
    return create(&model, out);
}

static yoke_status wrap(yoke_buffer *model, void *array, yoke_buffer **out)
{
    model->wrapped = model->borrowed = true;
    model->host = (yk_host_copy){array, model->rows * model->row_size, .kind = YK_HOST_BORROWED};
    return create(model, out);
}

yoke_status yoke_cloned_wrap(yoke_manager *manager, size_t rows, size_t row_size, void *array,
                             yoke_buffer **out)
{
    return wrap(&(yoke_buffer){.manager = manager, .rows = rows, .row_size = row_size}, array, out);
}

yoke_status yoke_stretched_wrap(yoke_manager *manager, size_t rows, size_t row_size, void *array,
                                yoke_buffer **out)
{
    return wrap(&(yoke_buffer){.manager = manager, .rows = rows, .row_size = row_size, .stretched = true},
                array, out);
}

yoke_status yk_buffer_create_over(yoke_manager *manager, size_t size, void *array, yoke_buffer **out)
{
    yoke_buffer model = {.manager = manager, .rows = size, .row_size = 1, .stretched = true};
    model.borrowed = true;
    model.host = (yk_host_copy){array, size, .kind = YK_HOST_BORROWED};
    return create(&model, out);
}

void yoke_buffer_destroy(yoke_buffer *buffer)
{
    if (!buffer || yk_lock_enter(buffer->manager->lock) != YOKE_OK)
        return;
    yoke_manager *manager = buffer->manager;
    bool holds_reference = !buffer->internal;
    yk_settle_buffer(buffer);
    free_buffer(buffer);
    yk_lock_leave(manager->lock);
    if (holds_reference)
        yk_manager_release(manager);
}

size_t yoke_buffer_rows(const yoke_buffer *buffer)
{
    return buffer ? buffer->rows : 0;
}

size_t yoke_buffer_row_size(const yoke_buffer *buffer)
{
    return buffer ? buffer->row_size : 0;
}

static void take_contents(yoke_buffer *to, const yoke_buffer *from)
{
    to->directory = from->directory;
    to->host = from->host;
    to->windows = from->windows;
    to->affinity.by_device = from->affinity.by_device;
    yk_windows_claim(to);
}

void yk_buffer_swap(yoke_buffer *a, yoke_buffer *b)
{
    yoke_buffer was_a = *a;
    take_contents(a, b);
    take_contents(b, &was_a);
}

void yk_buffer_set_rows(yoke_buffer *buffer, size_t rows)
{
    yk_memory *memory = yk_memory_of(buffer->manager);
    memory->buffer_bytes -= buffer->size;
    buffer->rows = rows;
    buffer->size = rows * buffer->row_size;
    memory->buffer_bytes += buffer->size;
}

void yk_buffer_set_mapped(yoke_buffer *buffer, bool mapped)
{
    buffer->mapped = mapped;
}

void yk_buffer_set_misaligned(yoke_buffer *buffer)
{
    buffer->misaligned = true;
    yk_views_release(buffer);
}

yoke_status yk_buffer_check_usable(const yoke_buffer *buffer)
{
    if (!buffer)
        return yk_fail(YOKE_ERROR_ARGUMENT, "the buffer is NULL");
    if (buffer->mapped)
        return yk_fail(YOKE_ERROR_ARGUMENT, "the buffer is mapped: call yoke_buffer_unmap first");
    return YOKE_OK;
}

yoke_status yk_buffer_check_rows(const yoke_buffer *buffer, size_t first_row, size_t rows)
{
    yoke_status status = yk_buffer_check_usable(buffer);
    if (!status && (first_row > buffer->rows || rows > buffer->rows - first_row))
        return yk_fail(YOKE_ERROR_ARGUMENT,
                       "%zu rows from row %zu on are out of bounds: the buffer has %zu rows", rows, first_row,
                       buffer->rows);
    return status;
}

yoke_status yk_buffer_enter(yoke_buffer *buffer, size_t first_row, size_t rows)
{
    if (!buffer)
        return yk_buffer_check_usable(buffer);
    yoke_status status = yk_lock_enter(buffer->manager->lock);
    if (status)
        return status;
    status = yk_buffer_check_rows(buffer, first_row, rows);
    if (!status)
        status = yk_holder_map_reserve(&buffer->directory.map);
    return status ? yk_buffer_leave(buffer, status) : YOKE_OK;
}

yoke_status yk_buffer_leave(yoke_buffer *buffer, yoke_status status)
{
    yk_lock_leave(buffer->manager->lock);
    return status;
}
