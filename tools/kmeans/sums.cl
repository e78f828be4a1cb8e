/* The clusters' sums: for each cluster its COLUMNS sums and then its size. They are in fixed point, so they
 * do not depend on the order of adding, and a point leaves without a trace. */

/* A group's partial sums. There are `copies` of each cell, so that few work-items meet at one. */
#define CELLS 2048

/* The values that a work-item loads before it adds any. */
#define BATCH (COLUMNS <= 24 ? COLUMNS + 1 : 8)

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

/* The points of a group that changed cluster, each as its old label * LARGEST_TILE + its place. */
typedef struct {
    __global const real *points;
    __global const uint *labels;
    __local const uint *list;
    uint count;
    uint size; /* of the group's points: a power of two, up to LARGEST_TILE */
    uint k;
    float unit; /* 1 in fixed point */
} moves;

/* Where moves are added: the columns from `start` to `end` go to the tally, which has `width` cells for each
 * cluster, or without one to the sums. */
typedef struct {
    uint start;
    uint end;
    uint width;
    __local long *tally;
    uint copies;
    __global long *sums;
} target;

/* Adds columns `first`, `first + step` and so on to a cluster. */
HELPER void add_batch(target into, uint label, const long *values, int sign, uint first, uint step)
{
#pragma unroll
    for (uint n = 0, j = first; n < BATCH; n++, j += step) {
        if (j < into.end && into.width)
            tally_add(into.tally, into.copies, (label - 1) * into.width + j - into.start, sign * values[n]);
        else if (j < into.end)
            atom_add(&into.sums[(label - 1) * (COLUMNS + 1ul) + j], sign * values[n]);
    }
}

/* A CPU adds a point to its tally in one plain loop. A negative `unit` takes the point out. */
HELPER void add_point(target into, uint label, __global const real *point, float unit)
{
    __local long *cell = into.tally + (label - 1) * into.width;
    for (size_t j = into.start; j < min(into.end, (uint)COLUMNS); j++, cell++)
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
        uint place = moved.list[i] & (moved.size - 1);
        uint from = moved.list[i] / LARGEST_TILE;
        uint to = moved.labels[place];
        __global const real *point = moved.points + place / BLOCK * (size_t)COLUMNS * BLOCK + place % BLOCK;
        if (WORKERS == 1 && into.width) {
            add_point(into, to, point, moved.unit);
            if (from)
                add_point(into, from, point, -moved.unit);
            continue;
        }
        for (uint first = start; first < into.end; first += BATCH * step) {
            long values[BATCH];
#pragma unroll
            for (uint n = 0, j = first; n < BATCH; n++, j += step)
                values[n] = j < COLUMNS ? (long)(point[min(j, COLUMNS - 1u) * BLOCK] * moved.unit) : 1;
            add_batch(into, to, values, 1, first, step);
            if (from)
                add_batch(into, from, values, -1, first, step);
        }
    }
}

HELPER uint moves_abreast(moves moved)
{
    return min((uint)WORKERS, 1u << (32 - clz(moved.count - 1)));
}

/* Moves the tally's cells to the sums. */
HELPER void flush(target from, uint k)
{
    uint columns = from.end - from.start;
    uint c = get_local_id(0) / columns;
    uint j = get_local_id(0) % columns;
    while (c < k) {
        long total = tally_take(from.tally, from.copies, c * from.width + j);
        if (total)
            atom_add(&from.sums[c * (COLUMNS + 1ul) + from.start + j], total);
        c += WORKERS / columns;
        j += WORKERS % columns;
        if (j >= columns) {
            c++;
            j -= columns;
        }
    }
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
        target into = {start, min(start + width, COLUMNS + 1u), width, tally, copies, sums};
        wait_for_group();
        if (COLUMNS < MOST_CONSTANT && width > COLUMNS && moved.count >= WORKERS)
            add_moves(moved, (target){0, COLUMNS + 1, COLUMNS + 1, tally, copies}, WORKERS);
        else
            add_moves(moved, into, moves_abreast(moved));
        wait_for_group();
        flush(into, moved.k);
    }
}

/* Every worker of the group calls this. */
HELPER void add_listed(moves moved, __local long *tally, __global long *sums)
{
    if (2 * moved.count > moved.k && moved.k <= CELLS)
        add_moves_by_tally(moved, tally, sums);
    else if (moved.count > 0)
        add_moves(moved, (target){0, COLUMNS + 1, .sums = sums}, moves_abreast(moved));
}

#if WORKERS == 1
/* Where many points move, a CPU turns them into rows of SPAN columns, and adds each row as one vector. */
#if COLUMNS < 4
#define SPAN 4
#else
#define SPAN 8
#endif
#define ROW(name) JOIN(name, SPAN)

/* A bit for each lane that is true. any() branches on each. */
HELPER uint mask_of(int16 truths)
{
    int16 bits = truths & (int16)1 << (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    int8 halves = bits.lo | bits.hi;
    int4 quarters = halves.lo | halves.hi;
    return quarters.x | quarters.y | quarters.z | quarters.w;
}

/* Each round of interleaving moves one bit of the column's number behind the point's. */
HELPER void transpose(reals *vectors)
{
#pragma unroll
    for (int round = 1; round < SPAN; round *= 2) {
        reals mixed[SPAN];
#pragma unroll
        for (int i = 0; i < SPAN / 2; i++) {
            reals a = vectors[i];
            reals b = vectors[i + SPAN / 2];
            mixed[2 * i] = (reals)(a.lo, b.lo).s08192a3b4c5d6e7f;
            mixed[2 * i + 1] = (reals)(a.hi, b.hi).s08192a3b4c5d6e7f;
        }
#pragma unroll
        for (int i = 0; i < SPAN; i++)
            vectors[i] = mixed[i];
    }
}

/* LANES rows of the columns from `first` on, in fixed point. */
HELPER void load_rows(__global const reals *point, uint first, float unit, ROW(long) * rows)
{
    reals vectors[SPAN];
#pragma unroll
    for (uint i = 0; i < SPAN; i++) {
        reals x = point[min(first + i, COLUMNS - 1u) * COLUMN_STEP] * unit;
#if COLUMNS >= WIDE
        yoke_prefetch(point +
                      (COLUMNS + first + i) * COLUMN_STEP); /* such a tile outgrows the nearer caches */
#endif
        vectors[i] =
            first + i < COLUMNS ? (x == x ? x : 0) : (reals)(first + i == COLUMNS ? (unit > 0 ? 1 : -1) : 0);
    }
    transpose(vectors);
#pragma unroll
    for (int i = 0; i < SPAN; i++) {
        long16 fixed = convert_long16(vectors[i]);
#if SPAN == 8
        rows[2 * i] = fixed.lo;
        rows[2 * i + 1] = fixed.hi;
#else
        rows[4 * i] = fixed.lo.lo;
        rows[4 * i + 1] = fixed.lo.hi;
        rows[4 * i + 2] = fixed.hi.lo;
        rows[4 * i + 3] = fixed.hi.hi;
#endif
    }
}

/* Adds LANES points to the rows of the tally that `labels` name. A negative `unit` takes them out. */
HELPER void add_vector(__global const reals *point, uints labels, float unit, target into)
{
    uint cells[LANES];
    VECTOR(vstore)(labels, 0, cells);
#pragma unroll
    for (int i = 0; i < LANES; i++)
        cells[i] *= into.width; /* as a vector, this crashes PoCL 5 with LLVM 16 */
    for (uint j = into.start; j < into.end; j += SPAN) {
        ROW(long) rows[LANES];
        if (j + SPAN <= COLUMNS)
            load_rows(point + j * COLUMN_STEP, 0, unit, rows);
        else
            load_rows(point, COLUMNS / SPAN * SPAN, unit, rows);
#pragma unroll
        for (int i = 0; i < LANES; i++)
            *(__local ROW(long) *)(into.tally + (j - into.start) + cells[i]) += rows[i];
    }
}

/* Adds all `count` points of `moved`, whose list holds just their old labels. One that stays is added and
 * taken out again, and row 0 of the tally takes what has no label. k is under CELLS / SPAN. */
HELPER void add_all(moves moved, __local long *tally, __global long *sums)
{
    uint width = min(COLUMNS / SPAN + 1u, CELLS / SPAN / (moved.k + 1)) * SPAN;
    for (uint cell = 0; cell < (moved.k + 1) * width; cell++)
        tally[cell] = 0;
    for (uint start = 0; start <= COLUMNS; start += width) {
        target into = {start, min(start + width, COLUMNS + 1u), width, tally, 1, sums};
        for (size_t first = 0; first < moved.count; first += LANES) {
            __global const reals *point = (__global const reals *)moved.points + POINT_AT(first, COLUMNS);
            uints from = VECTOR(vload)(0, moved.list + first);
            add_vector(point, VECTOR(vload)(0, moved.labels + first), moved.unit, into);
            if (mask_of(from != 0))
                add_vector(point, from, -moved.unit, into);
        }
        into.tally += width;
        flush(into, moved.k);
    }
}
#endif
