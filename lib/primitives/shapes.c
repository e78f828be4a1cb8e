#include "primitives/shapes.h"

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

yoke_status yk_check_order(yoke_order order)
{
    if (order != YOKE_ASCENDING && order != YOKE_DESCENDING)
        return yk_fail(YOKE_ERROR_ARGUMENT, "%d is not a yoke_order", (int)order);
    return YOKE_OK;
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

yoke_status yk_check_words(yk_operand operand, size_t count)
{
    size_t size = operand.buffer->row_size;
    if (size != count && size != 2 * count && size != 4 * count && size != 8 * count)
        return yk_fail(YOKE_ERROR_ARGUMENT, "a row of %s must have %zu, %zu, %zu or %zu bytes, but has %zu",
                       operand.name, count, 2 * count, 4 * count, 8 * count, size);
    return YOKE_OK;
}

yoke_status yk_check_word_rows(yk_operand operand)
{
    return yk_check_words(operand, 1);
}

yoke_status yk_check_optional_mask(yk_operand operand, yoke_buffer *mask)
{
    if (!mask)
        return YOKE_OK;
    yoke_status status = yk_check_word_rows((yk_operand){"mask", mask});
    return status ? status : yk_check_same_rows(operand, (yk_operand){"mask", mask});
}

yoke_status yk_check_index_rows(yk_operand operand, size_t count, size_t greatest)
{
    size_t size = operand.buffer->row_size;
    if (size != 4 * count && size != 8 * count)
        return yk_fail(YOKE_ERROR_ARGUMENT, "a row of %s must have %zu or %zu bytes, but has %zu",
                       operand.name, 4 * count, 8 * count, size);
    if (size == 4 * count && greatest > UINT32_MAX)
        return yk_fail(YOKE_ERROR_ARGUMENT, "%s has integers of 4 bytes, but needs 8 to hold %zu",
                       operand.name, greatest);
    return YOKE_OK;
}

yoke_status yk_check_room(yk_operand target, size_t rows)
{
    if (target.buffer->rows < rows)
        return yk_fail(YOKE_ERROR_ARGUMENT, "%s has %zu rows, but the result has %zu", target.name,
                       target.buffer->rows, rows);
    return YOKE_OK;
}

yoke_status yk_check_same_rows(yk_operand a, yk_operand b)
{
    if (a.buffer->rows != b.buffer->rows)
        return yk_fail(YOKE_ERROR_ARGUMENT, "%s has %zu rows, but %s has %zu", a.name, a.buffer->rows, b.name,
                       b.buffer->rows);
    return YOKE_OK;
}

yoke_status yk_check_same_row_size(yk_operand a, yk_operand b)
{
    if (a.buffer->row_size != b.buffer->row_size)
        return yk_fail(YOKE_ERROR_ARGUMENT, "%s has rows of %zu bytes, but %s has rows of %zu", a.name,
                       a.buffer->row_size, b.name, b.buffer->row_size);
    return YOKE_OK;
}

yoke_status yk_check_same_shape(yk_operand a, yk_operand b)
{
    yoke_status status = yk_check_same_row_size(a, b);
    return status ? status : yk_check_same_rows(a, b);
}
