/* The builds of one kernel on one device. All but the first are made when a launch needs them. */
#ifndef YK_PROGRAM_VARIANTS_H
#define YK_PROGRAM_VARIANTS_H

#include "base/span.h"
#include "program/editions.h"
#include "program/groups.h"
#include "program/kernel.h"

enum {
    YK_REMEMBERED_SHAPES = 32
};

typedef struct yk_variant {
    struct yk_variant *next;
    yk_form form;
    yk_edition *edition; /* NULL in the first */
    yk_function function;
    size_t users;       /* retained parts */
    size_t shape_count; /* kinds of launch that it has seen, of which the last are in `shapes` */
    uint64_t shapes[YK_REMEMBERED_SHAPES];
} yk_variant;

/* The work-group that a range was last launched with. */
typedef struct yk_launch_memo {
    bool is_valid;
    yoke_range range;
    size_t group[3];
} yk_launch_memo;

struct yk_variants {
    yk_variant *first; /* it has the signature; NULL until the kernel is built here */
    unsigned mentions; /* yk_mention bits */
    bool is_narrowed;  /* to those that clang finds in the kernel */
    yk_group_chooser chooser;
    yk_launch_memo last; /* most launches repeat the one before */
};

/* Makes the first build, and fills in the target. */
yoke_status yk_target_build(yoke_kernel *kernel, const yoke_device *device);

/* Checks that the built target agrees with the kernel's signature and work-group size. */
yoke_status yk_target_check(const yoke_kernel *kernel, const yoke_device *device);

/* Leaves the device out for the cause in yoke_last_error(). Fails only if memory runs out. */
yoke_status yk_target_exclude(yoke_kernel *kernel, const yoke_device *device);

/* Sets can_shift and may_shift for such a kernel on `device`. */
void yk_target_expect_shift(yoke_kernel *kernel, const yoke_device *device, const yk_signature *signature);

/* Has clang say which of the words that the source mentions the kernel uses. */
yoke_status yk_target_narrow(yoke_kernel *kernel, const yoke_device *device);

/* NULL if it is not built. */
yk_variant *yk_variant_find(const struct yk_variants *variants, const yk_form *form);
yoke_status yk_variant_add(yoke_kernel *kernel, const yoke_device *device, const yk_form *form,
                           yk_variant **out);

void yk_variants_free(yoke_kernel *kernel, const yoke_device *device);

#endif
