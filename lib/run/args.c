#include "run/args.h"

#include "run/declared.h"

static yoke_arg of_buffer(yoke_arg_kind kind, yoke_buffer *buffer)
{
    return (yoke_arg){.kind = kind, .buffer = buffer, .rows_per_item = 1, .items_per_row = 1};
}

yoke_arg yoke_buffer_arg(yoke_buffer *buffer)
{
    return of_buffer(YOKE_ARG_BUFFER, buffer);
}

yoke_arg yk_part_arg(yoke_buffer *buffer, yk_span bytes)
{
    yoke_arg arg = yoke_buffer_arg(buffer);
    arg.halo = bytes.begin;
    arg.size = yk_span_size(bytes);
    return arg;
}

yoke_arg yoke_trusted(yoke_arg arg)
{
    arg.trusted = arg.kind != YOKE_ARG_BUFFER; /* which has no declaration */
    return arg;
}

yoke_arg yoke_in(yoke_buffer *buffer)
{
    return of_buffer(YOKE_ARG_IN, buffer);
}

yoke_arg yoke_out(yoke_buffer *buffer)
{
    return of_buffer(YOKE_ARG_OUT, buffer);
}

yoke_arg yoke_inout(yoke_buffer *buffer)
{
    return of_buffer(YOKE_ARG_INOUT, buffer);
}

yoke_arg yoke_merge(yoke_buffer *buffer, yoke_type type, yoke_op op)
{
    yoke_arg arg = of_buffer(YOKE_ARG_MERGE, buffer);
    arg.type = type;
    arg.op = op;
    return arg;
}

yoke_arg yoke_value(const void *value, size_t size)
{
    return (yoke_arg){.kind = YOKE_ARG_VALUE, .value = value, .size = size};
}

yoke_arg yoke_local(size_t bytes)
{
    return (yoke_arg){.kind = YOKE_ARG_LOCAL, .size = bytes};
}

yoke_arg yoke_rows_per_item(yoke_arg arg, size_t rows)
{
    arg.rows_per_item = rows;
    return arg;
}

yoke_arg yoke_items_per_row(yoke_arg arg, size_t items)
{
    arg.items_per_row = items;
    return arg;
}

yoke_arg yoke_halo(yoke_arg input, size_t rows)
{
    input.halo = rows;
    return input;
}

static yoke_arg by_buffer(yoke_arg arg, yk_indirection_kind kind, yoke_buffer *indices, yoke_type type)
{
    if (arg.kind == YOKE_ARG_VALUE || arg.kind == YOKE_ARG_LOCAL || arg.kind == YOKE_ARG_BUFFER)
        return arg;
    arg.indirection = (unsigned char)kind;
    arg.value = indices;
    arg.type = type;
    return arg;
}

yoke_arg yoke_rows_by_offsets(yoke_arg arg, yoke_buffer *offsets, yoke_type type)
{
    return by_buffer(arg, YK_BY_OFFSETS, offsets, type);
}

yoke_arg yoke_rows_by_index(yoke_arg arg, yoke_buffer *indices, yoke_type type)
{
    return by_buffer(arg, YK_BY_INDEX, indices, type);
}

yoke_arg yoke_whole(yoke_arg arg)
{
    arg.whole = true;
    return arg;
}
