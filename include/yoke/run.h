/* Runs. A run of n items gives each device ranges of items; Yoke reads from the kernel's source which
 * bytes an item touches, and moves those. */
#ifndef YOKE_RUN_H
#define YOKE_RUN_H

#include <yoke/status.h>
#include <yoke/types.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum yoke_arg_kind {
    YOKE_ARG_IN = 1,
    YOKE_ARG_OUT,
    YOKE_ARG_INOUT,
    YOKE_ARG_MERGE,
    YOKE_ARG_VALUE,
    YOKE_ARG_LOCAL,
    YOKE_ARG_BUFFER
} yoke_arg_kind;

/* Made by the functions below; its fields are private. */
typedef struct yoke_arg {
    yoke_arg_kind kind;
    yoke_type type;
    yoke_op op;
    bool whole;
    bool trusted;
    unsigned char indirection;
    unsigned char reserved; /* zero */
    yoke_buffer *buffer;
    const void *value;
    size_t size;
    size_t rows_per_item;
    size_t items_per_row;
    size_t halo;
} yoke_arg;

/* The usual argument: Yoke works out what the kernel does with it. */
yoke_arg yoke_buffer_arg(yoke_buffer *buffer);

/* Takes a declaration at its word where Yoke cannot prove it. A kernel that breaks it gives wrong results,
 * which YOKE_CHECK finds. A buffer that is passed twice is trusted only if both arguments are. */
yoke_arg yoke_trusted(yoke_arg arg);

/* The declarations. Unless trusted, they are only checked against the range and the parameter, and the
 * source decides what moves. */

/* Item i reads row i of a stretched buffer, or any row of a cloned one. */
yoke_arg yoke_in(yoke_buffer *buffer);

/* Item i writes all of row i, and does not read it first. */
yoke_arg yoke_out(yoke_buffer *buffer);

/* Item i reads as for yoke_in, and may write any part of row i. */
yoke_arg yoke_inout(yoke_buffer *buffer);

/* Any item may update any element of a cloned buffer by `op`, typically with atomics. The result is what the
 * buffer held before, combined with the updates of all devices. Only floats need this, as it changes their
 * rounding. If the kernel does anything else with the buffer, the run stays on one device. */
yoke_arg yoke_merge(yoke_buffer *buffer, yoke_type type, yoke_op op);

/* A value, copied when the run is called. */
yoke_arg yoke_value(const void *value, size_t size);

/* __local memory for each work-group. */
yoke_arg yoke_local(size_t bytes);

/* Item i stands for the `rows` rows from i * rows on. The last item's may be cut short by the buffer's end.
 */
yoke_arg yoke_rows_per_item(yoke_arg arg, size_t rows);

/* Item i stands for row i / items, such as one result for each work-group. The items of a row stay on one
 * device. */
yoke_arg yoke_items_per_row(yoke_arg arg, size_t items);

/* An item also reads up to `rows` rows on each side of its own. */
yoke_arg yoke_halo(yoke_arg input, size_t rows);

/* Rows of unequal number: item i stands for the rows from offsets[i] up to offsets[i + 1], as after a count
 * and an exclusive scan. If there is no offset after the last item's, its rows reach to the buffer's end.
 * `type` is that of the offsets, an integer. With the modifiers above, k items share an offset, which counts
 * in r rows. */
yoke_arg yoke_rows_by_offsets(yoke_arg arg, yoke_buffer *offsets, yoke_type type);

/* The same for a gather: item i stands for row indices[i]. */
yoke_arg yoke_rows_by_index(yoke_arg arg, yoke_buffer *indices, yoke_type type);

/* An item may touch any row, so the buffer must fit on each device that takes part. A run that writes a whole
 * buffer goes to one device, and rows that it does not write keep their contents, except under yoke_out,
 * which promises that the run writes them all. */
yoke_arg yoke_whole(yoke_arg arg);

enum {
    YOKE_SPLIT_DIMENSION_0 = 256 /* for yoke_range.split, in which 0 may leave the choice to Yoke */
};

/* The items of a general run. Fields left zero take their defaults. Yoke picks the dimension to cut if
 * `split` and `first` are 0, some argument is a yoke_buffer_arg, and none declares rows or is trusted. */
typedef struct yoke_range {
    unsigned dimensions; /* 1 to 3; 0 means 1 */
    unsigned split;      /* the dimension that is cut between devices: its global id is the item number */
    size_t size[3];      /* items in each dimension */
    size_t group[3];     /* the work-group size; all zero leaves it to the kernel or to Yoke */
    size_t first;        /* the first item, for a sub-range: the global offset of dimension `split` */
    yoke_device *device; /* runs everything on this device; NULL leaves the choice to Yoke */
} yoke_range;

/* Runs the items, with one argument for each of the kernel's parameters, and waits for them.
 *
 * These failures change nothing:
 *   YOKE_ERROR_ARGUMENT   an argument does not fit its parameter, the work-group or local memory is over
 *                         every device's limit, or some item is certain to touch a byte outside a buffer
 *   YOKE_ERROR_MEMORY     no device can hold what one work-group needs; the message names the wide access
 *   YOKE_ERROR_NO_DEVICE  the kernel runs on none of the devices that the range allows
 *   YOKE_ERROR_CHECK      YOKE_CHECK found a trusted declaration broken
 *
 * After these, each row that it was to write is right, as it was, or lost:
 *   YOKE_ERROR_LOST       rows that it reads are lost
 *   YOKE_ERROR_DEVICE     a driver failed, and no other device could take over */
yoke_status yoke_run(yoke_kernel *kernel, size_t items, const yoke_arg *args, size_t arg_count);
yoke_status yoke_run_range(yoke_kernel *kernel, const yoke_range *range, const yoke_arg *args,
                           size_t arg_count);

/* Check the arguments, queue the run and return. Queued work is done in order, and every later call sees its
 * results. If it fails, yoke_wait says why. One that failed midway loses the rows that it did not finish. One
 * that had not begun changes nothing, but its outputs give its error until yoke_wait has returned. */
yoke_status yoke_run_async(yoke_kernel *kernel, size_t items, const yoke_arg *args, size_t arg_count);
yoke_status yoke_run_range_async(yoke_kernel *kernel, const yoke_range *range, const yoke_arg *args,
                                 size_t arg_count);

/* Waits for all queued work, and returns its first failure since the last wait. */
yoke_status yoke_wait(yoke_manager *manager);

/* The same, but returns YOKE_ERROR_TIMEOUT after `seconds`. The work then goes on. */
yoke_status yoke_wait_for(yoke_manager *manager, double seconds);

#ifdef __cplusplus
}
#endif

#endif
