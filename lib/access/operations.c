/* The value of each kind of node, from those of its operands. */
#include "access/evaluate.h"

static yk_linear scalar(yk_evaluator *self, const yk_node *node)
{
    const yk_scalar *wanted = &self->kernel->scalars[node->value];
    const unsigned char *bytes = self->arguments[wanted->parameter].value;
    uint64_t bits = 0;
    if (!bytes)
        return yk_anything(self, node->width, YK_CAUSE_NO_VALUE);
    for (size_t i = 0; i < wanted->size; i++)
        bits |= (uint64_t)bytes[wanted->offset + i] << 8 * i;
    return yk_constant(yk_wrapped(bits, node->width, true));
}

static yk_linear work_item_value(yk_evaluator *self, const yk_node *node)
{
    yk_linear asked = yk_exact_value(self, node->operands[0], false);
    yk_interval range = yk_rough_range(&self->domain, &asked);
    if (range.low != range.high || range.low < 0 || range.low > 2)
        return yk_anything(self, node->width, YK_CAUSE_OPERATION);
    size_t dimension = (size_t)range.low;
    const yk_axis *axis = &self->axes[dimension];
    switch (node->op) {
    case YK_OP_GLOBAL_ID:
        return yk_shifted(&axis->item, self->grid.offset[dimension]);
    case YK_OP_LOCAL_ID:
        return axis->local;
    case YK_OP_GROUP_ID:
        return axis->group;
    case YK_OP_GLOBAL_SIZE:
        return yk_constant(self->grid.size[dimension]);
    case YK_OP_LOCAL_SIZE:
        return axis->group_size;
    case YK_OP_GROUP_COUNT:
        return axis->group_count;
    default:
        return yk_constant(self->grid.offset[dimension]);
    }
}

static yk_linear shrunk(yk_evaluator *self, const yk_node *node)
{
    yk_linear first = yk_exact_value(self, node->operands[0], node->value);
    yk_interval range = yk_range(&self->domain, &first);
    range = (yk_interval){yk_least(range.low, 0), yk_greatest(range.high, 0)};
    return yk_any_within(&self->domain, range, yk_cause_of(&self->domain, &first, YK_CAUSE_CARRIED));
}

static yk_linear within_24_bits(yk_evaluator *self, const yk_node *node)
{
    yk_linear value = yk_exact_value(self, node->operands[0], node->value);
    if (yk_within(yk_range(&self->domain, &value), yk_type_range(24, node->value)))
        return value;
    return yk_anything(self, node->width, yk_cause_of(&self->domain, &value, YK_CAUSE_WRAPS));
}

static yk_linear counted_drift(yk_evaluator *self, const yk_node *node, uint32_t step_node)
{
    yk_linear counter = yk_exact_value(self, node->operands[0], false);
    yk_linear step = yk_exact_value(self, step_node, true);
    yk_wide most = yk_range(&self->domain, &counter).high;
    yk_interval steps = yk_range(&self->domain, &step);
    yk_wide spacing = yk_greatest(yk_gcd(yk_spacing(&step), step.constant), 1);
    if (most > YK_POWER(YK_COUNT_BITS) || !yk_within(steps, yk_type_range(64, true)))
        return yk_anything(self, node->width, YK_CAUSE_CARRIED);
    yk_interval range = {most * yk_least(steps.low / spacing, 0),
                         most * yk_greatest(steps.high / spacing, 0)};
    yk_linear sum =
        yk_any_within(&self->domain, range, yk_cause_of(&self->domain, &counter, YK_CAUSE_CARRIED));
    return yk_scaled(&sum, spacing);
}

static yk_wide spread_of(const yk_evaluator *self, const yk_linear *form)
{
    yk_interval range = yk_rough_range(&self->domain, form);
    return range.high - range.low;
}

static yk_linear drift(yk_evaluator *self, const yk_node *node)
{
    const yk_node *test = &self->kernel->nodes[node->operands[1]];
    if (test->op != YK_OP_TEST)
        return counted_drift(self, node, node->operands[1]);
    yk_linear counted = counted_drift(self, node, test->operands[1]);
    yk_linear tested = yk_tested_drift(self, test);
    return spread_of(self, &tested) < spread_of(self, &counted) ? tested : counted;
}

yk_linear yk_compute(yk_evaluator *self, uint32_t index)
{
    static const yk_cause by_opacity[YK_OPAQUE_COUNT] = {YK_CAUSE_OPERATION, YK_CAUSE_LOADED,
                                                         YK_CAUSE_CARRIED, YK_CAUSE_POINTER};
    const yk_node *node = &self->kernel->nodes[index];
    if (node->op >= YK_OP_ADD && node->op <= YK_OP_XOR)
        return yk_arithmetic(self, node);
    if (node->op >= YK_OP_GLOBAL_ID && node->op <= YK_OP_GLOBAL_OFFSET)
        return work_item_value(self, node);
    if ((node->op >= YK_OP_MIN_U && node->op <= YK_OP_EITHER) || node->op == YK_OP_SELECT)
        return yk_choice(self, node);
    switch (node->op) {
    case YK_OP_SCALAR:
        return scalar(self, node);
    case YK_OP_OPAQUE:
        return yk_anything(self, node->width, by_opacity[node->value]);
    case YK_OP_EACH:
        return yk_new_symbol(&self->domain,
                             (yk_symbol){.range = {0, YK_POWER(YK_COUNT_BITS)}, .exhaustive = true});
    case YK_OP_WORK_DIM:
        return yk_constant(self->grid.dimensions);
    case YK_OP_LOAD:
        return yk_anything(self, node->width, YK_CAUSE_LOADED);
    case YK_OP_COUNTER:
        return yk_counter(self, node);
    case YK_OP_SHRUNK:
        return shrunk(self, node);
    case YK_OP_FITS_24:
        return within_24_bits(self, node);
    case YK_OP_DRIFT:
        return drift(self, node);
    case YK_OP_TRUNCATE:
        return yk_value(self, node->operands[0]);
    case YK_OP_EXTEND_U:
    case YK_OP_EXTEND_S:
        return yk_exact_value(self, node->operands[0], node->op == YK_OP_EXTEND_S);
    default:
        return yk_anything(self, node->width, YK_CAUSE_OPERATION);
    }
}
