/* Errors. A call that can fail returns a status and leaves its cause in yoke_last_error().
 *
 * Any such call gives YOKE_ERROR_ARGUMENT for a NULL that it does not allow, an index out of range or an
 * object of another manager; YOKE_ERROR_MEMORY if the host lacks room; and, if it needs a device,
 * YOKE_ERROR_FORKED in a forked child. The headers name the other failures. A create call that fails sets
 * *out to NULL, and every destroy call accepts NULL. What a call "lends" stays its owner's, and lasts as
 * long. */
#ifndef YOKE_STATUS_H
#define YOKE_STATUS_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum yoke_status {
    YOKE_OK = 0,
    YOKE_ERROR_ARGUMENT,  /* the call was misused; nothing changed */
    YOKE_ERROR_MEMORY,    /* the host or every device lacks room */
    YOKE_ERROR_CONFIG,    /* a config file or an environment variable is wrong */
    YOKE_ERROR_NO_DEVICE, /* no device is there, selected or able to do the work */
    YOKE_ERROR_BUILD,     /* a kernel does not compile */
    YOKE_ERROR_DEVICE,    /* a driver reported a failure */
    YOKE_ERROR_LOST,      /* the only current copy of some rows is gone */
    YOKE_ERROR_TIMEOUT,   /* a deadline passed; the work goes on */
    YOKE_ERROR_FILE,      /* a file cannot be read or written */
    YOKE_ERROR_CHECK,     /* YOKE_CHECK found a kernel that breaks a trusted declaration */
    YOKE_ERROR_FORKED     /* OpenCL cannot be used in a forked child */
} yoke_status;

/* This thread's last failure in full words; "" before the first. Valid until the thread's next call. */
const char *yoke_last_error(void);

/* Makes a printf-style message this thread's last failure and returns `status`, so that code built on Yoke
 * can fail as Yoke does. An argument may be yoke_last_error(). */
#ifdef __GNUC__
__attribute__((format(printf, 2, 3)))
#endif
yoke_status
yoke_set_error(yoke_status status, const char *format, ...);

/* The library's release, such as "0.1.0". */
const char *yoke_version(void);

#ifdef __cplusplus
}
#endif

#endif
