/* `real` is float or double, as INTERNAL_PRECISION in the config or -DYOKE_PRECISION=32 or 64 says; by
 * default double. The host asks yoke_manager_precision. A device without fp64 is left out rather than given
 * floats. */
#ifndef YOKE_CL_REAL_H
#define YOKE_CL_REAL_H

#if YOKE_PRECISION == 64

#ifdef YOKE_FP64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
typedef double real;
typedef double2 real2;
typedef double3 real3;
typedef double4 real4;
typedef double8 real8;
typedef double16 real16;
#define YOKE_REAL_EPSILON DBL_EPSILON
#define YOKE_REAL_MIN DBL_MIN
#define YOKE_REAL_MAX DBL_MAX
#define YOKE_REAL_PI M_PI
#define yoke_atomic_add_real yoke_atomic_add_double
#define yoke_atomic_add_local_real yoke_atomic_add_local_double

#elif YOKE_PRECISION == 32

typedef float real;
typedef float2 real2;
typedef float3 real3;
typedef float4 real4;
typedef float8 real8;
typedef float16 real16;
#define YOKE_REAL_EPSILON FLT_EPSILON
#define YOKE_REAL_MIN FLT_MIN
#define YOKE_REAL_MAX FLT_MAX
#define YOKE_REAL_PI M_PI_F
#define yoke_atomic_add_real yoke_atomic_add_float
#define yoke_atomic_add_local_real yoke_atomic_add_local_float

#else
#error YOKE_PRECISION must be 32 or 64
#endif

#endif
