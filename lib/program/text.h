/* A growing string. Running out of memory is remembered, so it is checked once, at the end. */
#ifndef YK_PROGRAM_TEXT_H
#define YK_PROGRAM_TEXT_H

#include <stdbool.h>

#include "base/error.h"

/* Start from {0}, and free `bytes`. */
typedef struct yk_text {
    char *bytes;
    size_t size, capacity;
    bool failed;
} yk_text;

void yk_text_add_bytes(yk_text *text, const void *bytes, size_t size);
void yk_text_add(yk_text *text, const char *string);
void yk_text_format(yk_text *text, const char *format, ...) YK_PRINTF(2, 3);

/* Empties it and keeps its room. */
void yk_text_clear(yk_text *text);

/* What it holds so far; never NULL. */
const char *yk_text_string(const yk_text *text);

/* Hands over the string, or NULL if memory ran out. */
char *yk_text_take(yk_text *text);

#endif
