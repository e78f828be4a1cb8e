/* The calls of <yoke/primitives.h> that fill, reduce, find, scan, resample, shuffle and sort. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "large/pattern.h"

static yoke_buffer *make_sequence(size_t rows, uint32_t start, uint32_t stride)
{
    yoke_buffer *buffer = make_buffer(rows, sizeof start);
    assert_ok(yoke_sequence(buffer, YOKE_U32, &start, &stride));
    return buffer;
}

START_TEST(a_pattern_is_repeated_across_rows)
{
    size_t rows = rows_of_size(tested.long_row);
    yoke_buffer *buffer = make_buffer(rows, tested.long_row);
    unsigned char bytes[256];
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (unsigned char)(3 * i);
    assert_ok(yoke_fill(buffer, bytes, sizeof bytes));
    assert_all_rows(buffer, progression(1, 0, 3));
    assert_ok(yoke_fill(buffer, "\5\5\5", 3));
    assert_all_rows(buffer, progression(1, 5, 0));
    yoke_buffer_destroy(buffer);
}
END_TEST

START_TEST(a_sequence_is_summed_and_printed)
{
    size_t rows = rows_of_size(sizeof(uint32_t));
    yoke_buffer *buffer = make_sequence(rows, 5, 3);
    assert_all_rows(buffer, progression(4, 5, 3));
    uint32_t sum = 0;
    assert_ok(yoke_reduce(buffer, YOKE_U32, YOKE_SUM, &sum));
    ck_assert_uint_eq(sum, (uint32_t)(5 * rows + 3 * rows * ((rows - 1) / 2)));

    char got[64] = "";
    char expected[64];
    FILE *stream = fmemopen(got, sizeof got, "w");
    assert_ok(yoke_print(buffer, YOKE_U32, rows - 1, 1, stream));
    fclose(stream);
    snprintf(expected, sizeof expected, "%zu: %u\n", rows - 1, (uint32_t)(5 + 3 * (rows - 1)));
    ck_assert_str_eq(got, expected);
    yoke_buffer_destroy(buffer);
}
END_TEST

START_TEST(a_far_element_is_found)
{
    size_t rows = rows_of_size(sizeof(float));
    yoke_buffer *buffer = make_buffer(rows, sizeof(float));
    assert_ok(yoke_fill(buffer, &(float){1}, sizeof(float)));
    assert_ok(yoke_buffer_write(buffer, rows - 77, 3, (float[]){-2, NAN, -2}));
    float least = 0;
    size_t place = 0;
    assert_ok(yoke_locate(buffer, YOKE_F32, YOKE_MIN, &least, &place));
    ck_assert_float_eq(least, -2);
    ck_assert_uint_eq(place, rows - 77);
    assert_ok(yoke_find_invalid(buffer, YOKE_F32, INFINITY, &place));
    ck_assert_uint_eq(place, rows - 76);
    yoke_buffer_destroy(buffer);
}
END_TEST

START_TEST(running_sums_reach_the_last_element)
{
    size_t rows = rows_of_size(sizeof(uint32_t));
    yoke_buffer *from = make_sequence(rows, 7, 0);
    yoke_buffer *to = make_buffer(rows, sizeof(uint32_t));
    assert_ok(yoke_inclusive_scan(to, from, YOKE_U32, YOKE_SUM));
    assert_all_rows(to, progression(4, 7, 7));
    yoke_buffer_destroy(to);
    assert_ok(yoke_exclusive_scan(from, from, YOKE_U32, YOKE_SUM));
    assert_all_rows(from, progression(4, 0, 7));
    yoke_buffer_destroy(from);
}
END_TEST

/* Row i takes the row after it, and the last takes the first. A mask then brings in another's last rows. */
START_TEST(rows_are_resampled)
{
    size_t row_size = tested.long_row;
    size_t rows = rows_of_size(row_size);
    yoke_buffer *buffer = make_buffer(rows, row_size);
    add_pattern(buffer, noise(1));
    yoke_buffer *parents = make_sequence(rows, 1, 1);
    assert_ok(yoke_buffer_clear(parents, rows - 1, 1));
    assert_ok(yoke_resample(buffer, parents, YOKE_U32));
    assert_rows(buffer, rows - 1, rows, moved(noise(1), 0, (rows - 1) * row_size));

    size_t kept = rows / 16 * 15;
    yoke_buffer *other = make_buffer(rows, row_size);
    yoke_buffer *mask = make_sequence(rows, 1, 0);
    add_pattern(other, noise(3));
    assert_ok(yoke_buffer_clear(mask, 0, kept));
    assert_ok(yoke_resample_masked(buffer, other, mask));
    assert_rows(buffer, 0, kept, moved(noise(1), row_size, 0));
    assert_rows(buffer, kept, rows, noise(3));
    yoke_buffer_destroy(mask);
    yoke_buffer_destroy(other);
    yoke_buffer_destroy(parents);
    yoke_buffer_destroy(buffer);
}
END_TEST

START_TEST(sorting_by_row_number_undoes_a_shuffle)
{
    size_t rows = rows_of_size(tested.long_row);
    yoke_buffer *numbers = make_sequence(rows, 0, 1);
    yoke_buffer *buffer = make_buffer(rows, tested.long_row);
    add_pattern(buffer, noise(1));
    assert_ok(yoke_shuffle(buffer, 42));
    assert_ok(yoke_shuffle(numbers, 42));
    ck_assert(!has_pattern(buffer, rows - 100, rows, noise(1)));
    assert_ok(yoke_sort_pairs(numbers, YOKE_U32, YOKE_ASCENDING, buffer));
    assert_all_rows(numbers, progression(4, 0, 1));
    assert_all_rows(buffer, noise(1));
    yoke_buffer_destroy(buffer);
    yoke_buffer_destroy(numbers);
}
END_TEST

START_TEST(keys_are_sorted_in_both_orders)
{
    size_t rows = rows_of_size(sizeof(uint64_t));
    uint64_t step = UINT64_MAX / rows;
    yoke_buffer *keys = make_buffer(rows, sizeof step);
    assert_ok(yoke_sequence(keys, YOKE_U64, &(uint64_t){(rows - 1) * step}, &(uint64_t){-step}));
    assert_ok(yoke_sort(keys, YOKE_U64));
    assert_all_rows(keys, progression(8, 0, step));
    assert_ok(yoke_sort_keys(keys, YOKE_U64, YOKE_DESCENDING));
    assert_all_rows(keys, progression(8, (rows - 1) * step, -step));
    yoke_buffer_destroy(keys);
}
END_TEST

void add_primitive_tests(Suite *suite)
{
    add_both_sizes(suite, "fill", a_pattern_is_repeated_across_rows);
    add_both_sizes(suite, "reduce", a_sequence_is_summed_and_printed);
    add_both_sizes(suite, "find", a_far_element_is_found);
    add_both_sizes(suite, "scan", running_sums_reach_the_last_element);
    add_both_sizes(suite, "resample", rows_are_resampled);
    add_both_sizes(suite, "shuffle", sorting_by_row_number_undoes_a_shuffle);
    add_both_sizes(suite, "sort", keys_are_sorted_in_both_orders);
}
