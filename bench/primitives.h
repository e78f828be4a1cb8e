/* What the primitives' cases share with their Boost.Compute counterparts. */
#ifndef BENCH_PRIMITIVES_H
#define BENCH_PRIMITIVES_H

#include "bench.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    BENCH_PARTICLE_WORDS = 16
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
    BENCH_JOB_COUNT
} bench_job;

/* The median seconds that Boost.Compute takes on `count` u32 `words`, or NAN if it fails. `indices` has a
 * parent or a mask for each particle. */
double bench_boost_seconds(const yoke_device *device, bench_job job, const uint32_t *words, size_t count,
                           const uint32_t *indices);

#ifdef __cplusplus
}
#endif

#endif
