/* Capacity adds up: partitions, streaming, eviction, and no needless copies. */
#include <stdlib.h>
#include <sys/resource.h>

#include "memory/buffer.h"
#include "run/fixture.h"

static const size_t MIB = 1 << 20;
static const size_t GIB = 1 << 30;

static void destroy_all(yoke_manager *manager, yoke_kernel *kernel, yoke_buffer *a, yoke_buffer *b)
{
    yoke_buffer_destroy(a);
    yoke_buffer_destroy(b);
    yoke_kernel_destroy(kernel);
    yoke_manager_destroy(manager);
}

START_TEST(a_device_allocates_little_more_than_its_share)
{
    static const double splits[][2] = {{1, 1}, {17, 15}, {1, 7}, {3, 1}, {0, 1}, {1, 1}};
    yoke_manager *manager = test_manager(TWO_CPUS, SEPARATE);
    split_as(manager, 1, 1);
    yoke_kernel *kernel = make_add_one(manager);
    yoke_buffer *buffer = numbered_buffer(manager, 16 * MIB, 1);
    for (size_t i = 0; i < COUNT_OF(splits); i++) {
        split_as(manager, splits[i][0], splits[i][1]);
        add_one(kernel, buffer);
        for (size_t device = 0; device < 2; device++) {
            double share = 64 * (double)MIB * splits[i][device] / (splits[i][0] + splits[i][1]);
            ck_assert_double_ge((double)device_stats(manager, device).bytes_allocated, share);
            ck_assert_double_le((double)device_stats(manager, device).bytes_allocated, 1.5 * share);
        }
    }
    assert_words(buffer, 1, COUNT_OF(splits));
    destroy_all(manager, kernel, buffer, NULL);
}

/* In place, a view is bound by the largest allocation; otherwise the rows stream. */
START_TEST(two_gib_pass_through_devices_of_one)
{
    setenv("POCL_MEMORY_LIMIT", "1", 1);
    yoke_manager *manager = test_manager(_i == 2 ? TWO_CPUS : ONE_CPU, _i ? SEPARATE : NULL);
    yoke_kernel *kernel = make_kernel(manager,
                                      "kernel void twice(global const uint *x, global uint *y) { "
                                      "y[get_global_id(0)] = 2 * x[get_global_id(0)]; }",
                                      "twice");
    yoke_buffer *x = numbered_buffer(manager, GIB / 4, 1);
    yoke_buffer *y = NULL;
    assert_ok(yoke_stretched_create(manager, GIB / 4, 4, &y));
    assert_ok(yoke_run(kernel, GIB / 4, (yoke_arg[]){yoke_in(x), yoke_out(y)}, 2));
    assert_ok(yoke_run(kernel, GIB / 4, (yoke_arg[]){yoke_in(y), yoke_out(x)}, 2));
    assert_words(x, 4, 0);
    if (!test_is_native())
        ck_assert_uint_le(device_stats(manager, 0).peak_bytes_allocated, GIB);
    destroy_all(manager, kernel, x, y);
}

START_TEST(a_repeated_pass_streams_only_what_does_not_fit)
{
    yoke_manager *manager = test_manager(ONE_CPU, SEPARATE ", \"MEMORY_BUDGET\": \"16 MiB\"");
    split_as(manager, 1, 0);
    yoke_kernel *kernel = make_add_one(manager);
    yoke_buffer *buffer = numbered_buffer(manager, 5 * MIB, 1);
    add_one(kernel, buffer);
    uint64_t up = bytes_up(manager);
    add_one(kernel, buffer);
    ck_assert_uint_le(bytes_up(manager) - up, 11 * MIB);
    ck_assert_uint_le(device_stats(manager, 0).peak_bytes_allocated, 16 * MIB);
    assert_words(buffer, 1, 2);
    destroy_all(manager, kernel, buffer, NULL);
}

START_TEST(a_wide_halo_streams_in_few_pieces)
{
    yoke_manager *manager = test_manager(ONE_CPU, SEPARATE ", \"MEMORY_BUDGET\": \"1 MiB\"");
    split_as(manager, 1, 0);
    yoke_kernel *kernel = make_kernel(manager,
                                      "kernel void ahead(global const uint *x, global uint *y) { "
                                      "y[get_global_id(0)] = x[get_global_id(0) + 16384]; }",
                                      "ahead");
    yoke_buffer *x = numbered_buffer(manager, MIB + 16384, 1);
    yoke_buffer *y = NULL;
    assert_ok(yoke_stretched_create(manager, MIB, 4, &y));
    assert_ok(
        yoke_run(kernel, MIB, (yoke_arg[]){yoke_trusted(yoke_halo(yoke_in(x), 16384)), yoke_out(y)}, 2));
    ck_assert_uint_le(kernel_stats(kernel, 0).launches, 64);
    assert_words(y, 1, 16384);
    destroy_all(manager, kernel, x, y);
}

START_TEST(idle_buffers_make_room)
{
    yoke_manager *manager = test_manager(ONE_CPU, SEPARATE ", \"MEMORY_BUDGET\": \"10 MiB\"");
    split_as(manager, 1, 0);
    yoke_kernel *kernel = make_add_one(manager);
    enum {
        BUFFERS = 5
    };
    yoke_buffer *buffers[BUFFERS];
    for (size_t i = 0; i < BUFFERS; i++)
        buffers[i] = numbered_buffer(manager, MIB, 1);
    for (size_t i = 0; i < 3 * BUFFERS; i++)
        add_one(kernel, buffers[i % BUFFERS]);
    ck_assert_uint_le(device_stats(manager, 0).peak_bytes_allocated, 10 * MIB);
    for (size_t i = 0; i < BUFFERS; i++) {
        assert_words(buffers[i], 1, 3);
        yoke_buffer_destroy(buffers[i]);
    }
    ck_assert_uint_eq(device_stats(manager, 0).bytes_allocated, 0);
    destroy_all(manager, kernel, NULL, NULL);
}

START_TEST(a_cloned_buffer_runs_where_it_fits)
{
    yoke_manager *manager = test_manager(TWO_CPUS, SEPARATE);
    manager->devices[0].traits.max_allocation = MIB;
    manager->devices[1].traits.max_allocation = 4 * MIB;
    split_as(manager, 1, 1);
    yoke_kernel *kernel = make_add_one(manager);
    yoke_buffer *cloned = NULL;
    assert_fails(yoke_cloned_create(manager, 2 * MIB, 4, &cloned), YOKE_ERROR_MEMORY,
                 "cannot hold cloned buffer of 8.0 MiB: its largest allocation is 4.0 MiB");
    assert_ok(yoke_cloned_create(manager, MIB, 4, &cloned));
    add_one(kernel, cloned);
    ck_assert_uint_eq(kernel_stats(kernel, 1).items, MIB);
    assert_words(cloned, 0, 1);
    destroy_all(manager, kernel, cloned, NULL);
}

static size_t peak_memory(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return (size_t)usage.ru_maxrss * 1024;
}

START_TEST(cpu_devices_work_in_place)
{
    yoke_manager *manager = test_manager(TWO_CPUS, NULL);
    test_split_evenly(manager);
    yoke_kernel *kernel = make_add_one(manager);
    yoke_buffer *small = numbered_buffer(manager, MIB, 1);
    add_one(kernel, small);
    size_t idle = peak_memory();
    yoke_buffer *large = numbered_buffer(manager, GIB / 4, 1);
    add_one(kernel, large);
    assert_words(large, 1, 1);
    ck_assert_uint_le(peak_memory() - idle, GIB + GIB / 100 * 15);
    destroy_all(manager, kernel, small, large);
}

START_TEST(rows_on_one_device_take_no_host_memory)
{
    yoke_manager *manager = test_manager(ONE_CPU, SEPARATE);
    split_as(manager, 1, 0);
    yoke_kernel *kernel = make_add_one(manager);
    yoke_buffer *buffer = numbered_buffer(manager, 4 * MIB, 1);
    add_one(kernel, buffer);
    assert_words(buffer, 1, 1);
    ck_assert_ptr_null(buffer->host.bytes);
    destroy_all(manager, kernel, buffer, NULL);
}

/* Runs only near the marks, so that few pages are touched. */
START_TEST(items_and_bytes_pass_four_gib)
{
    static const char source[] = "kernel void mark(global uchar *x)"
                                 "{ size_t i = get_global_id(0); x[i] += (uchar)(i % 251 + (i >> 31)); }";
    enum {
        COUNT = 70001
    };
    yoke_manager *manager = test_manager(TWO_CPUS, _i ? SEPARATE : NULL);
    test_split_evenly(manager);
    yoke_kernel *kernel = make_kernel(manager, source, "mark");
    yoke_buffer *buffer = NULL;
    assert_ok(yoke_stretched_create(manager, 4 * GIB + COUNT, 1, &buffer));
    for (size_t first = 2 * GIB - COUNT / 2; first < 4 * GIB; first += 2 * GIB) {
        static uint8_t got[COUNT];
        assert_ok(yoke_run_range(kernel, &(yoke_range){.size = {COUNT}, .first = first},
                                 (yoke_arg[]){yoke_inout(buffer)}, 1));
        assert_ok(yoke_buffer_read(buffer, first, COUNT, got));
        for (size_t i = first; i < first + COUNT; i++)
            if (got[i - first] != (uint8_t)(i % 251 + (i >> 31)))
                ck_abort_msg("row %zu is wrong", i);
    }
    destroy_all(manager, kernel, buffer, NULL);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("run/capacity");
    TCase *devices = test_case(suite, "devices");
    add_slow_test(devices, a_device_allocates_little_more_than_its_share);
    tcase_add_loop_test(devices, two_gib_pass_through_devices_of_one, 0, test_count(0, 3));
    tcase_add_test(devices, a_repeated_pass_streams_only_what_does_not_fit);
    add_slow_test(devices, a_wide_halo_streams_in_few_pieces);
    tcase_add_test(devices, idle_buffers_make_room);
    tcase_add_test(devices, a_cloned_buffer_runs_where_it_fits);
    tcase_add_loop_test(devices, items_and_bytes_pass_four_gib, 0, test_count(0, 2));
    TCase *host = test_case(suite, "host");
    tcase_set_tags(host, "resident"); /* ThreadSanitizer's shadow would count as resident memory */
    tcase_add_test(host, cpu_devices_work_in_place);
    tcase_add_test(host, rows_on_one_device_take_no_host_memory);
    return suite;
}
