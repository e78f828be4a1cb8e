#include "run/check_copy.h"

#include <stdlib.h>
#include <string.h>

#include <yoke/sizes.h>

#include "base/cl_error.h"
#include "base/elements.h"
#include "memory/budget.h"
#include "memory/contents.h"
#include "program/signature.h"
#include "stream/staging.h"

enum {
    LEAST_MARGIN = 64 << 10,
    MOST_MARGIN = 4 << 20,
    IMAGES = 5,
    BLANK = 0x55 /* far from zero as any type */
};

static size_t image_size(const yk_copy *copy)
{
    return copy->before + copy->bytes + copy->after;
}

/* Room for the neighbours of the first and last item, also in a grid that was flattened. */
static size_t margin_for(const yk_copy *copy)
{
    size_t item = copy->use->buffer->row_size;
    YK_FOR_PATTERNS (pattern, &copy->use->footprint)
        item = yk_max(item, yk_min((size_t)llabs(pattern->step), copy->bytes));
    size_t margin = yk_min(yk_max(copy->bytes, LEAST_MARGIN), MOST_MARGIN) + 2 * item;
    return (margin / YK_WINDOW_ALIGNMENT + 1) * YK_WINDOW_ALIGNMENT;
}

/* Lost rows stay zero: the run does not need them, or it would have failed. */
static yoke_status take_snapshot(yk_copy *copy)
{
    yoke_buffer *buffer = copy->use->buffer;
    yoke_manager *manager = buffer->manager;
    uint64_t downloaded[YK_MAX_DEVICES];
    size_t device_count = manager->device_count;
    for (size_t i = 0; i < device_count; i++)
        downloaded[i] = manager->devices[i].downloaded;
    yoke_status status = yk_contents_read(buffer, yk_all_bytes(buffer), copy->original);
    for (size_t i = 0; i < device_count; i++)
        manager->devices[i].downloaded = downloaded[i];
    return status;
}

static yoke_status allocate(yk_copy *copy)
{
    yoke_device *device = copy->device;
    cl_int code = CL_SUCCESS;
    yk_driver_lock(device);
    copy->memory = clCreateBuffer(device->context, CL_MEM_READ_WRITE, image_size(copy), NULL, &code);
    yk_driver_unlock(device);
    if (code != CL_SUCCESS)
        return yk_cl_check(code, device->name, "clCreateBuffer");
    size_t stride = (image_size(copy) / sizeof(max_align_t) + 1) * sizeof(max_align_t);
    char *images = calloc(IMAGES, stride);
    if (!images)
        return yk_fail_memory();
    copy->original = images + copy->before;
    copy->given = copy->original + stride;
    copy->got = copy->given + stride;
    copy->expected = copy->got + stride;
    copy->merged = copy->expected + stride;
    return YOKE_OK;
}

static void fill_with_identity(yk_copy *copy)
{
    size_t size = yk_type_size(copy->use->footprint.type);
    for (size_t at = 0; at < copy->bytes; at += size)
        yk_identity(copy->use->footprint.type, copy->use->footprint.op, copy->given + at);
}

yoke_status yk_copy_open(yk_copy *copy, const yk_request *request, size_t arg, yoke_device *device)
{
    const yk_use *use = &request->uses[request->use_of[arg]];
    *copy = (yk_copy){.use = use, .arg = arg, .device = device};
    copy->merges = use->footprint.sharing == YK_MERGED;
    copy->reads = !use->trusted || yk_use_needs_contents(use, request->items);
    copy->values = copy->merges ? yk_values_typed(use->footprint.type)
                                : yk_values_named(request->kernel->signature->parameters[arg].type);
    copy->bytes = use->buffer->size;
    if (!use->constant) /* whose size is limited */
        copy->after = margin_for(copy);
    copy->before = request->kernel->targets[device->index].can_shift ? copy->after : 0;
    copy->after += copy->bytes == 0;
    yoke_status status = allocate(copy);
    return status || !copy->reads ? status : take_snapshot(copy);
}

void yk_copy_close(yk_copy *copy)
{
    if (copy->original)
        free(copy->original - copy->before);
    if (copy->memory)
        yk_budget_release(copy->device, copy->memory, 0);
}

static void replace_rows(yk_copy *copy, yk_span rows, size_t nearest, yk_decoy decoy)
{
    size_t size = copy->use->buffer->row_size;
    for (size_t row = rows.begin; row < rows.end; row++) {
        char *to = copy->given + row * size;
        if (decoy == YK_DECOY_NEAREST)
            memcpy(to, copy->original + nearest * size, size);
        else if (yk_all_zero(to, size))
            yk_values_fill_ones(&copy->values, to, size);
        else
            memset(to, 0, size);
    }
}

static yoke_status move(const yk_copy *copy, yk_direction direction, char *image)
{
    yk_remote remote = {copy->device, copy->device->queue, copy->memory, 0};
    cl_int code = yk_enqueue_transfer(direction, remote, image - copy->before, image_size(copy), true,
                                      (yk_events){0}, NULL);
    return yk_cl_check(code, copy->device->name, "a transfer");
}

yoke_status yk_copy_give(yk_copy *copy, yk_span items, yk_decoy decoy)
{
    const yk_use *use = copy->use;
    yk_span bytes = use->whole ? yk_all_bytes(use->buffer) : yk_use_hull(use, items);
    yk_span readable = {bytes.begin / use->buffer->row_size,
                        yoke_divide_up(bytes.end, use->buffer->row_size)};
    memcpy(copy->given - copy->before, copy->original - copy->before, image_size(copy));
    if (decoy == YK_DECOY_UNLIKE) {
        yk_values_fill_ones(&copy->values, copy->given - copy->before, copy->before);
        yk_values_fill_ones(&copy->values, copy->given + copy->bytes, copy->after);
    }
    if (decoy == YK_DECOY_UNLIKE && !copy->reads)
        memset(copy->given, BLANK, copy->bytes);
    if (decoy != YK_DECOY_NONE && copy->merges) {
        fill_with_identity(copy);
    } else if (decoy != YK_DECOY_NONE && copy->reads && use->trusted) {
        replace_rows(copy, (yk_span){0, readable.begin}, readable.begin, decoy);
        replace_rows(copy, (yk_span){readable.end, use->buffer->rows}, readable.end - 1, decoy);
    }
    return move(copy, YK_UP, copy->given);
}

yoke_status yk_copy_fetch(yk_copy *copy)
{
    return move(copy, YK_DOWN, copy->got);
}

static bool find_change(const yk_copy *copy, ptrdiff_t begin, ptrdiff_t end, ptrdiff_t *at)
{
    if (memcmp(copy->given + begin, copy->got + begin, (size_t)(end - begin)) == 0)
        return false;
    for (*at = begin; copy->given[*at] == copy->got[*at];)
        ++*at;
    return true;
}

bool yk_is_whole_output(const yk_use *use)
{
    return use->trusted && use->modes == (YK_MAY_WRITE | YK_MUST_WRITE) && !use->footprint.patterns[0].step;
}

size_t yk_copy_find_unwritten(const yk_copy *copy)
{
    size_t size = copy->values.size ? copy->values.size : yk_min(copy->use->buffer->row_size, sizeof(int));
    size_t end = yk_is_whole_output(copy->use) && !copy->values.padded ? copy->bytes : 0;
    for (size_t at = 0; at + size <= end; at += size)
        if (memcmp(copy->got + at, copy->given + at, size) == 0 && yk_all_zero(copy->expected + at, size))
            return at;
    return copy->bytes;
}

bool yk_copy_find_stray_write(const yk_copy *copy, yk_span items, ptrdiff_t *at)
{
    yk_span own = yk_footprint_hull(&copy->use->footprint, YK_MAY_WRITE, items);
    return find_change(copy, -(ptrdiff_t)copy->before, (ptrdiff_t)own.begin, at) ||
           find_change(copy, (ptrdiff_t)own.end, (ptrdiff_t)(copy->bytes + copy->after), at);
}
