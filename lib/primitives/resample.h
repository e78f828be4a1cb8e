/* Rows picked by number. */
#ifndef YK_PRIMITIVES_RESAMPLE_H
#define YK_PRIMITIVES_RESAMPLE_H

#include "primitives/call.h"

/* Gives scratch whose row i is row parents[i] of `from`. The parents are valid 4- or 8-byte indices. */
yoke_status yk_gather(yk_call *call, yoke_buffer *from, yoke_buffer *parents, yoke_buffer **out);

#endif
