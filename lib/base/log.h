/* Log messages, which are written only when asked for. */
#ifndef YK_BASE_LOG_H
#define YK_BASE_LOG_H

#include <yoke/types.h>

#include "base/error.h"

typedef enum yk_log_topic {
    YK_LOG_GENERAL = 1, /* VERBOSE */
    YK_LOG_MANAGER = 2, /* OCL_MANAGER_VERBOSE */
    YK_LOG_BUILD = 4,   /* SHOW_BUILD_LOG */
    YK_LOG_BALANCE = 8, /* LOAD_BALANCING_VERBOSE */
    YK_LOG_FAULT = 16   /* always to a callback; to stderr under VERBOSE */
} yk_log_topic;

typedef struct yk_logger {
    unsigned topics;
    yoke_log_callback callback; /* NULL: stderr */
    void *context;
} yk_logger;

/* Once it returns, the old callback is not running and is never called again. */
void yk_log_redirect(yk_logger *logger, yoke_log_callback callback, void *context);

bool yk_log_wanted(const yk_logger *logger, yk_log_topic topic);
void yk_log(const yk_logger *logger, yk_log_topic topic, const char *format, ...) YK_PRINTF(3, 4);

#endif
