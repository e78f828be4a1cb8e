/* What the top k of a buffer and of its rows share. */
#ifndef YK_PRIMITIVES_TOP_H
#define YK_PRIMITIVES_TOP_H

#include "primitives/call.h"

typedef struct yk_top {
    yoke_buffer *values, *places, *from;
    yoke_type type;
    yoke_order order;
    yoke_buffer *mask; /* may be NULL */
    size_t *count;     /* not for rows */
} yk_top;

/* Checks the order, and that no output shares rows with another buffer. */
yoke_status yk_check_top(const yk_top *top);

yoke_status yk_perform_top(const char *name, yk_work work, const yk_top *top);

#endif
