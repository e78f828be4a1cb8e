/* Shapes: patterns while they are being derived. */
#ifndef YK_ACCESS_SHAPE_H
#define YK_ACCESS_SHAPE_H

#include "access/evaluate.h"
#include "access/loads.h"

enum {
    YK_SHAPES = 24,
    YK_LARGEST_ALIGNMENT = 128, /* that of long16 */
    YK_SHAPE_BITS = 58          /* no sum within a shape reaches this power of two */
};

/* Its pattern differs from a finished one in that items and units count from the run's first item, and `base`
 * is that of unit 0. The items begin with a unit, and are not empty. */
typedef struct yk_shape {
    yk_pattern pattern;
    yk_pattern_note note;
    const yk_access *access; /* the first of those that it stands for */
    unsigned stored;         /* as in yk_access */
    bool tight;              /* but for guards, its items touch all of it */
    bool exact;              /* and its guards and choices are all understood */
} yk_shape;

/* The accesses to one buffer. */
typedef struct yk_accesses {
    size_t count;
    size_t alignment, write_size;
    const yk_access *update; /* the first */
    yk_reason why_no_merge;  /* the first access that is not such an update */
    yk_reason why_ordered;   /* the first that needs one device, unless the buffer is exclusive or merged */
    yk_reason why_unknown;   /* the first that needs one device in any case */
    yk_shape shapes[YK_SHAPES];
} yk_accesses;

/* shape.c. The guard of the access has been entered. False if it touches nothing of its buffer. */
bool yk_shape_of(yk_evaluator *self, const yk_access *access, yk_linear offset, yk_shape *out, bool *outside);
yk_pattern yk_whole_shape(unsigned modes, yk_span items, yk_span bytes);
yk_pattern yk_finish_pattern(const yk_pattern *shape, size_t first_item);

/* The pattern of `size` bytes at an exact offset within an argument. */
bool yk_trace_offset(yk_evaluator *self, const yk_linear *offset, size_t argument, size_t size,
                     yk_shape *out);

/* certainty.c. The first takes an offset whose shape is tight, and its range. */
bool yk_covers_pattern(yk_evaluator *self, const yk_linear *offset, yk_interval range, size_t size);
bool yk_surely_leaves(yk_evaluator *self, const yk_linear *offset, yk_interval allowed);

/* indices.c. The guard of the access has been entered, and the case is assumed. False if there are no bounds.
 */
bool yk_note_index(yk_evaluator *self, yk_case within, yk_shape *shape);

/* scatter.c. For a plain write whose pattern is wide; YK_CAUSE_NONE if devices may each write a copy. */
yk_cause yk_why_not_scattered(const yk_evaluator *self, const yk_shape *written);

/* union.c */
void yk_add_shape(yk_accesses *buffer, const yk_shape *shape);
void yk_reduce_shapes(yk_accesses *buffer);
bool yk_same_bytes(const yk_pattern *a, const yk_pattern *b);

/* collect.c. Adds what one form of the kernel does to `buffers`, which has an entry for each of the touches.
 * It is false if memory runs out. */
bool yk_collect(const yk_kernel_summary *kernel, const yk_grid *grid, const yk_argument *arguments,
                size_t argument_count, yk_accesses *buffers, yk_derived *run);

/* sharing.c. `declared` is the argument with a merge, or NULL. */
void yk_decide_sharing(const yk_accesses *buffer, const yk_argument *declared, size_t items, size_t group,
                       yk_touch *out);

/* Sums wrap around, so their signedness does not matter. */
bool yk_is_same_update(const yk_access *update, yoke_type type, yoke_op op);

/* The least common multiple, or `limit` if that is less. */
size_t yk_common_block(size_t a, size_t b, size_t limit);

#endif
