/* Random patterns against their definition, byte by byte. */
#include "access/ranges.h"

#include <string.h>

#include "support/support.h"

enum {
    SIZE = 400,
    ITEMS = 40
};

static uint64_t seed;
static yk_span ranges[ITEMS], tree[2 * ITEMS];

static yk_span span_within(size_t limit)
{
    size_t begin = test_below(&seed, limit);
    return (yk_span){begin, begin + test_below(&seed, limit - begin + 1)};
}

static yk_pattern random_pattern(void)
{
    yk_pattern pattern = {.modes = YK_MAY_WRITE | YK_MUST_WRITE, .items = span_within(ITEMS)};
    pattern.unit_items = 1 + test_below(&seed, 4);
    pattern.base = (int64_t)test_below(&seed, SIZE) - 50;
    pattern.step = (int64_t)test_below(&seed, 13) - 6;
    pattern.length = 1 + test_below(&seed, 8);
    pattern.repeats = test_below(&seed, 5);
    pattern.stride = 1 + test_below(&seed, 120);
    pattern.bounds = test_below(&seed, 2) ? span_within(SIZE) : (yk_span){0, SIZE};
    size_t units = yoke_divide_up(yk_span_size(pattern.items), pattern.unit_items);
    if (test_below(&seed, 5) > 0 || units == 0)
        return pattern;
    for (size_t i = 0; i < units; i++)
        tree[units + i] = ranges[i] = span_within(SIZE);
    yk_pattern_set_ranges(&pattern, pattern.items, pattern.unit_items, tree);
    return pattern;
}

static bool unit_touches(const yk_pattern *pattern, size_t unit, size_t byte)
{
    if (byte < pattern->bounds.begin || byte >= pattern->bounds.end)
        return false;
    if (pattern->ranges)
        return ranges[unit].begin <= byte && byte < ranges[unit].end;
    for (size_t i = 0; i < yk_max(pattern->repeats, 1); i++) {
        int64_t begin = pattern->base + (int64_t)unit * pattern->step + (int64_t)(i * pattern->stride);
        if (begin <= (int64_t)byte && (int64_t)byte < begin + (int64_t)pattern->length)
            return true;
    }
    return false;
}

/* With `surely`, only a unit counts of which all items are among `items`. */
static bool items_touch(const yk_pattern *pattern, yk_span items, size_t byte, bool surely)
{
    size_t first = pattern->items.begin;
    for (size_t unit = 0; first < pattern->items.end; unit++, first += pattern->unit_items) {
        yk_span own = {first, yk_min(first + pattern->unit_items, pattern->items.end)};
        bool counts = surely ? yk_span_covers(items, own) : !yk_span_empty(yk_span_overlap(items, own));
        if (counts && unit_touches(pattern, unit, byte))
            return true;
    }
    return false;
}

static void check_pattern(const yk_pattern *pattern, yk_span items)
{
    yk_stripes set = yk_pattern_bytes(pattern, items);
    bool member[SIZE] = {false};
    size_t members = 0;
    YK_FOR_STRIPES (stripe, &set) {
        memset(member + stripe.begin, true, yk_span_size(stripe));
        members += yk_span_size(stripe);
    }
    bool overwritten = !yk_pattern_needs_contents(pattern, items);
    for (size_t byte = 0; byte < SIZE; byte++) {
        if (!member[byte] && items_touch(pattern, items, byte, false))
            ck_abort_msg("byte %zu is missing", byte);
        if (member[byte] && overwritten && !items_touch(pattern, items, byte, true))
            ck_abort_msg("byte %zu is not surely written", byte);
    }
    ck_assert_uint_eq(yk_stripes_size(&set), members);
}

START_TEST(a_set_holds_what_its_items_touch_and_claims_no_more_as_overwritten)
{
    seed = 1;
    for (int round = 0; round < 5000; round++) {
        yk_pattern pattern = random_pattern();
        check_pattern(&pattern, span_within(ITEMS));
    }
}
END_TEST

START_TEST(a_quarter_of_a_grid_stride_loop_is_a_quarter_of_the_bytes)
{
    yk_pattern loop = {.modes = YK_MAY_WRITE | YK_MUST_WRITE,
                       .items = {0, 8192},
                       .unit_items = 1,
                       .step = 4,
                       .length = 4,
                       .repeats = 2048,
                       .stride = 32768,
                       .bounds = {0, 1 << 26}};
    yk_stripes quarter = yk_pattern_bytes(&loop, (yk_span){2048, 4096});
    ck_assert_uint_eq(yk_stripes_size(&quarter), 1 << 24);
    ck_assert_uint_eq(yk_next_stripe(&quarter, 16384).begin, 32768 + 8192);
    ck_assert(!yk_pattern_needs_contents(&loop, (yk_span){2048, 4096}));
    ck_assert_uint_eq(yk_pattern_bytes(&loop, loop.items).stride, 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("access/footprint");
    TCase *patterns = test_case(suite, "patterns");
    tcase_add_test(patterns, a_set_holds_what_its_items_touch_and_claims_no_more_as_overwritten);
    tcase_add_test(patterns, a_quarter_of_a_grid_stride_loop_is_a_quarter_of_the_bytes);
    return suite;
}
