/* B and its transpose for a regular sparse grid, where B[point][function] is a basis function's value.
 *
 * Of each subspace only one function is non-zero at a point. It differs from the root function, the product
 * of the widest hats, in at most FACTORS dimensions. So a point is stored as the root's value and, for each
 * dimension, x and 2 / (the widest hat at x). Padding and points on the boundary are all zeros. */
#if WORKERS == 1
#define LANES 8
#else
#define LANES 2
#endif

#define COLUMNS (2 * DIMENSIONS + 1)

typedef VECTOR(REAL) reals;
typedef VECTOR(int) ints;

/* As grid.h describes it. DIMENSION_MASK keeps every bit that a dimension can have. It costs less than a
 * minimum, and still shows Yoke that a point's columns lie in or next to its tile. */
typedef struct {
    uint first;
    uint shared;
    uint factor[FACTORS];
} subspace;

/* The non-zero function's value and number after each factor. Every index is a constant once the loops are
 * unrolled, so these stay in registers. */
typedef struct {
    reals value[FACTORS + 1];
    ints cell[FACTORS + 1];
} partial;

/* Applies the factors from `kept` on. */
HELPER void locate(__global const reals *point, const subspace *space, uint kept, partial *p)
{
#pragma unroll
    for (uint m = 0; m < FACTORS; m++) {
        if (m < kept)
            continue;
        uint depth = space->factor[m] & 31;
        uint dimension = space->factor[m] >> 5 & DIMENSION_MASK;
        __global const reals *column = point + (1 + 2 * dimension) * COLUMN_STEP;
        reals position = column[0] * (real)(1 << depth);
        ints cell = VECTOR(convert_int)(position);
        reals within = position - VECTOR(JOIN(convert_, REAL))(cell);
        reals half_hat = within < 1 - within ? within : 1 - within;
        p->value[m + 1] = p->value[m] * (half_hat * column[COLUMN_STEP]);
        p->cell[m + 1] = p->cell[m] << depth | cell;
    }
}

HELPER reals gather(__global const real *weights, ints cells)
{
    int cell[LANES];
    real weight[LANES];
    VECTOR(vstore)(cells, 0, cell);
#pragma unroll
    for (int i = 0; i < LANES; i++)
        weight[i] = weights[cell[i]];
    return VECTOR(vload)(0, weight);
}

/* values = B weights */
__kernel void evaluate(__global const reals *restrict points, __global const subspace *restrict spaces,
                       __global const real *restrict weights, __global reals *restrict values, uint tile,
                       uint space_count)
{
    if (is_idle())
        return;
    points += get_global_id(1) * (tile / LANES) * COLUMNS;
    values += get_global_id(1) * (tile / LANES);
    uint worker = get_group_id(0) * WORKERS + get_local_id(0);
    for (uint first = worker * LANES; first < tile; first += get_num_groups(0) * WORKERS * LANES) {
        __global const reals *point = points + POINT_AT((size_t)first, COLUMNS);
        partial p = {{point[0]}};
        reals sum = 0;
        subspace next = spaces[0]; /* loaded one turn early, to hide the wait */
        for (uint s = 0; s < space_count; s++) {
            subspace space = next;
            next = spaces[s + 1];
            locate(point, &space, space.shared, &p);
            sum += p.value[FACTORS] * gather(weights + space.first, p.cell[FACTORS]);
        }
        values[first / LANES] = sum;
    }
}

/* A group takes GROUP_SPACES subspaces. A worker takes RUN of them at one of SLICES slices of the tile, and
 * sums their first ROOM functions in local memory of its own, with no contention. Any further functions lie
 * in subspaces so large that atomics seldom meet. */
#define RUN (WORKERS < GROUP_SPACES ? GROUP_SPACES / WORKERS : 1)
#if WORKERS == 1
#define ROOM 4096
#else
#define ROOM (LEVEL > 5 ? 32 : 16)
#endif
#define SLICES (WORKERS * RUN / GROUP_SPACES)

/* result += transpose(B) values */
__kernel void project(__global const reals *restrict points, __global const subspace *restrict spaces,
                      __global const reals *restrict values, __global real *restrict result, uint tile,
                      uint space_count)
{
    __local real sums[ROOM][WORKERS];
    uint worker = get_local_id(0);
    uint start = get_group_id(0) * GROUP_SPACES + worker / SLICES * RUN;
    if (is_idle() || start >= space_count)
        return;
    points += get_global_id(1) * (tile / LANES) * COLUMNS;
    values += get_global_id(1) * (tile / LANES);
    spaces += start;
    result += spaces->first;
    uint run = RUN == 1 ? 1 : min(space_count - start, (uint)RUN);
    uint room = min(spaces[run].first - spaces->first, (uint)ROOM);
    for (uint i = 0; i < room; i++)
        sums[i][worker] = 0;

    for (uint first = worker % SLICES * LANES; first < tile; first += SLICES * LANES) {
        __global const reals *point = points + POINT_AT((size_t)first, COLUMNS);
        partial p = {{point[0] * values[first / LANES]}};
        for (uint s = 0; s < run; s++) {
            subspace space = spaces[s];
            locate(point, &space, s ? space.shared : 0, &p);
            int cell[LANES];
            real term[LANES];
            VECTOR(vstore)(p.cell[FACTORS] + (int)(space.first - spaces->first), 0, cell);
            VECTOR(vstore)(p.value[FACTORS], 0, term);
#pragma unroll
            for (int i = 0; i < LANES; i++)
                if (cell[i] < ROOM)
                    sums[cell[i]][worker] += term[i];
                else
                    JOIN(yoke_atomic_add_, REAL)(&result[cell[i]], term[i]);
        }
    }
    for (uint i = 0; i < room; i++)
        if (sums[i][worker] != 0)
            JOIN(yoke_atomic_add_, REAL)(&result[i], sums[i][worker]);
}
