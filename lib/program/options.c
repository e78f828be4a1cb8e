#include "program/options.h"

#include <stdlib.h>
#include <string.h>

static const char blanks[] = " \t\r\n";

static void add_macro(char letter, const char *macro, yk_text *lines)
{
    int head = (int)strcspn(macro, "=");
    yk_text_format(lines, "#undef %.*s\n", (int)yk_word_length(macro), macro);
    if (letter == 'D')
        yk_text_format(lines, "#define %.*s %s\n\n", head, macro, macro[head] ? macro + head + 1 : "1");
}

/* Options of the kinds -cl-, -W, -O and -g change no address but through macros, and for the two that clang
 * gets. */
static void add_other(const char *option, yk_options *out)
{
    if (strncmp(option, "-cl-std=", strlen("-cl-std=")) == 0)
        out->standard = yk_trim(option);
    out->has_single_constants |= strcmp(option, "-cl-single-precision-constant") == 0;
    if (strncmp(option, "-cl-", strlen("-cl-")) == 0 || strncmp(option, "-O", strlen("-O")) == 0)
        yk_text_format(&out->predefining, " %s", option);
    else if ((option[0] != '-' || !option[1] || !strchr("wWg", option[1]) || strchr(option, ',')) &&
             !out->doubt.size)
        yk_text_format(&out->doubt, "Yoke does not know what the build option %s does", option);
}

yoke_status yk_options_add(const char *options, yk_options *out)
{
    char *rest = NULL;
    char *copy = strdup(options);
    if (!copy)
        return yk_fail_memory();
    if (strpbrk(options, "\"'\\") && !out->doubt.size)
        yk_text_add(&out->doubt, "drivers differ in how they read quotes in build options");
    for (char *option = strtok_r(copy, blanks, &rest); option; option = strtok_r(NULL, blanks, &rest)) {
        if (option[0] != '-' || (option[1] != 'D' && option[1] != 'U')) {
            add_other(option, out);
            continue;
        }
        const char *macro = option[2] ? option + 2 : strtok_r(NULL, blanks, &rest);
        add_macro(option[1], macro ? macro : "", &out->macros);
    }
    free(copy);
    return out->macros.failed || out->predefining.failed || out->doubt.failed ? yk_fail_memory() : YOKE_OK;
}

void yk_options_free(yk_options *options)
{
    free(options->macros.bytes);
    free(options->predefining.bytes);
    free(options->doubt.bytes);
}
