/* A round of k-means++ with eight slots: the centre that was chosen last, and seven candidates for the next.
 * Each group takes a part of its tile. It follows distance.cl. */
#define SLOTS 8

/* Enters slot 0 into each point's least squared distance. For each slot, `costs` gets the part's sum of those
 * distances if it were chosen too. */
__kernel void weigh(__global const reals *restrict points, __global const real4 *restrict centres,
                    __global VECTOR(float) *restrict least, __global float *restrict costs, uint tile,
                    uint part, uint is_first)
{
    __local float partial[WORKERS][SLOTS];
    uint worker = get_local_id(0);
    if (is_idle())
        return;
    size_t start = (get_global_id(1) * tile + get_group_id(0) * part) / LANES;
    points += start * COLUMNS;
    least += start;
    VECTOR(float) cost[SLOTS] = {0};
    for (uint first = worker * LANES; first < part; first += WORKERS * LANES) {
        reals distance[SLOTS];
        measure(points, first, centres, 1, distance);
        measure(points, first, centres + COLUMNS, 1, distance + 4);
        VECTOR(float) chosen = VECTOR(convert_float)(distance[0]);
        VECTOR(float) kept = is_first ? (chosen >= 0 ? chosen : 0) : least[first / LANES];
        least[first / LANES] = kept = chosen < kept ? chosen : kept;
#pragma unroll
        for (int i = 0; i < SLOTS; i++) {
            VECTOR(float) tried = VECTOR(convert_float)(distance[i]);
            cost[i] += tried < kept ? tried : kept;
        }
    }
#pragma unroll
    for (int i = 0; i < SLOTS; i++) {
        float lanes[LANES], sum = 0;
        VECTOR(vstore)(cost[i], 0, lanes);
        for (int lane = 0; lane < LANES; lane++)
            sum += lanes[lane];
        partial[worker][i] = sum;
    }
    wait_for_group();
    costs += (get_global_id(1) * get_num_groups(0) + get_group_id(0)) * SLOTS;
    for (uint i = worker; i < SLOTS; i += WORKERS) {
        float sum = 0;
        for (uint other = 0; other < WORKERS; other++)
            sum += partial[other][i];
        costs[i] = sum;
    }
}

/* The place at which `fraction` of the odds have passed. Every device adds them in the same order. */
HELPER uint place_at(__local const float *odds, uint count, float fraction)
{
    float total = 0;
    for (uint i = 0; i < count; i++)
        total += odds[i];
    float wanted = fraction * total;
    float passed = 0;
    uint place = 0;
    for (uint i = 0; i < count; i++) {
        place = odds[i] > 0 && passed <= wanted ? i : place;
        passed += odds[i];
    }
    return place;
}

/* As seed.c has it. */
typedef struct {
    ulong tile;
    uint first;
    float fraction;
} ticket;

HELPER long bits_of(real value)
{
    return JOIN(as_, BITS)(value);
}

/* Group s of the tile that ticket s names draws a point of the ticket's part, and adds its bits to row s of
 * `drawn`. The odds are the least squared distances, now also to the centre in slot `chosen`. */
__kernel void draw(__global const reals *restrict points, __global const real4 *restrict centres,
                   __global const VECTOR(float) *restrict least, __global const ticket *restrict tickets,
                   __global long *restrict drawn, uint tile, uint part, uint chosen)
{
    __local float odds[LARGEST_TILE];
    __local uint place;
    uint worker = get_local_id(0);
    ticket own = tickets[get_group_id(0)];
    if (is_idle() || own.tile != get_global_id(1))
        return;
    size_t start = (get_global_id(1) * tile + min(own.first, tile - part)) / LANES;
    points += start * COLUMNS;
    least += start;
    for (uint first = worker * LANES; first < part; first += WORKERS * LANES) {
        reals distance[4];
        measure(points, first, centres + chosen / 4 * COLUMNS, 1, distance);
        VECTOR(float) last = VECTOR(convert_float)(distance[chosen % 4]);
        VECTOR(float) kept = least[first / LANES];
        VECTOR(vstore)(last < kept ? last : kept, 0, odds + first);
    }
    wait_for_group();
    if (worker == 0)
        place = place_at(odds, part, own.fraction);
    wait_for_group();
    size_t row = min(place, part - 1);
    __global const real *point = (__global const real *)points + row / BLOCK * COLUMNS * BLOCK + row % BLOCK;
    for (size_t j = worker; j < COLUMNS; j += WORKERS)
        atom_add(&drawn[get_group_id(0) * COLUMNS + j], bits_of(point[j * BLOCK]));
}
