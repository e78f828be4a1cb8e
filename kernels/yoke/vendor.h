/* Every line of vendor-specific code is here. Each has a portable form where it is used. YOKE_NVIDIA is ten
 * times the device's compute capability. */
#ifndef YOKE_CL_VENDOR_H
#define YOKE_CL_VENDOR_H

#ifdef YOKE_NVIDIA

/* The analysis compiles for a target that has only one class of registers. */
#ifdef YOKE_ANALYSIS
#define YOKE_REGISTER(of_ptx, plain) plain
#else
#define YOKE_REGISTER(of_ptx, plain) of_ptx
#endif

#define YOKE_DEFINE_PTX_ADD(name, space, type, instruction, output, input)                                   \
    static inline type name(volatile space type *yk_to, type yk_value)                                       \
    {                                                                                                        \
        type yk_old;                                                                                         \
        __asm__ volatile(instruction " %0, [%1], %2;"                                                        \
                         : YOKE_REGISTER(output, "=r")(yk_old)                                               \
                         : YOKE_REGISTER("l", "r")((ulong)yk_to), YOKE_REGISTER(input, "r")(yk_value)        \
                         : "memory");                                                                        \
        return yk_old;                                                                                       \
    }

/* The global form flushes subnormal numbers to zero, as CUDA's atomicAdd does. */
#define YOKE_NATIVE_ATOMIC_FLOAT 1
YOKE_DEFINE_PTX_ADD(yoke_atomic_add_float, __global, float, "atom.global.add.f32", "=f", "f")
YOKE_DEFINE_PTX_ADD(yoke_atomic_add_local_float, __local, float, "atom.shared.add.f32", "=f", "f")

#if defined(YOKE_FP64) && YOKE_NVIDIA >= 60
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define YOKE_NATIVE_ATOMIC_DOUBLE 1
YOKE_DEFINE_PTX_ADD(yoke_atomic_add_double, __global, double, "atom.global.add.f64", "=d", "d")
YOKE_DEFINE_PTX_ADD(yoke_atomic_add_local_double, __local, double, "atom.shared.add.f64", "=d", "d")
#endif

/* A warp is 32 items with consecutive local ids. All of them must make each of these calls. */
#if YOKE_NVIDIA >= 30
#define YOKE_NATIVE_WARPS 1

/* The `value` of the item `distance` places before, or the caller's own if there is none in its warp. */
static inline uint yoke_warp_shuffle_up(uint yk_value, uint yk_distance)
{
    uint yk_other;
    __asm__ volatile("shfl.sync.up.b32 %0, %1, %2, 0, 0xffffffff;"
                     : "=r"(yk_other)
                     : "r"(yk_value), "r"(yk_distance));
    return yk_other;
}

#define yoke_warp_barrier() __asm__ volatile("bar.warp.sync 0xffffffff;" ::: "memory")
#endif

#endif

/* Orders a warp's use of local memory. In portable code the whole work-group must call it. */
#ifndef yoke_warp_barrier
#define yoke_warp_barrier() barrier(CLK_LOCAL_MEM_FENCE)
#endif

/* PoCL ignores prefetch(). */
#if defined(YOKE_CPU) && defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__)) &&              \
    !defined(__SPIR__)
#define yoke_prefetch(address) __builtin_prefetch(address)
#else
#define yoke_prefetch(address) prefetch(address, 1)
#endif

#endif
