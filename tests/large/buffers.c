/* Runs, and the calls of <yoke/buffer.h>. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "large/pattern.h"

static const char plain_source[] = "kernel void update(global T *x) {\n"
                                   "    size_t i = get_global_id(0);\n"
                                   "    x[i] += (T)(i * 0x9e3779b97f4a7c15UL >> 32);\n"
                                   "}\n";

START_TEST(a_plain_kernel_updates_fresh_and_cleared_rows)
{
    size_t rows = rows_of_size(tested.short_row);
    yoke_buffer *buffer = make_buffer(rows, tested.short_row);
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_kernel_create(manager, plain_source, "update",
                                 tested.short_row == 1 ? "-DT=uchar" : "-DT=uint", &kernel));
    pattern once = progression(tested.short_row, 0, 0x9e3779b97f4a7c15U);
    once.shift = 32;
    yoke_arg arg = yoke_inout(buffer);
    assert_ok(yoke_run(kernel, rows, &arg, 1));
    assert_all_rows(buffer, once);
    ck_assert(!has_pattern(buffer, rows - 1, rows, progression(1, 0, 0)));

    size_t first = rows / 16 * 15 + 3;
    assert_ok(yoke_buffer_clear(buffer, first, rows - first - 9));
    assert_ok(yoke_buffer_clear(buffer, rows - 5, 5));
    assert_rows(buffer, rows - 5, rows, noise(0));
    yoke_range cleared = {.size = {rows - first - 9}, .first = first};
    assert_ok(yoke_run_range_async(kernel, &cleared, &arg, 1));
    assert_ok(yoke_wait(manager));
    assert_rows(buffer, 0, rows - 5, once);
    yoke_kernel_destroy(kernel);
    yoke_buffer_destroy(buffer);
}
END_TEST

static const char neighbour_source[] = "kernel void add_next(global uint *sums, global const uint *from) {\n"
                                       "    size_t i = get_global_id(0);\n"
                                       "    sums[i] += from[i + 1];\n"
                                       "}\n";

START_TEST(neighbours_are_merged_into_a_cloned_buffer)
{
    size_t rows = rows_of_size(sizeof(uint32_t));
    yoke_buffer *from = make_buffer(rows, sizeof(uint32_t));
    yoke_buffer *sums = NULL;
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_cloned_create(manager, rows, sizeof(uint32_t), &sums));
    assert_ok(yoke_kernel_create(manager, neighbour_source, "add_next", NULL, &kernel));
    add_pattern(from, progression(4, 0, 7));
    yoke_arg args[] = {yoke_trusted(yoke_merge(sums, YOKE_U32, YOKE_SUM)),
                       yoke_trusted(yoke_halo(yoke_in(from), 1))};
    assert_ok(yoke_run(kernel, rows - 1, args, 2));
    assert_rows(sums, 0, rows - 1, progression(4, 7, 7));
    assert_rows(sums, rows - 1, rows, noise(0));
    yoke_kernel_destroy(kernel);
    yoke_buffer_destroy(sums);
    yoke_buffer_destroy(from);
}
END_TEST

START_TEST(rows_are_written_read_and_wrapped)
{
    size_t rows = rows_of_size(tested.long_row);
    size_t bytes = rows * tested.long_row;
    unsigned char *array = make_array(0, bytes, noise(1));
    yoke_buffer *buffer = make_buffer(rows, tested.long_row);
    assert_ok(yoke_buffer_write(buffer, 0, rows, array));
    add_pattern(buffer, noise(2));
    assert_ok(yoke_buffer_read(buffer, 0, rows, array));
    yoke_buffer_destroy(buffer);

    assert_ok(yoke_stretched_wrap(manager, rows, tested.long_row, array, &buffer));
    add_pattern(buffer, noise(4));
    ck_assert(array_matches(array, 0, bytes, noise(7)));
    yoke_buffer_destroy(buffer);

    assert_ok(yoke_cloned_wrap(manager, rows, tested.long_row, array, &buffer));
    assert_rows(buffer, rows - 1000, rows, noise(7));
    yoke_buffer_destroy(buffer);
    free(array);
}
END_TEST

START_TEST(rows_are_mapped_fetched_and_prefetched)
{
    size_t rows = rows_of_size(tested.long_row);
    size_t first = rows / 16 * 15;
    yoke_buffer *buffer = make_buffer(rows, tested.long_row);
    add_pattern(buffer, noise(1));
    unsigned char *mapped = NULL;
    size_t bytes = (rows - first) * tested.long_row;
    assert_ok(yoke_buffer_map(buffer, first, rows - first, YOKE_READ_WRITE, (void **)&mapped));
    ck_assert(array_matches(mapped, first * tested.long_row, bytes, noise(1)));
    memset(mapped, 9, bytes);
    assert_ok(yoke_buffer_unmap(buffer));
    assert_ok(yoke_buffer_prefetch_async(buffer, 0, rows));
    assert_ok(yoke_buffer_fetch(buffer, 0, rows));
    assert_ok(yoke_wait(manager));
    assert_rows(buffer, 0, first, noise(1));
    assert_rows(buffer, first, rows, progression(1, 9, 0));
    yoke_buffer_destroy(buffer);
}
END_TEST

START_TEST(rows_are_copied_and_resized)
{
    size_t row_size = tested.long_row;
    size_t rows = rows_of_size(row_size);
    yoke_buffer *from = make_buffer(rows, row_size);
    yoke_buffer *to = NULL;
    assert_ok(yoke_cloned_create(manager, rows, row_size, &to));
    add_pattern(from, noise(1));
    assert_ok(yoke_buffer_copy(to, 7, from, 2, rows - 9));
    assert_rows(to, 0, 7, noise(0));
    assert_rows(to, 7, rows - 2, moved(noise(1), 2 * row_size, 7 * row_size));
    assert_rows(to, rows - 2, rows, noise(0));
    yoke_buffer_destroy(to);

    assert_ok(yoke_buffer_resize(from, rows - 1000));
    assert_ok(yoke_buffer_resize(from, rows));
    assert_rows(from, 0, rows - 1000, noise(1));
    assert_rows(from, rows - 1000, rows, noise(0));
    yoke_buffer_destroy(from);
}
END_TEST

START_TEST(rows_stream_through_a_smaller_device)
{
    char keys[64];
    snprintf(keys, sizeof keys, "\"MEMORY_BUDGET\": %zu", tested.bytes / 3);
    use_device_keys(keys);
    yoke_buffer *buffer = make_buffer(rows_of_size(tested.short_row), tested.short_row);
    add_pattern(buffer, noise(1));
    assert_all_rows(buffer, noise(1));
    yoke_buffer_destroy(buffer);
}
END_TEST

void add_buffer_tests(Suite *suite)
{
    add_both_sizes(suite, "fresh", a_plain_kernel_updates_fresh_and_cleared_rows);
    add_both_sizes(suite, "halo", neighbours_are_merged_into_a_cloned_buffer);
    add_both_sizes(suite, "transfer", rows_are_written_read_and_wrapped);
    add_both_sizes(suite, "map", rows_are_mapped_fetched_and_prefetched);
    add_both_sizes(suite, "copy", rows_are_copied_and_resized);
    add_both_sizes(suite, "stream", rows_stream_through_a_smaller_device);
}
