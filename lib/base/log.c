#include "base/log.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* Builds log outside the manager's lock, so the callback has a lock of its own. */
static pthread_rwlock_t callback_lock = PTHREAD_RWLOCK_INITIALIZER;

void yk_log_redirect(yk_logger *logger, yoke_log_callback callback, void *context)
{
    pthread_rwlock_wrlock(&callback_lock);
    logger->callback = callback;
    logger->context = context;
    pthread_rwlock_unlock(&callback_lock);
}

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
    pthread_rwlock_rdlock(&callback_lock);
    if (logger->callback)
        logger->callback(message, logger->context);
    else
        fprintf(stderr, "yoke: %s\n", message);
    pthread_rwlock_unlock(&callback_lock);
    free(message);
}
