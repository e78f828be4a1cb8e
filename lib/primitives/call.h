/* One call of a primitive: its lock, its kernels, and another attempt when a device lets it down. */
#ifndef YK_PRIMITIVES_CALL_H
#define YK_PRIMITIVES_CALL_H

#include <yoke/buffer.h>
#include <yoke/primitives.h>
#include <yoke/run.h>

#include "base/elements.h"
#include "base/error.h"
#include "memory/buffer.h"
#include "platform/manager.h"
#include "primitives/scratch.h"

#define YK_COUNT_OF(array) (sizeof(array) / sizeof *(array))

static inline size_t yk_buffer_bytes(const yoke_buffer *buffer)
{
    return buffer->size;
}

static inline yk_span yk_all_rows(const yoke_buffer *buffer)
{
    return (yk_span){0, buffer->rows};
}

/* What the primitives keep in a manager. */
typedef struct yk_toolbox {
    struct yk_built *kernels;
    yk_scratch scratch;
    yk_devices chained; /* a bit for each device on which a work-group may wait for an earlier one */
} yk_toolbox;

typedef struct yk_call {
    yoke_manager *manager;
    yk_toolbox *toolbox;
    yoke_device *device; /* where the next runs go; NULL leaves that to the balancer */
    yk_devices refused;  /* a bit for each device that could not do this call's work */
    unsigned shortages;  /* how often memory ran out */
} yk_call;

/* A buffer argument and its name in messages. */
typedef struct yk_operand {
    const char *name;
    yoke_buffer *buffer;
} yk_operand;

/* It may be called again after a failure, so it must be safe to repeat. */
typedef yoke_status (*yk_work)(yk_call *call, const void *request);

/* Checks the operands and does the work under the manager's lock. `name` goes before any error. */
yoke_status yk_perform(const char *name, const yk_operand *operands, size_t count, yk_work work,
                       const void *request);

/* Call it under the manager's lock. */
yoke_status yk_toolbox_of(yoke_manager *manager, yk_toolbox **out);

/* Lends kernel `name` of kernels/primitives/`file`, built with BUILD_<name> and GROUP defined. The options
 * are a printf format. `group` is a power of two, and is lowered until the built kernel takes it on
 * call->device, or without one on all devices. */
yoke_status yk_builtin(yk_call *call, yoke_kernel **out, size_t *group, const char *file, const char *name,
                       const char *options, ...) YK_PRINTF(6, 7);

/* The same for a kernel that is written for one size of group. `out` is NULL if that is over the limit. */
yoke_status yk_builtin_exactly(yk_call *call, yoke_kernel **out, size_t group, const char *file,
                               const char *name, const char *options, ...) YK_PRINTF(6, 7);

/* Runs work-groups of `group` items. On call->device they may be under way when it returns. */
yoke_status yk_run_groups(yk_call *call, yoke_kernel *kernel, yk_span groups, size_t group,
                          const yoke_arg *args, size_t arg_count);

/* Waits for them, and returns the first failure among them. */
yoke_status yk_finish(yk_call *call);

/* The same after work that has ended with `status`, since its launches may still be using the caller's
 * memory. The failure of one of them comes first, as the work may have gone on from its missing results. */
yoke_status yk_conclude(yk_call *call, yoke_status status);

#endif
