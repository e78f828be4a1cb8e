/* The primitives on resident data and, on one device, Boost.Compute beside them. */
#include "primitives.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef enum spread {
    RANDOM,
    SORTED,
    EQUAL
} spread;

typedef struct trial {
    bench_job job;
    yoke_type type;
    size_t count; /* of elements */
    spread spread;
    yoke_buffer *data, *second, *third, *indices;
    void *elements;
    uint32_t *picks;
} trial;

static const char *const job_names[BENCH_JOB_COUNT] = {
    "fill",       "sequence",      "shuffle",  "sum",       "locate", "scan",       "find-invalid", "sort",
    "sort-pairs", "resample",      "masked",   "copy",      "gather", "count-mask", "scan-mask",    "compact",
    "partition",  "reduce-by-key", "bincount", "histogram", "top-k",  "top-k-rows"};
static const char *const type_names[] = {"u32", "i32", "u64", "i64", "f32", "f64"};
static const char *const spread_names[] = {"", "/sorted", "/equal"};

static size_t element_size(yoke_type type)
{
    return type == YOKE_U64 || type == YOKE_I64 || type == YOKE_F64 ? 8 : 4;
}

static bool is_sort(bench_job job)
{
    return job == BENCH_SORT || job == BENCH_SORT_PAIRS;
}

static yoke_status do_job(const trial *run)
{
    uint64_t result = 0;
    size_t place = 0;
    switch (run->job) {
    case BENCH_FILL:
        return yoke_fill(run->data, &(uint32_t){7}, sizeof(uint32_t));
    case BENCH_SEQUENCE:
        return yoke_sequence(run->data, run->type, run->elements, run->elements);
    case BENCH_SHUFFLE:
        return yoke_shuffle(run->data, 1);
    case BENCH_SUM:
        return yoke_reduce(run->data, run->type, YOKE_SUM, &result);
    case BENCH_LOCATE:
        return yoke_locate(run->data, run->type, YOKE_MIN, &result, &place);
    case BENCH_SCAN:
        return yoke_exclusive_scan(run->second, run->data, run->type, YOKE_SUM);
    case BENCH_FIND_INVALID:
        return yoke_find_invalid(run->data, run->type, UINT32_MAX - 1, &place);
    case BENCH_SORT:
        return yoke_sort(run->data, run->type);
    case BENCH_SORT_PAIRS:
        return yoke_sort_pairs(run->data, run->type, YOKE_ASCENDING, run->second);
    case BENCH_RESAMPLE:
        return yoke_resample(run->data, run->indices, YOKE_U32);
    case BENCH_MASKED:
        return yoke_resample_masked(run->data, run->second, run->indices);
    case BENCH_GATHER:
        return yoke_gather(run->second, run->data, run->indices, YOKE_U32);
    case BENCH_COUNT_MASK:
        return yoke_count_mask(run->indices, &place);
    case BENCH_SCAN_MASK:
        return yoke_scan_mask(run->second, run->indices, &place);
    case BENCH_COMPACT:
        return yoke_compact(run->second, run->data, run->indices, &place);
    case BENCH_PARTITION:
        return yoke_partition(run->second, run->data, run->indices, &place);
    case BENCH_REDUCE_BY_KEY:
        return yoke_reduce_by_key(run->third, run->second, run->indices, run->data, run->type, YOKE_SUM,
                                  &place);
    case BENCH_BINCOUNT:
        return yoke_bincount(run->second, run->data, NULL);
    case BENCH_HISTOGRAM:
        return yoke_histogram(run->second, run->data, run->type, &(float){-1}, &(float){1}, NULL);
    case BENCH_TOP_K:
        return yoke_top_k(run->second, run->third, run->data, run->type, YOKE_DESCENDING, NULL, &place);
    case BENCH_TOP_K_ROWS:
        return yoke_top_k_rows(run->second, run->third, run->data, run->type, YOKE_DESCENDING, NULL);
    default:
        return yoke_buffer_copy(run->second, 0, run->data, 0, run->count);
    }
}

static void step(void *context)
{
    bench_must(do_job(context));
}

static void load(yoke_buffer *buffer, const void *rows)
{
    bench_must(yoke_buffer_write(buffer, 0, yoke_buffer_rows(buffer), rows));
    bench_must(yoke_buffer_prefetch(buffer, 0, yoke_buffer_rows(buffer)));
}

static void reload_keys(void *context)
{
    const trial *run = context;
    load(run->data, run->elements);
}

static void make_elements(trial *run)
{
    run->elements = bench_random_bytes(run->count * element_size(run->type));
    uint32_t *words = run->elements;
    for (size_t i = 0; i < run->count; i++) {
        if (run->type == YOKE_F32)
            ((float *)run->elements)[i] = (float)(int32_t)words[i] * 0x1p-31F;
        else if (run->type == YOKE_F64)
            ((double *)run->elements)[i] = (double)((int64_t *)run->elements)[i] * 0x1p-63;
        else if (run->spread != RANDOM)
            words[i] = run->spread == SORTED ? (uint32_t)i : 7;
        else if (run->job == BENCH_FIND_INVALID)
            words[i] /= 2;
        else if (run->job == BENCH_BINCOUNT)
            words[i] %= BENCH_BINS;
    }
}

static yoke_buffer *loaded(yoke_manager *manager, size_t rows, size_t row_size, const void *contents)
{
    yoke_buffer *buffer = NULL;
    bench_must(yoke_stretched_create(manager, rows, row_size, &buffer));
    load(buffer, contents);
    return buffer;
}

/* Makes the job's parents, indices, mask or keys, if it takes any. */
static void make_picks(yoke_manager *manager, trial *run, size_t rows)
{
    bench_job job = run->job;
    if (job < BENCH_RESAMPLE || job == BENCH_COPY || job > BENCH_REDUCE_BY_KEY)
        return;
    bool bytes = job >= BENCH_COUNT_MASK && job <= BENCH_PARTITION;
    uint32_t *picks = run->picks = bench_random_bytes(rows * sizeof *picks), key = 0;
    for (size_t i = 0; i < rows; i++) {
        if (bytes)
            ((uint8_t *)picks)[i] = ((const uint32_t *)run->elements)[i] % 2;
        else if (job == BENCH_REDUCE_BY_KEY)
            picks[i] = key += picks[i] % 64 == 0;
        else
            picks[i] %= job == BENCH_MASKED ? 2 : (uint32_t)rows;
    }
    run->indices = loaded(manager, rows, bytes ? 1 : sizeof *picks, picks);
}

static void make_targets(yoke_manager *manager, trial *run, size_t rows, size_t row_size)
{
    bench_job job = run->job;
    if (job == BENCH_BINCOUNT || job == BENCH_HISTOGRAM)
        rows = BENCH_BINS;
    else if (job == BENCH_TOP_K)
        rows = BENCH_TOP;
    else if (job == BENCH_TOP_K_ROWS)
        row_size = BENCH_ROW_TOP * element_size(run->type);
    if (job == BENCH_SCAN || job == BENCH_SORT_PAIRS || job >= BENCH_MASKED)
        run->second = loaded(manager, rows, row_size, run->elements);
    if (job == BENCH_REDUCE_BY_KEY || job >= BENCH_TOP_K)
        run->third = loaded(manager, rows, row_size, run->elements);
}

static void set_up(yoke_manager *manager, trial *run)
{
    make_elements(run);
    size_t width = run->job == BENCH_TOP_K_ROWS ? BENCH_ROW_LENGTH : 1;
    if (run->job == BENCH_RESAMPLE || run->job == BENCH_MASKED)
        width = BENCH_PARTICLE_WORDS;
    size_t rows = run->count / width, row_size = width * element_size(run->type);
    run->data = loaded(manager, rows, row_size, run->elements);
    make_targets(manager, run, rows, row_size);
    make_picks(manager, run, rows);
}

static yoke_type usual_type(bench_job job)
{
    return job == BENCH_REDUCE_BY_KEY || job == BENCH_HISTOGRAM ? YOKE_F32 : YOKE_U32;
}

static void compare_with_boost(yoke_manager *manager, const trial *run, const char *name, double seconds)
{
#ifdef HAVE_BOOST_COMPUTE
    if (yoke_manager_device_count(manager) > 1 || run->type != usual_type(run->job) || run->job == BENCH_COPY)
        return;
    double peer =
        bench_boost_seconds(yoke_manager_device(manager, 0), run->job, run->elements, run->count, run->picks);
    if (!isnan(peer))
        bench_report(peer / seconds, "x", "%s, speed beside Boost.Compute", name);
#else
    (void)manager, (void)run, (void)name, (void)seconds;
#endif
}

/* The median seconds, or NAN if the case is not wanted. */
static double measure(yoke_manager *manager, bench_job job, yoke_type type, size_t count, spread how)
{
    char name[128];
    snprintf(name, sizeof name, "%s/%s/%zu%s", job_names[job], type_names[type], count, spread_names[how]);
    if (!bench_wanted(name))
        return NAN;
    trial run = {.job = job, .type = type, .count = count, .spread = how};
    set_up(manager, &run);
    double seconds = bench_median(is_sort(job) ? reload_keys : NULL, step, &run);
    bench_report(seconds * 1e6, "us", "%s", name);
    compare_with_boost(manager, &run, name, seconds);
    yoke_buffer_destroy(run.data);
    yoke_buffer_destroy(run.second);
    yoke_buffer_destroy(run.third);
    yoke_buffer_destroy(run.indices);
    free(run.elements);
    free(run.picks);
    return seconds;
}

static void measure_variations(yoke_manager *manager, size_t large)
{
    static const bench_job jobs[] = {BENCH_SUM, BENCH_SCAN, BENCH_SORT, BENCH_SORT_PAIRS};
    const size_t counts[] = {1000, 100000, large / 16 + 1, large / 4 * 3 - 11};
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++) {
        for (size_t j = 0; j < sizeof counts / sizeof *counts; j++)
            measure(manager, jobs[i], YOKE_U32, counts[j], RANDOM);
        for (yoke_type type = YOKE_I32; type <= YOKE_F64; type++)
            measure(manager, jobs[i], type, large, RANDOM);
        for (spread how = SORTED; is_sort(jobs[i]) && how <= EQUAL; how++)
            measure(manager, jobs[i], YOKE_U32, large, how);
    }
}

void bench_primitives(void)
{
    yoke_manager *manager = bench_manager();
    size_t large = bench_count(bench_small() ? 1 << 16 : bench_has_gpu(manager) ? 1 << 26 : 1 << 22);
    double seconds[BENCH_JOB_COUNT];
    for (bench_job job = 0; job < BENCH_JOB_COUNT; job++)
        seconds[job] = measure(manager, job, usual_type(job), large, RANDOM);
    double share = seconds[BENCH_COPY] / seconds[BENCH_RESAMPLE];
    if (!isnan(share))
        bench_report(100 * share, "%", "resample/u32/%zu, of a copy's speed", large);
    if (!bench_small() && !bench_count(0))
        measure_variations(manager, large);
    yoke_manager_destroy(manager);
}
