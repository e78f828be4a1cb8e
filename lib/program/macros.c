/* Finding the names that a source's #if lines depend on, directly or through its macros. */
#include "program/macros.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include <json.h>

#include "program/lines.h"
#include "program/source.h"

enum {
    MOST_PASSES = 32,
    MOST_NAMES = 1024
};

/* Two maps from names to numbers of lines. */
typedef struct scan {
    json_object *tested;  /* first */
    json_object *defined; /* first, outside any #if: from there on, the driver's value does not count */
    bool changed, pastes, failed;
} scan;

static bool starts_with(const char *word, const char *start)
{
    return strncmp(word, start, strlen(start)) == 0;
}

/* The next identifier, which is cut to fit; false at the end. Numbers are passed over. */
static bool next_word(const char **at, yk_name *word)
{
    while (**at && (!yk_word_length(*at) || isdigit((unsigned char)**at)))
        *at += yk_word_length(*at) ? yk_word_length(*at) : 1;
    size_t length = yk_word_length(*at);
    snprintf(word->text, sizeof word->text, "%.*s", (int)(length < YK_NAME_SIZE ? length : YK_NAME_SIZE),
             *at);
    *at += length;
    return length > 0;
}

static int64_t line_of(json_object *map, const char *name)
{
    json_object *line = json_object_object_get(map, name);
    return line ? json_object_get_int64(line) : INT64_MAX;
}

static void note(scan *state, json_object *map, const char *name, int64_t line)
{
    if (line >= line_of(map, name))
        return;
    json_object *number = json_object_new_int64(line);
    if (number && json_object_object_add(map, name, number) == 0) {
        state->changed = true;
        return;
    }
    json_object_put(number);
    state->failed = true;
}

static void note_tested(scan *state, const char *words, int64_t line)
{
    yk_name word;
    state->pastes |= (yk_mentions(words) & YK_MENTIONS_PASTING) != 0;
    while (next_word(&words, &word))
        note(state, state->tested, word.text, line);
}

/* Plain code may compute with a number such as __OPENCL_VERSION__. */
static void note_compiler_numbers(scan *state, const char *words, int64_t line)
{
    yk_name word;
    while (next_word(&words, &word))
        if ((starts_with(word.text, "__") && isupper((unsigned char)word.text[2])) ||
            starts_with(word.text, "__clang") || starts_with(word.text, "__has_") ||
            starts_with(word.text, "FP_ILOGB"))
            note(state, state->tested, word.text, line);
}

static void note_definition(scan *state, const char *definition, int64_t line, bool is_certain)
{
    yk_name name;
    if (!next_word(&definition, &name))
        return;
    if (is_certain)
        note(state, state->defined, name.text, line);
    if (line_of(state->tested, name.text) < INT64_MAX)
        note_tested(state, definition, line_of(state->tested, name.text));
}

static void scan_once(scan *state, const char *text)
{
    yk_lines lines = yk_lines_of(text);
    int64_t depth = 0;
    for (int64_t line = 0; yk_lines_next(&lines); line++) {
        const char *words = yk_text_string(&lines.clean);
        const char *definition = yk_lines_directive(&lines, "define");
        bool opens = yk_lines_directive(&lines, "if");
        yk_name directive;
        note_compiler_numbers(state, words, line);
        if ((opens || yk_lines_directive(&lines, "elif")) && next_word(&words, &directive))
            note_tested(state, words, line);
        else if (definition)
            note_definition(state, definition, line, depth == 0);
        depth += opens - (yk_lines_directive(&lines, "endif") != NULL);
    }
    state->failed |= lines.clean.failed;
    free(lines.clean.bytes);
}

/* No driver defines Yoke's names, and the others are the preprocessor's own. */
static bool is_same_everywhere(const char *name)
{
    return strncasecmp(name, "yoke_", strlen("yoke_")) == 0 || strncasecmp(name, "yk_", strlen("yk_")) == 0 ||
           yk_list_has("defined __FILE__ __LINE__ __COUNTER__ __VA_ARGS__ __VA_OPT__ __DATE__ __TIME__",
                       name);
}

static yoke_status list_names(const scan *state, yk_text *names)
{
    size_t count = 0;
    if (state->pastes)
        return yk_fail(YOKE_ERROR_BUILD, "an #if depends on names that are pasted together");
    struct json_object_iterator end = json_object_iter_end(state->tested);
    for (struct json_object_iterator it = json_object_iter_begin(state->tested);
         !json_object_iter_equal(&it, &end); json_object_iter_next(&it)) {
        const char *name = json_object_iter_peek_name(&it);
        if (is_same_everywhere(name) || line_of(state->defined, name) < line_of(state->tested, name))
            continue;
        if (starts_with(name, "__has_") || starts_with(name, "__is_"))
            return yk_fail(YOKE_ERROR_BUILD, "the source asks its compiler by %s", name);
        yk_text_format(names, "%s\n", name);
        count++;
    }
    if (state->changed || count > MOST_NAMES)
        return yk_fail(YOKE_ERROR_BUILD, "the source's #if lines depend on too many macros");
    return names->failed ? yk_fail_memory() : YOKE_OK;
}

yoke_status yk_find_tested_macros(const char *text, yk_text *names)
{
    scan state = {.tested = json_object_new_object(), .defined = json_object_new_object(), .changed = true};
    state.failed = !state.tested || !state.defined;
    for (int pass = 0; pass < MOST_PASSES && state.changed && !state.failed; pass++) {
        state.changed = false;
        scan_once(&state, text);
    }
    yoke_status status = state.failed ? yk_fail_memory() : list_names(&state, names);
    json_object_put(state.tested);
    json_object_put(state.defined);
    return status;
}
