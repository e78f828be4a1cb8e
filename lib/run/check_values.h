/* What YOKE_CHECK makes of a buffer's bytes: it compares them, allowing for rounding. */
#ifndef YK_RUN_CHECK_VALUES_H
#define YK_RUN_CHECK_VALUES_H

#include <yoke/types.h>

#include "base/span.h"

/* How bytes may be read. Those of a typedef or struct may be anything, so a difference in them passes if it
 * is rounding in either precision. */
typedef struct yk_values {
    size_t size;     /* of an element; 0 if unknown */
    bool floats;     /* they may be */
    bool doubles;    /* likewise */
    bool padded;     /* 3-vectors, whose fourth element means nothing */
    double terms;    /* how many were summed in an order that may change */
    double scale[2]; /* of floats and of doubles: errors are relative to at least this */
} yk_values;

/* From a parameter's type as OpenCL names it, such as "float4*". */
yk_values yk_values_named(const char *type);
yk_values yk_values_typed(yoke_type type);

/* Raises the scale to the typical magnitude in `bytes`. */
void yk_values_measure(yk_values *values, const char *bytes, size_t size);

/* The offset of the first difference beyond rounding among `bytes` of two buffers, or bytes.end. */
size_t yk_values_differ(const yk_values *values, const char *a, const char *b, yk_span bytes);

/* Writes elements of value 1, which is harmless as an index or a length. */
void yk_values_fill_ones(const yk_values *values, char *bytes, size_t size);

#endif
