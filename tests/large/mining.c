/* The calls of <yoke/primitives.h> that pick, gather, group, count and rank rows. No input repeats after a
 * power of two, so a row number that wraps around gives a wrong result. */
#include "large/pattern.h"

enum {
    PERIOD = 251, /* the mask picks all rows of a period but the last */
    TIES = 3,
    TOP = 300,
    ROW_LENGTH = 17
};

/* At full size, nearly all of them still pass 2^31 or 2^32, and no test holds more than 60 GiB. */
static size_t many_rows(void)
{
    return rows_of_size(tested.short_row) / 16 * 15 | 1;
}

/* Of a count or a place: the least that will do at full size. */
static size_t index_size(void)
{
    return tested.short_row == 1 ? sizeof(uint32_t) : sizeof(uint64_t);
}

static size_t picked_before(size_t row)
{
    return row - row / PERIOD;
}

/* Element i is picked_before(i). */
static pattern ranks(size_t element_size)
{
    return with_jumps(progression(element_size, 0, 1), PERIOD, -UINT64_C(1));
}

/* From PERIOD - 1 down, anew after every `period` elements. */
static pattern countdown(size_t element_size, uint64_t period)
{
    return with_jumps(progression(element_size, PERIOD - 1, -UINT64_C(1)), period, period);
}

/* Element i is i / length. */
static pattern stairs(uint64_t length)
{
    return with_jumps(progression(sizeof(uint32_t), 0, 0), length, 1);
}

static yoke_buffer *make_filled(size_t rows, size_t row_size, pattern contents)
{
    yoke_buffer *buffer = make_buffer(rows, row_size);
    add_pattern(buffer, contents);
    return buffer;
}

static yoke_buffer *make_mask(size_t rows)
{
    return make_filled(rows, 1, countdown(1, PERIOD));
}

/* The machines are little-endian. */
static uint64_t number_at(yoke_buffer *buffer, size_t row)
{
    uint64_t number = 0;
    assert_ok(yoke_buffer_read(buffer, row, 1, &number));
    return number;
}

static void check_gather(yoke_buffer *places)
{
    size_t rows = yoke_buffer_rows(places);
    yoke_buffer *from = make_filled(rows, 1, noise(1));
    yoke_buffer *to = make_buffer(rows, 1);
    assert_ok(yoke_gather(to, from, places, index_size() == sizeof(uint32_t) ? YOKE_U32 : YOKE_U64));
    assert_all_rows(to, with_jumps(noise(1), PERIOD, -noise(1).stride));
    yoke_buffer_destroy(to);
    yoke_buffer_destroy(from);
}

static void check_scan(yoke_buffer *mask)
{
    size_t rows = yoke_buffer_rows(mask);
    size_t count = 0;
    yoke_buffer *places = make_buffer(rows, index_size());
    assert_ok(yoke_scan_mask(places, mask, &count));
    ck_assert_uint_eq(count, picked_before(rows));
    assert_all_rows(places, ranks(index_size()));
    check_gather(places);
    yoke_buffer_destroy(places);
}

static void check_compact_and_partition(yoke_buffer *mask)
{
    size_t rows = yoke_buffer_rows(mask);
    pattern all = progression(tested.short_row, 0, noise(1).stride);
    all.shift = 64 - 8 * tested.short_row;
    pattern picked = with_jumps(all, PERIOD - 1, all.stride);
    pattern others = moved(all, PERIOD - 1, 0);
    others.stride *= PERIOD;
    yoke_buffer *from = make_filled(rows, tested.short_row, all);
    yoke_buffer *to = make_buffer(rows, tested.short_row);
    size_t count = 0;
    assert_ok(yoke_compact(to, from, mask, &count));
    ck_assert_uint_eq(count, picked_before(rows));
    assert_rows(to, 0, count, picked);
    assert_rows(to, count, rows, progression(1, 0, 0));

    assert_ok(yoke_buffer_clear(to, 0, rows));
    count = 0;
    assert_ok(yoke_partition(to, from, mask, &count));
    ck_assert_uint_eq(count, picked_before(rows));
    assert_rows(to, 0, count, picked);
    assert_rows(to, count, rows, moved(others, 0, count));
    if (count > UINT32_MAX && tested.short_row == sizeof(uint32_t))
        assert_fails(yoke_scan_mask(to, mask, &count), YOKE_ERROR_ARGUMENT, "needs 8");
    yoke_buffer_destroy(to);
    yoke_buffer_destroy(from);
}

START_TEST(picked_rows_are_counted_numbered_and_moved)
{
    size_t rows = many_rows();
    size_t count = 0;
    yoke_buffer *mask = make_mask(rows);
    assert_ok(yoke_count_mask(mask, &count));
    ck_assert_uint_eq(count, picked_before(rows));
    check_scan(mask);
    check_compact_and_partition(mask);
    yoke_buffer_destroy(mask);
}
END_TEST

/* At first only a period's last row and the next share a key, so nearly every row gives one. Then all do. */
START_TEST(short_and_long_stretches_are_summed)
{
    size_t rows = many_rows();
    size_t count = 0;
    yoke_buffer *keys = make_filled(rows, 1, ranks(1));
    yoke_buffer *values = make_filled(rows, sizeof(uint32_t), countdown(sizeof(uint32_t), PERIOD));
    yoke_buffer *to_keys = make_buffer(rows, 1);
    yoke_buffer *sums = make_buffer(rows, sizeof(uint32_t));
    assert_ok(yoke_reduce_by_key(to_keys, sums, keys, values, YOKE_U32, YOKE_SUM, &count));
    ck_assert_uint_eq(count, picked_before(rows - 1) + 1);
    assert_rows(to_keys, 0, count, progression(1, 0, 1));
    assert_rows(sums, 0, picked_before(rows), countdown(sizeof(uint32_t), PERIOD - 1));

    assert_ok(yoke_fill(keys, "\7", 1));
    assert_ok(yoke_reduce_by_key(to_keys, sums, keys, values, YOKE_U32, YOKE_SUM, &count));
    size_t rest = rows % PERIOD;
    size_t sum = rows / PERIOD * (PERIOD * (PERIOD - 1) / 2) + rest * (2 * PERIOD - 1 - rest) / 2;
    ck_assert_uint_eq(count, 1);
    ck_assert_uint_eq(number_at(to_keys, 0), 7);
    ck_assert_uint_eq(number_at(sums, 0), (uint32_t)sum);
    yoke_buffer_destroy(sums);
    yoke_buffer_destroy(to_keys);
    yoke_buffer_destroy(values);
    yoke_buffer_destroy(keys);
}
END_TEST

/* Nearly all rows hold 0, and the last ones 1. */
static void check_counts(yoke_buffer *mask)
{
    size_t rows = yoke_buffer_rows(mask);
    size_t zeros = rows - rows / 32;
    yoke_buffer *from = make_filled(rows, sizeof(uint32_t), stairs(zeros));
    yoke_buffer *counts = make_buffer(2, index_size());
    assert_ok(yoke_bincount(counts, from, mask));
    ck_assert_uint_eq(number_at(counts, 0), picked_before(zeros));
    ck_assert_uint_eq(number_at(counts, 1), picked_before(rows) - picked_before(zeros));
    assert_ok(yoke_histogram(counts, from, YOKE_U32, &(uint32_t){0}, &(uint32_t){1}, NULL));
    ck_assert_uint_eq(number_at(counts, 0), zeros);
    ck_assert_uint_eq(number_at(counts, 1), rows - zeros);
    yoke_buffer_destroy(counts);
    if (picked_before(zeros) > UINT32_MAX) {
        counts = make_buffer(2, sizeof(uint32_t));
        assert_fails(yoke_bincount(counts, from, mask), YOKE_ERROR_ARGUMENT, "needs 8");
        yoke_buffer_destroy(counts);
    }
    yoke_buffer_destroy(from);
}

/* The greatest keys are in the last rows. */
static void check_top(yoke_buffer *mask)
{
    size_t rows = yoke_buffer_rows(mask);
    size_t count = 0;
    yoke_buffer *from = make_filled(rows, sizeof(uint32_t), stairs(TIES));
    yoke_buffer *values = make_buffer(TOP, sizeof(uint32_t));
    yoke_buffer *places = make_buffer(TOP, index_size());
    assert_ok(yoke_top_k(values, places, from, YOKE_U32, YOKE_DESCENDING, mask, &count));
    ck_assert_uint_eq(count, TOP);
    for (size_t key = (rows - 1) / TIES, rank = 0; rank < TOP; key--)
        for (size_t row = key * TIES; row < (key + 1) * TIES && row < rows && rank < TOP; row++) {
            if (row % PERIOD == PERIOD - 1)
                continue;
            ck_assert_uint_eq(number_at(values, rank), (uint32_t)key);
            ck_assert_uint_eq(number_at(places, rank), row);
            rank++;
        }
    yoke_buffer_destroy(places);
    yoke_buffer_destroy(values);
    yoke_buffer_destroy(from);
}

/* Elements rise in pairs, so in every second row the last two tie. */
static void check_top_of_rows(void)
{
    size_t rows = many_rows() / ROW_LENGTH;
    yoke_buffer *from = make_filled(rows, ROW_LENGTH * sizeof(uint32_t), stairs(2));
    yoke_buffer *values = make_buffer(rows, sizeof(uint32_t));
    yoke_buffer *places = make_buffer(rows, sizeof(uint32_t));
    assert_ok(yoke_top_k_rows(values, places, from, YOKE_U32, YOKE_DESCENDING, NULL));
    pattern greatest = progression(sizeof(uint32_t), ROW_LENGTH - 1, ROW_LENGTH);
    greatest.shift = 1;
    assert_all_rows(values, greatest);
    assert_all_rows(places, with_jumps(progression(sizeof(uint32_t), ROW_LENGTH - 1, -UINT64_C(1)), 2, 2));
    yoke_buffer_destroy(places);
    yoke_buffer_destroy(values);
    yoke_buffer_destroy(from);
}

START_TEST(keys_are_counted_and_ranked)
{
    yoke_buffer *mask = make_mask(many_rows());
    check_counts(mask);
    check_top(mask);
    yoke_buffer_destroy(mask);
    check_top_of_rows();
}
END_TEST

void add_mining_tests(Suite *suite)
{
    add_both_sizes(suite, "pick", picked_rows_are_counted_numbered_and_moved);
    if (!test_is_full()) /* PoCL takes seconds to build the others' kernels */
        return;
    add_both_sizes(suite, "group", short_and_long_stretches_are_summed);
    add_both_sizes(suite, "rank", keys_are_counted_and_ranked);
}
