/* The k nearest neighbours of each query, however many points and queries there are.
 * `knn POINTS QUERIES` makes both up, and prints each query's nearest points, the nearest first. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <yoke/yoke.h>

enum {
    D = 16,
    K = 8,
    BLOCK = 4096 /* points in one run */
};

static const char source[] =
    "enum { D = 16, K = 8 };\n"
    "kernel void make_up(global float *coordinates, uint seed)\n"
    "{ uint x = (get_global_id(0) + seed) * 2654435761u;\n"
    "  coordinates[get_global_id(0)] = (x ^ x >> 15) * 2246822519u >> 24; }\n"
    "kernel void nearest(global const float *queries, global const float *points, uint first, uint end,\n"
    "                    global float *distances, global uint *neighbours)\n"
    "{\n"
    "    size_t q = get_global_id(0);\n"
    "    global float *best = distances + q * K;\n"
    "    global uint *who = neighbours + q * K;\n"
    "    for (size_t p = first; p < end; p++) {\n"
    "        float distance = 0;\n"
    "        for (int d = 0; d < D; d++) {\n"
    "            float apart = queries[q * D + d] - points[p * D + d];\n"
    "            distance += apart * apart;\n"
    "        }\n"
    "        for (int at = K - 1; at >= 0 && distance < best[at]; at--) {\n"
    "            if (at < K - 1) {\n"
    "                best[at + 1] = best[at];\n"
    "                who[at + 1] = who[at];\n"
    "            }\n"
    "            best[at] = distance;\n"
    "            who[at] = p;\n"
    "        }\n"
    "    }\n"
    "}";

static yoke_kernel *make_up, *nearest;
static yoke_buffer *points, *queries, *distances, *neighbours;

static int make_up_rows(yoke_manager *manager, size_t rows, uint32_t seed, yoke_buffer **out)
{
    if (yoke_stretched_create(manager, rows, D * sizeof(float), out))
        return 1;
    yoke_arg args[] = {yoke_buffer_arg(*out), yoke_value(&seed, sizeof seed)};
    return yoke_run(make_up, rows * D, args, 2) != YOKE_OK;
}

/* The devices share the queries. Each run offers them one block of the points, so that is all that a device
 * needs of those at once. */
static int search(void)
{
    size_t count = yoke_buffer_rows(points);
    int failed = yoke_fill(distances, &(float){INFINITY}, sizeof(float)) != YOKE_OK;
    for (uint32_t first = 0, end = 0; !failed && first < count; first = end) {
        end = count - first > BLOCK ? first + BLOCK : (uint32_t)count;
        yoke_arg args[] = {yoke_buffer_arg(queries),         yoke_buffer_arg(points),
                           yoke_value(&first, sizeof first), yoke_value(&end, sizeof end),
                           yoke_buffer_arg(distances),       yoke_buffer_arg(neighbours)};
        failed = yoke_run(nearest, yoke_buffer_rows(queries), args, 6) != YOKE_OK;
    }
    return failed;
}

int main(int argc, char **argv)
{
    long known = argc == 3 ? strtol(argv[1], NULL, 10) : 0, asked = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    if (known < K || known > UINT32_MAX || asked < 1) {
        fputs("usage: knn POINTS QUERIES, with at least 8 points\n", stderr);
        return 2;
    }
    size_t rows = (size_t)asked;
    yoke_manager *manager = NULL;
    int failed = yoke_manager_create(NULL, &manager) ||
                 yoke_kernel_create(manager, source, "make_up", NULL, &make_up) ||
                 yoke_kernel_create(manager, source, "nearest", NULL, &nearest) ||
                 make_up_rows(manager, (size_t)known, 0, &points) ||
                 make_up_rows(manager, rows, 1U << 31, &queries) ||
                 yoke_stretched_create(manager, rows, K * sizeof(float), &distances) ||
                 yoke_stretched_create(manager, rows, K * sizeof(uint32_t), &neighbours) || search() ||
                 yoke_print(neighbours, YOKE_U32, 0, rows, stdout);
    if (failed)
        fprintf(stderr, "knn: %s\n", yoke_last_error());

    yoke_buffer *buffers[] = {points, queries, distances, neighbours};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++)
        yoke_buffer_destroy(buffers[i]);
    yoke_kernel_destroy(make_up);
    yoke_kernel_destroy(nearest);
    yoke_manager_destroy(manager);
    return failed;
}
