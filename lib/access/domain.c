/* Bounds of linear forms. A fact f >= 0 bounds a form g by g <= g + m * f, for an m that cancels a symbol. */
#include "access/domain.h"

enum {
    FACTS_AT_ONCE = 2,
    NARROWING_ROUNDS = 2
};

static const yk_interval everything = {-YK_POWER(120), YK_POWER(120)};

void yk_domain_restore(yk_domain *domain, yk_scope scope)
{
    for (unsigned i = domain->now.narrowings; i-- > scope.narrowings;)
        domain->symbols[domain->narrowings[i].symbol].range = domain->narrowings[i].before;
    domain->now = scope;
}

yk_linear yk_new_symbol(yk_domain *domain, yk_symbol symbol)
{
    yk_interval limits = {-YK_POWER(YK_SYMBOL_BITS), YK_POWER(YK_SYMBOL_BITS)};
    if (domain->now.symbols == YK_SYMBOLS || !yk_within(symbol.range, limits) ||
        symbol.range.low > symbol.range.high)
        return (yk_linear){.lost = true};
    domain->symbols[domain->now.symbols] = symbol;
    return yk_term(domain->now.symbols++, 1);
}

yk_linear yk_any_within(yk_domain *domain, yk_interval range, yk_cause cause)
{
    if (range.low == range.high && yk_magnitude(range.low) <= YK_POWER(YK_CONSTANT_BITS))
        return yk_constant(range.low);
    return yk_new_symbol(domain, (yk_symbol){.range = range, .cause = cause});
}

yk_interval yk_rough_range(const yk_domain *domain, const yk_linear *form)
{
    yk_interval sum = {form->constant, form->constant};
    for (unsigned i = 0; i < form->count; i++) {
        const yk_interval *range = &domain->symbols[form->symbols[i]].range;
        int64_t factor = form->factors[i];
        sum.low += factor * (factor > 0 ? range->low : range->high);
        sum.high += factor * (factor > 0 ? range->high : range->low);
    }
    return form->lost ? everything : sum;
}

static yk_wide bound_by_facts(yk_domain *domain, const yk_linear *form, unsigned depth);

static yk_wide bound_by_fact(yk_domain *domain, const yk_linear *form, unsigned index, unsigned depth)
{
    const yk_linear *fact = &domain->facts[index].form;
    yk_wide best = everything.high;
    yk_wide tried[2] = {0, 0};
    for (unsigned i = 0; i < fact->count; i++) {
        int64_t factor = yk_factor_of(form, fact->symbols[i]);
        if (factor == 0 || (factor > 0) == (fact->factors[i] > 0))
            continue;
        yk_wide of_form = yk_magnitude(fact->factors[i]);
        yk_wide of_fact = yk_magnitude(factor);
        if (tried[0] && of_form * tried[1] == of_fact * tried[0])
            continue;
        tried[0] = of_form;
        tried[1] = of_fact;
        yk_wide common = of_form == 1 ? 1 : yk_gcd(of_form, of_fact);
        of_form = yk_floor(of_form, common);
        yk_linear sum = of_form == 1 ? *form : yk_scaled(form, of_form);
        sum = yk_sum(&sum, fact, yk_floor(of_fact, common));
        if (!sum.lost)
            best = yk_least(best, yk_floor(bound_by_facts(domain, &sum, depth - 1), of_form));
    }
    return best;
}

static yk_wide bound_by_facts(yk_domain *domain, const yk_linear *form, unsigned depth)
{
    yk_wide best = yk_rough_range(domain, form).high;
    domain->fuel--;
    for (unsigned i = 0; i < domain->now.facts && depth > 0 && form->count > 0 && domain->fuel > 0; i++)
        best = yk_least(best, bound_by_fact(domain, form, i, depth));
    return best;
}

/* By facts, and rounded to a value that the form can take. */
static yk_wide bound_of_part(yk_domain *domain, const yk_linear *form)
{
    yk_wide rough = yk_rough_range(domain, form).high;
    if (form->count < 2)
        return rough;
    yk_wide bound = bound_by_facts(domain, form, FACTS_AT_ONCE);
    if (bound == rough)
        return bound;
    yk_wide spacing = yk_spacing(form);
    return form->constant + yk_floor(bound - form->constant, spacing) * spacing;
}

static unsigned root_of(const uint8_t *parents, unsigned symbol)
{
    while (parents[symbol] != symbol)
        symbol = parents[symbol];
    return symbol;
}

/* Symbols get the same root if a chain of facts relates them. */
static void relate_symbols(const yk_domain *domain, uint8_t *parents)
{
    for (unsigned i = 0; i < domain->now.symbols; i++)
        parents[i] = (uint8_t)i;
    for (const yk_fact *fact = domain->facts; fact < domain->facts + domain->now.facts; fact++)
        for (unsigned i = 1; i < fact->form.count; i++)
            parents[root_of(parents, fact->form.symbols[i])] =
                (uint8_t)root_of(parents, fact->form.symbols[0]);
}

/* Terms that no facts relate, such as a row and a column, are bounded apart, so each part can use facts of
 * its own. */
yk_wide yk_upper_bound(yk_domain *domain, const yk_linear *form)
{
    if (domain->now.facts == 0 || form->count < 2 || form->lost)
        return yk_rough_range(domain, form).high;
    if (domain->now.facts <= FACTS_AT_ONCE)
        return bound_of_part(domain, form);
    uint8_t parents[YK_SYMBOLS];
    relate_symbols(domain, parents);
    yk_wide bound = form->constant;
    for (yk_linear left = *form; left.count > 0;) {
        yk_linear parts[2] = {{0}, {0}};
        for (unsigned i = 0; i < left.count; i++) {
            bool is_apart = root_of(parents, left.symbols[i]) != root_of(parents, left.symbols[0]);
            yk_append_term(&parts[is_apart], left.symbols[i], left.factors[i]);
        }
        bound += bound_of_part(domain, &parts[0]);
        left = parts[1];
    }
    return bound;
}

yk_interval yk_range(yk_domain *domain, const yk_linear *form)
{
    yk_interval rough = yk_rough_range(domain, form);
    if (domain->now.facts == 0 || form->count < 2)
        return rough;
    yk_linear opposite = yk_scaled(form, -1);
    yk_interval range = {-yk_upper_bound(domain, &opposite), yk_upper_bound(domain, form)};
    if (range.low <= range.high)
        return range;
    domain->now.inexact = true; /* no item gets here, so any range is right */
    return rough;
}

static void set_range(yk_domain *domain, unsigned symbol, yk_interval range)
{
    if (domain->now.narrowings == YK_NARROWINGS) {
        domain->now.inexact = true;
        return;
    }
    domain->narrowings[domain->now.narrowings++] =
        (struct yk_narrowing){domain->symbols[symbol].range, symbol};
    domain->symbols[symbol].range = range;
}

/* No term can fall further below its greatest value than the whole form's greatest value. */
static bool narrow(yk_domain *domain, const yk_linear *fact)
{
    yk_wide slack = yk_rough_range(domain, fact).high;
    for (unsigned i = 0; i < fact->count && slack >= 0; i++) {
        yk_interval range = domain->symbols[fact->symbols[i]].range;
        yk_wide size = yk_magnitude(fact->factors[i]);
        if ((range.high - range.low) * size <= slack)
            continue;
        if (fact->factors[i] > 0)
            range.low = range.high - yk_floor(slack, size);
        else
            range.high = range.low + yk_floor(slack, size);
        set_range(domain, fact->symbols[i], range);
    }
    return slack >= 0;
}

static bool add_fact(yk_domain *domain, const yk_linear *form, bool is_condition)
{
    unsigned narrowings = domain->now.narrowings;
    if (!narrow(domain, form))
        return false;
    if (form->count > 1 && domain->now.facts == YK_FACTS)
        domain->now.inexact = true;
    else if (form->count > 1)
        domain->facts[domain->now.facts++] = (yk_fact){*form, is_condition};
    for (unsigned round = 0; round < NARROWING_ROUNDS && narrowings != domain->now.narrowings; round++) {
        narrowings = domain->now.narrowings;
        for (unsigned i = 0; i < domain->now.facts; i++)
            if (!narrow(domain, &domain->facts[i].form))
                return false;
    }
    return true;
}

bool yk_assume(yk_domain *domain, const yk_linear *form)
{
    domain->now.inexact |= form->lost;
    if (form->lost || yk_rough_range(domain, form).low >= 0)
        return true;
    for (unsigned i = 0; i < form->count; i++) {
        domain->now.inexact |= !domain->symbols[form->symbols[i]].exhaustive;
        domain->now.tested_ids |= domain->symbols[form->symbols[i]].ids;
    }
    return yk_upper_bound(domain, form) >= 0 && add_fact(domain, form, true);
}

void yk_define(yk_domain *domain, const yk_linear *form)
{
    if (!form->lost && yk_rough_range(domain, form).low < 0 && !add_fact(domain, form, false))
        domain->now.inexact = true; /* no item gets here */
}

static bool shift_within(yk_linear *form, yk_interval range, unsigned width, bool is_signed)
{
    yk_wide shift = yk_wrapped(range.low, width, is_signed) - range.low;
    if (range.high + shift > yk_type_range(width, is_signed).high ||
        yk_magnitude(form->constant + shift) > YK_POWER(YK_CONSTANT_BITS))
        return false;
    form->constant += shift;
    return true;
}

bool yk_fit(yk_domain *domain, yk_linear *form, unsigned width, bool is_signed)
{
    return shift_within(form, yk_rough_range(domain, form), width, is_signed) ||
           shift_within(form, yk_range(domain, form), width, is_signed);
}

yk_cause yk_cause_of(const yk_domain *domain, const yk_linear *form, yk_cause otherwise)
{
    yk_cause cause = form->lost ? YK_CAUSE_TOO_COMPLEX : otherwise;
    yk_wide widest = 0;
    for (unsigned i = 0; i < form->count; i++) {
        const yk_symbol *symbol = &domain->symbols[form->symbols[i]];
        yk_wide spread = (symbol->range.high - symbol->range.low) * yk_magnitude(form->factors[i]);
        if (symbol->cause && spread > widest) {
            cause = symbol->cause;
            widest = spread;
        }
    }
    return cause;
}

int yk_unit_term(const yk_domain *domain, const yk_linear *form)
{
    for (int i = 0; i < form->count; i++)
        if (domain->symbols[form->symbols[i]].unit)
            return i;
    return -1;
}
