/* The handles and small types that the other headers share. */
#ifndef YOKE_TYPES_H
#define YOKE_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct yoke_manager yoke_manager;
typedef struct yoke_platform yoke_platform;
typedef struct yoke_device yoke_device;
typedef struct yoke_buffer yoke_buffer;
typedef struct yoke_kernel yoke_kernel;
typedef struct yoke_config yoke_config;

typedef enum yoke_type {
    YOKE_U32,
    YOKE_I32,
    YOKE_U64,
    YOKE_I64,
    YOKE_F32,
    YOKE_F64
} yoke_type;

/* Integer sums wrap around. Min and max pass over NaN, as fmin and fmax do. */
typedef enum yoke_op {
    YOKE_SUM,
    YOKE_MIN,
    YOKE_MAX
} yoke_op;

/* Receives one log message, without a final newline. It may be called from any thread, and must not call
 * into Yoke. */
typedef void (*yoke_log_callback)(const char *message, void *context);

#ifdef __cplusplus
}
#endif

#endif
