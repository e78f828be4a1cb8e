/* The recipe examples/dbscan.c, beside trying every pair of points, in integers. */
#include <stdlib.h>

#include "recipes/recipe.h"

enum {
    SIDE = 2048
};

static const recipe_case cases[] = {
    {1, 0, {3001, 100}},      {1, 0, {1, 1}},
    {3, 0, {5003, 64}},       {3, 1 << 18, {5003, 200}}, /* the lists are larger than all devices together */
    {3, 1 << 16, {25013, 8}},                            /* and the points */
};

typedef struct point {
    int x, y;
} point;

static point *points_by_strip(size_t count, int radius)
{
    point *points = calloc(count, sizeof *points), *next = points;
    ck_assert_ptr_nonnull(points);
    for (int strip = 0; strip * radius < SIDE; strip++) {
        for (size_t i = 0; i < count; i++) {
            point made = {(int)(recipe_bits(i) >> 21), (int)(recipe_bits(i) >> 10) % SIDE};
            if (made.x / radius == strip)
                *next++ = made;
        }
    }
    return points;
}

static void write_expected(FILE *text, size_t count, size_t radius)
{
    point *points = points_by_strip(count, (int)radius);
    for (size_t i = 0; i < count; i++) {
        point own = points[i];
        fprintf(text, "%zu (%d, %d):", i, own.x, own.y);
        for (size_t j = 0; j < count; j++) {
            int dx = own.x - points[j].x, dy = own.y - points[j].y;
            if (dx * dx + dy * dy <= (int)(radius * radius))
                fprintf(text, " %zu", j);
        }
        fputc('\n', text);
    }
    free(points);
}

START_TEST(the_recipe_lists_all_points_in_range)
{
    recipe_check("dbscan", &cases[_i], write_expected);
}

void add_dbscan_tests(Suite *suite)
{
    tcase_add_loop_test(test_case(suite, "dbscan"), the_recipe_lists_all_points_in_range, 0,
                        test_count(2, COUNT_OF(cases)));
}
