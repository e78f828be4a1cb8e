#include "config/section.h"

#include <string.h>

#include "base/error.h"

yoke_status yk_read_bool_field(json_object *value, void *field)
{
    return yk_read_bool(value, field);
}

yoke_status yk_read_count_field(json_object *value, void *field)
{
    return yk_read_count(value, field);
}

yoke_status yk_read_bytes_field(json_object *value, void *field)
{
    return yk_read_bytes(value, field);
}

/* The slips from `key` to a guarded key, or SIZE_MAX if there are more than it guards against. */
static size_t near_miss(const char *key, const yk_key_spec *spec)
{
    size_t most = spec->guarded_slips, typed = strlen(key), length = strlen(spec->name);
    if (most == 0 || typed > length + most || length > typed + most)
        return SIZE_MAX;
    size_t slips = yk_typing_distance(key, spec->name);
    return slips <= most ? slips : SIZE_MAX;
}

/* Fails for a key that is not in `specs`; with `open`, only if it is a near miss of a guarded one. */
static yoke_status check_key(const char *key, const yk_key_spec *specs, bool open)
{
    const yk_key_spec *nearest = NULL;
    size_t least = SIZE_MAX;
    yk_name typed = yk_trim(key);
    for (const yk_key_spec *spec = specs; spec->name; spec++) {
        if (yk_same_word(key, spec->name))
            return YOKE_OK;
        size_t slips = open ? near_miss(typed.text, spec) : yk_typing_distance(key, spec->name);
        if (slips < least) {
            nearest = spec;
            least = slips;
        }
    }
    if (!nearest)
        return YOKE_OK;
    return yk_fail(YOKE_ERROR_CONFIG, "unknown key \"%.80s\"; the nearest is %s", key, nearest->name);
}

yoke_status yk_read_section(json_object *object, const yk_key_spec *specs, bool open, void *into)
{
    yoke_status status = yk_expect_object(object);
    YK_EACH_MEMBER (member, object)
        if (status == YOKE_OK)
            status = check_key(member.key, specs, open);
    for (const yk_key_spec *spec = specs; spec->name && status == YOKE_OK; spec++) {
        yk_member member = yk_find_key(object, spec->name);
        if (member.key)
            status = yk_under_key(spec->read(member.value, (char *)into + spec->offset), member.key);
    }
    return status;
}
