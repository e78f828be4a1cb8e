/* Numbers as text, whatever the user's locale. */
#ifndef YK_BASE_FORMAT_H
#define YK_BASE_FORMAT_H

#include <locale.h>
#include <stdint.h>

/* Switches this thread to the C locale, and returns the one to give back to uselocale. */
locale_t yk_use_c_locale(void);

typedef struct yk_short_text {
    char text[32];
} yk_short_text;

/* Such as "19.8 GiB"; use as yk_bytes(n).text within one expression. */
yk_short_text yk_bytes(uint64_t bytes);

#endif
