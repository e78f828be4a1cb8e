#include "base/elements.h"

#include <math.h>
#include <string.h>

#define LESSER(a, b) ((b) < (a) ? (b) : (a))
#define GREATER(a, b) ((b) > (a) ? (b) : (a))

enum {
    LANES = 16 /* at -O2, gcc vectorises only a loop of known length */
};

/* Sums use `Sum`, which for integers is unsigned and so wraps. */
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define DEFINE_COMBINE(name, Type, Sum, lesser, greater)                                                     \
    static void name(yoke_op op, void *restrict into, const void *restrict from, size_t count)               \
    {                                                                                                        \
        Type *a = into;                                                                                      \
        const Type *b = from;                                                                                \
        size_t i = 0;                                                                                        \
        for (; op == YOKE_SUM && i + LANES <= count; i += LANES)                                             \
            for (size_t lane = 0; lane < LANES; lane++)                                                      \
                a[i + lane] = (Type)((Sum)a[i + lane] + (Sum)b[i + lane]);                                   \
        for (; i < count; i++)                                                                               \
            if (op == YOKE_SUM)                                                                              \
                a[i] = (Type)((Sum)a[i] + (Sum)b[i]);                                                        \
            else                                                                                             \
                a[i] = op == YOKE_MIN ? lesser(a[i], b[i]) : greater(a[i], b[i]);                            \
    }

#define DEFINE_TAKE_CHANGES(name, Type)                                                                      \
    static void name(Type *restrict into, const Type *restrict before, const Type *restrict from,            \
                     size_t count)                                                                           \
    {                                                                                                        \
        size_t i = 0;                                                                                        \
        for (; i + LANES <= count; i += LANES) {                                                             \
            for (size_t at = i; at < i + LANES; at++) {                                                      \
                Type kept = into[at];                                                                        \
                into[at] = from[at] == before[at] ? kept : from[at];                                         \
            }                                                                                                \
        }                                                                                                    \
        for (; i < count; i++)                                                                               \
            if (from[i] != before[i])                                                                        \
                into[i] = from[i];                                                                           \
    }
// NOLINTEND(bugprone-macro-parentheses)

DEFINE_TAKE_CHANGES(take_changes_8, uint8_t)
DEFINE_TAKE_CHANGES(take_changes_16, uint16_t)
DEFINE_TAKE_CHANGES(take_changes_32, uint32_t)
DEFINE_TAKE_CHANGES(take_changes_64, uint64_t)

DEFINE_COMBINE(combine_u32, uint32_t, uint32_t, LESSER, GREATER)
DEFINE_COMBINE(combine_i32, int32_t, uint32_t, LESSER, GREATER)
DEFINE_COMBINE(combine_u64, uint64_t, uint64_t, LESSER, GREATER)
DEFINE_COMBINE(combine_i64, int64_t, uint64_t, LESSER, GREATER)
DEFINE_COMBINE(combine_f32, float, float, fminf, fmaxf)
DEFINE_COMBINE(combine_f64, double, double, fmin, fmax)

static const struct {
    size_t size;
    void (*combine)(yoke_op op, void *into, const void *from, size_t count);
    yk_number identity[3]; /* by yoke_op */
} types[] = {
    [YOKE_U32] = {4, combine_u32, {{.u32 = 0}, {.u32 = UINT32_MAX}, {.u32 = 0}}},
    [YOKE_I32] = {4, combine_i32, {{.i32 = 0}, {.i32 = INT32_MAX}, {.i32 = INT32_MIN}}},
    [YOKE_U64] = {8, combine_u64, {{.u64 = 0}, {.u64 = UINT64_MAX}, {.u64 = 0}}},
    [YOKE_I64] = {8, combine_i64, {{.i64 = 0}, {.i64 = INT64_MAX}, {.i64 = INT64_MIN}}},
    [YOKE_F32] = {4, combine_f32, {{.f32 = 0}, {.f32 = INFINITY}, {.f32 = -INFINITY}}},
    [YOKE_F64] = {8, combine_f64, {{.f64 = 0}, {.f64 = INFINITY}, {.f64 = -INFINITY}}},
};

bool yk_type_valid(yoke_type type)
{
    return (unsigned)type <= YOKE_F64;
}

bool yk_op_valid(yoke_op op)
{
    return (unsigned)op <= YOKE_MAX;
}

size_t yk_type_size(yoke_type type)
{
    return types[type].size;
}

void yk_identity(yoke_type type, yoke_op op, void *element)
{
    memcpy(element, &types[type].identity[op], types[type].size);
}

void yk_combine(yoke_type type, yoke_op op, void *into, const void *from, size_t count)
{
    types[type].combine(op, into, from, count);
}

/* Larger elements are taken in parts, as a device may write them. */
void yk_take_changes(size_t element_size, void *into, const void *before, const void *from, size_t bytes)
{
    size_t alignment = element_size | (uintptr_t)into;
    if (alignment % 8 == 0)
        take_changes_64(into, before, from, bytes / 8);
    else if (alignment % 4 == 0)
        take_changes_32(into, before, from, bytes / 4);
    else if (alignment % 2 == 0)
        take_changes_16(into, before, from, bytes / 2);
    else
        take_changes_8(into, before, from, bytes);
}

bool yk_all_zero(const void *bytes, size_t size)
{
    const unsigned char *first = bytes;
    return *first == 0 && memcmp(first, first + 1, size - 1) == 0;
}
