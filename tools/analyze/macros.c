/* The names that a source's directives depend on, directly or through its macros. A driver may define any of
 * them, and clang others. */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "survey.h"

enum {
    MOST_PASSES = 32,
    MOST_NAMES = 1024
};

/* Two maps from names to places, which count tokens through all files. */
typedef struct scan {
    json_object *tested;  /* first */
    json_object *defined; /* first, outside any #if: from there on, the driver's value does not count */
    int64_t place;
    bool changed, pastes;
} scan;

static int64_t place_of(json_object *map, const char *name)
{
    json_object *place = json_object_object_get(map, name);
    return place ? json_object_get_int64(place) : INT64_MAX;
}

static void note(scan *state, json_object *map, const char *name, int64_t place)
{
    if (place >= place_of(map, name))
        return;
    put(map, name, json_object_new_int64(place));
    state->changed = true;
}

static void note_rest_of_line(scan *state, const token *last, int64_t place)
{
    for (const token *word = last + 1; word->directive == last->directive; word++) {
        state->pastes |= is_listed("## %:%: ?\?=?\?=", word->text);
        if (word->is_word)
            note(state, state->tested, word->text, place);
    }
}

/* Plain code may compute with a number such as __OPENCL_VERSION__. */
static bool is_compilers_number(const char *word)
{
    return (starts_with(word, "__") && isupper((unsigned char)word[2])) || starts_with(word, "__clang") ||
           starts_with(word, "__has_") || starts_with(word, "FP_ILOGB");
}

static void note_definition(scan *state, const token *name, bool is_certain)
{
    if (is_certain)
        note(state, state->defined, name->text, state->place);
    if (place_of(state->tested, name->text) < INT64_MAX)
        note_rest_of_line(state, name, place_of(state->tested, name->text));
}

static void scan_file(scan *state, const source_file *file, bool is_ordered)
{
    int depth = 0;
    EACH_TOKEN (word, file) {
        state->place++;
        if (word->is_word && is_compilers_number(word->text))
            note(state, state->tested, word->text, state->place);
        if (starts_directive(word, "if ifdef ifndef elif elifdef elifndef") ||
            (starts_directive(word, "include include_next import") && word[2].is_word))
            note_rest_of_line(state, word + 1, state->place);
        else if (starts_directive(word, "define") && word[2].directive == word)
            note_definition(state, word + 2, is_ordered && depth == 0);
        depth += starts_directive(word, "if ifdef ifndef") - starts_directive(word, "endif");
    }
}

/* No driver defines Yoke's names, and the others are the preprocessor's own. */
static bool is_same_everywhere(const char *name)
{
    return strncasecmp(name, "yoke_", strlen("yoke_")) == 0 || strncasecmp(name, "yk_", strlen("yk_")) == 0 ||
           is_listed("defined __FILE__ __LINE__ __COUNTER__ __VA_ARGS__ __VA_OPT__ __DATE__ __TIME__ "
                     "__FUNCTION__ __PRETTY_FUNCTION__",
                     name);
}

/* The request has an #undef line for each name that it knows, and after that any #define. */
static const char *known_lines(const request *asked, const char *name)
{
    const char *undefinition = formatted("#undef %s\n", name);
    const char *start = strstr(asked->known_macros, undefinition);
    if (!start)
        return NULL;
    const char *end = start + strlen(undefinition);
    /* A macro that takes arguments shows as its own name, and PoCL renames the built-in functions. Clang's
     * own meaning of such a name is the right one. */
    if (starts_with(end, formatted("#define %s %s\n", name, name)) ||
        starts_with(end, formatted("#define %s _cl_%s\n", name, name)))
        return formatted("#ifndef %s\n#define %s %s\n#endif\n", name, name, name);
    if (starts_with(end, "#define"))
        end += strcspn(end, "\n");
    return formatted("%.*s\n", (int)(end - start), start);
}

bool driver_defines(const request *asked, const char *name)
{
    const char *lines = known_lines(asked, name);
    return lines && strstr(lines, "#define");
}

static void take_name(const request *asked, const char *name, tested_macros *out)
{
    const char *lines = known_lines(asked, name);
    if (starts_with(name, "__has_") || starts_with(name, "__is_"))
        out->doubt = formatted("the source asks its compiler by %s", name);
    else if (lines)
        out->known = formatted("%s%s", out->known, lines);
    else
        out->unknown = formatted("%s%s\n", out->unknown, name);
}

tested_macros find_tested_macros(const request *asked, source_file *const *files, size_t count,
                                 size_t ordered)
{
    scan state = {.tested = json_object_new_object(), .defined = json_object_new_object(), .changed = true};
    for (int pass = 0; pass < MOST_PASSES && state.changed; pass++) {
        state.changed = false;
        state.place = 0;
        for (size_t i = 0; i < count; i++)
            scan_file(&state, files[i], i < ordered);
    }
    tested_macros result = {.names = state.tested, .known = "", .unknown = ""};
    size_t taken = 0;
    struct json_object_iterator end = json_object_iter_end(state.tested);
    for (struct json_object_iterator it = json_object_iter_begin(state.tested);
         !json_object_iter_equal(&it, &end); json_object_iter_next(&it)) {
        const char *name = json_object_iter_peek_name(&it);
        bool is_own = place_of(state.defined, name) < place_of(state.tested, name);
        if (!is_own && !is_same_everywhere(name) && ++taken <= MOST_NAMES)
            take_name(asked, name, &result);
    }
    if (state.changed || taken > MOST_NAMES)
        result.doubt = "the source's #if lines depend on too many macros";
    if (state.pastes)
        result.doubt = "an #if depends on names that are pasted together";
    return result;
}

bool parse_as_driver(const request *asked, bool knows_macros, tested_macros *out)
{
    parse(asked, "");
    source_file *files[] = {prelude_file(), main_file(asked)};
    *out = find_tested_macros(asked, files, 2, 2);
    if (knows_macros && out->unknown[0]) {
        print_text("unknown", out->unknown);
        return false;
    }
    if (out->known[0])
        parse(asked, out->known);
    return true;
}
