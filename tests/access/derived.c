#include "access/derived.h"

#include <stdlib.h>
#include <string.h>

#include "program/expansion.h"
#include "program/helper.h"
#include "support/support.h"

yoke_status test_summarize(const char *text, const char *const *options, double seconds, yk_summary **out)
{
    yk_text answer = {0};
    *out = NULL;
    yoke_status status =
        yk_helper_run(&(yk_helper_call){options, text, strlen(text), 1, YK_SUMMARY_BYTES, seconds}, &answer);
    if (status == YOKE_OK)
        status = yk_summary_read(answer.bytes, answer.size, out);
    free(answer.bytes);
    return status;
}

yk_summary *test_summary(const char *source, const char *option)
{
    yk_source expanded;
    yk_summary *summary = NULL;
    assert_ok(yk_source_read_own(source, NULL, &expanded));
    assert_ok(test_summarize(expanded.expansion.text, (const char *[]){option, NULL}, 600, &summary));
    yk_source_free(&expanded);
    return summary;
}

void test_arguments(const int *n, yk_argument out[TEST_ARGUMENTS])
{
    static const char buffers[3];
    for (size_t i = 0; i < 3; i++)
        out[i] = (yk_argument){.buffer = &buffers[i], .size = TEST_BYTES};
    out[3] = (yk_argument){.value = n, .size = sizeof *n};
}

yk_derived *test_derive(const yk_summary *summary, const char *name, yk_grid grid,
                        const yk_argument *arguments)
{
    const yk_kernel_summary *kernel = yk_summary_find(summary, name);
    yk_derived *derived = NULL;
    ck_assert_ptr_nonnull(kernel);
    assert_ok(yk_derive((yk_forms){&kernel, 1}, &grid, arguments, kernel->parameter_count, &derived));
    return derived;
}

const char *test_bytes(const yk_footprint *footprint, unsigned mode, yk_span items)
{
    static char text[8 * TEST_BYTES];
    bool touched[TEST_BYTES + 1] = {false};
    for (size_t item = items.begin; item < items.end; item++) {
        YK_FOR_PATTERNS (pattern, footprint) {
            yk_stripes set = yk_pattern_bytes(pattern, (yk_span){item, item + !!(pattern->modes & mode)});
            ck_assert_uint_le(set.hull.end, TEST_BYTES);
            YK_FOR_STRIPES (stripe, &set)
                memset(touched + stripe.begin, true, yk_span_size(stripe));
        }
    }
    size_t length = 0;
    text[1] = '\0';
    for (size_t byte = 0; byte <= TEST_BYTES; byte++)
        if (touched[byte] != (byte > 0 && touched[byte - 1]))
            length += (size_t)snprintf(text + length, sizeof text - length, "%c%zu",
                                       touched[byte] ? ' ' : '-', byte);
    return text + 1;
}
