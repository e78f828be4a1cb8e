/* A sort of keys that lie where a manager expects them to be used. */
#include <stdlib.h>

#include "bench.h"

typedef struct sorting {
    yoke_buffer *keys;
    uint32_t *random;
} sorting;

static void spread(void *context)
{
    const sorting *self = context;
    size_t count = yoke_buffer_rows(self->keys);
    bench_must(yoke_buffer_write(self->keys, 0, count, self->random));
    bench_must(yoke_buffer_prefetch(self->keys, 0, count));
}

static void sort(void *context)
{
    bench_must(yoke_sort(((const sorting *)context)->keys, YOKE_U32));
}

static uint64_t sum_of(const uint32_t *keys, size_t count)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += keys[i];
    return sum;
}

double bench_sort_seconds(yoke_manager *manager)
{
    size_t count = bench_count(bench_small() ? 1 << 13 : bench_has_gpu(manager) ? 1 << 26 : 1 << 22);
    sorting self = {.random = bench_random_bytes(count * sizeof(uint32_t))};
    bench_must(yoke_stretched_create(manager, count, sizeof(uint32_t), &self.keys));
    double seconds = bench_median(spread, sort, &self);
    uint64_t sum = sum_of(self.random, count);
    bench_must(yoke_buffer_read(self.keys, 0, count, self.random));
    bool is_right = sum_of(self.random, count) == sum;
    for (size_t i = 1; i < count; i++)
        is_right &= self.random[i - 1] <= self.random[i];
    bench_verify(is_right, "sort");
    yoke_buffer_destroy(self.keys);
    free(self.random);
    return seconds;
}
