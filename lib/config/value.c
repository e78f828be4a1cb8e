#include "config/value.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"

static yk_member member_at(struct lh_entry *entry)
{
    return entry ? (yk_member){lh_entry_k(entry), lh_entry_v(entry), entry} : (yk_member){0};
}

yk_member yk_first_member(json_object *object)
{
    bool has_members = json_object_is_type(object, json_type_object);
    return member_at(has_members ? json_object_get_object(object)->head : NULL);
}

yk_member yk_next_member(yk_member member)
{
    return member_at(member.entry->next);
}

yk_member yk_find_key(json_object *object, const char *key)
{
    yk_member found = {0};
    YK_EACH_MEMBER (member, object)
        if (yk_same_word(member.key, key))
            found = member;
    return found;
}

yk_member yk_find_match(json_object *object, const char *name, const char *having)
{
    yk_member best = {0};
    size_t best_score = 0;
    YK_EACH_MEMBER (member, object) {
        size_t score = yk_match(member.key, name);
        if (score > best_score && (!having || yk_find_key(member.value, having).key)) {
            best = member;
            best_score = score;
        }
    }
    return best;
}

size_t yk_item_count(json_object *value)
{
    return json_object_is_type(value, json_type_array) ? json_object_array_length(value) : 1;
}

json_object *yk_item(json_object *value, size_t index)
{
    return json_object_is_type(value, json_type_array) ? json_object_array_get_idx(value, index) : value;
}

char *yk_value_to_json(json_object *value, int flags)
{
    json_object *copy = NULL; /* json-c keeps the text inside the value */
    if (value && json_object_deep_copy(value, &copy, NULL) != 0)
        return NULL;
    const char *lent = json_object_to_json_string_ext(copy, flags | JSON_C_TO_STRING_NOSLASHESCAPE);
    char *text = lent ? strdup(lent) : NULL;
    json_object_put(copy);
    return text;
}

yoke_status yk_fail_expected(const char *what, json_object *value)
{
    char *text = yk_value_to_json(value, JSON_C_TO_STRING_PLAIN);
    yk_error_set("expected %s, got %.80s", what, text ? text : "something else");
    free(text);
    return YOKE_ERROR_CONFIG;
}

/* NULL unless it is a string without a NUL in it. */
static const char *string_of(json_object *value)
{
    if (!json_object_is_type(value, json_type_string))
        return NULL;
    const char *text = json_object_get_string(value);
    return strlen(text) == (size_t)json_object_get_string_len(value) ? text : NULL;
}

static bool number_of(json_object *value, double *out)
{
    if (string_of(value))
        return yk_parse_double(string_of(value), out);
    *out = json_object_get_double(value);
    return json_object_is_type(value, json_type_int) ||
           (json_object_is_type(value, json_type_double) && isfinite(*out));
}

static bool integer_of(json_object *value, int64_t *out)
{
    if (json_object_is_type(value, json_type_int)) {
        *out = json_object_get_int64(value); /* json-c clamps what does not fit */
        return *out != INT64_MIN && json_object_get_uint64(value) <= INT64_MAX;
    }
    double number = 0;
    if (!number_of(value, &number) || number != floor(number) || fabs(number) >= 0x1p53)
        return false;
    *out = (int64_t)number;
    return true;
}

yoke_status yk_read_bool(json_object *value, bool *out)
{
    int64_t number = 0;
    if (json_object_is_type(value, json_type_boolean))
        *out = json_object_get_boolean(value);
    else if (integer_of(value, &number) && (number == 0 || number == 1))
        *out = number == 1;
    else if (!string_of(value) || !yk_parse_bool(string_of(value), out))
        return yk_fail_expected("true or false", value);
    return YOKE_OK;
}

yoke_status yk_read_int(json_object *value, int64_t *out)
{
    int64_t number = 0;
    if (!integer_of(value, &number))
        return yk_fail_expected("a whole number", value);
    *out = number;
    return YOKE_OK;
}

yoke_status yk_read_double(json_object *value, double *out)
{
    double number = 0;
    if (!number_of(value, &number))
        return yk_fail_expected("a number", value);
    *out = number;
    return YOKE_OK;
}

yoke_status yk_read_string(json_object *value, const char **out)
{
    if (!string_of(value))
        return yk_fail_expected("text in quotes", value);
    *out = string_of(value);
    return YOKE_OK;
}

yoke_status yk_read_count(json_object *value, uint64_t *out)
{
    int64_t number = 0;
    if (!integer_of(value, &number) || number < 0)
        return yk_fail_expected("a whole number from 0 up", value);
    *out = (uint64_t)number;
    return YOKE_OK;
}

yoke_status yk_read_bytes(json_object *value, uint64_t *out)
{
    int64_t number = 0;
    if (integer_of(value, &number) && number >= 0)
        *out = (uint64_t)number;
    else if (!string_of(value) || !yk_parse_bytes(string_of(value), out))
        return yk_fail_expected("a number of bytes, or a size such as \"512 MiB\"", value);
    return YOKE_OK;
}

yoke_status yk_expect_object(json_object *value)
{
    if (json_object_is_type(value, json_type_object) || yk_item_count(value) == 0)
        return YOKE_OK;
    return yk_fail_expected("a section in { }", value);
}

yoke_status yk_under_key(yoke_status status, const char *key)
{
    return status == YOKE_ERROR_CONFIG ? yk_fail_within(status, "%s", yk_trim(key).text) : status;
}
