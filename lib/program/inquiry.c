#include "program/inquiry.h"

#include <stdlib.h>
#include <string.h>

#include "program/helper.h"
#include "program/probe.h"
#include "program/source_text.h"

enum {
    MOST_PROBES = 8,
    /* Files come with their contents beside the text, and JSON makes both longer. */
    MOST_ANSWER_BYTES = 6 * YK_MAX_SOURCE_BYTES
};

static const char *const topic_names[] = {
    [YK_ASK_PLAIN_INCLUDES] = "plain-includes", [YK_ASK_INCLUDES] = "includes", [YK_ASK_UNIT] = "unit",
    [YK_ASK_PLAIN_FACTS] = "plain-facts",       [YK_ASK_FACTS] = "facts",       [YK_ASK_SUMMARY] = "summary"};

static bool is_about_includes(yk_topic topic)
{
    return topic == YK_ASK_PLAIN_INCLUDES || topic == YK_ASK_INCLUDES;
}

static yk_key add_question(yk_key key, const yk_inquiry *inquiry)
{
    const yk_source *source = inquiry->source;
    const yk_options *options = &inquiry->options;
    if (inquiry->device) {
        yk_key compiler = yk_compiler_key(inquiry->device);
        key = yk_key_add(key, &compiler, sizeof compiler);
    }
    if (is_about_includes(inquiry->topic))
        key = yk_key_add(yk_key_add_text(key, source->home), source->folders.bytes, source->folders.size);
    key = yk_key_add_text(yk_key_add_text(key, topic_names[inquiry->topic]), options->predefining.bytes);
    key = yk_key_add_text(key, options->doubt.bytes);
    return yk_key_add_text(yk_key_add_text(key, inquiry->prelude.bytes), inquiry->text);
}

yoke_status yk_inquiry_init(const yoke_device *device, const yk_recipe *recipe, yk_topic topic,
                            yk_inquiry *out)
{
    *out = (yk_inquiry){.topic = topic, .device = device, .source = recipe->source};
    out->text = is_about_includes(topic) ? recipe->source->given : recipe->expansion->text;
    yoke_status status = yk_options_add(recipe->source->options, &out->options);
    if (status == YOKE_OK && recipe->settings)
        status = yk_options_add(recipe->settings->options, &out->options);
    if (status != YOKE_OK)
        return status;
    yk_text_add(&out->prelude, yk_text_string(&out->options.macros));
    if (device)
        yk_recipe_add_prelude(device, recipe, &out->prelude);
    status = out->prelude.failed ? yk_fail_memory() : yk_helper_key(&out->key);
    out->key = add_question(out->key, out);
    return status;
}

void yk_inquiry_free(yk_inquiry *inquiry)
{
    yk_options_free(&inquiry->options);
    json_object_put(inquiry->first_line);
    free(inquiry->answer.bytes);
    free(inquiry->prelude.bytes);
}

json_object *yk_json_member(json_object *object, const char *key, json_type type)
{
    json_object *member = json_object_object_get(object, key);
    return json_object_is_type(member, type) ? member : NULL;
}

const char *yk_json_text(json_object *object, const char *key)
{
    return json_object_get_string(yk_json_member(object, key, json_type_string));
}

static yoke_status parse_answer(yk_inquiry *inquiry)
{
    const char *answer = yk_text_string(&inquiry->answer);
    json_tokener *tokener = json_tokener_new();
    if (!tokener)
        return yk_fail_memory();
    json_object_put(inquiry->first_line);
    inquiry->first_line = json_tokener_parse_ex(tokener, answer, (int)strcspn(answer, "\n"));
    json_tokener_free(tokener);
    if (!json_object_is_type(inquiry->first_line, json_type_object))
        return yk_fail(YOKE_ERROR_BUILD, "the helper program's answer is damaged");
    const char *error = yk_json_text(inquiry->first_line, "error");
    return error ? yk_fail(YOKE_ERROR_BUILD, "%s", error) : YOKE_OK;
}

static yoke_status ask_once(yk_inquiry *inquiry, const char *known_macros)
{
    const yk_source *source = inquiry->source;
    const char *fields[] = {source->home ? source->home : "", inquiry->prelude.bytes, known_macros,
                            inquiry->text};
    yk_text input = {0};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        yk_text_add_bytes(&input, fields[i], strlen(fields[i]) + 1);
    if (is_about_includes(inquiry->topic))
        yk_text_add_bytes(&input, source->folders.bytes, source->folders.size);
    const char *arguments[4] = {topic_names[inquiry->topic]};
    size_t count = 1;
    if (inquiry->options.standard.text[0])
        arguments[count++] = inquiry->options.standard.text;
    if (inquiry->options.has_single_constants)
        arguments[count++] = "-cl-single-precision-constant";
    yk_helper_call call = {.arguments = arguments,
                           .input = input.bytes,
                           .input_size = input.size,
                           .lines = 1 + (inquiry->topic == YK_ASK_SUMMARY),
                           .most_bytes = MOST_ANSWER_BYTES,
                           .seconds = YK_HELPER_SECONDS};
    yk_text_clear(&inquiry->answer);
    yoke_status status = input.failed ? yk_fail_memory() : yk_helper_run(&call, &inquiry->answer);
    free(input.bytes);
    return status == YOKE_OK ? parse_answer(inquiry) : status;
}

yoke_status yk_inquiry_ask(yk_inquiry *inquiry, bool may_probe)
{
    const char *options = yk_text_string(&inquiry->options.predefining);
    yk_text known = {0};
    if (inquiry->topic != YK_ASK_PLAIN_INCLUDES && inquiry->topic != YK_ASK_PLAIN_FACTS)
        yk_probe_recall(inquiry->device, options, &known);
    yoke_status status = YOKE_OK;
    for (int probes = 0; status == YOKE_OK; probes++) {
        status = known.failed ? yk_fail_memory() : ask_once(inquiry, yk_text_string(&known));
        const char *unknown = yk_json_text(inquiry->first_line, "unknown");
        if (status != YOKE_OK || !unknown)
            break;
        inquiry->lacks_macros = !may_probe;
        if (!may_probe || !inquiry->device || probes == MOST_PROBES)
            status = yk_fail(YOKE_ERROR_BUILD, "the source depends on too many macros of the driver");
        else
            status = yk_probe_macros(inquiry->device, options, unknown, &known);
    }
    free(known.bytes);
    return status;
}

/* A summary that is missing for any other cause than the source may be there next time. */
static bool is_lasting(const yk_inquiry *inquiry)
{
    const char *summary = strchr(inquiry->answer.bytes, '\n');
    if (inquiry->topic != YK_ASK_SUMMARY || yk_json_text(inquiry->first_line, "doubt"))
        return true;
    return summary && strchr(summary + 1, '\n') &&
           (strstr(summary, "\"kernels\":") || strstr(summary, "clang does not accept"));
}

yoke_status yk_inquiry_load_or_ask(yk_inquiry *inquiry, bool may_probe)
{
    size_t size = 0;
    char *entry = yk_cache_load("reading", inquiry->key, &size);
    inquiry->answer = (yk_text){.bytes = entry, .size = size, .capacity = size + 1};
    if (entry && parse_answer(inquiry) == YOKE_OK)
        return YOKE_OK;
    yoke_status status = yk_inquiry_ask(inquiry, may_probe);
    if (status == YOKE_OK && is_lasting(inquiry))
        yk_cache_store("reading", inquiry->key, inquiry->answer.bytes, inquiry->answer.size);
    return status;
}
