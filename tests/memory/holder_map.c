/* The holder map against an array with an entry for each byte. */
#include "memory/holder_map.h"

#include "support/support.h"

enum {
    BYTES = 300
};

static void assert_equals_array(const yk_holder_map *map, const yk_holders *expected)
{
    yk_span all = {0, BYTES};
    size_t next = 0;
    YK_FOR_STRETCHES (it, map, all) {
        bool joined = it.bytes.begin == next && (next == 0 || expected[next - 1] != it.holders);
        for (; next < it.bytes.end; next++)
            joined &= expected[next] == it.holders;
        if (!joined)
            ck_abort_msg("the stretch from byte %zu on is wrong, or equals the one before", it.bytes.begin);
    }
    ck_assert_uint_eq(next, BYTES);
}

static void assert_seeks(const yk_holder_map *map, const yk_holders *expected, yk_span bytes,
                         yk_holders holders)
{
    yk_stretch found = yk_holder_map_first_without(map, bytes, holders);
    while (bytes.begin < bytes.end && (expected[bytes.begin] & holders))
        bytes.begin++;
    yk_stretch wanted = yk_holder_map_first(map, bytes);
    ck_assert_mem_eq(&found, &wanted, sizeof found);
}

START_TEST(equals_an_array)
{
    uint64_t seed = (uint64_t)_i;
    yk_holders expected[BYTES] = {0};
    yk_holder_map map;
    assert_ok(yk_holder_map_init(&map, 0));
    for (int step = 0; step < 3000; step++) {
        size_t begin = test_random(&seed) % BYTES;
        yk_span bytes = {begin, yk_min(BYTES, begin + test_random(&seed) % (step % 16 ? 5 : BYTES))};
        yk_holders keep = test_random(&seed) % 8;
        yk_holders add = test_random(&seed) % 8;
        yk_holder_map_change(&map, bytes, keep, add);
        for (size_t byte = bytes.begin; byte < bytes.end; byte++)
            expected[byte] = (expected[byte] & keep) | add;
        assert_equals_array(&map, expected);
        assert_seeks(&map, expected, (yk_span){begin / 2, begin + (BYTES - begin) / 2},
                     test_random(&seed) % 8);
    }
    yk_holder_map_free(&map);
}

/* Were this quadratic, it would not end. */
START_TEST(holds_a_million_stretches)
{
    yk_holder_map map;
    assert_ok(yk_holder_map_init(&map, 1));
    yk_span all = {0, 1000000};
    for (size_t byte = all.end; byte > 0; byte -= 2)
        yk_holder_map_change(&map, (yk_span){byte - 1, byte}, 0, 2);
    size_t count = 0;
    YK_FOR_STRETCHES (it, &map, all)
        count++;
    ck_assert_uint_eq(count, all.end);
    yk_holder_map_change(&map, all, 0, 4);
    ck_assert_uint_eq(yk_holder_map_first(&map, all).bytes.end, all.end);
    yk_holder_map_free(&map);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("memory/holder_map");
    TCase *map = test_case(suite, "map");
    tcase_add_loop_test(map, equals_an_array, 0, 3);
    tcase_add_test(map, holds_a_million_stretches);
    return suite;
}
