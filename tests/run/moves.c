/* Only the rows that a run or a read lacks move, as the public counters show. */
#include <stdlib.h>

#include "run/fixture.h"

enum {
    ROWS = 1 << 16,
    BYTES = 4 * ROWS
};

static yoke_manager *manager;
static yoke_kernel *kernel;
static yoke_buffer *buffer;

static void set_up(void)
{
    manager = test_manager(TWO_CPUS, SEPARATE);
    split_as(manager, 1, 1);
    kernel = make_add_one(manager);
    buffer = numbered_buffer(manager, ROWS, 1);
}

static void tear_down(void)
{
    yoke_buffer_destroy(buffer);
    yoke_kernel_destroy(kernel);
    yoke_manager_destroy(manager);
}

static void assert_moved(uint64_t up, uint64_t down)
{
    ck_assert_uint_eq(bytes_up(manager), up);
    ck_assert_uint_eq(bytes_down(manager), down);
}

START_TEST(a_second_run_moves_nothing)
{
    add_one(kernel, buffer);
    assert_moved(BYTES, 0);
    add_one(kernel, buffer);
    assert_moved(BYTES, 0);
    ck_assert_uint_eq(kernel_stats(kernel, 1).bytes_moved, BYTES / 2);
    ck_assert_uint_eq(kernel_stats(kernel, 1).items, ROWS);
    ck_assert_uint_eq(kernel_stats(kernel, 1).runs, 2);
    assert_words(buffer, 1, 2);
    assert_moved(BYTES, BYTES);
}

START_TEST(a_new_split_moves_the_rows_that_change_hands)
{
    add_one(kernel, buffer);
    split_as(manager, 3, 1);
    add_one(kernel, buffer);
    assert_moved(BYTES + BYTES / 4, BYTES / 4);
    assert_words(buffer, 1, 2);
}

START_TEST(a_small_write_moves_its_rows_alone)
{
    add_one(kernel, buffer);
    assert_ok(yoke_buffer_write(buffer, 7, 2, (uint32_t[]){8, 9}));
    add_one(kernel, buffer);
    assert_moved(BYTES + 8, 0);
    assert_words(buffer, 1, 2);
}

/* Makes every `step`-th word what it is after `runs` runs, anew. */
static void write_scattered(uint32_t step, uint32_t runs)
{
    for (uint32_t row = 0; row < ROWS; row += step)
        assert_ok(yoke_buffer_write(buffer, row, 1, &(uint32_t){row + runs}));
}

START_TEST(scattered_rows_travel_together_if_they_are_many_and_near)
{
    enum {
        SPANNED = BYTES - 2 * 4 * 15 /* on each device, from the first written row to the last */
    };
    add_one(kernel, buffer);
    write_scattered(ROWS / 8, 1);
    add_one(kernel, buffer);
    assert_moved(BYTES + 8 * 4, 0);
    write_scattered(16, 2);
    add_one(kernel, buffer);
    assert_moved(BYTES + 8 * 4 + SPANNED, SPANNED);
    write_scattered(16, 3);
    assert_words(buffer, 1, 3);
    assert_ok(yoke_buffer_fetch(buffer, 0, ROWS));
    assert_moved(BYTES + 8 * 4 + SPANNED, SPANNED + 2 * (BYTES - 2 * 4));
    assert_words(buffer, 1, 3);
}

START_TEST(zero_rows_and_outputs_do_not_travel)
{
    yoke_kernel *number =
        make_kernel(manager, "kernel void number(global uint *x) { x[get_global_id(0)] = 5; }", "number");
    assert_ok(yoke_run(number, ROWS, (yoke_arg[]){yoke_out(buffer)}, 1));
    assert_ok(yoke_buffer_clear(buffer, 0, ROWS));
    add_one(kernel, buffer);
    assert_moved(0, 0);
    assert_words(buffer, 0, 1);
    yoke_kernel_destroy(number);
}

START_TEST(prefetch_and_fetch_move_rows_ahead)
{
    assert_ok(yoke_buffer_prefetch_async(buffer, 0, ROWS));
    assert_moved(BYTES, 0);
    add_one(kernel, buffer);
    assert_ok(yoke_buffer_fetch(buffer, 0, ROWS / 4));
    assert_moved(BYTES, BYTES / 4);
    assert_words(buffer, 1, 1);
    assert_moved(BYTES, BYTES);
}

START_TEST(copy_and_resize_leave_rows_on_their_devices)
{
    add_one(kernel, buffer);
    yoke_buffer *copy = NULL;
    assert_ok(yoke_stretched_create(manager, ROWS, 4, &copy));
    assert_ok(yoke_buffer_copy(copy, 0, buffer, 0, ROWS));
    assert_ok(yoke_buffer_resize(copy, 2 * ROWS));
    assert_ok(yoke_run(kernel, ROWS, (yoke_arg[]){yoke_inout(copy)}, 1));
    assert_moved(BYTES, 0);
    assert_ok(yoke_buffer_resize(copy, ROWS));
    assert_words(copy, 1, 2);
    yoke_buffer_destroy(copy);
}

enum {
    WIDTH = 97,
    HEIGHT = 512,
    HALO = 2,
    ROW_BYTES = 4 * WIDTH
};

static const char stencil[] =
    "kernel void stencil(global const uint *in, global uint *out)\n"
    "{ size_t x = get_global_id(0), y = get_global_id(1), w = get_global_size(0), at = y * w + x;\n"
    "  out[at] = in[at] * 3 + (x ? in[at - 1] : 1) + (y >= 2 ? in[at - 2 * w] : 2) +\n"
    "            (y + 2 < get_global_size(1) ? in[at + 2 * w] : 3); }\n";

static void step_on_host(const uint32_t *in, uint32_t *out)
{
    for (size_t y = 0, at = 0; y < HEIGHT; y++)
        for (size_t x = 0; x < WIDTH; x++, at++)
            out[at] = in[at] * 3 + (x ? in[at - 1] : 1) + (y >= 2 ? in[at - 2 * WIDTH] : 2) +
                      (y + 2 < HEIGHT ? in[at + 2 * WIDTH] : 3);
}

START_TEST(only_halos_travel_between_steps)
{
    static uint32_t expected[2][HEIGHT * WIDTH];
    for (uint32_t i = 0; i < HEIGHT * WIDTH; i++)
        expected[0][i] = i;
    yoke_kernel *step = make_kernel(manager, stencil, "stencil");
    yoke_buffer *grids[] = {numbered_buffer(manager, HEIGHT, WIDTH), numbered_buffer(manager, HEIGHT, WIDTH)};
    yoke_range range = {.dimensions = 2, .split = 1, .size = {WIDTH, HEIGHT}};
    for (int i = 0; i < 60; i++) {
        if (i % 5 == 0)
            split_as(manager, 1 + i % 4, 1 + i % 3);
        uint64_t up = bytes_up(manager);
        uint64_t down = bytes_down(manager);
        yoke_arg args[] = {yoke_halo(yoke_in(grids[i % 2]), HALO), yoke_out(grids[1 - i % 2])};
        assert_ok(yoke_run_range(step, &range, args, 2));
        step_on_host(expected[i % 2], expected[1 - i % 2]);
        if (i % 5)
            assert_moved(up + 2 * HALO * ROW_BYTES, down + 2 * HALO * ROW_BYTES);
    }
    assert_ok(yoke_buffer_read(grids[0], 0, HEIGHT, expected[1]));
    ck_assert_mem_eq(expected[0], expected[1], sizeof expected[0]);
    yoke_buffer_destroy(grids[0]);
    yoke_buffer_destroy(grids[1]);
    yoke_kernel_destroy(step);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("run/moves");
    TCase *moves = test_case_on(suite, "moves", TWO_CPUS);
    tcase_add_checked_fixture(moves, set_up, tear_down);
    tcase_add_test(moves, a_second_run_moves_nothing);
    tcase_add_test(moves, a_new_split_moves_the_rows_that_change_hands);
    tcase_add_test(moves, a_small_write_moves_its_rows_alone);
    tcase_add_test(moves, scattered_rows_travel_together_if_they_are_many_and_near);
    tcase_add_test(moves, zero_rows_and_outputs_do_not_travel);
    tcase_add_test(moves, prefetch_and_fetch_move_rows_ahead);
    tcase_add_test(moves, copy_and_resize_leave_rows_on_their_devices);
    tcase_add_test(moves, only_halos_travel_between_steps);
    return suite;
}
