/* A run as the user asked for it, checked and put in the terms that planning needs. */
#ifndef YK_RUN_REQUEST_H
#define YK_RUN_REQUEST_H

#include "program/function.h"
#include "program/kernel.h"
#include "run/use.h"

typedef struct yk_request {
    yoke_kernel *kernel;
    yoke_range range; /* normalised, as yk_launch wants it */
    yk_span items;
    size_t breadth; /* work-items for each item: the product of the other dimensions */
    size_t block;   /* cuts lie at multiples of this from the first item */
    bool solo;      /* items of different devices would meet in one buffer */
    const yoke_arg *args;
    size_t arg_count;
    size_t local_bytes;
    size_t use_count;
    unsigned char use_of[YK_MAX_ARGS]; /* for each buffer argument */
    yk_use uses[YK_MAX_ARGS];          /* one for each buffer, however often it is passed */
} yk_request;

// NOLINTBEGIN(bugprone-macro-parentheses): `use` is declared
#define YK_FOR_USES(use, request)                                                                            \
    for (const yk_use *use = (request)->uses; (use) < (request)->uses + (request)->use_count; (use)++)
// NOLINTEND(bugprone-macro-parentheses)

/* Fails, naming the cause, for anything that the user must change. It needs no turn. */
yoke_status yk_request_init(yk_request *request, yoke_kernel *kernel, const yoke_range *range,
                            const yoke_arg *args, size_t arg_count);

/* The least common multiple, or `limit` if that is less. */
size_t yk_common_multiple(size_t a, size_t b, size_t limit);

#endif
