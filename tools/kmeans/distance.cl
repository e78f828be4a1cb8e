/* Distances from points with COLUMNS columns, all within [-1, 1], to centres. The padding is NaN, which is
 * never near anything. Centres come in fours, column by column, padded with infinite ones. */
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

/* A GPU keeps a work-item's points in registers, if they fit. */
#if WORKERS == 1
#define LANES 16
#elif COLUMNS <= 24 || COLUMNS >= WIDE
#define LANES 4
#else
#define LANES 2
#endif

typedef VECTOR(REAL) reals;
typedef VECTOR(uint) uints;
typedef JOIN(REAL, 4) real4;

/* Adds column j to the squared distances to 4 * `fours` centres. The shorter |c|^2 - 2 x.c would cancel for
 * tight clusters that lie far apart. */
HELPER void add_column(reals x, __global const real4 *centres, size_t j, int fours, reals *distance)
{
#pragma unroll
    for (int i = 0; i < fours; i++) {
        real4 c = centres[i * COLUMNS + j];
        distance[4 * i] += (x - c.x) * (x - c.x);
        distance[4 * i + 1] += (x - c.y) * (x - c.y);
        distance[4 * i + 2] += (x - c.z) * (x - c.z);
        distance[4 * i + 3] += (x - c.w) * (x - c.w);
    }
}

/* For the LANES points from `first` on. */
HELPER void measure(__global const reals *points, size_t first, __global const real4 *centres, int fours,
                    reals *distance)
{
    __global const reals *point = points + POINT_AT(first, COLUMNS);
#pragma unroll
    for (int i = 0; i < 4 * fours; i++)
        distance[i] = 0;
#if WORKERS == 1
/* Unrolling would push the sums out of the registers. */
#pragma unroll 1
#elif COLUMNS <= 64
#pragma unroll
#else
#pragma unroll 8
#endif
    for (uint j = 0; j < COLUMNS; j++) {
#if WORKERS == 1 && COLUMNS > 24
        yoke_prefetch(points + (first + BLOCK) / LANES * COLUMNS + j); /* the next block, in memory's order */
#endif
        add_column(point[j * COLUMN_STEP], centres, j, fours, distance);
    }
}
