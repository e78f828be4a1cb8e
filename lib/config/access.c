/* Getting and setting a config's keys from C. */
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "config/config.h"

/* The keys from the top level down to a section: a fixed word at even steps, a name at odd ones. */
typedef struct key_path {
    const char *keys[6];
    size_t length;
} key_path;

static key_path path_of(const yoke_section *section)
{
    if (!section)
        return (key_path){0};
    key_path path = {{"PLATFORMS", section->platform, "DEVICES", section->device, "KERNELS", section->kernel},
                     0};
    while (path.length < 6 && path.keys[path.length + 1])
        path.length += 2;
    return path;
}

yk_member yk_config_find(const yoke_config *config, const yoke_section *section, const char *key)
{
    key_path path = path_of(section);
    json_object *node = config->root;
    for (size_t i = 0; i < path.length; i += 2) {
        json_object *names = yk_find_key(node, path.keys[i]).value;
        node = yk_find_match(names, path.keys[i + 1], i == 4 ? key : NULL).value;
    }
    return yk_find_key(!node && path.length == 6 ? config->root : node, key);
}

/* Gives no member if the key is missing. */
static yoke_status look_up(const yoke_config *config, const yoke_section *section, const char *key,
                           const void *out, yk_member *member)
{
    *member = (yk_member){0};
    if (!config || !key || !out)
        return yk_fail(YOKE_ERROR_ARGUMENT, "yoke_config_get: %s is NULL",
                       config ? (key ? "out" : "key") : "config");
    *member = yk_config_find(config, section, key);
    return YOKE_OK;
}

static yoke_status blame(yoke_status status, const yoke_config *config, const char *key)
{
    return yk_under_key(yk_under_key(status, key), config->origin);
}

yoke_status yoke_config_get_bool(const yoke_config *config, const yoke_section *section, const char *key,
                                 bool fallback, bool *out)
{
    yk_member member;
    yoke_status status = look_up(config, section, key, out, &member);
    if (out)
        *out = fallback;
    return member.key ? blame(yk_read_bool(member.value, out), config, key) : status;
}

yoke_status yoke_config_get_int(const yoke_config *config, const yoke_section *section, const char *key,
                                int64_t fallback, int64_t *out)
{
    yk_member member;
    yoke_status status = look_up(config, section, key, out, &member);
    if (out)
        *out = fallback;
    return member.key ? blame(yk_read_int(member.value, out), config, key) : status;
}

yoke_status yoke_config_get_double(const yoke_config *config, const yoke_section *section, const char *key,
                                   double fallback, double *out)
{
    yk_member member;
    yoke_status status = look_up(config, section, key, out, &member);
    if (out)
        *out = fallback;
    return member.key ? blame(yk_read_double(member.value, out), config, key) : status;
}

yoke_status yoke_config_get_string(const yoke_config *config, const yoke_section *section, const char *key,
                                   const char *fallback, const char **out)
{
    yk_member member;
    yoke_status status = look_up(config, section, key, out, &member);
    if (out)
        *out = fallback;
    return member.key ? blame(yk_read_string(member.value, out), config, key) : status;
}

/* Walks as far along `path` as there are sections, and returns the number of steps. */
static size_t descend(json_object **node, const key_path *path)
{
    size_t steps = 0;
    for (; steps < path->length; steps++) {
        json_object *child = yk_find_key(*node, path->keys[steps]).value;
        if (!json_object_is_type(child, json_type_object))
            break;
        *node = child;
    }
    return steps;
}

/* Takes over `value`, which is NULL if memory ran out. A key that is there keeps its spelling. */
static bool put(json_object *object, const char *key, json_object *value)
{
    yk_member old = yk_find_key(object, key);
    if (object && value && json_object_object_add(object, old.key ? old.key : key, value) == 0)
        return true;
    json_object_put(value);
    return false;
}

/* Takes over `value`. The missing sections are made around it first, so that a failure changes nothing. */
static yoke_status store(yoke_config *config, const key_path *path, const char *key, json_object *value)
{
    if (!config || !key) {
        json_object_put(value);
        return yk_fail(YOKE_ERROR_ARGUMENT, "yoke_config_set: %s is NULL", config ? "key" : "config");
    }
    json_object *node = config->root;
    size_t existing = descend(&node, path);
    for (size_t i = path->length; i > existing; i--) {
        json_object *parent = json_object_new_object();
        if (!put(parent, key, value)) {
            json_object_put(parent);
            return yk_fail_memory();
        }
        key = path->keys[i - 1];
        value = parent;
    }
    return put(node, key, value) ? YOKE_OK : yk_fail_memory();
}

static yoke_status set(yoke_config *config, const yoke_section *section, const char *key, json_object *value)
{
    key_path path = path_of(section);
    return store(config, &path, key, value);
}

yoke_status yoke_config_add_section(yoke_config *config, const yoke_section *section)
{
    if (!config)
        return yk_fail_null("config");
    key_path path = path_of(section);
    json_object *node = config->root;
    if (descend(&node, &path) == path.length)
        return YOKE_OK;
    const char *name = path.keys[--path.length];
    return store(config, &path, name, json_object_new_object());
}

yoke_status yoke_config_set_bool(yoke_config *config, const yoke_section *section, const char *key,
                                 bool value)
{
    return set(config, section, key, json_object_new_boolean(value));
}

yoke_status yoke_config_set_int(yoke_config *config, const yoke_section *section, const char *key,
                                int64_t value)
{
    return set(config, section, key, json_object_new_int64(value));
}

yoke_status yoke_config_set_double(yoke_config *config, const yoke_section *section, const char *key,
                                   double value)
{
    if (!isfinite(value))
        return yk_fail(YOKE_ERROR_ARGUMENT, "%s: JSON holds only finite numbers", __func__);
    return set(config, section, key, json_object_new_double(value));
}

yoke_status yoke_config_set_string(yoke_config *config, const yoke_section *section, const char *key,
                                   const char *value)
{
    return value ? set(config, section, key, json_object_new_string(value)) : yk_fail_null("value");
}

yoke_status yoke_config_set_json(yoke_config *config, const yoke_section *section, const char *key,
                                 const char *json)
{
    if (!json)
        return yk_fail_null("json");
    json_object *value = NULL;
    yoke_status status = yk_json_parse(json, strlen(json), __func__, &value);
    if (status == YOKE_OK && !value)
        return yk_fail(YOKE_ERROR_ARGUMENT, "%s: null is no value; remove the key instead", __func__);
    return status == YOKE_OK ? set(config, section, key, value) : status;
}

yoke_status yoke_config_remove(yoke_config *config, const yoke_section *section, const char *key)
{
    key_path path = path_of(section);
    if (!key && path.length > 0)
        key = path.keys[--path.length];
    if (!config || !key)
        return yk_fail_null(config ? "key" : "config");
    json_object *node = config->root;
    if (descend(&node, &path) < path.length)
        return YOKE_OK;
    for (yk_member old = yk_find_key(node, key); old.key; old = yk_find_key(node, key))
        json_object_object_del(node, old.key);
    return YOKE_OK;
}
