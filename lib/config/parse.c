/* Text to a JSON tree, with errors that say where and what to do. */
#include <stdlib.h>
#include <string.h>

#include <json.h>
#include <json_visit.h>

#include "base/error.h"
#include "config/config.h"

static yoke_status fail_at(const char *text, const char *place, const char *origin)
{
    size_t line = 1, column = 1;
    for (; text < place; text++) {
        bool continues_character = ((unsigned char)*text & 0xc0) == 0x80;
        line += *text == '\n';
        column = *text == '\n' ? 1 : column + !continues_character;
    }
    return yk_fail_within(YOKE_ERROR_CONFIG, "%s, line %zu, column %zu", origin, line, column);
}

static bool is_letter(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

static bool is_in_word(char c)
{
    return is_letter(c) || (c >= '0' && c <= '9') || c == '-' || c == '.';
}

static const char *advice(enum json_tokener_error error)
{
    switch (error) {
    case json_tokener_error_parse_eof:
        return "the text ends early; a bracket, quote or comment is not closed";
    case json_tokener_error_parse_object_value_sep:
        return "expected a comma or }";
    case json_tokener_error_parse_array:
        return "expected a comma or ]";
    case json_tokener_error_parse_object_key_name:
        return "expected a key in straight quotes, or }";
    case json_tokener_error_parse_object_key_sep:
        return "expected a colon after the key";
    case json_tokener_error_parse_string:
        return "a bad escape; write a backslash as \\\\";
    default:
        return json_tokener_error_desc(error);
    }
}

/* Whether json-c gives this error for a word without quotes. */
static bool may_be_bare_word(enum json_tokener_error error)
{
    return error == json_tokener_error_parse_unexpected || error == json_tokener_error_parse_null ||
           error == json_tokener_error_parse_boolean || error == json_tokener_error_parse_number ||
           error == json_tokener_error_parse_object_key_name ||
           error == json_tokener_error_parse_object_value_sep || error == json_tokener_error_parse_array;
}

static yoke_status fail_syntax(const char *text, const char *place, enum json_tokener_error error,
                               const char *origin)
{
    const char *start = place, *end = place;
    while (start > text && is_in_word(start[-1]))
        start--;
    while (is_in_word(*end))
        end++;
    int length = end - start < 64 ? (int)(end - start) : 64;
    if (error == json_tokener_error_depth) {
        yk_error_set("nested more than %d deep", YK_CONFIG_MAX_DEPTH);
    } else if (*place == '#') {
        yk_error_set("a comment starts with //, not #");
    } else if (text + strcspn(text, "{[") >= place) {
        yk_error_set("expected JSON, which starts with {; put // before a title");
    } else if (may_be_bare_word(error) && (is_letter(*start) || is_letter(*place))) {
        yk_error_set("unexpected word: quote %.*s as \"%.*s\"", length, start, length, start);
        place = start;
    } else if (error == json_tokener_error_parse_unexpected && (unsigned char)*place >= 0x80) {
        yk_error_set("unexpected character outside ASCII; use straight quotes and plain blanks");
    } else if (error == json_tokener_error_parse_unexpected) {
        yk_error_set("expected a value, not %c", *place);
    } else {
        yk_error_set("%s", advice(error));
    }
    return fail_at(text, place, origin);
}

/* json-c prints a real number as it was spelt. That must not be 03.5, which is no JSON, or the 3 of "3e". */
static int respell(json_object *value, int flags, json_object *parent, const char *key, size_t *index,
                   void *context)
{
    (void)flags, (void)parent, (void)key, (void)index, (void)context;
    const char *digits =
        json_object_is_type(value, json_type_double) ? json_object_get_userdata(value) : NULL;
    if (!digits)
        return JSON_C_VISIT_RETURN_CONTINUE;
    digits += *digits == '-';
    if (!strpbrk(digits, ".eE") || (digits[0] == '0' && strspn(digits, "0123456789") > 1))
        json_object_set_double(value, json_object_get_double(value));
    return JSON_C_VISIT_RETURN_CONTINUE;
}

/* `text` ends with its only NUL. */
static yoke_status parse_terminated(const char *text, size_t size, const char *origin, json_object **out)
{
    json_tokener *tokener = json_tokener_new_ex(YK_CONFIG_MAX_DEPTH + 1);
    if (!tokener)
        return yk_fail_memory();
    json_object *root = json_tokener_parse_ex(tokener, text, (int)size + 1);
    enum json_tokener_error error = json_tokener_get_error(tokener);
    size_t end = json_tokener_get_parse_end(tokener);
    json_tokener_free(tokener);
    if (error == json_tokener_success && end >= size) {
        json_c_visit(root, 0, respell, NULL);
        *out = root;
        return YOKE_OK;
    }
    json_object_put(root);
    if (end >= size)
        return fail_syntax(text, text + size, json_tokener_error_parse_eof, origin);
    if (error != json_tokener_success)
        return fail_syntax(text, text + end, error, origin);
    yk_error_set("more text after the end; is there a } too many?");
    return fail_at(text, text + end, origin);
}

yoke_status yk_json_parse(const char *text, size_t size, const char *origin, json_object **out)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (size > YK_CONFIG_MAX_BYTES)
        return yk_fail(YOKE_ERROR_CONFIG, "%s: larger than the limit of %d MiB", origin,
                       YK_CONFIG_MAX_BYTES >> 20);
    if (memchr(text, '\0', size))
        return yk_fail(YOKE_ERROR_CONFIG, "%s: holds NUL bytes, as UTF-16 does; save it as UTF-8", origin);
    size_t skipped = size >= 3 && memcmp(text, byte_order_mark, 3) == 0 ? 3 : 0;
    char *terminated = strndup(text + skipped, size - skipped);
    if (!terminated)
        return yk_fail_memory();
    yoke_status status = terminated[strspn(terminated, " \t\r\n")]
                             ? parse_terminated(terminated, size - skipped, origin, out)
                             : yk_fail(YOKE_ERROR_CONFIG, "%s: is empty; {} selects all devices", origin);
    free(terminated);
    return status;
}
