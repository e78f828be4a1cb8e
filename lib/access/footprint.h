/* Footprints: which bytes of one buffer some items of a run may read, may write and surely write. Nothing
 * that uses a footprint asks where it came from. An item is one index of the dimension that is split. */
#ifndef YK_ACCESS_FOOTPRINT_H
#define YK_ACCESS_FOOTPRINT_H

#include <stdint.h>

#include <yoke/types.h>

#include "access/stripes.h"

enum {
    YK_MAY_READ = 1,
    YK_MAY_WRITE = 2,
    YK_MUST_WRITE = 4 /* only with YK_MAY_WRITE: a unit's items together write all of its bytes */
};

/* Items form units of `unit_items`, counted from items.begin. Unit u touches, within `bounds`:
 *   a span    `length` bytes from base + u * step on;
 *   stripes   the same `repeats` times, each `stride` bytes after the last;
 *   indexed   a range of its own, of at most `length` bytes, and on average `step` after the last;
 *   all       a span with a step of 0.
 * For any unit, these sums stay within 2^62 of zero. */
typedef struct yk_pattern {
    unsigned modes;
    yk_span items; /* other items touch nothing */
    size_t unit_items;
    int64_t base, step;
    size_t length;
    size_t repeats, stride; /* `repeats` is 0 or 1 for a span */
    /* NULL unless indexed, which is never YK_MUST_WRITE. Of n units, unit u has ranges[n + u], and any
     * ranges[i] before those is the hull of ranges[2 i] and ranges[2 i + 1]. */
    const yk_span *ranges;
    yk_span bounds; /* within the buffer */
} yk_pattern;

/* How the writes of items on different devices come together. */
typedef enum yk_sharing {
    YK_EXCLUSIVE, /* between cuts, yk_pattern_bytes gives disjoint sets for all patterns that may write */
    YK_MERGED,    /* items only update elements by one operation, so each device can have a partial result */
    YK_SCATTERED, /* the sets overlap, but no byte is written by two work-groups: what changed can be combined
                   */
    YK_ORDERED    /* items communicate through the buffer, so they need one device */
} yk_sharing;

/* The union of its patterns, which it does not own. */
typedef struct yk_footprint {
    const yk_pattern *patterns;
    size_t count;
    yk_sharing sharing;
    size_t block;   /* cuts lie at multiples of this many items from the run's first; at least 1 */
    yoke_type type; /* of a merge */
    yoke_op op;
    size_t write_size; /* if scattered: writes are made of whole, aligned elements of this size */
} yk_footprint;

// NOLINTBEGIN(bugprone-macro-parentheses): `it` is declared
#define YK_FOR_PATTERNS(it, footprint)                                                                       \
    for (const yk_pattern *it = (footprint)->patterns; (it) < (footprint)->patterns + (footprint)->count;    \
         (it)++)
// NOLINTEND(bugprone-macro-parentheses)

/* Any of `items` may touch any of a buffer's `size` bytes. YK_MUST_WRITE holds for them all together. */
yk_pattern yk_pattern_whole(unsigned modes, yk_span items, size_t size);

/* A set that holds every byte that the items may touch. It includes the gaps between neighbouring units. */
yk_stripes yk_pattern_bytes(const yk_pattern *pattern, yk_span items);

/* Whether that set must be current before the items run: they may read it, or may leave some of it as it is.
 */
bool yk_pattern_needs_contents(const yk_pattern *pattern, yk_span items);

/* The modes of all patterns. */
unsigned yk_footprint_modes(const yk_footprint *footprint);

/* The least span around what the items may touch by the patterns that have one of `modes`. */
yk_span yk_footprint_hull(const yk_footprint *footprint, unsigned modes, yk_span items);

#endif
