/* What the primitives' cases share with their Boost.Compute counterparts. */
#ifndef BENCH_PRIMITIVES_H
#define BENCH_PRIMITIVES_H

#include "bench.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    BENCH_PARTICLE_WORDS = 16,
    BENCH_BINS = 256,
    BENCH_TOP = 100,    /* keys of a buffer */
    BENCH_ROW_TOP = 10, /* of each row */
    BENCH_ROW_LENGTH = 4096
};

typedef enum bench_job {
    BENCH_FILL,
    BENCH_SEQUENCE,
    BENCH_SHUFFLE,
    BENCH_SUM,
    BENCH_LOCATE,
    BENCH_SCAN,
    BENCH_FIND_INVALID,
    BENCH_SORT,
    BENCH_SORT_PAIRS,
    BENCH_RESAMPLE, /* of particles */
    BENCH_MASKED,   /* likewise */
    BENCH_COPY,
    BENCH_GATHER,
    BENCH_COUNT_MASK, /* this and the next three take a mask of bytes that picks half */
    BENCH_SCAN_MASK,
    BENCH_COMPACT,
    BENCH_PARTITION,
    BENCH_REDUCE_BY_KEY, /* sums of floats, in groups of 64 on average */
    BENCH_BINCOUNT,
    BENCH_HISTOGRAM,
    BENCH_TOP_K,
    BENCH_TOP_K_ROWS,
    BENCH_JOB_COUNT
} bench_job;

/* The median seconds that Boost.Compute takes on `count` u32 `words`, or NAN if it fails. `picks` has
 * the job's parents, indices, mask or keys, if it takes any. */
double bench_boost_seconds(const yoke_device *device, bench_job job, const uint32_t *words, size_t count,
                           const void *picks);

#ifdef __cplusplus
}
#endif

#endif
