/* Linear forms: a constant plus multiples of a few symbols, in exact integers. */
#ifndef YK_ACCESS_LINEAR_H
#define YK_ACCESS_LINEAR_H

#include <stdbool.h>
#include <stdint.h>

__extension__ typedef __int128 yk_wide;

#define YK_POWER(bits) ((yk_wide)1 << (bits))

/* With factors, symbols and constants below these powers of two, no sum or product here overflows. */
enum {
    YK_FACTOR_BITS = 50,
    YK_SYMBOL_BITS = 66,
    YK_CONSTANT_BITS = 72,
    YK_TERMS = 8
};

/* Terms are in the order of their symbols, and no factor is 0. A form that outgrows the limits is `lost`: it
 * stands for any number, as does every form made from it. */
typedef struct yk_linear {
    yk_wide constant;
    bool lost;
    uint8_t count;
    uint8_t symbols[YK_TERMS];
    int64_t factors[YK_TERMS];
} yk_linear;

typedef struct yk_interval {
    yk_wide low, high; /* both belong to it */
} yk_interval;

static inline yk_linear yk_constant(yk_wide value)
{
    return (yk_linear){.constant = value};
}

static inline yk_linear yk_term(unsigned symbol, int64_t factor)
{
    return (yk_linear){.count = 1, .symbols = {(uint8_t)symbol}, .factors = {factor}};
}

static inline yk_wide yk_least(yk_wide a, yk_wide b)
{
    return a < b ? a : b;
}

static inline yk_wide yk_greatest(yk_wide a, yk_wide b)
{
    return a > b ? a : b;
}

static inline yk_wide yk_magnitude(yk_wide a)
{
    return a < 0 ? -a : a;
}

static inline bool yk_within(yk_interval inner, yk_interval outer)
{
    return outer.low <= inner.low && inner.high <= outer.high;
}

/* The values of an integer type. */
static inline yk_interval yk_type_range(unsigned width, bool is_signed)
{
    yk_wide low = is_signed ? -YK_POWER(width - 1) : 0;
    return (yk_interval){low, low + YK_POWER(width) - 1};
}

/* The value of that type that equals `value` modulo 2^width. */
static inline yk_wide yk_wrapped(yk_wide value, unsigned width, bool is_signed)
{
    yk_wide low = yk_type_range(width, is_signed).low;
    return ((value - low) & (YK_POWER(width) - 1)) + low;
}

/* Rounds down; `divisor` is positive. */
yk_wide yk_floor(yk_wide dividend, yk_wide divisor);

/* Of their magnitudes; 0 only if both are. */
yk_wide yk_gcd(yk_wide a, yk_wide b);

/* a + times * b */
yk_linear yk_sum(const yk_linear *a, const yk_linear *b, yk_wide times);
yk_linear yk_scaled(const yk_linear *form, yk_wide times);
yk_linear yk_shifted(const yk_linear *form, yk_wide by);

/* The form is its constant plus a multiple of this. */
yk_wide yk_spacing(const yk_linear *form);

int64_t yk_factor_of(const yk_linear *form, unsigned symbol);
bool yk_same_form(const yk_linear *a, const yk_linear *b);

/* Its symbol must come after all that the form has, and there must be room. */
static inline void yk_append_term(yk_linear *form, unsigned symbol, int64_t factor)
{
    form->symbols[form->count] = (uint8_t)symbol;
    form->factors[form->count++] = factor;
}

#endif
