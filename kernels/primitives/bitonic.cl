/* Sorts up to CAPACITY keys within one work-group. */
#include <yoke/primitives/key.h>
#include <yoke/primitives/tile.h>

GROUP_KERNEL bitonic(SORT_PARAMETERS)
{
    __local KEY codes[CAPACITY];
    WITH_VALUES(__local ushort rows[CAPACITY];) /* they break ties, which makes the sort stable */
    uint item = get_local_id(0), size = 1u << (32 - clz(count - 1));
    for (uint i = item; i < size; i += GROUP) {
        codes[i] = i < count ? encode(from[i], flip) : LAST_CODE;
        WITH_VALUES(rows[i] = i;)
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint run = 2; run <= size; run *= 2)
        for (uint gap = run / 2; gap > 0; gap /= 2) {
            for (uint pair = item; pair < size / 2; pair += GROUP) {
                /* A merge's first step mirrors its second half, so every comparison points the same way. */
                uint low = 2 * pair - (pair & (gap - 1)), high = low ^ (2 * gap == run ? run - 1 : gap);
                KEY a = codes[low], b = codes[high];
                codes[low] = min(a, b);
                codes[high] = max(a, b);
#ifdef VALUE
                ushort row_a = rows[low], row_b = rows[high];
                bool swap = (b < a) | ((b == a) & (row_b < row_a));
                rows[low] = swap ? row_b : row_a;
                rows[high] = swap ? row_a : row_b;
#endif
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }

    for (uint i = item; i < count; i += GROUP) {
        to[i] = decode(codes[i], flip);
        WITH_VALUES(values_to[i] = values_from[rows[i]];)
    }
}
