/* Finding and reading the values of a JSON tree. Nothing here changes the tree, so threads may share it. */
#ifndef YK_CONFIG_VALUE_H
#define YK_CONFIG_VALUE_H

#include <json.h>

#include "config/text.h"

/* A key of an object with its value. Nothing but an object has members. */
typedef struct yk_member {
    const char *key; /* NULL: no such member */
    json_object *value;
    struct lh_entry *entry;
} yk_member;

yk_member yk_first_member(json_object *object);
yk_member yk_next_member(yk_member member);

#define YK_EACH_MEMBER(member, object)                                                                       \
    for (yk_member member = yk_first_member(object); (member).key; (member) = yk_next_member(member))

/* The member `key` in any letter case; the last if there are several. */
yk_member yk_find_key(json_object *object, const char *key);

/* The member whose key fits `name` best, of those that hold `having` unless that is NULL. */
yk_member yk_find_match(json_object *object, const char *name, const char *having);

/* A list's items; anything else is a list of itself. */
size_t yk_item_count(json_object *value);
json_object *yk_item(json_object *value, size_t index);

/* The value as JSON, for the caller to free; NULL if memory runs out. */
char *yk_value_to_json(json_object *value, int flags);

/* Sets "expected <what>, got <value>" and returns YOKE_ERROR_CONFIG. */
yoke_status yk_fail_expected(const char *what, json_object *value);

/* Each leaves `out` alone on failure. Numbers and truth values may be quoted, as SG++ allows. */
yoke_status yk_read_bool(json_object *value, bool *out);
yoke_status yk_read_int(json_object *value, int64_t *out);
yoke_status yk_read_double(json_object *value, double *out);
yoke_status yk_read_string(json_object *value, const char **out);
yoke_status yk_read_count(json_object *value, uint64_t *out);
yoke_status yk_read_bytes(json_object *value, uint64_t *out);

/* An empty list, which SG++ writes for an empty section, passes too. */
yoke_status yk_expect_object(json_object *value);

/* Puts `key` in front of the path that the last error starts with, if `status` is a config error. */
yoke_status yk_under_key(yoke_status status, const char *key);

#endif
