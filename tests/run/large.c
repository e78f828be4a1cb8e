/* Buffers that are large enough to be partitioned, under the balancer. The dear rows change from run to run,
 * so devices take over each other's items while halos, merges and rows shared by several items are in play.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "balance/policy.h"
#include "run/fixture.h"

/* Only the first WIDTH words of a row are used, which keeps the runs short. */
enum {
    PITCH = 4100,
    WIDTH = 16,
    BAND = 4,
    ROWS = 4100,
    STEPS = 24
};
_Static_assert(sizeof(uint32_t) * ROWS * PITCH >= YK_LEAST_PARTITIONED, "the grids must be partitioned");

static const char source[] =
    "kernel void step(global const uint *in, global uint *out, global uint *marks, global uint *sum,\n"
    "                 uint dear)\n"
    "{ size_t x = get_global_id(0), y = get_global_id(1), at = y * 4100 + x;\n"
    "  for (volatile uint spin = y - dear < 1000 ? 1000 : 0; spin; spin--);\n"
    "  uint word = 3 * in[at] + (y ? in[at - 4100] : 1) + (y < 4099 ? in[at + 4100] : 2) + dear;\n"
    "  out[at] += word; atomic_add(sum, word); atomic_add(marks + y / 4, word); }\n";

static uint32_t grid_models[2][ROWS][WIDTH], marks_model[ROWS / BAND], sum_model;

static void step_on_host(const yoke_range *range, size_t from, uint32_t dear)
{
    uint32_t(*in)[WIDTH] = grid_models[from];
    for (size_t y = range->first; y < range->first + range->size[1]; y++) {
        for (size_t x = 0; x < WIDTH; x++) {
            uint32_t word = 3 * in[y][x] + (y ? in[y - 1][x] : 1) + (y < ROWS - 1 ? in[y + 1][x] : 2) + dear;
            grid_models[1 - from][y][x] += word;
            sum_model += word;
            marks_model[y / BAND] += word;
        }
    }
}

static void assert_holds(yoke_buffer *buffer, size_t row, size_t rows, const void *model, size_t bytes)
{
    static uint32_t got[PITCH];
    if (yoke_buffer_read(buffer, row, rows, got) != YOKE_OK || memcmp(got, model, bytes) != 0)
        ck_abort_msg("row %zu is wrong: %s", row, yoke_last_error());
}

static yoke_range pick_range(uint64_t *seed)
{
    yoke_range range = {.dimensions = 2, .split = 1, .size = {WIDTH, ROWS}, .group = {WIDTH, 2}};
    if (test_random(seed) % 4 == 0) {
        range.first = test_random(seed) % (ROWS / BAND) * BAND;
        range.size[1] = test_random(seed) % (ROWS - range.first) / 2 * 2;
    }
    return range;
}

/* The keys of two unlike devices, of which the second may work in place. */
static const char *const machines[][2] = {
    {SEPARATE, SEPARATE},
    {SEPARATE, ""},
    {SEPARATE ", \"MEMORY_BUDGET\": \"40 MiB\"", ""},
    {SEPARATE ", \"MEMORY_BUDGET\": \"90 MiB\"", SEPARATE ", \"MEMORY_BUDGET\": \"20 MiB\""},
};

static yoke_manager *make_manager(const char *const keys[2])
{
    test_use_machine(TWO_CPUS);
    setenv("POCL_DEVICES", "basic pthread", 1);
    char text[256];
    snprintf(text, sizeof text, "{\"PLATFORMS\": {\"*\": {\"DEVICES\": {\"*\": {%s}, \"pthread*\": {%s}}}}}",
             keys[0], keys[1]);
    char *path = test_file("machine.json", text);
    yoke_manager *manager = NULL;
    assert_ok(yoke_manager_create(path, &manager));
    free(path);
    return manager;
}

START_TEST(a_balanced_stencil_equals_the_model)
{
    uint64_t seed = (uint64_t)_i;
    yoke_manager *manager = make_manager(machines[_i]);
    yoke_kernel *kernel = make_kernel(manager, source, "step");
    yoke_buffer *grids[2] = {NULL, NULL};
    yoke_buffer *marks = NULL;
    yoke_buffer *sum = NULL;
    for (size_t i = 0; i < 2; i++)
        assert_ok(yoke_stretched_create(manager, ROWS, PITCH * sizeof(uint32_t), &grids[i]));
    assert_ok(yoke_stretched_create(manager, ROWS / BAND, sizeof(uint32_t), &marks));
    assert_ok(yoke_cloned_create(manager, 1, sizeof(uint32_t), &sum));
    for (size_t step = 0; step < STEPS; step++) {
        yoke_range range = pick_range(&seed);
        uint32_t dear = (uint32_t)(test_random(&seed) % ROWS);
        yoke_arg args[] = {yoke_halo(yoke_in(grids[step % 2]), 1), yoke_inout(grids[1 - step % 2]),
                           yoke_items_per_row(yoke_inout(marks), BAND), yoke_merge(sum, YOKE_U32, YOKE_SUM),
                           yoke_value(&dear, sizeof dear)};
        assert_ok((step % 3 ? yoke_run_range : yoke_run_range_async)(kernel, &range, args, COUNT_OF(args)));
        step_on_host(&range, step % 2, dear);
    }
    assert_ok(yoke_wait(manager));
    assert_holds(sum, 0, 1, &sum_model, sizeof sum_model);
    assert_holds(marks, 0, ROWS / BAND, marks_model, sizeof marks_model);
    for (size_t i = 0; i < 2; i++) {
        for (size_t row = 0; row < ROWS; row++)
            assert_holds(grids[i], row, 1, grid_models[i][row], sizeof grid_models[i][row]);
        yoke_buffer_destroy(grids[i]);
    }
    yoke_buffer_destroy(marks);
    yoke_buffer_destroy(sum);
    yoke_kernel_destroy(kernel);
    yoke_manager_destroy(manager);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("run/large");
    tcase_add_loop_test(test_case(suite, "model"), a_balanced_stencil_equals_the_model, 0,
                        test_count(1, COUNT_OF(machines)));
    return suite;
}
