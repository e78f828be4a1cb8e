/* The parts of a sort. Each leaves its input alone and gives the sorted rows in scratch. */
#ifndef YK_PRIMITIVES_SORT_H
#define YK_PRIMITIVES_SORT_H

#include "primitives/call.h"

/* `values` is NULL, or has rows of 4 or 8 bytes. */
typedef struct yk_pairs {
    yoke_buffer *keys, *values;
} yk_pairs;

typedef struct yk_sorting {
    yoke_type type;
    yoke_order order;
    size_t key_size, value_size; /* the latter is 0 without values */
} yk_sorting;

yoke_status yk_take_pairs(yk_call *call, const yk_sorting *sorting, size_t rows, yk_pairs *out);

/* The most rows that the device can sort at once, with `kept_bytes` of its memory put aside. */
size_t yk_sort_capacity(const yk_call *call, const yk_sorting *sorting, yoke_device *device,
                        size_t kept_bytes);

/* Whether the host waits between the device's radix passes, so that it starts no other device meanwhile. */
bool yk_sort_waits(const yk_call *call, const yk_sorting *sorting, const yoke_device *device);

/* Sorts from 1 up to that many rows on call->device. It may be under way when this returns. */
yoke_status yk_sort_on_device(yk_call *call, const yk_sorting *sorting, yk_pairs from, yk_pairs *out);

/* A whole sort in place, on devices of its own choice, for other primitives to build on. */
yoke_status yk_sort(yk_call *call, yk_pairs pairs, yoke_type type, yoke_order order);

#endif
