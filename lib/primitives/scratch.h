/* Buffers for work in progress, kept for the next call. A primitive that rearranges rows writes them to
 * scratch, which takes the old rows' place only once it is complete. */
#ifndef YK_PRIMITIVES_SCRATCH_H
#define YK_PRIMITIVES_SCRATCH_H

#include <yoke/buffer.h>

#include "platform/manager.h"

struct yk_call;

enum {
    YK_SCRATCH_PER_CALL = 24,
    YK_SCRATCH_PER_DEVICE = 12, /* on top, for a portion on each at once */
    YK_MAX_SCRATCH = YK_SCRATCH_PER_CALL + YK_SCRATCH_PER_DEVICE * YK_MAX_DEVICES
};

typedef struct yk_scratch {
    yoke_buffer *taken[YK_MAX_SCRATCH];
    yoke_buffer *idle[YK_MAX_SCRATCH]; /* the longest idle first */
    size_t taken_count, idle_count;
} yk_scratch;

typedef struct yk_replacement {
    yoke_buffer *target, *result;
} yk_replacement;

/* Lends a stretched buffer of zeros until the call ends. */
yoke_status yk_scratch_take(struct yk_call *call, size_t rows, size_t row_size, yoke_buffer **out);
yoke_status yk_scratch_take_like(struct yk_call *call, const yoke_buffer *model, yoke_buffer **out);

/* Gives back early all that was taken since taken_count was `mark`. */
void yk_scratch_give_back(yk_scratch *scratch, size_t mark);

void yk_scratch_destroy(yk_scratch *scratch);

/* Waits for the results, then gives every target its result's rows, or on failure none. */
yoke_status yk_commit(struct yk_call *call, const yk_replacement *replacements, size_t count);

/* Lends all rows on the host for YOKE_READ or YOKE_WRITE, until the buffer's next use. */
yoke_status yk_host_rows(yoke_buffer *buffer, yoke_access access, void **out);

#endif
