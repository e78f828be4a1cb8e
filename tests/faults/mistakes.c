/* A wrong declaration gives one device's result or a clear error, and what Yoke cannot prove is safe. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "run/fixture.h"

enum {
    ITEMS = 20000,
    FLAT = 8 * ITEMS
};

static yoke_manager *manager;
static yoke_kernel *kernel;
static yoke_buffer *x, *y;
static float values[FLAT];

static yoke_buffer *ones(size_t rows, bool cloned)
{
    yoke_buffer *buffer = NULL;
    for (size_t i = 0; i < rows; i++)
        values[i] = 1;
    assert_ok((cloned ? yoke_cloned_create : yoke_stretched_create)(manager, rows, sizeof(float), &buffer));
    assert_ok(yoke_buffer_write(buffer, 0, rows, values));
    return buffer;
}

/* The body is on line 3. */
static void start_on(yoke_manager *devices, const char *body)
{
    char *source = NULL;
    ck_assert_int_gt(asprintf(&source,
                              "#include <yoke/atomic.h>\n"
                              "kernel void k(global float *x, global float *y) { int i = get_global_id(0);\n"
                              "%s }",
                              body),
                     0);
    manager = devices;
    test_split_evenly(manager);
    kernel = make_kernel(manager, source, "k");
    free(source);
}

/* The tests count on two devices of one core each, which split any range and do not race within it. */
static void start(const char *device_keys, const char *body)
{
    test_leave_native();
    start_on(test_manager(TWO_SEPARATE, device_keys), body);
}

static void stop(void)
{
    yoke_buffer_destroy(x);
    yoke_buffer_destroy(y);
    x = y = NULL;
    yoke_kernel_destroy(kernel);
    yoke_manager_destroy(manager);
}

static void assert_all(yoke_buffer *buffer, size_t first, size_t count, float expected)
{
    assert_ok(yoke_buffer_read(buffer, first, count, values));
    for (size_t i = 0; i < count; i++)
        if (values[i] != expected)
            ck_abort_msg("row %zu is %g, not %g", first + i, (double)values[i], (double)expected);
}

static bool was_split(void)
{
    return kernel_stats(kernel, 0).items && kernel_stats(kernel, 1).items;
}

static yoke_arg float_sum(yoke_buffer *buffer)
{
    return yoke_merge(buffer, YOKE_F32, YOKE_SUM);
}

static yoke_arg integer_sum(yoke_buffer *buffer)
{
    return yoke_merge(buffer, YOKE_U32, YOKE_SUM);
}

static yoke_arg whole_out(yoke_buffer *buffer)
{
    return yoke_whole(yoke_out(buffer));
}

typedef struct operand {
    yoke_arg (*declare)(yoke_buffer *);
    size_t rows;
    bool cloned;
} operand;

#define ADD "yoke_atomic_add_float"

/* Both buffers start as ones. */
static const struct mistake {
    const char *body;
    operand x, y;
    float expected; /* in all of y */
    bool splits;
    const char *refusal;
} mistakes[] = {
    {"y[i] = 0; for (int d = 0; d < 8; d++) y[i] += x[i * 8 + d];",
     {yoke_in, FLAT, false},
     {yoke_out, ITEMS, false},
     8,
     true,
     NULL},
    {"for (int d = 0; d < 8; d++) y[i * 8 + d] = 3 * x[i];",
     {yoke_in, ITEMS, false},
     {yoke_out, FLAT, false},
     3,
     true,
     NULL},
    {"y[i] += x[i];", {yoke_in, ITEMS, false}, {yoke_out, ITEMS, false}, 2, true, NULL},
    {"y[i] = 2 * x[i];", {yoke_in, ITEMS, false}, {yoke_in, ITEMS, false}, 2, true, NULL},
    {"y[i] = 2 * x[i];", {yoke_out, ITEMS, false}, {yoke_in, ITEMS, false}, 2, true, NULL},
    {"if (i % 3) y[i] = x[i];", {yoke_in, ITEMS, false}, {yoke_out, ITEMS, false}, 1, true, NULL},
    {"if (i < 9) y[i * i] = x[i];", {yoke_in, ITEMS, false}, {whole_out, ITEMS, false}, 1, false, NULL},
    {"y[i] = y[0];", {yoke_in, ITEMS, false}, {yoke_inout, ITEMS, true}, 1, false, NULL},
    {"y[i] = 2 * x[i % 10];", {yoke_buffer_arg, 10, false}, {yoke_out, ITEMS, false}, 2, true, NULL},
    {ADD "(y, x[i]);", {yoke_in, ITEMS, false}, {float_sum, 1, true}, ITEMS + 1, true, NULL},
    {ADD "(y, x[i]);", {yoke_in, ITEMS, false}, {yoke_buffer_arg, 1, false}, ITEMS + 1, false, NULL},
    {ADD "(y, x[i]);", {yoke_in, ITEMS, false}, {integer_sum, 1, true}, ITEMS + 1, false, NULL},
    {"*y += x[i];", {yoke_in, ITEMS, false}, {float_sum, 1, true}, ITEMS + 1, false, NULL},
    {"y[i] = 2 * x[1]; " ADD "(x, 1);", {float_sum, 2, true}, {yoke_out, ITEMS, false}, 2, false, NULL},
    {"y[i] = 2 * x[i % 10];", {yoke_in, 10, false}, {yoke_out, ITEMS, false}, 1, false, "yoke_buffer_arg"},
    {ADD "(y, x[i]);", {yoke_in, ITEMS, false}, {yoke_inout, 1, true}, 1, false, "more items than rows"},
    {ADD "(y, x[i]);", {yoke_in, ITEMS, false}, {float_sum, 1, false}, 1, false, "cloned"},
    {"((global long *)y)[i] = 0;",
     {yoke_in, ITEMS, false},
     {yoke_out, ITEMS, false},
     1,
     false,
     ":3: it writes outside the buffer"},
    {"y[i] = 2 * x[i + 1];", {yoke_in, ITEMS, false}, {yoke_out, ITEMS, false}, 1, false, "argument 0 (x): "},
};

START_TEST(a_declaration_never_changes_the_result)
{
    const struct mistake *it = &mistakes[_i];
    start(NULL, it->body);
    x = ones(it->x.rows, it->x.cloned);
    y = ones(it->y.rows, it->y.cloned);
    yoke_status status =
        (_i % 2 ? yoke_run : yoke_run_async)(kernel, ITEMS, ARGS(it->x.declare(x), it->y.declare(y)));
    status = status ? status : yoke_wait(manager);
    if (it->refusal)
        assert_fails(status, YOKE_ERROR_ARGUMENT, it->refusal);
    else
        assert_ok(status);
    assert_all(y, 0, it->y.rows, it->expected);
    ck_assert(was_split() || !it->splits);
}

/* OpenCL takes a value's bytes as they are. */
START_TEST(a_value_of_another_type_is_refused_or_taken_bit_for_bit)
{
    manager = test_manager(TWO_SEPARATE, NULL);
    kernel =
        make_kernel(manager, "kernel void k(float a, global float *y) { y[get_global_id(0)] *= a; }", "k");
    y = ones(ITEMS, false);
    assert_fails(yoke_run(kernel, ITEMS, ARGS(yoke_value(&(double){2}, sizeof(double)), yoke_inout(y))),
                 YOKE_ERROR_ARGUMENT, "a value of 4 bytes");
    assert_ok(yoke_run(kernel, ITEMS, ARGS(yoke_value(&(int){1 << 30}, sizeof(int)), yoke_inout(y))));
    assert_all(y, 0, ITEMS, 2);
}

START_TEST(a_histogram_merges_undeclared)
{
    start(NULL, "atomic_inc((global uint *)y + ((global uint *)x)[i] % 4);");
    x = numbered_buffer(manager, ITEMS, 1);
    y = numbered_buffer(manager, 4, 1);
    assert_ok(yoke_run(kernel, ITEMS, ARGS(yoke_buffer_arg(x), yoke_buffer_arg(y))));
    assert_words(y, 1, ITEMS / 4);
    ck_assert(was_split());
}

static const char gather[] = "y[i] = 2 * x[i * (int)x[i]];";

START_TEST(what_does_not_fit_names_the_line_and_runs_when_trusted)
{
    start("\"MEMORY_BUDGET\": 200000", gather);
    x = ones(FLAT, false);
    y = ones(FLAT, false);
    yoke_status status = yoke_run(kernel, FLAT, ARGS(yoke_in(x), yoke_out(y)));
    assert_fails(status, YOKE_ERROR_MEMORY, "argument 0 (x)");
    assert_fails(status, YOKE_ERROR_MEMORY, ":3: the index");
    assert_fails(status, YOKE_ERROR_MEMORY, "yoke_trusted");
    assert_ok(yoke_run(kernel, FLAT, ARGS(yoke_trusted(yoke_in(x)), yoke_buffer_arg(y))));
    assert_all(y, 0, FLAT, 2);
    ck_assert(was_split());
}

static char logged[1 << 14];

static void keep(const char *message, void *context)
{
    (void)context;
    size_t used = strlen(logged);
    snprintf(logged + used, sizeof logged - used, "%s\n", message);
}

static void start_logging(const char *body)
{
    test_use_machine(TWO_CPUS);
    char *path = test_file("verbose.json", "{\"VERBOSE\": true, \"ALLOW_DUPLICATES\": true}");
    ck_assert_ptr_nonnull(freopen("/dev/null", "w", stderr));
    assert_ok(yoke_manager_create(path, &manager));
    free(path);
    start_on(manager, body);
    yoke_manager_set_log(manager, keep, NULL);
    x = ones(ITEMS, false);
    y = ones(ITEMS, false);
}

START_TEST(without_a_helper_a_run_is_safe_and_a_trusted_one_splits)
{
    test_leave_native(); /* it takes two devices */
    setenv("YOKE_ANALYZER", _i ? "/bin/false" : "/no/such/helper", 1);
    start_logging("y[i] += x[19999 - i] * x[i];");
    assert_ok(
        yoke_run(kernel, ITEMS, ARGS(yoke_trusted(yoke_whole(yoke_in(x))), yoke_trusted(yoke_inout(y)))));
    ck_assert(was_split());
    ck_assert_ptr_null(strstr(logged, "helper"));
    assert_ok(yoke_kernel_reset_stats(kernel));
    assert_ok(yoke_run(kernel, ITEMS, ARGS(yoke_in(x), yoke_out(y))));
    assert_all(y, 0, ITEMS, 3);
    ck_assert(!was_split());
    ck_assert_ptr_nonnull(strstr(logged, "one device, and whole buffers: the helper"));
}

/* The helper puts off its answer when the kernel is created, and then ends only once the queued call has
 * returned. */
START_TEST(a_queued_run_does_not_wait_for_the_helper)
{
    test_leave_native(); /* unlike devices would each ask the helper, and the gate opens once */
    char *gate = test_path("helper.gate");
    char *helper = test_file("helper", "#!/bin/sh\ntest -p \"$0.gate\" || exec echo '{\"unknown\": \"\"}'\n"
                                       "read -r line <\"$0.gate\"\n");
    ck_assert_int_eq(chmod(helper, S_IRWXU), 0);
    setenv("YOKE_ANALYZER", helper, 1);
    manager = test_manager(TWO_SEPARATE, NULL);
    test_split_evenly(manager);
    kernel = make_kernel(
        manager,
        "kernel void k(global float *x, global float *y) { y[get_global_id(0)] += x[get_global_id(0)]; }",
        "k");
    x = ones(ITEMS, false);
    y = ones(ITEMS, false);
    assert_ok(yoke_run(kernel, ITEMS, ARGS(yoke_trusted(yoke_in(x)), yoke_trusted(yoke_inout(y)))));
    ck_assert_int_eq(mkfifo(gate, S_IRWXU), 0);
    assert_ok(yoke_run_async(kernel, ITEMS, ARGS(yoke_buffer_arg(x), yoke_buffer_arg(y))));
    FILE *opened = fopen(gate, "w");
    ck_assert_ptr_nonnull(opened);
    fclose(opened);
    assert_all(y, 0, ITEMS, 3);
    free(gate);
    free(helper);
}

START_TEST(the_log_and_the_call_say_why_a_run_stays_on_one_device)
{
    static const char *const lines[] = {"argument 0 (x)\n", "  is trusted", "argument 1 (y)\n",
                                        "the run needs one device: ", ":3: work-groups may meet"};
    start_logging("((volatile global float *)y)[i * (int)x[i]] = 2;");
    yoke_arg args[] = {yoke_trusted(yoke_in(x)), yoke_buffer_arg(y)};
    assert_ok(yoke_run(kernel, ITEMS, args, 2));
    assert_ok(yoke_run(kernel, ITEMS, args, 2));
    char printed[2000] = "";
    FILE *stream = fmemopen(printed, sizeof printed, "w");
    assert_ok(yoke_kernel_print_accesses(kernel, &(yoke_range){.size = {ITEMS}}, args, 2, stream));
    fclose(stream);
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        ck_assert_msg(strstr(printed, lines[i]) && strstr(logged, lines[i]), "%s%s", printed, logged);
    ck_assert_ptr_null(strstr(strstr(logged, lines[3]) + 1, lines[3]));
}

/* The items of the dimension that is cut are what the counters count. */
START_TEST(yoke_picks_the_dimension_unless_it_is_fixed_or_rows_are_declared)
{
    start(NULL, "y[get_global_id(1) * 100 + i] = 2 * x[get_global_id(1) * 100 + i];");
    x = ones(ITEMS, false);
    y = ones(ITEMS, false);
    yoke_range range = {.dimensions = 2, .split = _i == 1 ? YOKE_SPLIT_DIMENSION_0 : 0, .size = {100, 200}};
    assert_ok(
        yoke_run_range(kernel, &range, ARGS((_i == 2 ? yoke_in : yoke_buffer_arg)(x), yoke_buffer_arg(y))));
    assert_all(y, 0, ITEMS, 2);
    ck_assert(was_split());
    ck_assert_uint_eq(kernel_stats(kernel, 0).items + kernel_stats(kernel, 1).items, _i ? 100 : 200);
}

START_TEST(an_array_that_is_less_aligned_than_a_cast_needs_is_copied)
{
    static _Alignas(128) float array[1 + 16 * 100];
    manager = test_manager(ONE_CPU, NULL);
    kernel = make_kernel(
        manager, "kernel void k(global float *x) { ((global float16 *)x)[get_global_id(0)] += 2; }", "k");
    assert_ok(yoke_stretched_wrap(manager, COUNT_OF(array) - 1, sizeof(float), array + 1, &x));
    assert_ok(yoke_run(kernel, 100, ARGS(yoke_buffer_arg(x))));
    for (size_t i = 0; i < COUNT_OF(array); i++)
        ck_assert_float_eq(array[i], i ? 2 : 0);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("mistakes");
    TCase *declared = test_case_on(suite, "declared", TWO_SEPARATE);
    tcase_add_checked_fixture(declared, NULL, stop);
    tcase_add_loop_test(declared, a_declaration_never_changes_the_result, 0,
                        test_count(5, COUNT_OF(mistakes)));
    tcase_add_test(declared, a_value_of_another_type_is_refused_or_taken_bit_for_bit);
    TCase *derived = test_case_on(suite, "derived", TWO_SEPARATE);
    tcase_add_checked_fixture(derived, NULL, stop);
    tcase_add_test(derived, a_histogram_merges_undeclared);
    tcase_add_test(derived, what_does_not_fit_names_the_line_and_runs_when_trusted);
    tcase_add_test(derived, a_queued_run_does_not_wait_for_the_helper);
    tcase_add_loop_test(derived, yoke_picks_the_dimension_unless_it_is_fixed_or_rows_are_declared, 0, 3);
    TCase *others = test_case(suite, "others");
    tcase_add_checked_fixture(others, NULL, stop);
    tcase_add_loop_test(others, without_a_helper_a_run_is_safe_and_a_trusted_one_splits, 0, test_count(0, 2));
    tcase_add_test(others, the_log_and_the_call_say_why_a_run_stays_on_one_device);
    tcase_add_test(others, an_array_that_is_less_aligned_than_a_cast_needs_is_copied);
    return suite;
}
