#include "npy.h"

#include <ctype.h>
#include <endian.h>
#include <math.h>
#include <string.h>

#include "team/basics.h"

enum {
    MAX_HEADER_BYTES = 4096
};

static yoke_status fail_as_damaged(void)
{
    return yoke_set_error(YOKE_ERROR_FILE, "the header of this .npy file is damaged");
}

/* The header is a Python dictionary. This is the text of a key's value; "" if it has none. */
static const char *value_of(const char *header, const char *key)
{
    const char *at = strstr(header, key);
    if (!at)
        return "";
    at += strlen(key);
    return at + strspn(at, "'\": ");
}

static yoke_status take_type(const char *type, array_form *out)
{
    static const char *const known[] = {"f8", "f4", "i8", "i4", "i2", "i1", "u8", "u4", "u2", "u1", "b1"};
    for (size_t i = 0; i < LENGTH(known) && *type && strchr("<>|", *type); i++) {
        if (strncmp(type + 1, known[i], 2) != 0 || isdigit((unsigned char)type[3]))
            continue;
        out->is_big_endian = type[0] == '>';
        out->kind = type[1];
        out->size = (size_t)(type[2] - '0');
        return YOKE_OK;
    }
    return yoke_set_error(YOKE_ERROR_FILE,
                          "the array holds %.*s, not plain numbers; save it after astype(float)",
                          (int)smaller(strcspn(type, "'\"\n"), 20), type);
}

static yoke_status take_shape(const char *text, size_t sizes[2])
{
    if (*text++ != '(')
        return fail_as_damaged();
    size_t dimensions = 0;
    for (; isdigit((unsigned char)*text); dimensions++) {
        char *end = NULL;
        sizes[dimensions % 2] = strtoul(text, &end, 10);
        text = end + strspn(end, "L, ");
    }
    if (*text != ')')
        return fail_as_damaged();
    if (dimensions < 1 || dimensions > 2)
        return yoke_set_error(YOKE_ERROR_FILE, "the array has %zu dimensions; reshape it to rows and columns",
                              dimensions);
    if (sizes[0] == 0 || sizes[1] == 0)
        return yoke_set_error(YOKE_ERROR_FILE, "the array is empty");
    return YOKE_OK;
}

/* After the magic come the version and the header's length, in two bytes for version 1 and else in four. */
static yoke_status read_header(const source *from, const unsigned char *top, char *header, size_t *end)
{
    if (top[6] < 1 || top[6] > 3)
        return yoke_set_error(YOKE_ERROR_FILE, "version %d of the .npy format is not supported", top[6]);
    size_t start = top[6] == 1 ? 10 : 12;
    size_t length = 0;
    for (size_t i = start; i > 8; i--)
        length = length << 8 | top[i - 1];
    *end = start + length;
    if (*end > from->size)
        return fail_as_damaged();
    return source_read(from, start, smaller(length, MAX_HEADER_BYTES), header);
}

static yoke_status profile_columns(layout *shape, const source *from)
{
    size_t rows = smaller(shape->end, smaller(SAMPLE_ROWS, 4 + MAX_COLUMNS / shape->width));
    size_t count = rows * shape->width;
    double *values = NULL;
    TRY(doubles_create(2, count, &values));
    yoke_status status = npy_read(shape, from, 0, rows, values, values + count);
    for (size_t i = 0; i < count && !status; i++) {
        profile *column = &shape->columns[i % shape->width];
        column->filled++;
        if (isfinite(values[i]))
            profile_add_number(column, values[i]);
    }
    free(values);
    return status;
}

yoke_status npy_find(layout *shape, const source *from, bool *found)
{
    unsigned char top[12] = "";
    TRY(source_read(from, 0, smaller(sizeof top, from->size), top));
    *found = memcmp(top, "\x93NUMPY", 6) == 0;
    if (!*found)
        return YOKE_OK;
    char header[MAX_HEADER_BYTES + 1] = "";
    array_form *array = &shape->array;
    size_t sizes[2] = {1, 1};
    TRY(read_header(from, top, header, &array->offset));
    TRY(take_shape(value_of(header, "shape"), sizes));
    TRY(take_type(value_of(header, "descr"), array));
    const char *order = value_of(header, "fortran_order");
    array->is_by_columns = strncmp(order, "True", 4) == 0;
    if (!array->is_by_columns && strncmp(order, "False", 5) != 0)
        return fail_as_damaged();
    size_t held = from->size - array->offset;
    if ((double)sizes[0] * (double)sizes[1] * (double)array->size != (double)held)
        return yoke_set_error(YOKE_ERROR_FILE,
                              "the header promises %zu x %zu numbers of %zu bytes, but %zu bytes follow",
                              sizes[0], sizes[1], array->size, held);
    TRY(layout_create_columns(shape, sizes[1]));
    shape->end = sizes[0];
    return profile_columns(shape, from);
}

static void reverse_bytes(unsigned char *numbers, size_t size, size_t count)
{
    for (unsigned char *number = numbers; number < numbers + count * size; number += size)
        for (size_t i = 0; i < size / 2; i++) {
            unsigned char byte = number[i];
            number[i] = number[size - 1 - i];
            number[size - 1 - i] = byte;
        }
}

#define WIDEN(letter, type)                                                                                  \
    if (array->size == sizeof(type) && kind == (letter))                                                     \
        for (size_t i = 0; i < count; i++)                                                                   \
            to[i * step] = (double)((const type *)scratch)[i];

/* Reads `count` numbers that follow each other in the file, to every `step`th place of `to`. */
static yoke_status read_run(const array_form *array, const source *from, size_t first, size_t count,
                            double *to, size_t step, void *scratch)
{
    TRY(source_read(from, array->offset + first * array->size, count * array->size, scratch));
    if (array->is_big_endian != (BYTE_ORDER == BIG_ENDIAN))
        reverse_bytes(scratch, array->size, count);
    int kind = array->kind == 'b' ? 'u' : array->kind;
    WIDEN('f', double)
    WIDEN('f', float)
    WIDEN('i', int64_t)
    WIDEN('i', int32_t)
    WIDEN('i', int16_t)
    WIDEN('i', int8_t)
    WIDEN('u', uint64_t)
    WIDEN('u', uint32_t)
    WIDEN('u', uint16_t)
    WIDEN('u', uint8_t)
    return YOKE_OK;
}

yoke_status npy_read(const layout *shape, const source *from, size_t first, size_t count, double *to,
                     void *scratch)
{
    if (!shape->array.is_by_columns)
        return read_run(&shape->array, from, first * shape->width, count * shape->width, to, 1, scratch);
    for (size_t j = 0; j < shape->width; j++)
        TRY(read_run(&shape->array, from, j * shape->end + first, count, to + j, shape->width, scratch));
    return YOKE_OK;
}
