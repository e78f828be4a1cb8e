#include "run/shapes.h"

#include <stdlib.h>
#include <string.h>

#include <yoke/opencl.h>

enum {
    WORDS = 60000,
    BUFFERS = 3, /* the last wraps an array */
    MOST_SHIFT = 3000,
    GROUP = 8,
    STEPS = 250
};

/* One kernel has all shapes, so that it is built once. `n` words are in use, in rows of `w`. */
static const char source[] =
    "kernel void k(global uint *to, global const uint *from, int shape, int n, int w, int a, int b) {\n"
    "  int i = get_global_id(0), y = get_global_id(1), h = n / w, s = w % 5 + 2;\n"
    "  if (shape == 0 && i < n) to[i + a] = from[i + b] * 3 + i;\n"
    "  if (shape == 1 && i < n) to[n - 1 - i + a] = from[i + b] + 1;\n"
    "  if (shape == 2 && i < n) to[i + a] ^= from[n - 1 - i + b];\n"
    "  if (shape == 3 && i < n / s) to[i * s + a] = from[i * s + b] + 5;\n"
    "  if (shape == 4 && i < n && from[i] & 1) to[i + a] = i;\n"
    "  if (shape == 5 && i < n) to[i] = from[max(i - w, 0)] + from[min(i + w, n - 1)];\n"
    "  if (shape == 6 && i < n) { if (i < a) to[i] = from[i]; else to[i] = from ? 7 : 9; }\n"
    "  if (shape == 7 && i < n) ((global uchar *)to)[i + a] = from[i / 4] + i;\n"
    "  if (shape == 8 && i < n && get_local_id(0) == 0) to[get_group_id(0) + a] = from[i] + from[i + 7];\n"
    "  if (shape == 9) to[y * w + i] = from[max(y - 1, 0) * w + i] - from[y * w + min(i + 1, w - 1)];\n"
    "  if (shape == 10) to[i * h + y + a] = from[y * w + i] + 2;\n"
    "  if (shape == 11) for (int k = i; k < n; k += get_global_size(0)) to[k + a] += from[k];\n"
    "  if (shape == 12) for (int r = 0; r < h; r++) to[r * w + i + a] = from[r * w + i] + r;\n"
    "  if (shape == 13 && i < n) to[i] = from[i] - from[n - 1 - i] + from[0];\n"
    "  if (shape == 14 && i < n / 2) { to[i] = from[i]; to[n / 2 + i + a] += i; }\n"
    "  if (shape == 15 && i < n) to[i] = from[from[i] % (uint)n];\n"
    "  if (shape == 16 && i < n) atomic_add(&to[from[i] % 64 + a], i);\n"
    "  if (shape == 17 && i < n) to[(ulong)i * 60013 % n] = from[i];\n"
    "}";

enum {
    PER_GROUP = 8,
    GRID = 9,
    TRANSPOSED = 10, /* the first whose items reach across a buffer */
    GRID_STRIDE = 11,
    COLUMNS = 12,
    HISTOGRAM = 16, /* the first that needs room for partial results */
    SHAPES = 18
};

typedef struct game {
    yoke_manager *manager;
    uint64_t seed;
    bool is_tight;
    yoke_kernel *kernel;
    yoke_buffer *buffers[BUFFERS];
    cl_context context;
    cl_command_queue queue;
    cl_kernel reference;
    cl_mem mirrors[BUFFERS];
    uint32_t wrapped[WORDS], got[WORDS], expected[WORDS];
} game;

typedef struct move {
    size_t to, from;
    int values[5]; /* shape, n, w, a, b */
    yoke_range range;
} move;

static void open_reference(game *self)
{
    cl_device_id id = yoke_device_id(yoke_manager_device(self->manager, 0));
    self->context = clCreateContext(NULL, 1, &id, NULL, NULL, NULL);
    self->queue = clCreateCommandQueue(self->context, id, 0, NULL);
    cl_program program = clCreateProgramWithSource(self->context, 1, (const char *[]){source}, NULL, NULL);
    ck_assert_int_eq(clBuildProgram(program, 1, &id, "-w", NULL, NULL), CL_SUCCESS);
    self->reference = clCreateKernel(program, "k", NULL);
    clReleaseProgram(program);
    for (size_t i = 0; i < BUFFERS; i++)
        self->mirrors[i] = clCreateBuffer(self->context, CL_MEM_READ_WRITE, sizeof self->got, NULL, NULL);
}

static void overwrite(game *self, size_t buffer, size_t first, size_t count, bool clears)
{
    for (size_t i = 0; i < count; i++)
        self->got[i] = clears ? 0 : (uint32_t)test_random(&self->seed);
    if (clears)
        assert_ok(yoke_buffer_clear(self->buffers[buffer], first, count));
    else
        assert_ok(yoke_buffer_write(self->buffers[buffer], first, count, self->got));
    ck_assert_int_eq(clEnqueueWriteBuffer(self->queue, self->mirrors[buffer], CL_TRUE,
                                          first * sizeof(uint32_t), count * sizeof(uint32_t), self->got, 0,
                                          NULL, NULL),
                     CL_SUCCESS);
}

static void compare(game *self, size_t buffer, int shape)
{
    assert_ok(yoke_buffer_read(self->buffers[buffer], 0, WORDS, self->got));
    ck_assert_int_eq(clEnqueueReadBuffer(self->queue, self->mirrors[buffer], CL_TRUE, 0,
                                         sizeof self->expected, self->expected, 0, NULL, NULL),
                     CL_SUCCESS);
    for (size_t i = 0; i < WORDS; i++)
        if (self->got[i] != self->expected[i])
            ck_abort_msg("after shape %d, word %zu of buffer %zu is %u, not %u", shape, i, buffer,
                         self->got[i], self->expected[i]);
}

static move draw_move(game *self, int shape)
{
    size_t n = 4000 + test_below(&self->seed, WORDS - MOST_SHIFT - GROUP - 4000);
    size_t w = 64 + test_below(&self->seed, 400);
    move it = {.to = test_below(&self->seed, BUFFERS),
               .values = {shape, (int)n, (int)w, (int)test_below(&self->seed, MOST_SHIFT),
                          (int)test_below(&self->seed, MOST_SHIFT)},
               .range.size = {(n + test_below(&self->seed, 300)) / GROUP * GROUP}};
    it.from = (it.to + 1 + test_below(&self->seed, BUFFERS - 1)) % BUFFERS;
    if (shape == GRID || shape == TRANSPOSED)
        it.range = (yoke_range){.dimensions = 2, .size = {w, n / w}};
    else if (shape == GRID_STRIDE || shape == COLUMNS)
        it.range.size[0] = w;
    else if (shape == PER_GROUP || test_below(&self->seed, 3) == 0)
        it.range.group[0] = GROUP;
    else if (test_below(&self->seed, 3) == 0)
        it.range.first = test_below(&self->seed, 500);
    return it;
}

static void run_reference(const game *self, const move *it)
{
    clSetKernelArg(self->reference, 0, sizeof(cl_mem), &self->mirrors[it->to]);
    clSetKernelArg(self->reference, 1, sizeof(cl_mem), &self->mirrors[it->from]);
    for (cl_uint i = 0; i < COUNT_OF(it->values); i++)
        clSetKernelArg(self->reference, 2 + i, sizeof(int), &it->values[i]);
    ck_assert_int_eq(clEnqueueNDRangeKernel(self->queue, self->reference, it->range.dimensions ? 2 : 1,
                                            (size_t[]){it->range.first, 0}, it->range.size,
                                            it->range.group[0] ? it->range.group : NULL, 0, NULL, NULL),
                     CL_SUCCESS);
}

/* False if it was refused. */
static bool run(game *self, const move *it, bool queued)
{
    yoke_arg args[2 + COUNT_OF(it->values)] = {yoke_buffer_arg(self->buffers[it->to]),
                                               yoke_buffer_arg(self->buffers[it->from])};
    for (size_t i = 0; i < COUNT_OF(it->values); i++)
        args[2 + i] = yoke_value(&it->values[i], sizeof(int));
    bool may_fail = self->is_tight && it->values[0] >= TRANSPOSED;
    yoke_status status = (queued && !may_fail ? yoke_run_range_async : yoke_run_range)(
        self->kernel, &it->range, args, COUNT_OF(args));
    if (may_fail && status == YOKE_ERROR_MEMORY)
        return false;
    ck_assert_msg(status == YOKE_OK, "shape %d: %s", it->values[0], yoke_last_error());
    run_reference(self, it);
    return true;
}

static void split_each_shape(game *self)
{
    test_split_evenly(self->manager);
    for (int shape = 0; shape < SHAPES; shape++) {
        move it = draw_move(self, shape);
        assert_ok(yoke_kernel_reset_stats(self->kernel));
        bool splits = run(self, &it, false) && shape < HISTOGRAM;
        splits &= !test_is_native(); /* a GPU's work-groups may be too large to give each a part */
        compare(self, it.to, shape);
        for (size_t i = 0; splits && i < yoke_manager_device_count(self->manager); i++) {
            yoke_kernel_stats stats;
            assert_ok(yoke_kernel_get_stats(self->kernel, i, &stats));
            ck_assert_msg(stats.items > 0, "device %zu has no part in shape %d", i, shape);
        }
    }
}

static void change_split(game *self)
{
    double weights[64] = {0};
    size_t count = yoke_manager_device_count(self->manager);
    for (size_t i = 0; i < count; i++)
        weights[i] = (double)test_below(&self->seed, 5);
    weights[test_below(&self->seed, 2)] += 1;
    assert_ok(yoke_manager_set_split(self->manager, test_below(&self->seed, 4) ? weights : NULL, count));
}

static void take_step(game *self)
{
    move it = draw_move(self, (int)test_below(&self->seed, SHAPES));
    if (test_below(&self->seed, 3) == 0)
        change_split(self);
    if (test_below(&self->seed, 4) == 0)
        overwrite(self, test_below(&self->seed, BUFFERS), test_below(&self->seed, WORDS / 2),
                  1 + test_below(&self->seed, WORDS / 2), test_below(&self->seed, 3) == 0);
    for (size_t left = 1 + test_below(&self->seed, 2); left > 0; left--)
        run(self, &it, test_below(&self->seed, 2));
    if (test_below(&self->seed, 4) == 0)
        compare(self, it.to, it.values[0]);
}

static void close_game(game *self)
{
    for (size_t i = 0; i < BUFFERS; i++) {
        yoke_buffer_destroy(self->buffers[i]);
        clReleaseMemObject(self->mirrors[i]);
    }
    yoke_kernel_destroy(self->kernel);
    clReleaseKernel(self->reference);
    clReleaseCommandQueue(self->queue);
    clReleaseContext(self->context);
    free(self);
}

void play_shapes(yoke_manager *manager, uint64_t seed, bool is_tight)
{
    game *self = calloc(1, sizeof *self);
    self->manager = manager;
    self->seed = seed;
    self->is_tight = is_tight;
    open_reference(self);
    assert_ok(yoke_kernel_create(manager, source, "k", "-w", &self->kernel));
    for (size_t i = 0; i + 1 < BUFFERS; i++)
        assert_ok(yoke_stretched_create(manager, WORDS, sizeof(uint32_t), &self->buffers[i]));
    assert_ok(
        yoke_stretched_wrap(manager, WORDS, sizeof(uint32_t), self->wrapped, &self->buffers[BUFFERS - 1]));
    for (size_t i = 0; i < BUFFERS; i++)
        overwrite(self, i, 0, WORDS, false);
    split_each_shape(self);
    for (size_t step = 0; step < STEPS; step++)
        take_step(self);
    assert_ok(yoke_wait(manager));
    for (size_t i = 0; i < BUFFERS; i++)
        compare(self, i, -1);
    close_game(self);
}
