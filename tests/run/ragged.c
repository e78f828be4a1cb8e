/* Kernels whose indices are loaded: sparse rows and gathers, against the same loops on the host. */
#include <stdlib.h>
#include <string.h>

#include "run/fixture.h"
#include "run/gpus.h"

enum {
    ROWS = 6000,
    MOST_VALUES = 200000,
    BAND = 40
};

#define HOLDS_A_HALF SEPARATE ", \"MEMORY_BUDGET\": 1100000"
#define HOLDS_A_PART SEPARATE ", \"MEMORY_BUDGET\": 400000"

static const char source[] =
    "kernel void multiply(global uint *y, global const int *offsets, global const uint *values,\n"
    "                     global const int *columns, global const uint *x) {\n"
    "    int i = get_global_id(0);\n"
    "    uint sum = 0;\n"
    "    for (int j = offsets[i]; j < offsets[i + 1]; j++) sum += values[j] * x[columns[j]];\n"
    "    y[i] = sum;\n"
    "}\n"
    "kernel void scale(global uint *values, global const int *offsets) {\n"
    "    int i = get_global_id(0);\n"
    "    for (int j = offsets[i]; j < offsets[i + 1]; j++) values[j] = values[j] * 3 + i;\n"
    "}\n"
    "kernel void fill(global uint *values, global const int *offsets, global const uint *counts) {\n"
    "    int i = get_global_id(0), at = offsets[i];\n"
    "    for (uint k = 0; k < 2 * counts[i]; k++) if (k % 2) values[at++] = i + k;\n"
    "}\n"
    "kernel void gather(global uint *to, global const uint *from, global const int *indices) {\n"
    "    to[get_global_id(0)] = from[indices[get_global_id(0)]];\n"
    "}\n"
    "kernel void copy(global int *to, global const int *from) {\n"
    "    to[get_global_id(0)] = from[get_global_id(0)];\n"
    "}\n";

typedef enum form {
    EVEN,
    HUBS_FIRST, /* a few rows have half of the values */
    MOSTLY_EMPTY,
    BANDED,
    FORM_COUNT
} form;

typedef struct row_range {
    size_t first, count;
} row_range;

typedef struct matrix {
    yoke_manager *manager;
    uint64_t seed, up_before;
    yoke_kernel *multiply, *scale;
    yoke_buffer *y, *offsets, *values, *columns, *x;
    uint32_t host_offsets[ROWS + 1], host_x[ROWS];
    uint32_t host_values[MOST_VALUES], host_columns[MOST_VALUES], got[MOST_VALUES];
} matrix;

static uint32_t below(matrix *self, size_t limit)
{
    return (uint32_t)test_below(&self->seed, limit);
}

static uint32_t row_length(matrix *self, form kind, size_t row)
{
    if (kind == HUBS_FIRST)
        return row < 20 ? 4000 + below(self, 1000) : below(self, 32);
    if (kind == MOSTLY_EMPTY)
        return row > ROWS / 2 && below(self, 20) == 0 ? below(self, 2000) : 0;
    return 25 + below(self, 16);
}

static void draw(matrix *self, form kind)
{
    for (size_t row = 0; row < ROWS; row++) {
        uint32_t begin = self->host_offsets[row];
        uint32_t end = begin + row_length(self, kind, row);
        self->host_offsets[row + 1] = end = end < MOST_VALUES ? end : MOST_VALUES;
        size_t near = row < ROWS - BAND ? row : ROWS - BAND;
        for (uint32_t j = begin; j < end; j++) {
            self->host_values[j] = below(self, 1000);
            self->host_columns[j] = kind == BANDED ? (uint32_t)near + below(self, BAND) : below(self, ROWS);
        }
        self->host_x[row] = below(self, 1000);
    }
    assert_ok(yoke_buffer_write(self->values, 0, MOST_VALUES, self->host_values));
    assert_ok(yoke_buffer_write(self->columns, 0, MOST_VALUES, self->host_columns));
    assert_ok(yoke_buffer_write(self->offsets, 0, ROWS + 1, self->host_offsets));
    assert_ok(yoke_buffer_write(self->x, 0, ROWS, self->host_x));
}

static yoke_buffer *words(yoke_manager *manager, size_t count)
{
    yoke_buffer *buffer = NULL;
    assert_ok(yoke_stretched_create(manager, count, sizeof(uint32_t), &buffer));
    return buffer;
}

static matrix *open_matrix(yoke_manager *manager, form kind, bool wraps_offsets)
{
    test_spare_compiles();
    matrix *self = calloc(1, sizeof *self);
    self->manager = manager;
    self->seed = kind + 1;
    self->multiply = make_kernel(manager, source, "multiply");
    self->scale = make_kernel(manager, source, "scale");
    self->y = words(manager, ROWS);
    self->x = words(manager, ROWS);
    self->values = words(manager, MOST_VALUES);
    self->columns = words(manager, MOST_VALUES);
    if (wraps_offsets)
        assert_ok(yoke_stretched_wrap(manager, ROWS + 1, sizeof(int), self->host_offsets, &self->offsets));
    else
        self->offsets = words(manager, ROWS + 1);
    draw(self, kind);
    return self;
}

static void close_matrix(matrix *self)
{
    yoke_buffer *buffers[] = {self->y, self->offsets, self->values, self->columns, self->x};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        yoke_buffer_destroy(buffers[i]);
    yoke_kernel_destroy(self->multiply);
    yoke_kernel_destroy(self->scale);
    yoke_manager_destroy(self->manager);
    free(self);
}

static void multiply(matrix *self, row_range rows, bool queued)
{
    yoke_arg args[] = {yoke_buffer_arg(self->y), yoke_buffer_arg(self->offsets),
                       yoke_buffer_arg(self->values), yoke_buffer_arg(self->columns),
                       yoke_buffer_arg(self->x)};
    yoke_range range = {.size = {rows.count}, .first = rows.first};
    assert_ok((queued ? yoke_run_range_async : yoke_run_range)(self->multiply, &range, args, COUNT_OF(args)));
    assert_ok(yoke_buffer_read(self->y, 0, ROWS, self->got));
    for (size_t row = rows.first; row < rows.first + rows.count; row++) {
        uint32_t sum = 0;
        for (uint32_t j = self->host_offsets[row]; j < self->host_offsets[row + 1]; j++)
            sum += self->host_values[j] * self->host_x[self->host_columns[j]];
        if (self->got[row] != sum)
            ck_abort_msg("row %zu is %u, not %u", row, self->got[row], sum);
    }
}

static void scale(matrix *self, bool queued)
{
    yoke_arg args[] = {yoke_buffer_arg(self->values), yoke_buffer_arg(self->offsets)};
    assert_ok((queued ? yoke_run_async : yoke_run)(self->scale, ROWS, args, COUNT_OF(args)));
    for (uint32_t row = 0; row < ROWS; row++)
        for (uint32_t j = self->host_offsets[row]; j < self->host_offsets[row + 1]; j++)
            self->host_values[j] = self->host_values[j] * 3 + row;
}

static void assert_values(matrix *self)
{
    assert_ok(yoke_buffer_read(self->values, 0, MOST_VALUES, self->got));
    ck_assert(memcmp(self->got, self->host_values, sizeof self->got) == 0);
}

static const row_range ALL = {0, ROWS};

START_TEST(each_device_gets_its_own_values_once)
{
    yoke_manager *manager = test_manager(TWO_SEPARATE, _i ? HOLDS_A_HALF : NULL);
    test_split_evenly(manager); /* before the writes, or they would go whole to a strong device */
    matrix *self = open_matrix(manager, EVEN, false);
    multiply(self, ALL, false);
    size_t sparse = 2 * sizeof(uint32_t) * self->host_offsets[ROWS];
    uint64_t first = bytes_up(self->manager);
    ck_assert_uint_le(first, sparse + 4 * sizeof self->host_x);
    ck_assert_uint_gt(device_stats(self->manager, 1).bytes_uploaded, sparse / 3);
    assert_ok(yoke_buffer_write(self->x, 0, ROWS, self->host_x));
    multiply(self, ALL, false);
    ck_assert_uint_eq(bytes_up(self->manager) - first, 2 * sizeof self->host_x);
    close_matrix(self);
}

START_TEST(a_banded_matrix_needs_only_the_near_part_of_the_vector)
{
    matrix *self = open_matrix(test_manager(TWO_SEPARATE, NULL), BANDED, false);
    test_split_evenly(self->manager);
    multiply(self, ALL, false);
    uint64_t first = bytes_up(self->manager);
    assert_ok(yoke_buffer_write(self->x, 0, ROWS, self->host_x));
    multiply(self, ALL, false);
    ck_assert_uint_le(bytes_up(self->manager) - first, sizeof self->host_x + BAND * sizeof(uint32_t));
    close_matrix(self);
}

START_TEST(rows_that_are_written_in_place_split)
{
    matrix *self = open_matrix(test_manager(TWO_SEPARATE, HOLDS_A_HALF), (form)_i, false);
    test_split_evenly(self->manager);
    scale(self, false);
    scale(self, false);
    ck_assert_uint_gt(kernel_stats(self->scale, 0).items, 0);
    ck_assert_uint_gt(kernel_stats(self->scale, 1).items, 0);
    ck_assert_uint_le(bytes_up(self->manager), sizeof self->host_values + 2 * sizeof self->host_offsets);
    assert_values(self);
    close_matrix(self);
}

static void note_share(const char *message, void *context)
{
    size_t *planned = context;
    const char *text = strstr(message, "): ");
    if (text && strstr(message, "\"multiply\" on 0") && strstr(text, "items planned") && !*planned)
        *planned = strtoul(text + 3, NULL, 10);
}

START_TEST(equal_devices_start_with_equal_values_and_not_equal_rows)
{
    test_leave_native();
    setenv("YOKE_CACHE_DIR", "off", 1); /* no times of earlier processes */
    test_use_machine(TWO_CPUS);
    yoke_manager *manager = NULL;
    char *config = test_file("balance.json", "{\"LOAD_BALANCING_VERBOSE\": true}");
    assert_ok(yoke_manager_create(config, &manager));
    size_t planned = 0;
    yoke_manager_set_log(manager, note_share, &planned);
    matrix *self = open_matrix(manager, HUBS_FIRST, false);
    multiply(self, ALL, false);
    ck_assert_double_eq_tol((double)self->host_offsets[planned] / self->host_offsets[ROWS], 0.55, 0.05);
    close_matrix(self);
    free(config);
}

/* The new offsets come from a run that is still queued. */
static void redraw_on_devices(matrix *self, yoke_kernel *copy, form kind)
{
    yoke_buffer *offsets = self->offsets;
    self->offsets = words(self->manager, ROWS + 1);
    draw(self, kind);
    assert_ok(yoke_run_async(copy, ROWS + 1,
                             (yoke_arg[]){yoke_buffer_arg(offsets), yoke_buffer_arg(self->offsets)}, 2));
    yoke_buffer_destroy(self->offsets);
    self->offsets = offsets;
}

/* Without a call, as the owner of a wrapped array may. */
static void merge_rows(matrix *self)
{
    size_t first = 1 + below(self, ROWS - 300);
    for (size_t row = first; row < first + 200; row++)
        self->host_offsets[row] = self->host_offsets[first];
}

static void change_split(matrix *self)
{
    double weights[MOST_GPUS] = {0};
    size_t count = yoke_manager_device_count(self->manager);
    for (size_t i = 0; i < count; i++)
        weights[i] = below(self, 4) + (i == 0);
    assert_ok(yoke_manager_set_split(self->manager, below(self, 2) ? weights : NULL, count));
}

static void play(yoke_manager *manager, int number)
{
    bool wraps = number % 2;
    matrix *self = open_matrix(manager, (form)(number % FORM_COUNT), wraps);
    yoke_kernel *copy = make_kernel(manager, source, "copy");
    self->seed = test_seed(number);
    for (int step = 0; step < 60; step++) {
        uint32_t choice = below(self, 12);
        size_t first = below(self, ROWS);
        if (choice == 0)
            draw(self, (form)below(self, FORM_COUNT));
        else if (choice == 1 && wraps)
            merge_rows(self);
        else if (choice == 1)
            redraw_on_devices(self, copy, (form)below(self, FORM_COUNT));
        else if (choice < 4)
            change_split(self);
        else if (choice < 6)
            scale(self, below(self, 2));
        multiply(self, choice == 6 ? (row_range){first, 1 + below(self, ROWS - first)} : ALL, below(self, 2));
    }
    assert_values(self);
    yoke_kernel_destroy(copy);
    close_matrix(self);
}

static const char *const budgets[] = {SEPARATE, HOLDS_A_HALF, HOLDS_A_PART, HOLDS_A_PART};

START_TEST(changing_matrices_are_right_on_cpus)
{
    play(_i < 4 ? test_manager(_i == 3 ? ONE_CPU : TWO_SEPARATE, budgets[_i]) : test_manager(TWO_CPUS, NULL),
         _i);
}

START_TEST(changing_matrices_are_right_on_gpus)
{
    driver_quirks quirks = {.max_allocation = _i == 1 ? 150000 : 0};
    play(test_gpus(3, true, quirks, budgets[_i]), 10 + _i);
    assert_driver_clean();
}

/* Row i gets counts[i] values, after a scan on the devices. */
static yoke_status fill(matrix *self, size_t offset_count, size_t extra)
{
    yoke_kernel *kernel = make_kernel(self->manager, source, "fill");
    yoke_buffer *counts = words(self->manager, offset_count);
    yoke_buffer *offsets = words(self->manager, offset_count);
    for (uint32_t row = 0; row < ROWS; row++) {
        self->got[row] = self->host_offsets[row + 1] - self->host_offsets[row];
        for (uint32_t k = 0; k < self->got[row]; k++)
            self->host_values[self->host_offsets[row] + k] = row + 2 * k + 1;
    }
    assert_ok(yoke_buffer_write(counts, 0, ROWS, self->got));
    assert_ok(yoke_exclusive_scan(offsets, counts, YOKE_U32, YOKE_SUM));
    for (size_t row = 0; row + 1 < ROWS; row++)
        self->got[row] += (uint32_t)extra;
    assert_ok(yoke_buffer_write(counts, 0, ROWS, self->got));
    yoke_arg args[] = {yoke_trusted(yoke_rows_by_offsets(yoke_out(self->values), offsets, YOKE_U32)),
                       yoke_buffer_arg(offsets), yoke_buffer_arg(counts)};
    yoke_status status = yoke_run(kernel, ROWS, args, COUNT_OF(args));
    ck_assert(status || kernel_stats(kernel, 1).items > 0);
    yoke_buffer_destroy(offsets);
    yoke_buffer_destroy(counts);
    yoke_kernel_destroy(kernel);
    return status;
}

START_TEST(an_output_is_filled_by_declared_offsets)
{
    matrix *self = open_matrix(test_manager(TWO_SEPARATE, HOLDS_A_PART), _i < 2 ? EVEN : HUBS_FIRST, false);
    test_split_evenly(self->manager);
    assert_ok(fill(self, ROWS + (size_t)_i % 2, 0));
    assert_values(self);
    close_matrix(self);
}

START_TEST(a_check_finds_writes_beyond_the_offsets)
{
    setenv("YOKE_CHECK", "1", 1);
    matrix *self = open_matrix(test_manager(TWO_SEPARATE, NULL), HUBS_FIRST, false);
    test_split_evenly(self->manager);
    assert_ok(fill(self, ROWS, 0));
    assert_fails(fill(self, ROWS, 1), YOKE_ERROR_CHECK, "do not stand for it");
    close_matrix(self);
}

START_TEST(senseless_offsets_are_refused)
{
    matrix *self = open_matrix(test_manager(ONE_CPU, NULL), EVEN, false);
    const struct {
        yoke_arg arg;
        const char *words;
    } cases[] = {
        {yoke_rows_by_offsets(yoke_inout(self->values), NULL, YOKE_U32), "its offsets"},
        {yoke_rows_by_offsets(yoke_inout(self->values), self->offsets, YOKE_F32), "must be integers"},
        {yoke_rows_by_index(yoke_inout(self->values), self->offsets, YOKE_U64), "among the 3000 indices"},
        {yoke_rows_by_index(yoke_whole(yoke_inout(self->values)), self->offsets, YOKE_U32), "whole"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_fails(
            yoke_run(self->scale, ROWS, (yoke_arg[]){cases[i].arg, yoke_buffer_arg(self->offsets)}, 2),
            YOKE_ERROR_ARGUMENT, cases[i].words);
    assert_values(self);
    close_matrix(self);
}

/* Of the values, by the columns, which a run leaves on the devices alone. */
static void gather(matrix *self, yoke_arg from, size_t reach)
{
    yoke_kernel *kernel = make_kernel(self->manager, source, "gather");
    yoke_kernel *copy = make_kernel(self->manager, source, "copy");
    yoke_buffer *to = words(self->manager, MOST_VALUES);
    for (size_t i = 0; i < MOST_VALUES; i++)
        self->host_columns[i] = (uint32_t)(i * (MOST_VALUES - reach) / MOST_VALUES) + below(self, reach);
    assert_ok(yoke_buffer_write(to, 0, MOST_VALUES, self->host_columns));
    assert_ok(
        yoke_run(copy, MOST_VALUES, (yoke_arg[]){yoke_buffer_arg(self->columns), yoke_buffer_arg(to)}, 2));
    self->up_before = bytes_up(self->manager);
    assert_ok(yoke_run(kernel, MOST_VALUES,
                       (yoke_arg[]){yoke_buffer_arg(to), from, yoke_buffer_arg(self->columns)}, 3));
    assert_ok(yoke_buffer_read(to, 0, MOST_VALUES, self->got));
    for (size_t i = 0; i < MOST_VALUES; i++)
        if (self->got[i] != self->host_values[self->host_columns[i]])
            ck_abort_msg("row %zu is wrong", i);
    yoke_buffer_destroy(to);
    yoke_kernel_destroy(copy);
    yoke_kernel_destroy(kernel);
}

START_TEST(a_local_gather_brings_only_the_rows_between_its_bounds)
{
    matrix *self = open_matrix(test_manager(TWO_SEPARATE, _i == 2 ? HOLDS_A_PART : NULL), EVEN, false);
    test_split_evenly(self->manager);
    yoke_arg declared = yoke_trusted(yoke_rows_by_index(yoke_in(self->values), self->columns, YOKE_I32));
    gather(self, _i == 1 ? declared : yoke_buffer_arg(self->values), 1000);
    ck_assert(_i == 2 || bytes_up(self->manager) - self->up_before <=
                             sizeof self->host_values + 2000 * sizeof(uint32_t));
    close_matrix(self);
}

START_TEST(indices_that_cannot_help_stay_on_their_devices)
{
    test_leave_native(); /* it counts on the number of devices */
    matrix *self = open_matrix(test_manager(_i ? TWO_SEPARATE : ONE_CPU, SEPARATE), EVEN, false);
    test_split_evenly(self->manager);
    gather(self, yoke_buffer_arg(self->values), _i ? MOST_VALUES : 1000);
    ck_assert_uint_le(bytes_down(self->manager), sizeof self->got + (_i ? 1000 : 0));
    close_matrix(self);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("run/ragged");
    TCase *rows = test_case_on(suite, "rows", TWO_CPUS);
    tcase_add_loop_test(rows, each_device_gets_its_own_values_once, 0, 2);
    tcase_add_test(rows, a_banded_matrix_needs_only_the_near_part_of_the_vector);
    tcase_add_loop_test(rows, rows_that_are_written_in_place_split, EVEN, HUBS_FIRST + 1);
    tcase_add_test(rows, equal_devices_start_with_equal_values_and_not_equal_rows);
    TCase *changes = test_case(suite, "changes");
    tcase_add_loop_test(changes, changing_matrices_are_right_on_cpus, 0, test_count(2, 6));
    tcase_add_loop_test(changes, changing_matrices_are_right_on_gpus, 0, test_count(0, 4));
    TCase *declared = test_case(suite, "declared");
    tcase_add_loop_test(declared, an_output_is_filled_by_declared_offsets, 0, test_count(0, 4));
    tcase_add_test(declared, a_check_finds_writes_beyond_the_offsets);
    tcase_add_test(declared, senseless_offsets_are_refused);
    TCase *gathers = test_case(suite, "gathers");
    tcase_add_loop_test(gathers, a_local_gather_brings_only_the_rows_between_its_bounds, 0, test_count(2, 3));
    tcase_add_loop_test(gathers, indices_that_cannot_help_stay_on_their_devices, 0, 2);
    return suite;
}
