/* A step of PageRank and a search for nearest neighbours, as in examples/, and a sort: on all devices beside
 * the first alone. A plain pass over as many bytes as PageRank's matrix shows what memory allows. */
#include <math.h>
#include <stdlib.h>

#include "bench.h"

enum {
    LINKS = 16, /* to a page, on average */
    D = 16,
    K = 8,
    BLOCK = 4096,
    PASS_WORDS = 1024,
    MOST_BUFFERS = 5,
    CHECKED_ITEMS = 7
};

static const char source[] =
    "#define I get_global_id(0)\n"
    "#define IN global const\n"
    "kernel void pagerank(IN uint *offsets, IN uint *sources, IN float *weights, IN float *ranks,\n"
    "                     global float *next)\n"
    "{ float sum = 0;\n"
    "  for (uint k = offsets[I]; k < offsets[I + 1]; k++) sum += weights[k] * ranks[sources[k]];\n"
    "  next[I] = 0.15f + 0.85f * sum; }\n"
    "kernel void pass(IN uint16 *words, global float *bits)\n"
    "{ uint16 any = 0;\n"
    "  for (int k = 0; k < 64; k++) any ^= words[I * 64 + k];\n"
    "  uint8 a = any.lo ^ any.hi; uint4 b = a.lo ^ a.hi;\n"
    "  bits[I] = popcount(b.x ^ b.y ^ b.z ^ b.w); }\n"
    "kernel void knn(IN float *queries, IN float *points, global uint *who, global float *best)\n"
    "{ best += I * 8; who += I * 8;\n"
    "  for (int k = 0; k < 8; k++) best[k] = INFINITY;\n"
    "  for (uint p = 0; p < 4096; p++) {\n"
    "      float sum = 0;\n"
    "      for (int d = 0; d < 16; d++) { float x = queries[I * 16 + d] - points[p * 16 + d]; sum += x * x; "
    "}\n"
    "      for (int k = 7; k >= 0 && sum < best[k]; k--) {\n"
    "          if (k < 7) { best[k + 1] = best[k]; who[k + 1] = who[k]; }\n"
    "          best[k] = sum; who[k] = p; } } }\n";

/* Of 4 bytes each. An output has no values. */
typedef struct array {
    size_t count;
    void *values;
} array;

/* The kernel's last argument is its result, of floats. */
typedef struct problem {
    const char *name;
    size_t items, array_count;
    array arrays[MOST_BUFFERS];
    double (*expected)(const array *arrays, size_t item); /* the item's first float */
    bool swaps;                                           /* each step reads the result of the one before */
} problem;

typedef struct job {
    const problem *what;
    yoke_manager *manager;
    bool is_alone;
    yoke_kernel *kernel;
    yoke_arg args[MOST_BUFFERS];
    yoke_buffer *buffers[MOST_BUFFERS];
} job;

static array random_words(size_t count)
{
    return (array){count, bench_random_bytes(count * sizeof(uint32_t))};
}

/* From 0 up to `limit`. */
static array random_floats(size_t count, float limit)
{
    array words = random_words(count), floats = random_words(count);
    for (size_t i = 0; i < count; i++)
        ((float *)floats.values)[i] =
            (float)(((uint32_t *)words.values)[count - 1 - i] >> 8) * 0x1p-24F * limit;
    free(words.values);
    return floats;
}

static double expected_rank(const array *arrays, size_t page)
{
    const uint32_t *offsets = arrays[0].values, *sources = arrays[1].values;
    const float *weights = arrays[2].values, *ranks = arrays[3].values;
    double sum = 0;
    for (size_t link = offsets[page]; link < offsets[page + 1]; link++)
        sum += (double)weights[link] * ranks[sources[link]];
    return 0.15 + 0.85 * sum;
}

static problem make_pagerank(size_t pages)
{
    array offsets = random_words(pages + 1);
    uint32_t *first = offsets.values, links = 0;
    for (size_t page = 0; page <= pages; page++) {
        uint32_t own = first[page] % (2 * LINKS + 1);
        first[page] = links;
        links += own;
    }
    array sources = random_words(first[pages]);
    for (size_t link = 0; link < sources.count; link++)
        ((uint32_t *)sources.values)[link] %= (uint32_t)pages;
    array weights = random_floats(sources.count, 2.0F / LINKS);
    return (problem){
        "pagerank",    pages, 5, {offsets, sources, weights, random_floats(pages, 2), {pages, NULL}},
        expected_rank, true};
}

static double expected_bits(const array *arrays, size_t item)
{
    uint32_t bits = 0;
    for (size_t i = 0; i < PASS_WORDS; i++)
        bits ^= ((const uint32_t *)arrays[0].values)[item * PASS_WORDS + i];
    return __builtin_popcount(bits);
}

static problem make_pass(size_t words)
{
    size_t items = words / PASS_WORDS;
    return (problem){"pass", items, 2, {random_words(words), {items, NULL}}, expected_bits, false};
}

static double expected_distance(const array *arrays, size_t query)
{
    const float *queries = arrays[0].values, *points = arrays[1].values;
    double least = INFINITY;
    for (size_t point = 0; point < BLOCK; point++) {
        double sum = 0;
        for (size_t d = 0; d < D; d++)
            sum += pow(queries[query * D + d] - points[point * D + d], 2);
        least = fmin(least, sum);
    }
    return least;
}

static problem make_knn(size_t queries)
{
    array result = {queries * K, NULL};
    return (problem){"knn",
                     queries,
                     4,
                     {random_floats(queries * D, 1), random_floats((size_t)BLOCK * D, 1.1F), result, result},
                     expected_distance,
                     false};
}

static void load(const job *self)
{
    for (size_t i = 0; i < self->what->array_count; i++) {
        const array *from = &self->what->arrays[i];
        if (from->values)
            bench_must(yoke_buffer_write(self->buffers[i], 0, from->count, from->values));
    }
}

static job open_job(yoke_manager *manager, const problem *what, bool is_alone)
{
    job self = {what, manager, .is_alone = is_alone};
    bench_must(yoke_kernel_create(manager, source, what->name, NULL, &self.kernel));
    for (size_t i = 0; i < what->array_count; i++)
        bench_must(yoke_stretched_create(manager, what->arrays[i].count, sizeof(float), &self.buffers[i]));
    load(&self);
    return self;
}

static void close_job(job *self)
{
    for (size_t i = 0; i < self->what->array_count; i++)
        yoke_buffer_destroy(self->buffers[i]);
    yoke_kernel_destroy(self->kernel);
}

static void choose_devices(yoke_manager *manager, bool is_alone)
{
    if (is_alone)
        bench_use_only(manager, 0);
    else
        bench_must(yoke_manager_set_split(manager, NULL, 0));
}

static void prepare(void *context)
{
    job *self = context;
    size_t last = self->what->array_count - 1;
    choose_devices(self->manager, self->is_alone);
    for (size_t i = 0; i <= last; i++)
        self->args[i] = yoke_buffer_arg(self->buffers[i]);
    if (!self->what->swaps)
        return;
    yoke_buffer *result = self->buffers[last];
    self->buffers[last] = self->buffers[last - 1];
    self->buffers[last - 1] = result;
}

static void run(void *context)
{
    const job *self = context;
    bench_must(yoke_run(self->kernel, self->what->items, self->args, self->what->array_count));
}

static void verify(job *self)
{
    const problem *what = self->what;
    yoke_buffer *result = self->buffers[what->array_count - 1];
    load(self);
    prepare(self);
    run(self);
    for (size_t i = 0; i < CHECKED_ITEMS; i++) {
        size_t item = i * (what->items - 1) / (CHECKED_ITEMS - 1);
        float got = 0;
        bench_must(yoke_buffer_read(result, item * (yoke_buffer_rows(result) / what->items), 1, &got));
        double expected = what->expected(what->arrays, item);
        bench_verify(fabs(got - expected) <= 1e-4 * expected, what->name);
    }
}

static void compare(yoke_manager *manager, problem what, const char *text)
{
    job jobs[] = {open_job(manager, &what, true), open_job(manager, &what, false)};
    bench_step steps[] = {{prepare, run, &jobs[0]}, {prepare, run, &jobs[1]}};
    double seconds[2], bytes = 0;
    bench_settle(&steps[1], BENCH_SETTLING_SECONDS);
    bench_side_by_side(steps, 2, seconds);
    for (size_t i = 0; i < 2; i++) {
        verify(&jobs[i]);
        close_job(&jobs[i]);
    }
    for (size_t i = 0; i < what.array_count; i++) {
        bytes += (double)(what.arrays[i].count * sizeof(float));
        free(what.arrays[i].values);
    }
    bench_report(seconds[0] / seconds[1], "x", "%s, %zu items: speed over device 0's (%.4g ms, %.3g GB/s)",
                 text, what.items, seconds[1] * 1e3, bytes / seconds[1] * 1e-9);
}

static void compare_sorts(yoke_manager *manager)
{
    double seconds[2];
    for (size_t i = 0; i < 2; i++) {
        choose_devices(manager, i == 0);
        seconds[i] = bench_sort_seconds(manager);
    }
    bench_report(seconds[0] / seconds[1], "x", "sort of spread keys: speed over device 0's (%.4g ms)",
                 seconds[1] * 1e3);
}

void bench_recipes(void)
{
    yoke_manager *manager = bench_manager();
    size_t scale = bench_has_gpu(manager) ? 16 : 1;
    size_t pages = bench_count(LINKS * (bench_small() ? 1 << 10 : scale << 20)) / LINKS;
    if (bench_wanted("pagerank")) {
        compare(manager, make_pagerank(pages), "a step of PageRank, 16 links to a page");
        compare(manager, make_pass(pages * LINKS * 2), "a plain pass over as many bytes");
    }
    if (bench_wanted("knn"))
        compare(manager, make_knn(bench_small() ? 64 : scale * scale << 12),
                "8 nearest of 4096 points, d 16");
    if (bench_wanted("sort"))
        compare_sorts(manager);
    yoke_manager_destroy(manager);
}
