/* A run as the user asked for it, checked and put in the terms that planning needs. */
#ifndef YK_RUN_REQUEST_H
#define YK_RUN_REQUEST_H

#include "access/cover.h"
#include "memory/types.h"
#include "program/function.h"
#include "program/kernel.h"
#include "run/run.h"

/* How a run uses one buffer, however often that is passed. */
typedef struct yk_use {
    yoke_buffer *buffer;
    yk_footprint footprint;
    yk_footprint wide; /* narrow.c; what that was, if the request's bounds have replaced it */
    size_t alignment;  /* that a wrapped array needs for a device to work in it */
    unsigned modes;    /* of all its patterns */
    bool trusted;      /* the footprint is the declared one */
    bool whole;        /* a device that takes part holds all of it */
    bool constant;     /* the kernel takes it as __constant */
} yk_use;

typedef struct yk_request {
    yoke_kernel *kernel;
    yoke_range range; /* normalised, as yk_launch wants it */
    size_t offset[3]; /* the global offsets; range.first is that of the split dimension */
    yk_span items;
    size_t breadth; /* work-items for each item: the product of the other dimensions */
    size_t block;   /* cuts lie at multiples of this from the first item */
    bool solo;      /* items of different devices would meet in one buffer */
    bool may_read_outside;
    bool picks_split;   /* the source is to decide the range's `split` */
    bool awaits_source; /* the footprints that are not trusted are missing yet, and what follows from them */
    struct yk_derived *derived; /* holds their patterns; NULL if there are none */
    bool has_indices;           /* the values of some buffer may narrow a footprint */
    struct yk_bounds *bounds;   /* holds the patterns that they have narrowed; NULL if there are none */
    const struct yk_load *load; /* what the items cost by those; NULL if they are alike */
    size_t local_bytes;
    size_t arg_count, use_count;
    yoke_arg *args; /* with values of their own */
    yk_use *uses;
    unsigned char use_of[YK_MAX_ARGS]; /* for each buffer argument */
} yk_request;

// NOLINTBEGIN(bugprone-macro-parentheses): `use` is declared
#define YK_FOR_USES(use, request)                                                                            \
    for (const yk_use *use = (request)->uses; (use) < (request)->uses + (request)->use_count; (use)++)
// NOLINTEND(bugprone-macro-parentheses)

/* The first checks of a call, which tell how much memory its request needs beside the struct. */
yoke_status yk_request_measure(yoke_kernel *kernel, const yoke_range *range, const yoke_arg *args,
                               size_t arg_count, size_t *size);

/* Fails, naming the cause, for anything else that the user must change. Neither call needs the manager's
 * lock. */
yoke_status yk_request_init(yk_request *request, void *memory, yoke_kernel *kernel, const yoke_range *range,
                            const yoke_arg *args, size_t arg_count);

void yk_request_release(yk_request *request);

/* Checks and normalises `range`, and sets what follows from it. It needs the kernel and `arg_count`. */
yoke_status yk_request_settle_range(yk_request *request, const yoke_arg *args);

/* For a request that `picks_split`, before it has footprints. */
void yk_request_set_split(yk_request *request, unsigned dimension);

/* For a request without a trusted argument, likewise. */
void yk_request_set_extras(yk_request *request, const yk_run_extras *extras);

/* Sets what follows from the footprints, once all uses have one. */
void yk_request_note_footprints(yk_request *request);

/* Whether each of several devices would have a partial result, for the host to combine. */
static inline bool yk_has_partials(yk_sharing sharing)
{
    return sharing == YK_MERGED || sharing == YK_SCATTERED;
}

static inline size_t yk_use_index(const yk_request *request, const yk_use *use)
{
    return (size_t)(use - request->uses);
}

/* The first argument that names the use's buffer. */
static inline size_t yk_first_arg_of(const yk_request *request, const yk_use *use)
{
    size_t arg = 0;
    while (!yk_arg_is_buffer(&request->args[arg]) || request->args[arg].buffer != use->buffer)
        arg++;
    return arg;
}

static inline bool yk_use_writes(const yk_use *use)
{
    return use->modes & YK_MAY_WRITE;
}

/* The least span around all that the items may touch. */
static inline yk_span yk_use_hull(const yk_use *use, yk_span items)
{
    return yk_footprint_hull(&use->footprint, YK_ANY_MODE, items);
}

/* Whether any of those bytes must be current before the items run. */
bool yk_use_needs_contents(const yk_use *use, yk_span items);

/* Fails if the items need bytes that are lost. Call it under the manager's lock. */
yoke_status yk_request_check_inputs(const yk_request *request, yk_span items);

/* The least common multiple, or `limit` if that is less. */
size_t yk_common_multiple(size_t a, size_t b, size_t limit);

#endif
