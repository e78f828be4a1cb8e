/* Reading a request of the library, and printing answers. */
#include "survey.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

char *formatted(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    if (length < 0)
        fail("the helper program ran out of memory");
    return text;
}

FILE *open_text(char **text, size_t *size)
{
    FILE *stream = open_memstream(text, size);
    if (!stream)
        fail("the helper program ran out of memory");
    return stream;
}

void close_text(FILE *stream)
{
    if (fclose(stream) != 0)
        fail("the helper program ran out of memory");
}

json_object *put(json_object *container, const char *key, json_object *value)
{
    if (!container || !value ||
        (key ? json_object_object_add(container, key, value) : json_object_array_add(container, value)) != 0)
        fail("the helper program ran out of memory");
    return value;
}

void print_answer(json_object *answer)
{
    const char *text = json_object_to_json_string_ext(answer, JSON_C_TO_STRING_PLAIN);
    if (!text || puts(text) < 0 || fflush(stdout) != 0)
        _exit(EXIT_FAILURE);
}

void print_text(const char *key, const char *text)
{
    json_object *answer = json_object_new_object();
    put(answer, key, json_object_new_string(text));
    print_answer(answer);
}

/* NULL at the end. */
static const char *next_field(void)
{
    char *field = NULL;
    size_t room = 0;
    return getdelim(&field, &room, '\0', stdin) < 0 ? NULL : field;
}

static request read_request(char **options, int option_count)
{
    request asked = {.options = (const char **)options, .option_count = (size_t)option_count};
    const char **fields[] = {&asked.home, &asked.prelude, &asked.known_macros, &asked.text};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        *fields[i] = next_field();
        if (!*fields[i])
            fail("the request is cut short");
    }
    for (const char *folder = next_field(); folder; folder = next_field())
        APPEND(asked.folders, asked.folder_count, folder);
    return asked;
}

static void make_input_of(const char *text)
{
    int file = memfd_create("source", 0);
    size_t size = strlen(text);
    if (file < 0 || pwrite(file, text, size, 0) != (ssize_t)size || dup2(file, STDIN_FILENO) < 0)
        fail("cannot make a file for clang's input: %s", strerror(errno));
}

bool survey(const char *topic, char **options, int option_count)
{
    request asked = read_request(options, option_count);
    bool knows_macros = !starts_with(topic, "plain-");
    if (is_listed("includes plain-includes", topic)) {
        answer_includes(&asked, knows_macros);
        return false;
    }
    asked.is_expanded = true;
    if (strcmp(topic, "unit") == 0) {
        answer_unit(&asked);
        return false;
    }
    const char *text = answer_facts(&asked, knows_macros);
    if (!text || strcmp(topic, "summary") != 0)
        return false;
    make_input_of(text);
    return true;
}
