/* The recipe examples/tree.c, beside a tree that passes over its rows for each possible split. */
#include <stdlib.h>

#include "recipes/recipe.h"

enum {
    FEATURES = 4,
    BINS = 256
};

static const recipe_case cases[] = {
    {1, 0, {20011, 5}},
    {1, 0, {1, 2}},
    {3, 0, {20011, 3}},
    {3, 1 << 16, {70001, 2}}, /* even the targets alone are larger than all devices together */
};

typedef struct row {
    unsigned char bins[FEATURES];
    int target;
} row;

typedef struct moments {
    long double count, sum, squares;
} moments;

static long double squared_error(moments of)
{
    return of.count > 0 ? of.squares - of.sum * of.sum / of.count : 0;
}

/* Gives the moments of the two sides, and returns the error that is left. */
static long double try_split(const row *rows, size_t count, int feature, int last, moments sides[2])
{
    int64_t counts[2] = {0}, sums[2] = {0}, squares[2] = {0};
    for (const row *it = rows; it < rows + count; it++) {
        bool side = it->bins[feature] > last;
        counts[side]++;
        sums[side] += it->target;
        squares[side] += (int64_t)it->target * it->target;
    }
    for (int side = 0; side < 2; side++)
        sides[side] = (moments){counts[side], sums[side], squares[side]};
    return squared_error(sides[0]) + squared_error(sides[1]);
}

static int compare_bins(const void *a, const void *b, void *feature)
{
    return ((const row *)a)->bins[*(int *)feature] - ((const row *)b)->bins[*(int *)feature];
}

static void grow(FILE *text, row *rows, size_t count, int level, int depth)
{
    moments sides[2];
    long double least = try_split(rows, count, 0, BINS, sides);
    double mean = (double)sides[0].sum / (double)count;
    int best_feature = 0, best_last = 0;
    size_t left = 0;
    for (int feature = 0; level < depth && feature < FEATURES; feature++) {
        for (int last = 0; last < BINS; last++) {
            long double error = try_split(rows, count, feature, last, sides);
            if (error >= least)
                continue;
            least = error;
            best_feature = feature;
            best_last = last;
            left = (size_t)sides[0].count;
        }
    }
    if (left == 0) {
        fprintf(text, "%*s%zu rows, mean %.4f\n", 2 * level, "", count, mean);
        return;
    }
    fprintf(text, "%*sfeature %d <= %d\n", 2 * level, "", best_feature, best_last);
    qsort_r(rows, count, sizeof *rows, compare_bins, &best_feature);
    grow(text, rows, left, level + 1, depth);
    grow(text, rows + left, count - left, level + 1, depth);
}

static void write_expected(FILE *text, size_t count, size_t depth)
{
    row *rows = calloc(count, sizeof *rows);
    ck_assert_ptr_nonnull(rows);
    for (size_t i = 0; i < count; i++) {
        for (int feature = 0; feature < FEATURES; feature++) {
            rows[i].bins[feature] = (unsigned char)(recipe_bits(i * FEATURES + (size_t)feature) >> 24);
            if (rows[i].bins[feature] > 50 * (feature + 1))
                rows[i].target += feature + 1;
        }
    }
    grow(text, rows, count, 0, (int)depth);
    free(rows);
}

START_TEST(the_recipe_grows_the_best_tree)
{
    recipe_check("tree", &cases[_i], write_expected);
}

void add_tree_tests(Suite *suite)
{
    tcase_add_loop_test(test_case(suite, "tree"), the_recipe_grows_the_best_tree, 0,
                        test_count(2, COUNT_OF(cases)));
}
