/* What is known at one place in a kernel: symbols, each with a range, and facts that relate them. For every
 * item that gets there, some values of the symbols meet all of it. Where a table is full, knowledge is
 * dropped. */
#ifndef YK_ACCESS_DOMAIN_H
#define YK_ACCESS_DOMAIN_H

#include "access/cause.h"
#include "access/linear.h"

enum {
    YK_SYMBOLS = 255,
    YK_FACTS = 48,
    YK_DIVISIONS = 48,
    YK_NARROWINGS = 512
};

typedef struct yk_symbol {
    yk_interval range;
    size_t unit;       /* unless 0, it is the item's place in the run divided by this */
    yk_cause cause;    /* why it is not known better */
    bool exhaustive;   /* it takes every value of its range, whatever the others are */
    bool is_choice;    /* it spans the arms of a choice, and may never take the values between */
    uint8_t ids;       /* a yk_id_bit, if it is an id */
    uint8_t remainder; /* of divisions[remainder - 1], unless 0 */
} yk_symbol;

/* A global id is made of a group id and a local id, so it is not independent of those. */
static inline uint8_t yk_id_bit(unsigned dimension, bool by_group)
{
    return (uint8_t)(1U << (2 * dimension + by_group));
}

/* The form is at least 0. A fact that is no condition of the kernel's only says what a symbol stands for. */
typedef struct yk_fact {
    yk_linear form;
    bool is_condition;
} yk_fact;

/* dividend = divisor * quotient + remainder */
typedef struct yk_division {
    yk_linear dividend;
    int64_t divisor;
    uint8_t quotient, remainder; /* symbols */
} yk_division;

/* A copy of it is a point to go back to. */
typedef struct yk_scope {
    unsigned symbols, facts, divisions, narrowings;
    uint8_t tested_ids;
    bool inexact; /* a condition is not fully expressed by exhaustive symbols */
} yk_scope;

typedef struct yk_domain {
    yk_scope now;
    long fuel; /* bounds the time of an evaluation */
    yk_symbol symbols[YK_SYMBOLS];
    yk_fact facts[YK_FACTS];
    yk_division divisions[YK_DIVISIONS];
    struct yk_narrowing {
        yk_interval before;
        unsigned symbol;
    } narrowings[YK_NARROWINGS];
} yk_domain;

void yk_domain_restore(yk_domain *domain, yk_scope scope);

/* A new symbol as a form, which may be lost. */
yk_linear yk_new_symbol(yk_domain *domain, yk_symbol symbol);
yk_linear yk_any_within(yk_domain *domain, yk_interval range, yk_cause cause);

/* A form's bounds by the symbols' ranges alone, and by the facts too. */
yk_interval yk_rough_range(const yk_domain *domain, const yk_linear *form);
yk_interval yk_range(yk_domain *domain, const yk_linear *form);
yk_wide yk_upper_bound(yk_domain *domain, const yk_linear *form);

/* Each takes the form to be at least 0 from here on. The first is false if it cannot be. */
bool yk_assume(yk_domain *domain, const yk_linear *form);
void yk_define(yk_domain *domain, const yk_linear *form);

/* Adds the multiple of 2^width that brings the form within that type, if one does for all of its values. */
bool yk_fit(yk_domain *domain, yk_linear *form, unsigned width, bool is_signed);

/* The cause of the term that spreads it most, or `otherwise`. */
yk_cause yk_cause_of(const yk_domain *domain, const yk_linear *form, yk_cause otherwise);

/* The place of a term whose symbol has a unit, or -1. */
int yk_unit_term(const yk_domain *domain, const yk_linear *form);

/* division.c. The quotient is rounded down, and the divisor is positive. */
typedef struct yk_divided {
    yk_linear quotient, remainder;
} yk_divided;

yk_divided yk_divide(yk_domain *domain, const yk_linear *dividend, yk_wide divisor);

/* The same with a symbol for each, of which a later division of the same makes no others. */
yk_divided yk_name_parts(yk_domain *domain, const yk_linear *dividend, yk_wide divisor);

/* Writes a symbol of the form as divisor * quotient + remainder. */
yk_linear yk_expand_symbol(yk_domain *domain, const yk_linear *form, unsigned symbol, yk_wide divisor);

/* The reverse, wherever the factors allow it. */
void yk_recombine(const yk_domain *domain, yk_linear *form);

#endif
