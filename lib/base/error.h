/* Setting this thread's last error. */
#ifndef YK_BASE_ERROR_H
#define YK_BASE_ERROR_H

#include <yoke/status.h>

#define YK_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

enum {
    YK_ERROR_SIZE = 8192
};

/* An error carried from one thread to another, or kept while clean-up runs. */
typedef struct yk_error {
    yoke_status status;
    char message[YK_ERROR_SIZE];
} yk_error;

/* Both may take yoke_last_error() as an argument. */
void yk_error_set(const char *format, ...) YK_PRINTF(1, 2);
void yk_error_prefix(const char *format, ...) YK_PRINTF(1, 2);

/* Set the message, or put "<text>: " before it, and evaluate to `status`. They are macros so that static
 * analysis sees the result. */
#define yk_fail(status, ...) (yk_error_set(__VA_ARGS__), (yoke_status)(status))
#define yk_fail_within(status, ...) (yk_error_prefix(__VA_ARGS__), (yoke_status)(status))
#define yk_fail_memory() yk_fail(YOKE_ERROR_MEMORY, "out of host memory")
#define yk_fail_null(what) yk_fail(YOKE_ERROR_ARGUMENT, "%s: %s is NULL", __func__, what)

/* Stores `status` and this thread's message, unless `error` already holds a failure. */
void yk_error_keep_first(yk_error *error, yoke_status status);

/* Makes `error` this thread's last error, empties it, and returns its status. */
yoke_status yk_error_raise(yk_error *error);

#endif
