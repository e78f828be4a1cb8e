/* What all primitives share: refusing misuse, following queued work, and going on without a device. */
#include <math.h>
#include <stdlib.h>

#include "primitives/call.h"
#include "primitives/fixture.h"

#define assert_refused(call, words) assert_fails(call, YOKE_ERROR_ARGUMENT, words)

START_TEST(null_arguments_are_refused)
{
    start(ON_CPU);
    yoke_buffer *words = buffer_of(4, 4, NULL);
    size_t out = 0;
    assert_refused(yoke_fill(NULL, "x", 1), "yoke_fill: buffer is NULL");
    assert_refused(yoke_fill(words, NULL, 1), "pattern is NULL");
    assert_refused(yoke_sequence(words, YOKE_U32, NULL, &out), "start is NULL");
    assert_refused(yoke_sequence(words, YOKE_U32, &out, NULL), "stride is NULL");
    assert_refused(yoke_shuffle(NULL, 1), "buffer is NULL");
    assert_refused(yoke_reduce(words, YOKE_U32, YOKE_SUM, NULL), "result is NULL");
    assert_refused(yoke_locate(words, YOKE_U32, YOKE_MIN, &out, NULL), "element is NULL");
    assert_refused(yoke_inclusive_scan(words, NULL, YOKE_U32, YOKE_SUM), "from is NULL");
    assert_refused(yoke_sort(NULL, YOKE_U32), "yoke_sort: keys is NULL");
    assert_refused(yoke_sort_pairs(words, YOKE_U32, YOKE_ASCENDING, NULL), "values is NULL");
    assert_refused(yoke_resample(words, NULL, YOKE_U32), "parents is NULL");
    assert_refused(yoke_resample_masked(words, words, NULL), "mask is NULL");
    assert_refused(yoke_find_invalid(words, YOKE_U32, 1, NULL), "row is NULL");
    assert_refused(yoke_print(words, YOKE_U32, 0, 1, NULL), "stream is NULL");
    stop();
}

START_TEST(wrong_shapes_and_values_are_refused)
{
    start(ON_CPU);
    uint32_t numbers[] = {3, 1, 2, 0};
    yoke_buffer *words = buffer_of(4, 4, numbers), *wide = buffer_of(4, 12, NULL),
                *longer = buffer_of(5, 4, NULL);
    size_t out = 0;
    assert_refused(yoke_fill(words, "x", 0), "pattern is empty");
    assert_refused(yoke_reduce(words, (yoke_type)9, YOKE_SUM, &out), "9 is not a yoke_type");
    assert_refused(yoke_reduce(words, YOKE_U32, (yoke_op)3, &out), "3 is not a yoke_op");
    assert_refused(yoke_reduce(wide, YOKE_F64, YOKE_SUM, &out), "12 bytes is not a whole number of 8-byte");
    assert_refused(yoke_locate(words, YOKE_U32, YOKE_SUM, &out, &out), "a sum has no place");
    assert_refused(yoke_exclusive_scan(longer, words, YOKE_U32, YOKE_SUM), "to has 5 rows, but from has 4");
    assert_refused(yoke_exclusive_scan(wide, words, YOKE_U32, YOKE_SUM), "to has rows of 12 bytes");
    assert_refused(yoke_sort(wide, YOKE_U32), "a row of keys must be one element of 4 bytes, but has 12");
    assert_refused(yoke_sort_keys(words, YOKE_U32, (yoke_order)2), "2 is not a yoke_order");
    assert_refused(yoke_sort_pairs(words, YOKE_U32, YOKE_ASCENDING, longer), "values has 5");
    assert_refused(yoke_sort_pairs(words, YOKE_U32, YOKE_ASCENDING, words), "must not share rows");
    assert_refused(yoke_resample(wide, words, YOKE_F32), "parents must be integers");
    assert_refused(yoke_resample(wide, words, YOKE_U64), "a row of parents must be one element of 8");
    assert_refused(yoke_resample(longer, words, YOKE_U32), "parents has 4");
    assert_refused(yoke_resample_masked(words, words, wide), "1, 2, 4 or 8 bytes, but has 12");
    assert_refused(yoke_resample_masked(words, wide, words), "other has rows of 12");
    assert_refused(yoke_find_invalid(words, YOKE_F32, NAN, &out), "bound must be 0 or more");
    assert_refused(yoke_print(words, YOKE_U32, 2, SIZE_MAX, stdout), "out of bounds");
    assert_holds(words, numbers);
    stop();
}

START_TEST(misuse_in_picking_grouping_and_counting_is_refused)
{
    start(ON_CPU);
    yoke_buffer *a = buffer_of(9, 4, NULL), *b = buffer_of(9, 4, NULL), *c = buffer_of(9, 4, NULL);
    yoke_buffer *odd = buffer_of(9, 3, NULL), *few = buffer_of(2, 4, NULL), *none = buffer_of(0, 4, NULL);
    size_t count = 0;
    assert_refused(yoke_compact(a, b, NULL, &count), "yoke_compact: mask is NULL");
    assert_refused(yoke_compact(a, b, c, NULL), "count is NULL");
    assert_refused(yoke_compact(a, b, odd, &count), "a row of mask must have 1, 2, 4 or 8 bytes, but has 3");
    assert_refused(yoke_compact(odd, b, c, &count), "to has rows of 3 bytes, but from has rows of 4");
    assert_refused(yoke_compact(a, b, few, &count), "from has 9 rows, but mask has 2");
    assert_refused(yoke_partition(few, b, c, &count), "to has 2 rows, but from has 9");
    assert_refused(yoke_scan_mask(odd, c, &count), "a row of to must have 4 or 8 bytes");
    assert_refused(yoke_gather(few, a, b, YOKE_U32), "to has 2 rows, but the result has 9");
    assert_refused(yoke_gather(a, none, b, YOKE_U32), "from has no rows");
    assert_refused(yoke_gather(a, b, c, YOKE_F32), "indices must be integers");
    assert_refused(yoke_reduce_by_key(a, a, b, c, YOKE_U32, YOKE_SUM, &count), "must not share rows");
    assert_refused(yoke_reduce_by_key(a, b, few, c, YOKE_U32, YOKE_SUM, &count), "keys has 2 rows");
    assert_refused(yoke_bincount(none, a, NULL), "counts has no rows");
    assert_refused(yoke_histogram(a, b, YOKE_F32, &(float){2}, &(float){1}, NULL), "the range from 2 to 1");
    assert_refused(yoke_histogram(a, b, YOKE_I32, &(int){-3}, &(int){4}, NULL), "fewer integers than");
    assert_refused(yoke_top_k(a, b, a, YOKE_U32, YOKE_ASCENDING, NULL, &count), "must not share rows");
    assert_refused(yoke_top_k(a, few, b, YOKE_U32, YOKE_ASCENDING, NULL, &count), "but places has 2");
    assert_refused(yoke_top_k_rows(a, odd, b, YOKE_U32, YOKE_ASCENDING, NULL),
                   "a row of places must have 4 or 8");
    stop();
}

START_TEST(mapped_and_foreign_buffers_are_refused)
{
    start(ON_CPU);
    yoke_buffer *words = buffer_of(4, 4, NULL), *foreign = NULL;
    yoke_manager *other = test_manager(ONE_CPU, NULL);
    assert_ok(yoke_stretched_create(other, 4, 4, &foreign));
    assert_refused(yoke_resample(words, foreign, YOKE_U32), "belong to different managers");
    void *rows = NULL;
    assert_ok(yoke_buffer_map(words, 0, 4, YOKE_READ, &rows));
    assert_refused(yoke_sort(words, YOKE_U32), "yoke_sort: keys: the buffer is mapped");
    yoke_buffer_destroy(foreign);
    yoke_manager_destroy(other);
    stop();
}

START_TEST(a_scan_between_overlapping_arrays_reads_the_old_rows)
{
    start(ON_CPU);
    float numbers[] = {1, 2, 3, 4};
    yoke_buffer *from = NULL, *to = NULL;
    assert_ok(yoke_stretched_wrap(the.manager, 3, sizeof *numbers, numbers, &from));
    assert_ok(yoke_stretched_wrap(the.manager, 3, sizeof *numbers, numbers + 1, &to));
    assert_ok(yoke_inclusive_scan(to, from, YOKE_F32, YOKE_SUM));
    ck_assert(numbers[0] == 1 && numbers[1] == 1 && numbers[2] == 3 && numbers[3] == 6);
    yoke_buffer_destroy(from);
    yoke_buffer_destroy(to);
    stop();
}

/* Shuffles 0, 1, 2, ... and puts them back, by several primitives. */
static void check_round_trip(yoke_buffer *buffer)
{
    size_t rows = yoke_buffer_rows(buffer);
    int64_t *expected = allocate(rows * sizeof *expected), sum = 0;
    for (size_t i = 0; i < rows; i++)
        expected[i] = (int64_t)(i * (i + 1) / 2);
    assert_ok(yoke_shuffle(buffer, 3));
    assert_ok(yoke_reduce(buffer, YOKE_I64, YOKE_SUM, &sum));
    ck_assert_int_eq(sum, expected[rows - 1]);
    assert_ok(yoke_sort(buffer, YOKE_I64));
    assert_ok(yoke_inclusive_scan(buffer, buffer, YOKE_I64, YOKE_SUM));
    assert_holds(buffer, expected);
}

START_TEST(primitives_see_queued_runs_under_the_balancer)
{
    start((setup)_i);
    assert_ok(yoke_manager_set_split(the.manager, NULL, 0));
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_kernel_create(
        the.manager, "kernel void number(global long *x) { x[get_global_id(0)] = get_global_id(0); }",
        "number", NULL, &kernel));
    yoke_buffer *buffer = buffer_of(the.longest, sizeof(int64_t), NULL);
    for (int i = 0; i < 3; i++) {
        assert_ok(yoke_run_async(kernel, the.longest, (yoke_arg[]){yoke_out(buffer)}, 1));
        check_round_trip(buffer);
    }
    assert_ok(yoke_wait(the.manager));
    yoke_kernel_destroy(kernel);
    stop();
}

START_TEST(settings_for_users_kernels_do_not_reach_the_primitives)
{
    setenv("YOKE_CHECK", "1", 1);
    the.manager = test_manager(TWO_SEPARATE, "\"MEMORY_BUDGET\": 131072, \"KERNELS\": {\"*\": {"
                                             "\"DEFINES\": {\"tile\": 4}, "
                                             "\"OPTIMIZATION_FLAGS\": \"-cl-fast-relaxed-math\"}}");
    size_t rows = 100000, row = 0;
    float *numbers = allocate(rows * sizeof *numbers);
    numbers[rows - 2] = NAN;
    assert_ok(yoke_find_invalid(buffer_of(rows, sizeof *numbers, numbers), YOKE_F32, INFINITY, &row));
    ck_assert_uint_eq(row, rows - 2);
    drop_all();
    yoke_manager_destroy(the.manager);
}

static void retire(size_t device)
{
    yk_error_set("switched off");
    yk_device_retire(yoke_manager_device(the.manager, device));
}

START_TEST(devices_out_of_service_are_passed_over)
{
    start(ON_CLONED);
    size_t last = yoke_manager_device_count(the.manager) - 1;
    yoke_buffer *buffer = buffer_of(the.longest, sizeof(int64_t), NULL);
    assert_ok(yoke_sequence(buffer, YOKE_I64, &(int64_t){0}, &(int64_t){1}));
    for (size_t i = 0; i < last; i++)
        retire(i);
    yoke_device_stats before;
    assert_ok(yoke_device_get_stats(yoke_manager_device(the.manager, 0), &before));
    check_round_trip(buffer);
    yoke_device_stats after;
    assert_ok(yoke_device_get_stats(yoke_manager_device(the.manager, 0), &after));
    ck_assert(last == 0 || after.bytes_uploaded == before.bytes_uploaded);
    stop();
}

START_TEST(scratch_is_reused_and_does_not_pile_up)
{
    start(ON_CLONED);
    yoke_buffer *buffer =
        buffer_of(the.longest, sizeof(int64_t), random_bytes(the.longest * sizeof(int64_t)));
    yoke_device_stats early, late;
    for (int i = 0; i < 12; i++) {
        assert_ok(yoke_sort(buffer, YOKE_I64));
        assert_ok(yoke_device_get_stats(yoke_manager_device(the.manager, 0), i < 4 ? &early : &late));
    }
    ck_assert_uint_eq(late.peak_bytes_allocated, early.peak_bytes_allocated);
    for (size_t rows = 200; rows < 300; rows++, drop_all())
        assert_ok(yoke_sort(buffer_of(rows, sizeof(int64_t), NULL), YOKE_I64));
    assert_ok(yoke_device_get_stats(yoke_manager_device(the.manager, 0), &late));
    ck_assert_uint_lt(late.bytes_allocated, the.longest);
    stop();
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("calls");
    TCase *misuse = case_on(suite, "misuse", ON_CPU);
    tcase_add_test(misuse, null_arguments_are_refused);
    tcase_add_test(misuse, wrong_shapes_and_values_are_refused);
    tcase_add_test(misuse, misuse_in_picking_grouping_and_counting_is_refused);
    tcase_add_test(misuse, mapped_and_foreign_buffers_are_refused);
    tcase_add_test(case_on(suite, "use", ON_CPU), a_scan_between_overlapping_arrays_reads_the_old_rows);
    add_on_setups(suite, "use", primitives_see_queued_runs_under_the_balancer);
    TCase *use = case_on(suite, "use", ON_CLONED);
    add_slow_test(use, settings_for_users_kernels_do_not_reach_the_primitives);
    add_slow_test(use, devices_out_of_service_are_passed_over);
    add_slow_test(use, scratch_is_reused_and_does_not_pile_up);
    return suite;
}
