#include "workloads.h"

#include <stdlib.h>

#include "bench.h"

enum {
    WIDTH = 1024,
    BINS = 256
};

const char *const workload_names[WORKLOAD_KINDS] = {"compute", "irregular", "memory",
                                                    "stencil", "merge",     "tiny"};

static const char source[] =
    "#ifndef SLOWDOWN\n#define SLOWDOWN 1\n#endif\n"
    "#define KERNEL(name) kernel void name(global const uint *in, global uint *out, uint n)\n"
    "#define I get_global_id(0)\n"
    "uint churn(uint x, uint steps) { for (uint s = 0; s < steps * SLOWDOWN; s++) x = (x ^ x >> 15) * "
    "747796405 + s; return x; }\n"
    "KERNEL(compute) { out[I] = churn(in[I], 200); }\n"
    "KERNEL(irregular) { out[I] = churn(in[I], (uint)(400.0f * I / n)); }\n"
    "KERNEL(memory) { out[I] = 3 * in[I] + 1; }\n"
    "KERNEL(stencil) { size_t x = I, y = get_global_id(1), at = y * 1024 + x;\n"
    "  out[at] = in[at] + in[x ? at - 1 : at] + in[x < 1023 ? at + 1 : at] + in[y ? at - 1024 : at] +\n"
    "            in[at + 1024 < n ? at + 1024 : at]; }\n"
    "KERNEL(merge) { if (in[I] % 64 == 0) atomic_inc(out + (in[I] >> 24)); }\n"
    "KERNEL(tiny) { out[I] = in[I]; }\n";

void workload_prepare(void *context)
{
    workload *work = context;
    bench_must(
        yoke_manager_set_split(work->manager, work->weights, yoke_manager_device_count(work->manager)));
}

void workload_open(workload *work, yoke_manager *manager, workload_kind kind, size_t items,
                   const double *weights)
{
    setenv("YOKE_CACHE_DIR", "off", 1); /* or one workload would start from another's models */
    *work = (workload){.kind = kind, .items = items, .manager = manager, .weights = weights};
    workload_prepare(work);
    size_t width = kind == STENCIL ? WIDTH : 1;
    bench_must(yoke_kernel_create(manager, source, workload_names[kind], NULL, &work->kernel));
    bench_must(yoke_stretched_create(manager, items / width, width * sizeof(uint32_t), &work->in));
    bench_must(kind == MERGE
                   ? yoke_cloned_create(manager, BINS, sizeof(uint32_t), &work->out)
                   : yoke_stretched_create(manager, items / width, width * sizeof(uint32_t), &work->out));
    void *values = bench_random_bytes(items * sizeof(uint32_t));
    bench_must(yoke_buffer_write(work->in, 0, items / width, values));
    free(values);
}

void workload_close(workload *work)
{
    yoke_buffer_destroy(work->in);
    yoke_buffer_destroy(work->out);
    yoke_kernel_destroy(work->kernel);
}

void workload_run_part(workload *work, size_t first, size_t count)
{
    uint32_t n = (uint32_t)work->items;
    yoke_range range = {.size = {count}, .first = first};
    yoke_arg args[] = {yoke_in(work->in), yoke_out(work->out), yoke_value(&n, sizeof n)};
    if (work->kind == MERGE)
        args[1] = yoke_merge(work->out, YOKE_U32, YOKE_SUM);
    if (work->kind == STENCIL) {
        range =
            (yoke_range){.dimensions = 2, .split = 1, .size = {WIDTH, count / WIDTH}, .first = first / WIDTH};
        args[0] = yoke_halo(args[0], 1);
        yoke_buffer *next = work->out;
        work->out = work->in;
        work->in = next;
    }
    bench_must(yoke_run_range(work->kernel, &range, args, 3));
}

void workload_run(void *context)
{
    workload *work = context;
    workload_run_part(work, 0, work->items);
}
