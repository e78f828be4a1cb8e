#include "simulator/loop.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    SMALL_ROWS = 1024,
    STEPS_PER_WAIT = 50,
    STEPS_TO_PLACE = 2,
    STEPS_TO_ADAPT = 5
};

static const double EARLY_SECONDS = 0.3;

static const char source[] =
    "#define I get_global_id(0)\n"
    "kernel void first(global const uint *x, global uint *y, ulong cost) { y[I] += x[I]; }\n"
    "kernel void second(global const uint *x, global uint *y, ulong cost) { y[I] -= x[I]; }\n"
    "kernel void tally(global const uint *x, global const uint *c, global uint *y, ulong cost)\n"
    "{ atomic_add(y, x[I] + c[0]); }\n";

typedef struct program {
    sim_loop loop;
    size_t bytes;
    char *arrays; /* x and then y */
    yoke_manager *manager;
    yoke_kernel *kernels[2];
    yoke_buffer *x, *y, *centres;
} program;

static void open_buffers(program *p)
{
    const sim_loop *loop = &p->loop;
    if (loop->placement == SIM_WRAPPED)
        sim_must(yoke_stretched_wrap(p->manager, loop->items, loop->row_size, p->arrays, &p->x));
    else
        sim_must(yoke_stretched_create(p->manager, loop->items, loop->row_size, &p->x));
    if (loop->pattern == SIM_MERGE) {
        sim_must(yoke_cloned_create(p->manager, SMALL_ROWS, sizeof(uint32_t), &p->y));
        sim_must(yoke_cloned_create(p->manager, SMALL_ROWS, sizeof(uint32_t), &p->centres));
    } else if (loop->placement == SIM_WRAPPED) {
        sim_must(yoke_stretched_wrap(p->manager, loop->items, loop->row_size, p->arrays + p->bytes, &p->y));
    } else {
        sim_must(yoke_stretched_create(p->manager, loop->items, loop->row_size, &p->y));
    }
    if (loop->placement == SIM_RESIDENT || loop->placement == SIM_MAPPED)
        sim_must(yoke_buffer_write(p->x, 0, loop->items, p->arrays));
}

static void open_program(program *p)
{
    p->bytes = p->loop.items * p->loop.row_size;
    p->arrays =
        mmap(NULL, 2 * p->bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (p->arrays == MAP_FAILED)
        sim_must(yoke_set_error(YOKE_ERROR_MEMORY, "no addresses for %zu bytes", 2 * p->bytes));
    const char *name = p->loop.pattern == SIM_MERGE ? "tally" : "first";
    sim_must(yoke_kernel_create(p->manager, source, name, NULL, &p->kernels[0]));
    if (p->loop.costs[1].core_seconds > 0)
        sim_must(yoke_kernel_create(p->manager, source, "second", NULL, &p->kernels[1]));
    p->loop.costs[0].items = p->loop.costs[1].items = p->loop.items;
    open_buffers(p);
}

static void close_program(program *p)
{
    yoke_buffer_destroy(p->x);
    yoke_buffer_destroy(p->y);
    yoke_buffer_destroy(p->centres);
    yoke_kernel_destroy(p->kernels[0]);
    yoke_kernel_destroy(p->kernels[1]);
    yoke_manager_destroy(p->manager);
    munmap(p->arrays, 2 * p->bytes);
}

static void run_kernel(program *p, size_t index)
{
    uint64_t cost = (uintptr_t)&p->loop.costs[index];
    yoke_arg args[4] = {yoke_in(p->x), yoke_inout(p->y)};
    size_t count = 2;
    if (p->loop.pattern == SIM_STENCIL) {
        args[0] = yoke_halo(args[0], 1);
        args[1] = yoke_out(p->y);
        yoke_buffer *next = p->y;
        p->y = p->x;
        p->x = next;
    } else if (p->loop.pattern == SIM_MERGE) {
        args[1] = yoke_in(p->centres);
        args[count++] = yoke_merge(p->y, YOKE_U32, YOKE_SUM);
    }
    args[count++] = yoke_value(&cost, sizeof cost);
    yoke_range range = {.dimensions = 1, .size = {p->loop.items}};
    if (p->loop.pattern == SIM_STENCIL)
        range = (yoke_range){
            .dimensions = 2, .split = 1, .size = {p->loop.row_size / sizeof(uint32_t), p->loop.items}};
    for (size_t i = 0; i < count; i++) /* the kernels only stand for what is declared */
        args[i] = yoke_trusted(args[i]);
    sim_must(
        (p->loop.queued ? yoke_run_range_async : yoke_run_range)(p->kernels[index], &range, args, count));
}

static void step(program *p)
{
    static uint32_t small[SMALL_ROWS];
    const sim_loop *loop = &p->loop;
    void *mapped = NULL;
    if (loop->placement == SIM_REWRITTEN)
        sim_must(yoke_buffer_write(p->x, 0, loop->items, p->arrays));
    if (loop->placement == SIM_MAPPED) {
        sim_must(yoke_buffer_map(p->x, 0, loop->items, YOKE_READ_WRITE, &mapped));
        sim_must(yoke_buffer_unmap(p->x));
    }
    if (loop->pattern == SIM_MERGE) {
        sim_must(yoke_buffer_write(p->centres, 0, SMALL_ROWS, small));
        sim_must(yoke_buffer_clear(p->y, 0, SMALL_ROWS));
    }
    for (size_t i = 0; i < 2 && p->kernels[i]; i++)
        run_kernel(p, i);
    if (loop->pattern == SIM_SEESAW)
        p->loop.costs->slope *= -1;
    if (loop->pattern == SIM_MERGE)
        sim_must(yoke_buffer_read(p->y, 0, SMALL_ROWS, small));
    else if (loop->placement == SIM_REWRITTEN)
        sim_must(yoke_buffer_read(p->y, 0, loop->items, p->arrays + p->bytes));
}

static bool is_early_on(const sim_loop *loop, size_t steps_done, bool second)
{
    if (steps_done < (loop->event ? loop->steps / 5 + STEPS_TO_ADAPT : STEPS_TO_PLACE))
        return false;
    return second || sim_now() >= EARLY_SECONDS || steps_done >= loop->steps / 2;
}

sim_times sim_run(const sim_machine *machine, const sim_loop *loop, uint64_t seed, bool second)
{
    program p = {.loop = *loop, .manager = sim_start(machine, seed, second)};
    open_program(&p);
    sim_times times = {0};

    double early = 0;
    size_t early_steps = 0;
    for (size_t done = 1; done <= loop->steps; done++) {
        step(&p);
        bool has_event = loop->event && done == loop->steps / 5;
        if (loop->queued && done > STEPS_TO_PLACE && done % STEPS_PER_WAIT && done < loop->steps &&
            !has_event)
            continue;
        sim_must(yoke_wait(p.manager));
        if (done == 1)
            times.first = sim_now();
        if (!early_steps && is_early_on(loop, done, second)) {
            early = sim_now();
            early_steps = done;
        }
        if (has_event)
            loop->event(p.loop.costs);
    }
    times.step = (sim_now() - early) / (double)(loop->steps - early_steps);
    times.total = sim_now();
    times.longest_gpu_launch = sim_longest_gpu_launch();
    close_program(&p);
    return times;
}
