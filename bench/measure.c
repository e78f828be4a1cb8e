/* Timing, and the small things that every group needs. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "bench.h"

enum {
    MOST_SAMPLES = 4001,
    LEAST_SAMPLES = 5,
    ROUNDS = 5
};

static const double BUDGET_SECONDS = 0.25;

void bench_must(yoke_status status)
{
    if (status == YOKE_OK)
        return;
    fprintf(stderr, "yoke-bench: %s\n", yoke_last_error());
    exit(EXIT_FAILURE);
}

void bench_verify(bool right, const char *what)
{
    if (!right)
        bench_must(yoke_set_error(YOKE_ERROR_DEVICE, "wrong result: %s", what));
}

yoke_manager *bench_manager(void)
{
    yoke_manager *manager = NULL;
    bench_must(yoke_manager_create(NULL, &manager));
    return manager;
}

const double *bench_weights_for_only(size_t device)
{
    static const double one_among_zeros[2 * BENCH_MOST_DEVICES] = {[BENCH_MOST_DEVICES] = 1};
    return one_among_zeros + BENCH_MOST_DEVICES - device;
}

void bench_use_only(yoke_manager *manager, size_t device)
{
    bench_must(
        yoke_manager_set_split(manager, bench_weights_for_only(device), yoke_manager_device_count(manager)));
}

void *bench_random_bytes(size_t bytes)
{
    uint64_t *words = malloc(bytes + sizeof *words);
    if (!words)
        bench_must(yoke_set_error(YOKE_ERROR_MEMORY, "out of memory for %zu bytes of data", bytes));
    for (size_t i = 0; words && i <= bytes / sizeof *words; i++) {
        uint64_t bits = (i + 1) * 0x9e3779b97f4a7c15U;
        bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
        bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
        words[i] = bits ^ (bits >> 31);
    }
    return words;
}

double bench_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double bench_median_of(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare);
    return values[count / 2];
}

double bench_once(const bench_step *step)
{
    if (step->prepare)
        step->prepare(step->context);
    double start = bench_now();
    step->run(step->context);
    return bench_now() - start;
}

void bench_settle(const bench_step *step, double seconds)
{
    bench_once(step);
    bench_once(step);
    double end = bench_now() + (bench_small() ? 0 : seconds);
    for (int runs = 0; runs < 8 || bench_now() < end; runs++)
        bench_once(step);
}

static double sample(const bench_step *step, size_t least, double budget)
{
    static double seconds[MOST_SAMPLES];
    size_t count = 0;
    for (double end = bench_now() + budget; count < least || (count < MOST_SAMPLES && bench_now() < end);)
        seconds[count++] = bench_once(step);
    return bench_median_of(seconds, count);
}

double bench_median(void (*prepare)(void *context), void (*step)(void *context), void *context)
{
    double budget = bench_small() ? 0 : BUDGET_SECONDS;
    bench_step whole = {prepare, step, context};
    sample(&whole, 2, budget / 5);
    return sample(&whole, LEAST_SAMPLES, budget);
}

void bench_side_by_side(const bench_step *steps, size_t count, double *seconds)
{
    double budget = bench_small() ? 0 : BUDGET_SECONDS / ROUNDS;
    double(*medians)[ROUNDS] = bench_random_bytes(count * sizeof *medians);
    for (size_t i = 0; i < count; i++)
        sample(&steps[i], 2, budget);
    for (size_t round = 0; round < ROUNDS; round++)
        for (size_t i = 0; i < count; i++)
            medians[i][round] = sample(&steps[i], 1, budget);
    for (size_t i = 0; i < count; i++)
        seconds[i] = bench_median_of(medians[i], ROUNDS);
    free(medians);
}
