#include "access/describe.h"

#include <inttypes.h>

void yk_describe_reason(const yk_reason *reason, FILE *stream)
{
    if (reason->place.file)
        fprintf(stream, "%s:%u: ", reason->place.file, reason->place.line);
    fputs(yk_cause_text(reason->cause), stream);
}

static void describe_line(const char *start, const yk_reason *reason, FILE *stream)
{
    fputs(start, stream);
    yk_describe_reason(reason, stream);
    fputc('\n', stream);
}

static const char *verb_of(unsigned modes)
{
    if (!(modes & YK_MAY_WRITE))
        return "reads";
    if (modes & YK_MAY_READ)
        return modes & YK_MUST_WRITE ? "reads and writes" : "reads and may write";
    return modes & YK_MUST_WRITE ? "writes" : "may write";
}

/* `items` count from the run's first. */
static void describe_start(const yk_pattern *pattern, yk_span items, FILE *stream)
{
    int64_t base = pattern->base - pattern->step * (int64_t)(items.begin / pattern->unit_items);
    if (pattern->unit_items == 1)
        fprintf(stream, "%" PRId64 " * i", pattern->step);
    else
        fprintf(stream, "%" PRId64 " * (i / %zu)", pattern->step, pattern->unit_items);
    if (base)
        fprintf(stream, " %c %" PRId64, base < 0 ? '-' : '+', imaxabs(base));
}

static void describe_pattern(const yk_pattern *pattern, yk_span all, FILE *stream)
{
    yk_span items = {pattern->items.begin - all.begin, pattern->items.end - all.begin};
    yk_span hull = yk_pattern_bytes(pattern, all).hull;
    fprintf(stream, "  %s ", verb_of(pattern->modes));
    if (pattern->step || pattern->repeats) {
        fprintf(stream, "%zu byte%s at ", pattern->length, pattern->length == 1 ? "" : "s");
        if (pattern->step)
            describe_start(pattern, items, stream);
        else
            fprintf(stream, "%" PRId64, pattern->base);
        if (pattern->repeats)
            fprintf(stream, ", %zu times, %zu apart", pattern->repeats, pattern->stride);
        fputs(", within ", stream);
    }
    fprintf(stream, "bytes [%zu, %zu)", hull.begin, hull.end);
    if (yk_span_size(items) < yk_span_size(all))
        fprintf(stream, ", for i in [%zu, %zu)", items.begin, items.end);
    fputc('\n', stream);
}

static void describe_sharing(const yk_touch *touch, FILE *stream)
{
    static const char *const types[] = {"uint", "int", "ulong", "long", "float", "double"};
    static const char *const operations[] = {"sum", "minimum", "maximum"};
    const yk_footprint *footprint = &touch->footprint;
    if (footprint->count == 0)
        fputs("  is not touched\n", stream);
    if (footprint->sharing == YK_MERGED)
        fprintf(stream, "  is merged by the %s of %s\n", operations[footprint->op], types[footprint->type]);
    if (footprint->sharing == YK_SCATTERED)
        describe_line("  is scattered: ", &touch->why_shared, stream);
    if (footprint->sharing == YK_ORDERED)
        describe_line("  needs one device: ", &touch->why_shared, stream);
    if (touch->why_no_merge.cause)
        describe_line("  does not fit its declared merge: ", &touch->why_no_merge, stream);
}

void yk_describe_run(const yk_derived *run, const yk_grid *grid, const char *const *names, FILE *stream)
{
    yk_span all = {grid->offset[run->split], grid->offset[run->split] + grid->size[run->split]};
    for (const yk_touch *touch = run->touches; touch < run->touches + run->touch_count; touch++) {
        fprintf(stream, "argument %zu (%s)\n", touch->argument, names[touch->argument]);
        for (size_t i = 0; i < touch->footprint.count; i++) {
            const yk_pattern_note *note = &touch->notes[i];
            describe_pattern(&touch->patterns[i], all, stream);
            if (note->why_wide.cause)
                describe_line("    ", &note->why_wide, stream);
            if (note->index.count)
                fprintf(stream, "    the values in %s bound it\n", names[note->index.sources[0].argument]);
        }
        describe_sharing(touch, stream);
    }
    if (run->outside.cause) {
        fprintf(stream, "argument %zu (%s) is too small", run->outside.argument,
                names[run->outside.argument]);
        describe_line(": ", &run->outside, stream);
    }
    if (run->one_device.cause)
        describe_line("the run needs one device: ", &run->one_device, stream);
    else
        fprintf(stream, "dimension %u can be cut at multiples of %zu\n", run->split, run->block);
}
