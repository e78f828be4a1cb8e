/* The recipe examples/pagerank.c, beside pushing ranks along a list of links, in doubles. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "recipes/recipe.h"

enum {
    STEPS = 20
};

static const recipe_case cases[] = {
    {1, 0, {5003, 8}},
    {1, 0, {1, 1}},
    {3, 0, {20011, 16}},
    {3, 1 << 19, {10007, 50}}, /* the matrix is three times as large as all devices together */
};

typedef struct link {
    size_t from, to;
} link;

static link *make_up_links(size_t pages, size_t usual, size_t *count)
{
    link *links = NULL;
    size_t size = 0;
    FILE *list = open_memstream((char **)&links, &size);
    *count = 0;
    for (size_t page = 0; page < pages; page++) {
        size_t others = page % 1000 == 0 ? 100 * usual : (recipe_bits(page) >> 4) % (2 * usual - 1);
        fwrite(&(link){(page + pages - 1) % pages, page}, sizeof(link), 1, list);
        for (size_t i = 1; i <= others; i++)
            fwrite(&(link){(recipe_bits(*count + i) >> 4) % pages, page}, sizeof(link), 1, list);
        *count += 1 + others;
    }
    ck_assert_int_eq(fclose(list), 0);
    return links;
}

static double *expected_ranks(size_t pages, size_t usual)
{
    size_t count = 0;
    link *links = make_up_links(pages, usual, &count);
    double *ranks = calloc(3 * pages, sizeof *ranks);
    ck_assert_ptr_nonnull(ranks);
    double *leaving = ranks + pages, *given = leaving + pages;
    for (size_t i = 0; i < count; i++)
        leaving[links[i].from]++;
    for (int step = 0; step < STEPS; step++) {
        for (size_t page = 0; page < pages; page++) {
            given[page] = 0.85 * (step ? ranks[page] : 1) / leaving[page];
            ranks[page] = 0.15;
        }
        for (size_t i = 0; i < count; i++)
            ranks[links[i].to] += given[links[i].from];
    }
    free(links);
    return ranks;
}

/* In a step, each rank goes down once, and up to the other devices. */
static void check_traffic(const recipe_case *on, const char *text)
{
    static const char words[] = "\nthe steps after the first moved ";
    ck_assert(strncmp(text, words, strlen(words)) == 0);
    size_t moved = strtoull(text + strlen(words), NULL, 10);
    size_t vector = on->sizes[0] * sizeof(float);
    if (on->budget || test_is_native())
        return;
    ck_assert_uint_le(moved, (STEPS - 1) * vector * 2 * (on->devices - 1));
    ck_assert_uint_ge(moved, (STEPS - 1) * vector * (on->devices - 1));
}

START_TEST(the_recipe_ranks_all_pages_and_moves_only_ranks)
{
    const recipe_case *on = &cases[_i];
    char *output = recipe_output("pagerank", on), *at = output;
    double *expected = expected_ranks(on->sizes[0], on->sizes[1]);
    for (size_t page = 0; page < on->sizes[0]; page++) {
        size_t number = strtoull(at, &at, 10);
        double rank = strtod(at + 1, &at);
        if (number != page || !(fabs(rank - expected[page]) <= 1e-4 * expected[page]))
            ck_abort_msg("page %zu has rank %g, but page %zu should have %g", number, rank, page,
                         expected[page]);
    }
    check_traffic(on, at);
    free(expected);
    free(output);
}

void add_pagerank_tests(Suite *suite)
{
    tcase_add_loop_test(test_case(suite, "pagerank"), the_recipe_ranks_all_pages_and_moves_only_ranks, 0,
                        test_count(2, COUNT_OF(cases)));
}
