/* Whole loops as programs write them, with their writes, reads and wrapped arrays: all devices together,
 * beside each alone. All that a second process inherits is the cache folder, so a new manager stands in for
 * one. */
#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench.h"

enum {
    STEPS = 60,
    LAST_STEPS = 15,
    TABLE = 4096,
    PAGE = 4096,
    CHECKED_ROUNDS = 1 << 24
};

/* A device alone that takes so many times as long as all together is measured no further. */
static const double HOPELESS = 8;

static const char source[] =
    "#define KERNEL(name) kernel void name(global const uint *x, global uint *y, uint rounds)\n"
    "#define I get_global_id(0)\n"
    "KERNEL(axpy) { y[I] += 3 * x[I]; }\n"
    "KERNEL(churn) { uint v = x[I]; for (uint r = 0; r < rounds; r++) v = (v ^ v >> 15) * 747796405 + r; "
    "y[I] += v; }\n"
    "KERNEL(chase) { uint at = I; for (uint r = 0; r < rounds; r++) at = x[at]; y[I] += at; }\n";

typedef enum kernel_kind {
    AXPY,
    CHURN,
    CHASE,
    KERNEL_KINDS
} kernel_kind;

typedef enum placement {
    WRAPPED,   /* x and y are the program's arrays */
    REWRITTEN, /* each step writes x and reads y */
    RESIDENT   /* each step reads one row of y */
} placement;

typedef struct loop {
    const char *name, *what;
    placement place;
    size_t items;
    uint32_t rounds;
    bool runs[KERNEL_KINDS];
} loop;

static const loop loops[] = {
    {"axpy", "axpy on wrapped arrays", WRAPPED, 1 << 26, 0, {[AXPY] = true}},
    {"chase", "chasing 200,000 pointers", RESIDENT, 64, 200000, {[CHASE] = true}},
    {"short", "axpy on short wrapped arrays", WRAPPED, 1 << 16, 0, {[AXPY] = true}},
    {"heavy", "compute-bound on wrapped arrays", WRAPPED, 1 << 22, 200, {[CHURN] = true}},
    {"rewrite", "write, axpy, read", REWRITTEN, 1 << 24, 0, {[AXPY] = true}},
    {"chain", "axpy, then compute-bound, resident", RESIDENT, 1 << 22, 200, {[AXPY] = true, [CHURN] = true}},
};

typedef struct program {
    const loop *it;
    size_t items, inputs;
    uint32_t *x, *y;
    yoke_manager *manager;
    yoke_kernel *kernels[KERNEL_KINDS];
    yoke_buffer *in, *out;
} program;

typedef struct timing {
    double settled, total; /* the median of the last steps; all steps */
    double share;          /* device 0's part of the items in those last steps */
} timing;

static uint32_t *page_aligned(size_t count)
{
    uint32_t *array = aligned_alloc(PAGE, yoke_divide_up(count * sizeof *array, PAGE) * PAGE);
    if (!array)
        bench_must(yoke_set_error(YOKE_ERROR_MEMORY, "out of memory for %zu values", count));
    return array;
}

static void open_program(program *p)
{
    static const char *const names[KERNEL_KINDS] = {"axpy", "churn", "chase"};
    memset(p->y, 0, p->items * sizeof *p->y);
    for (kernel_kind kind = 0; kind < KERNEL_KINDS; kind++)
        if (p->it->runs[kind])
            bench_must(yoke_kernel_create(p->manager, source, names[kind], NULL, &p->kernels[kind]));
    if (p->it->place == WRAPPED) {
        bench_must(yoke_stretched_wrap(p->manager, p->inputs, sizeof *p->x, p->x, &p->in));
        bench_must(yoke_stretched_wrap(p->manager, p->items, sizeof *p->y, p->y, &p->out));
        return;
    }
    if (p->it->runs[CHASE])
        bench_must(yoke_cloned_create(p->manager, p->inputs, sizeof *p->x, &p->in));
    else
        bench_must(yoke_stretched_create(p->manager, p->inputs, sizeof *p->x, &p->in));
    bench_must(yoke_stretched_create(p->manager, p->items, sizeof *p->y, &p->out));
    bench_must(yoke_buffer_write(p->in, 0, p->inputs, p->x));
}

static void close_program(program *p)
{
    yoke_buffer_destroy(p->in);
    yoke_buffer_destroy(p->out);
    for (kernel_kind kind = 0; kind < KERNEL_KINDS; kind++)
        yoke_kernel_destroy(p->kernels[kind]);
}

static void step(void *context)
{
    program *p = context;
    yoke_arg args[] = {yoke_in(p->in), yoke_inout(p->out), yoke_value(&p->it->rounds, sizeof p->it->rounds)};
    if (p->it->place == REWRITTEN)
        bench_must(yoke_buffer_write(p->in, 0, p->inputs, p->x));
    for (kernel_kind kind = 0; kind < KERNEL_KINDS; kind++)
        if (p->kernels[kind])
            bench_must(yoke_run(p->kernels[kind], p->items, args, 3));
    if (p->it->place != WRAPPED)
        bench_must(yoke_buffer_read(p->out, 0, p->it->place == REWRITTEN ? p->items : 1, p->y));
}

/* What a step adds to an item, by the host. */
static uint32_t increment(const program *p, size_t item)
{
    uint32_t value = p->it->runs[CHASE] ? (uint32_t)item : p->x[item];
    for (uint32_t round = 0; round < p->it->rounds; round++)
        value = p->it->runs[CHASE] ? p->x[value] : (value ^ value >> 15) * 747796405 + round;
    return (p->it->rounds ? value : 0) + (p->it->runs[AXPY] ? 3 * p->x[item] : 0);
}

/* Costly items are sampled. */
static void verify(const program *p, size_t steps)
{
    if (p->it->place == RESIDENT)
        bench_must(yoke_buffer_read(p->out, 0, p->items, p->y));
    size_t stride = p->items * p->it->rounds / CHECKED_ROUNDS | 1;
    bool right = true;
    for (size_t item = 0; item < p->items; item += stride)
        right &= p->y[item] == (uint32_t)steps * increment(p, item);
    bench_verify(right, p->it->what);
}

/* Of the step's last kernel. */
static double items_on_first_device(const program *p)
{
    yoke_kernel_stats stats = {0};
    for (kernel_kind kind = 0; kind < KERNEL_KINDS; kind++)
        if (p->kernels[kind])
            bench_must(yoke_kernel_get_stats(p->kernels[kind], 0, &stats));
    return (double)stats.items;
}

/* Runs on device `only`, or with SIZE_MAX on all. It gives up after three steps in a row of over `limit`. */
static timing run_program(program *p, size_t only, double limit)
{
    if (only != SIZE_MAX)
        bench_use_only(p->manager, only);
    open_program(p);
    double seconds[STEPS];
    double total = 0;
    double items_before = 0;
    size_t steps = 0;
    for (size_t slow = 0; steps < STEPS && slow < 3; steps++) {
        if (steps == STEPS - LAST_STEPS)
            items_before = items_on_first_device(p);
        seconds[steps] = bench_once(&(bench_step){NULL, step, p});
        total += seconds[steps];
        slow = steps > 1 && seconds[steps] > limit ? slow + 1 : 0;
    }
    double share = (items_on_first_device(p) - items_before) / (double)(LAST_STEPS * p->items);
    verify(p, steps);
    close_program(p);
    size_t last = steps == STEPS ? LAST_STEPS : 3;
    return (timing){bench_median_of(seconds + steps - last, last), total, share};
}

static void compare(program *p)
{
    timing together[2];
    for (size_t start = 0; start < 2; start++) {
        yoke_manager_destroy(p->manager);
        p->manager = bench_manager();
        together[start] = run_program(p, SIZE_MAX, INFINITY);
    }
    double best = INFINITY;
    for (size_t i = 0; i < yoke_manager_device_count(p->manager); i++) {
        timing alone = run_program(p, i, HOPELESS * together[1].settled);
        best = fmin(best, alone.settled);
        bench_report(alone.settled * 1e3, "ms", "%s, %zu items: device %zu alone", p->it->what, p->items, i);
    }
    for (size_t start = 0; start < 2; start++)
        bench_report(together[start].settled / best, "x",
                     "%s, %s start: time over the best device's (%.4g ms, %.0f %% on device 0; %.3g s for "
                     "all %d steps)",
                     p->it->what, start ? "second" : "first", together[start].settled * 1e3,
                     100 * together[start].share, together[start].total, STEPS);
    yoke_manager_destroy(p->manager);
}

static void measure(const loop *it)
{
    program p = {.it = it, .items = bench_small() ? yoke_divide_up(it->items, 1024) : it->items};
    p.inputs = it->runs[CHASE] ? TABLE : p.items;
    p.x = page_aligned(p.inputs);
    p.y = page_aligned(p.items);
    for (size_t i = 0; i < p.inputs; i++) /* in the table, this is one cycle through all entries */
        p.x[i] = (uint32_t)(i * 1664525 + 1013904223) % (uint32_t)p.inputs;
    compare(&p);
    free(p.x);
    free(p.y);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    (void)place;
    return remove(path);
}

/* Each loop gets an empty cache folder, so that its first start knows nothing. */
static void measure_afresh(const loop *it)
{
    char folder[] = P_tmpdir "/yoke-bench-XXXXXX";
    if (!mkdtemp(folder))
        bench_must(yoke_set_error(YOKE_ERROR_FILE, "cannot make a folder in " P_tmpdir));
    setenv("YOKE_CACHE_DIR", folder, 1);
    measure(it);
    setenv("YOKE_CACHE_DIR", "off", 1);
    nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void bench_loops(void)
{
    for (size_t i = 0; i < sizeof loops / sizeof *loops; i++)
        if (bench_wanted(loops[i].name))
            measure_afresh(&loops[i]);
}
