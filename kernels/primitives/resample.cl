/* Copies rows of `width` WORDs as one INDEX for each row says. The tiling counts words. */
#include <yoke/primitives/tile.h>

#ifdef MASKED
#define WANTED(row) (indices[row] != 0)
#define SOURCE(row) (row)
#else
#define WANTED(row) true
#define SOURCE(row) ((ulong)indices[row])
#endif

GROUP_KERNEL copy_rows(ulong4 tiling, __global WORD *restrict to, __global const WORD *restrict from,
                       __global const INDEX *restrict indices, ulong width)
{
    if (get_local_id(0) >= WALKERS)
        return;
    span tile = own_tile(tiling);
    if (width == 1) {
        WALK(row, tile.begin, tile.end)
            if (WANTED(row))
                to[row] = from[SOURCE(row)];
        return;
    }
    ulong row = (tile.begin + WALKER) / width, column = (tile.begin + WALKER) % width;
    ulong row_step = WALKERS / width, column_step = WALKERS % width;
    WALK(i, tile.begin, tile.end) {
        if (WANTED(row))
            to[i] = from[SOURCE(row) * width + column];
        row += row_step;
        column += column_step;
        if (column >= width) {
            column -= width;
            row++;
        }
    }
}
