/* Evaluating each access of a kernel, and noting for its buffer what kind of access it is. */
#include <stdlib.h>

#include "access/shape.h"

/* The values that one access needed are kept for the next, until their facts would slow it. */
enum {
    KEPT_FACTS = 8,
    KEPT_SYMBOLS = YK_SYMBOLS / 2
};

static void keep_first(yk_reason *kept, yk_reason reason)
{
    if (!kept->cause)
        *kept = reason;
}

static void assume_anything(const yk_grid *grid, const yk_argument *arguments, size_t count, yk_cause cause,
                            yk_accesses *buffers, const yk_derived *run)
{
    static const yk_access nowhere;
    for (size_t i = 0; i < count; i++) {
        if (!arguments[i].buffer)
            continue;
        yk_accesses *buffer = &buffers[run->touch_of[i]];
        yk_span bytes = {arguments[i].offset, arguments[i].offset + arguments[i].size};
        yk_shape shape = {.pattern = yk_whole_shape(YK_MAY_READ | YK_MAY_WRITE,
                                                    (yk_span){0, grid->size[grid->split]}, bytes),
                          .note.why_wide = {.cause = cause, .argument = i},
                          .access = &nowhere};
        yk_add_shape(buffer, &shape);
        keep_first(&buffer->why_unknown, shape.note.why_wide);
        keep_first(&buffer->why_no_merge, shape.note.why_wide);
        buffer->alignment = YK_LARGEST_ALIGNMENT;
        buffer->write_size = 1;
    }
}

static bool takes_arguments(const yk_kernel_summary *kernel, const yk_argument *arguments, size_t count)
{
    bool fits = kernel && kernel->parameter_count == count;
    for (size_t i = 0; i < count && fits; i++) {
        const yk_summary_parameter *parameter = &kernel->parameters[i];
        if (arguments[i].buffer)
            fits = yk_takes_buffer(parameter);
        else if (parameter->kind == YK_TAKES_VALUE)
            fits = arguments[i].size == parameter->size;
    }
    return fits;
}

/* The summary takes two loads from one place for the same value, unless it sees a write. */
static bool loads_from_written(const yk_kernel_summary *kernel, const yk_argument *arguments,
                               const yk_derived *run)
{
    bool written[YK_SUMMARY_PARAMETERS] = {false};
    bool aliased = false;
    for (size_t i = 0; i < kernel->parameter_count; i++)
        aliased |= arguments[i].buffer && run->touches[run->touch_of[i]].argument != i;
    for (const yk_access *it = kernel->accesses; aliased && it < kernel->accesses + kernel->access_count;
         it++)
        if (it->kind != YK_ACCESS_READ && arguments[it->parameter].buffer)
            written[run->touch_of[it->parameter]] = true;
    for (const yk_node *it = kernel->nodes; aliased && it < kernel->nodes + kernel->node_count; it++)
        if (it->op == YK_OP_LOAD && arguments[it->value].buffer && written[run->touch_of[it->value]])
            return true;
    return false;
}

static void note_update(yk_accesses *buffer, const yk_access *access)
{
    if (!buffer->update)
        buffer->update = access;
    else if (!yk_is_same_update(buffer->update, access->type, access->op))
        keep_first(&buffer->why_no_merge, yk_reason_at(YK_CAUSE_OTHER_UPDATE, access));
}

static void note_kind(const yk_evaluator *self, const yk_shape *shape, yk_accesses *buffer)
{
    const yk_kernel_summary *kernel = self->kernel;
    const yk_access *access = shape->access;
    bool is_plain = access->kind == YK_ACCESS_READ || access->kind == YK_ACCESS_WRITE;
    if (access->kind == YK_ACCESS_UPDATE) {
        note_update(buffer, access);
        return;
    }
    if (access->kind == YK_ACCESS_UNKNOWN)
        keep_first(&buffer->why_unknown, yk_reason_at(YK_CAUSE_UNKNOWN_CODE, access));
    keep_first(&buffer->why_no_merge,
               yk_reason_at(is_plain ? YK_CAUSE_PLAIN_ACCESS : YK_CAUSE_ATOMIC, access));
    if (!is_plain || access->is_volatile)
        keep_first(&buffer->why_ordered,
                   yk_reason_at(is_plain ? YK_CAUSE_VOLATILE : YK_CAUSE_ATOMIC, access));
    if (kernel->fence.file)
        keep_first(&buffer->why_ordered, (yk_reason){YK_CAUSE_FENCE, kernel->fence, access->parameter});
    if (access->kind == YK_ACCESS_WRITE && shape->note.why_wide.cause)
        keep_first(&buffer->why_ordered, yk_reason_at(yk_why_not_scattered(self, shape), access));
}

static void note_sizes(const yk_access *access, const yk_argument *argument, yk_accesses *buffer)
{
    buffer->alignment = yk_max(buffer->alignment, access->alignment);
    if (access->kind == YK_ACCESS_READ)
        return;
    size_t bits = access->size | yk_max(access->alignment, 1) | argument->offset | buffer->write_size;
    buffer->write_size = bits & -bits;
}

static void add_shape(const yk_evaluator *self, const yk_shape *shape, yk_accesses *buffer)
{
    note_kind(self, shape, buffer);
    note_sizes(shape->access, &self->arguments[shape->access->parameter], buffer);
    yk_add_shape(buffer, shape);
}

/* The shape of those items for which the case may hold. False if there are none. */
static bool shape_in_case(yk_evaluator *self, const yk_access *access, yk_case within, yk_shape *out)
{
    yk_checkpoint before = yk_save(self);
    bool outside = false;
    bool happens = yk_assume_condition(self, within.condition, within.holds) &&
                   yk_shape_of(self, access, yk_exact_value(self, access->offset, true), out, &outside);
    if (happens)
        yk_note_index(self, within, out);
    yk_restore(self, before);
    return happens;
}

/* The first or the last row of a sparse matrix may have a constant for an offset. */
static bool add_cases(yk_evaluator *self, const yk_access *access, yk_accesses *buffer)
{
    yk_loads loads;
    yk_shape cases[2];
    if (!yk_find_loads(self->kernel, access, YK_EVERY_CASE, &loads) || !loads.choice ||
        !shape_in_case(self, access, (yk_case){loads.choice, false}, &cases[0]) ||
        !shape_in_case(self, access, (yk_case){loads.choice, true}, &cases[1]) ||
        !cases[0].note.index.count || !cases[1].note.index.count)
        return false;
    add_shape(self, &cases[0], buffer);
    add_shape(self, &cases[1], buffer);
    return true;
}

static void collect_access(yk_evaluator *self, const yk_access *access, yk_accesses *buffer, yk_derived *run)
{
    if (!yk_enter_guard(self, access->guard))
        return;
    yk_checkpoint before = yk_save(self);
    yk_shape shape;
    bool outside = false;
    yk_linear offset = yk_exact_value(self, access->offset, true);
    if (yk_shape_of(self, access, offset, &shape, &outside)) {
        bool is_wide = shape.note.why_wide.cause > YK_CAUSE_SAME_FOR_ALL;
        if (!is_wide || yk_note_index(self, YK_EVERY_CASE, &shape) || !add_cases(self, access, buffer))
            add_shape(self, &shape, buffer);
    }
    yk_cause cause = access->kind == YK_ACCESS_READ ? YK_CAUSE_READS_OUTSIDE : YK_CAUSE_WRITES_OUTSIDE;
    if (outside && (!run->outside.cause || run->outside.cause < cause))
        run->outside = yk_reason_at(cause, access);
    if (self->domain.now.facts > KEPT_FACTS || self->domain.now.symbols > KEPT_SYMBOLS)
        yk_restore(self, before);
}

bool yk_collect(const yk_kernel_summary *kernel, const yk_grid *grid, const yk_argument *arguments,
                size_t argument_count, yk_accesses *buffers, yk_derived *run)
{
    bool known = takes_arguments(kernel, arguments, argument_count);
    if (!known || loads_from_written(kernel, arguments, run)) {
        yk_cause cause = known ? YK_CAUSE_ALIASED : YK_CAUSE_NO_SUMMARY;
        assume_anything(grid, arguments, argument_count, cause, buffers, run);
        keep_first(&run->one_device, (yk_reason){.cause = cause});
        return true;
    }
    yk_evaluator *self = yk_evaluator_create(kernel, grid, arguments, yk_compute);
    if (!self)
        return false;
    for (const yk_access *access = kernel->accesses; access < kernel->accesses + kernel->access_count;
         access++)
        if (arguments[access->parameter].buffer)
            collect_access(self, access, &buffers[run->touch_of[access->parameter]], run);
    free(self);
    return true;
}
