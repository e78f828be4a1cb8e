#include "program/analysis.h"

#include <stdlib.h>
#include <string.h>

#include "program/unit.h"

static yoke_status add_form(yk_analysis *analysis, const yoke_kernel *kernel, const yoke_device *device)
{
    yk_reading *reading = NULL;
    const yk_summary *summary = NULL;
    const yk_kernel_summary **form = &analysis->kernels[analysis->forms.count++];
    yoke_status status = yk_unit_read(kernel->module, device, &reading);
    if (status == YOKE_OK)
        status = yk_reading_summary(reading, &summary);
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
    analysis->forms.kernels = analysis->kernels;
    yoke_status status = analysis->kernels ? YOKE_OK : yk_fail_memory();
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
    free(analysis->kernels);
    free(analysis->why_unknown);
    free(analysis);
}
