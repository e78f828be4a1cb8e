#include "base/format.h"

#include <pthread.h>
#include <stdio.h>

static locale_t c_locale;

static void make_c_locale(void)
{
    c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

locale_t yk_use_c_locale(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_c_locale);
    return uselocale(c_locale);
}

/* The point is printed by hand, so that the user's locale does not change it. */
yk_short_text yk_bytes(uint64_t bytes)
{
    static const char *const units[] = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    yk_short_text out;
    if (bytes < 1024) {
        snprintf(out.text, sizeof out.text, "%u byte%s", (unsigned)bytes, bytes == 1 ? "" : "s");
        return out;
    }
    double amount = (double)bytes / 1024;
    size_t unit = 0;
    for (; amount >= 1024; unit++)
        amount /= 1024;
    unsigned tenths = (unsigned)(amount * 10 + 0.5);
    snprintf(out.text, sizeof out.text, "%u.%u %s", tenths / 10, tenths % 10, units[unit]);
    return out;
}
