#include "program/analysis.h"

#include <stdlib.h>
#include <string.h>

#include "base/cl_error.h"
#include "config/text.h"
#include "program/helper.h"
#include "program/macros.h"
#include "program/unit.h"

static const char blanks[] = " \t\r\n";

/* What clang is given in place of a driver's text and options. */
typedef struct translation {
    yk_text source;        /* with the options' macros first */
    yk_text other_options; /* all but those */
    yk_name standard;
    const char *for_clang[3];
} translation;

static void add_macro_option(char letter, const char *macro, yk_text *source)
{
    int length = (int)yk_word_length(macro);
    int head = (int)strcspn(macro, "=");
    /* Each device has one of Yoke's own, which no source uses. */
    if (strncmp(macro, "YK_DEVICE_", strlen("YK_DEVICE_")) == 0)
        return;
    yk_text_format(source, "#undef %.*s\n", length, macro);
    if (letter == 'D')
        yk_text_format(source, "#define %.*s %s\n", head, macro, macro[head] ? macro + head + 1 : "1");
}

/* Options of the kinds -cl-, -W, -O and -g change no address but through macros, and for the two that clang
 * gets. */
static yoke_status take_option(const char *option, translation *out)
{
    if (strncmp(option, "-cl-std=", strlen("-cl-std=")) == 0)
        out->standard = yk_trim(option);
    else if (strcmp(option, "-cl-single-precision-constant") == 0)
        out->for_clang[1] = "-cl-single-precision-constant";
    else if (strncmp(option, "-cl-", strlen("-cl-")) != 0 &&
             (option[0] != '-' || !option[1] || !strchr("wWOg", option[1]) || strchr(option, ',')))
        return yk_fail(YOKE_ERROR_BUILD, "Yoke does not know what the build option %s does", option);
    yk_text_format(&out->other_options, " %s", option);
    return YOKE_OK;
}

static yoke_status take_options(char *options, translation *out)
{
    char *rest = NULL;
    yoke_status status = YOKE_OK;
    if (strpbrk(options, "\"'\\"))
        return yk_fail(YOKE_ERROR_BUILD, "drivers differ in how they read quotes in build options");
    out->standard = yk_trim("-cl-std=CL1.2");
    out->for_clang[0] = out->standard.text;
    for (char *option = strtok_r(options, blanks, &rest); option && status == YOKE_OK;
         option = strtok_r(NULL, blanks, &rest)) {
        if (option[0] != '-' || (option[1] != 'D' && option[1] != 'U')) {
            status = take_option(option, out);
            continue;
        }
        const char *macro = option[2] ? option + 2 : strtok_r(NULL, blanks, &rest);
        add_macro_option(option[1], macro ? macro : "", &out->source);
    }
    return status;
}

/* Types are laid out as on spir64. */
static yoke_status check_layout(const yoke_device *device)
{
    cl_uint bits = 0;
    cl_bool little = CL_FALSE;
    yk_driver_lock(device);
    cl_int code = clGetDeviceInfo(device->id, CL_DEVICE_ADDRESS_BITS, sizeof bits, &bits, NULL);
    if (code == CL_SUCCESS)
        code = clGetDeviceInfo(device->id, CL_DEVICE_ENDIAN_LITTLE, sizeof little, &little, NULL);
    yk_driver_unlock(device);
    if (code == CL_SUCCESS && (bits != 64 || !little))
        return yk_fail(YOKE_ERROR_BUILD, "%s is not little-endian with addresses of 64 bits", device->name);
    return yk_cl_check(code, device->name, "clGetDeviceInfo");
}

static yoke_status translate(const yoke_kernel *kernel, const yoke_device *device, translation *out)
{
    char *text = NULL;
    char *options = NULL;
    yk_recipe recipe = yk_unit_recipe(kernel->module, device);
    yoke_status status = yk_recipe_input(device, &recipe, &text, &options);
    if (status == YOKE_OK)
        status = take_options(options, out);
    if (status == YOKE_OK)
        yk_text_add(&out->source, text);
    free(text);
    free(options);
    return out->source.failed || out->other_options.failed ? yk_fail_memory() : status;
}

/* Devices that compile the same share a summary. */
static yoke_status summarize_once(yk_analysis *analysis, const char *text, const char *const *options,
                                  yk_summary **out)
{
    yk_key key = yk_key_add_text(yk_key_add_text(yk_key_add_text((yk_key){0}, options[0]), options[1]), text);
    for (size_t i = 0; i < analysis->text_count; i++) {
        *out = analysis->texts[i].summary;
        if (yk_key_equal(analysis->texts[i].key, key))
            return YOKE_OK;
    }
    yoke_status status = yk_helper_summarize(text, options, YK_HELPER_SECONDS, out);
    if (status == YOKE_OK)
        analysis->texts[analysis->text_count++] = (struct yk_analysed_text){key, *out};
    else if (status != YOKE_ERROR_MEMORY && strstr(yoke_last_error(), YK_GAP))
        return yk_fail(YOKE_ERROR_BUILD, "the source includes a file that only the driver finds");
    return status;
}

static yoke_status summarize(yk_analysis *analysis, const yoke_kernel *kernel, const yoke_device *device,
                             yk_summary **out)
{
    translation given = {0};
    yk_text names = {0};
    yk_text text = {0};
    yoke_status status = check_layout(device);
    if (status == YOKE_OK)
        status = translate(kernel, device, &given);
    if (status == YOKE_OK)
        status = yk_find_tested_macros(given.source.bytes, &names);
    if (status == YOKE_OK)
        status = yk_probe_macros(device, yk_text_string(&given.other_options), yk_text_string(&names), &text);
    yk_text_add(&text, yk_text_string(&given.source));
    if (status == YOKE_OK)
        status = text.failed ? yk_fail_memory() : summarize_once(analysis, text.bytes, given.for_clang, out);
    free(given.source.bytes);
    free(given.other_options.bytes);
    free(names.bytes);
    free(text.bytes);
    return status;
}

static yoke_status add_form(yk_analysis *analysis, const yoke_kernel *kernel, const yoke_device *device)
{
    yk_summary *summary = NULL;
    const yk_kernel_summary **form = &analysis->kernels[analysis->forms.count++];
    yoke_status status = summarize(analysis, kernel, device, &summary);
    if (status == YOKE_OK)
        *form = yk_summary_find(summary, kernel->name);
    if (status == YOKE_OK && !*form)
        status = yk_fail(YOKE_ERROR_BUILD, "clang finds no kernel \"%s\" in the source", kernel->name);
    if (status == YOKE_OK || status == YOKE_ERROR_MEMORY)
        return status;
    if (yoke_device_failure(device)) { /* it is a last resort, and must not keep the others from splitting */
        analysis->forms.count--;
        return YOKE_OK;
    }
    analysis->why_unknown = strdup(yoke_last_error());
    return analysis->why_unknown ? YOKE_OK : yk_fail_memory();
}

/* One form that is not known decides the result, so the others are not asked for. */
static yoke_status fill_in(yk_analysis *analysis, const yoke_kernel *kernel)
{
    const yoke_manager *manager = kernel->manager;
    analysis->kernels = calloc(manager->device_count + 1, sizeof(yk_kernel_summary *));
    analysis->texts = calloc(manager->device_count + 1, sizeof *analysis->texts);
    analysis->forms.kernels = analysis->kernels;
    yoke_status status = analysis->kernels && analysis->texts ? YOKE_OK : yk_fail_memory();
    for (size_t i = 0; i < manager->device_count && status == YOKE_OK && !analysis->why_unknown; i++)
        if (!kernel->targets[i].exclusion)
            status = add_form(analysis, kernel, &manager->devices[i]);
    if (status == YOKE_OK && analysis->forms.count == 0) {
        analysis->forms.count = 1;
        analysis->why_unknown = strdup("no device can run the kernel");
        status = analysis->why_unknown ? YOKE_OK : yk_fail_memory();
    }
    return status == YOKE_OK ? yk_memo_create(analysis->forms, kernel->signature->count, &analysis->memo)
                             : status;
}

yoke_status yk_analysis_create(const yoke_kernel *kernel, yk_analysis **out)
{
    *out = calloc(1, sizeof **out);
    yoke_status status = *out ? fill_in(*out, kernel) : yk_fail_memory();
    if (status != YOKE_OK) {
        yk_analysis_destroy(*out);
        *out = NULL;
    }
    return status;
}

void yk_analysis_destroy(yk_analysis *analysis)
{
    if (!analysis)
        return;
    yk_memo_destroy(analysis->memo);
    for (size_t i = 0; i < analysis->text_count; i++)
        yk_summary_free(analysis->texts[i].summary);
    free(analysis->texts);
    free(analysis->kernels);
    free(analysis->why_unknown);
    free(analysis);
}
