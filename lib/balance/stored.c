#include "balance/stored.h"

#include <stdlib.h>

#include <json.h>

#include "balance/state.h"

enum {
    FORMAT_VERSION = 2,
    MAX_DEPTH = 8,
    MAX_BYTES = 1 << 20
};

static bool is_array(json_object *value, size_t least, size_t most)
{
    return json_object_is_type(value, json_type_array) && json_object_array_length(value) >= least &&
           json_object_array_length(value) <= most;
}

static bool read_point(json_object *pair, yk_model *model)
{
    if (!is_array(pair, 2, 2))
        return false;
    double items = json_object_get_double(json_object_array_get_idx(pair, 0));
    double seconds = json_object_get_double(json_object_array_get_idx(pair, 1));
    if (!yk_sample_is_sound(items, seconds))
        return false;
    model->points[yk_size_class(items)] = (yk_point){items, {seconds, {seconds}}};
    model->classes |= 1U << yk_size_class(items);
    return true;
}

static bool read_profile(json_object *object, yk_profile *profile)
{
    json_object *points = json_object_object_get(object, "points");
    double scale = json_object_get_double(json_object_object_get(object, "transfer_scale"));
    if (!is_array(points, 0, YK_SIZE_CLASSES) || (scale != 0 && !yk_sample_is_sound(1, scale)))
        return false;
    profile->transfer_scale = (yk_average){scale, {scale}};
    for (size_t i = 0; i < json_object_array_length(points); i++)
        if (!read_point(json_object_array_get_idx(points, i), &profile->model))
            return false;
    return true;
}

static bool read_worker(json_object *object, yk_worker *worker)
{
    json_object *profiles = json_object_object_get(object, "profiles");
    if (!is_array(profiles, YK_CONTENTIONS, YK_CONTENTIONS))
        return false;
    worker->timed_runs = json_object_get_uint64(json_object_object_get(object, "runs"));
    for (size_t i = 0; i < YK_CONTENTIONS; i++)
        if (!read_profile(json_object_array_get_idx(profiles, i), &worker->profiles[i]))
            return false;
    return true;
}

/* With `keep` false it only checks. */
static bool read_workers(json_object *workers, yoke_balancer *balancer, bool keep)
{
    if (!is_array(workers, balancer->count, balancer->count))
        return false;
    yk_worker scratch = {0};
    for (size_t i = 0; i < balancer->count; i++)
        if (!read_worker(json_object_array_get_idx(workers, i), keep ? &balancer->workers[i] : &scratch))
            return false;
    return true;
}

bool yk_balancer_parse(yoke_balancer *balancer, const char *text, size_t size)
{
    json_tokener *tokener = size <= MAX_BYTES ? json_tokener_new_ex(MAX_DEPTH) : NULL;
    if (!tokener)
        return false;
    json_object *root = json_tokener_parse_ex(tokener, text, (int)size);
    json_tokener_free(tokener);
    json_object *workers = json_object_object_get(root, "workers");
    bool sound = json_object_get_int(json_object_object_get(root, "version")) == FORMAT_VERSION &&
                 read_workers(workers, balancer, false) && read_workers(workers, balancer, true);
    json_object_put(root);
    return sound;
}

void yk_balancer_load(yoke_balancer *balancer, yk_key key)
{
    size_t size = 0;
    char *text = yk_cache_load("model", key, &size);
    if (text)
        yk_balancer_parse(balancer, text, size);
    free(text);
}

/* Takes over `item`, and returns it if it was added. */
static json_object *append(json_object *array, json_object *item)
{
    if (array && item && json_object_array_add(array, item) == 0)
        return item;
    json_object_put(item);
    return NULL;
}

static json_object *put(json_object *object, const char *key, json_object *item)
{
    if (object && item && json_object_object_add(object, key, item) == 0)
        return item;
    json_object_put(item);
    return NULL;
}

static bool write_profile(json_object *object, const yk_profile *profile)
{
    const yk_model *model = &profile->model;
    json_object *points = put(object, "points", json_object_new_array());
    for (unsigned i = 0; i < YK_SIZE_CLASSES; i++) {
        if (!(model->classes >> i & 1))
            continue;
        json_object *pair = append(points, json_object_new_array());
        if (!append(pair, json_object_new_double(model->points[i].items)) ||
            !append(pair, json_object_new_double(model->points[i].seconds.value)))
            return false;
    }
    return points && put(object, "transfer_scale", json_object_new_double(profile->transfer_scale.value));
}

static bool write_worker(json_object *object, const yk_worker *worker)
{
    json_object *profiles = put(object, "profiles", json_object_new_array());
    for (size_t i = 0; i < YK_CONTENTIONS; i++)
        if (!write_profile(append(profiles, json_object_new_object()), &worker->profiles[i]))
            return false;
    return put(object, "runs", json_object_new_uint64(worker->timed_runs)) != NULL;
}

void yk_balancer_save(const yoke_balancer *balancer, yk_key key)
{
    json_object *root = json_object_new_object();
    bool whole = put(root, "version", json_object_new_int(FORMAT_VERSION)) != NULL;
    json_object *workers = put(root, "workers", json_object_new_array());
    for (size_t i = 0; whole && i < balancer->count; i++)
        whole = write_worker(append(workers, json_object_new_object()), &balancer->workers[i]);
    size_t size = 0;
    const char *text = whole ? json_object_to_json_string_length(root, JSON_C_TO_STRING_PLAIN, &size) : NULL;
    if (text)
        yk_cache_store("model", key, text, size);
    json_object_put(root);
}
