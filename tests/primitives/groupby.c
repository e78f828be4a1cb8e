/* The recipe examples/groupby.c, beside a table of totals in plain C. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/support.h"

enum {
    TOP = 10,
    TEXT_SIZE = 1024
};

static const struct {
    const char *pocl_devices, *split, *keys;
    size_t sales, customers;
} cases[] = {
    {"basic", "1", "", 100003, 30011},
    {"basic", "1", "", 5, 3},
    {"basic basic basic", "1,1,1", "\"IN_PLACE\": false", 100003, 30011},
    /* Even the totals alone are larger than all devices together. */
    {"basic basic", "1,1", "\"IN_PLACE\": false, \"MEMORY_BUDGET\": 262144", 200003, 90001},
};

static void write_expected(FILE *text, size_t sales, size_t customers)
{
    uint64_t *totals = calloc(customers, sizeof *totals); /* 1 more than the total, once there is a sale */
    ck_assert_ptr_nonnull(totals);
    size_t groups = 0;
    for (uint64_t i = 0; i < sales; i++) {
        uint64_t *total = &totals[i * 2654435761 / 256 % customers];
        groups += *total == 0;
        *total += (*total == 0) + i * i % 9973;
    }
    for (size_t rank = 0; rank < TOP && rank < groups; rank++) {
        size_t best = 0;
        for (size_t i = 0; i < customers; i++)
            if (totals[i] > totals[best])
                best = i;
        fprintf(text, "customer %zu: %" PRIu64 "\n", best, totals[best] - 1);
        totals[best] = 0;
    }
    fprintf(text, "%zu customers\n", groups);
    free(totals);
}

START_TEST(the_recipe_finds_the_greatest_totals)
{
    char text[TEXT_SIZE], got[TEXT_SIZE] = "", expected[TEXT_SIZE] = "";
    test_use_machine(ONE_CPU);
    setenv("POCL_DEVICES", cases[_i].pocl_devices, 1);
    if (!getenv("YOKE_TEST_NATIVE"))
        setenv("YOKE_SPLIT", cases[_i].split, 1);
    snprintf(text, sizeof text,
             "{\"ALLOW_DUPLICATES\": true, \"PLATFORMS\": {\"*\": {\"DEVICES\": {\"*\": {%s}}}}}",
             cases[_i].keys);
    char *config = test_file("machine.json", text);
    setenv("YOKE_CONFIG", config, 1);
    free(config);

    snprintf(text, sizeof text, "\"$YOKE_TEST_BUILD\"/examples/groupby %zu %zu", cases[_i].sales,
             cases[_i].customers);
    FILE *recipe = popen(text, "r");
    ck_assert_ptr_nonnull(recipe);
    ck_assert_uint_gt(fread(got, 1, sizeof got - 1, recipe), 0);
    ck_assert_int_eq(pclose(recipe), 0);
    FILE *reference = fmemopen(expected, sizeof expected, "w");
    write_expected(reference, cases[_i].sales, cases[_i].customers);
    fclose(reference);
    ck_assert_str_eq(got, expected);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("groupby");
    tcase_add_loop_test(test_case(suite, "groupby"), the_recipe_finds_the_greatest_totals, 0,
                        COUNT_OF(cases));
    return suite;
}
