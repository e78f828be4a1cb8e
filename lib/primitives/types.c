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

yk_options yk_combine_options(yoke_type type, yoke_op op)
{
    yk_options options;
    if (op == YOKE_SUM)
        snprintf(options.text, sizeof options.text, "-DELEMENT=%s", yk_type_name(yk_wrapping_type(type)));
    else
        snprintf(options.text, sizeof options.text, "-DELEMENT=%s -D%s=%s", yk_type_name(type),
                 op == YOKE_MIN ? "MIN_FROM" : "MAX_FROM",
                 op == YOKE_MIN ? types[type].greatest : types[type].least);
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

static yk_span addresses(const yoke_buffer *buffer)
{
    uintptr_t first = (uintptr_t)buffer->host.bytes;
    return (yk_span){first, first + yk_buffer_bytes(buffer)};
}

bool yk_share_rows(const yoke_buffer *a, const yoke_buffer *b)
{
    return a == b ||
           (a->wrapped && b->wrapped && !yk_span_empty(yk_span_overlap(addresses(a), addresses(b))));
}

yoke_status yk_check_apart(yk_operand a, yk_operand b)
{
    if (yk_share_rows(a.buffer, b.buffer))
        return yk_fail(YOKE_ERROR_ARGUMENT, "%s and %s must not share rows", a.name, b.name);
    return YOKE_OK;
}

yoke_status yk_check_op(yoke_op op)
{
    return yk_op_valid(op) ? YOKE_OK : yk_fail(YOKE_ERROR_ARGUMENT, "%d is not a yoke_op", (int)op);
}

static yoke_status check_type(yoke_type type)
{
    return yk_type_valid(type) ? YOKE_OK : yk_fail(YOKE_ERROR_ARGUMENT, "%d is not a yoke_type", (int)type);
}

yoke_status yk_check_elements(const yoke_buffer *buffer, yoke_type type)
{
    yoke_status status = check_type(type);
    if (!status && buffer->row_size % yk_type_size(type) != 0)
        return yk_fail(YOKE_ERROR_ARGUMENT, "a row of %zu bytes is not a whole number of %zu-byte elements",
                       buffer->row_size, yk_type_size(type));
    return status;
}

yoke_status yk_check_one_per_row(yk_operand operand, yoke_type type)
{
    yoke_status status = check_type(type);
    if (!status && operand.buffer->row_size != yk_type_size(type))
        return yk_fail(YOKE_ERROR_ARGUMENT, "a row of %s must be one element of %zu bytes, but has %zu bytes",
                       operand.name, yk_type_size(type), operand.buffer->row_size);
    return status;
}

yoke_status yk_check_same_rows(yk_operand a, yk_operand b)
{
    if (a.buffer->rows != b.buffer->rows)
        return yk_fail(YOKE_ERROR_ARGUMENT, "%s has %zu rows, but %s has %zu", a.name, a.buffer->rows, b.name,
                       b.buffer->rows);
    return YOKE_OK;
}

yoke_status yk_check_same_shape(yk_operand a, yk_operand b)
{
    if (a.buffer->row_size != b.buffer->row_size)
        return yk_fail(YOKE_ERROR_ARGUMENT, "%s has rows of %zu bytes, but %s has rows of %zu", a.name,
                       a.buffer->row_size, b.name, b.buffer->row_size);
    return yk_check_same_rows(a, b);
}
