#include "config/config.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "config/rules.h"

/* Takes over `root`, which is NULL if memory ran out. */
static yoke_status wrap(json_object *root, const char *origin, yoke_config **out)
{
    yoke_config *config = calloc(1, sizeof *config);
    char *origin_copy = strdup(origin);
    if (!root || !config || !origin_copy) {
        json_object_put(root);
        free(config);
        free(origin_copy);
        return yk_fail_memory();
    }
    *config = (yoke_config){.root = root, .origin = origin_copy, .parts = 1};
    *out = config;
    return YOKE_OK;
}

yoke_status yoke_config_create(yoke_config **out)
{
    if (!out)
        return yk_fail_null("out");
    *out = NULL;
    return wrap(json_object_new_object(), "config", out);
}

yoke_status yk_config_copy(const yoke_config *config, yoke_config **out)
{
    json_object *root = NULL;
    if (json_object_deep_copy(config->root, &root, NULL) != 0)
        return yk_fail_memory();
    yoke_status status = wrap(root, config->origin, out);
    if (status != YOKE_OK)
        return status;
    yoke_config_set_log(*out, config->log, config->log_context);
    return yoke_config_set_part(*out, config->part, config->parts);
}

void yoke_config_destroy(yoke_config *config)
{
    if (!config)
        return;
    json_object_put(config->root);
    free(config->origin);
    free(config);
}

void yoke_config_set_log(yoke_config *config, yoke_log_callback callback, void *context)
{
    if (!config)
        return;
    config->log = callback;
    config->log_context = context;
}

yoke_status yoke_config_set_part(yoke_config *config, size_t part, size_t parts)
{
    if (!config)
        return yk_fail_null("config");
    if (part >= parts)
        return yk_fail(YOKE_ERROR_ARGUMENT, "%s: there is no part %zu of %zu", __func__, part, parts);
    config->part = part;
    config->parts = parts;
    return YOKE_OK;
}

static yoke_status check(const yoke_config *config)
{
    yk_rules *rules = NULL;
    yoke_status status = yk_rules_create(config, &rules);
    yk_rules_destroy(rules);
    return status;
}

yoke_status yk_config_parse(const char *text, size_t size, const char *origin, yoke_config **out)
{
    json_object *root = NULL;
    yoke_status status = yk_json_parse(text, size, origin, &root);
    if (status != YOKE_OK)
        return status;
    if (!json_object_is_type(root, json_type_object)) {
        status = yk_under_key(yk_fail_expected("keys and values in { }", root), origin);
        json_object_put(root);
        return status;
    }
    yoke_config *config = NULL;
    status = wrap(root, origin, &config);
    if (status == YOKE_OK)
        status = check(config);
    if (status == YOKE_OK)
        *out = config;
    else
        yoke_config_destroy(config);
    return status;
}

yoke_status yoke_config_parse(const char *text, size_t size, yoke_config **out)
{
    if (!out)
        return yk_fail_null("out");
    *out = NULL;
    return text ? yk_config_parse(text, size, "config", out) : yk_fail_null("text");
}
