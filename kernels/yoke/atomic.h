/* Atomic addition of floating-point numbers. Each function returns what `to` held before:
 *
 *   float  yoke_atomic_add_float(volatile __global float *to, float value);
 *   float  yoke_atomic_add_local_float(volatile __local float *to, float value);
 *   double yoke_atomic_add_double(volatile __global double *to, double value);
 *   double yoke_atomic_add_local_double(volatile __local double *to, double value);
 *
 * The last two need fp64 and 64-bit atomics. With <yoke/real.h> there are also yoke_atomic_add_real and
 * yoke_atomic_add_local_real. Pass a buffer that all items add to with yoke_merge. */
#ifndef YOKE_CL_ATOMIC_H
#define YOKE_CL_ATOMIC_H

#include <yoke/vendor.h>

/* It compares bits, so it also ends for NaN. On always_inline, see group.h. */
#define YOKE_DEFINE_ATOMIC_ADD(name, space, type, as_type, bits, as_bits, exchange)                          \
    __attribute__((always_inline)) static inline type name(volatile space type *yk_to, type yk_value)        \
    {                                                                                                        \
        volatile space bits *yk_word = (volatile space bits *)yk_to;                                         \
        bits yk_seen = *yk_word;                                                                             \
        bits yk_old;                                                                                         \
        do {                                                                                                 \
            yk_old = yk_seen;                                                                                \
            yk_seen = exchange(yk_word, yk_old, as_bits(as_type(yk_old) + yk_value));                        \
        } while (yk_seen != yk_old);                                                                         \
        return as_type(yk_old);                                                                              \
    }

#ifndef YOKE_NATIVE_ATOMIC_FLOAT
YOKE_DEFINE_ATOMIC_ADD(yoke_atomic_add_float, __global, float, as_float, uint, as_uint, atomic_cmpxchg)
YOKE_DEFINE_ATOMIC_ADD(yoke_atomic_add_local_float, __local, float, as_float, uint, as_uint, atomic_cmpxchg)
#endif

#if !defined(YOKE_NATIVE_ATOMIC_DOUBLE) && defined(YOKE_FP64) && defined(cl_khr_int64_base_atomics)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
YOKE_DEFINE_ATOMIC_ADD(yoke_atomic_add_double, __global, double, as_double, ulong, as_ulong, atom_cmpxchg)
YOKE_DEFINE_ATOMIC_ADD(yoke_atomic_add_local_double, __local, double, as_double, ulong, as_ulong,
                       atom_cmpxchg)
#endif

#endif
