/* Numbers in messages. */
#ifndef YK_BASE_FORMAT_H
#define YK_BASE_FORMAT_H

#include <stdint.h>

typedef struct yk_short_text {
    char text[32];
} yk_short_text;

/* Such as "19.8 GiB"; use as yk_bytes(n).text within one expression. */
yk_short_text yk_bytes(uint64_t bytes);

#endif
