/* What the library and the helper program both know about the text of sources. */
#ifndef YK_PROGRAM_SOURCE_TEXT_H
#define YK_PROGRAM_SOURCE_TEXT_H

#include <stdbool.h>

/* The most bytes of one file, and of a source with all that it includes. */
enum {
    YK_MAX_SOURCE_BYTES = 64 << 20
};

#define YK_BYTE_ORDER_MARK "\xef\xbb\xbf"

/* A format that takes the file's name. */
#define YK_NOT_TEXT "%s has a zero byte: it is binary or UTF-16; save it as UTF-8"

/* Whether the character needs no escape in the file name of a #line. */
static inline bool yk_is_plain_in_literal(char character)
{
    return character >= ' ' && character <= '~' && character != '"' && character != '\\' && character != '?';
}

#endif
