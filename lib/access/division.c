/* Quotients and remainders of linear forms. A work-group's id and a local id are such a pair too. */
#include "access/domain.h"

enum {
    MOST_UNIT_BITS = 48
};

static const yk_divided lost = {{.lost = true}, {.lost = true}};

static yk_divided parts_of(const yk_division *division)
{
    return (yk_divided){yk_term(division->quotient, 1), yk_term(division->remainder, 1)};
}

static size_t unit_of_quotient(const yk_domain *domain, const yk_linear *dividend, yk_wide divisor)
{
    if (dividend->count != 1 || dividend->factors[0] != 1 || dividend->constant != 0)
        return 0;
    yk_wide unit = domain->symbols[dividend->symbols[0]].unit * divisor;
    return unit <= YK_POWER(MOST_UNIT_BITS) ? (size_t)unit : 0;
}

yk_divided yk_name_parts(yk_domain *domain, const yk_linear *dividend, yk_wide divisor)
{
    for (unsigned i = 0; i < domain->now.divisions; i++)
        if (domain->divisions[i].divisor == divisor && yk_same_form(&domain->divisions[i].dividend, dividend))
            return parts_of(&domain->divisions[i]);
    if (divisor > YK_POWER(YK_FACTOR_BITS))
        return lost;
    yk_interval range = yk_range(domain, dividend);
    yk_symbol quotient = {.range = {yk_floor(range.low, divisor), yk_floor(range.high, divisor)},
                          .unit = unit_of_quotient(domain, dividend, divisor),
                          .cause = yk_cause_of(domain, dividend, YK_CAUSE_NONE)};
    yk_symbol remainder = {.range = {0, divisor - 1}, .cause = quotient.cause};
    yk_divided parts;
    parts.quotient = yk_new_symbol(domain, quotient);
    parts.remainder = yk_new_symbol(domain, remainder);
    if (!parts.quotient.lost && !parts.remainder.lost && domain->now.divisions < YK_DIVISIONS) {
        domain->divisions[domain->now.divisions++] =
            (yk_division){*dividend, (int64_t)divisor, parts.quotient.symbols[0], parts.remainder.symbols[0]};
        domain->symbols[parts.remainder.symbols[0]].remainder = (uint8_t)domain->now.divisions;
    }
    return parts;
}

yk_linear yk_expand_symbol(yk_domain *domain, const yk_linear *form, unsigned symbol, yk_wide divisor)
{
    yk_linear whole = yk_term(symbol, 1);
    yk_divided parts = yk_name_parts(domain, &whole, divisor);
    yk_linear zero = yk_sum(&parts.remainder, &parts.quotient, divisor);
    zero = yk_sum(&zero, &whole, -1);
    return yk_sum(form, &zero, yk_factor_of(form, symbol));
}

void yk_recombine(const yk_domain *domain, yk_linear *form)
{
    for (unsigned i = form->count; i-- > 0;) {
        unsigned number = domain->symbols[form->symbols[i]].remainder;
        const yk_division *division = number ? &domain->divisions[number - 1] : NULL;
        if (!division ||
            yk_factor_of(form, division->quotient) != (yk_wide)form->factors[i] * division->divisor)
            continue;
        yk_divided parts = parts_of(division);
        yk_linear zero = yk_sum(&parts.remainder, &parts.quotient, division->divisor);
        zero = yk_sum(&zero, &division->dividend, -1);
        *form = yk_sum(form, &zero, -form->factors[i]);
        i = form->count; /* the dividend's symbols are older, so this ends */
    }
}

/* Takes out the terms that the divisor divides. The remainder may still be of any size. */
static yk_divided take_multiples(const yk_linear *dividend, yk_wide divisor)
{
    yk_divided parts = {yk_constant(yk_floor(dividend->constant, divisor)), yk_constant(0)};
    parts.remainder.constant = dividend->constant - parts.quotient.constant * divisor;
    for (unsigned i = 0; i < dividend->count; i++) {
        yk_wide factor = yk_floor(dividend->factors[i], divisor);
        if (factor * divisor == dividend->factors[i])
            yk_append_term(&parts.quotient, dividend->symbols[i], (int64_t)factor);
        else
            yk_append_term(&parts.remainder, dividend->symbols[i], dividend->factors[i]);
    }
    return parts;
}

/* As in (i + 1) % n: the remainder still follows the item, but for a few multiples of the divisor. */
static yk_divided wrap_around(yk_domain *domain, const yk_linear *dividend, yk_wide divisor,
                              yk_interval turns)
{
    yk_divided parts = {.quotient = yk_any_within(domain, turns, YK_CAUSE_NONE)};
    parts.remainder = yk_sum(dividend, &parts.quotient, -divisor);
    yk_linear most = yk_constant(divisor - 1);
    yk_linear room = yk_sum(&most, &parts.remainder, -1);
    yk_define(domain, &parts.remainder);
    yk_define(domain, &room);
    return parts;
}

static yk_divided divide_rest(yk_domain *domain, const yk_linear *rest, yk_wide divisor)
{
    yk_interval range = yk_range(domain, rest);
    yk_interval turns = {yk_floor(range.low, divisor), yk_floor(range.high, divisor)};
    if (turns.low == turns.high && yk_magnitude(range.low) < YK_POWER(YK_SYMBOL_BITS))
        return (yk_divided){yk_constant(turns.low), yk_shifted(rest, -turns.low * divisor)};
    int term = yk_unit_term(domain, rest);
    if (term < 0)
        return yk_name_parts(domain, rest, divisor);
    if ((rest->count > 1 || rest->constant) && range.high - range.low < divisor + divisor / 2)
        return wrap_around(domain, rest, divisor, turns);
    /* The item's part of the quotient then comes out with the multiples. */
    yk_wide period = yk_floor(divisor, yk_gcd(rest->factors[term], divisor));
    yk_linear expanded = yk_expand_symbol(domain, rest, rest->symbols[term], period);
    return yk_divide(domain, &expanded, divisor);
}

yk_divided yk_divide(yk_domain *domain, const yk_linear *dividend, yk_wide divisor)
{
    yk_divided parts = lost;
    if (!dividend->lost) {
        yk_divided taken = take_multiples(dividend, divisor);
        parts = divide_rest(domain, &taken.remainder, divisor);
        parts.quotient = yk_sum(&parts.quotient, &taken.quotient, 1);
    }
    if (parts.remainder.lost)
        parts.remainder = yk_any_within(domain, (yk_interval){0, divisor - 1}, YK_CAUSE_OPERATION);
    return parts;
}
