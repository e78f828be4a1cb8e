#include "program/reading.h"

#include <stdlib.h>
#include <string.h>

#include "base/cl_error.h"
#include "program/mentions.h"

/* Types are laid out as on spir64. */
static yoke_status check_layout(const yoke_device *device)
{
    cl_bool little = CL_FALSE;
    yk_driver_lock(device);
    cl_int code = clGetDeviceInfo(device->id, CL_DEVICE_ENDIAN_LITTLE, sizeof little, &little, NULL);
    yk_driver_unlock(device);
    if (code == CL_SUCCESS && (device->traits.ids_32_bits || !little))
        return yk_fail(YOKE_ERROR_BUILD, "%s is not little-endian with addresses of 64 bits", device->name);
    return yk_cl_check(code, device->name, "clGetDeviceInfo");
}

/* Takes over the answer, and fails if that is in doubt. */
static yoke_status take_answer(yk_inquiry *inquiry, yk_reading *out)
{
    out->facts = json_object_get(inquiry->first_line);
    out->answer = yk_text_take(&inquiry->answer);
    const char *doubt = inquiry->options.doubt.bytes;
    if (!doubt)
        doubt = yk_json_text(out->facts, "doubt");
    if (!out->answer)
        return yk_fail_memory();
    return doubt ? yk_fail(YOKE_ERROR_BUILD, "%s", doubt) : YOKE_OK;
}

/* For the cause in yoke_last_error(). */
static yoke_status note_doubt(yk_reading *reading)
{
    reading->doubt = strdup(yoke_last_error());
    return reading->doubt ? YOKE_OK : yk_fail_memory();
}

yoke_status yk_reading_make(const yoke_device *device, const yk_recipe *recipe, yk_topic topic,
                            bool may_probe, yk_reading *out)
{
    yk_inquiry inquiry = {0};
    const char *why_left = recipe->expansion->why_left;
    yoke_status status = why_left ? yk_fail(YOKE_ERROR_BUILD, "%s", why_left)
                                  : yk_inquiry_init(device, recipe, topic, &inquiry);
    if (status == YOKE_OK)
        status = yk_inquiry_load_or_ask(&inquiry, may_probe);
    if (status == YOKE_OK)
        status = take_answer(&inquiry, out);
    if (status == YOKE_OK)
        status = check_layout(device);
    if (status != YOKE_OK && status != YOKE_ERROR_MEMORY)
        status = note_doubt(out);
    out->is_made = status == YOKE_OK && !inquiry.lacks_macros;
    if (!out->is_made)
        yk_reading_free(out);
    yk_inquiry_free(&inquiry);
    return status;
}

void yk_reading_free(yk_reading *reading)
{
    json_object_put(reading->facts);
    yk_summary_free(reading->summary);
    free(reading->doubt);
    free(reading->answer);
    *reading = (yk_reading){0};
}

yoke_status yk_reading_summary(yk_reading *reading, const yk_summary **out)
{
    if (reading->doubt)
        return yk_fail(YOKE_ERROR_BUILD, "%s", reading->doubt);
    yoke_status status = YOKE_OK;
    if (!reading->summary) {
        const char *line = reading->answer + strcspn(reading->answer, "\n");
        status = yk_summary_read(line, strlen(line), &reading->summary);
    }
    if (status == YOKE_OK) {
        free(reading->answer);
        reading->answer = NULL;
    }
    *out = reading->summary;
    return status;
}

static json_object *kernel_of(const yk_reading *reading, const char *kernel)
{
    return yk_json_member(yk_json_member(reading->facts, "kernels", json_type_object), kernel,
                          json_type_object);
}

static bool is_denied(json_object *facts, const char *key)
{
    json_object *flag = yk_json_member(facts, key, json_type_boolean);
    return flag && !json_object_get_boolean(flag);
}

unsigned yk_reading_uses(const yk_reading *reading, const char *kernel, unsigned mentions)
{
    json_object *facts = reading->doubt ? NULL : kernel_of(reading, kernel);
    if (is_denied(facts, "ids"))
        mentions &= ~(unsigned)YK_MENTIONS_IDS;
    if (is_denied(facts, "work_dim"))
        mentions &= ~(unsigned)YK_MENTIONS_WORK_DIM;
    if (is_denied(facts, "locals"))
        mentions &= ~(unsigned)YK_MENTIONS_LOCAL;
    return mentions;
}

/* Of parameter `index`, if clang sees as many as the driver; else 0. */
static size_t number_of(json_object *facts, const char *key, size_t index, size_t count)
{
    json_object *numbers = yk_json_member(facts, key, json_type_array);
    if (!numbers || json_object_array_length(numbers) != count)
        return 0;
    return (size_t)json_object_get_uint64(json_object_array_get_idx(numbers, index));
}

void yk_reading_measure(const yk_reading *reading, const yk_catalogue *catalogue)
{
    for (size_t k = 0; k < catalogue->count && !reading->doubt; k++) {
        const yk_signature *signature = &catalogue->kernels[k];
        json_object *facts = kernel_of(reading, signature->name);
        for (size_t i = 0; i < signature->count; i++) {
            yk_parameter *parameter = &signature->parameters[i];
            if (parameter->kind == YK_PARAMETER_VALUE && !parameter->size)
                parameter->size = number_of(facts, "sizes", i, signature->count);
            parameter->alignment = number_of(facts, "alignments", i, signature->count);
        }
    }
}

bool yk_reading_may_lower_precision(const yk_reading *reading)
{
    return !is_denied(reading->facts, "lowers");
}

bool yk_reading_allows_rebuilds(const yk_reading *reading)
{
    return is_denied(reading->facts, "variables");
}

json_object *yk_reading_entry_edits(const yk_reading *reading, const char *kernel)
{
    return yk_json_member(kernel_of(reading, kernel), "edits", json_type_array);
}

json_object *yk_reading_renames(const yk_reading *reading)
{
    return yk_json_member(reading->facts, "renames", json_type_array);
}
