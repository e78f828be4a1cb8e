/* The common case of strtod, several times as fast: reading is most of a run's time. It gives the correctly
 * rounded value or none, and strtod takes what it leaves. */
#ifndef TOOLS_DECIMAL_H
#define TOOLS_DECIMAL_H

#include <endian.h>
#include <float.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    MAX_DIGITS = 19,         /* that 64 bits hold */
    MAX_DOUBLE_POWER = 22,   /* of ten that a double holds exactly */
    MAX_EXTENDED_POWER = 27, /* the same for 64 bits */
};

/* Appends the digits at `text` to `*value`, eight at a time, and returns their end. */
__attribute__((always_inline)) static inline const char *append_digits(const char *text, uint64_t *value)
{
    static const uint32_t tens[] = {1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};
    for (;;) {
        uint64_t word;
        memcpy(&word, text, sizeof word);
        word = le64toh(word) ^ 0x3030303030303030U;
        /* A byte over 9 gets its top bit set. Its carry only reaches later bytes. */
        uint64_t others = ((word + 0x7676767676767676U) | word) & 0x8080808080808080U;
        int count = others ? __builtin_ctzll(others) / 8 : 8;
        if (count == 0)
            return text;
        word <<= 64 - 8 * count;
        word = (word * 10 + (word >> 8)) & 0x00ff00ff00ff00ffU;
        word = (word * 100 + (word >> 16)) & 0x0000ffff0000ffffU;
        word = (word * 10000 + (word >> 32)) & 0xffffffffU;
        *value = *value * tens[count] + word;
        text += count;
        if (count < 8)
            return text;
    }
}

static const double powers_of_ten[] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                       1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

/* Exact operands need one rounding. With a wider type that is two, which only matters if the first ends
 * midway between two doubles. */
static inline bool scale_exactly(uint64_t digits, int power, double *value)
{
    int size = power < 0 ? -power : power;
    if (FLT_EVAL_METHOD == 0 && digits <= (uint64_t)1 << DBL_MANT_DIG && size <= MAX_DOUBLE_POWER) {
        *value = power < 0 ? (double)digits / powers_of_ten[size] : (double)digits * powers_of_ten[size];
        return true;
    }
    if ((LDBL_MANT_DIG != 64 && LDBL_MANT_DIG != 113) || size > MAX_EXTENDED_POWER)
        return false;
    long double ten = (long double)powers_of_ten[size / 2] * powers_of_ten[size - size / 2];
    long double wide = power < 0 ? (long double)digits / ten : (long double)digits * ten;
    *value = (double)wide;
    long double mirrored = wide + (wide - *value);
    return wide == *value || mirrored != (double)mirrored;
}

static inline const char *read_exponent(const char *text, int *power)
{
    bool is_negative = *text == '-';
    text += is_negative || *text == '+';
    uint64_t size = 0;
    const char *end = append_digits(text, &size);
    if (end == text || end - text > 3)
        return NULL;
    *power += is_negative ? -(int)size : (int)size;
    return end;
}

/* For a number with many digits or an exponent. Its digits run from `first` to `end`. */
__attribute__((noinline)) static const char *finish_long(const char *first, const char *end, uint64_t digits,
                                                         long count, long decimals, double *value)
{
    if (count == 0 || decimals > MAX_EXTENDED_POWER)
        return NULL;
    for (const char *at = first; count > MAX_DIGITS && (*at == '0' || *at == '.'); at++)
        count -= *at == '0';
    int power = -(int)decimals;
    if (*end == 'e' || *end == 'E')
        end = read_exponent(end + 1, &power);
    return end && count <= MAX_DIGITS && scale_exactly(digits, power, value) ? end : NULL;
}

/* Reads a number such as -12.5 or 1e-3 and returns its end, or NULL. Seven bytes after the end must be
 * readable. It sets `*has_point` if there is one. */
__attribute__((always_inline)) static inline const char *read_decimal(const char *text, double *value,
                                                                      bool *has_point)
{
    static const double signs[] = {1, -1};
    bool is_negative = *text == '-';
    const char *first = text + is_negative;
    const char *end = first;
    uint64_t digits = 0;
    for (; (unsigned char)(*end - '0') < 10; end++) /* these are few */
        digits = 10 * digits + (unsigned char)(*end - '0');
    long count = end - first;
    long decimals = 0;
    if (*end == '.') {
        const char *fraction = end + 1;
        end = append_digits(fraction, &digits);
        decimals = end - fraction;
        count += decimals;
        *has_point = true;
    }
    if (FLT_EVAL_METHOD == 0 && count > 0 && count <= DBL_DIG && *end != 'e' && *end != 'E') {
        *value = (double)(int64_t)digits / powers_of_ten[decimals] * signs[is_negative];
        return end;
    }
    end = finish_long(first, end, digits, count, decimals, value);
    if (end)
        *value *= signs[is_negative];
    return end;
}

#endif
