#include "options.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "team/basics.h"

enum {
    MAX_SETTINGS = 32,
    FIRST_LONG_CODE = 256
};

static size_t join_lists(const setting *first, const setting *second, const setting **all)
{
    size_t count = 0;
    while (first->name && count < MAX_SETTINGS)
        all[count++] = first++;
    while (second->name && count < MAX_SETTINGS)
        all[count++] = second++;
    return count;
}

const char *options_read_count(const char *text, size_t *out)
{
    char *end = NULL;
    errno = 0;
    *out = strtoul(text, &end, 10);
    return isdigit((unsigned char)*text) && !errno ? end : NULL;
}

static bool is_choice(const char *text, const char *choices)
{
    for (const char *at = choices; *at; at += *at == '|') {
        size_t length = strcspn(at, "|");
        if (strlen(text) == length && strncmp(text, at, length) == 0)
            return true;
        at += length;
    }
    return false;
}

static yoke_status take(const setting *option, const char *text)
{
    const char *wanted = NULL;
    if (option->flag) {
        *option->flag = true;
    } else if (option->count) {
        const char *end = options_read_count(text, option->count);
        wanted = end && !*end ? NULL : "a whole number";
    } else if (option->number) {
        char *end = NULL;
        double number = *option->number = strtod(text, &end);
        wanted =
            end > text && !*end && isfinite(number) && number >= 0 ? NULL : "a number that is not negative";
    } else {
        *option->text = text;
        wanted = strchr(option->value, '|') && !is_choice(text, option->value) ? option->value : NULL;
    }
    if (wanted)
        return yoke_set_error(YOKE_ERROR_ARGUMENT, "--%s takes %s, not \"%s\"", option->name, wanted, text);
    return YOKE_OK;
}

yoke_status options_parse(const setting *first, const setting *second, int argc, char **argv,
                          const char **fitting_option)
{
    const setting *all[MAX_SETTINGS];
    struct option names[MAX_SETTINGS + 1] = {0};
    char letters[2 * MAX_SETTINGS + 2] = ":";
    size_t count = join_lists(first, second, all);
    for (size_t i = 0; i < count; i++) {
        int code = all[i]->letter ? all[i]->letter : FIRST_LONG_CODE + (int)i;
        names[i] = (struct option){all[i]->name, all[i]->flag ? no_argument : required_argument, NULL, code};
        if (all[i]->letter)
            sprintf(letters + strlen(letters), "%c%s", all[i]->letter, all[i]->flag ? "" : ":");
    }
    for (int code; (code = getopt_long(argc, argv, letters, names, NULL)) != -1;) {
        if (code == ':')
            return yoke_set_error(YOKE_ERROR_ARGUMENT, "%s needs a value", argv[optind - 1]);
        if (code == '?' && optopt > 0 && optopt < FIRST_LONG_CODE)
            return yoke_set_error(YOKE_ERROR_ARGUMENT, "unknown option -%c", optopt);
        if (code == '?')
            return yoke_set_error(YOKE_ERROR_ARGUMENT, "unknown option %s", argv[optind - 1]);
        size_t i = 0;
        while (i + 1 < count && names[i].val != code)
            i++;
        TRY(take(all[i], optarg));
        if (all[i]->only_fits)
            *fitting_option = all[i]->name;
    }
    return YOKE_OK;
}

void options_print(const setting *first, const setting *second)
{
    const setting *all[MAX_SETTINGS];
    size_t count = join_lists(first, second, all);
    for (size_t i = 0; i < count; i++) {
        int width = all[i]->letter ? printf("  -%c, ", all[i]->letter) : printf("      ");
        width += printf("--%s %s", all[i]->name, all[i]->flag ? "" : all[i]->value);
        printf("%*s%s\n", 33 - width, "", all[i]->help);
    }
}
