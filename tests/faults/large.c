/* Faults that only buffers of some megabytes meet: in staged transfers, and on devices with less free memory
 * than they report. */
#include <stdlib.h>

#include "driver/driver.h"
#include "support/support.h"

enum {
    ROWS = 2200013 /* each device's half is large enough to be staged */
};

static const char source[] = "kernel void bump(global uint *x) {\n"
                             "    x[get_global_id(0)] = 5 * x[get_global_id(0)] + 1;\n"
                             "}\n";

static yoke_manager *manager;
static yoke_kernel *bump;
static yoke_buffer *buffers[2];
static uint32_t rows[ROWS];

static void start(void)
{
    manager = test_manager(TWO_SEPARATE, NULL);
    test_split_evenly(manager);
    assert_ok(yoke_kernel_create(manager, source, "bump", NULL, &bump));
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        assert_ok(yoke_stretched_create(manager, ROWS, sizeof *rows, &buffers[i]));
}

static void finish(void)
{
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        yoke_buffer_destroy(buffers[i]);
    yoke_kernel_destroy(bump);
    yoke_manager_destroy(manager);
    assert_driver_clean();
}

static yoke_status write_row_numbers(yoke_buffer *buffer)
{
    for (uint32_t i = 0; i < ROWS; i++)
        rows[i] = i;
    return yoke_buffer_write(buffer, 0, ROWS, rows);
}

static yoke_status run_bump(yoke_buffer *buffer)
{
    yoke_arg arg = yoke_inout(buffer);
    return yoke_run(bump, ROWS, &arg, 1);
}

static yoke_status read_bumped_twice(yoke_buffer *buffer)
{
    yoke_status status = yoke_buffer_read(buffer, 0, ROWS, rows);
    for (uint32_t i = 0; !status && i < ROWS; i++)
        if (rows[i] != 25 * i + 6)
            ck_abort_msg("row %u is %u", i, rows[i]);
    return status;
}

START_TEST(out_of_memory_evicts_and_then_takes_smaller_pieces)
{
    /* Room for the two devices' copies of one buffer, or for a sixth of that. */
    size_t room = _i / 2 ? 3 << 20 : 18 << 20;
    driver_set_quirks((driver_quirks){.free_memory = room, .allocates_late = _i % 2, .discrete = true});
    start();
    for (size_t i = 0; i < 2; i++)
        assert_ok(write_row_numbers(buffers[i]));
    for (size_t i = 0; i < 4; i++)
        assert_ok(run_bump(buffers[i % 2]));
    for (size_t i = 0; i < 2; i++)
        assert_ok(read_bumped_twice(buffers[i]));
    for (size_t i = 0; i < yoke_manager_device_count(manager); i++)
        ck_assert_pstr_eq(yoke_device_failure(yoke_manager_device(manager, i)), NULL);
    finish();
}
END_TEST

/* A transfer can always be tried again, so only the loss of a device may lose rows. */
START_TEST(a_fault_in_a_staged_transfer_spoils_no_row)
{
    static const char *const calls[] = {"cl*[de]Buffer", "clEnqueueMap*", "clWaitForEvents"};
    driver_fault fault = (driver_fault)_i;
    if (fault == DRIVER_LOSE)
        test_leave_native(); /* it takes a second device */
    driver_set_quirks((driver_quirks){.discrete = true});
    size_t strikes = 0;
    for (size_t call = 0; call < COUNT_OF(calls); call++) {
        for (size_t n = 0, struck = 1; struck; n += test_is_thorough() ? 1 : 3) {
            start();
            driver_arm(fault, calls[call], n);
            assert_ok(write_row_numbers(buffers[0]));
            yoke_status status = run_bump(buffers[0]);
            status = status ? status : run_bump(buffers[0]);
            status = status ? status : read_bumped_twice(buffers[0]);
            ck_assert_msg(!status || (fault == DRIVER_LOSE && status == YOKE_ERROR_LOST), "%s %zu: %s",
                          calls[call], n, yoke_last_error());
            struck = driver_disarm() != NULL;
            strikes += struck;
            finish();
            driver_revive();
        }
    }
    ck_assert_uint_gt(strikes, 3);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("large");
    tcase_add_loop_test(test_case(suite, "memory"), out_of_memory_evicts_and_then_takes_smaller_pieces, 0,
                        test_count(2, 4));
    tcase_add_loop_test(test_case(suite, "staging"), a_fault_in_a_staged_transfer_spoils_no_row, 0,
                        DRIVER_FAULT_COUNT);
    return suite;
}
