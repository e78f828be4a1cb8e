/* What the analysis says beyond bytes: accesses outside, aliases, bounds of indices, and what it remembers.
 */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "access/fixture.h"
#include "access/memo.h"
#include "access/ranges.h"
#include "program/source.h"
#include "support/support.h"

START_TEST(an_access_outside_is_named_only_if_certain)
{
    static const char source[] = KERNEL("k", "a[x] = 1;\nfor (int j = x; j < n; j += 32)\nb[j] = 1;\n"
                                             "if (a[0] > 0) index[x - 1] = 1;");
    n = TEST_BYTES / 4;
    derive(source, line);
    ck_assert_int_eq(derived->outside.cause, YK_CAUSE_NONE);
    n++;
    derive(source, line);
    ck_assert_int_eq(derived->outside.cause, YK_CAUSE_WRITES_OUTSIDE);
    ck_assert(derived->outside.argument == 1 && derived->outside.place.line == 3);
    derive(KERNEL("k", "b[x] = a[x - 1];"), line);
    ck_assert(derived->outside.cause == YK_CAUSE_READS_OUTSIDE && derived->outside.argument == 0);
}
END_TEST

START_TEST(aliases_share_a_footprint)
{
    static const char source[] = KERNEL("k", "a[x] = b[x];");
    arguments[1] = arguments[0];
    const yk_touch *touch = derive(source, line);
    ck_assert(derived->touch_count == 2 && derived->touch_of[1] == 0 && derived->touch_of[2] == 1);
    ck_assert_int_eq(touch->footprint.sharing, YK_EXCLUSIVE);
    ck_assert(yk_pattern_needs_contents(touch->patterns, (yk_span){0, 32}));
    arguments[1].offset = 4;
    arguments[1].size -= 4;
    touch = derive(source, line);
    ck_assert_str_eq(test_bytes(&touch->footprint, YK_MAY_READ, (yk_span){0, 8}), "4-36");
    ck_assert_int_eq(touch->footprint.sharing, YK_ORDERED);

    set_up();
    arguments[2] = arguments[0];
    derive(KERNEL("k", "if (index[x] == x) { a[x] = 1; b[index[x]] = 1; }"), line);
    ck_assert_int_eq(derived->one_device.cause, YK_CAUSE_ALIASED);
}
END_TEST

START_TEST(alignment_and_parameters_are_known)
{
    const yk_touch *touch = derive(
        KERNEL("k", "((global float4 *)a)[x] = vload4(x, b); if (!n) ((global int8 *)index)[x] = 0;"), line);
    ck_assert(touch[0].alignment == 16 && touch[0].write_size == 16);
    ck_assert(touch[1].alignment == 4 && touch[1].write_size == 0 && touch[2].alignment == 1);

    tear_down();
    summary =
        test_summary("typedef struct { char tag; long start; } part;"
                     "kernel __attribute__((reqd_work_group_size(4, 1, 1))) void k("
                     "global char *to, part own, int3 size, constant int *c, local int *l, image2d_t picture)"
                     "{ to[own.start + get_group_id(0) * size.y] = own.tag; }",
                     NULL);
    const yk_kernel_summary *kernel = yk_summary_find(summary, "k");
    const yk_summary_kind kinds[] = {YK_TAKES_GLOBAL,   YK_TAKES_VALUE, YK_TAKES_VALUE,
                                     YK_TAKES_CONSTANT, YK_TAKES_LOCAL, YK_TAKES_OTHER};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        ck_assert_int_eq(kernel->parameters[i].kind, kinds[i]);
    ck_assert_str_eq(kernel->parameters[1].name, "own");
    ck_assert_uint_eq(kernel->scalar_count, 2);
    const yk_argument given[6] = {
        arguments[0], {(int64_t[]){-1, 100}, .size = 16}, {(int[]){7, 3, 7, 7}, .size = 16}};
    derived = test_derive(summary, "k", line, given);
    ck_assert_str_eq(test_bytes(&derived->touches[0].footprint, YK_MAY_WRITE, (yk_span){4, 12}),
                     "103-104 106-107");
}
END_TEST

START_TEST(the_best_dimension_moves_least)
{
    yk_grid plane = {2, YK_BEST_SPLIT, {16, 16}, {0}, {0}};
    derive(KERNEL("k", "a[get_global_id(1) * 16 + x] = 1;"), plane);
    ck_assert_uint_eq(derived->split, 1);
    derive(KERNEL("k", "a[x * 16 + get_global_id(1)] = 1;"), plane);
    ck_assert_uint_eq(derived->split, 0);
    derive(KERNEL("k", "a[x] += get_global_id(1);"), plane);
    ck_assert(derived->split == 0 && !derived->one_device.cause);
    derive(KERNEL("k", "a[x] = a[x + 1];"), (yk_grid){2, YK_BEST_SPLIT, {16, 1}, {0}, {0}});
    ck_assert_int_eq(derived->one_device.cause, YK_CAUSE_READS_WRITTEN);
}
END_TEST

/* Each source as its bytes for items 8 to 15 and its two scales, and then the two shifts. */
static const char *bounds_text(const yk_index_bounds *bounds)
{
    static char text[256];
    FILE *stream = fmemopen(text, sizeof text, "w");
    for (const yk_index_source *it = bounds->sources; it < bounds->sources + bounds->count; it++) {
        yk_footprint source = {.patterns = &it->elements, .count = 1};
        ck_assert_uint_eq(it->argument, 2);
        fputs(it->gap ? "in order " : "", stream);
        fprintf(stream, "%s * %" PRId64 ", %" PRId64 "; ", test_bytes(&source, YK_MAY_READ, (yk_span){8, 16}),
                it->begin_scale, it->end_scale);
    }
    if (bounds->count)
        fprintf(stream, "%" PRId64 ", %" PRId64, bounds->begin, bounds->end);
    fputc('\0', stream);
    fclose(stream);
    return text;
}

START_TEST(a_loaded_index_has_its_sources)
{
    static const char row[] = "32-64 * 4, 0; 36-68 * 0, 4; 0, 0";
    static const char ordered[] = "in order 32-64 * 4, 0; 36-68 * 0, 4; 0, 0";
    static const char counted[] = "32-64 * 4, 4; 160-192 * 0, 4; 0, 0";
    static const char *const cases[][2] = {
        {"for (int j = index[x]; j < index[x + 1]; j++) b[x] += a[j];", row},
        {"for (size_t j = index[x]; j < index[x + 1]; j += 3) b[x] += a[j];", row},
        {"global uint *at = (global uint *)index; for (uint j = at[x]; j < at[x + 1]; j += 2) b[x] += a[j];",
         row},
        {"for (global float *p = a + index[x]; p < a + index[x + 1]; p++) b[x] += *p;", row},
        {"global ulong *at = (global ulong *)index; for (int j = at[x]; j < at[x + 1]; j++) b[x] += a[j];",
         "64-128 * 4, 0; 72-136 * 0, 4; 0, 0"},
        {"for (int j = index[x / 4] + x % 4; j < index[x / 4 + 1]; j += 4) b[x] += a[j];",
         "8-16 * 4, 0; 12-20 * 0, 4; 0, 0"},
        {"int g = get_group_id(0); for (int j = index[g] + get_local_id(0); j < index[g + 1]; j += 8) b[x] "
         "+= a[j];",
         "4-8 * 4, 0; 8-12 * 0, 4; 0, 0"},
        {"for (int j = 0; j < index[n + x]; j++) b[x] += a[index[x] + j];", counted},
        {"for (int j = index[x]; j < index[x] + index[n + x]; j++) b[x] += a[j];", counted},
        {"b[x] = a[index[x]] + a[index[x] + 2];", "32-64 * 4, 4; 0, 12"},
        {"for (int j = 0; j < n; j++) b[x] += a[index[x] * n + j];", "32-64 * 128, 128; 0, 128"},
        {"for (int j = index[x]; j != index[x + 1]; j++) b[x] += a[j];", ordered},
        {"for (uint j = 0, at = index[x], m = index[x + 1] - at; j < m; j++) b[x] += a[at + j];", ordered},
        {"for (int j = index[x], k = 0; j < index[x + 1]; k++) if (b[k] > 0) a[j++] = 1;", row},
        {"for (int j = index[x] + 1, k; j < index[x + 1]; j++) { for (k = j; k > index[x] && b[k];) k--; "
         "a[k] = 1; }",
         row},
        {"b[x] = a[n - index[x]];", ""},
        {"b[x] = a[index[x] * index[x]];", ""}};
    char *source = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&source, &size);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        fprintf(stream, KERNEL("k%zu", "%s"), i, cases[i][0]);
    fclose(stream);
    summary = test_summary(source, NULL);
    free(source);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char name[16];
        snprintf(name, sizeof name, "k%zu", i);
        yk_derived *run = test_derive(summary, name, (yk_grid){1, 0, {32}, {0}, {8}}, arguments);
        const yk_pattern_note *note = &run->touches[0].notes[0];
        ck_assert_str_eq(bounds_text(&note->index), cases[i][1]);
        ck_assert(note->why_wide.cause == YK_CAUSE_LOADED && note->why_wide.place.line == i + 1);
        int64_t reach = note->index.end;
        for (size_t k = 0; k < note->index.count; k++)
            reach += note->index.sources[k].end_scale * (int64_t)note->index.largest;
        ck_assert_msg(!note->index.count || reach >= TEST_BYTES, "the premise leaves out the end of `a`");
        yk_derived_release(run);
    }
}
END_TEST

/* The bytes of `a` that the values leave for some items. */
static yk_span range_by_values(const int *values, yk_span items)
{
    const yk_index_buffer source = {.bytes = (const char *)values, .size = 6 * sizeof *values};
    const yk_touch *touch = &derived->touches[0];
    yk_span hull = {0};
    for (size_t i = 0; i < touch->footprint.count; i++) {
        yk_span own = yk_span_overlap(items, touch->patterns[i].items);
        ck_assert_uint_gt(touch->notes[i].index.count, 0);
        if (!yk_span_empty(own))
            hull = yk_span_hull(
                hull, yk_index_range(&touch->notes[i].index, (yk_index_buffer[]){source, source}, own));
    }
    return hull;
}

static void assert_range(const int *values, yk_span items, size_t begin, size_t end)
{
    yk_span range = range_by_values(values, items);
    ck_assert_msg(range.begin == begin && range.end == end, "[%zu, %zu)", range.begin, range.end);
}

START_TEST(the_values_cut_rows_of_any_spelling)
{
    static const int offsets[] = {2, 5, 5, 9, 20, 19};
    const yk_grid five = {1, 0, {5}, {0}, {0}};
    derive(KERNEL("k", "for (int j = x ? index[x - 1] : 0; j < index[x]; j++) b[x] += a[j];"), five);
    assert_range(offsets, (yk_span){0, 2}, 0, 20);
    assert_range(offsets, (yk_span){2, 5}, 20, 80);
    derive(KERNEL("k", "for (int j = index[x]; j < (x < 4 ? index[x + 1] : n); j++) b[x] += a[j];"), five);
    assert_range(offsets, (yk_span){0, 2}, 8, 20);
    assert_range(offsets, (yk_span){3, 5}, 36, 128);
    derive(KERNEL("k", "for (int j = index[x]; j != index[x + 1]; j++) b[x] += a[j];"), five);
    assert_range(offsets, (yk_span){1, 4}, 20, 80);
    assert_range(offsets, (yk_span){3, 5}, 0, SIZE_MAX);
}
END_TEST

START_TEST(many_accesses_make_few_patterns)
{
    char body[2048] = "";
    for (int i = 0; i < 40; i++)
        snprintf(body + strlen(body), sizeof body - strlen(body), "a[%d + x] = 1;", (i * 7) % 40 * 6);
    char source[sizeof body + 200];
    snprintf(source, sizeof source, KERNEL("k", "%s"), body);
    const yk_touch *touch = derive(source, (yk_grid){1, 0, {6}, {0}, {0}});
    ck_assert_uint_le(touch->footprint.count, YK_MOST_PATTERNS);
    ck_assert_str_eq(test_bytes(&touch->footprint, YK_MAY_WRITE, (yk_span){0, 6}), "0-960");
    ck_assert_int_eq(touch->footprint.sharing, YK_EXCLUSIVE);
}
END_TEST

START_TEST(the_result_holds_for_every_form)
{
    summary = test_summary(KERNEL("one", "a[x] = b[x]; index[x] = 1;")
                               KERNEL("two", "if (x > 3) a[x] = b[x + 1]; index[x] = 2;"),
                           NULL);
    const yk_kernel_summary *forms[] = {yk_summary_find(summary, "one"), yk_summary_find(summary, "two"),
                                        NULL};
    yk_span items = {0, 8};
    assert_ok(yk_derive((yk_forms){forms, 2}, &line, arguments, TEST_ARGUMENTS, &derived));
    ck_assert_uint_eq(yk_footprint_modes(&derived->touches[0].footprint), YK_MAY_WRITE);
    ck_assert_str_eq(test_bytes(&derived->touches[1].footprint, YK_MAY_READ, items), "0-36");
    ck_assert_str_eq(test_bytes(&derived->touches[2].footprint, YK_MUST_WRITE, items), "0-32");
    yk_derived_release(derived);
    assert_ok(yk_derive((yk_forms){forms, 3}, &line, arguments, TEST_ARGUMENTS, &derived));
    ck_assert_int_eq(derived->one_device.cause, YK_CAUSE_NO_SUMMARY);
    ck_assert_str_eq(test_bytes(&derived->touches[1].footprint, YK_MAY_WRITE, items), "0-1024");
    ck_assert_str_eq(test_bytes(&derived->touches[2].footprint, YK_MUST_WRITE, items), "");
}
END_TEST

START_TEST(large_ranges_wrap_where_their_types_do)
{
    yk_grid grid = {1, 0, {(size_t)1 << 33}, {0}, {256}};
    yk_span last = {grid.size[0] - 256, grid.size[0]};
    arguments[0].size = arguments[1].size = 4 * grid.size[0];
    const yk_touch *touch = derive(KERNEL("k", "a[get_global_id(0)] = b[x];"), grid);
    ck_assert_uint_eq(yk_footprint_hull(&touch[0].footprint, YK_MUST_WRITE, last).begin, 4 * last.begin);
    ck_assert_uint_eq(yk_footprint_hull(&touch[1].footprint, YK_MAY_READ, last).begin, 0);
    ck_assert_int_eq(touch[1].notes[0].why_wide.cause, YK_CAUSE_WRAPS);
}
END_TEST

START_TEST(the_memo_heeds_only_what_addresses_depend_on)
{
    summary = test_summary(KERNEL("shifts", "a[x + n] = b[x];") KERNEL("scales", "a[x] = n * b[x];"), NULL);
    const yk_kernel_summary *kernel = yk_summary_find(summary, _i ? "scales" : "shifts");
    yk_memo *memo = NULL;
    yk_derived *again = NULL;
    assert_ok(yk_memo_create((yk_forms){&kernel, 1}, TEST_ARGUMENTS, &memo));
    assert_ok(yk_memo_derive(memo, &line, arguments, &derived));
    yk_derived_retain(derived);
    arguments[0].buffer = &again;
    assert_ok(yk_memo_derive(memo, &line, arguments, &again));
    ck_assert_ptr_eq(again, derived);
    for (n = 0; n < 2 * YK_MEMO_ENTRIES; n++) {
        assert_ok(yk_memo_derive(memo, &line, arguments, &again));
        ck_assert_int_eq(again->touches[0].patterns[0].base, _i ? 0 : 4 * n);
        ck_assert_int_eq(again == derived, _i);
    }
    arguments[1].buffer = arguments[0].buffer;
    assert_ok(yk_memo_derive(memo, &line, arguments, &again));
    ck_assert_uint_eq(again->touch_count, 2);
    arguments[0].size = arguments[1].size = 8;
    assert_ok(yk_memo_derive(memo, &line, arguments, &again));
    ck_assert_int_eq(again->outside.cause, YK_CAUSE_WRITES_OUTSIDE);
    yk_memo_destroy(memo);
    ck_assert_uint_eq(derived->touch_count, 3);
}
END_TEST

/* Each with the options that the library gives it, as a CPU, an NVIDIA GPU and any other device would get it.
 */
START_TEST(the_primitives_hold_no_unknown_code)
{
    static const char *const devices[] = {"-DYOKE_CPU", "-DYOKE_NVIDIA=90", NULL};
    static const struct {
        const char *file, *name, *defines;
    } kernels[] = {{"bitonic", "bitonic", ""},
                   {"find", "find", ""},
                   {"generate", "fill", ""},
                   {"generate", "sequence", ""},
                   {"histogram", "histogram", "#define MASK uchar\n"},
                   {"histogram", "histogram",
                    "#define EDGES\n#define WRAPPING uint\n#define REAL float\n#define SPILLED\n"},
                   {"mark", "mark", "#define HEADS\n"},
                   {"mark", "mark", "#define UP_TO\n#define MASK uchar\n"},
                   {"pack", "number_marks", ""},
                   {"pack", "pack", "#define BATCH 32\n"},
                   {"pack", "pack", "#define BATCH 32\n#define NARROW\n"},
                   {"permute", "permute", ""},
                   {"radix", "radix_count", ""},
                   {"radix", "radix_scatter", ""},
                   {"radix_serial", "radix_count", ""},
                   {"radix_serial", "radix_scatter", ""},
                   {"reduce", "reduce", ""},
                   {"resample", "copy_rows", ""},
                   {"sample", "sample_keys", ""},
                   {"scan", "scan", ""},
                   {"segments", "find_leads", "#define NARROW\n"},
                   {"segments", "reduce_segments", ""},
                   {"segments", "reduce_segments", "#define NARROW\n"},
                   {"top_rows", "top_rows", "#define PLACE uint\n#define MASK uchar\n"}};
    for (size_t i = 0; i < COUNT_OF(kernels); i++) {
        char source[512];
        if (_i == 0 && strcmp(kernels[i].file, "radix") == 0) /* a CPU takes the serial one */
            continue;
        snprintf(source, sizeof source,
                 "#define GROUP 64\n#define DEPTH 4\n#define CAPACITY 256\n#define FIXED_WIDTH 1\n"
                 "#define ELEMENT uint\n#define WORD uint\n#define INDEX uint\n#define KEY uint\n"
                 "#define KEY_SIZE 4\n#define VALUE uint\n#ifdef YOKE_NVIDIA\n#define CHAINED\n#endif\n"
                 "%s#define BUILD_%s\n#include <yoke/primitives/%s.cl>\n",
                 kernels[i].defines, kernels[i].name, kernels[i].file);
        yk_summary_free(summary);
        summary = test_summary(source, devices[_i]);
        const yk_kernel_summary *kernel = yk_summary_find(summary, kernels[i].name);
        ck_assert_msg(kernel && kernel->access_count > 0, "%s", kernels[i].name);
        for (size_t k = 0; k < kernel->access_count; k++)
            ck_assert_msg(kernel->accesses[k].kind != YK_ACCESS_UNKNOWN, "%s\n%s", kernels[i].name,
                          kernels[i].defines);
    }
}
END_TEST

/* A seed of an older version would leave the fuzzer nothing to start from. */
START_TEST(the_fuzzers_seed_is_a_summary)
{
    static const char *const seeds[] = {"loops", "grid"};
    char path[4096];
    char *text = NULL;
    snprintf(path, sizeof path, "%s/tests/fuzz/seeds/summary/%s.json", getenv("YOKE_TEST_SOURCE"), seeds[_i]);
    assert_ok(yk_read_source_file(path, &text));
    assert_ok(yk_summary_read(text, strlen(text), &summary));
    free(text);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("verdicts");
    TCase *cases = test_case(suite, "verdicts");
    tcase_add_checked_fixture(cases, set_up, tear_down);
    tcase_add_test(cases, an_access_outside_is_named_only_if_certain);
    tcase_add_test(cases, aliases_share_a_footprint);
    tcase_add_test(cases, alignment_and_parameters_are_known);
    tcase_add_test(cases, the_best_dimension_moves_least);
    tcase_add_test(cases, a_loaded_index_has_its_sources);
    tcase_add_test(cases, the_values_cut_rows_of_any_spelling);
    tcase_add_test(cases, many_accesses_make_few_patterns);
    tcase_add_test(cases, the_result_holds_for_every_form);
    tcase_add_test(cases, large_ranges_wrap_where_their_types_do);
    tcase_add_loop_test(cases, the_memo_heeds_only_what_addresses_depend_on, 0, 2);
    tcase_add_loop_test(cases, the_primitives_hold_no_unknown_code, 0, test_count(1, 3));
    tcase_add_loop_test(cases, the_fuzzers_seed_is_a_summary, 0, 2);
    return suite;
}
