#include "memory/affinity.h"

#include <math.h>
#include <stdlib.h>

#include "balance/balancer.h"
#include "balance/policy.h"
#include "memory/budget.h"
#include "memory/host_copy.h"
#include "memory/window.h"

/* Less than these parts of a buffer is the drift of a split, or an edit. */
enum {
    MOVED_PART = 64,
    REWRITTEN_PART = 8
};

yoke_status yk_affinity_init(yoke_buffer *buffer)
{
    buffer->affinity.by_device = calloc(buffer->manager->device_count, sizeof(yk_span));
    return buffer->affinity.by_device ? YOKE_OK : yk_fail_memory();
}

void yk_affinity_free(yoke_buffer *buffer)
{
    free(buffer->affinity.by_device);
}

static double expected_weight(const yoke_device *device)
{
    const yoke_manager *manager = device->manager;
    if (device->failure)
        return 0;
    if (manager->split_fixed)
        return manager->split[device->index];
    double strongest = 0;
    for (size_t i = 0; i < manager->device_count; i++)
        strongest = fmax(strongest, manager->devices[i].failure ? 0 : manager->devices[i].traits.power);
    return yk_seems_weak(device->traits.power, strongest) ? 0 : device->traits.power;
}

void yk_affinity_guess(yoke_buffer *buffer)
{
    if (buffer->affinity.placed)
        return;
    const yoke_manager *manager = buffer->manager;
    double total = 0;
    for (size_t i = 0; i < manager->device_count; i++)
        total += expected_weight(&manager->devices[i]);
    double passed = 0;
    size_t begin = 0;
    for (size_t i = 0; i < manager->device_count; i++) {
        double weight = expected_weight(&manager->devices[i]);
        passed += weight;
        size_t end =
            weight > 0 ? yk_min((size_t)((double)buffer->rows * (passed / total)), buffer->rows) : begin;
        bool is_cut = buffer->stretched || weight <= 0;
        buffer->affinity.by_device[i] =
            is_cut ? yk_bytes_of_rows(buffer, begin, end - begin) : yk_all_bytes(buffer);
        begin = end;
    }
}

void yk_affinity_set(yoke_buffer *buffer, const yk_span *by_device, const void *kernel, bool replicates)
{
    yk_affinity *affinity = &buffer->affinity;
    size_t moved = 0;
    for (size_t i = 0; i < buffer->manager->device_count; i++) {
        yk_span common = yk_span_overlap(by_device[i], affinity->by_device[i]);
        if (!yk_works_in_place(buffer, &buffer->manager->devices[i]))
            moved +=
                yk_span_size(by_device[i]) + yk_span_size(affinity->by_device[i]) - 2 * yk_span_size(common);
        affinity->by_device[i] = by_device[i];
    }
    bool has_moved = affinity->placed && !replicates && moved > buffer->size / MOVED_PART;
    yk_reuse_note_run(&affinity->reuse, has_moved ? kernel : NULL);
    yk_memory_of(buffer->manager)->moves += has_moved;
    affinity->placed = true;
}

void yk_affinity_keep(yoke_buffer *buffer)
{
    yk_reuse_note_run(&buffer->affinity.reuse, NULL);
}

void yk_affinity_note_rewrite(yoke_buffer *buffer, size_t size)
{
    if (size > buffer->size / REWRITTEN_PART)
        yk_reuse_note_rewrite(&buffer->affinity.reuse);
}

void yk_affinity_note_fetch(yoke_buffer *buffer, size_t size)
{
    if (size > buffer->size / REWRITTEN_PART)
        yk_reuse_note_fetch(&buffer->affinity.reuse);
}

/* If the allocation fails, the bytes wait on the host. */
void yk_affinity_open(yoke_buffer *buffer, yoke_device *device)
{
    yk_span expected = yk_affinity_on(buffer, device);
    if (yk_span_empty(expected) || device->failure || yk_works_in_place(buffer, device) ||
        buffer->windows.by_device[device->index])
        return;
    size_t size = yk_span_size(yk_window_span(expected));
    yk_window *window = NULL;
    if (size <= device->traits.max_allocation && size <= yk_budget_unused(device) / 2)
        (void)yk_window_create(buffer, device, expected, &window);
}

void yk_affinity_note_read(yoke_buffer *buffer, size_t size)
{
    if (size == buffer->size && size <= YK_MOST_READ_BACK && buffer->windows.taken)
        buffer->affinity.is_read_back = yk_host_copy_ensure(buffer) == YOKE_OK;
}

void yk_affinity_note_written(yoke_buffer *buffer)
{
    buffer->affinity.is_read_back = false;
}
