/* The kernels' side of tiles.h. Dimension 1 of a run counts tiles, and Yoke splits that one.
 *
 * A work-group does the same job on every device, in one of two shapes. On a GPU all its work-items share the
 * job, each with short vectors. On a CPU the first does it alone, with long vectors, and needs neither
 * barriers nor local atomics. */
#include <yoke/atomic.h>

#ifdef YOKE_CPU
#pragma clang diagnostic ignored "-Wpsabi" /* vectors longer than the CPU's own are meant */
#define WORKERS 1
#define is_idle() (get_local_id(0) > 0)
#define wait_for_group()
#else
#define WORKERS GROUP
#define is_idle() false
#define wait_for_group() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif

/* PoCL loses a kernel's __local variables in a helper that it does not inline. */
#define HELPER static inline __attribute__((always_inline))

#define JOIN_NOW(a, b) a##b
#define JOIN(a, b) JOIN_NOW(a, b)

/* Each file sets LANES, the number of points that a work-item takes at once. */
#define VECTOR(name) JOIN(name, LANES)

typedef REAL real;

/* Where column 0 of a point lies, in vectors. The next column is COLUMN_STEP further on. */
#define COLUMN_STEP (BLOCK / LANES)
#define POINT_AT(point, columns) ((point) / BLOCK * (columns)*COLUMN_STEP + (point) % BLOCK / LANES)
