/* The steps of the two data-mining clients, from weights or centres on the host to the result on the host.
 * kmeans_peers.py times the peers on the same shapes. */
#include <stdlib.h>

#include "bench.h"
#include "kmeans/kmeans.h"
#include "mining/basics.h"
#include "sparsegrid/basis.h"

typedef struct shape {
    size_t rows;
    size_t columns;
    size_t size; /* k, or the grid's level */
} shape;

typedef struct product {
    basis matrix;
    table weights;
    table result;
} product;

static table random_table(size_t rows, size_t columns)
{
    table data;
    uint64_t random = rows + columns;
    bench_must(table_create(rows, columns, &data));
    for (size_t i = 0; i < rows * columns; i++)
        data.values[i] = uniform(&random);
    return data;
}

static void restart(void *context)
{
    bench_must(kmeans_restart(context));
}

static void step(void *context)
{
    size_t moved = 0;
    bench_must(kmeans_step(context, &moved));
}

/* A step sums only the rows that change cluster. In the first, that is all of them. */
static void time_kmeans(const team *crew, shape of, const char *name)
{
    table data = random_table(of.rows, of.columns);
    kmeans model;
    bench_must(kmeans_create(crew, &data, of.size, YOKE_F32, &model));
    bench_report(1e3 * bench_median(restart, step, &model), "ms", "%s, first step", name);
    bench_report(1e3 * bench_median(NULL, step, &model), "ms", "%s, later steps", name);
    kmeans_destroy(&model);
    free(data.values);
}

static void apply(void *context)
{
    product *work = context;
    bench_must(basis_apply_twice(&work->matrix, work->weights.values, work->result.values));
}

static void time_sparse_grid(const team *crew, shape of, const char *name)
{
    table data = random_table(of.rows, of.columns + 1);
    grid mesh;
    bench_must(grid_create(of.columns, of.size, &mesh));
    product work = {.weights = random_table(mesh.points, 1), .result = random_table(mesh.points, 1)};
    bench_must(basis_create(crew, &mesh, &data, YOKE_F64, &work.matrix));
    bench_report(1e3 * bench_median(NULL, apply, &work), "ms", "%s", name);
    basis_destroy(&work.matrix);
    free(work.weights.values);
    free(work.result.values);
    free(mesh.spaces);
    free(data.values);
}

static void time_shapes(const team *crew, const char *client, const char *size_name, const shape *shapes,
                        size_t count, void (*time)(const team *, shape, const char *))
{
    for (size_t i = 0; i < (bench_small() ? 1 : count); i++) {
        shape of = shapes[i];
        of.rows = bench_small() ? 1000 : of.rows;
        char name[128];
        snprintf(name, sizeof name, "%s %zu x %zu, %s %zu", client, of.rows, of.columns, size_name, of.size);
        if (bench_wanted(name))
            time(crew, of, name);
    }
}

void bench_clients(void)
{
    static const shape clusterings[] = {{1 << 20, 16, 64},  {1 << 24, 16, 64}, {5000000, 2, 3},
                                        {3000000, 7, 20},   {1000000, 50, 3},  {1000000, 50, 100},
                                        {1000000, 7, 1000}, {60000, 784, 10},  {10000, 16, 64}};
    static const shape grids[] = {{16384, 4, 5},    {1 << 20, 4, 8}, {1 << 20, 10, 5},
                                  {1000000, 2, 11}, {300000, 7, 6},  {100000, 50, 3}};
    team crew = {.manager = bench_manager()};
    time_shapes(&crew, "kmeans", "k", clusterings, LENGTH(clusterings), time_kmeans);
    time_shapes(&crew, "sparsegrid", "level", grids, LENGTH(grids), time_sparse_grid);
    team_stop(&crew);
}
