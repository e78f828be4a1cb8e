#include "base/row_map.h"

#include "support/support.h"

enum {
    ROWS = 300
};

static void assert_equals_array(const yk_row_map *map, const yk_holders *expected)
{
    yk_span all = {0, ROWS};
    size_t next = 0;
    YK_FOR_STRETCHES (it, map, all) {
        bool joined = it.rows.begin == next && (next == 0 || expected[next - 1] != it.holders);
        for (; next < it.rows.end; next++)
            joined &= expected[next] == it.holders;
        if (!joined)
            ck_abort_msg("the stretch from row %zu on is wrong, or equals the one before", it.rows.begin);
    }
    ck_assert_uint_eq(next, ROWS);
}

static void assert_seeks(const yk_row_map *map, const yk_holders *expected, yk_span rows, yk_holders holders)
{
    yk_stretch found = yk_row_map_first_without(map, rows, holders);
    while (rows.begin < rows.end && (expected[rows.begin] & holders))
        rows.begin++;
    yk_stretch wanted = yk_row_map_first(map, rows);
    ck_assert_mem_eq(&found, &wanted, sizeof found);
}

START_TEST(equals_an_array)
{
    uint64_t seed = (uint64_t)_i;
    yk_holders expected[ROWS] = {0};
    yk_row_map map;
    assert_ok(yk_row_map_init(&map, 0));
    for (int step = 0; step < 3000; step++) {
        size_t begin = test_random(&seed) % ROWS;
        yk_span rows = {begin, yk_min(ROWS, begin + test_random(&seed) % (step % 16 ? 5 : ROWS))};
        yk_holders keep = test_random(&seed) % 8;
        yk_holders add = test_random(&seed) % 8;
        yk_row_map_change(&map, rows, keep, add);
        for (size_t row = rows.begin; row < rows.end; row++)
            expected[row] = (expected[row] & keep) | add;
        assert_equals_array(&map, expected);
        assert_seeks(&map, expected, (yk_span){begin / 2, begin + (ROWS - begin) / 2},
                     test_random(&seed) % 8);
    }
    yk_row_map_free(&map);
}

/* Were this quadratic, it would not end. */
START_TEST(holds_a_million_stretches)
{
    yk_row_map map;
    assert_ok(yk_row_map_init(&map, 1));
    yk_span all = {0, 1000000};
    for (size_t row = all.end; row > 0; row -= 2)
        yk_row_map_change(&map, (yk_span){row - 1, row}, 0, 2);
    size_t count = 0;
    YK_FOR_STRETCHES (it, &map, all)
        count++;
    ck_assert_uint_eq(count, all.end);
    yk_row_map_change(&map, all, 0, 4);
    ck_assert_uint_eq(yk_row_map_first(&map, all).rows.end, all.end);
    yk_row_map_free(&map);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("memory/row_map");
    TCase *map = test_case(suite, "map");
    tcase_add_loop_test(map, equals_an_array, 0, 3);
    tcase_add_test(map, holds_a_million_stretches);
    return suite;
}
