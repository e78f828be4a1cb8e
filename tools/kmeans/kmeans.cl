/* A step of Lloyd's algorithm. It follows distance.cl and sums.cl. */

/* Wide points are too few to fill a GPU, so SLICES workers share the columns of each. */
#if COLUMNS >= WIDE && WORKERS * LANES > WIDE_PART
#define SLICES (WORKERS * LANES / WIDE_PART)
#else
#define SLICES 1
#endif
#define ABREAST (WORKERS / SLICES)

/* A point is read once for up to so many fours of centres: on a GPU if it does not fit in the registers, and
 * on a CPU if those hold enough sums to keep its arithmetic busy. */
#if WORKERS > 1 && COLUMNS > 64
#define FOURS MOST_FOURS
#elif WORKERS == 1 && COLUMNS >= 16 && defined(__AVX512F__)
#define FOURS MOST_FOURS
#else
#define FOURS 1
#endif

#if SLICES > 1
/* The columns that a worker has asked for before it needs them. */
#define AHEAD 4

HELPER void measure_slice(__global const reals *points, size_t first, __global const real4 *centres,
                          int fours, reals *distance)
{
    __global const reals *point = points + POINT_AT(first, COLUMNS);
    uint slice = get_local_id(0) / ABREAST;
    reals coming[AHEAD];
#pragma unroll
    for (uint n = 0; n < AHEAD; n++)
        coming[n] = point[min(slice + n * SLICES, COLUMNS - 1u) * COLUMN_STEP];
#pragma unroll
    for (int i = 0; i < 4 * fours; i++)
        distance[i] = 0;
    uint j = slice;
#pragma unroll 1
    for (uint round = 0; round < COLUMNS / SLICES / AHEAD; round++) {
#pragma unroll
        for (uint n = 0; n < AHEAD; n++, j += SLICES) {
            reals x = coming[n];
            coming[n] = point[min(j + AHEAD * SLICES, COLUMNS - 1u) * COLUMN_STEP];
            add_column(x, centres, j, fours, distance);
        }
    }
#pragma unroll
    for (uint n = 0; n < AHEAD; n++, j += SLICES)
        if (j < COLUMNS)
            add_column(coming[n], centres, j, fours, distance);
}

/* Gives the first slice the sums of four distances over all slices. `room` holds four for each worker. */
HELPER void add_slices(reals *distance, __local real *room)
{
    uint worker = get_local_id(0);
#pragma unroll
    for (int i = 0; i < 4; i++)
        ((__local reals *)room)[i * WORKERS + worker] = distance[i];
    wait_for_group();
    for (uint cell = worker; cell < 4 * WIDE_PART; cell += WORKERS) {
        __local real *first = room + cell / WIDE_PART * WORKERS * LANES + cell % WIDE_PART;
        real sum = 0;
#pragma unroll
        for (uint slice = 0; slice < SLICES; slice++)
            sum += first[slice * WIDE_PART];
        *first = sum;
    }
    wait_for_group();
#pragma unroll
    for (int i = 0; i < 4; i++)
        distance[i] = ((__local reals *)room)[i * WORKERS + worker];
}
#else
#define measure_slice measure
#define add_slices(distance, room)
#endif

/* The nearest centre, from 1; 0 for padding. Only the first slice learns it. */
HELPER uints nearest(__global const reals *points, size_t first, __global const real4 *centres, uint k,
                     __local real *room)
{
    reals least = INFINITY;
    reals label = 0;
    real next = 1;
#if WORKERS > 1 && COLUMNS < 16
#pragma unroll 2
#endif
    for (uint done = 0; done < k; done += 4 * FOURS, centres += COLUMNS * FOURS) {
        reals distance[4 * FOURS];
        uint fours = FOURS > 1 ? min((k - done + 3) / 4, (uint)FOURS) : 1;
#pragma unroll
        for (int n = 1; n <= FOURS; n++)
            if (n == fours)
                measure_slice(points, first, centres, n, distance);
#pragma unroll
        for (int n = 0; n < FOURS; n++) {
            if (n >= fours)
                continue; /* with a break, LLVM 16 warns that it cannot unroll */
            add_slices(distance + 4 * n, room);
#pragma unroll
            for (int i = 4 * n; i < 4 * n + 4; i++, next++) {
                label = distance[i] < least ? next : label;
                least = distance[i] < least ? distance[i] : least;
            }
        }
    }
    return VECTOR(convert_uint)(label);
}

#if WORKERS == 1
/* Turns the old labels into the list of the moves, which takes no more room. `changes` has a mask for each of
 * `vectors`. */
HELPER void list_moves(__local uint *list, const uint *changes, uint vectors)
{
    uint length = 0;
    for (uint i = 0; i < vectors; i++)
        for (uint mask = changes[i]; mask; mask &= mask - 1) {
            uint place = i * LANES + 31 - clz(mask & -mask);
            list[length++] = list[place] * LARGEST_TILE + place;
        }
}

/* Returns the number of points that moved. */
HELPER uint assign_points(__global const reals *points, __global const real4 *centres, __global uint *labels,
                          __global long *sums, uint count, uint k, float unit, __local long *tally,
                          __local uint *list, __local uint *length)
{
    uint changes[LARGEST_TILE / LANES];
    uint changed = 0;
    for (size_t first = 0; first < count; first += LANES) {
        uints before = VECTOR(vload)(0, labels + first);
        uints after = nearest(points, first, centres, k, 0);
        uint mask = changes[first / LANES] = mask_of(before != after);
        VECTOR(vstore)(before, 0, list + first);
        if (mask)
            VECTOR(vstore)(after, 0, labels + first);
        changed += popcount(mask);
    }
    moves moved = {(__global const real *)points, labels, list, count, count, k, unit};
    if (changed > count / 4 && k < CELLS / SPAN) {
        add_all(moved, tally, sums);
    } else if (changed > 0) {
        list_moves(list, changes, count / LANES);
        moved.count = changed;
        add_listed(moved, tally, sums);
    }
    return changed;
}
#else
HELPER void list_moves(uints before, uints after, uint first, __local uint *list, __local uint *length)
{
    uint from[LANES], to[LANES], moved = 0;
    VECTOR(vstore)(before, 0, from);
    VECTOR(vstore)(after, 0, to);
#pragma unroll
    for (int i = 0; i < LANES; i++)
        moved += from[i] != to[i];
    list += atomic_add(length, moved);
#pragma unroll
    for (int i = 0; i < LANES; i++)
        if (from[i] != to[i])
            *list++ = from[i] * LARGEST_TILE + first + i;
}

HELPER uint assign_points(__global const reals *points, __global const real4 *centres, __global uint *labels,
                          __global long *sums, uint count, uint k, float unit, __local long *tally,
                          __local uint *list, __local uint *length)
{
    uint worker = get_local_id(0);
    if (worker == 0)
        *length = 0;
    wait_for_group();
    for (uint first = worker % ABREAST * LANES; first < count; first += ABREAST * LANES) {
        uints before = VECTOR(vload)(0, labels + first);
        uints after = nearest(points, first, centres, k, (__local real *)tally);
        if (worker < ABREAST && any(before != after)) {
            VECTOR(vstore)(after, 0, labels + first);
            list_moves(before, after, first, list, length);
        }
    }
    wait_for_group();
    moves moved = {(__global const real *)points, labels, list, *length, count, k, unit};
    add_listed(moved, tally, sums);
    return moved.count;
}
#endif

/* Labels each point with its nearest centre. `sums` gets their change, and after them the number of points
 * that moved. On a GPU each group takes a part of its tile. A CPU's first takes it all, since its atomics are
 * slow and each group pays for its own. */
__kernel void assign(__global const reals *restrict points, __global const real4 *restrict centres,
                     __global uint *labels, __global long *restrict sums, uint tile, uint part, uint k,
                     float unit)
{
    __local long tally[CELLS] __attribute__((aligned(64)));
    __local uint list[SLICES > 1 ? WIDE_PART : LARGEST_TILE];
    __local uint length;
    if (is_idle() || (WORKERS == 1 && get_group_id(0) > 0))
        return;
    size_t first = get_global_id(1) * tile + get_group_id(0) * part;
    uint moved = assign_points(points + first / LANES * COLUMNS, centres, labels + first, sums,
                               WORKERS == 1 ? tile : part, k, unit, tally, list, &length);
    if (moved > 0 && get_local_id(0) == 0)
        atom_add(&sums[(COLUMNS + 1ul) * k], (long)moved);
}
