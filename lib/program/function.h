/* One kernel of a built program on one device: its limits, its arguments and its launch. */
#ifndef YK_PROGRAM_FUNCTION_H
#define YK_PROGRAM_FUNCTION_H

#include <yoke/run.h>

#include "program/signature.h"

/* A value that the driver already holds. */
typedef struct yk_held_value {
    size_t size; /* 0: none */
    unsigned char bytes[24];
} yk_held_value;

typedef struct yk_function {
    const yoke_device *device;
    const yk_signature *signature; /* of the user's kernel */
    cl_kernel handle;
    size_t required_group[3];
    size_t max_group_items;  /* a larger group is refused */
    size_t safe_group_items; /* one up to this is sure to start */
    size_t group_multiple;
    size_t local_memory, private_memory;
    size_t shift_count;  /* the arguments of an entry that precede the kernel's */
    yk_held_value *held; /* one for each argument of `handle` */
} yk_function;

/* Opens the signature's kernel, or with a `suffix` to its name an entry. Close `out` also on failure. */
yoke_status yk_function_open(const yoke_device *device, cl_program program, const yk_signature *signature,
                             const char *suffix, yk_function *out);

/* Takes an open function as an entry, and fails if it is none. */
yoke_status yk_function_expect_shifts(yk_function *function);
void yk_function_close(yk_function *function);

static inline bool yk_arg_is_buffer(const yoke_arg *arg)
{
    return arg->kind != YOKE_ARG_VALUE && arg->kind != YOKE_ARG_LOCAL;
}

/* Checks the count, and one argument. The caller checks that a buffer is not NULL. */
yoke_status yk_check_arg_count(const yk_signature *signature, const void *args, size_t count);
yoke_status yk_check_arg(const yk_signature *signature, size_t index, const yoke_arg *arg);

/* Call the rest within yk_driver_lock. */

/* Sets an argument: a buffer to `memory`, and local memory, whose size it adds to `local_bytes`. */
yoke_status yk_function_set(yk_function *function, size_t index, const yoke_arg *arg, cl_mem memory,
                            size_t *local_bytes);
yoke_status yk_function_set_value(yk_function *function, size_t index, const void *value, size_t size);

/* Tells an entry the origin of its buffer number `buffer`, counting buffers only. */
yoke_status yk_function_set_shift(yk_function *function, size_t buffer, cl_ulong origin);

/* Checks a work-group and the bytes of its __local arguments against the limits. */
yoke_status yk_function_check_group(const yk_function *function, const size_t group[3], size_t local_bytes);

/* `offset` and `event` may be NULL. */
yoke_status yk_function_enqueue(yk_function *function, unsigned dimensions, const size_t *offset,
                                const size_t *size, const size_t group[3], yk_events after, cl_event *event);

#endif
