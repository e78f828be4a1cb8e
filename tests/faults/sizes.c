/* Offsets and counts past 2^31 and 2^32, on the test driver's sparse buffers and under its traps. */
#include <stdlib.h>
#include <string.h>

#include "driver/driver.h"
#include "support/support.h"

#define GIB ((size_t)1 << 30)
#define LARGEST ((size_t)200000000001)

static yoke_manager *manager;
static yoke_device *device;

static void start(driver_quirks quirks)
{
    quirks.discrete = quirks.sparse = true;
    quirks.memory = 1024 * GIB;
    quirks.max_allocation = 512 * GIB;
    driver_set_quirks(quirks);
    test_leave_native(); /* only PoCL's kernels reach all of a sparse buffer */
    unsetenv("YOKE_CHECK");
    manager = test_manager(ONE_CPU, NULL);
    device = yoke_manager_device(manager, 0);
}

static void finish(void)
{
    ck_assert_pstr_eq(yoke_device_failure(device), NULL);
    yoke_manager_destroy(manager);
    assert_driver_clean();
}

static yoke_status set(yoke_memory *memory, size_t offset, size_t count, size_t size, uint32_t value)
{
    if (size == 1)
        return yoke_memory_set8(memory, offset, count, (uint8_t)value);
    if (size == 2)
        return yoke_memory_set16(memory, offset, count, (uint16_t)value);
    return yoke_memory_set32(memory, offset, count, value);
}

enum {
    STRETCH = 1024
};

static void set_at_random(yoke_memory *memory, size_t origin, uint64_t *seed)
{
    unsigned char expected[STRETCH] = {0};
    unsigned char got[STRETCH];
    for (int round = 0; round < 100; round++) {
        size_t size = (size_t)1 << test_random(seed) % 3;
        size_t at = test_random(seed) % (STRETCH - size);
        at += -(origin + at) % size;
        size_t count = test_random(seed) % ((STRETCH - at) / size + 1) >> test_random(seed) % 5;
        uint32_t value = (uint32_t)test_random(seed);
        for (size_t i = 0; i < count; i++)
            memcpy(expected + at + i * size, &value, size);
        assert_ok(set(memory, origin + at, count, size, value));
        assert_ok(yoke_memory_read(memory, origin, STRETCH, got));
        ck_assert_msg(!memcmp(got, expected, STRETCH), "%zu of size %zu at %zu", count, size, origin + at);
    }
}

START_TEST(a_set_changes_just_its_bytes_at_any_offset)
{
    static const size_t middles[] = {2 * GIB,  4 * GIB,       8 * GIB,
                                     16 * GIB, 17 * GIB + 77, LARGEST - STRETCH / 2};
    uint64_t seed = 12;
    start((driver_quirks){0});
    yoke_memory *memory = NULL;
    assert_ok(yoke_memory_create(device, LARGEST, &memory));
    for (size_t i = 0; i < COUNT_OF(middles); i++)
        set_at_random(memory, middles[i] - STRETCH / 2, &seed);
    yoke_memory_destroy(memory);
    finish();
}
END_TEST

START_TEST(a_long_set_reaches_both_its_ends)
{
    start((driver_quirks){0});
    yoke_memory *memory = NULL;
    char got[3] = "";
    assert_ok(yoke_memory_create(device, LARGEST, &memory));
    const size_t places[] = {4, 5 * GIB, LARGEST - 4};
    for (size_t i = 0; i < COUNT_OF(places); i++)
        assert_ok(yoke_memory_write(memory, places[i], 3, "abc"));
    assert_ok(yoke_memory_set8(memory, 5, LARGEST - 7, 0));
    const char *const expected[] = {"a\0\0", "\0\0\0", "\0\0c"};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        assert_ok(yoke_memory_read(memory, places[i], 3, got));
        ck_assert_mem_eq(got, expected[i], 3);
    }
    yoke_memory_destroy(memory);
    finish();
}
END_TEST

START_TEST(a_fault_in_any_command_of_a_set_is_reported)
{
    start((driver_quirks){0});
    yoke_memory *memory = NULL;
    assert_ok(yoke_memory_create(device, 3 * GIB, &memory));
    for (size_t n = 0; n < 6; n++) {
        driver_arm(n % 2 ? DRIVER_BREAK : DRIVER_REFUSE, "clEnqueue*Buffer", n / 2);
        assert_fails(yoke_memory_set8(memory, 2 * GIB + 1, 1000, 7), YOKE_ERROR_DEVICE,
                     "CL_OUT_OF_RESOURCES");
    }
    yoke_memory_destroy(memory);
    finish();
}
END_TEST

START_TEST(memory_that_no_fill_can_reach_is_refused)
{
    start((driver_quirks){0});
    yoke_memory *memory = NULL;
    assert_fails(yoke_memory_create(device, 256 * GIB, &memory), YOKE_ERROR_MEMORY, "CL_INVALID_BUFFER_SIZE");
    finish();
}
END_TEST

START_TEST(rectangles_may_have_rows_gigabytes_apart)
{
    const size_t far = 5 * GIB - 8;
    char got[3][4];
    start((driver_quirks){0});
    yoke_memory *memory = NULL;
    assert_ok(yoke_memory_create_2d(device, 5 * GIB, 6, &memory));
    assert_ok(yoke_memory_write_2d(memory, (yoke_rectangle){far, 0, 4, 3}, "abcdefghijkl", 4));
    assert_ok(yoke_memory_set_2d(memory, (yoke_rectangle){far + 1, 1, 2, 2}, "-", 1));
    assert_ok(yoke_memory_copy_2d(memory, 3, 3, memory, (yoke_rectangle){far, 0, 4, 3}));
    assert_ok(yoke_memory_read_2d(memory, (yoke_rectangle){3, 3, 4, 3}, got, 4));
    ck_assert_mem_eq(got, "abcde--hi--l", sizeof got);
    yoke_memory_destroy(memory);
    finish();
}
END_TEST

static const char add_to_ends[] = "kernel void k(global uchar *x, ulong row_size) {\n"
                                  "    size_t i = get_global_id(0);\n"
                                  "    x[i * row_size] += i + 1;\n"
                                  "    x[(i + 1) * row_size - 1] += i + 2;\n"
                                  "}\n";

static void assert_ends(yoke_buffer *buffer, size_t row, size_t times)
{
    size_t row_size = yoke_buffer_row_size(buffer);
    unsigned char *got = malloc(row_size);
    assert_ok(yoke_buffer_read(buffer, row, 1, got));
    ck_assert_uint_eq(got[0], (row + 1) * times % 256);
    ck_assert_uint_eq(got[row_size - 1], (row + 2) * times % 256);
    free(got);
}

START_TEST(a_kernel_updates_fresh_and_cleared_rows)
{
    static const struct {
        size_t bytes;
        uint64_t row_size;
        driver_vendor vendor;
    } shapes[] = {{3 * GIB, 1000003, VENDOR_REAL},
                  {18 * GIB, 4000004, VENDOR_NVIDIA},
                  {LARGEST, 20000003, VENDOR_NVIDIA}};
    uint64_t row_size = shapes[_i].row_size;
    size_t rows = shapes[_i].bytes / row_size;
    start((driver_quirks){.vendor = shapes[_i].vendor});
    yoke_kernel *kernel = NULL;
    yoke_buffer *buffer = NULL;
    assert_ok(yoke_kernel_create(manager, add_to_ends, "k", NULL, &kernel));
    assert_ok(yoke_stretched_create(manager, rows, row_size, &buffer));
    yoke_arg args[] = {yoke_inout(buffer), yoke_value(&row_size, sizeof row_size)};
    assert_ok(yoke_run(kernel, rows, args, 2));
    assert_ok(yoke_buffer_clear(buffer, rows - 4, 2));
    assert_ok(yoke_run(kernel, rows, args, 2));
    assert_ends(buffer, 0, 2);
    for (size_t row = rows - 5; row < rows - 1; row++)
        assert_ends(buffer, row, row == rows - 4 || row == rows - 3 ? 1 : 2);
    yoke_buffer_destroy(buffer);
    yoke_kernel_destroy(kernel);
    finish();
}
END_TEST

/* All items of a group do the same, so that the compiler folds them into one. */
static const char note_groups[] = "kernel void k(global ulong *starts) {\n"
                                  "    starts[get_group_id(0)] = get_global_id(0) - get_local_id(0);\n"
                                  "}\n";

enum {
    GROUP = 4000,
    GROUPS = 1100000 /* of more than 2^32 items together */
};

static yoke_status run_groups(yoke_kernel *kernel, yoke_buffer *starts)
{
    yoke_range range = {.size = {(size_t)GROUPS * GROUP}, .group = {GROUP}, .device = device};
    return yoke_run_range(kernel, &range, (yoke_arg[]){yoke_items_per_row(yoke_out(starts), GROUP)}, 1);
}

/* A first run on a named device is one piece, however long. The later rounds fail its second command. */
START_TEST(a_run_may_be_longer_than_one_launch)
{
    static uint64_t got[GROUPS];
    start((driver_quirks){0});
    yoke_kernel *kernel = NULL;
    yoke_buffer *starts = NULL;
    assert_ok(yoke_kernel_create(manager, note_groups, "k", NULL, &kernel));
    assert_ok(yoke_stretched_create(manager, GROUPS, sizeof *got, &starts));
    if (_i)
        driver_arm(_i == 1 ? DRIVER_REFUSE : DRIVER_BREAK, "clEnqueueNDRangeKernel", 1);
    assert_ok(run_groups(kernel, starts));
    ck_assert_int_eq(driver_disarm() != NULL, _i > 0);
    assert_ok(yoke_buffer_read(starts, 0, GROUPS, got));
    for (size_t i = 0; i < GROUPS; i++)
        if (got[i] != i * GROUP)
            ck_abort_msg("group %zu started at %zu", i, (size_t)got[i]);
    yoke_buffer_destroy(starts);
    yoke_kernel_destroy(kernel);
    yoke_manager_destroy(manager);
    assert_driver_clean();
}
END_TEST

START_TEST(a_device_with_short_ids_refuses_a_longer_run)
{
    start((driver_quirks){.address_bits = 32});
    yoke_kernel *kernel = NULL;
    yoke_buffer *starts = NULL;
    assert_ok(yoke_kernel_create(manager, note_groups, "k", NULL, &kernel));
    assert_ok(yoke_stretched_create(manager, GROUPS, sizeof(uint64_t), &starts));
    assert_fails(run_groups(kernel, starts), YOKE_ERROR_ARGUMENT, "32-bit ids");
    yoke_buffer_destroy(starts);
    yoke_kernel_destroy(kernel);
    finish();
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("sizes");
    TCase *memory = test_case(suite, "memory");
    tcase_add_test(memory, a_set_changes_just_its_bytes_at_any_offset);
    tcase_add_test(memory, a_long_set_reaches_both_its_ends);
    tcase_add_test(memory, a_fault_in_any_command_of_a_set_is_reported);
    tcase_add_test(memory, memory_that_no_fill_can_reach_is_refused);
    tcase_add_test(memory, rectangles_may_have_rows_gigabytes_apart);
    TCase *runs = test_case(suite, "runs");
    tcase_add_loop_test(runs, a_kernel_updates_fresh_and_cleared_rows, 0, 3);
    tcase_add_loop_test(runs, a_run_may_be_longer_than_one_launch, 0, 3);
    tcase_add_test(runs, a_device_with_short_ids_refuses_a_longer_run);
    return suite;
}
