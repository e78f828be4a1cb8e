#include "surface.h"

#include <math.h>
#include <string.h>

#include "mining/model.h"
#include "team/basics.h"

static const char program[] = "yoke-sparsegrid";

/* Every basis function is zero on the cube's boundary, so the data keeps this far from it. Saved models rely
 * on it. */
static const double margin = 0.1;

static size_t output_count(const schema *columns)
{
    return columns->classes && columns->classes->count > 2 ? columns->classes->count : 1;
}

yoke_status surface_create(const table *train, size_t level, bool scales, surface *out)
{
    size_t features = train->used.features;
    *out = (surface){.outputs = output_count(&train->used)};
    TRY(grid_create(features, level, &out->mesh));
    TRY(doubles_create(out->outputs, out->mesh.points, &out->weights));
    TRY(doubles_create(out->outputs, 1, &out->intercepts));
    TRY(doubles_create(out->outputs, 1, &out->means));
    if (!scales)
        return YOKE_OK;
    TRY(doubles_create(1, features, &out->low));
    TRY(doubles_create(1, features, &out->high));
    memcpy(out->low, train->low, features * sizeof(double));
    memcpy(out->high, train->high, features * sizeof(double));
    return YOKE_OK;
}

void surface_destroy(surface *model)
{
    free(model->mesh.spaces);
    free(model->low);
    free(model->high);
    free(model->weights);
    free(model->intercepts);
    free(model->means);
    *model = (surface){0};
}

double surface_aim(const surface *model, const schema *columns, size_t output, double target)
{
    if (!columns->classes)
        return target;
    size_t class = model->outputs == 1 ? 1 : output;
    return target == (double)class ? 1 : -1;
}

/* Values beyond the range count as its ends. Halving keeps differences finite. */
double surface_coordinate(const surface *model, size_t feature, double value)
{
    if (!model->low)
        return value;
    double low = model->low[feature];
    double range = model->high[feature] / 2 - low / 2;
    double share = range > 0 ? (value / 2 - low / 2) / range : 0.5;
    return margin + (1 - 2 * margin) * fmin(fmax(share, 0), 1);
}

yoke_status surface_save(const surface *model, const schema *columns, outputs *set, const char *path)
{
    model_draft draft = model_begin(columns);
    model_put(&draft, "level", json_object_new_int64((int64_t)model->mesh.level));
    model_put(&draft, "scaled", json_object_new_boolean(model->low != NULL));
    if (model->low) {
        model_put_vector(&draft, "low", model->low, columns->features);
        model_put_vector(&draft, "high", model->high, columns->features);
    }
    model_put_vector(&draft, "means", model->means, model->outputs);
    model_put_vector(&draft, "intercepts", model->intercepts, model->outputs);
    model_put_matrix(&draft, "weights", model->weights, model->outputs, model->mesh.points);
    return model_save(&draft, program, set, path);
}

typedef struct loading {
    const schema *columns;
    surface *model;
} loading;

static yoke_status read_ranges(json_object *body, size_t features, surface *model)
{
    bool is_scaled = false;
    TRY(model_get_flag(body, "scaled", &is_scaled));
    if (!is_scaled)
        return YOKE_OK;
    TRY(model_get_vector(body, "low", features, &model->low));
    TRY(model_get_vector(body, "high", features, &model->high));
    for (size_t j = 0; j < features; j++)
        if (model->high[j] < model->low[j])
            return model_refuse("high");
    return YOKE_OK;
}

/* The grid comes last, so that a small file cannot ask for a large one. */
static yoke_status read_surface(json_object *body, void *context)
{
    const loading *state = context;
    surface *model = state->model;
    size_t features = state->columns->features;
    size_t level = 0;
    if (!state->columns->has_target)
        return model_refuse("target");
    model->outputs = output_count(state->columns);
    TRY(model_get_count(body, "level", 1, GRID_MAX_LEVEL, &level));
    TRY(read_ranges(body, features, model));
    TRY(model_get_vector(body, "means", model->outputs, &model->means));
    TRY(model_get_vector(body, "intercepts", model->outputs, &model->intercepts));
    size_t points = (size_t)fmin(grid_count_points(features, level), 0x1p60);
    TRY(model_get_matrix(body, "weights", model->outputs, points, &model->weights));
    return grid_create(features, level, &model->mesh);
}

yoke_status surface_load(const char *path, schema *columns, surface *out)
{
    *out = (surface){0};
    return model_load(path, program, columns, read_surface, &(loading){columns, out});
}
