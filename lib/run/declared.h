/* Footprints from the arguments' declarations. */
#ifndef YK_RUN_DECLARED_H
#define YK_RUN_DECLARED_H

#include <yoke/run.h>

#include "access/derive.h"

enum {
    YK_PATTERNS_PER_ARG = 2
};

/* yoke_arg.indirection */
typedef enum yk_indirection_kind {
    YK_DIRECT,
    YK_BY_OFFSETS,
    YK_BY_INDEX
} yk_indirection_kind;

static inline yoke_buffer *yk_indices_of(const yoke_arg *arg)
{
    return (yoke_buffer *)arg->value;
}

/* Fails if the declaration is senseless, or if some of `items` have no row by it. */
yoke_status yk_declaration_check(const yoke_arg *arg, yk_span items);

/* Whether all of the `count` arguments that name the buffer of args[0] are trusted. */
bool yk_is_trusted(const yoke_arg *args, size_t count);

/* The footprint in the buffer of args[0], by all of the `count` arguments that name it. Its patterns go to
 * `patterns`. */
void yk_declared_footprint(const yoke_arg *args, size_t count, yk_span items, yk_pattern *patterns,
                           yk_footprint *out);

/* How the indices of an argument that is not direct bound its bytes. True if the offset after the last of
 * `items` is missing. */
bool yk_declared_index(const yoke_arg *arg, yk_span items, yk_index_bounds *out);

#endif
