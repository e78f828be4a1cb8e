#include "access/linear.h"

static const yk_linear lost = {.lost = true};

/* A division of 128 bits is a slow call, so the usual numbers take a shorter one. */
static bool is_short(yk_wide value)
{
    return value == (int64_t)value;
}

yk_wide yk_floor(yk_wide dividend, yk_wide divisor)
{
    if (divisor == 1)
        return dividend;
    yk_wide quotient =
        is_short(dividend) && is_short(divisor) ? (int64_t)dividend / (int64_t)divisor : dividend / divisor;
    return quotient - (quotient * divisor > dividend);
}

yk_wide yk_gcd(yk_wide a, yk_wide b)
{
    a = yk_magnitude(a);
    b = yk_magnitude(b);
    while (b) {
        yk_wide rest = a - yk_floor(a, b) * b;
        a = b;
        b = rest;
    }
    return a;
}

yk_linear yk_sum(const yk_linear *a, const yk_linear *b, yk_wide times)
{
    if (a->lost || b->lost || yk_magnitude(times) > YK_POWER(YK_FACTOR_BITS))
        return lost;
    yk_linear sum = {.constant = a->constant + times * b->constant};
    for (unsigned i = 0, k = 0; i < a->count || k < b->count;) {
        bool from_a = k == b->count || (i < a->count && a->symbols[i] <= b->symbols[k]);
        unsigned symbol = from_a ? a->symbols[i] : b->symbols[k];
        yk_wide factor = from_a ? a->factors[i++] : 0;
        if (k < b->count && b->symbols[k] == symbol)
            factor += (yk_wide)(int64_t)times * b->factors[k++];
        if (factor == 0)
            continue;
        if (sum.count == YK_TERMS || yk_magnitude(factor) > YK_POWER(YK_FACTOR_BITS))
            return lost;
        yk_append_term(&sum, symbol, (int64_t)factor);
    }
    sum.lost = yk_magnitude(sum.constant) > YK_POWER(YK_CONSTANT_BITS);
    return sum.lost ? lost : sum;
}

yk_linear yk_scaled(const yk_linear *form, yk_wide times)
{
    static const yk_linear zero;
    return yk_sum(&zero, form, times);
}

yk_linear yk_shifted(const yk_linear *form, yk_wide by)
{
    yk_linear shifted = *form;
    shifted.constant += by;
    return form->lost || yk_magnitude(shifted.constant) > YK_POWER(YK_CONSTANT_BITS) ? lost : shifted;
}

yk_wide yk_spacing(const yk_linear *form)
{
    yk_wide spacing = form->lost;
    for (unsigned i = 0; i < form->count; i++)
        spacing = yk_gcd(form->factors[i], spacing);
    return spacing;
}

int64_t yk_factor_of(const yk_linear *form, unsigned symbol)
{
    for (unsigned i = 0; i < form->count; i++)
        if (form->symbols[i] == symbol)
            return form->factors[i];
    return 0;
}

bool yk_same_form(const yk_linear *a, const yk_linear *b)
{
    bool same = !a->lost && !b->lost && a->constant == b->constant && a->count == b->count;
    for (unsigned i = 0; same && i < a->count; i++)
        same = a->symbols[i] == b->symbols[i] && a->factors[i] == b->factors[i];
    return same;
}
