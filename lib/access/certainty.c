/* What surely happens. In an exact scope, an item gets here for every choice of exhaustive symbols that meets
 * the conditions. */
#include "access/shape.h"

static bool is_exhaustive(const yk_domain *domain, const yk_linear *offset)
{
    unsigned ids = domain->now.tested_ids;
    for (unsigned i = 0; i < offset->count; i++) {
        if (!domain->symbols[offset->symbols[i]].exhaustive)
            return false;
        ids |= domain->symbols[offset->symbols[i]].ids;
    }
    for (unsigned d = 0; d < 3; d++)
        if (ids & yk_id_bit(d, false) && ids & yk_id_bit(d, true))
            return false;
    return !domain->now.inexact && !offset->lost;
}

/* Whether the condition depends on the offset alone, and holds throughout its range. */
static bool only_bounds(const yk_linear *condition, const yk_linear *offset, yk_interval range)
{
    if (condition->count != offset->count)
        return false;
    yk_wide own = condition->factors[0];
    yk_wide other = offset->factors[0];
    for (unsigned i = 0; i < offset->count; i++)
        if (condition->symbols[i] != offset->symbols[i] ||
            condition->factors[i] * other != offset->factors[i] * own)
            return false;
    bool rises = (own > 0) == (other > 0);
    yk_wide worst = rises ? range.low - offset->constant : offset->constant - range.high;
    return yk_magnitude(worst) <= YK_POWER(YK_CONSTANT_BITS) &&
           worst * yk_magnitude(own) + condition->constant * yk_magnitude(other) >= 0;
}

bool yk_covers_pattern(yk_evaluator *self, const yk_linear *offset, yk_interval range, size_t size)
{
    const yk_domain *domain = &self->domain;
    if (!is_exhaustive(domain, offset))
        return false;
    for (const yk_fact *fact = domain->facts; fact < domain->facts + domain->now.facts; fact++) {
        if (!fact->is_condition || yk_rough_range(domain, &fact->form).low >= 0)
            continue;
        /* With elements that overlap, one that is cut off could be the only one to cover a byte within
         * bounds. */
        if (!only_bounds(&fact->form, offset, range) || yk_spacing(offset) < size)
            return false;
    }
    return true;
}

static bool fix_at_end(yk_domain *domain, unsigned symbol, bool at_top)
{
    yk_interval range = domain->symbols[symbol].range;
    yk_linear beyond = yk_term(symbol, at_top ? 1 : -1);
    beyond.constant = at_top ? -range.high : range.low;
    return yk_assume(domain, &beyond);
}

/* Makes the form as large as it goes, largest factor first. */
static bool push_up(yk_domain *domain, yk_linear form)
{
    for (unsigned round = 0; round < form.count; round++) {
        unsigned next = 0;
        for (unsigned i = 1; i < form.count; i++)
            if (yk_magnitude(form.factors[i]) > yk_magnitude(form.factors[next]))
                next = i;
        if (!fix_at_end(domain, form.symbols[next], form.factors[next] > 0))
            return false;
        form.factors[next] = 0;
    }
    return true;
}

/* Looks for values of all symbols that meet the conditions and make the form positive. */
static bool has_witness(yk_domain *domain, const yk_linear *form)
{
    yk_scope before = domain->now;
    bool found = push_up(domain, *form);
    for (unsigned i = 0; i < before.facts && found; i++)
        if (domain->facts[i].is_condition)
            found = push_up(domain, domain->facts[i].form) &&
                    yk_rough_range(domain, &domain->facts[i].form).low >= 0;
    found = found && !domain->now.inexact && yk_rough_range(domain, form).low > 0;
    yk_domain_restore(domain, before);
    return found;
}

bool yk_surely_leaves(yk_evaluator *self, const yk_linear *offset, yk_interval allowed)
{
    yk_linear above = yk_shifted(offset, -allowed.high);
    yk_linear below = yk_scaled(offset, -1);
    below = yk_shifted(&below, allowed.low);
    return is_exhaustive(&self->domain, offset) &&
           (has_witness(&self->domain, &above) || has_witness(&self->domain, &below));
}
