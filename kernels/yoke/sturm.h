/* Counting the real roots of a polynomial; part of <yoke/polynomial.h>. A Sturm sequence must tell a zero
 * remainder from a small one, so it is computed in pairs of doubles. */
#ifndef YOKE_CL_STURM_H
#define YOKE_CL_STURM_H

#include <yoke/real.h>

#ifndef YOKE_STURM_MAX_DEGREE
#define YOKE_STURM_MAX_DEGREE 16
#endif

/* The degree without leading zeros; -1 if all coefficients are zero. */
static inline int yoke_polynomial_degree(const real *terms, int degree)
{
    while (degree >= 0 && terms[degree] == 0)
        degree--;
    return degree;
}

#ifndef YOKE_FP64
/* Floats would miscount multiple roots. Naming `double` leaves the device out of a kernel that counts. */
#define yoke_polynomial_count_roots(terms, degree, low, high) ((int)sizeof(double))
#else
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

/* Far above a pair's rounding errors, and far below a double's. */
#define YOKE_STURM_NOISE 0x1p-70

/* A twofold number is the sum of s0 and the much smaller s1. `volatile` keeps fast-math from cancelling the
 * rounding error that this finds. */
static inline double2 yoke_twofold_of_sum(double left, double right)
{
    volatile double sum = left + right;
    volatile double right_part = sum - left;
    volatile double left_part = sum - right_part;
    volatile double left_error = left - left_part;
    volatile double right_error = right - right_part;
    return (double2)(sum, left_error + right_error);
}

/* The nearest number of 26 bits, so that products of such, and of what they leave, are exact. */
static inline double yoke_twofold_upper_half(double value)
{
    return as_double((as_ulong(value) + (1ul << 26)) >> 27 << 27);
}

/* Dekker's product. fma would find the error at once, but some drivers do not fuse it. */
static inline double2 yoke_twofold_of_product(double left, double right)
{
    double left_upper = yoke_twofold_upper_half(left), left_lower = left - left_upper;
    double right_upper = yoke_twofold_upper_half(right), right_lower = right - right_upper;
    volatile double product = left * right;
    volatile double error = left_upper * right_upper - product;
    error += left_upper * right_lower;
    error += left_lower * right_upper;
    error += left_lower * right_lower;
    return (double2)(product, error);
}

/* base + left * right */
static inline double2 yoke_twofold_mad(double2 base, double2 left, double2 right)
{
    double2 product = yoke_twofold_of_product(left.s0, right.s0);
    double2 sum = yoke_twofold_of_sum(base.s0, product.s0);
    return yoke_twofold_of_sum(sum.s0,
                               sum.s1 + base.s1 + product.s1 + left.s0 * right.s1 + left.s1 * right.s0);
}

/* The same, but zero where no more than rounding errors are left of `base`. */
static inline double2 yoke_sturm_mad(double2 base, double2 left, double2 right)
{
    double2 result = yoke_twofold_mad(base, left, right);
    double noise = YOKE_STURM_NOISE * fabs(base.s0);
    return fabs(result.s0) <= noise ? (double2)(0) : result;
}

static inline double2 yoke_twofold_divide(double2 top, double2 bottom)
{
    double first = top.s0 / bottom.s0;
    return yoke_twofold_of_sum(first, yoke_twofold_mad(top, (double2)(-first, 0), bottom).s0 / bottom.s0);
}

/* The sign just right of `point`: that of the first derivative, from the 0th on, that is not zero there. */
static inline bool yoke_sturm_is_negative(const double2 *terms, int degree, double point)
{
    double2 taylor[YOKE_STURM_MAX_DEGREE + 1];
    for (int at = 0; at <= degree; at++)
        taylor[at] = terms[at];
    for (int order = 0; order < degree; order++) {
        for (int at = degree - 1; at >= order; at--)
            taylor[at] = yoke_sturm_mad(taylor[at], taylor[at + 1], (double2)(point, 0));
        if (taylor[order].s0 != 0)
            return taylor[order].s0 < 0;
    }
    return terms[degree].s0 < 0;
}

/* Replaces `terms` by a positive multiple of minus their remainder, and returns its degree; -1 for zero. */
static inline int yoke_sturm_next(double2 *terms, int degree, const double2 *divisor, int divisor_degree)
{
    for (int power = degree - divisor_degree; power >= 0; power--) {
        double2 factor = -yoke_twofold_divide(terms[power + divisor_degree], divisor[divisor_degree]);
        for (int at = 0; at < divisor_degree; at++)
            terms[power + at] = yoke_sturm_mad(terms[power + at], factor, divisor[at]);
    }
    degree = divisor_degree - 1;
    while (degree >= 0 && terms[degree].s0 == 0)
        degree--;
    double scale = degree >= 0 ? ldexp(-1.0, -ilogb(terms[degree].s0)) : 0;
    for (int at = 0; at <= degree; at++)
        terms[at] *= scale;
    return degree;
}

/* An exponent such that the roots lie within 4 times its power of two (Fujiwara's bound). */
static inline int yoke_sturm_scale(const real *terms, int degree)
{
    int scale = INT_MIN;
    for (int at = 0; at < degree; at++)
        if (terms[at] != 0)
            scale = max(scale, (ilogb(terms[at]) - ilogb(terms[degree]) + 1) / (degree - at));
    return scale == INT_MIN ? 0 : scale;
}

/* The number of distinct real roots in (low, high]; either bound may be infinite. The coefficients are taken
 * as exact, so rounding them may split or remove a multiple root. -1 for a polynomial that is zero, not
 * finite or of a degree above YOKE_STURM_MAX_DEGREE, and for a bound that is NaN. */
static inline int yoke_polynomial_count_roots(const real *terms, int degree, real low, real high)
{
    degree = yoke_polynomial_degree(terms, degree);
    bool valid = degree >= 0 && degree <= YOKE_STURM_MAX_DEGREE && !isnan(low) && !isnan(high);
    for (int at = 0; at <= degree; at++)
        valid = valid && isfinite(terms[at]);
    if (!valid || degree == 0 || low >= high)
        return valid ? 0 : -1;

    /* Scaling by powers of two is exact, and keeps every value in range. */
    int scale = yoke_sturm_scale(terms, degree);
    double from = clamp(ldexp((double)low, -scale), -4.0, 4.0);
    double to = clamp(ldexp((double)high, -scale), -4.0, 4.0);
    double2 chain[2][YOKE_STURM_MAX_DEGREE + 1];
    for (int at = 0; at <= degree; at++)
        chain[0][at] = (double2)(ldexp((double)terms[at], (at - degree) * scale - ilogb(terms[degree])), 0);
    for (int at = 1; at <= degree; at++)
        chain[1][at - 1] = yoke_twofold_mad((double2)(0), chain[0][at], (double2)(at, 0));

    int roots = 0;
    bool was_low = yoke_sturm_is_negative(chain[0], degree, from);
    bool was_high = yoke_sturm_is_negative(chain[0], degree, to);
    for (int newer = 1, newer_degree = degree - 1; newer_degree >= 0; newer = 1 - newer) {
        bool is_low = yoke_sturm_is_negative(chain[newer], newer_degree, from);
        bool is_high = yoke_sturm_is_negative(chain[newer], newer_degree, to);
        roots += (is_low != was_low) - (is_high != was_high);
        was_low = is_low;
        was_high = is_high;
        int next_degree = yoke_sturm_next(chain[1 - newer], degree, chain[newer], newer_degree);
        degree = newer_degree;
        newer_degree = next_degree;
    }
    return max(roots, 0);
}

#endif

#endif
