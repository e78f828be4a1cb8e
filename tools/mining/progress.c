#include "progress.h"

#include <stdarg.h>
#include <unistd.h>

#include "basics.h"

static double shown; /* when; 0 while the line is clear */

void progress_show(const team *crew, const char *format, ...)
{
    if (crew->rank > 0 || now() < shown + 0.1 || !isatty(STDERR_FILENO))
        return;
    progress_clear();
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    shown = now();
}

void progress_clear(void)
{
    if (shown > 0)
        fputs("\r\033[K", stderr);
    shown = 0;
}
