#include "program/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool make_room(yk_text *text, size_t size)
{
    if (text->failed)
        return false;
    if (text->bytes && size < text->capacity - text->size)
        return true;
    size_t capacity = 2 * text->size + size + 256;
    char *bytes = realloc(text->bytes, capacity);
    if (!bytes) {
        text->failed = true;
        return false;
    }
    text->bytes = bytes;
    text->capacity = capacity;
    return true;
}

void yk_text_add_bytes(yk_text *text, const void *bytes, size_t size)
{
    if (!make_room(text, size))
        return;
    if (size)
        memcpy(text->bytes + text->size, bytes, size);
    text->size += size;
    text->bytes[text->size] = '\0';
}

void yk_text_add(yk_text *text, const char *string)
{
    yk_text_add_bytes(text, string, strlen(string));
}

void yk_text_format(yk_text *text, const char *format, ...)
{
    char *piece = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&piece, format, arguments);
    va_end(arguments);
    if (length < 0) {
        text->failed = true;
        return;
    }
    yk_text_add_bytes(text, piece, (size_t)length);
    free(piece);
}

void yk_text_clear(yk_text *text)
{
    text->size = 0;
    yk_text_add(text, "");
}

const char *yk_text_string(const yk_text *text)
{
    return text->bytes ? text->bytes : "";
}

char *yk_text_take(yk_text *text)
{
    yk_text_add(text, "");
    char *string = text->bytes;
    if (text->failed) {
        free(string);
        string = NULL;
    }
    *text = (yk_text){0};
    return string;
}
