/* Integer operations on linear forms. */
#include "access/evaluate.h"

/* An operand, and its range by the symbols' ranges. */
typedef struct operand {
    yk_linear form;
    yk_interval range;
} operand;

static operand operand_of(const yk_evaluator *self, yk_linear form)
{
    return (operand){form, yk_rough_range(&self->domain, &form)};
}

static bool is_fixed(const operand *value)
{
    return value->range.low == value->range.high;
}

static yk_cause cause_of_both(const yk_domain *domain, const operand *a, const operand *b)
{
    return yk_cause_of(domain, &a->form, yk_cause_of(domain, &b->form, YK_CAUSE_OPERATION));
}

static yk_linear times(const operand *a, yk_wide factor, unsigned width)
{
    factor = yk_wrapped(factor, width, true);
    if (is_fixed(a))
        return yk_constant(yk_wrapped(yk_wrapped(a->range.low, width, true) * factor, width, true));
    return yk_scaled(&a->form, factor);
}

static bool is_multiple_of(const yk_linear *form, const yk_linear *symbol)
{
    return form->count == 1 && form->constant == 0 && symbol->count == 1 &&
           form->symbols[0] == symbol->symbols[0];
}

/* Whatever the size of a work-group, its id times that size is the id of its first item. */
static bool find_group_start(const yk_evaluator *self, const yk_linear *a, const yk_linear *b, yk_linear *out)
{
    for (const yk_axis *axis = self->axes; axis < self->axes + 3; axis++) {
        if (is_multiple_of(a, &axis->group) && is_multiple_of(b, &axis->group_size)) {
            *out = yk_sum(&axis->item, &axis->local, -1);
            *out = yk_scaled(out, (yk_wide)a->factors[0] * b->factors[0]);
            return true;
        }
    }
    return false;
}

static yk_linear multiply(yk_evaluator *self, const operand *a, const operand *b, unsigned width)
{
    yk_linear product;
    if (is_fixed(b))
        return times(a, b->range.low, width);
    if (is_fixed(a))
        return times(b, a->range.low, width);
    if (find_group_start(self, &a->form, &b->form, &product) ||
        find_group_start(self, &b->form, &a->form, &product))
        return product;
    yk_cause cause = cause_of_both(&self->domain, a, b);
    yk_interval x = yk_range(&self->domain, &a->form);
    yk_interval y = yk_range(&self->domain, &b->form);
    if (!yk_within(x, yk_type_range(64, true)) || !yk_within(y, yk_type_range(64, true)))
        return yk_anything(self, width, cause);
    yk_interval range = {x.low * y.low, x.low * y.low};
    const yk_wide corners[] = {x.low * y.high, x.high * y.low, x.high * y.high};
    for (size_t i = 0; i < 3; i++)
        range = (yk_interval){yk_least(range.low, corners[i]), yk_greatest(range.high, corners[i])};
    product = yk_any_within(&self->domain, range, cause);
    return product.lost ? yk_anything(self, width, cause) : product;
}

/* C rounds towards zero, which for a negative dividend may be one more than rounding down. */
static yk_linear divide_negative(yk_domain *domain, const operand *a, yk_wide divisor, bool wants_remainder)
{
    if (wants_remainder)
        return yk_any_within(domain, (yk_interval){1 - divisor, divisor - 1},
                             yk_cause_of(domain, &a->form, YK_CAUSE_OPERATION));
    yk_linear quotient = yk_divide(domain, &a->form, divisor).quotient;
    yk_linear more = yk_any_within(domain, (yk_interval){0, 1}, YK_CAUSE_NONE);
    return yk_sum(&quotient, &more, 1);
}

static yk_linear divide(yk_evaluator *self, const yk_node *node)
{
    yk_domain *domain = &self->domain;
    bool is_signed = node->op == YK_OP_DIVIDE_S || node->op == YK_OP_REMAINDER_S;
    bool wants_remainder = node->op == YK_OP_REMAINDER_U || node->op == YK_OP_REMAINDER_S;
    operand a = operand_of(self, yk_exact_value(self, node->operands[0], is_signed));
    operand b = operand_of(self, yk_exact_value(self, node->operands[1], is_signed));
    if (b.range.low <= 0 || a.form.lost || b.range.high > YK_POWER(64))
        return yk_anything(self, node->width, cause_of_both(domain, &a, &b));
    if (is_fixed(&a) && is_fixed(&b))
        return yk_constant(wants_remainder ? a.range.low % b.range.low : a.range.low / b.range.low);
    a.range = yk_range(domain, &a.form);
    if (!is_fixed(&b)) {
        yk_interval range = {yk_least(a.range.low, 0) / b.range.low,
                             yk_greatest(a.range.high, 0) / b.range.low};
        if (wants_remainder)
            range = (yk_interval){a.range.low < 0 ? 1 - b.range.high : 0, b.range.high - 1};
        return yk_any_within(domain, range, cause_of_both(domain, &a, &b));
    }
    if (a.range.low < 0)
        return divide_negative(domain, &a, b.range.low, wants_remainder);
    yk_divided parts = yk_divide(domain, &a.form, b.range.low);
    return wants_remainder ? parts.remainder : parts.quotient;
}

static yk_linear shift(yk_evaluator *self, const yk_node *node)
{
    bool left = node->op == YK_OP_SHIFT_LEFT;
    uint32_t shifted = node->operands[0];
    operand b = operand_of(self, yk_exact_value(self, node->operands[1], false));
    operand a = operand_of(self, left ? yk_value(self, shifted)
                                      : yk_exact_value(self, shifted, node->op == YK_OP_SHIFT_RIGHT_S));
    if (!yk_within(b.range, (yk_interval){0, node->width - 1}) || (left && !is_fixed(&b)))
        return yk_anything(self, node->width, cause_of_both(&self->domain, &a, &b));
    if (left)
        return times(&a, YK_POWER(b.range.low), node->width);
    if (is_fixed(&b))
        return yk_divide(&self->domain, &a.form, YK_POWER(b.range.low)).quotient;
    yk_interval range = {yk_least(a.range.low, 0) >> b.range.low,
                         yk_greatest(a.range.high, 0) >> b.range.low};
    return yk_any_within(&self->domain, range, cause_of_both(&self->domain, &a, &b));
}

/* The least power of two above a value that is below 2^64. */
static yk_wide power_above(yk_wide value)
{
    return value > 0 ? YK_POWER(64 - __builtin_clzll((uint64_t)value)) : 1;
}

/* For a mask of adjacent bits, from `lowest` up to but not including `above`. */
static yk_linear bit_field(yk_domain *domain, const yk_linear *value, yk_wide lowest, yk_wide above,
                           unsigned width)
{
    yk_linear kept = above == YK_POWER(width) ? *value : yk_divide(domain, value, above).remainder;
    if (lowest == 1)
        return kept;
    yk_linear quotient = yk_divide(domain, &kept, lowest).quotient;
    return yk_scaled(&quotient, lowest);
}

/* `b` lies within [0, 2^width), and changes only those bits of `a` that it can have itself. */
static yk_linear combine_bits(yk_evaluator *self, const yk_node *node, const operand *a, const operand *b)
{
    yk_domain *domain = &self->domain;
    yk_wide above = power_above(b->range.high);
    yk_cause cause = cause_of_both(domain, a, b);
    if (b->range.high == 0)
        return node->op == YK_OP_AND ? yk_constant(0) : a->form;
    if (node->op == YK_OP_AND) {
        yk_wide lowest = b->range.low & -b->range.low;
        if (is_fixed(b) && b->range.low + lowest == above)
            return bit_field(domain, &a->form, lowest, above, node->width);
        return yk_any_within(domain, (yk_interval){0, b->range.high}, cause);
    }
    if (node->op == YK_OP_XOR && b->range.low == YK_POWER(node->width) - 1) {
        yk_linear ones = yk_constant(-1);
        return yk_sum(&ones, &a->form, -1);
    }
    if (yk_gcd(yk_spacing(&a->form), a->form.constant) % above == 0)
        return yk_sum(&a->form, &b->form, 1);
    yk_linear upper = yk_divide(domain, &a->form, above).quotient;
    yk_linear lower = yk_any_within(domain, (yk_interval){0, above - 1}, cause);
    return yk_sum(&lower, &upper, above);
}

static yk_linear bitwise(yk_evaluator *self, const yk_node *node)
{
    operand both[2];
    bool fits[2];
    for (size_t i = 0; i < 2; i++) {
        yk_linear form = yk_value(self, node->operands[i]);
        yk_fit(&self->domain, &form, node->width, false);
        both[i] = operand_of(self, form);
        fits[i] = yk_within(both[i].range, yk_type_range(node->width, false));
    }
    if (is_fixed(&both[0]) && is_fixed(&both[1])) {
        yk_wide a = both[0].range.low;
        yk_wide b = both[1].range.low;
        yk_wide bits = node->op == YK_OP_AND ? a & b : a | b;
        return yk_constant(yk_wrapped(node->op == YK_OP_XOR ? a ^ b : bits, node->width, true));
    }
    if (!fits[0] && !fits[1])
        return yk_anything(self, node->width, cause_of_both(&self->domain, &both[0], &both[1]));
    size_t small = fits[1] && (!fits[0] || both[1].range.high <= both[0].range.high);
    bool is_mask = node->op == YK_OP_AND || both[1].range.low == YK_POWER(node->width) - 1;
    if (is_mask && fits[1] && is_fixed(&both[1]))
        small = 1;
    return combine_bits(self, node, &both[!small], &both[small]);
}

yk_linear yk_arithmetic(yk_evaluator *self, const yk_node *node)
{
    if (node->op >= YK_OP_AND)
        return bitwise(self, node);
    if (node->op >= YK_OP_SHIFT_LEFT)
        return shift(self, node);
    if (node->op >= YK_OP_DIVIDE_U)
        return divide(self, node);
    /* The second comes first: a loop's counter settles the type of the value that it is added to. */
    yk_linear b = yk_value(self, node->operands[1]);
    yk_linear a = yk_value(self, node->operands[0]);
    if (node->op == YK_OP_MULTIPLY) {
        operand x = operand_of(self, a);
        operand y = operand_of(self, b);
        return multiply(self, &x, &y, node->width);
    }
    yk_linear sum = yk_sum(&a, &b, node->op == YK_OP_ADD ? 1 : -1);
    yk_recombine(&self->domain, &sum);
    return sum;
}
