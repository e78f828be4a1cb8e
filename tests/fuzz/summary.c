/* Any bytes are refused, or give a summary from which well-formed footprints are derived. */
#include "access/describe.h"
#include "fuzz/fuzz.h"

static const char *const kernel_names[] = {"k", "l", "m"};
static const yk_grid grids[] = {{1, 0, {1024}, {0}, {64}},
                                {1, 0, {(size_t)1 << 48}, {(size_t)1 << 48}, {0}},
                                {3, YK_BEST_SPLIT, {(size_t)1 << 20, 6, 4}, {3, 0, 1}, {16, 3, 1}}};
static const int64_t values[][4] = {{1000, 3, 0, 7}, {-1, INT64_MAX, INT64_MIN, 1}, {INT32_MAX, 1, 2, 3}};
static const size_t sizes[] = {4096, (size_t)1 << 55, 1};

static void check_patterns(const yk_touch *touch, yk_span all, size_t size)
{
    require(touch->footprint.count <= YK_MOST_PATTERNS && touch->footprint.block > 0,
            "a footprint is well formed");
    YK_FOR_PATTERNS (pattern, &touch->footprint) {
        require(yk_span_covers(all, pattern->items) && pattern->unit_items > 0,
                "a pattern has items of the run");
        require(yk_pattern_bytes(pattern, all).hull.end <= size, "a pattern lies within its buffer");
        require(pattern->repeats < 2 || pattern->stride > 0, "stripes have a stride");
    }
}

static void derive(const yk_kernel_summary *kernel, size_t round, FILE *stream)
{
    yk_argument arguments[YK_SUMMARY_PARAMETERS];
    const char *names[YK_SUMMARY_PARAMETERS];
    for (size_t i = 0; i < kernel->parameter_count; i++) {
        const yk_summary_parameter *parameter = &kernel->parameters[i];
        names[i] = parameter->name;
        arguments[i] = (yk_argument){.size = parameter->size};
        if (yk_takes_buffer(parameter))
            arguments[i] = (yk_argument){.buffer = &names[round == 2 ? i / 2 : i], .size = sizes[round]};
        else if (parameter->size <= sizeof *values)
            arguments[i].value = values[(round + i) % 3];
    }
    yk_derived *run = NULL;
    const yk_grid *grid = &grids[round];
    require(yk_derive((yk_forms){&kernel, 1}, grid, arguments, kernel->parameter_count, &run) == YOKE_OK,
            "there is a result");
    yk_span all = {grid->offset[run->split], grid->offset[run->split] + grid->size[run->split]};
    for (size_t i = 0; i < run->touch_count; i++)
        check_patterns(&run->touches[i], all, sizes[round]);
    yk_describe_run(run, grid, names, stream);
    yk_derived_release(run);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static FILE *stream;
    yk_summary *summary = NULL;
    if (!stream)
        stream = fopen("/dev/null", "w");
    if (yk_summary_read((const char *)data, size, &summary) != YOKE_OK)
        return 0;
    for (size_t i = 0; i < sizeof kernel_names / sizeof *kernel_names; i++) {
        const yk_kernel_summary *kernel = yk_summary_find(summary, kernel_names[i]);
        for (size_t round = 0; kernel && round < 3; round++)
            derive(kernel, round, stream);
    }
    yk_summary_free(summary);
    return 0;
}
