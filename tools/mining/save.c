/* Writes a model. */
#include <iconv.h>
#include <math.h>
#include <string.h>

#include "model.h"
#include "team/basics.h"

static bool is_utf8(iconv_t converter, const char *text)
{
    char *from = (char *)text;
    for (size_t left = strlen(text), before = SIZE_MAX; left > 0;) {
        if (left == before)
            return false;
        before = left;
        char block[256];
        char *to = block;
        size_t room = sizeof block;
        iconv(converter, &from, &left, &to, &room);
    }
    return true;
}

static yoke_status check_texts(iconv_t converter, const schema *columns)
{
    static const char remedy[] = "is not UTF-8, which --save needs; save the table in UTF-8";
    for (const column *own = columns->columns; own < columns->columns + schema_values(columns); own++)
        if (own->name && !is_utf8(converter, own->name))
            return yoke_set_error(YOKE_ERROR_FILE, "the name of column %zu %s", own->place + 1, remedy);
    for (size_t i = 0; columns->classes && i < columns->classes->count; i++)
        if (!is_utf8(converter, columns->classes->names[i].word))
            return yoke_set_error(YOKE_ERROR_FILE, "the name of a class %s", remedy);
    return YOKE_OK;
}

yoke_status model_check_savable(const schema *columns, size_t numbers)
{
    if (numbers > MODEL_MAX_NUMBERS)
        return yoke_set_error(YOKE_ERROR_ARGUMENT, "the model has %zu numbers, and the limit of --save is %d",
                              numbers, MODEL_MAX_NUMBERS);
    iconv_t converter = iconv_open("UTF-8", "UTF-8");
    if ((intptr_t)converter == -1)
        return out_of_memory();
    yoke_status status = check_texts(converter, columns);
    iconv_close(converter);
    return status;
}

static void add(model_draft *draft, json_object *into, const char *key, json_object *value)
{
    if (into && value &&
        (key ? json_object_object_add(into, key, value) : json_object_array_add(into, value)) == 0)
        return;
    json_object_put(value);
    draft->lacks_memory = true;
}

static json_object *new_column(model_draft *draft, const column *own)
{
    json_object *object = json_object_new_object();
    if (own->name)
        add(draft, object, "name", json_object_new_string(own->name));
    add(draft, object, "column", json_object_new_int64((int64_t)own->place + 1));
    return object;
}

static json_object *new_classes(model_draft *draft, const classes *known)
{
    json_object *array = json_object_new_array();
    for (const class_name *name = known->names; name < known->names + known->count; name++)
        add(draft, array, NULL,
            isnan(name->number) ? json_object_new_string(name->word) : json_object_new_double(name->number));
    return array;
}

model_draft model_begin(const schema *columns)
{
    model_draft draft = {json_object_new_object(), false};
    json_object *features = json_object_new_array();
    for (size_t i = 0; i < columns->features; i++)
        add(&draft, features, NULL, new_column(&draft, &columns->columns[i]));
    model_put(&draft, "columns", json_object_new_int64((int64_t)columns->width));
    model_put(&draft, "features", features);
    if (columns->has_target)
        model_put(&draft, "target", new_column(&draft, &columns->columns[columns->features]));
    if (columns->classes)
        model_put(&draft, "classes", new_classes(&draft, columns->classes));
    return draft;
}

void model_put(model_draft *draft, const char *key, json_object *value)
{
    add(draft, draft->body, key, value);
}

static json_object *new_vector(model_draft *draft, const double *values, size_t count)
{
    json_object *array = json_object_new_array_ext((int)count);
    for (size_t i = 0; i < count; i++)
        add(draft, array, NULL, json_object_new_double(values[i]));
    return array;
}

void model_put_vector(model_draft *draft, const char *key, const double *values, size_t count)
{
    model_put(draft, key, new_vector(draft, values, count));
}

void model_put_matrix(model_draft *draft, const char *key, const double *values, size_t rows, size_t columns)
{
    json_object *array = json_object_new_array();
    for (size_t i = 0; i < rows; i++)
        add(draft, array, NULL, new_vector(draft, values + i * columns, columns));
    model_put(draft, key, array);
}

/* Each key gets a line, so that `head` shows what the file is and which columns it needs. */
static yoke_status print(const model_draft *draft, const char *program, FILE *stream)
{
    if (draft->lacks_memory)
        return out_of_memory();
    fprintf(stream, "{\"format\": \"%s\", \"version\": %d, \"crc32\": %u, \"model\": {", program,
            MODEL_VERSION, (unsigned)model_checksum(draft->body));
    const char *separator = "";
    json_object_iter member;
    json_object_object_foreachC(draft->body, member)
    {
        const char *text = json_object_to_json_string_ext(member.val, JSON_C_TO_STRING_NOSLASHESCAPE);
        if (!text)
            return out_of_memory();
        fprintf(stream, "%s\n  \"%s\": %s", separator, member.key, text);
        separator = ",";
    }
    fputs("\n}}\n", stream);
    return YOKE_OK;
}

yoke_status model_save(model_draft *draft, const char *program, outputs *set, const char *path)
{
    FILE *stream = NULL;
    yoke_status status = outputs_open(set, path, &stream);
    if (!status && stream)
        status = print(draft, program, stream);
    json_object_put(draft->body);
    draft->body = NULL;
    return status;
}
