#include "basis.h"

#include <math.h>
#include <string.h>

#include "team/basics.h"

enum {
    GROUP_SPACES = 32,                /* subspaces that a work-group projects on */
    GROUP_POINTS = 2 * LARGEST_GROUP, /* points that one evaluates at */
    BATCH_TILES = 256
};

static const double boundary = 1e-30; /* nearer than this is on it: the reciprocal must fit a float */

static const char kernel_source[] = {
#include "tools/sparsegrid/sparsegrid.inc"
};

/* The columns that sparsegrid.cl describes. */
static yoke_status make_point(const void *context, const double *values, double *columns)
{
    const basis *b = context;
    size_t dimensions = b->model->mesh.dimensions;
    double root = 1;
    for (size_t j = 0; j < dimensions; j++) {
        double x = surface_coordinate(b->model, j, values[j]);
        const column *own = &b->data->used.columns[j];
        if (x < 0 || x > 1)
            return yoke_set_error(YOKE_ERROR_ARGUMENT,
                                  ", %s: %.15g is outside [0, 1], which --no-scale needs",
                                  title_of(own->name, own->place).text, x);
        x = b->set.real == YOKE_F32 ? (float)x : x;
        double half_hat = x < 1 - x ? x : 1 - x;
        root *= half_hat > boundary ? 2 * half_hat : 0;
        columns[1 + 2 * j] = x;
        columns[2 + 2 * j] = root > 0 ? 1 / half_hat : 0;
    }
    columns[0] = root;
    if (root == 0)
        memset(columns + 1, 0, 2 * dimensions * sizeof *columns);
    return YOKE_OK;
}

static yoke_status build(const basis *b, const char *name, tile_kernel *out)
{
    const grid *mesh = &b->model->mesh;
    size_t mask = 0;
    while (mask < mesh->dimensions - 1)
        mask = 2 * mask + 1;
    char sizes[200];
    snprintf(sizes, sizeof sizes,
             "#define DIMENSIONS %zu\n#define DIMENSION_MASK %zu\n#define LEVEL %zu\n#define FACTORS %zu\n"
             "#define GROUP_SPACES %d\n",
             mesh->dimensions, mask, mesh->level, mesh->factors, GROUP_SPACES);
    return tiles_kernel(&b->set, (const char *[]){sizes, kernel_source, NULL}, name, out);
}

yoke_status basis_create(team *crew, const surface *model, const table *data, yoke_type real, basis *out)
{
    const grid *mesh = &model->mesh;
    *out = (basis){.model = model, .data = data};
    TRY(tiles_create(crew, real, data->rows, mesh->dimensions, BLOCK, &out->set));
    out->reals = calloc(larger(mesh->points, BATCH_TILES * out->set.size), real_size(real));
    if (!out->reals)
        return out_of_memory();
    TRY(tiles_load(&out->set, data, &(point_form){2 * mesh->dimensions + 1, 0, make_point, out},
                   &out->points));
    TRY(build(out, "evaluate", &out->evaluate));
    TRY(tiles_buffer(&out->set, real_size(real), &out->values));
    TRY(yoke_cloned_create(crew->manager, mesh->points, real_size(real), &out->weights));
    TRY(yoke_cloned_create(crew->manager, mesh->points, real_size(real), &out->result));
    TRY(yoke_cloned_create(crew->manager, mesh->space_count + 1, grid_space_size(mesh), &out->spaces));
    return yoke_buffer_write(out->spaces, 0, mesh->space_count + 1, mesh->spaces);
}

void basis_destroy(basis *b)
{
    tile_kernel_destroy(&b->evaluate);
    tile_kernel_destroy(&b->project);
    yoke_buffer_destroy(b->points);
    yoke_buffer_destroy(b->spaces);
    yoke_buffer_destroy(b->weights);
    yoke_buffer_destroy(b->values);
    yoke_buffer_destroy(b->result);
    tiles_destroy(&b->set);
    free(b->reals);
}

static yoke_status run(const basis *b, tile_kernel *kernel, size_t groups, yoke_arg input, yoke_arg output)
{
    uint32_t space_count = (uint32_t)b->model->mesh.space_count;
    yoke_arg args[] = {yoke_buffer_arg(b->points),
                       yoke_buffer_arg(b->spaces),
                       input,
                       output,
                       yoke_value(&b->set.size, sizeof b->set.size),
                       yoke_value(&space_count, sizeof space_count)};
    return tiles_run(&b->set, kernel, groups, args, LENGTH(args));
}

static void narrow(const basis *b, const double *from, size_t count)
{
    for (size_t i = 0; i < count; i++)
        real_set(b->set.real, b->reals, i, from[i]);
}

static void widen(const basis *b, size_t count, double *to)
{
    for (size_t i = 0; i < count; i++)
        to[i] = real_get(b->set.real, b->reals, i);
}

static yoke_status run_evaluate(basis *b, const double *weights)
{
    size_t points = b->model->mesh.points;
    narrow(b, weights, points);
    TRY(yoke_buffer_write(b->weights, 0, points, b->reals));
    size_t groups = yoke_divide_up(b->set.size, GROUP_POINTS);
    return run(b, &b->evaluate, groups, yoke_buffer_arg(b->weights), yoke_buffer_arg(b->values));
}

/* A saved model never needs this kernel. */
static yoke_status run_project(basis *b)
{
    if (!b->project.built)
        TRY(build(b, "project", &b->project));
    TRY(yoke_buffer_clear(b->result, 0, b->model->mesh.points));
    size_t groups = yoke_divide_up(b->model->mesh.space_count, GROUP_SPACES);
    return run(b, &b->project, groups, yoke_buffer_arg(b->values),
               yoke_merge(b->result, b->set.real, YOKE_SUM));
}

static yoke_status read_result(basis *b, double *result)
{
    TRY(team_read_sum(b->set.crew, b->result, b->set.real, b->reals));
    widen(b, b->model->mesh.points, result);
    return YOKE_OK;
}

yoke_status basis_evaluate(basis *b, const double *weights, double *values)
{
    TRY(run_evaluate(b, weights));
    size_t rows = tiles_own_points(&b->set).count;
    for (size_t first = 0, size = b->set.size; first < rows; first += BATCH_TILES * size) {
        size_t count = smaller(BATCH_TILES * size, rows - first);
        TRY(yoke_buffer_read(b->values, first / size, yoke_divide_up(count, size), b->reals));
        widen(b, count, values + first);
    }
    return YOKE_OK;
}

yoke_status basis_project(basis *b, const double *values, double *result)
{
    size_t rows = tiles_own_points(&b->set).count;
    for (size_t first = 0, size = b->set.size; first < rows; first += BATCH_TILES * size) {
        size_t count = smaller(BATCH_TILES * size, rows - first);
        narrow(b, values + first, count);
        for (size_t i = count; i % size != 0; i++)
            real_set(b->set.real, b->reals, i, 0);
        TRY(yoke_buffer_write(b->values, first / size, yoke_divide_up(count, size), b->reals));
    }
    TRY(run_project(b));
    return read_result(b, result);
}

yoke_status basis_apply_twice(basis *b, const double *weights, double *result)
{
    share_start_step(&b->set.rows);
    TRY(run_evaluate(b, weights));
    TRY(run_project(b));
    TRY(share_end_step(&b->set.rows, (yoke_buffer *[]){b->points, b->values}, 2));
    return read_result(b, result);
}
