/* Polynomials of `real` in private arrays: one of degree n has n + 1 coefficients, the constant first.
 * Leading coefficients may be zero. A function that makes a polynomial returns its degree. */
#ifndef YOKE_CL_POLYNOMIAL_H
#define YOKE_CL_POLYNOMIAL_H

#include <yoke/real.h>
#include <yoke/sturm.h>

static inline real yoke_polynomial_evaluate(const real *terms, int degree, real point)
{
    real value = terms[degree];
    for (int at = degree - 1; at >= 0; at--)
        value = value * point + terms[at];
    return value;
}

/* `sum` may be an input. */
static inline int yoke_polynomial_add(real *sum, const real *left, int left_degree, const real *right,
                                      int right_degree)
{
    int degree = max(left_degree, right_degree);
    for (int at = 0; at <= degree; at++)
        sum[at] = (at <= left_degree ? left[at] : 0) + (at <= right_degree ? right[at] : 0);
    return degree;
}

/* `product` may be an input. */
static inline int yoke_polynomial_multiply(real *product, const real *left, int left_degree,
                                           const real *right, int right_degree)
{
    for (int power = left_degree + right_degree; power >= 0; power--) {
        real sum = 0;
        for (int at = max(0, power - right_degree); at <= min(power, left_degree); at++)
            sum += left[at] * right[power - at];
        product[power] = sum;
    }
    return left_degree + right_degree;
}

/* Leaves the remainder in `terms`, its higher coefficients zero. `quotient` has room for the degree less the
 * divisor's true degree. A divisor of zero changes nothing and gives -1. */
static inline int yoke_polynomial_divide(real *quotient, real *terms, int degree, const real *divisor,
                                         int divisor_degree)
{
    divisor_degree = yoke_polynomial_degree(divisor, divisor_degree);
    if (divisor_degree < 0)
        return -1;
    quotient[0] = 0;
    for (int power = degree - divisor_degree; power >= 0; power--) {
        quotient[power] = terms[power + divisor_degree] / divisor[divisor_degree];
        terms[power + divisor_degree] = 0;
        for (int at = 0; at < divisor_degree; at++)
            terms[power + at] -= quotient[power] * divisor[at];
    }
    return max(degree - divisor_degree, 0);
}

/* `derivative` may be `terms`. */
static inline int yoke_polynomial_differentiate(real *derivative, const real *terms, int degree)
{
    derivative[0] = 0;
    for (int at = 1; at <= degree; at++)
        derivative[at - 1] = at * terms[at];
    return max(degree - 1, 0);
}

#endif
