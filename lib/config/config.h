/* A config is a JSON tree. */
#ifndef YK_CONFIG_CONFIG_H
#define YK_CONFIG_CONFIG_H

#include <yoke/config.h>

#include "config/value.h"

enum {
    YK_CONFIG_MAX_BYTES = 4 << 20,
    YK_CONFIG_MAX_DEPTH = 32
};

struct yoke_config {
    json_object *root; /* an object */
    char *origin;      /* what messages call it: its file's path, or "config" */
    yoke_log_callback log;
    void *log_context;
    size_t part, parts;
};

/* Reads and checks a config that messages will call `origin`. */
yoke_status yk_config_parse(const char *text, size_t size, const char *origin, yoke_config **out);

yoke_status yk_config_copy(const yoke_config *config, yoke_config **out);

/* The value of `key` by the rules of the getters. */
yk_member yk_config_find(const yoke_config *config, const yoke_section *section, const char *key);

/* JSON with comments and trailing commas. An error starts with "<origin>, line 3, column 7". */
yoke_status yk_json_parse(const char *text, size_t size, const char *origin, json_object **out);

#endif
