/* What fits on the devices stays there, and a loop over more moves about its excess. */
#include <stdlib.h>

#include "run/fixture.h"
#include "run/gpus.h"

enum {
    MIB = 1 << 20,
    MOST_BUFFERS = 24,
    PASSES = 4
};

/* The MiB that the last pass uploads, with the data in `count` equal buffers. It destroys the manager. */
static double mib_per_pass(yoke_manager *manager, size_t mib, size_t count)
{
    test_split_evenly(manager);
    yoke_kernel *kernel = make_add_one(manager);
    yoke_buffer *buffers[MOST_BUFFERS];
    for (size_t i = 0; i < count; i++)
        buffers[i] = numbered_buffer(manager, mib * MIB / count / sizeof(uint32_t), 1);
    uint64_t before = 0;
    for (int pass = 0; pass < PASSES; pass++) {
        before = bytes_up(manager);
        for (size_t i = 0; i < count; i++)
            add_one(kernel, buffers[i]);
    }
    double uploaded = (double)(bytes_up(manager) - before) / MIB;
    for (size_t i = 0; i < count; i++) {
        assert_words(buffers[i], 1, PASSES);
        yoke_buffer_destroy(buffers[i]);
    }
    yoke_kernel_destroy(kernel);
    yoke_manager_destroy(manager);
    assert_driver_clean();
    return uploaded;
}

static const size_t counts[] = {1, 3, MOST_BUFFERS};

START_TEST(shares_that_fit_stay_however_many_buffers_hold_them)
{
    yoke_manager *manager = test_gpus(2, true, (driver_quirks){0}, "\"MEMORY_BUDGET\": \"16 MiB\"");
    ck_assert_double_eq(mib_per_pass(manager, 24, counts[_i]), 0);
}

START_TEST(a_buffer_stays_in_several_allocations)
{
    driver_quirks quirks = {.max_allocation = 4 * MIB};
    yoke_manager *manager = test_gpus(1 + (size_t)_i, true, quirks, "\"MEMORY_BUDGET\": \"32 MiB\"");
    ck_assert_double_eq(mib_per_pass(manager, 30, 1), 0);
}

/* The pieces that stream take an eighth of the room, and that much more must stream. */
START_TEST(a_loop_over_a_little_more_moves_about_its_excess)
{
    driver_quirks quirks = {.max_allocation = 8 * MIB, .vendor = VENDOR_NVIDIA};
    yoke_manager *manager = test_gpus(1, true, quirks, "\"MEMORY_BUDGET\": \"32 MiB\"");
    ck_assert_double_le(mib_per_pass(manager, 36, counts[_i]), 4 + 32.0 / 8 + 2);
}

/* NVIDIA's driver pins the host's copy in place. */
START_TEST(a_buffer_that_streams_again_and_again_keeps_its_rows)
{
    driver_quirks quirks = {.vendor = VENDOR_NVIDIA};
    yoke_manager *manager = test_gpus(2, true, quirks, "\"MEMORY_BUDGET\": \"8 MiB\"");
    ck_assert_double_le(mib_per_pass(manager, 40, 1), 24 + 16.0 / 8 + 2);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("run/residence");
    TCase *loops = test_case(suite, "loops");
    tcase_add_loop_test(loops, shares_that_fit_stay_however_many_buffers_hold_them, 0, COUNT_OF(counts));
    tcase_add_loop_test(loops, a_buffer_stays_in_several_allocations, 0, 2);
    tcase_add_loop_test(loops, a_loop_over_a_little_more_moves_about_its_excess, 0, COUNT_OF(counts));
    tcase_add_test(loops, a_buffer_that_streams_again_and_again_keeps_its_rows);
    return suite;
}
