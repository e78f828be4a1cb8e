#include "clustering.h"

#include <math.h>

#include "mining/model.h"
#include "team/basics.h"

static const char program[] = "yoke-kmeans";
static const double least_scale = 1e-150; /* its square is a normal number */

yoke_status clustering_find_scales(const table *data, bool standardize, clustering *model)
{
    TRY(doubles_create(1, data->used.features, &model->scales));
    for (size_t j = 0; j < data->used.features; j++) {
        model->scales[j] = 1;
        if (standardize && data->low[j] < data->high[j])
            model->scales[j] = sqrt(moments_scatter(&data->spread, 0, j) / (double)data->rows);
        if (!(model->scales[j] > least_scale && isfinite(model->scales[j])))
            return yoke_set_error(YOKE_ERROR_ARGUMENT,
                                  "the spread of %s is too large or too small to standardize",
                                  title_of(data->used.columns[j].name, data->used.columns[j].place).text);
    }
    return YOKE_OK;
}

yoke_status clustering_save(const clustering *model, const schema *columns, outputs *set, const char *path)
{
    model_draft draft = model_begin(columns);
    model_put(&draft, "needs_double", json_object_new_boolean(model->needs_double));
    model_put_vector(&draft, "scales", model->scales, columns->features);
    model_put_matrix(&draft, "centres", model->centres, model->k, columns->features);
    return model_save(&draft, program, set, path);
}

typedef struct loading {
    const schema *columns;
    clustering *model;
} loading;

static yoke_status read_clustering(json_object *body, void *context)
{
    const loading *state = context;
    clustering *model = state->model;
    size_t features = state->columns->features;
    model->k = model_length(body, "centres");
    if (model->k > KMEANS_MAX_CLUSTERS || state->columns->has_target)
        return model_refuse(state->columns->has_target ? "target" : "centres");
    TRY(model_get_flag(body, "needs_double", &model->needs_double));
    TRY(model_get_vector(body, "scales", features, &model->scales));
    for (size_t j = 0; j < features; j++)
        if (model->scales[j] <= least_scale)
            return model_refuse("scales");
    return model_get_matrix(body, "centres", model->k, features, &model->centres);
}

yoke_status clustering_load(const char *path, schema *columns, clustering *out)
{
    *out = (clustering){0};
    return model_load(path, program, columns, read_clustering, &(loading){columns, out});
}

void clustering_destroy(clustering *model)
{
    free(model->scales);
    free(model->centres);
    *model = (clustering){0};
}
