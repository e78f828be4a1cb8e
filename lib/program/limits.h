/* A kernel's limits over all the devices that have built it. */
#ifndef YK_PROGRAM_LIMITS_H
#define YK_PROGRAM_LIMITS_H

#include "program/kernel.h"

typedef struct yk_kernel_limits {
    size_t safe_group_items;                             /* a work-group up to this starts on every device */
    size_t max_group_items, max_group[3];                /* a larger one starts on none */
    size_t group_multiple, local_memory, private_memory; /* the largest of each */
    size_t required_group[3];
} yk_kernel_limits;

/* For a user's kernel. It needs no lock. */
yk_kernel_limits yk_kernel_limits_of(const yoke_kernel *kernel);

#endif
