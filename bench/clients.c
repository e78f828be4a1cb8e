/* The steps of the two data-mining clients, from weights or centres on the host to the result on the host.
 * kmeans_peers.py times the peers on the same shapes. */
#include <stdlib.h>

#include "bench.h"
#include "kmeans/kmeans.h"
#include "sparsegrid/basis.h"
#include "team/basics.h"

typedef struct shape {
    size_t rows;
    size_t columns;
    size_t size; /* k, or the grid's level */
} shape;

typedef struct product {
    basis matrix;
    double *weights;
    double *result;
} product;

static void make_row(const void *columns, size_t row, double *values)
{
    uint64_t random = row_state(1, row);
    for (size_t j = 0; j < *(const size_t *)columns; j++)
        values[j] = uniform(&random);
}

static void restart(void *context)
{
    bench_must(kmeans_take_first(context));
}

static void step(void *context)
{
    size_t moved = 0;
    bench_must(kmeans_step(context, &moved));
}

/* A step sums only the rows that change cluster. In the first, that is all of them. */
static void time_kmeans(team *crew, const table *data, size_t k, const char *name)
{
    clustering model = {.k = k};
    kmeans state;
    bench_must(clustering_find_scales(data, false, &model));
    bench_must(kmeans_create(crew, data, &model, YOKE_F32, &state));
    bench_report(1e3 * bench_median(restart, step, &state), "ms", "%s, first step", name);
    bench_report(1e3 * bench_median(NULL, step, &state), "ms", "%s, later steps", name);
    kmeans_destroy(&state);
    clustering_destroy(&model);
}

static void apply(void *context)
{
    product *work = context;
    bench_must(basis_apply_twice(&work->matrix, work->weights, work->result));
}

static void time_sparse_grid(team *crew, const table *data, size_t level, const char *name)
{
    surface model;
    bench_must(surface_create(data, level, false, &model));
    product work = {.weights = model.weights};
    make_row(&model.mesh.points, 0, work.weights);
    bench_must(doubles_create(1, model.mesh.points, &work.result));
    bench_must(basis_create(crew, &model, data, YOKE_F64, &work.matrix));
    bench_report(1e3 * bench_median(NULL, apply, &work), "ms", "%s", name);
    basis_destroy(&work.matrix);
    free(work.result);
    surface_destroy(&model);
}

static void time_shapes(team *crew, const char *client, const char *size_name, const shape *shapes,
                        size_t count, void (*time)(team *, const table *, size_t, const char *))
{
    for (size_t i = 0; i < (bench_small() ? 1 : count); i++) {
        shape of = shapes[i];
        of.rows = bench_small() ? 1000 : of.rows;
        char name[128];
        snprintf(name, sizeof name, "%s %zu x %zu, %s %zu", client, of.rows, of.columns, size_name, of.size);
        if (!bench_wanted(name))
            continue;
        table data;
        bench_must(table_generate(crew, of.rows, of.columns, make_row, &of.columns, &(request){0}, &data));
        time(crew, &data, of.size, name);
        table_close(&data);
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
