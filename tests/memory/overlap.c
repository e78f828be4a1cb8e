/* Copies whose source and target lie in one wrapped array. They are large enough for several threads. */
#include <stdlib.h>

#include "support/support.h"

enum {
    ROWS = 4 << 20,
    SHIFT = 1000
};

static yoke_manager *manager;
static uint32_t *array;
static yoke_buffer *low, *high; /* the array from row 0 on, and from row SHIFT on */

static void set_up(void)
{
    manager = test_manager(ONE_CPU, NULL);
    array = malloc((ROWS + SHIFT) * sizeof *array);
    ck_assert_ptr_nonnull(array);
    for (uint32_t i = 0; i < ROWS + SHIFT; i++)
        array[i] = i;
    assert_ok(yoke_stretched_wrap(manager, ROWS, sizeof *array, array, &low));
    assert_ok(yoke_stretched_wrap(manager, ROWS, sizeof *array, array + SHIFT, &high));
}

static void tear_down(void)
{
    yoke_buffer_destroy(low);
    yoke_buffer_destroy(high);
    yoke_manager_destroy(manager);
    free(array);
}

/* The rows from `to` on hold what those from `from` on did. */
static void assert_moved(size_t to, size_t from)
{
    size_t wrong = 0;
    for (size_t i = 0; i < ROWS; i++)
        wrong += array[to + i] != from + i;
    ck_assert_uint_eq(wrong, 0);
}

START_TEST(a_copy_moves_rows_up)
{
    assert_ok(yoke_buffer_copy(high, 0, low, 0, ROWS));
    assert_moved(SHIFT, 0);
}

START_TEST(a_copy_moves_rows_down)
{
    assert_ok(yoke_buffer_copy(low, 0, high, 0, ROWS));
    assert_moved(0, SHIFT);
}

START_TEST(a_read_may_go_to_the_array)
{
    assert_ok(yoke_buffer_read(low, 0, ROWS, array + SHIFT));
    assert_moved(SHIFT, 0);
}

START_TEST(a_write_may_come_from_the_array)
{
    assert_ok(yoke_buffer_write(high, 0, ROWS, array));
    assert_moved(SHIFT, 0);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("memory/overlap");
    TCase *overlap = test_case(suite, "overlap");
    tcase_add_checked_fixture(overlap, set_up, tear_down);
    tcase_add_test(overlap, a_copy_moves_rows_up);
    tcase_add_test(overlap, a_copy_moves_rows_down);
    tcase_add_test(overlap, a_read_may_go_to_the_array);
    tcase_add_test(overlap, a_write_may_come_from_the_array);
    return suite;
}
