#include "access/derive.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "access/shape.h"
#include "base/error.h"

/* A byte in stripes is taken to cost so many bytes in a span. */
enum {
    STRIPE_COST = 2
};

typedef struct request {
    yk_forms forms;
    const yk_argument *arguments;
    size_t argument_count;
} request;

void yk_derived_retain(yk_derived *derived)
{
    atomic_fetch_add(&derived->references, 1);
}

void yk_derived_release(yk_derived *derived)
{
    if (derived && atomic_fetch_sub(&derived->references, 1) == 1)
        free(derived);
}

/* A group that does not divide the range leaves groups of several sizes. */
static yk_grid complete_grid(const yk_grid *given, const yk_kernel_summary *kernel)
{
    yk_grid grid = *given;
    bool fixed = true;
    if (!given->group[0] && kernel)
        memcpy(grid.group, kernel->required_group, sizeof grid.group);
    for (unsigned d = 0; d < 3; d++) {
        if (d >= grid.dimensions) {
            grid.size[d] = grid.group[d] = 1;
            grid.offset[d] = 0;
        }
        fixed = fixed && grid.group[d] && grid.size[d] % grid.group[d] == 0;
    }
    if (!fixed)
        memset(grid.group, 0, sizeof grid.group);
    return grid;
}

static yk_derived *create_result(const request *asked)
{
    const yk_argument *arguments = asked->arguments;
    size_t count = 0;
    for (size_t i = 0; i < asked->argument_count; i++)
        count += arguments[i].buffer && yk_first_alias(arguments, i) == i;
    yk_derived *run = malloc(sizeof *run + count * sizeof(yk_touch));
    if (!run)
        return NULL;
    memset(run, 0, sizeof *run);
    atomic_init(&run->references, 1);
    for (size_t i = 0; i < asked->argument_count; i++) {
        if (!arguments[i].buffer)
            continue;
        size_t first = yk_first_alias(arguments, i);
        run->touch_of[i] = first < i ? run->touch_of[first] : (uint8_t)run->touch_count++;
        memset(&run->touches[run->touch_of[i]], 0, offsetof(yk_touch, patterns));
        run->touches[run->touch_of[i]].argument = first;
    }
    return run;
}

static bool surely_writes(const yk_accesses *buffer, const yk_pattern *pattern)
{
    for (size_t i = 0; i < buffer->count; i++)
        if (buffer->shapes[i].pattern.modes & YK_MUST_WRITE &&
            yk_same_bytes(&buffer->shapes[i].pattern, pattern))
            return true;
    return false;
}

static void keep_common_certainty(yk_accesses *buffer, const yk_accesses *other)
{
    for (size_t i = 0; i < buffer->count; i++)
        if (!surely_writes(other, &buffer->shapes[i].pattern))
            buffer->shapes[i].pattern.modes &= ~(unsigned)YK_MUST_WRITE;
}

/* Adds the shapes of earlier forms to those of the last. A byte is surely written only if all forms write it.
 */
static void join_forms(yk_accesses *buffer, yk_accesses *earlier)
{
    keep_common_certainty(buffer, earlier);
    keep_common_certainty(earlier, buffer);
    for (size_t i = 0; i < earlier->count; i++)
        yk_add_shape(buffer, &earlier->shapes[i]);
}

static bool is_repeated(yk_forms forms, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (forms.kernels[i] == forms.kernels[index])
            return true;
    return false;
}

/* `buffers` has room for twice the touches. */
static bool collect_forms(const request *asked, const yk_grid *given, yk_accesses *buffers, yk_derived *run)
{
    yk_accesses *earlier = buffers + run->touch_count;
    for (size_t k = 0; k < asked->forms.count; k++) {
        if (is_repeated(asked->forms, k))
            continue;
        for (size_t i = 0; i < run->touch_count; i++) {
            if (k == 0)
                memset(&buffers[i], 0, offsetof(yk_accesses, shapes));
            else
                earlier[i] = buffers[i];
            buffers[i].count = 0;
        }
        yk_grid grid = complete_grid(given, asked->forms.kernels[k]);
        run->block = yk_common_block(run->block, yk_max(grid.group[grid.split], 1), grid.size[grid.split]);
        if (!yk_collect(asked->forms.kernels[k], &grid, asked->arguments, asked->argument_count, buffers,
                        run))
            return false;
        for (size_t i = 0; i < run->touch_count && k > 0; i++)
            join_forms(&buffers[i], &earlier[i]);
    }
    return true;
}

static void add_pattern(yk_touch *touch, const yk_shape *shape, size_t first_item)
{
    yk_pattern pattern = yk_finish_pattern(&shape->pattern, first_item);
    for (size_t i = 0; i < touch->footprint.count; i++) {
        if (yk_same_bytes(&touch->patterns[i], &pattern) && !touch->notes[i].index.count &&
            !shape->note.index.count) {
            touch->patterns[i].modes |= pattern.modes;
            return;
        }
    }
    touch->notes[touch->footprint.count] = shape->note;
    touch->patterns[touch->footprint.count++] = pattern;
}

static const yk_argument *declared_merge(const request *asked, const yk_touch *touch)
{
    const yk_argument *first = &asked->arguments[touch->argument];
    for (const yk_argument *it = first; it < asked->arguments + asked->argument_count; it++)
        if (it->buffer == first->buffer && it->merges)
            return it;
    return NULL;
}

static void conclude(const request *asked, const yk_grid *grid, yk_accesses *buffers, yk_derived *run)
{
    size_t items = grid->size[grid->split];
    size_t group = run->block;
    for (size_t i = 0; i < run->touch_count; i++) {
        yk_touch *touch = &run->touches[i];
        yk_reduce_shapes(&buffers[i]);
        touch->footprint.patterns = touch->patterns;
        for (size_t k = 0; k < buffers[i].count; k++)
            add_pattern(touch, &buffers[i].shapes[k], grid->offset[grid->split]);
        touch->alignment = yk_max(buffers[i].alignment, 1);
        touch->write_size = buffers[i].write_size;
        yk_decide_sharing(&buffers[i], declared_merge(asked, touch), items, group, touch);
        run->block = yk_common_block(run->block, touch->footprint.block, items);
        if (touch->footprint.sharing == YK_ORDERED && !run->one_device.cause)
            run->one_device = touch->why_shared;
    }
    if (run->block >= items && !run->one_device.cause)
        run->one_device.cause = YK_CAUSE_ONE_BLOCK;
}

static yk_derived *derive_split(const request *asked, yk_grid grid, unsigned split)
{
    yk_derived *run = create_result(asked);
    yk_accesses *buffers = run ? malloc((2 * run->touch_count + 1) * sizeof *buffers) : NULL;
    grid.split = split;
    if (buffers) {
        run->split = split;
        run->block = 1;
    }
    if (buffers && collect_forms(asked, &grid, buffers, run)) {
        conclude(asked, &grid, buffers, run);
    } else {
        free(run);
        run = NULL;
    }
    free(buffers);
    return run;
}

/* The bytes that two devices would hold, with what must be combined counted twice. */
static double cost_of_split(const yk_derived *run, const yk_grid *grid)
{
    size_t first = grid->offset[run->split];
    size_t items = grid->size[run->split];
    size_t middle = first + items / 2 / run->block * run->block;
    const yk_span halves[] = {{first, middle}, {middle, first + items}};
    double cost = 0;
    for (const yk_touch *touch = run->touches; touch < run->touches + run->touch_count; touch++) {
        YK_FOR_PATTERNS (pattern, &touch->footprint) {
            for (size_t i = 0; i < 2; i++) {
                yk_stripes set = yk_pattern_bytes(pattern, halves[i]);
                double bytes = (double)yk_stripes_size(&set) * (set.stride ? STRIPE_COST : 1);
                cost += touch->footprint.sharing == YK_EXCLUSIVE ? bytes : 2 * bytes;
            }
        }
    }
    if (run->one_device.cause) /* a dimension that cannot be cut at all would hide the real cause */
        return run->one_device.cause == YK_CAUSE_ONE_BLOCK ? INFINITY : DBL_MAX;
    return cost;
}

yoke_status yk_derive(yk_forms forms, const yk_grid *grid, const yk_argument *arguments,
                      size_t argument_count, yk_derived **out)
{
    request asked = {forms, arguments, argument_count};
    bool chooses = grid->split == YK_BEST_SPLIT;
    unsigned split = chooses ? grid->dimensions - 1 : grid->split;
    *out = derive_split(&asked, *grid, split);
    while (*out && chooses && split-- > 0) {
        yk_derived *other = derive_split(&asked, *grid, split);
        if (!other || cost_of_split(other, grid) < cost_of_split(*out, grid)) {
            free(*out);
            *out = other;
        } else {
            free(other);
        }
    }
    return *out ? YOKE_OK : yk_fail_memory();
}
