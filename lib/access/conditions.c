/* From a kernel's conditions to facts. What cannot be expressed is left out, and makes the scope inexact. */
#include "access/evaluate.h"

static bool leave_out(yk_evaluator *self)
{
    self->domain.now.inexact = true;
    return true;
}

/* small + margin <= large */
static bool assume_order(yk_evaluator *self, uint32_t small, uint32_t large, int margin, bool is_signed)
{
    yk_domain *domain = &self->domain;
    unsigned width = self->kernel->nodes[small].width;
    yk_linear high = yk_exact_value(self, large, is_signed);
    yk_linear low = yk_value(self, small);
    if (!yk_fit(domain, &low, width, is_signed)) {
        /* The range check of C: as an unsigned number, a negative one is above any such bound. */
        bool checks_range = !is_signed && yk_upper_bound(domain, &high) - margin < YK_POWER(width - 1) &&
                            yk_fit(domain, &low, width, true);
        if (!checks_range)
            low = yk_exact_value(self, small, is_signed);
        else if (!yk_assume(domain, &low))
            return false;
    }
    yk_linear room = yk_sum(&high, &low, -1);
    room.constant -= margin;
    return yk_assume(domain, &room);
}

static bool assume_equality(yk_evaluator *self, const yk_node *node, bool holds)
{
    yk_domain *domain = &self->domain;
    unsigned width = self->kernel->nodes[node->operands[0]].width;
    yk_linear a = yk_value(self, node->operands[0]);
    yk_linear b = yk_value(self, node->operands[1]);
    yk_linear above = yk_sum(&a, &b, -1);
    yk_interval no_wrap = {1 - YK_POWER(width), YK_POWER(width) - 1};
    if (!yk_within(yk_rough_range(domain, &above), no_wrap) && !yk_fit(domain, &above, width, true))
        return leave_out(self);
    yk_linear below = yk_scaled(&above, -1);
    if (holds)
        return yk_assume(domain, &above) && yk_assume(domain, &below);
    yk_interval range = yk_range(domain, &above);
    if (range.low < 0 && range.high > 0)
        return leave_out(self);
    yk_linear apart = yk_shifted(range.low >= 0 ? &above : &below, -1);
    return yk_assume(domain, &apart);
}

static bool is_possible(yk_evaluator *self, uint32_t node, bool holds)
{
    yk_checkpoint before = yk_save(self);
    bool possible = yk_assume_condition(self, node, holds);
    yk_restore(self, before);
    return possible;
}

/* At least one of the two fails. That says something only if the other cannot. */
static bool assume_not_both(yk_evaluator *self, const yk_node *node)
{
    if (!is_possible(self, node->operands[1], false))
        return yk_assume_condition(self, node->operands[0], false);
    if (!is_possible(self, node->operands[0], false))
        return yk_assume_condition(self, node->operands[1], false);
    return leave_out(self);
}

static bool assume_node(yk_evaluator *self, const yk_node *node, bool holds)
{
    const uint32_t *operands = node->operands;
    switch (node->op) {
    case YK_OP_CONSTANT:
        return (node->value != 0) == holds;
    case YK_OP_NOT:
        return yk_assume_condition(self, operands[0], !holds);
    case YK_OP_BOTH:
    case YK_OP_GUARD:
        if (!holds)
            return assume_not_both(self, node);
        return yk_assume_condition(self, operands[0], true) && yk_assume_condition(self, operands[1], true);
    case YK_OP_EQUAL:
        return assume_equality(self, node, holds);
    case YK_OP_LESS_U:
    case YK_OP_LESS_S:
        return assume_order(self, operands[!holds], operands[holds], holds, node->op == YK_OP_LESS_S);
    default:
        return leave_out(self);
    }
}

bool yk_assume_condition(yk_evaluator *self, uint32_t node, bool holds)
{
    if (self->depth == YK_NODE_DEPTH || --self->domain.fuel <= 0)
        return leave_out(self);
    self->depth++;
    bool possible = assume_node(self, &self->kernel->nodes[node], holds);
    self->depth--;
    return possible;
}

/* Lists the guards from the innermost out. The last may stand for several. */
static unsigned list_guards(const yk_node *nodes, uint32_t guard, uint32_t *list)
{
    unsigned count = 0;
    list[count++] = guard;
    while (count < YK_GUARD_DEPTH && nodes[guard].op == YK_OP_GUARD) {
        guard = nodes[guard].operands[0];
        list[count++] = guard;
    }
    return count;
}

bool yk_enter_guard(yk_evaluator *self, uint32_t guard)
{
    uint32_t list[YK_GUARD_DEPTH];
    unsigned count = list_guards(self->kernel->nodes, guard, list);
    unsigned shared = 0;
    while (shared < self->guard_count && shared < count &&
           self->guards[shared].node == list[count - 1 - shared])
        shared++;
    if (shared < self->guard_count)
        yk_restore(self, self->guards[shared].before);
    self->guard_count = shared;
    bool possible = shared == 0 || self->guards[shared - 1].possible;
    while (possible && self->guard_count < count) {
        struct yk_open_guard *opened = &self->guards[self->guard_count];
        opened->node = list[count - 1 - self->guard_count];
        opened->before = yk_save(self);
        uint32_t condition =
            self->guard_count++ ? self->kernel->nodes[opened->node].operands[1] : opened->node;
        possible = opened->possible = yk_assume_condition(self, condition, true);
    }
    return possible;
}
