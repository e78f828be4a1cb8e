/* A stencil and PageRank on all ranks, beside the same in plain C. */
#include <math.h>

#include "ranks.h"

enum {
    MOST_ROWS = 503,
    STEPS = 24,
    PAGES = 401,
    MOST_LINKS = 8 * PAGES
};

static const char source[] =
    "kernel void blend(global const uint *in, global uint *out, long rows, long halo)\n"
    "{ long i = get_global_id(0); uint sum = 1;\n"
    "  for (long j = max(i - halo, 0l); j <= min(i + halo, rows - 1); j++) sum = 3 * sum + in[j];\n"
    "  out[i] = sum; }\n"
    "kernel void pull(global const uint *starts, global const uint *links, global const float *weights,\n"
    "                 global const float *all, global float *own, ulong first, float jump)\n"
    "{ size_t i = get_global_id(0); float sum = jump;\n"
    "  for (uint j = starts[first + i]; j < starts[first + i + 1]; j++) sum += weights[j] * all[links[j]];\n"
    "  own[i] = sum; }";

static void blend_on_host(uint32_t *cells, size_t rows, size_t halo)
{
    uint32_t old[MOST_ROWS];
    memcpy(old, cells, rows * sizeof *old);
    for (size_t i = 0; i < rows; i++) {
        cells[i] = 1;
        for (size_t j = i > halo ? i - halo : 0; j < rows && j <= i + halo; j++)
            cells[i] = 3 * cells[i] + old[j];
    }
}

/* Made-up times, by which another rank is the fast one every few steps. */
static double seconds_of(const yoke_mpi_split *split, int step)
{
    return (double)yoke_mpi_split_share(split).count * (step / 8 % ranks == rank ? 1e-3 : 8e-3);
}

static void expect_extent(const yoke_mpi_split *split, yoke_buffer *buffer, const uint32_t *cells)
{
    yoke_segment extent = yoke_mpi_split_extent(split);
    uint32_t held[MOST_ROWS];
    MUST(yoke_buffer_read(buffer, 0, extent.count, held));
    EXPECT(memcmp(held, cells + extent.first, extent.count * sizeof *held) == 0);
}

static void blend_share(const yoke_mpi_split *split, yoke_kernel *blend, yoke_buffer *in, yoke_buffer *out,
                        size_t halo)
{
    yoke_segment share = yoke_mpi_split_share(split), extent = yoke_mpi_split_extent(split);
    yoke_arg args[] = {yoke_halo(yoke_in(in), halo), yoke_out(out),
                       yoke_value(&extent.count, sizeof extent.count), yoke_value(&halo, sizeof halo)};
    MUST(yoke_run_range(blend, &(yoke_range){.size = {share.count}, .first = share.first - extent.first},
                        args, 4));
}

/* The halo may be wider than a neighbour's share, and a share may be empty. */
static void a_stencil_crosses_ranks(yoke_mpi *team, yoke_kernel *blend, size_t rows, size_t halo)
{
    yoke_mpi_split *split = NULL;
    yoke_buffer *grids[2] = {NULL, NULL};
    uint32_t cells[MOST_ROWS], all[MOST_ROWS];
    for (uint32_t i = 0; i < rows; i++)
        cells[i] = i * 2654435761U;
    MUST(yoke_mpi_split_create_with_halo(team, rows, halo, &split));
    yoke_segment extent = yoke_mpi_split_extent(split), first_share = yoke_mpi_split_share(split);
    for (int i = 0; i < 2; i++)
        MUST(yoke_stretched_create(yoke_mpi_manager(team), extent.count, sizeof *cells, &grids[i]));
    MUST(yoke_buffer_write(grids[0], 0, extent.count, cells + extent.first));
    for (int step = 0; step < STEPS; step++) {
        yoke_buffer *out = grids[1 - step % 2];
        blend_share(split, blend, grids[step % 2], out, halo);
        blend_on_host(cells, rows, halo);
        bytes_sent = 0;
        MUST(yoke_mpi_exchange_halos(split, out));
        EXPECT(bytes_sent <= (size_t)(ranks - 1) * halo * sizeof *cells);
        expect_extent(split, out, cells);
        MUST(yoke_mpi_rebalance(split, seconds_of(split, step), grids, 2));
        expect_extent(split, out, cells);
    }
    EXPECT(ranks == 1 || rows < MOST_ROWS || yoke_mpi_split_share(split).count != first_share.count);
    MUST(yoke_mpi_read(split, grids[STEPS % 2], 0, rows, all));
    EXPECT(memcmp(all, cells, rows * sizeof *all) == 0);
    yoke_buffer_destroy(grids[0]);
    yoke_buffer_destroy(grids[1]);
    yoke_mpi_split_destroy(split);
}

/* The links into each page. */
typedef struct graph {
    uint32_t starts[PAGES + 1], links[MOST_LINKS];
    float weights[MOST_LINKS];
} graph;

static const float DAMPING = 0.85F;

/* A ring, so that every page links somewhere, and up to seven more links into each page. */
static void make_graph(graph *web)
{
    uint32_t count = 0, state = 1, outgoing[PAGES] = {0};
    for (uint32_t page = 0; page < PAGES; page++) {
        web->starts[page] = count;
        web->links[count++] = (page + 1) % PAGES;
        for (uint32_t i = 0; i < page * page % 8; i++) {
            state = state * 1664525 + 1013904223;
            web->links[count++] = (state >> 8) % PAGES;
        }
    }
    web->starts[PAGES] = count;
    for (uint32_t i = 0; i < count; i++)
        outgoing[web->links[i]]++;
    for (uint32_t i = 0; i < count; i++)
        web->weights[i] = DAMPING / (float)outgoing[web->links[i]];
}

static void pull_on_host(const graph *web, double *scores)
{
    double old[PAGES];
    memcpy(old, scores, sizeof old);
    for (size_t page = 0; page < PAGES; page++) {
        scores[page] = (1 - (double)DAMPING) / PAGES;
        for (uint32_t i = web->starts[page]; i < web->starts[page + 1]; i++)
            scores[page] += (double)web->weights[i] * old[web->links[i]];
    }
}

static yoke_buffer *cloned_words(yoke_mpi *team, size_t rows, const void *words)
{
    yoke_buffer *buffer = NULL;
    MUST(yoke_cloned_create(yoke_mpi_manager(team), rows, sizeof(uint32_t), &buffer));
    MUST(yoke_buffer_write(buffer, 0, rows, words));
    return buffer;
}

static void pagerank_gathers_its_scores(yoke_mpi *team, yoke_kernel *pull)
{
    static graph web;
    make_graph(&web);
    float scores[PAGES], jump = (1 - DAMPING) / PAGES;
    double expected[PAGES];
    for (size_t page = 0; page < PAGES; page++)
        expected[page] = scores[page] = 1.0F / PAGES;
    yoke_mpi_split *split = NULL;
    yoke_buffer *own = NULL, *all = cloned_words(team, PAGES, scores);
    yoke_buffer *starts = cloned_words(team, PAGES + 1, web.starts),
                *links = cloned_words(team, MOST_LINKS, web.links);
    yoke_buffer *weights = cloned_words(team, MOST_LINKS, web.weights);
    MUST(yoke_mpi_split_create(team, PAGES, &split));
    MUST(yoke_stretched_create(yoke_mpi_manager(team), yoke_mpi_split_share(split).count, sizeof *scores,
                               &own));
    for (int step = 0; step < STEPS; step++) {
        yoke_segment share = yoke_mpi_split_share(split);
        yoke_arg args[] = {yoke_in(starts),
                           yoke_in(links),
                           yoke_in(weights),
                           yoke_in(all),
                           yoke_out(own),
                           yoke_value(&share.first, sizeof share.first),
                           yoke_value(&jump, sizeof jump)};
        MUST(yoke_run(pull, share.count, args, 7));
        MUST(yoke_mpi_rebalance(split, seconds_of(split, step), &own, 1));
        MUST(yoke_mpi_all_gather(split, all, own));
        pull_on_host(&web, expected);
    }
    MUST(yoke_buffer_read(all, 0, PAGES, scores));
    for (size_t page = 0; page < PAGES; page++)
        EXPECT(fabs(scores[page] / expected[page] - 1) < 1e-5);

    /* The team refuses every call after this. */
    REFUSED(yoke_mpi_all_gather(split, rank == ranks - 1 ? starts : all, own), YOKE_ERROR_ARGUMENT,
            "to has 402 rows of 4 bytes, but needs 401 of 4");
    float after[PAGES];
    MUST(yoke_buffer_read(all, 0, PAGES, after));
    EXPECT(after[0] == scores[0] && after[PAGES - 1] == scores[PAGES - 1]);
    yoke_buffer *buffers[] = {own, all, starts, links, weights};
    for (size_t i = 0; i < sizeof buffers / sizeof *buffers; i++)
        yoke_buffer_destroy(buffers[i]);
    yoke_mpi_split_destroy(split);
}

static void a_buffer_without_its_halo_is_refused(void)
{
    yoke_mpi *team = new_team();
    yoke_mpi_split *split = NULL;
    yoke_buffer *buffer = NULL;
    MUST(yoke_mpi_split_create_with_halo(team, MOST_ROWS, 1, &split));
    MUST(yoke_stretched_create(yoke_mpi_manager(team), yoke_mpi_split_extent(split).count - !rank, 1,
                               &buffer));
    REFUSED(yoke_mpi_exchange_halos(split, buffer), YOKE_ERROR_ARGUMENT, "but the rank's extent has");
    yoke_buffer_destroy(buffer);
    yoke_mpi_split_destroy(split);
    yoke_mpi_destroy(team);
}

void test_halos_and_gathers(void)
{
    yoke_mpi *team = new_team();
    yoke_kernel *blend = NULL, *pull = NULL;
    MUST(yoke_kernel_create(yoke_mpi_manager(team), source, "blend", NULL, &blend));
    MUST(yoke_kernel_create(yoke_mpi_manager(team), source, "pull", NULL, &pull));
    a_stencil_crosses_ranks(team, blend, MOST_ROWS, 1);
    a_stencil_crosses_ranks(team, blend, MOST_ROWS, 200);
    a_stencil_crosses_ranks(team, blend, 2, 1);
    pagerank_gathers_its_scores(team, pull);
    yoke_kernel_destroy(blend);
    yoke_kernel_destroy(pull);
    yoke_mpi_destroy(team);
    a_buffer_without_its_halo_is_refused();
}
