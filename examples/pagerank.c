/* PageRank on a sparse matrix in compressed rows, which may be larger than all devices together.
 * `pagerank PAGES LINKS` makes up a web with about LINKS links to a page, and prints each page's rank. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <yoke/yoke.h>

enum {
    STEPS = 20
};

static const char source[] =
    "kernel void pull(global const uint *offsets, global const uint *sources, global const float *weights,\n"
    "                 global const float *ranks, global float *next)\n"
    "{\n"
    "    size_t page = get_global_id(0);\n"
    "    float sum = 0;\n"
    "    for (uint link = offsets[page]; link < offsets[page + 1]; link++)\n"
    "        sum += weights[link] * ranks[sources[link]];\n"
    "    next[page] = 0.15f + 0.85f * sum;\n"
    "}";

static yoke_manager *manager;
static yoke_kernel *pull;
static yoke_buffer *offsets, *sources, *weights, *ranks[2];

static int upload(size_t rows, const void *words, yoke_buffer **out)
{
    return yoke_stretched_create(manager, rows, sizeof(uint32_t), out) ||
           yoke_buffer_write(*out, 0, rows, words);
}

static uint32_t hash(uint32_t x)
{
    x *= 2654435761U;
    return (x ^ x >> 15) * 2246822519U >> 4;
}

/* A page has links from the one before it and from anywhere, and every 1000th has 100 times as many. A link
 * weighs 1 over the number that leave its source. */
static int make_up_web(uint32_t pages, uint32_t links)
{
    size_t most = ((size_t)pages + 1000) * 3 * links;
    uint32_t *first = calloc(pages + 1, sizeof *first), *leaving = calloc(pages, sizeof *leaving);
    uint32_t *from = calloc(most, sizeof *from), count = 0;
    float *weight = calloc(most, sizeof *weight);
    int failed = !first || !leaving || !from || !weight;
    if (failed)
        yoke_set_error(YOKE_ERROR_MEMORY, "no memory for the web");
    for (uint32_t page = 0; !failed && page < pages; first[++page] = count) {
        uint32_t others = page % 1000 ? hash(page) % (2 * links - 1) : 100 * links;
        for (uint32_t i = 0; i <= others; i++, count++) {
            from[count] = i ? hash(count) % pages : (page + pages - 1) % pages;
            leaving[from[count]]++;
        }
    }
    for (uint32_t link = 0; link < count; link++)
        weight[link] = 1 / (float)leaving[from[link]];
    failed = failed || upload(pages + 1, first, &offsets) || upload(count, from, &sources) ||
             upload(count, weight, &weights);
    free(first);
    free(leaving);
    free(from);
    free(weight);
    return failed;
}

/* Each device keeps the links of its pages, so after the first step only ranks travel. */
static int iterate(size_t pages)
{
    int failed = yoke_fill(ranks[0], &(float){1}, sizeof(float)) != YOKE_OK;
    for (int step = 0; !failed && step < STEPS; step++) {
        yoke_arg args[] = {yoke_buffer_arg(offsets), yoke_buffer_arg(sources), yoke_buffer_arg(weights),
                           yoke_buffer_arg(ranks[step % 2]), yoke_buffer_arg(ranks[1 - step % 2])};
        failed = yoke_run_async(pull, pages, args, 5) || (step == 0 && yoke_kernel_reset_stats(pull));
    }
    return failed || yoke_wait(manager);
}

static int print_traffic(void)
{
    uint64_t bytes = 0;
    for (size_t device = 0; device < yoke_manager_device_count(manager); device++) {
        yoke_kernel_stats stats;
        if (yoke_kernel_get_stats(pull, device, &stats))
            return 1;
        bytes += stats.bytes_moved;
    }
    printf("the steps after the first moved %" PRIu64 " bytes\n", bytes);
    return 0;
}

int main(int argc, char **argv)
{
    long pages = argc == 3 ? strtol(argv[1], NULL, 10) : 0, links = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    if (pages < 1 || links < 1 || pages > UINT32_MAX / 3 / links - 1000) {
        fputs("usage: pagerank PAGES LINKS, with up to about 10^9 links in all\n", stderr);
        return 2;
    }
    size_t rows = (size_t)pages;
    int failed = yoke_manager_create(NULL, &manager) ||
                 yoke_kernel_create(manager, source, "pull", NULL, &pull) ||
                 yoke_stretched_create(manager, rows, sizeof(float), &ranks[0]) ||
                 yoke_stretched_create(manager, rows, sizeof(float), &ranks[1]) ||
                 make_up_web((uint32_t)pages, (uint32_t)links) || iterate(rows) ||
                 yoke_print(ranks[STEPS % 2], YOKE_F32, 0, rows, stdout) || print_traffic();
    if (failed)
        fprintf(stderr, "pagerank: %s\n", yoke_last_error());

    yoke_buffer *buffers[] = {offsets, sources, weights, ranks[0], ranks[1]};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++)
        yoke_buffer_destroy(buffers[i]);
    yoke_kernel_destroy(pull);
    yoke_manager_destroy(manager);
    return failed;
}
