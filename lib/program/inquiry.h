/* Asking clang, through the helper program, about the text of a build.
 *
 * The helper's arguments are a topic and clang's options. Its input is strings that each end with a NUL: the
 * source's folder, the lines that go before the text, the driver's known macros, the text, and the folders of
 * includes. Its answer is a line of JSON. That has only "unknown" if the text depends on macros that were not
 * among the known.
 */
#ifndef YK_PROGRAM_INQUIRY_H
#define YK_PROGRAM_INQUIRY_H

#include <json.h>

#include "program/build.h"
#include "program/options.h"

/* A plain topic does not ask for the driver's macros. */
typedef enum yk_topic {
    YK_ASK_PLAIN_INCLUDES,
    YK_ASK_INCLUDES,
    YK_ASK_UNIT, /* the text, fit to be joined with others */
    YK_ASK_PLAIN_FACTS,
    YK_ASK_FACTS,
    YK_ASK_SUMMARY /* the facts, and on a second line the summary of accesses */
} yk_topic;

typedef struct yk_inquiry {
    yk_topic topic;
    yk_key key; /* of the question, and of the helper that answers it */
    yk_options options;
    yk_text answer;
    json_object *first_line; /* of that */
    bool lacks_macros;

    /* Private. */
    const yoke_device *device;
    const yk_source *source;
    const char *text;
    yk_text prelude;
} yk_inquiry;

/* Only plain includes take no device, and need nothing of the recipe but its source. Free `out` also on
 * failure. Here and below, the helper's failures give YOKE_ERROR_BUILD. */
yoke_status yk_inquiry_init(const yoke_device *device, const yk_recipe *recipe, yk_topic topic,
                            yk_inquiry *out);
void yk_inquiry_free(yk_inquiry *inquiry);

/* Runs the helper. If that needs macros that the cache does not know, it asks the driver where it
 * `may_probe`, and else fails with `lacks_macros` set. Call it outside yk_driver_lock. */
yoke_status yk_inquiry_ask(yk_inquiry *inquiry, bool may_probe);

/* The same through the cache, for a topic whose answer depends on no file. */
yoke_status yk_inquiry_load_or_ask(yk_inquiry *inquiry, bool may_probe);

/* NULL unless `object` has such a member of that type. */
json_object *yk_json_member(json_object *object, const char *key, json_type type);
const char *yk_json_text(json_object *object, const char *key);

#endif
