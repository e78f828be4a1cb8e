#include "primitives/types.h"

#include <inttypes.h>
#include <string.h>

static const struct {
    const char *name, *least, *greatest;
    yoke_type wrapping;
} types[] = {
    [YOKE_U32] = {"uint", "0u", "UINT_MAX", YOKE_U32},
    [YOKE_I32] = {"int", "INT_MIN", "INT_MAX", YOKE_U32},
    [YOKE_U64] = {"ulong", "0ul", "ULONG_MAX", YOKE_U64},
    [YOKE_I64] = {"long", "LONG_MIN", "LONG_MAX", YOKE_U64},
    [YOKE_F32] = {"float", "-INFINITY", "INFINITY", YOKE_F32},
    [YOKE_F64] = {"double", "-INFINITY", "INFINITY", YOKE_F64},
};

bool yk_type_floating(yoke_type type)
{
    return type == YOKE_F32 || type == YOKE_F64;
}

bool yk_type_signed(yoke_type type)
{
    return type == YOKE_I32 || type == YOKE_I64;
}

const char *yk_type_name(yoke_type type)
{
    return types[type].name;
}

yoke_type yk_wrapping_type(yoke_type type)
{
    return types[type].wrapping;
}

const char *yk_word_name(size_t bytes)
{
    static const char *const names[] = {
        [1] = "uchar", [2] = "ushort", [4] = "uint", [8] = "ulong", [16] = "uint4"};
    return names[bytes];
}

size_t yk_widest_word(const yoke_buffer *buffer, size_t bytes)
{
    size_t bits = 16 | bytes | (buffer->wrapped ? (uintptr_t)buffer->host.bytes : 0);
    return bits & -bits;
}

yoke_type yk_index_type(size_t rows)
{
    return rows <= UINT32_MAX ? YOKE_U32 : YOKE_U64;
}

yk_short_options yk_combine_options(yoke_type type, yoke_op op)
{
    yk_short_options options;
    if (op == YOKE_SUM)
        snprintf(options.text, sizeof options.text, "-DELEMENT=%s", yk_type_name(yk_wrapping_type(type)));
    else
        snprintf(options.text, sizeof options.text, "-DELEMENT=%s -D%s=%s", yk_type_name(type),
                 op == YOKE_MIN ? "MIN_FROM" : "MAX_FROM",
                 op == YOKE_MIN ? types[type].greatest : types[type].least);
    return options;
}

yk_short_options yk_key_options(yoke_type type)
{
    const char *meaning = yk_type_signed(type) ? " -DKEY_SIGNED" : "";
    yk_short_options options;
    snprintf(options.text, sizeof options.text, "-DKEY=%s%s", yk_word_name(yk_type_size(type)),
             yk_type_floating(type) ? " -DKEY_FLOAT" : meaning);
    return options;
}

uint64_t yk_flip(yoke_order order)
{
    return order == YOKE_DESCENDING ? UINT64_MAX : 0;
}

yk_short_options yk_mask_options(const yoke_buffer *mask, size_t row_length)
{
    yk_short_options options = {""};
    if (mask)
        snprintf(options.text, sizeof options.text, " -DMASK=%s", yk_word_name(mask->row_size / row_length));
    return options;
}

yk_short_text yk_number_text(yoke_type type, const void *element)
{
    yk_number number = {.u64 = 0};
    memcpy(&number, element, yk_type_size(type));
    yk_short_text out;
    if (type == YOKE_F32)
        snprintf(out.text, sizeof out.text, "%.9g", (double)number.f32);
    else if (type == YOKE_F64)
        snprintf(out.text, sizeof out.text, "%.17g", number.f64);
    else if (yk_type_signed(type))
        snprintf(out.text, sizeof out.text, "%" PRId64, type == YOKE_I32 ? number.i32 : number.i64);
    else
        snprintf(out.text, sizeof out.text, "%" PRIu64, type == YOKE_U32 ? number.u32 : number.u64);
    return out;
}
