/* What earlier calls leave behind must not stop a run or slow it down. */
#include <stdlib.h>

#include "memory/window.h"
#include "run/fixture.h"

static const size_t KIB = 1 << 10;
static const size_t MIB = 1 << 20;

static yoke_manager *manager;
static yoke_kernel *kernel;
static yoke_buffer *a, *b;

static void tear_down(void)
{
    yoke_buffer_destroy(a);
    yoke_buffer_destroy(b);
    yoke_kernel_destroy(kernel);
    yoke_manager_destroy(manager);
}

START_TEST(a_refused_queued_run_changes_nothing)
{
    manager = test_manager(ONE_CPU, NULL);
    kernel = make_add_one(manager);
    a = numbered_buffer(manager, MIB, 1);
    yoke_range range = {.size = {MIB}, .group = {MIB}};
    assert_fails(yoke_run_range_async(kernel, &range, (yoke_arg[]){yoke_inout(a)}, 1), YOKE_ERROR_ARGUMENT,
                 "over the limit");
    assert_words(a, 1, 0);
}

START_TEST(a_shrunk_buffer_gives_up_its_room)
{
    manager = test_manager(ONE_CPU, SEPARATE ", \"MEMORY_BUDGET\": \"1 MiB\"");
    split_as(manager, 1, 0);
    kernel = make_kernel(manager,
                         "kernel void copy(global uint *x, global uint *y)"
                         "{ y[get_global_id(0)] = x[get_global_id(0)]; }",
                         "copy");
    a = numbered_buffer(manager, 200 * KIB, 1);
    assert_ok(yoke_run(kernel, 200 * KIB, (yoke_arg[]){yoke_in(a), yoke_out(a)}, 2));
    assert_ok(yoke_buffer_resize(a, KIB));
    assert_ok(yoke_cloned_create(manager, 200 * KIB, sizeof(uint32_t), &b));
    assert_ok(yoke_run(kernel, KIB, (yoke_arg[]){yoke_in(a), yoke_out(b)}, 2));
    assert_ok(yoke_buffer_resize(b, KIB));
    assert_words(b, 1, 0);
}

static void fail_on_fault(const char *message, void *context)
{
    (void)context;
    ck_abort_msg("%s", message);
}

START_TEST(a_window_over_the_constant_limit_is_cut)
{
    manager = test_manager(ONLY_OCLGRIND, NULL);
    yoke_manager_set_log(manager, fail_on_fault, NULL);
    kernel = make_kernel(manager,
                         "kernel void sample(constant uint *x, global uint *y)"
                         "{ y[get_global_id(0)] = x[256 * get_global_id(0)]; }",
                         "sample");
    a = numbered_buffer(manager, 256, 256);
    assert_ok(yoke_buffer_prefetch(a, 0, 256));
    assert_ok(yoke_stretched_create(manager, 256, sizeof(uint32_t), &b));
    assert_ok(yoke_run(kernel, 256, (yoke_arg[]){yoke_in(a), yoke_out(b)}, 2));
    assert_words(b, 256, 0);
}

/* A macro makes the kernel's head and it has a local variable, so it cannot run on a window that starts
 * within the buffer. */
START_TEST(a_repeated_run_takes_no_window_that_it_cannot_use)
{
    manager = test_manager(TWO_CPUS, SEPARATE);
    split_as(manager, 1, 1);
    kernel = make_kernel(manager,
                         "#define HEAD touch(global uint *x)\n kernel void HEAD { volatile local uint kept;"
                         "kept = x[get_global_id(0)]; barrier(CLK_LOCAL_MEM_FENCE);"
                         "x[get_global_id(0)] = kept; }",
                         "touch");
    a = numbered_buffer(manager, 8 * KIB, 1);
    b = numbered_buffer(manager, 8 * KIB, 1);
    assert_ok(yoke_buffer_prefetch(b, 0, 8 * KIB));
    yoke_range range = {.size = {1}, .group = {1}, .first = 7 * KIB};
    range.device = yoke_manager_device(manager, 1);
    for (int i = 0; i < 20; i++)
        assert_ok(yoke_run_range(kernel, &range, (yoke_arg[]){yoke_inout(a)}, 1));
    assert_ok(yoke_run_range(kernel, &range, (yoke_arg[]){yoke_inout(b)}, 1));
    assert_words(b, 1, 0);
}

START_TEST(a_sweep_over_sub_ranges_seldom_moves_a_window)
{
    enum {
        STEPS = 256
    };
    manager = test_manager(TWO_CPUS, SEPARATE);
    split_as(manager, 1, 1);
    kernel = make_add_one(manager);
    assert_ok(yoke_stretched_create(manager, 16 * MIB, sizeof(uint32_t), &a));
    size_t moves = 0;
    for (size_t step = 0, count = 16 * MIB / STEPS; step < STEPS; step++) {
        size_t before = yk_window_bytes_on(a, manager->devices);
        assert_ok(yoke_run_range(kernel, &(yoke_range){.size = {count}, .first = step * count},
                                 (yoke_arg[]){yoke_inout(a)}, 1));
        moves += yk_window_bytes_on(a, manager->devices) != before;
    }
    ck_assert_uint_le(moves, STEPS / 4);
    assert_words(a, 0, 1);
}

START_TEST(appended_rows_seldom_move_a_window)
{
    manager = test_manager(ONE_CPU, SEPARATE);
    kernel = make_add_one(manager);
    a = numbered_buffer(manager, KIB, 1);
    add_one(kernel, a);
    size_t moves = 0;
    for (uint32_t row = (uint32_t)KIB; row < 2 * KIB; row++) {
        size_t before = yk_window_bytes_on(a, manager->devices);
        assert_ok(yoke_buffer_resize(a, row + 1));
        assert_ok(yoke_buffer_write(a, row, 1, &row));
        assert_ok(
            yoke_run_range(kernel, &(yoke_range){.size = {1}, .first = row}, (yoke_arg[]){yoke_inout(a)}, 1));
        moves += yk_window_bytes_on(a, manager->devices) != before;
    }
    ck_assert_uint_le(moves, 16);
    assert_words(a, 1, 1);
}

/* The window at the buffer's start is smaller than two halos. */
START_TEST(a_short_run_with_a_wide_halo_is_one_launch)
{
    enum {
        ITEMS = 600,
        HALO = 1000
    };
    manager = test_manager(ONLY_OCLGRIND, "\"MEMORY_BUDGET\": 64000");
    split_as(manager, 1, 0);
    kernel = make_kernel(manager,
                         "kernel void ahead(global uint *x, global uint *y)"
                         "{ y[get_global_id(0)] = x[get_global_id(0) + 1000]; }",
                         "ahead");
    a = numbered_buffer(manager, MIB, 1);
    assert_ok(yoke_stretched_create(manager, ITEMS, sizeof(uint32_t), &b));
    yoke_arg args[] = {yoke_halo(yoke_in(a), HALO), yoke_out(b)};
    assert_ok(yoke_run(kernel, ITEMS, args, 2));
    ck_assert_uint_eq(kernel_stats(kernel, 0).launches, 1);
    assert_words(b, 1, HALO);
}

/* Were each run to visit every stretch of the table, this would not end. */
START_TEST(runs_between_scattered_writes_stay_short)
{
    enum {
        WRITTEN = 200000,
        RUNS = 20000
    };
    manager = test_manager(_i ? TWO_SEPARATE : TWO_CPUS, NULL);
    kernel = make_kernel(manager,
                         "kernel void look(global const uint *table, global uint *sum, uint row)"
                         "{ *sum += table[row]; }",
                         "look");
    assert_ok(yoke_cloned_create(manager, 2 * (WRITTEN + RUNS), sizeof(uint32_t), &a));
    assert_ok(yoke_stretched_create(manager, 1, sizeof(uint32_t), &b));
    for (uint32_t row = 0, one = 1; row < 2 * (WRITTEN + RUNS); row += 2) {
        yoke_arg args[] = {yoke_in(a), yoke_inout(b), yoke_value(&row, sizeof row)};
        if (yoke_buffer_write(a, row, 1, &one) || (row >= 2 * WRITTEN && yoke_run(kernel, 1, args, 3)))
            ck_abort_msg("%s", yoke_last_error());
    }
    assert_words(b, 0, RUNS);
}

Suite *test_suite(void)
{
    test_spare_compiles();
    Suite *suite = suite_create("run/leftovers");
    TCase *windows = test_case(suite, "windows");
    tcase_add_checked_fixture(windows, NULL, tear_down);
    tcase_add_test(windows, a_refused_queued_run_changes_nothing);
    tcase_add_test(windows, a_shrunk_buffer_gives_up_its_room);
    tcase_add_test(windows, a_window_over_the_constant_limit_is_cut);
    tcase_add_test(windows, a_repeated_run_takes_no_window_that_it_cannot_use);
    tcase_add_test(windows, a_sweep_over_sub_ranges_seldom_moves_a_window);
    tcase_add_test(windows, appended_rows_seldom_move_a_window);
    tcase_add_test(windows, a_short_run_with_a_wide_halo_is_one_launch);
    TCase *stretches = test_case(suite, "stretches");
    tcase_add_checked_fixture(stretches, NULL, tear_down);
    tcase_add_loop_test(stretches, runs_between_scattered_writes_stay_short, 0, test_count(0, 2));
    return suite;
}
