#include "basis.h"

#include <stdlib.h>
#include <string.h>

#include "mining/basics.h"

enum {
    GROUP_SPACES = 32,       /* subspaces that a work-group projects on */
    GROUP_POINTS = 2 * GROUP /* points that one evaluates at */
};

static const double boundary = 1e-30; /* nearer than this is on it: the reciprocal must fit a float */

static const char source[] = {
#include "tools/sparsegrid/sparsegrid.inc"
};

/* The columns that sparsegrid.cl describes. */
static void point_columns(const void *context, size_t row, double *columns)
{
    const basis *b = context;
    double root = row < b->data->rows;
    for (size_t j = 0; j < b->mesh->dimensions && root > 0; j++) {
        double x = table_row(b->data, row)[j];
        x = b->set.real == YOKE_F32 ? (float)x : x;
        double half_hat = x < 1 - x ? x : 1 - x;
        root *= half_hat > boundary ? 2 * half_hat : 0;
        columns[1 + 2 * j] = x;
        columns[2 + 2 * j] = root > 0 ? 1 / half_hat : 0;
    }
    columns[0] = root;
    if (root == 0)
        memset(columns + 1, 0, 2 * b->mesh->dimensions * sizeof *columns);
}

static void target_column(const void *context, size_t row, double *column)
{
    const table *data = context;
    *column = row < data->rows ? table_row(data, row)[data->columns - 1] : 0;
}

yoke_status basis_create(const team *crew, const grid *mesh, const table *data, yoke_type real, basis *out)
{
    *out = (basis){.mesh = mesh, .data = data};
    TRY(tiles_create(crew, real, data->rows, mesh->dimensions, &out->set));
    size_t padded = out->set.count * out->set.size;
    out->reals = calloc(padded > mesh->points ? padded : mesh->points, real_size(real));
    if (!out->reals)
        return out_of_memory();
    char options[128];
    snprintf(options, sizeof options, "-DDIMENSIONS=%zu -DLEVEL=%zu -DFACTORS=%zu -DGROUP_SPACES=%d",
             mesh->dimensions, mesh->level, mesh->factors, GROUP_SPACES);
    TRY(tiles_kernel(&out->set, source, "evaluate", options, &out->evaluate));
    TRY(tiles_kernel(&out->set, source, "project", options, &out->project));
    TRY(tiles_upload(&out->set, 2 * mesh->dimensions + 1, point_columns, out, &out->points));
    TRY(tiles_buffer(&out->set, real_size(real), &out->values));
    TRY(yoke_cloned_create(crew->manager, mesh->points, real_size(real), &out->weights));
    TRY(yoke_cloned_create(crew->manager, mesh->points, real_size(real), &out->result));
    TRY(yoke_cloned_create(crew->manager, mesh->space_count + 1, grid_space_size(mesh), &out->spaces));
    return yoke_buffer_write(out->spaces, 0, mesh->space_count + 1, mesh->spaces);
}

void basis_destroy(basis *b)
{
    yoke_kernel_destroy(b->evaluate);
    yoke_kernel_destroy(b->project);
    yoke_buffer_destroy(b->points);
    yoke_buffer_destroy(b->spaces);
    yoke_buffer_destroy(b->weights);
    yoke_buffer_destroy(b->values);
    yoke_buffer_destroy(b->result);
    tiles_destroy(&b->set);
    free(b->reals);
}

static yoke_status run(const basis *b, yoke_kernel *kernel, size_t groups, yoke_arg input, yoke_arg output)
{
    uint32_t space_count = (uint32_t)b->mesh->space_count;
    yoke_arg args[] = {yoke_in(b->points),
                       yoke_in(b->spaces),
                       input,
                       output,
                       yoke_value(&b->set.size, sizeof b->set.size),
                       yoke_value(&space_count, sizeof space_count)};
    return tiles_run(&b->set, kernel, groups, args, LENGTH(args));
}

static yoke_status run_evaluate(basis *b, const double *weights)
{
    for (size_t i = 0; i < b->mesh->points; i++)
        real_set(b->set.real, b->reals, i, weights[i]);
    TRY(yoke_buffer_write(b->weights, 0, b->mesh->points, b->reals));
    size_t groups = yoke_divide_up(b->set.size, GROUP_POINTS);
    return run(b, b->evaluate, groups, yoke_in(b->weights), yoke_out(b->values));
}

static yoke_status run_project(basis *b)
{
    TRY(yoke_buffer_clear(b->result, 0, b->mesh->points));
    size_t groups = yoke_divide_up(b->mesh->space_count, GROUP_SPACES);
    return run(b, b->project, groups, yoke_in(b->values), yoke_merge(b->result, b->set.real, YOKE_SUM));
}

static void widen(const basis *b, size_t count, double *to)
{
    for (size_t i = 0; i < count; i++)
        to[i] = real_get(b->set.real, b->reals, i);
}

static yoke_status read_result(basis *b, double *result)
{
    TRY(team_read_sum(b->set.crew, b->result, b->set.real, b->reals));
    widen(b, b->mesh->points, result);
    return YOKE_OK;
}

yoke_status basis_evaluate(basis *b, const double *weights, double *values)
{
    TRY(run_evaluate(b, weights));
    TRY(share_read(&b->set.rows, b->values, 0, b->set.count, b->reals));
    widen(b, b->data->rows, values);
    return YOKE_OK;
}

yoke_status basis_project_targets(basis *b, double *result)
{
    yoke_buffer_destroy(b->values);
    b->values = NULL;
    TRY(tiles_upload(&b->set, 1, target_column, b->data, &b->values));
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
