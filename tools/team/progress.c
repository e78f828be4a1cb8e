#include "progress.h"

#include <stdarg.h>
#include <string.h>
#include <unistd.h>

#include "basics.h"

enum {
    BAR_WIDTH = 30
};

static double updated;      /* when */
static const char *showing; /* the label or format of the passing line; NULL while there is none */

/* A new phase shows at once. */
static bool is_due(const team *crew, const char *phase)
{
    static int is_terminal = -1;
    if (crew->rank > 0 || !crew->name)
        return false;
    if (is_terminal < 0)
        is_terminal = isatty(STDERR_FILENO);
    if (!is_terminal || (phase == showing && now() < updated + 0.1))
        return false;
    progress_clear();
    showing = phase;
    updated = now();
    return true;
}

void progress_show(const team *crew, const char *format, ...)
{
    if (!is_due(crew, format))
        return;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
}

void progress_bar(const team *crew, const char *label, double done)
{
    if (!is_due(crew, label))
        return;
    char bar[BAR_WIDTH + 1] = "";
    memset(bar, '#', smaller((size_t)(done * BAR_WIDTH), BAR_WIDTH));
    fprintf(stderr, "%-10s [%-*s] %3.0f %%", label, BAR_WIDTH, bar, 100 * done);
}

void progress_clear(void)
{
    if (showing)
        fputs("\r\033[K", stderr);
    showing = NULL;
}

void note(const team *crew, const char *format, ...)
{
    if (crew->rank > 0 || !crew->name)
        return;
    progress_clear();
    fprintf(stderr, "%s: ", crew->name);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
}
