/* k-means on tiles of points with COLUMNS columns, all within [-1, 1]. The padding is NaN, which is never
 * near anything. Centres come in fours, column by column, padded to a multiple of 16 with infinite ones. */
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

/* A GPU keeps a work-item's points in registers, if they fit. */
#if WORKERS == 1
#define LANES 16
#elif COLUMNS <= 24
#define LANES 4
#else
#define LANES 2
#endif

/* Points that do not fit are read once for so many fours of centres. */
#define FOURS (WORKERS > 1 && COLUMNS > 64 ? 4 : 1)

/* The values that a work-item loads before it adds any. */
#define BATCH (COLUMNS <= 24 ? COLUMNS + 1 : 8)

typedef VECTOR(REAL) reals;
typedef JOIN(REAL, 4) real4;

/* Squared distances to 4 * `fours` centres. The shorter |c|^2 - 2 x.c would cancel for tight clusters that
 * lie far apart. */
HELPER void measure(__global const reals *point, __global const real4 *centres, int fours, reals *distance)
{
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
        reals x = point[j * COLUMN_STEP];
#if WORKERS == 1 && COLUMNS > 24
        yoke_prefetch(point + (COLUMNS + j) * COLUMN_STEP); /* the next block */
#endif
#pragma unroll
        for (int i = 0; i < fours; i++) {
            real4 c = centres[i * COLUMNS + j];
            distance[4 * i] += (x - c.x) * (x - c.x);
            distance[4 * i + 1] += (x - c.y) * (x - c.y);
            distance[4 * i + 2] += (x - c.z) * (x - c.z);
            distance[4 * i + 3] += (x - c.w) * (x - c.w);
        }
    }
}

/* The nearest centre, from 1; 0 for padding. */
HELPER VECTOR(uint) nearest(__global const reals *point, __global const real4 *centres, uint k)
{
    reals least = INFINITY;
    reals label = 0;
    real next = 1;
    for (uint first = 0; first < k; first += 4 * FOURS, centres += COLUMNS * FOURS) {
        reals distance[4 * FOURS];
        measure(point, centres, FOURS, distance);
#pragma unroll
        for (int i = 0; i < 4 * FOURS; i++, next++) {
            label = distance[i] < least ? next : label;
            least = distance[i] < least ? distance[i] : least;
        }
    }
    return VECTOR(convert_uint)(label);
}

/* A group's partial sums. There are `copies` of each cell, so that few work-items meet at one. */
#define CELLS 2048

#if WORKERS == 1
HELPER void tally_add(__local long *tally, uint copies, uint cell, long value)
{
    tally[cell] += value;
}

HELPER long tally_take(__local long *tally, uint copies, uint cell)
{
    long total = tally[cell];
    tally[cell] = 0;
    return total;
}
#else
/* GPUs are fast at local atomics of 32 bits only, so the low and high words lie apart. */
HELPER void tally_add(__local long *tally, uint copies, uint cell, long value)
{
    __local uint *low = (__local uint *)tally + cell * copies + (get_local_id(0) & (copies - 1));
    uint carry = atomic_add(low, (uint)value) > ~(uint)value;
    atomic_add(low + CELLS, (uint)(value >> 32) + carry);
}

HELPER long tally_take(__local long *tally, uint copies, uint cell)
{
    ulong total = 0;
    for (uint i = 0; i < copies; i++) {
        __local uint *low = (__local uint *)tally + cell * copies + i;
        total += upsample(low[CELLS], low[0]);
        low[CELLS] = low[0] = 0;
    }
    return total;
}
#endif

/* The points of a tile that changed cluster, each as its old label * LARGEST_TILE + its place. */
typedef struct {
    __global const real *points;
    __global const uint *labels;
    __local const uint *list;
    uint count;
    uint k;
    float unit;
} moves;

/* Where moves are added: the columns from `start` to `end` go to the tally, or without one to the sums. */
typedef struct {
    uint start;
    uint end;
    bool has_tally;
    __local long *tally;
    uint copies;
    __global long *sums;
} target;

/* Adds columns `first`, `first + step` and so on to a cluster. */
HELPER void add_batch(target into, uint k, uint label, const long *values, int sign, uint first, uint step)
{
#pragma unroll
    for (uint n = 0, j = first; n < BATCH; n++, j += step) {
        if (j < into.end && into.has_tally)
            tally_add(into.tally, into.copies, (j - into.start) * k + label - 1, sign * values[n]);
        else if (j < into.end)
            atom_add(&into.sums[(size_t)j * k + label - 1], sign * values[n]);
    }
}

/* A CPU adds a point to its tally in one plain loop. A negative `unit` takes the point out. */
HELPER void add_point(target into, uint k, uint label, __global const real *point, float unit)
{
    __local long *cell = into.tally + label - 1;
    for (size_t j = into.start; j < min(into.end, (uint)COLUMNS); j++, cell += k)
        *cell += (long)(point[j * BLOCK] * unit);
    if (into.end > COLUMNS)
        *cell += unit > 0 ? 1 : -1;
}

/* Column COLUMNS counts points. `abreast` moves are taken at a time, and the workers share their columns. */
HELPER void add_moves(moves moved, target into, uint abreast)
{
    uint step = WORKERS / abreast;
    uint start = into.start + (step > 1 ? get_local_id(0) / abreast : 0);
    for (uint i = get_local_id(0) % abreast; i < moved.count; i += abreast) {
        uint place = moved.list[i] % LARGEST_TILE;
        uint from = moved.list[i] / LARGEST_TILE;
        uint to = moved.labels[place];
        __global const real *point = moved.points + place / BLOCK * (size_t)COLUMNS * BLOCK + place % BLOCK;
        if (WORKERS == 1 && into.has_tally) {
            add_point(into, moved.k, to, point, moved.unit);
            if (from)
                add_point(into, moved.k, from, point, -moved.unit);
            continue;
        }
        for (uint first = start; first < into.end; first += BATCH * step) {
            long values[BATCH];
#pragma unroll
            for (uint n = 0, j = first; n < BATCH; n++, j += step)
                values[n] = j < COLUMNS ? (long)(point[min(j, COLUMNS - 1u) * BLOCK] * moved.unit) : 1;
            add_batch(into, moved.k, to, values, 1, first, step);
            if (from)
                add_batch(into, moved.k, from, values, -1, first, step);
        }
    }
}

HELPER uint moves_abreast(moves moved)
{
    return min((uint)WORKERS, 1u << (32 - clz(moved.count - 1)));
}

/* Columns for which a loop with constant bounds pays. */
#define MOST_CONSTANT (WORKERS == 1 ? CELLS : BATCH)

/* Takes as many columns at a time as the tally holds. */
HELPER void add_moves_by_tally(moves moved, __local long *tally, __global long *sums)
{
    uint width = min(COLUMNS + 1u, CELLS / moved.k);
    uint copies = min(WORKERS < 32 ? 1u : 32u, 1u << (31 - clz(CELLS / (moved.k * width))));
    for (uint cell = get_local_id(0); cell < CELLS; cell += WORKERS)
        tally[cell] = 0;
    for (uint start = 0; start <= COLUMNS; start += width) {
        uint end = min(start + width, COLUMNS + 1u);
        wait_for_group();
        if (COLUMNS < MOST_CONSTANT && width > COLUMNS && moved.count >= WORKERS)
            add_moves(moved, (target){0, COLUMNS + 1, true, tally, copies}, WORKERS);
        else
            add_moves(moved, (target){start, end, true, tally, copies}, moves_abreast(moved));
        wait_for_group();
        for (uint cell = get_local_id(0); cell < (end - start) * moved.k; cell += WORKERS) {
            long total = tally_take(tally, copies, cell);
            if (total)
                atom_add(&sums[(size_t)start * moved.k + cell], total);
        }
    }
}

HELPER void list_moves(VECTOR(uint) before, VECTOR(uint) after, uint first, __local uint *list,
                       __local uint *count)
{
    uint from[LANES], to[LANES], moved = 0;
    VECTOR(vstore)(before, 0, from);
    VECTOR(vstore)(after, 0, to);
#pragma unroll
    for (int i = 0; i < LANES; i++)
        moved += from[i] != to[i];
    list += WORKERS == 1 ? (*count += moved) - moved : atomic_add(count, moved);
#pragma unroll
    for (int i = 0; i < LANES; i++)
        if (from[i] != to[i])
            *list++ = from[i] * LARGEST_TILE + first + i;
}

/* Labels each point with its nearest centre. `sums` gets the change of each column's sum in each cluster,
 * then of each cluster's size, and last the number of points that moved. The sums are in fixed point, where 1
 * is `unit`: they do not depend on the order of adding, and a point leaves without a trace. */
__kernel void assign(__global const reals *restrict points, __global const real4 *restrict centres,
                     __global uint *labels, __global long *restrict sums, uint tile, uint k, float unit)
{
    __local long tally[CELLS];
    __local uint list[LARGEST_TILE];
    __local uint count;
    uint worker = get_local_id(0);
    if (is_idle())
        return;
    points += get_global_id(1) * (tile / LANES) * COLUMNS;
    labels += get_global_id(1) * tile;
    if (worker == 0)
        count = 0;
    wait_for_group();
    for (uint first = worker * LANES; first < tile; first += WORKERS * LANES) {
        VECTOR(uint) before = VECTOR(vload)(0, labels + first);
        VECTOR(uint) after = nearest(points + POINT_AT((size_t)first, COLUMNS), centres, k);
        if (any(before != after)) {
            VECTOR(vstore)(after, 0, labels + first);
            list_moves(before, after, first, list, &count);
        }
    }
    wait_for_group();
    moves moved = {(__global const real *)points, labels, list, count, k, unit};
    if (moved.count > 0 && worker == 0)
        atom_add(&sums[(COLUMNS + 1ul) * k], (long)moved.count);
    if (2 * moved.count > k && k <= CELLS)
        add_moves_by_tally(moved, tally, sums);
    else if (moved.count > 0)
        add_moves(moved, (target){0, COLUMNS + 1, .sums = sums}, moves_abreast(moved));
}

/* One round of k-means++ with eight centres. The first has been chosen, and enters each point's least squared
 * distance. For each of the eight, `costs` gets the tile's sum of those distances if it were chosen too. */
__kernel void weigh(__global const reals *restrict points, __global const real4 *restrict centres,
                    __global VECTOR(float) *restrict least, __global float *restrict costs, uint tile,
                    uint is_first)
{
    __local float partial[WORKERS][8];
    uint worker = get_local_id(0);
    if (is_idle())
        return;
    points += get_global_id(1) * (tile / LANES) * COLUMNS;
    least += get_global_id(1) * (tile / LANES);
    VECTOR(float) cost[8] = {0};
    for (uint first = worker * LANES; first < tile; first += WORKERS * LANES) {
        reals distance[8];
        measure(points + POINT_AT((size_t)first, COLUMNS), centres, 1, distance);
        measure(points + POINT_AT((size_t)first, COLUMNS), centres + COLUMNS, 1, distance + 4);
        VECTOR(float) chosen = VECTOR(convert_float)(distance[0]);
        VECTOR(float) kept = is_first ? (chosen >= 0 ? chosen : 0) : least[first / LANES];
        least[first / LANES] = kept = chosen < kept ? chosen : kept;
#pragma unroll
        for (int i = 0; i < 8; i++) {
            VECTOR(float) tried = VECTOR(convert_float)(distance[i]);
            cost[i] += tried < kept ? tried : kept;
        }
    }
#pragma unroll
    for (int i = 0; i < 8; i++) {
        float lanes[LANES], sum = 0;
        VECTOR(vstore)(cost[i], 0, lanes);
        for (int lane = 0; lane < LANES; lane++)
            sum += lanes[lane];
        partial[worker][i] = sum;
    }
    wait_for_group();
    for (uint i = worker; i < 8; i += WORKERS) {
        float sum = 0;
        for (uint other = 0; other < WORKERS; other++)
            sum += partial[other][i];
        costs[get_global_id(1) * 8 + i] = sum;
    }
}
