#include "base/log.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool yk_log_wanted(const yk_logger *logger, yk_log_topic topic)
{
    if (topic == YK_LOG_FAULT)
        return logger->callback || (logger->topics & YK_LOG_GENERAL);
    return (logger->topics & topic) != 0;
}

void yk_log(const yk_logger *logger, yk_log_topic topic, const char *format, ...)
{
    if (!yk_log_wanted(logger, topic))
        return;
    char *message = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&message, format, arguments);
    va_end(arguments);
    if (length < 0)
        return;
    if (logger->callback)
        logger->callback(message, logger->context);
    else
        fprintf(stderr, "yoke: %s\n", message);
    free(message);
}
