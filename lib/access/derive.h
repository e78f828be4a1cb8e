/* Deriving footprints: from a kernel's summary, a range and the arguments to what each buffer's items touch.
 * Whatever cannot be proved comes out wider, never narrower. */
#ifndef YK_ACCESS_DERIVE_H
#define YK_ACCESS_DERIVE_H

#include <stdatomic.h>

#include "access/cause.h"
#include "access/footprint.h"

enum {
    YK_MOST_PATTERNS = 8,
    YK_INDEX_SOURCES = 3,
    YK_BEST_SPLIT = 3
};

/* Each size is at least 1, and each size and offset at most 2^48. Entries beyond `dimensions` are ignored. */
typedef struct yk_grid {
    unsigned dimensions;
    unsigned split; /* or YK_BEST_SPLIT */
    size_t size[3], offset[3];
    size_t group[3]; /* zeros: the kernel's required size, or else any, even within one run */
} yk_grid;

/* A __local argument is all zeros. */
typedef struct yk_argument {
    const void *value;   /* `size` bytes; NULL stands for any value */
    const void *buffer;  /* only compared: it is the same for arguments that share a buffer */
    size_t offset, size; /* the part of the buffer that the kernel is given, which ends below 2^56 */
    bool merges;         /* a merge is declared, of: */
    yoke_type type;
    yoke_op op;
} yk_argument;

/* The forms that one kernel takes on the devices that may run it. The result holds for all of them. An entry
 * is NULL where there is no summary, and any buffer is then read and written anywhere, on one device. */
typedef struct yk_forms {
    const yk_kernel_summary *const *kernels;
    size_t count; /* at least 1 */
} yk_forms;

/* Unsigned integers from which an offset is loaded. */
typedef struct yk_index_source {
    size_t argument;                /* the run does not write its buffer */
    yk_pattern elements;            /* their bytes */
    size_t size;                    /* of each: 1, 2, 4 or 8, to which they are aligned in the buffer */
    int64_t begin_scale, end_scale; /* not negative */
    size_t gap;                     /* the bounds hold only if no element exceeds the one so many bytes on */
} yk_index_source;

/* If none of their elements exceeds `largest`, some items touch only bytes from `begin` plus each source's
 * begin_scale times its least element, up to `end` plus each end_scale times the greatest. Where a source has
 * no element for them, that holds for any value. No sum overflows. */
typedef struct yk_index_bounds {
    size_t count; /* of sources; without any there are no bounds */
    yk_index_source sources[YK_INDEX_SOURCES];
    int64_t begin, end;
    uint64_t largest;
} yk_index_bounds;

typedef struct yk_pattern_note {
    yk_reason why_wide;
    yk_index_bounds index;
} yk_pattern_note;

/* What a run does with one buffer. Items are global ids, and bytes count from the buffer's start. */
typedef struct yk_touch {
    size_t argument; /* the first that passes it */
    yk_footprint footprint;
    size_t alignment;     /* the largest that an access needs; at least 1 */
    size_t write_size;    /* every write is made of whole, aligned elements of this size; 0 without writes */
    yk_reason why_shared; /* where it is YK_SCATTERED or YK_ORDERED */
    yk_reason
        why_no_merge; /* where a merge is declared that the kernel contradicts; the footprint ignores it */
    yk_pattern patterns[YK_MOST_PATTERNS];
    yk_pattern_note notes[YK_MOST_PATTERNS];
} yk_touch;

/* It never changes, so any thread may use it. A reason whose cause is YK_CAUSE_NONE says "no". */
typedef struct yk_derived {
    atomic_size_t references;
    unsigned split;
    size_t block; /* a multiple of every footprint's, or else the run's size */
    yk_reason one_device;
    yk_reason outside;                       /* an access that is certain to lie outside its buffer */
    uint8_t touch_of[YK_SUMMARY_PARAMETERS]; /* for each argument that is a buffer */
    size_t touch_count;
    yk_touch touches[];
} yk_derived;

/* There are at most YK_SUMMARY_PARAMETERS arguments. It fails only if memory runs out. */
yoke_status yk_derive(yk_forms forms, const yk_grid *grid, const yk_argument *arguments,
                      size_t argument_count, yk_derived **out);

void yk_derived_retain(yk_derived *derived);
void yk_derived_release(yk_derived *derived); /* takes NULL */

/* The first argument that passes the same buffer as this one. */
static inline size_t yk_first_alias(const yk_argument *arguments, size_t index)
{
    size_t first = 0;
    while (arguments[first].buffer != arguments[index].buffer)
        first++;
    return first;
}

#endif
