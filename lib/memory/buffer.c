#include "memory/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/format.h"
#include "memory/host_copy.h"
#include "memory/spare.h"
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

static yoke_status check_stretched_fits(const yoke_manager *manager, size_t bytes)
{
    size_t capacity = yk_memory_of(manager)->host_size;
    for (size_t i = 0; i < manager->device_count; i++)
        capacity += manager->devices[i].traits.discrete ? manager->devices[i].traits.memory_budget : 0;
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
    for (size_t i = 0; buffer->windows && i < buffer->manager->device_count; i++) {
        yk_window_release(buffer, &buffer->manager->devices[i]);
        if (yk_buffer_bytes(buffer) >= YK_LARGE_SPARES) /* they may have been for this one */
            yk_spares_free(&buffer->manager->devices[i], YK_LARGE_SPARES);
    }
    yk_host_copy_free(buffer);
    yk_row_map_free(&buffer->holders);
    pthread_mutex_destroy(&buffer->lock);
    free(buffer->windows);
    free(buffer);
}

static void claim_windows(yoke_buffer *buffer)
{
    for (size_t i = 0; i < buffer->manager->device_count; i++)
        buffer->windows[i].buffer = buffer;
}

static yoke_status allocate(const yoke_buffer *model, yoke_buffer **out)
{
    yoke_buffer *buffer = malloc(sizeof *buffer);
    if (!buffer)
        return yk_fail_memory();
    *buffer = *model;
    buffer->habit.patience = 1;
    pthread_mutex_init(&buffer->lock, NULL);
    buffer->windows = calloc(buffer->manager->device_count, sizeof *buffer->windows);
    if (!buffer->windows || yk_row_map_init(&buffer->holders, buffer->wrapped ? YK_HOST : YK_ZERO)) {
        free_buffer(buffer);
        return yk_fail_memory();
    }
    claim_windows(buffer);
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
    yoke_status status = yk_turn_enter(model->manager->turn);
    if (status)
        return status;
    status = yk_memory_start(model->manager);
    if (!status)
        status = check_model(model);
    if (!status)
        status = allocate(model, out);
    yk_turn_leave(model->manager->turn);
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
    model->wrapped = true;
    model->host = (yk_host_copy){array, model->rows * model->row_size, YK_HOST_WRAPPED};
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

void yoke_buffer_destroy(yoke_buffer *buffer)
{
    if (!buffer || yk_turn_enter(buffer->manager->turn) != YOKE_OK)
        return;
    yoke_manager *manager = buffer->manager;
    bool holds_reference = !buffer->internal;
    yk_turn_settle(manager->turn);
    free_buffer(buffer);
    yk_turn_leave(manager->turn);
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
    to->holders = from->holders;
    to->host = from->host;
    to->windows = from->windows;
    claim_windows(to);
}

void yk_buffer_swap(yoke_buffer *a, yoke_buffer *b)
{
    yoke_buffer was_a = {.holders = a->holders, .host = a->host, .windows = a->windows};
    take_contents(a, b);
    take_contents(b, &was_a);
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

#define WITHHELD_BECAUSE                                                                                     \
    "the buffer is withheld until yoke_wait, as a queued run that was to write it failed: "

void yk_buffer_withhold(yoke_buffer *buffer, yoke_status status)
{
    const char *nested = strstr(yoke_last_error(), WITHHELD_BECAUSE);
    buffer->withheld.job = yk_turn_current_job(buffer->manager->turn);
    buffer->withheld.status = status;
    snprintf(buffer->withheld.cause, sizeof buffer->withheld.cause, "%s",
             nested ? nested + strlen(WITHHELD_BECAUSE) : yoke_last_error());
}

yoke_status yk_buffer_check_withheld(yoke_buffer *buffer)
{
    yk_withheld *withheld = &buffer->withheld;
    if (withheld->job && !yk_turn_has_reported(buffer->manager->turn, withheld->job))
        return yk_fail(withheld->status, WITHHELD_BECAUSE "%s", withheld->cause);
    withheld->job = 0;
    return YOKE_OK;
}

void yk_buffer_note_replaced(yoke_buffer *buffer, size_t rows)
{
    if (rows == buffer->rows)
        buffer->withheld.job = 0;
}

yoke_status yk_buffer_enter(yoke_buffer *buffer, size_t first_row, size_t rows)
{
    if (!buffer)
        return yk_buffer_check_usable(buffer);
    yoke_status status = yk_turn_enter(buffer->manager->turn);
    if (status)
        return status;
    status = yk_buffer_check_rows(buffer, first_row, rows);
    if (!status)
        status = yk_row_map_reserve(&buffer->holders);
    return status ? yk_buffer_leave(buffer, status) : YOKE_OK;
}

yoke_status yk_buffer_leave(yoke_buffer *buffer, yoke_status status)
{
    yk_turn_leave(buffer->manager->turn);
    return status;
}
