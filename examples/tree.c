/* A regression tree on columns of binned features: a histogram of each column finds a node's best split, and
 * a mask picks its children's rows. `tree ROWS DEPTH` makes up a table, and prints the tree. */
#include <stdio.h>
#include <stdlib.h>
#include <yoke/yoke.h>

enum {
    FEATURES = 4, /* columns of bytes; one more has the targets, as floats */
    BINS = 256
};

static const char source[] =
    "#include <yoke/atomic.h>\n"
    "#define I get_global_id(0)\n"
    "kernel void make_up(global uchar *bins, global float *targets, uint feature)\n"
    "{ uint x = (I * 4 + feature) * 2654435761u;\n"
    "  bins[I] = (x ^ x >> 15) * 2246822519u >> 24;\n"
    "  targets[I] += bins[I] > 50 * (feature + 1) ? feature + 1 : 0; }\n"
    "kernel void tally(global const uchar *bins, global const float *targets, global uint *counts,\n"
    "                  global float *sums)\n"
    "{ atomic_inc(&counts[bins[I]]);\n"
    "  yoke_atomic_add_float(&sums[bins[I]], targets[I]); }\n"
    "kernel void pick(global const uchar *bins, global uchar *mask, uint last, uint side)\n"
    "{ mask[I] = (bins[I] > last) == side; }";

typedef struct split {
    uint32_t feature, last; /* the bins up to `last` go left */
    size_t left_rows;
    double gain, mean;
} split;

static yoke_manager *manager;
static yoke_kernel *make_up, *tally, *pick;
static yoke_buffer *counts, *sums;

static int create_table(size_t rows, yoke_buffer **columns)
{
    int failed = 0;
    for (int c = 0; !failed && c <= FEATURES; c++)
        failed =
            yoke_stretched_create(manager, rows, c < FEATURES ? 1 : sizeof(float), &columns[c]) != YOKE_OK;
    return failed;
}

static void destroy_table(yoke_buffer **columns)
{
    for (int c = 0; c <= FEATURES; c++)
        yoke_buffer_destroy(columns[c]);
}

/* The gain of a split is what it takes off the squared error. */
static int try_feature(yoke_buffer **columns, uint32_t feature, split *best)
{
    size_t rows = yoke_buffer_rows(columns[0]), left_rows = 0;
    uint32_t count[BINS];
    float sum[BINS];
    yoke_arg args[] = {yoke_buffer_arg(columns[feature]), yoke_buffer_arg(columns[FEATURES]),
                       yoke_buffer_arg(counts), yoke_merge(sums, YOKE_F32, YOKE_SUM)};
    if (yoke_buffer_clear(counts, 0, BINS) || yoke_buffer_clear(sums, 0, BINS) ||
        yoke_run(tally, rows, args, 4) || yoke_buffer_read(counts, 0, BINS, count) ||
        yoke_buffer_read(sums, 0, BINS, sum))
        return 1;
    double total = 0, left = 0;
    for (int bin = 0; bin < BINS; bin++)
        total += sum[bin];
    best->mean = total / (double)rows;
    for (uint32_t bin = 0; (left_rows += count[bin]) < rows; bin++) {
        left += sum[bin];
        double excess = left * (double)rows - total * (double)left_rows;
        double gain =
            left_rows ? excess * excess / (double)(left_rows * (rows - left_rows)) / (double)rows : 0;
        if (gain > best->gain)
            *best = (split){feature, bin, left_rows, gain, best->mean};
    }
    return 0;
}

static int pick_rows(yoke_buffer **to, yoke_buffer **from, const split *by, uint32_t side)
{
    size_t rows = yoke_buffer_rows(from[0]), picked = side ? rows - by->left_rows : by->left_rows;
    yoke_buffer *mask = NULL;
    int failed = create_table(picked, to) || yoke_stretched_create(manager, rows, 1, &mask);
    yoke_arg args[] = {yoke_buffer_arg(from[by->feature]), yoke_buffer_arg(mask),
                       yoke_value(&by->last, sizeof by->last), yoke_value(&side, sizeof side)};
    failed = failed || yoke_run(pick, rows, args, 4);
    for (int c = 0; !failed && c <= FEATURES; c++)
        failed = yoke_compact(to[c], from[c], mask, &picked) != YOKE_OK;
    yoke_buffer_destroy(mask);
    return failed;
}

static int grow(yoke_buffer **columns, int level, int depth)
{
    split best = {0};
    int failed = 0;
    for (uint32_t feature = 0; !failed && feature < FEATURES; feature++)
        failed = try_feature(columns, feature, &best);
    if (failed)
        return 1;
    if (level == depth || best.gain == 0) {
        printf("%*s%zu rows, mean %.4f\n", 2 * level, "", yoke_buffer_rows(columns[0]), best.mean);
        return 0;
    }
    printf("%*sfeature %u <= %u\n", 2 * level, "", best.feature, best.last);
    for (uint32_t side = 0; !failed && side < 2; side++) {
        yoke_buffer *child[FEATURES + 1] = {NULL};
        failed = pick_rows(child, columns, &best, side) || grow(child, level + 1, depth);
        destroy_table(child);
    }
    return failed;
}

int main(int argc, char **argv)
{
    long rows = argc == 3 ? strtol(argv[1], NULL, 10) : 0, depth = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    if (rows < 1 || rows > UINT32_MAX || depth < 0 || depth > 32) {
        fputs("usage: tree ROWS DEPTH\n", stderr);
        return 2;
    }
    yoke_buffer *columns[FEATURES + 1] = {NULL};
    int failed = yoke_manager_create(NULL, &manager) ||
                 yoke_kernel_create(manager, source, "make_up", NULL, &make_up) ||
                 yoke_kernel_create(manager, source, "tally", NULL, &tally) ||
                 yoke_kernel_create(manager, source, "pick", NULL, &pick) ||
                 yoke_cloned_create(manager, BINS, sizeof(uint32_t), &counts) ||
                 yoke_cloned_create(manager, BINS, sizeof(float), &sums) ||
                 create_table((size_t)rows, columns);
    for (uint32_t feature = 0; !failed && feature < FEATURES; feature++) {
        yoke_arg args[] = {yoke_buffer_arg(columns[feature]), yoke_buffer_arg(columns[FEATURES]),
                           yoke_value(&feature, sizeof feature)};
        failed = yoke_run(make_up, (size_t)rows, args, 3) != YOKE_OK;
    }
    failed = failed || grow(columns, 0, (int)depth);
    if (failed)
        fprintf(stderr, "tree: %s\n", yoke_last_error());

    destroy_table(columns);
    yoke_buffer_destroy(counts);
    yoke_buffer_destroy(sums);
    yoke_kernel_destroy(make_up);
    yoke_kernel_destroy(tally);
    yoke_kernel_destroy(pick);
    yoke_manager_destroy(manager);
    return failed;
}
