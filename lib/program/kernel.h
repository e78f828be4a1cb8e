/* A kernel's signature and its builds for each device. */
#ifndef YK_PROGRAM_KERNEL_H
#define YK_PROGRAM_KERNEL_H

#include <yoke/kernel.h>
#include <yoke/run.h>

#include "base/cache.h"
#include "platform/manager.h"
#include "program/module.h"

enum {
    YK_MAX_ARGS = 128
};

/* A kernel on one device. */
typedef struct yk_target {
    char *exclusion;        /* why it does not run here, or NULL */
    size_t max_group_items; /* the least of the device's limit and of its builds' so far */
    size_t preferred_group; /* LOCAL_SIZE from the config, or 0 */
    size_t own_local_memory, private_memory;
    size_t group_multiple;        /* that the driver prefers */
    bool can_shift;               /* its buffers may be windows that do not start at byte 0 */
    bool may_shift;               /* it cannot yet, but yk_launch_try_shift may change that */
    struct yk_variants *variants; /* private */
} yk_target;

struct yoke_kernel {
    yoke_manager *manager;
    char *name;
    yk_key key;               /* of name, source, includes, options, and each device with its settings */
    size_t required_group[3]; /* reqd_work_group_size, or zeros */
    yk_target *targets;       /* one for each device */
    yk_attachment
        history; /* the run layer's; destroyed with the kernel, under the lock, once all is settled */

    /* Private. */
    yk_module *module;
    const struct yk_signature *signature;
    bool holds_manager; /* through its module: it is the user's */
};

/* A kernel of a module that is built. It takes no build, and any thread may call it at any time. */
yoke_status yk_kernel_create_in(yk_module *module, const char *name, yoke_kernel **out);

/* A kernel for an attachment of the manager: it holds no reference to the manager. It is built at once only
 * on `first` (NULL: the most powerful device that can), and on each other device when first launched there.
 * Destroy it with yoke_kernel_destroy. */
yoke_status yk_kernel_create_internal(yoke_manager *manager, const char *source, const char *name,
                                      const char *build_options, yoke_device *first, yoke_kernel **out);

/* Builds such a kernel on the device ahead of its first launch there. A device that cannot build it is left
 * out, which is no failure. Call it under the manager's lock. */
yoke_status yk_kernel_build_on(yoke_kernel *kernel, const yoke_device *device);

/* Checks arguments against the signature: count, buffer, value or local, a value's size, and an output bound
 * to a const pointer. It looks into no buffer, needs no lock, and takes nanoseconds. */
yoke_status yk_kernel_check_args(const yoke_kernel *kernel, const yoke_arg *args, size_t arg_count);

/* Puts `kernel "assign", argument 2 (centres): ` before the last error and returns `status`. Arguments count
 * from 0. */
yoke_status yk_fail_in_arg(yoke_status status, const yoke_kernel *kernel, size_t index);

/* Whether the parameter is a __constant pointer. */
bool yk_kernel_arg_is_constant(const yoke_kernel *kernel, size_t index);

#endif
