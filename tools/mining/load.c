/* Reads a model, and trusts nothing in it. */
#include <endian.h>
#include <errno.h>
#include <math.h>
#include <string.h>
#include <zlib.h>

#include "model.h"
#include "team/basics.h"

static const size_t max_bytes = (size_t)1 << 30;

static uLong add_text(uLong sum, const char *text)
{
    return crc32_z(sum, (const Bytef *)text, strlen(text) + 1);
}

static bool is_number(json_object *value)
{
    return json_object_is_type(value, json_type_double) || json_object_is_type(value, json_type_int);
}

/* It covers the values, not their spelling, so a model may be indented anew. */
static uLong add_value(uLong sum, json_object *value)
{
    if (json_object_is_type(value, json_type_object)) {
        json_object_iter member;
        json_object_object_foreachC(value, member) sum = add_value(add_text(sum, member.key), member.val);
    } else if (json_object_is_type(value, json_type_array)) {
        for (size_t i = 0; i < json_object_array_length(value); i++)
            sum = add_value(sum, json_object_array_get_idx(value, i));
    } else if (is_number(value)) {
        double number = json_object_get_double(value) + 0.0; /* -0 becomes 0 */
        uint64_t bits = 0;
        memcpy(&bits, &number, sizeof bits);
        bits = htole64(bits);
        sum = crc32_z(sum, (const Bytef *)&bits, sizeof bits);
    } else {
        sum = add_text(sum, value ? json_object_get_string(value) : "null");
    }
    return sum;
}

uint32_t model_checksum(json_object *body)
{
    return (uint32_t)add_value(0, body);
}

yoke_status model_refuse(const char *key)
{
    return yoke_set_error(YOKE_ERROR_FILE, "the model is damaged: \"%s\" is absent or wrong", key);
}

/* NULL if there is none, whatever `object` is. */
static json_object *member_of(json_object *object, const char *key)
{
    return json_object_object_get(object, key);
}

static size_t length_of(json_object *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

size_t model_length(json_object *body, const char *key)
{
    return length_of(member_of(body, key));
}

yoke_status model_get_count(json_object *body, const char *key, size_t least, size_t most, size_t *out)
{
    json_object *value = member_of(body, key);
    double number = is_number(value) ? json_object_get_double(value) : NAN;
    if (!(number >= (double)least && number <= (double)most && number == floor(number)))
        return model_refuse(key);
    *out = (size_t)number;
    return YOKE_OK;
}

yoke_status model_get_flag(json_object *body, const char *key, bool *out)
{
    if (!json_object_is_type(member_of(body, key), json_type_boolean))
        return model_refuse(key);
    *out = json_object_get_boolean(member_of(body, key));
    return YOKE_OK;
}

/* json-c clamps whole numbers to 64 bits, so one at the limit may have been any. */
static bool get_number(json_object *value, double *out)
{
    *out = json_object_get_double(value);
    if (json_object_is_type(value, json_type_int))
        return fabs(*out) < 0x1p63;
    return is_number(value) && isfinite(*out);
}

static yoke_status copy_numbers(json_object *array, const char *key, double *to)
{
    for (size_t i = 0; i < length_of(array); i++)
        if (!get_number(json_object_array_get_idx(array, i), &to[i]))
            return model_refuse(key);
    return YOKE_OK;
}

yoke_status model_get_vector(json_object *body, const char *key, size_t count, double **out)
{
    if (model_length(body, key) != count)
        return model_refuse(key);
    TRY(doubles_create(1, count, out));
    return copy_numbers(member_of(body, key), key, *out);
}

yoke_status model_get_matrix(json_object *body, const char *key, size_t rows, size_t columns, double **out)
{
    json_object *array = member_of(body, key);
    if (rows == 0 || length_of(array) != rows)
        return model_refuse(key);
    for (size_t i = 0; i < rows; i++)
        if (length_of(json_object_array_get_idx(array, i)) != columns)
            return model_refuse(key);
    TRY(doubles_create(rows, columns, out));
    for (size_t i = 0; i < rows; i++)
        TRY(copy_numbers(json_object_array_get_idx(array, i), key, *out + i * columns));
    return YOKE_OK;
}

static yoke_status read_column(json_object *object, size_t width, column *out)
{
    TRY(model_get_count(object, "column", 1, width, &out->place));
    out->place--;
    json_object *name = member_of(object, "name");
    if (!name)
        return YOKE_OK;
    if (!json_object_is_type(name, json_type_string))
        return model_refuse("name");
    out->name = strdup(json_object_get_string(name));
    return out->name ? YOKE_OK : out_of_memory();
}

static yoke_status read_classes(json_object *array, schema *out)
{
    if (length_of(array) < 2 || !out->has_target)
        return model_refuse("classes");
    out->classes = calloc(1, sizeof *out->classes);
    if (!out->classes)
        return out_of_memory();
    for (size_t i = 0, index = 0; i < length_of(array); i++) {
        json_object *name = json_object_array_get_idx(array, i);
        bool is_word = json_object_is_type(name, json_type_string);
        double number = NAN;
        if ((!is_word && !get_number(name, &number)) ||
            classes_add(out->classes, number, is_word ? json_object_get_string(name) : "", &index) ||
            index != i)
            return model_refuse("classes");
    }
    return YOKE_OK;
}

static yoke_status read_schema(json_object *body, schema *out)
{
    TRY(model_get_count(body, "columns", 1, MAX_COLUMNS, &out->width));
    json_object *features = member_of(body, "features");
    json_object *target = member_of(body, "target");
    if (length_of(features) == 0 || length_of(features) + (target != NULL) > out->width)
        return model_refuse("features");
    out->columns = calloc(length_of(features) + 1, sizeof *out->columns);
    if (!out->columns)
        return out_of_memory();
    out->features = length_of(features);
    out->has_target = target != NULL;
    for (size_t i = 0; i < schema_values(out); i++)
        TRY(read_column(i < out->features ? json_object_array_get_idx(features, i) : target, out->width,
                        &out->columns[i]));
    return member_of(body, "classes") ? read_classes(member_of(body, "classes"), out) : YOKE_OK;
}

static yoke_status check_envelope(json_object *root, const char *program)
{
    json_object *format = member_of(root, "format");
    const char *maker = json_object_is_type(format, json_type_string) ? json_object_get_string(format) : "";
    if (strncmp(maker, "yoke-", strlen("yoke-")) != 0)
        return yoke_set_error(YOKE_ERROR_FILE, "this is no model that --save wrote");
    if (strcmp(maker, program) != 0)
        return yoke_set_error(YOKE_ERROR_FILE, "this is a model of %.40s, not of %s", maker, program);
    size_t number = 0;
    TRY(model_get_count(root, "version", 1, UINT32_MAX, &number));
    if (number > MODEL_VERSION)
        return yoke_set_error(YOKE_ERROR_FILE,
                              "the model has version %zu, and this %s reads up to %d; use a newer one",
                              number, program, MODEL_VERSION);
    if (!json_object_is_type(member_of(root, "model"), json_type_object))
        return model_refuse("model");
    if (!member_of(root, "crc32"))
        return YOKE_OK;
    TRY(model_get_count(root, "crc32", 0, UINT32_MAX, &number));
    if (number != model_checksum(member_of(root, "model")))
        return yoke_set_error(YOKE_ERROR_FILE,
                              "the model is damaged: its checksum does not match (after an edit "
                              "of your own, remove \"crc32\")");
    return YOKE_OK;
}

static yoke_status fail_to_parse(size_t position, const char *cause)
{
    return yoke_set_error(YOKE_ERROR_FILE, "the model is damaged, or is none: %s at byte %zu", cause,
                          position);
}

static yoke_status parse(FILE *file, json_tokener *parser, json_object **root)
{
    char block[1 << 16];
    size_t position = 0;
    for (size_t count; (count = fread(block, 1, sizeof block - 1, file)) > 0; position += count) {
        if (position > max_bytes)
            return yoke_set_error(YOKE_ERROR_FILE, "the model is larger than the limit of 1 GiB");
        size_t used = 0;
        if (!*root) {
            *root = json_tokener_parse_ex(parser, block, (int)count);
            enum json_tokener_error code = json_tokener_get_error(parser);
            used = json_tokener_get_parse_end(parser);
            if (!*root && code != json_tokener_continue)
                return fail_to_parse(position + used, json_tokener_error_desc(code));
        }
        block[count] = '\0';
        if (*root && used + strspn(block + used, " \t\r\n") < count)
            return fail_to_parse(position + used, "more follows its end");
    }
    if (ferror(file))
        return yoke_set_error(YOKE_ERROR_FILE, "%s", strerror(errno));
    return *root ? YOKE_OK : fail_to_parse(position, "it is cut short");
}

yoke_status model_load(const char *path, const char *program, schema *columns, model_reader *read,
                       void *context)
{
    *columns = (schema){0};
    FILE *file = fopen(path, "re");
    if (!file)
        return yoke_set_error(YOKE_ERROR_FILE, "%s: %s", path, strerror(errno));
    json_object *root = NULL;
    json_tokener *parser = json_tokener_new();
    yoke_status status = parser ? parse(file, parser, &root) : out_of_memory();
    if (!status)
        status = check_envelope(root, program);
    if (!status)
        status = read_schema(member_of(root, "model"), columns);
    if (!status)
        status = read(member_of(root, "model"), context);
    json_object_put(root);
    if (parser)
        json_tokener_free(parser);
    fclose(file);
    return status ? yoke_set_error(status, "%s: %s", path, yoke_last_error()) : YOKE_OK;
}
