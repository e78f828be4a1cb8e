#include "run/model.h"

#include <string.h>

enum {
    GROUP = 8,
    BINS = 16,
    MOST_ROWS = 6007,
    STEPS = 120
};
enum {
    A,
    B,
    WRAPPED,
    CLONED,
    DATA_BUFFERS
};

enum {
    SCALE,
    BUMP,
    BLUR,
    COUNT,
    MIRROR,
    FOLD,
    TRIPLE,
    SCATTER,
    KERNELS
};
/* A source for each, since PoCL compiles all kernels of a source for every binary that is cached. */
static const char *const sources[KERNELS] = {
    [SCALE] = "kernel void scale(global const uint *in, global uint *out, uint k)\n"
              "{ size_t i = get_global_id(0); out[i] = in[i] * 3 + k + (uint)i; }\n",
    [BUMP] = "kernel void bump(global uint *io, global const uint *table, uint rows)\n"
             "{ size_t i = get_global_id(0); if (i % 3) io[i] += table[(i * 7) % rows]; }\n",
    [BLUR] = "kernel void blur(global const uint *in, global uint *out, uint rows)\n"
             "{ size_t i = get_global_id(0); out[i] = in[i] + (i >= 2 ? in[i - 2] : 1) - (i + 2 < rows ? "
             "in[i + 2] : "
             "2); }\n",
    [COUNT] = "kernel void count(global const uint *in, global uint *bins, uint op)\n"
              "{ uint x = in[get_global_id(0)]; global uint *bin = bins + x % 16;\n"
              "  if (op == 0) atomic_add(bin, x); else if (op == 1) atomic_min(bin, x); else atomic_max(bin, "
              "x); }\n",
    [MIRROR] = "kernel void mirror(global const uint *in, global uint *out, local uint *tile)\n"
               "{ size_t l = get_local_id(0); tile[l] = in[get_global_id(0)]; barrier(CLK_LOCAL_MEM_FENCE);\n"
               "  out[get_global_id(0)] = tile[7 - l] + get_group_id(0) * 5 + get_num_groups(0) + "
               "get_global_offset(0); "
               "}\n",
    [FOLD] =
        "kernel void fold(global const uint *in, global uint *out, uint k)\n"
        "{ local uint tile[8]; tile[get_local_id(0)] = in[get_global_id(0)]; barrier(CLK_LOCAL_MEM_FENCE);\n"
        "  if (get_local_id(0) == 0) out[get_global_id(0) / 8] = tile[0] + tile[7] + k; }\n",
    [TRIPLE] = "kernel void triple(global const uint *in, global uint *out, uint rows)\n"
               "{ size_t i = get_global_id(0); for (size_t r = 3 * i; r < 3 * i + 3 && r < rows; r++) out[r] "
               "= in[i] + "
               "r; }\n",
    [SCATTER] = "kernel void scatter(global const uint *in, global uint *out, uint rows)\n"
                "{ size_t i = get_global_id(0); out[rows - 1 - i] = in[i]; }\n"};
static const char *const names[KERNELS] = {"scale",  "bump", "blur",   "count",
                                           "mirror", "fold", "triple", "scatter"};

typedef struct world {
    uint64_t seed;
    yoke_manager *manager;
    yoke_kernel *kernels[KERNELS];
    uint32_t rows;
    yoke_buffer *buffers[DATA_BUFFERS], *bins;
    uint32_t model[DATA_BUFFERS][MOST_ROWS], bins_model[BINS];
    uint32_t array[MOST_ROWS];
} world;

/* A run's input, output and items. */
typedef struct scene {
    size_t in, out;
    size_t first, count;
} scene;

static bool one_whole_buffer; /* is all that a device can hold */

/* Often all, and often none, one or very few. */
static void pick_range(world *w, size_t limit, size_t *first, size_t *count)
{
    size_t kind = test_below(&w->seed, 4);
    *first = kind < 2 ? 0 : test_below(&w->seed, limit + 1);
    size_t room = limit - *first;
    *count = kind < 2 ? room : test_below(&w->seed, (kind == 2 && room > 3 ? 3 : room) + 1);
}

static void launch(world *w, int kernel, scene s, size_t group, yoke_arg in, yoke_arg out, yoke_arg third)
{
    yoke_range range = {.size = {s.count}, .group = {group}, .first = s.first};
    yoke_arg args[] = {in, out, third};
    for (size_t i = 0; i < COUNT_OF(args); i++)
        args[i] = test_below(&w->seed, 2) ? yoke_trusted(args[i]) : args[i];
    assert_ok((test_below(&w->seed, 2) ? yoke_run_range : yoke_run_range_async)(w->kernels[kernel], &range,
                                                                                args, 3));
}

static void run_scale(world *w, scene s)
{
    uint32_t k = (uint32_t)test_below(&w->seed, 100);
    s.out = test_below(&w->seed, 4) ? s.out : s.in; /* one buffer, passed twice */
    launch(w, SCALE, s, 0, yoke_in(w->buffers[s.in]), yoke_out(w->buffers[s.out]), yoke_value(&k, sizeof k));
    for (size_t i = s.first; i < s.first + s.count; i++)
        w->model[s.out][i] = w->model[s.in][i] * 3 + k + (uint32_t)i;
}

static void run_bump(world *w, scene s)
{
    if (one_whole_buffer && s.out == CLONED)
        return;
    launch(w, BUMP, s, 0, yoke_inout(w->buffers[s.out]), yoke_whole(yoke_in(w->buffers[s.in])),
           yoke_value(&w->rows, sizeof w->rows));
    for (size_t i = s.first; i < s.first + s.count; i++)
        w->model[s.out][i] += i % 3 ? w->model[s.in][i * 7 % w->rows] : 0;
}

static void run_blur(world *w, scene s)
{
    const uint32_t *in = w->model[s.in];
    launch(w, BLUR, s, 0, yoke_halo(yoke_in(w->buffers[s.in]), 2), yoke_out(w->buffers[s.out]),
           yoke_value(&w->rows, sizeof w->rows));
    for (size_t i = s.first; i < s.first + s.count; i++)
        w->model[s.out][i] = in[i] + (i >= 2 ? in[i - 2] : 1) - (i + 2 < w->rows ? in[i + 2] : 2);
}

static void run_count(world *w, scene s)
{
    uint32_t op = (uint32_t)test_below(&w->seed, 3);
    launch(w, COUNT, s, 0, yoke_in(w->buffers[s.in]), yoke_merge(w->bins, YOKE_U32, (yoke_op)op),
           yoke_value(&op, sizeof op));
    for (size_t i = s.first; i < s.first + s.count; i++) {
        uint32_t x = w->model[s.in][i];
        uint32_t *bin = &w->bins_model[x % BINS];
        *bin = op == YOKE_SUM ? *bin + x : (op == YOKE_MIN) == (x < *bin) ? x : *bin;
    }
}

static void run_mirror(world *w, scene s)
{
    s.count -= s.count % GROUP;
    launch(w, MIRROR, s, GROUP, yoke_in(w->buffers[s.in]), yoke_out(w->buffers[s.out]),
           yoke_local(GROUP * sizeof(uint32_t)));
    for (size_t i = 0; i < s.count; i++)
        w->model[s.out][s.first + i] = w->model[s.in][s.first + i / GROUP * GROUP + GROUP - 1 - i % GROUP] +
                                       (uint32_t)(i / GROUP * 5 + s.count / GROUP + s.first);
}

static void run_fold(world *w, scene s)
{
    uint32_t k = (uint32_t)test_below(&w->seed, 100);
    s.first -= s.first % GROUP;
    s.count -= s.count % GROUP;
    launch(w, FOLD, s, GROUP, yoke_in(w->buffers[s.in]),
           yoke_items_per_row(yoke_out(w->buffers[s.out]), GROUP), yoke_value(&k, sizeof k));
    for (size_t i = s.first; i < s.first + s.count; i += GROUP)
        w->model[s.out][i / GROUP] = w->model[s.in][i] + w->model[s.in][i + GROUP - 1] + k;
}

static void run_triple(world *w, scene s)
{
    pick_range(w, (w->rows + 2) / 3, &s.first, &s.count);
    launch(w, TRIPLE, s, 0, yoke_in(w->buffers[s.in]), yoke_rows_per_item(yoke_out(w->buffers[s.out]), 3),
           yoke_value(&w->rows, sizeof w->rows));
    for (size_t r = 3 * s.first; r < 3 * (s.first + s.count) && r < w->rows; r++)
        w->model[s.out][r] = w->model[s.in][r / 3] + (uint32_t)r;
}

static void run_scatter(world *w, scene s)
{
    if (one_whole_buffer && s.in == CLONED)
        return;
    launch(w, SCATTER, s, 0, yoke_in(w->buffers[s.in]), yoke_whole(yoke_inout(w->buffers[s.out])),
           yoke_value(&w->rows, sizeof w->rows));
    for (size_t i = s.first; i < s.first + s.count; i++)
        w->model[s.out][w->rows - 1 - i] = w->model[s.in][i];
}

static void write_rows(world *w, scene s)
{
    uint32_t *rows = w->model[s.out] + s.first;
    for (size_t i = 0; i < s.count; i++)
        rows[i] = (uint32_t)test_random(&w->seed);
    void *mapped = NULL;
    if (s.out == WRAPPED && test_below(&w->seed, 2)) {
        assert_ok(yoke_wait(w->manager));
        memcpy(w->array + s.first, rows, s.count * sizeof *rows);
    } else if (test_below(&w->seed, 3)) {
        assert_ok(yoke_buffer_write(w->buffers[s.out], s.first, s.count, rows));
    } else {
        assert_ok(yoke_buffer_map(w->buffers[s.out], s.first, s.count, YOKE_WRITE, &mapped));
        memcpy(mapped, rows, s.count * sizeof *rows);
        assert_ok(yoke_buffer_unmap(w->buffers[s.out]));
    }
}

/* Many short writes and clears, close together or apart. */
static void sprinkle(world *w, scene s)
{
    size_t spread = 2 + test_below(&w->seed, 40);
    for (size_t row = s.first; row + 1 < s.first + s.count; row += 1 + test_below(&w->seed, spread)) {
        uint32_t *rows = w->model[s.out] + row;
        size_t count = 1 + test_below(&w->seed, 2);
        bool clears = test_below(&w->seed, 5) == 0;
        for (size_t i = 0; i < count; i++)
            rows[i] = clears ? 0 : (uint32_t)test_random(&w->seed);
        assert_ok(clears ? yoke_buffer_clear(w->buffers[s.out], row, count)
                         : yoke_buffer_write(w->buffers[s.out], row, count, rows));
    }
}

static void read_rows(world *w, scene s)
{
    static uint32_t got[MOST_ROWS];
    void *rows = got;
    if (test_below(&w->seed, 3))
        assert_ok(yoke_buffer_read(w->buffers[s.in], s.first, s.count, got));
    else
        assert_ok(yoke_buffer_map(w->buffers[s.in], s.first, s.count, YOKE_READ, &rows));
    for (size_t i = 0; i < s.count; i++)
        if (((uint32_t *)rows)[i] != w->model[s.in][s.first + i])
            ck_abort_msg("buffer %zu of %u rows differs at row %zu", s.in, w->rows, s.first + i);
    if (rows != got)
        assert_ok(yoke_buffer_unmap(w->buffers[s.in]));
}

static void rearrange(world *w, scene s)
{
    static yoke_status (*const movers[])(yoke_buffer *, size_t, size_t) = {
        yoke_buffer_prefetch, yoke_buffer_prefetch_async, yoke_buffer_fetch, yoke_buffer_fetch_async};
    size_t kind = test_below(&w->seed, 4);
    if (kind == 0) {
        assert_ok(yoke_buffer_clear(w->buffers[s.out], s.first, s.count));
        memset(w->model[s.out] + s.first, 0, s.count * sizeof(uint32_t));
    } else if (kind == 1) {
        size_t to_row = test_below(&w->seed, w->rows - s.count + 1);
        s.in = test_below(&w->seed, 3) ? s.in : s.out;
        assert_ok(yoke_buffer_copy(w->buffers[s.out], to_row, w->buffers[s.in], s.first, s.count));
        memmove(w->model[s.out] + to_row, w->model[s.in] + s.first, s.count * sizeof(uint32_t));
    } else if (kind == 2 && s.out != WRAPPED) {
        assert_ok(yoke_buffer_resize(w->buffers[s.out], s.first + s.count));
        assert_ok(yoke_buffer_resize(w->buffers[s.out], w->rows));
        memset(w->model[s.out] + s.first + s.count, 0, (w->rows - s.first - s.count) * sizeof(uint32_t));
    } else {
        assert_ok(movers[test_below(&w->seed, COUNT_OF(movers))](w->buffers[s.in], s.first, s.count));
    }
}

/* Weights are often zero, also in the middle; all zero stands for the balancer. */
static void change_split(world *w, scene s)
{
    (void)s;
    size_t devices = yoke_manager_device_count(w->manager);
    double weights[64];
    double total = 0;
    for (size_t i = 0; i < devices; i++)
        total += weights[i] = (double)test_below(&w->seed, 4);
    assert_ok(
        yoke_manager_set_split(w->manager, total > 0 && test_below(&w->seed, 4) ? weights : NULL, devices));
}

static void compare_all(world *w)
{
    assert_ok(yoke_wait(w->manager));
    ck_assert_mem_eq(w->array, w->model[WRAPPED], w->rows * sizeof(uint32_t));
    for (size_t i = 0; i < DATA_BUFFERS; i++)
        read_rows(w, (scene){.in = i, .count = w->rows});
    uint32_t bins[BINS];
    assert_ok(yoke_buffer_read(w->bins, 0, BINS, bins));
    ck_assert_mem_eq(bins, w->bins_model, sizeof bins);
}

static void play(world *w, uint32_t rows)
{
    static void (*const steps[])(world *, scene) = {
        run_scale,  run_scale, run_bump,   run_blur,    run_blur,     run_count,
        run_mirror, run_fold,  run_triple, run_scatter, write_rows,   write_rows,
        sprinkle,   sprinkle,  read_rows,  rearrange,   change_split, change_split};
    w->rows = rows;
    memset(w->model, 0, sizeof w->model);
    memset(w->bins_model, 0, sizeof w->bins_model);
    memset(w->array, 0, sizeof w->array);
    assert_ok(yoke_stretched_create(w->manager, rows, sizeof(uint32_t), &w->buffers[A]));
    assert_ok(yoke_stretched_create(w->manager, rows, sizeof(uint32_t), &w->buffers[B]));
    assert_ok(yoke_stretched_wrap(w->manager, rows, sizeof(uint32_t), w->array, &w->buffers[WRAPPED]));
    assert_ok(yoke_cloned_create(w->manager, rows, sizeof(uint32_t), &w->buffers[CLONED]));
    assert_ok(yoke_cloned_create(w->manager, BINS, sizeof(uint32_t), &w->bins));
    for (int step = 1; step <= STEPS; step++) {
        scene s = {.in = test_below(&w->seed, DATA_BUFFERS)};
        s.out = (s.in + 1 + test_below(&w->seed, DATA_BUFFERS - 1)) % DATA_BUFFERS;
        pick_range(w, rows, &s.first, &s.count);
        steps[test_below(&w->seed, COUNT_OF(steps))](w, s);
        if (step % 12 == 0)
            compare_all(w);
    }
    for (size_t i = 0; i < DATA_BUFFERS; i++)
        yoke_buffer_destroy(w->buffers[i]);
    yoke_buffer_destroy(w->bins);
}

void play_against_model(yoke_manager *manager, uint64_t seed, bool holds_one_buffer)
{
    static const uint32_t sizes[] = {0, 1, 2, 61, 1024, MOST_ROWS, 4999};
    static world w;
    one_whole_buffer = holds_one_buffer;
    w.seed = seed;
    w.manager = manager;
    for (int i = 0; i < KERNELS; i++)
        assert_ok(yoke_kernel_create(w.manager, sources[i], names[i], NULL, &w.kernels[i]));
    for (size_t i = 0; i < COUNT_OF(sizes) * test_rounds(); i++)
        play(&w, sizes[i % COUNT_OF(sizes)]);
    for (int i = 0; i < KERNELS; i++)
        yoke_kernel_destroy(w.kernels[i]);
}
