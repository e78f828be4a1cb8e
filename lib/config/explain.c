/* A selection in words. */
#include <string.h>

#include "base/error.h"
#include "config/environment.h"
#include "config/select.h"

static void explain_device(FILE *stream, const yk_found *device, const yk_verdict *verdict)
{
    if (device->empty_platform) {
        fprintf(stream, "%zu   platform \"%s\": skipped: %s\n", device->platform_index,
                device->platform_name.text, device->problem.text);
        return;
    }
    fprintf(stream, "%zu:%zu \"%s\" on \"%s\": ", device->platform_index, device->index, device->name.text,
            device->platform_name.text);
    if (!verdict->selected)
        fputs("left out", stream);
    else if (!verdict->rule || strcmp(verdict->rule->name, "*") == 0)
        fputs("selected", stream);
    else
        fprintf(stream, "selected by the entry \"%s\"", yk_trim(verdict->rule->name).text);
    fprintf(stream, "%s%s\n", verdict->reason[0] ? ": " : "", verdict->reason);
}

/* Whether `rule`, or without one the platform's entry, is the best fit for any device. */
static bool entry_used(const yk_platform_rule *platform, const yk_device_rule *rule,
                       const yk_machine *machine, const yk_verdict *verdicts)
{
    for (size_t i = 0; i < machine->count; i++)
        if (verdicts[i].platform == platform && (!rule || verdicts[i].rule == rule))
            return true;
    return false;
}

static void explain_entries(FILE *stream, const yk_platform_rule *platform, const yk_machine *machine,
                            const yk_verdict *verdicts)
{
    yk_name name = yk_trim(platform->name);
    if (strcmp(name.text, "*") != 0 && !entry_used(platform, NULL, machine, verdicts))
        fprintf(stream, "the entry \"%s\" matched no platform\n", name.text);
    for (const yk_device_rule *rule = platform->devices; rule < platform->devices + platform->device_count;
         rule++)
        if (strcmp(rule->name, "*") != 0 && !entry_used(platform, rule, machine, verdicts))
            fprintf(stream, "the entry \"%s\" under \"%s\" matched no device\n", yk_trim(rule->name).text,
                    name.text);
}

static void explain_term(FILE *stream, const char *term, const yk_machine *machine)
{
    for (size_t i = 0; i < machine->count; i++)
        if (!machine->devices[i].empty_platform && yk_term_names(term, &machine->devices[i]))
            return;
    fprintf(stream, "\"%s\" in YOKE_DEVICES matched no device\n", term);
}

yoke_status yk_explain(const yk_rules *rules, const char *narrowing, const yk_machine *machine,
                       const yk_verdict *verdicts, char **out)
{
    size_t size = 0;
    FILE *stream = open_memstream(out, &size);
    if (!stream)
        return yk_fail_memory();
    for (size_t i = 0; i < machine->count; i++)
        explain_device(stream, &machine->devices[i], &verdicts[i]);
    for (size_t i = 0; i < rules->platform_count; i++)
        explain_entries(stream, &rules->platforms[i], machine, verdicts);
    yk_name term;
    while (yk_next_term(&narrowing, &term))
        if (term.text[0])
            explain_term(stream, term.text, machine);
    yoke_status status = yk_close_text(stream, out);
    if (status == YOKE_OK && size > 0)
        (*out)[size - 1] = '\0'; /* the last newline */
    return status;
}
