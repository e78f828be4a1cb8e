#include "program/joining.h"

#include "base/fork.h"
#include "program/expansion.h"
#include "program/inquiry.h"
#include "program/unit.h"

/* Clang reads the unit as one device would, which had better be one that can build it. */
static const yoke_device *most_able(const yoke_manager *manager)
{
    const yoke_device *best = NULL;
    int best_rank = -1;
    for (size_t i = 0; i < manager->device_count; i++) {
        const yoke_device *device = &manager->devices[i];
        int rank = yk_failure_rank(device, yoke_device_failure(device) ? YOKE_ERROR_NO_DEVICE : YOKE_OK);
        if (rank > best_rank) {
            best = device;
            best_rank = rank;
        }
    }
    return best;
}

static yoke_status add_answer(const yoke_device *device, const yk_recipe *recipe, yk_text *out)
{
    if (recipe->expansion->why_left)
        return yk_fail(YOKE_ERROR_BUILD, "%s", recipe->expansion->why_left);
    yk_inquiry inquiry;
    yoke_status status = yk_inquiry_init(device, recipe, YK_ASK_UNIT, &inquiry);
    if (status == YOKE_OK)
        status = yk_inquiry_load_or_ask(&inquiry, true);
    const char *text = yk_json_text(inquiry.first_line, "text");
    if (status == YOKE_OK && !text)
        status = yk_fail(YOKE_ERROR_BUILD, "the helper program gave no text");
    if (status == YOKE_OK)
        yk_text_add(out, text);
    yk_inquiry_free(&inquiry);
    return status;
}

yoke_status yk_join_unit(const yoke_manager *manager, const char *text, const char *options, yk_text *out)
{
    const yoke_device *device = most_able(manager);
    yk_source source = {0};
    yk_kernel_settings settings = {0};
    yk_expansion room = {0};
    yk_recipe recipe = {.source = &source, .settings = &settings};
    yoke_status status = yk_check_not_forked();
    if (status == YOKE_OK)
        status = yk_source_read(text, NULL, options, &source);
    if (status == YOKE_OK)
        status = yk_kernel_settings_get(device, NULL, &settings);
    if (status == YOKE_OK)
        status = yk_recipe_expand(device, &recipe, &room);
    if (status == YOKE_OK)
        status = add_answer(device, &recipe, out);
    yk_expansion_free(&room);
    yk_kernel_settings_free(&settings);
    yk_source_free(&source);
    return status == YOKE_OK ? YOKE_OK : yk_fail_within(status, "a unit cannot be joined with the others");
}
