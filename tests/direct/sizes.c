/* The size helpers against 128-bit arithmetic, at the edges and at random. */
#include "support/support.h"

__extension__ typedef unsigned __int128 wide;

static size_t saturate(wide value)
{
    return value > SIZE_MAX ? SIZE_MAX : (size_t)value;
}

/* Near 0, near a power of two or near the top, or anywhere. */
static size_t awkward(uint64_t *seed)
{
    size_t bits = (size_t)test_random(seed);
    size_t nudge = (size_t)test_random(seed) % 5 - 2;
    unsigned shift = (unsigned)(test_random(seed) % (8 * sizeof bits));
    const size_t choices[] = {nudge, ((size_t)1 << shift) + nudge, bits >> shift};
    return choices[test_random(seed) % COUNT_OF(choices)];
}

static bool powers_are_right(size_t n)
{
    wide above = 1;
    unsigned log = 0;
    while (above < n)
        above *= 2;
    while ((wide)2 << log <= n)
        log++;
    return yoke_next_power_of_two(n) == saturate(above) && yoke_is_power_of_two(n) == (above == n) &&
           yoke_log2(n) == log && yoke_previous_power_of_two(n) == (n ? (size_t)1 << log : 0);
}

START_TEST(helpers_match_wide_arithmetic)
{
    uint64_t seed = 1;
    for (int round = 0; round < 200000; round++) {
        size_t n = awkward(&seed);
        size_t m = awkward(&seed);
        wide step = m ? m : 1;
        wide steps = (n + step - 1) / step;
        unsigned exponent = (unsigned)(m % 70);
        wide power = 1;
        for (unsigned i = 0; i < exponent; i++)
            power = saturate(power * n);
        yoke_blocks cover = yoke_blocks_for(n, m);
        wide covered = (wide)cover.blocks * cover.threads;
        if (yoke_divide_up(n, m) != steps || yoke_round_up(n, m) != saturate(steps * step) ||
            !powers_are_right(n) || yoke_power(n, exponent) != power ||
            yoke_bit_is_set(n, exponent) != (((wide)n >> exponent) & 1) || !cover.threads ||
            cover.threads > step || covered < n || covered - n >= cover.threads)
            ck_abort_msg("wrong for %zu and %zu", n, m);
    }
    ck_assert_uint_eq(yoke_blocks_for(20, 256).threads, 32);
    ck_assert_uint_eq(yoke_blocks_for(1000, 256).blocks, 4);
}
END_TEST

START_TEST(alignment_pads_no_more_than_needed)
{
    for (size_t size = 0; size < 40; size++) {
        for (size_t alignment = 0; alignment < 70; alignment++) {
            size_t least = 37;
            while (alignment && least * size % alignment)
                least++;
            ck_assert_uint_eq(yoke_aligned_count(37, size, alignment), least);
        }
    }
    ck_assert_uint_eq(yoke_aligned_count(SIZE_MAX - 2, 4, 64), SIZE_MAX);

    size_t offsets[3];
    ck_assert_uint_eq(yoke_aligned_total((size_t[]){10, 0, 65}, 3, 64, offsets), 192);
    ck_assert(offsets[0] == 0 && offsets[1] == 64 && offsets[2] == 64);
    ck_assert_uint_eq(yoke_aligned_total((size_t[]){SIZE_MAX / 2, SIZE_MAX / 2, 1}, 3, 64, NULL), SIZE_MAX);
    ck_assert_uint_eq(yoke_aligned_total(NULL, 0, 64, NULL), 0);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("sizes");
    TCase *all = test_case(suite, "sizes");
    tcase_add_test(all, helpers_match_wide_arithmetic);
    tcase_add_test(all, alignment_pads_no_more_than_needed);
    return suite;
}
