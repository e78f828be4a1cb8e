/* DBSCAN's range query: all points within a radius of each point, as lists of unequal length.
 * `dbscan POINTS RADIUS` makes up points in a square, and prints each with the numbers of its neighbours. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <yoke/yoke.h>

enum {
    SIDE = 2048
};

static const char source[] =
    "#define I get_global_id(0)\n"
    "kernel void make_up(global float2 *points, global uint *strips, float radius)\n"
    "{ uint x = I * 2654435761u, bits = (x ^ x >> 15) * 2246822519u;\n"
    "  points[I] = (float2)(bits >> 21, bits >> 10 & 2047);\n"
    "  strips[I] = 1 + (bits >> 21) / (uint)radius; }\n"
    "kernel void reach(global const uint *strips, global const uint *starts, global uint *first,\n"
    "                  global uint *end)\n"
    "{ first[I] = starts[strips[I] - 1];\n"
    "  end[I] = starts[strips[I] + 2]; }\n"
    "bool is_near(float2 a, float2 b, float radius) { return dot(a - b, a - b) <= radius * radius; }\n"
    "kernel void count(global const float2 *points, global const uint *first, global const uint *end,\n"
    "                  float radius, global ulong *counts)\n"
    "{ ulong found = 0;\n"
    "  for (uint j = first[I]; j < end[I]; j++)\n"
    "      found += is_near(points[I], points[j], radius);\n"
    "  counts[I] = found; }\n"
    "kernel void list(global const float2 *points, global const uint *first, global const uint *end,\n"
    "                 float radius, global const ulong *offsets, global uint *neighbours)\n"
    "{ ulong at = offsets[I];\n"
    "  for (uint j = first[I]; j < end[I]; j++)\n"
    "      if (is_near(points[I], points[j], radius))\n"
    "          neighbours[at++] = j; }";

static yoke_manager *manager;
static yoke_kernel *make_up, *reach, *count, *list;
static yoke_buffer *points, *strips, *starts, *first, *end, *offsets, *neighbours;

/* Once the points are sorted into strips as wide as the radius, a point's neighbours lie in one stretch of
 * rows: its strip and the two beside it. An empty strip lies at each side. */
static int find_candidates(size_t rows, float radius)
{
    if (yoke_stretched_create(manager, rows, 2 * sizeof(float), &points) ||
        yoke_stretched_create(manager, rows, sizeof(uint32_t), &strips) ||
        yoke_stretched_create(manager, rows, sizeof(uint32_t), &first) ||
        yoke_stretched_create(manager, rows, sizeof(uint32_t), &end) ||
        yoke_cloned_create(manager, SIDE / (size_t)radius + 4, sizeof(uint32_t), &starts))
        return 1;
    yoke_arg made[] = {yoke_buffer_arg(points), yoke_buffer_arg(strips), yoke_value(&radius, sizeof radius)};
    yoke_arg reached[] = {yoke_buffer_arg(strips), yoke_buffer_arg(starts), yoke_buffer_arg(first),
                          yoke_buffer_arg(end)};
    return yoke_run(make_up, rows, made, 3) || yoke_sort_pairs(strips, YOKE_U32, YOKE_ASCENDING, points) ||
           yoke_bincount(starts, strips, NULL) || yoke_exclusive_scan(starts, starts, YOKE_U32, YOKE_SUM) ||
           yoke_run(reach, rows, reached, 4);
}

/* Count, scan, fill. No source shows that the second loop finds what the first counted, so that is declared.
 */
static int list_neighbours(size_t rows, float radius)
{
    if (yoke_stretched_create(manager, rows + 1, sizeof(uint64_t), &offsets))
        return 1;
    yoke_arg args[6] = {yoke_buffer_arg(points), yoke_buffer_arg(first), yoke_buffer_arg(end),
                        yoke_value(&radius, sizeof radius), yoke_buffer_arg(offsets)};
    uint64_t total = 0;
    if (yoke_run(count, rows, args, 5) || yoke_exclusive_scan(offsets, offsets, YOKE_U64, YOKE_SUM) ||
        yoke_buffer_read(offsets, rows, 1, &total) ||
        yoke_stretched_create(manager, total, sizeof(uint32_t), &neighbours))
        return 1;
    args[5] = yoke_trusted(yoke_rows_by_offsets(yoke_out(neighbours), offsets, YOKE_U64));
    return yoke_run(list, rows, args, 6) != YOKE_OK;
}

static int print_lists(size_t rows)
{
    void *mapped[3];
    if (yoke_buffer_map(points, 0, rows, YOKE_READ, &mapped[0]) ||
        yoke_buffer_map(offsets, 0, rows + 1, YOKE_READ, &mapped[1]) ||
        yoke_buffer_map(neighbours, 0, yoke_buffer_rows(neighbours), YOKE_READ, &mapped[2]))
        return 1;
    const float *xy = mapped[0];
    const uint64_t *offset = mapped[1];
    const uint32_t *neighbour = mapped[2];
    for (size_t i = 0; i < rows; i++) {
        printf("%zu (%g, %g):", i, xy[2 * i], xy[2 * i + 1]);
        for (uint64_t at = offset[i]; at < offset[i + 1]; at++)
            printf(" %" PRIu32, neighbour[at]);
        putchar('\n');
    }
    return 0;
}

int main(int argc, char **argv)
{
    long rows = argc == 3 ? strtol(argv[1], NULL, 10) : 0, radius = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    if (rows < 1 || rows > UINT32_MAX || radius < 1 || radius > SIDE) {
        fputs("usage: dbscan POINTS RADIUS, with a radius from 1 to 2048\n", stderr);
        return 2;
    }
    int failed = yoke_manager_create(NULL, &manager) ||
                 yoke_kernel_create(manager, source, "make_up", NULL, &make_up) ||
                 yoke_kernel_create(manager, source, "reach", NULL, &reach) ||
                 yoke_kernel_create(manager, source, "count", NULL, &count) ||
                 yoke_kernel_create(manager, source, "list", NULL, &list) ||
                 find_candidates((size_t)rows, (float)radius) ||
                 list_neighbours((size_t)rows, (float)radius) || print_lists((size_t)rows);
    if (failed)
        fprintf(stderr, "dbscan: %s\n", yoke_last_error());

    yoke_buffer *buffers[] = {points, strips, starts, first, end, offsets, neighbours};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++)
        yoke_buffer_destroy(buffers[i]);
    yoke_kernel *kernels[] = {make_up, reach, count, list};
    for (size_t i = 0; i < sizeof kernels / sizeof *kernels; i++)
        yoke_kernel_destroy(kernels[i]);
    yoke_manager_destroy(manager);
    return failed;
}
