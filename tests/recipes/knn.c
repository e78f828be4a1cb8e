/* The recipe examples/knn.c, beside picking the least of all distances k times, in integers. */
#include <limits.h>
#include <stdlib.h>

#include "recipes/recipe.h"

enum {
    D = 16,
    K = 8
};

static const recipe_case cases[] = {
    {1, 0, {5003, 301}},        {1, 0, {K, 1}}, {3, 0, {5003, 301}},
    {3, 1 << 19, {40009, 50}},  /* the points are larger than all devices together */
    {3, 1 << 19, {101, 30011}}, /* and the queries */
};

static int squared_distance(size_t point, size_t query)
{
    int sum = 0;
    for (size_t d = 0; d < D; d++) {
        int apart =
            (int)(recipe_bits(point * D + d) >> 24) - (int)(recipe_bits(query * D + d + (1U << 31)) >> 24);
        sum += apart * apart;
    }
    return sum;
}

static void write_expected(FILE *text, size_t points, size_t queries)
{
    int *distances = calloc(points, sizeof *distances);
    ck_assert_ptr_nonnull(distances);
    for (size_t query = 0; query < queries; query++) {
        for (size_t point = 0; point < points; point++)
            distances[point] = squared_distance(point, query);
        fprintf(text, "%zu:", query);
        for (int rank = 0; rank < K; rank++) {
            size_t nearest = 0;
            for (size_t point = 0; point < points; point++)
                if (distances[point] < distances[nearest])
                    nearest = point;
            fprintf(text, " %zu", nearest);
            distances[nearest] = INT_MAX;
        }
        fputc('\n', text);
    }
    free(distances);
}

START_TEST(the_recipe_finds_the_nearest_points)
{
    recipe_check("knn", &cases[_i], write_expected);
}

void add_knn_tests(Suite *suite)
{
    tcase_add_loop_test(test_case(suite, "knn"), the_recipe_finds_the_nearest_points, 0,
                        test_count(3, COUNT_OF(cases)));
}
