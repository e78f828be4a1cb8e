/* Arguments beyond the public ones. */
#ifndef YK_RUN_ARGS_H
#define YK_RUN_ARGS_H

#include <yoke/run.h>

#include "base/span.h"

/* As yoke_buffer_arg, but the kernel is given only these bytes. They lie within the buffer, are not empty,
 * and begin at a multiple of 128. */
yoke_arg yk_part_arg(yoke_buffer *buffer, yk_span bytes);

/* Those bytes of a buffer argument; empty if it is given whole. A part has no halo, so that field is its
 * start. */
static inline yk_span yk_arg_part(const yoke_arg *arg)
{
    return arg->size ? (yk_span){arg->halo, arg->halo + arg->size} : (yk_span){0};
}

#endif
