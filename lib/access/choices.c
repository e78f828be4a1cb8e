/* A value that is one of two. It becomes a base plus a new symbol for the rest, where the base keeps as much
 * as it can of how the value follows the item: min(i + 1, n - 1) is i + 1, or a little less. */
#include "access/evaluate.h"

enum {
    COMMON, /* the terms that both have */
    FIRST,
    SECOND,
    ITEM, /* the common terms, and those of one of the two that follow the item */
    BASES
};

/* low, low + spacing, ... high */
typedef struct lattice {
    yk_interval range;
    yk_wide spacing;
} lattice;

typedef struct choice {
    const yk_node *node;
    yk_linear bases[BASES];
    unsigned base_count; /* that are worth measuring */
    bool follows_item;   /* beyond the common terms */
    lattice rests[BASES];
} choice;

static bool is_extreme(const yk_node *node)
{
    return node->op >= YK_OP_MIN_U && node->op <= YK_OP_MAX_S;
}

/* How far the other value lies beyond the one that a minimum or maximum picks. */
static yk_linear margin(const choice *both, const yk_linear *picked, const yk_linear *other)
{
    bool least = both->node->op == YK_OP_MIN_U || both->node->op == YK_OP_MIN_S;
    return least ? yk_sum(other, picked, -1) : yk_sum(picked, other, -1);
}

static bool assume_arm(yk_evaluator *self, const choice *both, unsigned arm)
{
    if (both->node->op == YK_OP_SELECT)
        return yk_assume_condition(self, both->node->operands[0], arm == FIRST);
    if (!is_extreme(both->node))
        return true;
    yk_linear beyond = margin(both, &both->bases[arm], &both->bases[FIRST + SECOND - arm]);
    /* A tie goes to the one that follows the item. */
    bool takes_ties = (arm == FIRST) == (yk_unit_term(&self->domain, &both->bases[FIRST]) >= 0);
    beyond = yk_shifted(&beyond, takes_ties - 1);
    return yk_assume(&self->domain, &beyond);
}

static lattice lattice_of(yk_domain *domain, const yk_linear *form)
{
    yk_interval range = yk_range(domain, form);
    return (lattice){range, range.low == range.high ? 0 : yk_spacing(form)};
}

static lattice join(lattice a, lattice b)
{
    yk_interval range = {yk_least(a.range.low, b.range.low), yk_greatest(a.range.high, b.range.high)};
    return (lattice){range, yk_gcd(yk_gcd(a.spacing, b.spacing), a.range.low - b.range.low)};
}

/* Adds what the arm may differ from each base by, unless it is never taken. */
static bool measure_arm(yk_evaluator *self, choice *both, unsigned arm)
{
    yk_checkpoint before = yk_save(self);
    bool possible = assume_arm(self, both, arm);
    for (unsigned i = 0; i < both->base_count && possible; i++) {
        yk_linear rest = yk_sum(&both->bases[arm], &both->bases[i], -1);
        lattice values = lattice_of(&self->domain, &rest);
        both->rests[i] = arm == FIRST ? values : join(both->rests[i], values);
    }
    yk_restore(self, before);
    return possible;
}

static yk_wide steps_of(lattice values)
{
    return yk_floor(values.range.high - values.range.low, yk_greatest(values.spacing, 1));
}

static void find_bases(const yk_domain *domain, choice *both)
{
    const yk_linear *a = &both->bases[FIRST];
    both->bases[COMMON] = yk_constant(0);
    for (unsigned i = 0; i < a->count; i++)
        if (yk_factor_of(&both->bases[SECOND], a->symbols[i]) == a->factors[i])
            yk_append_term(&both->bases[COMMON], a->symbols[i], a->factors[i]);
    both->base_count = ITEM;
    for (unsigned arm = FIRST; arm <= SECOND; arm++) {
        yk_linear own = yk_sum(&both->bases[arm], &both->bases[COMMON], -1);
        int place = yk_unit_term(domain, &own);
        if (place < 0)
            continue;
        yk_linear item = yk_term(own.symbols[place], own.factors[place]);
        both->bases[ITEM] = yk_sum(&both->bases[COMMON], &item, 1);
        both->base_count = own.count > 1 ? BASES : ITEM;
        both->follows_item = true;
    }
}

/* How many values a base and its rest leave open for one item. */
static double vagueness(const yk_domain *domain, const choice *both, unsigned base)
{
    const yk_linear *form = &both->bases[base];
    double count = (double)steps_of(both->rests[base]) + 1;
    for (unsigned i = 0; i < form->count; i++) {
        const yk_symbol *symbol = &domain->symbols[form->symbols[i]];
        if (!symbol->unit && !yk_factor_of(&both->bases[COMMON], form->symbols[i]))
            count *= (double)(symbol->range.high - symbol->range.low) + 1;
    }
    return count;
}

static void define_within(yk_domain *domain, const yk_linear *form, yk_interval range)
{
    yk_linear above = yk_shifted(form, -range.low);
    yk_linear below = yk_scaled(form, -1);
    below = yk_shifted(&below, range.high);
    yk_define(domain, &above);
    yk_define(domain, &below);
}

/* A minimum or maximum lies on one side of each arm, however it is spelt. */
static void define_side(yk_domain *domain, const yk_linear *value, const yk_linear *arm, yk_interval apart)
{
    yk_linear beyond = apart.low >= 0 ? yk_sum(value, arm, -1) : yk_sum(arm, value, -1);
    if (apart.low >= 0 || apart.high <= 0)
        yk_define(domain, &beyond);
}

static yk_linear either(yk_domain *domain, const choice *both)
{
    unsigned best = COMMON;
    for (unsigned i = FIRST; i < both->base_count && both->follows_item; i++)
        if (vagueness(domain, both, i) < vagueness(domain, both, best))
            best = i;
    lattice rest = both->rests[best];
    yk_linear difference = yk_sum(&both->bases[FIRST], &both->bases[SECOND], -1);
    bool forgets_item = best == COMMON && both->follows_item;
    yk_cause cause = yk_cause_of(domain, &difference, forgets_item ? YK_CAUSE_OPERATION : YK_CAUSE_NONE);
    yk_linear steps = yk_any_within(domain, (yk_interval){0, steps_of(rest)}, cause);
    if (steps.count)
        domain->symbols[steps.symbols[0]].is_choice = true;
    yk_linear value = yk_shifted(&both->bases[best], rest.range.low);
    value = yk_sum(&value, &steps, rest.spacing);
    if (best != COMMON) {
        yk_linear own = yk_sum(&value, &both->bases[COMMON], -1);
        define_within(domain, &own, both->rests[COMMON].range);
    }
    for (unsigned arm = FIRST; arm <= SECOND; arm++)
        define_side(domain, &value, &both->bases[arm], both->rests[arm].range);
    return value;
}

yk_linear yk_choice(yk_evaluator *self, const yk_node *node)
{
    choice both = {.node = node};
    bool is_signed = node->op == YK_OP_MIN_S || node->op == YK_OP_MAX_S;
    const uint32_t *arms = node->operands + (node->op == YK_OP_SELECT);
    for (unsigned i = 0; i < 2; i++)
        both.bases[FIRST + i] =
            is_extreme(node) ? yk_exact_value(self, arms[i], is_signed) : yk_value(self, arms[i]);
    find_bases(&self->domain, &both);
    if (!measure_arm(self, &both, FIRST))
        return both.bases[SECOND];
    if (!measure_arm(self, &both, SECOND))
        return both.bases[FIRST];
    return either(&self->domain, &both);
}
