#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static _Thread_local char last_error[YK_ERROR_SIZE];

const char *yoke_last_error(void)
{
    return last_error;
}

/* Formats aside, since an argument may be the message itself. */
static void compose(const char *suffix, const char *format, va_list arguments)
{
    char text[YK_ERROR_SIZE];
    vsnprintf(text, sizeof text, format, arguments);
    size_t length = strlen(text);
    if (suffix && strncmp(suffix, text, length) == 0 && suffix[length] == ':')
        return; /* an inner layer has named the same thing */
    if (suffix)
        snprintf(text + length, sizeof text - length, ": %s", suffix);
    memcpy(last_error, text, strlen(text) + 1);
}

void yk_error_set(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(NULL, format, arguments);
    va_end(arguments);
}

yoke_status yoke_set_error(yoke_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(NULL, format ? format : "unknown failure", arguments);
    va_end(arguments);
    return status;
}

void yk_error_prefix(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    compose(last_error, format, arguments);
    va_end(arguments);
}

void yk_error_keep_first(yk_error *error, yoke_status status)
{
    if (error->status || !status)
        return;
    error->status = status;
    memcpy(error->message, last_error, strlen(last_error) + 1);
}

yoke_status yk_error_raise(yk_error *error)
{
    yoke_status status = error->status;
    if (status)
        memcpy(last_error, error->message, strlen(error->message) + 1);
    error->status = YOKE_OK;
    return status;
}
