#include "run/check_values.h"

#include <float.h>
#include <math.h>
#include <string.h>

#include "base/elements.h"
#include "program/signature.h"

/* A device may evaluate full and partial work-groups by different instructions. */
static const double ROUNDING[2] = {1e-4, 1e-10};
static const double EPSILON[2] = {FLT_EPSILON, DBL_EPSILON};
static const double LEAST_NORMAL[2] = {FLT_MIN, DBL_MIN};

yk_values yk_values_named(const char *type)
{
    yk_built_in named = yk_built_in_named(type);
    if (!named.scalar_size)
        return (yk_values){.floats = true, .doubles = true};
    return (yk_values){.size = named.scalar_size,
                       .floats = named.floating && named.scalar_size == sizeof(float),
                       .doubles = named.floating && named.scalar_size == sizeof(double),
                       .padded = named.lanes == 3};
}

yk_values yk_values_typed(yoke_type type)
{
    return (yk_values){.size = yk_type_size(type), .floats = type == YOKE_F32, .doubles = type == YOKE_F64};
}

static size_t width_of(bool wide)
{
    return wide ? sizeof(double) : sizeof(float);
}

static bool may_be(const yk_values *values, bool wide)
{
    return wide ? values->doubles : values->floats;
}

static double number_at(const char *bytes, bool wide)
{
    union {
        float narrow;
        double wide;
    } number;
    memcpy(&number, bytes, width_of(wide));
    return wide ? number.wide : number.narrow;
}

/* Small integers look like subnormal numbers, and negative ones like NaN. */
static bool is_plain(double number, bool wide)
{
    return isfinite(number) && fabs(number) >= LEAST_NORMAL[wide];
}

/* The geometric mean, on which a sentinel such as FLT_MAX has little effect. */
static double typical_magnitude(const char *bytes, size_t size, bool wide)
{
    double exponents = 0;
    double count = 0;
    for (size_t at = 0; at + width_of(wide) <= size; at += width_of(wide)) {
        double number = number_at(bytes + at, wide);
        if (is_plain(number, wide) && fabs(number) < 1e30) {
            exponents += ilogb(number);
            count++;
        }
    }
    return count > 0 ? exp2(exponents / count) : 0;
}

void yk_values_measure(yk_values *values, const char *bytes, size_t size)
{
    for (int wide = 0; wide < 2; wide++)
        if (may_be(values, wide))
            values->scale[wide] = fmax(values->scale[wide], typical_magnitude(bytes, size, wide));
}

static bool are_near(const yk_values *values, const char *a, const char *b, bool wide)
{
    double x = number_at(a, wide);
    double y = number_at(b, wide);
    if (values->size && isnan(x) && isnan(y))
        return true;
    if (!isfinite(x) || !isfinite(y) || (!values->size && !is_plain(x, wide) && !is_plain(y, wide)))
        return false;
    double tolerance = fmin(ROUNDING[wide] + EPSILON[wide] * values->terms, 0.25);
    return fabs(x - y) <= tolerance * fmax(fmax(fabs(x), fabs(y)), values->scale[wide]);
}

/* The end of the element around `at` if its difference is of no account, else 0. */
static size_t excuse(const yk_values *values, const char *a, const char *b, yk_span bytes, size_t at)
{
    if (values->padded && at / values->size % 4 == 3)
        return at + 1;
    for (int wide = 0; wide < 2; wide++) {
        size_t begin = at - at % width_of(wide);
        yk_span element = {begin, begin + width_of(wide)};
        if (may_be(values, wide) && yk_span_covers(bytes, element) &&
            are_near(values, a + begin, b + begin, wide))
            return element.end;
    }
    return 0;
}

size_t yk_values_differ(const yk_values *values, const char *a, const char *b, yk_span bytes)
{
    size_t at = bytes.begin;
    if (memcmp(a + at, b + at, yk_span_size(bytes)) == 0)
        return bytes.end;
    while (at < bytes.end) {
        size_t next = a[at] == b[at] ? at + 1 : excuse(values, a, b, bytes, at);
        if (!next)
            break;
        at = next;
    }
    return at;
}

void yk_values_fill_ones(const yk_values *values, char *bytes, size_t size)
{
    union {
        float narrow;
        double wide;
        uint64_t integer;
    } one = {.integer = 1};
    if (values->size && values->floats)
        one.narrow = 1;
    if (values->size && values->doubles)
        one.wide = 1;
    size_t step = values->size ? values->size : sizeof one;
    for (size_t at = 0; at < size; at += step)
        memcpy(bytes + at, &one, yk_min(step, size - at));
}
