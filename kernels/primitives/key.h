/* Sort keys as unsigned codes that compare in the wanted order. KEY is uint or ulong; KEY_SIGNED or KEY_FLOAT
 * says what its bits mean. `flip` is 0 for ascending order and all ones for descending. */
#ifndef PRIMITIVES_KEY_H
#define PRIMITIVES_KEY_H

#define KEY_BITS (8 * sizeof(KEY))
#define SIGN ((KEY)1 << (KEY_BITS - 1))
#define LAST_CODE (~(KEY)0)
#define DIGITS 256
#define PASSES ((int)sizeof(KEY))

#if defined KEY_FLOAT
/* The NaNs with a sign bit would come first. Subtracting their number wraps them round to the end. */
#define SIGNED_NANS (((KEY)1 << (KEY_BITS == 32 ? 23 : 52)) - 1)

static inline KEY encode(KEY key, KEY flip)
{
    return ((key ^ (-(key >> (KEY_BITS - 1)) | SIGN)) - SIGNED_NANS) ^ flip;
}

static inline KEY decode(KEY code, KEY flip)
{
    code = (code ^ flip) + SIGNED_NANS;
    return code ^ (((code >> (KEY_BITS - 1)) - 1) | SIGN);
}
#else
static inline KEY encode(KEY key, KEY flip)
{
#ifdef KEY_SIGNED
    key ^= SIGN;
#endif
    return key ^ flip;
}

#define decode encode
#endif

static inline uint digit_of(KEY code, uint shift)
{
    return (uint)(code >> shift) & (DIGITS - 1);
}

/* VALUE is the type that travels with each key, if any. */
#ifdef VALUE
#define WITH_VALUES(...) __VA_ARGS__
#else
#define WITH_VALUES(...)
#endif

/* What every sorting kernel's parameters start with. */
#define SORT_PARAMETERS                                                                                      \
    __global const KEY *restrict from, __global KEY *restrict to,                                            \
        WITH_VALUES(__global const VALUE *restrict values_from, __global VALUE *restrict values_to, )        \
            uint count,                                                                                      \
        KEY flip

#endif
