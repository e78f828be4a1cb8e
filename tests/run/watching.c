/* The table of counters, the trace, and models that outlive their kernel. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <json.h>

#include "balance/estimate.h"
#include "run/fixture.h"
#include "run/history.h"

enum {
    ROWS = 1 << 16
};

static void run_twice(yoke_manager *manager, yoke_kernel *kernel)
{
    yoke_buffer *buffer = numbered_buffer(manager, ROWS, 1);
    add_one(kernel, buffer);
    add_one(kernel, buffer);
    assert_words(buffer, 1, 2);
    yoke_buffer_destroy(buffer);
}

START_TEST(the_table_shows_each_share)
{
    yoke_manager *manager = test_manager(TWO_CPUS, SEPARATE);
    split_as(manager, 3, 1);
    yoke_kernel *kernel = make_add_one(manager);
    run_twice(manager, kernel);
    char table[1024] = "";
    FILE *stream = fmemopen(table, sizeof table, "w");
    assert_ok(yoke_kernel_print_stats(kernel, stream));
    fclose(stream);
    static const char *const expected[] = {"add_one", "75.0 %", "98304", "192.0 KiB", "25.0 %"};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        ck_assert_msg(strstr(table, expected[i]), "\"%s\" is not in:\n%s", expected[i], table);
    yoke_kernel_destroy(kernel);
    yoke_manager_destroy(manager);
}

static int64_t total_in_trace(json_object *events, const char *category, const char *amount)
{
    int64_t total = 0;
    for (size_t i = 0; i < json_object_array_length(events); i++) {
        json_object *event = json_object_array_get_idx(events, i);
        const char *found = json_object_get_string(json_object_object_get(event, "cat"));
        if (!found || strcmp(found, category) != 0)
            continue;
        ck_assert_double_ge(json_object_get_double(json_object_object_get(event, "dur")), 0);
        total +=
            amount
                ? json_object_get_int64(json_object_object_get(json_object_object_get(event, "args"), amount))
                : 1;
    }
    return total;
}

/* The file is read while the manager still lives, as after a crash. */
START_TEST(the_trace_holds_builds_transfers_and_kernels)
{
    char *path = test_path("trace.json");
    setenv("YOKE_TRACE", path, 1);
    yoke_manager *manager = test_manager(TWO_CPUS, SEPARATE);
    split_as(manager, 1, 1);
    yoke_kernel *kernel = make_add_one(manager);
    run_twice(manager, kernel);
    json_object *trace = json_object_from_file(path);
    json_object *events = json_object_object_get(trace, "traceEvents");
    ck_assert_ptr_nonnull(events);
    ck_assert_int_eq(total_in_trace(events, "kernels", "items"), 2 * ROWS);
    ck_assert_int_eq(total_in_trace(events, "uploads", "bytes"), 4 * ROWS);
    ck_assert_int_eq(total_in_trace(events, "downloads", "bytes"), 4 * ROWS);
    ck_assert_int_ge(total_in_trace(events, "builds", NULL), 1);
    json_object_put(trace);
    yoke_kernel_destroy(kernel);
    yoke_manager_destroy(manager);
    free(path);
}

static double predicted_seconds(yoke_kernel *kernel)
{
    yk_history *history = NULL;
    assert_ok(yk_history_of(kernel, &history));
    return yk_line_at(yk_measured_line(history->balancer, 1, YK_UNCONTENDED, ROWS / 2.0), ROWS / 2.0);
}

START_TEST(models_persist_in_the_cache)
{
    char *folder = test_path("cache");
    setenv("YOKE_CACHE_DIR", folder, 1);
    double learnt = 0;
    for (int process = 0; process < 2; process++) {
        yoke_manager *manager = test_manager(TWO_CPUS, NULL);
        split_as(manager, 1, 1);
        yoke_kernel *kernel = make_add_one(manager);
        ck_assert_double_eq(predicted_seconds(kernel), learnt);
        run_twice(manager, kernel);
        learnt = predicted_seconds(kernel);
        ck_assert_double_gt(learnt, 0);
        yoke_kernel_destroy(kernel);
        yoke_manager_destroy(manager);
    }
    free(folder);
}

START_TEST(a_hopeless_device_gets_nothing)
{
    test_leave_native(); /* that device is Oclgrind */
    setenv("YOKE_CACHE_DIR", "off", 1);
    yoke_manager *manager = test_manager(CPU_AND_OCLGRIND, NULL);
    yoke_kernel *kernel = make_add_one(manager);
    run_twice(manager, kernel);
    size_t hopeless = manager->devices[0].traits.serial ? 0 : 1;
    ck_assert_uint_eq(kernel_stats(kernel, hopeless).items, 0);
    yoke_kernel_destroy(kernel);
    yoke_manager_destroy(manager);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("run/watching");
    TCase *watching = test_case(suite, "watching");
    tcase_add_test(watching, the_table_shows_each_share);
    tcase_add_test(watching, the_trace_holds_builds_transfers_and_kernels);
    tcase_add_test(watching, models_persist_in_the_cache);
    tcase_add_test(watching, a_hopeless_device_gets_nothing);
    return suite;
}
