/* The recipe examples/groupby.c, beside a table of totals in plain C. */
#include <inttypes.h>
#include <stdlib.h>

#include "recipes/recipe.h"

enum {
    TOP = 10
};

static const recipe_case cases[] = {
    {1, 0, {100003, 30011}},
    {1, 0, {5, 3}},
    {3, 0, {100003, 30011}},
    {3, 1 << 17, {200003, 90001}}, /* even the totals alone are larger than all devices together */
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
    recipe_check("groupby", &cases[_i], write_expected);
}

void add_groupby_tests(Suite *suite)
{
    tcase_add_loop_test(test_case(suite, "groupby"), the_recipe_finds_the_greatest_totals, 0,
                        test_count(0, COUNT_OF(cases)));
}
