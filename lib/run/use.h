/* How a run uses one buffer, and so which rows some items touch. */
#ifndef YK_RUN_USE_H
#define YK_RUN_USE_H

#include <yoke/run.h>

#include "memory/buffer.h"

typedef struct yk_use {
    yoke_buffer *buffer;
    size_t rows_per_item, items_per_row, halo;
    bool reads;      /* an item needs its own rows, and the halo */
    bool writes;     /* and changes them */
    bool everywhere; /* it may read any row, so a device holds them all */
    bool scatters;   /* it may write any row */
    bool merges;     /* but only by `op`, so each device can have a partial result of its own */
    bool constant;   /* the kernel takes it as __constant */
    yoke_type type;
    yoke_op op;
} yk_use;

/* The rows that the items stand for. */
static inline yk_span yk_own_rows(const yk_use *use, yk_span items)
{
    if (use->scatters || !use->rows_per_item)
        return yk_all_rows(use->buffer);
    size_t begin = items.begin;
    size_t end = items.end;
    if (use->items_per_row > 1) {
        begin /= use->items_per_row;
        end = yk_span_empty(items) ? begin : (end - 1) / use->items_per_row + 1;
    }
    size_t rows = use->buffer->rows;
    return (yk_span){yk_min(begin * use->rows_per_item, rows), yk_min(end * use->rows_per_item, rows)};
}

/* The rows that must lie in a device's memory while it runs the items. */
static inline yk_span yk_reached_rows(const yk_use *use, yk_span items)
{
    if (use->everywhere)
        return yk_all_rows(use->buffer);
    return yk_span_empty(items) ? (yk_span){0}
                                : yk_span_widen(yk_own_rows(use, items), use->halo, use->buffer->rows);
}

/* The items that stand for the rows, as far as these hold whole ones. The use has rows for each item. */
static inline yk_span yk_items_of(const yk_use *use, yk_span rows)
{
    size_t begin = (rows.begin + use->rows_per_item - 1) / use->rows_per_item;
    size_t end =
        (rows.end + (rows.end == use->buffer->rows ? use->rows_per_item - 1 : 0)) / use->rows_per_item;
    return (yk_span){begin * use->items_per_row, yk_max(begin, end) * use->items_per_row};
}

static inline double yk_bytes_per_item(const yk_use *use)
{
    return (double)use->buffer->row_size * (double)use->rows_per_item / (double)use->items_per_row;
}

#endif
