/* Small vectors and matrices of `real` in private arrays. A matrix is stored row by row. Pass constant sizes,
 * so that the compiler unrolls the loops and keeps the arrays in registers. */
#ifndef YOKE_CL_LINEAR_H
#define YOKE_CL_LINEAR_H

#include <yoke/real.h>

/* Of vectors, or of matrices with `count` elements. `sum` may be an input. */
static inline void yoke_sum(real *sum, const real *left, const real *right, int count)
{
    for (int at = 0; at < count; at++)
        sum[at] = left[at] + right[at];
}

/* (rows x inner) times (inner x columns); a vector is a matrix of one column. `product` is neither input. */
static inline void yoke_product(real *product, const real *left, const real *right, int rows, int inner,
                                int columns)
{
    for (int row = 0; row < rows; row++) {
        for (int column = 0; column < columns; column++) {
            real sum = 0;
            for (int at = 0; at < inner; at++)
                sum += left[row * inner + at] * right[at * columns + column];
            product[row * columns + column] = sum;
        }
    }
}

/* `matrix` is rows x columns, and is not `transpose`. */
static inline void yoke_transpose(real *transpose, const real *matrix, int rows, int columns)
{
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++)
            transpose[column * rows + row] = matrix[row * columns + column];
}

static inline real yoke_dot(const real *left, const real *right, int count)
{
    real sum;
    yoke_product(&sum, left, right, 1, count, 1);
    return sum;
}

/* The length of the vector times 2^-exponent, at which its squares neither overflow nor vanish. */
static inline real yoke_scaled_norm(const real *values, int count, int *exponent)
{
    real squares = yoke_dot(values, values, count);
    *exponent = 0;
    if (squares >= YOKE_REAL_MIN / YOKE_REAL_EPSILON && squares <= YOKE_REAL_MAX)
        return sqrt(squares);
    real largest = 0;
    for (int at = 0; at < count; at++)
        largest = fmax(largest, fabs(values[at]));
    if (largest > 0 && largest <= YOKE_REAL_MAX)
        *exponent = ilogb(largest);
    squares = 0;
    for (int at = 0; at < count; at++)
        squares += ldexp(values[at], -*exponent) * ldexp(values[at], -*exponent);
    return sqrt(squares);
}

/* The Euclidean length, also of very large or small elements. */
static inline real yoke_norm(const real *values, int count)
{
    int exponent;
    real norm = yoke_scaled_norm(values, count, &exponent);
    return exponent ? ldexp(norm, exponent) : norm;
}

/* Scales to length 1 and returns the old length. A zero vector stays zero. */
static inline real yoke_normalise(real *values, int count)
{
    int exponent;
    real norm = yoke_scaled_norm(values, count, &exponent);
    for (int at = 0; at < count; at++)
        values[at] = norm == 0 ? values[at] : (exponent ? ldexp(values[at], -exponent) : values[at]) / norm;
    return exponent ? ldexp(norm, exponent) : norm;
}

/* Turns a point about the origin, from the x axis towards the y axis. */
static inline real2 yoke_rotate(real2 point, real radians)
{
    real cosine = cos(radians);
    real sine = sin(radians);
    return (real2)(cosine * point.s0 - sine * point.s1, sine * point.s0 + cosine * point.s1);
}

#endif
