/* The helper answers with "files", which maps paths to their contents, or to false where a file would have
 * been found first; and with "text", or a "doubt" about it, or neither if a plain topic needs macros. A
 * "refusal" is the user's error.
 *
 * An expansion lists its files as strings that each end with a NUL: a path, then "-", or "+" and the
 * contents. A cache entry has the text, or "", before those. */
#include "program/expansion.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "base/fork.h"
#include "base/invariant.h"
#include "platform/manager.h"
#include "program/embedded.h"
#include "program/inquiry.h"
#include "program/mentions.h"

static bool file_is(const char *path, const char *state)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return state[0] == '-';
    char *contents = NULL;
    bool is_same = state[0] == '+' && yk_read_source_file(path, &contents) == YOKE_OK &&
                   strcmp(contents, state + 1) == 0;
    free(contents);
    return is_same;
}

bool yk_expansion_is_current(const yk_expansion *expansion)
{
    const char *end = yk_text_string(&expansion->files) + expansion->files.size;
    for (const char *path = yk_text_string(&expansion->files); path < end;) {
        const char *state = path + strlen(path) + 1;
        if (state >= end || !file_is(path, state))
            return false;
        path = state + strlen(state) + 1;
    }
    return true;
}

static bool load(yk_key key, yk_expansion *out)
{
    size_t size = 0;
    char *entry = yk_cache_load("includes", key, &size);
    size_t length = entry ? strlen(entry) : 0;
    bool is_hit = length < size;
    if (is_hit) {
        yk_text_add_bytes(&out->files, entry + length + 1, size - length - 1);
        is_hit = !out->files.failed && yk_expansion_is_current(out);
    }
    if (is_hit && length)
        out->text = entry;
    else
        free(entry);
    if (!is_hit)
        yk_expansion_free(out);
    return is_hit;
}

static void store(yk_key key, const yk_expansion *expansion)
{
    const char *text = expansion->text ? expansion->text : "";
    yk_text entry = {0};
    yk_text_add_bytes(&entry, text, strlen(text) + 1);
    yk_text_add_bytes(&entry, expansion->files.bytes, expansion->files.size);
    if (!entry.failed)
        yk_cache_store("includes", key, entry.bytes, entry.size);
    free(entry.bytes);
}

static void take_files(json_object *files, yk_text *out)
{
    struct json_object_iterator end = json_object_iter_end(files);
    for (struct json_object_iterator it = json_object_iter_begin(files); !json_object_iter_equal(&it, &end);
         json_object_iter_next(&it)) {
        const char *path = json_object_iter_peek_name(&it);
        const char *contents = yk_json_text(files, path);
        yk_text_add_bytes(out, path, strlen(path) + 1);
        yk_text_format(out, "%c%s%c", contents ? '+' : '-', contents ? contents : "", '\0');
    }
}

static yoke_status take_answer(const yk_inquiry *inquiry, yk_expansion *out)
{
    json_object *files = yk_json_member(inquiry->first_line, "files", json_type_object);
    const char *refusal = yk_json_text(inquiry->first_line, "refusal");
    const char *doubt = yk_json_text(inquiry->first_line, "doubt");
    const char *text = yk_json_text(inquiry->first_line, "text");
    if (refusal)
        return yk_fail(YOKE_ERROR_FILE, "%s", refusal);
    if (!files)
        return yk_fail(YOKE_ERROR_BUILD, "the helper program is of another release");
    take_files(files, &out->files);
    if (!doubt && inquiry->topic == YK_ASK_INCLUDES)
        doubt = text ? inquiry->options.doubt.bytes : "the helper program gave no text";
    if (out->files.failed)
        return yk_fail_memory();
    if (doubt)
        return yk_fail(YOKE_ERROR_BUILD, "%s", doubt);
    out->text = text ? strdup(text) : NULL;
    if (text && !out->text)
        return yk_fail_memory();
    store(inquiry->key, out);
    return YOKE_OK;
}

static yoke_status take_as_given(const yk_source *source, yk_expansion *out)
{
    out->text = strdup(source->given);
    return out->text ? YOKE_OK : yk_fail_memory();
}

/* For the cause in yoke_last_error(). */
static yoke_status leave_to_driver(const yk_source *source, yk_expansion *out)
{
    yk_text why = {0};
    yk_text_format(&why, "%s, so includes are left to the driver", yoke_last_error());
    out->why_left = yk_text_take(&why);
    return out->why_left ? take_as_given(source, out) : yk_fail_memory();
}

static yoke_status expand(const yoke_device *device, const yk_recipe *recipe, yk_topic topic,
                          yk_expansion *out)
{
    yk_inquiry inquiry;
    yoke_status status = yk_inquiry_init(device, recipe, topic, &inquiry);
    if (status == YOKE_OK && !load(inquiry.key, out)) {
        status = yk_inquiry_ask(&inquiry, true);
        if (status == YOKE_OK)
            status = take_answer(&inquiry, out);
    }
    yk_inquiry_free(&inquiry);
    bool is_users_error = status == YOKE_ERROR_FILE;
    if (status == YOKE_OK || status == YOKE_ERROR_MEMORY || is_users_error)
        return status;
    return leave_to_driver(recipe->source, out);
}

yoke_status yk_source_read(const char *text, const char *path, const char *options, yk_source *out)
{
    yoke_status status = yk_source_init(text, path, options, out);
    if (status != YOKE_OK)
        return status;
    if (strstr(out->options, "-imacros")) {
        yk_error_set("the option -imacros names a file");
        return leave_to_driver(out, &out->expansion);
    }
    if (!(yk_mentions(out->given) & YK_MENTIONS_INCLUDE))
        return take_as_given(out, &out->expansion);
    return expand(NULL, &(yk_recipe){.source = out}, YK_ASK_PLAIN_INCLUDES, &out->expansion);
}

yoke_status yk_source_read_own(const char *text, const char *options, yk_source *out)
{
    yk_text expanded = {0};
    yoke_status status = yk_source_init(text, NULL, options, out);
    yk_embedded_expand(&(yk_embedded_file){"source", text}, &expanded);
    out->expansion.text = yk_text_take(&expanded);
    return out->expansion.text ? status : yk_fail_memory();
}

yoke_status yk_recipe_expand(const yoke_device *device, yk_recipe *recipe, yk_expansion *room)
{
    recipe->expansion = recipe->source->expansion.text ? &recipe->source->expansion : room;
    yoke_status status = recipe->expansion->text ? YOKE_OK : expand(device, recipe, YK_ASK_INCLUDES, room);
    YK_INVARIANT(status != YOKE_OK || recipe->expansion->text); /* only a plain topic may go unanswered */
    return status;
}

/* Fails unless the device reads what `common` holds, which the first one sets. */
static yoke_status expand_alike(const yoke_device *device, const yk_source *source, char **common)
{
    yk_kernel_settings settings = {0};
    yk_expansion room = {0};
    yk_recipe recipe = {.source = source, .settings = &settings};
    yoke_status status = yk_kernel_settings_get(device, NULL, &settings);
    if (status == YOKE_OK)
        status = yk_recipe_expand(device, &recipe, &room);
    if (status == YOKE_OK && !*common) {
        *common = strdup(recipe.expansion->text);
        status = *common ? YOKE_OK : yk_fail_memory();
    }
    if (status == YOKE_OK && (recipe.expansion->why_left || strcmp(*common, recipe.expansion->text) != 0))
        status = YOKE_ERROR_BUILD;
    yk_expansion_free(&room);
    yk_kernel_settings_free(&settings);
    return status;
}

yoke_status yk_expand_for_all(const yoke_manager *manager, const char *text, const char *options, char **out)
{
    yk_source source = {0};
    *out = NULL;
    yoke_status status = yk_check_not_forked();
    if (status == YOKE_OK)
        status = yk_source_read(text, NULL, options, &source);
    for (size_t i = 0; status == YOKE_OK && i < manager->device_count; i++)
        status = expand_alike(&manager->devices[i], &source, out);
    yk_source_free(&source);
    if (status != YOKE_OK) {
        free(*out);
        *out = NULL;
    }
    return status == YOKE_ERROR_MEMORY ? status : YOKE_OK;
}
