/* Reduce and scan over a work-group of any size and shape. For OP add, min or max, and TYPE int, uint, long,
 * ulong, float or double:
 *
 *   TYPE yoke_group_reduce_OP_TYPE(TYPE value, __local TYPE *scratch);
 *   TYPE yoke_group_scan_inclusive_OP_TYPE(TYPE value, __local TYPE *scratch);
 *   TYPE yoke_group_scan_exclusive_OP_TYPE(TYPE value, __local TYPE *scratch);
 *
 * Every item of the group makes the call and gets its result. `scratch` has one element for each item, and is
 * free again on return. Integer sums wrap around; min and max pass over NaN. Sums are made in the same order
 * on every device. */
#ifndef YOKE_CL_GROUP_H
#define YOKE_CL_GROUP_H

static inline uint yoke_group_items(void)
{
    return (uint)(get_local_size(0) * get_local_size(1) * get_local_size(2));
}

/* The item's place in a scan. */
static inline uint yoke_group_rank(void)
{
    return (uint)((get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) +
                  get_local_id(0));
}

/* One item scans each chunk, and then one the chunks' ends. An odd length spreads the items over the banks of
 * local memory. The functions are always inlined, since PoCL 3.1 crashes on a static function that is only
 * ever given one __local array. */
#define YOKE_GROUP_CHUNK 17u

#define YOKE_DEFINE_GROUP(suffix, type, combine, identity)                                                   \
    __attribute__((always_inline)) static inline void yoke_group_scan_run_##suffix(                          \
        __local type *yk_scratch, uint yk_at, uint yk_end, uint yk_step)                                     \
    {                                                                                                        \
        type yk_sum = yk_scratch[yk_at];                                                                     \
        for (yk_at += yk_step; yk_at < yk_end; yk_at += yk_step)                                             \
            yk_scratch[yk_at] = yk_sum = combine(yk_sum, yk_scratch[yk_at]);                                 \
    }                                                                                                        \
    /* The first `count` items' values, combined. */                                                         \
    __attribute__((always_inline)) static inline type yoke_group_prefix_##suffix(                            \
        type yk_value, __local type *yk_scratch, uint yk_count)                                              \
    {                                                                                                        \
        uint yk_items = yoke_group_items();                                                                  \
        uint yk_rank = yoke_group_rank();                                                                    \
        uint yk_chunk = yk_rank * YOKE_GROUP_CHUNK;                                                          \
        yk_scratch[yk_rank] = yk_value;                                                                      \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                        \
        if (yk_chunk < yk_items)                                                                             \
            yoke_group_scan_run_##suffix(yk_scratch, yk_chunk, min(yk_chunk + YOKE_GROUP_CHUNK, yk_items),   \
                                         1);                                                                 \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                        \
        if (yk_rank == 0 && yk_items > YOKE_GROUP_CHUNK)                                                     \
            yoke_group_scan_run_##suffix(yk_scratch, YOKE_GROUP_CHUNK - 1, yk_items, YOKE_GROUP_CHUNK);      \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                        \
        uint yk_whole = yk_count - yk_count % YOKE_GROUP_CHUNK;                                              \
        type yk_result = yk_count ? yk_scratch[yk_count - 1] : (type)(identity);                             \
        if (yk_whole && yk_whole != yk_count)                                                                \
            yk_result = combine(yk_scratch[yk_whole - 1], yk_result);                                        \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                        \
        return yk_result;                                                                                    \
    }                                                                                                        \
    __attribute__((always_inline)) static inline type yoke_group_reduce_##suffix(type yk_value,              \
                                                                                 __local type *yk_scratch)   \
    {                                                                                                        \
        return yoke_group_prefix_##suffix(yk_value, yk_scratch, yoke_group_items());                         \
    }                                                                                                        \
    __attribute__((always_inline)) static inline type yoke_group_scan_inclusive_##suffix(                    \
        type yk_value, __local type *yk_scratch)                                                             \
    {                                                                                                        \
        return yoke_group_prefix_##suffix(yk_value, yk_scratch, yoke_group_rank() + 1);                      \
    }                                                                                                        \
    __attribute__((always_inline)) static inline type yoke_group_scan_exclusive_##suffix(                    \
        type yk_value, __local type *yk_scratch)                                                             \
    {                                                                                                        \
        return yoke_group_prefix_##suffix(yk_value, yk_scratch, yoke_group_rank());                          \
    }

#define YOKE_GROUP_ADD(a, b) ((a) + (b))
#define YOKE_GROUP_ADD_INT(a, b) as_int(as_uint(a) + as_uint(b))
#define YOKE_GROUP_ADD_LONG(a, b) as_long(as_ulong(a) + as_ulong(b))

#define YOKE_DEFINE_GROUPS(type, sum, least, greatest, lowest, highest)                                      \
    YOKE_DEFINE_GROUP(add_##type, type, sum, 0)                                                              \
    YOKE_DEFINE_GROUP(min_##type, type, least, highest)                                                      \
    YOKE_DEFINE_GROUP(max_##type, type, greatest, lowest)

YOKE_DEFINE_GROUPS(int, YOKE_GROUP_ADD_INT, min, max, INT_MIN, INT_MAX)
YOKE_DEFINE_GROUPS(uint, YOKE_GROUP_ADD, min, max, 0, UINT_MAX)
YOKE_DEFINE_GROUPS(long, YOKE_GROUP_ADD_LONG, min, max, LONG_MIN, LONG_MAX)
YOKE_DEFINE_GROUPS(ulong, YOKE_GROUP_ADD, min, max, 0, ULONG_MAX)
YOKE_DEFINE_GROUPS(float, YOKE_GROUP_ADD, fmin, fmax, -INFINITY, INFINITY)

#ifdef YOKE_FP64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
YOKE_DEFINE_GROUPS(double, YOKE_GROUP_ADD, fmin, fmax, -INFINITY, INFINITY)
#endif

#endif
