/* What the groups of yoke-bench share. A group uses the devices that YOKE_CONFIG and YOKE_DEVICES select. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include <yoke/yoke.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Ends the program with yoke_last_error() unless the call succeeded. */
void bench_must(yoke_status status);

/* Ends the program unless the result of `what` is right. */
void bench_verify(bool right, const char *what);

/* A manager of the selected devices. */
yoke_manager *bench_manager(void);

bool bench_has_gpu(const yoke_manager *manager);

enum {
    BENCH_MOST_DEVICES = 64
};

/* The split in which one device does everything, and a call that sets it. */
const double *bench_weights_for_only(size_t device);
void bench_use_only(yoke_manager *manager, size_t device);

/* malloc that ends the program on failure, filled with seeded random bytes. */
void *bench_random_bytes(size_t bytes);

double bench_now(void);

/* Whether --small was given: sizes that finish in moments, for a smoke test. */
bool bench_small(void);

/* The value of --count, or else `usual`. */
size_t bench_count(size_t usual);

/* Whether the case `name` is wanted under --only PATTERN. */
bool bench_wanted(const char *name);

/* Takes the value of a --gib option. */
void bench_capacity_add_size(const char *text);

/* The median seconds of step(context) after a warm-up, over enough calls to fill about a quarter second.
 * `prepare` may be NULL; it runs before each call and is not timed. */
double bench_median(void (*prepare)(void *context), void (*step)(void *context), void *context);

typedef struct bench_step {
    void (*prepare)(void *context);
    void (*run)(void *context);
    void *context;
} bench_step;

double bench_once(const bench_step *step);

/* Repeats the step for so long, for the balancer's sake. This is enough for a device that was left out to be
 * tried. */
#define BENCH_SETTLING_SECONDS 1.5
void bench_settle(const bench_step *step, double seconds);

/* The medians of several steps that take turns, so that a drift of the machine hits all alike. */
void bench_side_by_side(const bench_step *steps, size_t count, double *seconds);

/* Sorts the values. */
double bench_median_of(double *values, size_t count);

/* Prints one figure, as a line of the table or of the JSON. The name is a printf format. */
void bench_report(double value, const char *unit, const char *name, ...)
    __attribute__((format(printf, 3, 4)));

/* The median time of a checked sort of u32 keys, 2^26 with a GPU and else 2^22, under the manager's split. */
double bench_sort_seconds(yoke_manager *manager);

void bench_launch(void);
void bench_transfer(void);
void bench_balance(void);
void bench_unlike(void);
void bench_several(void);
void bench_capacity(void);
void bench_loops(void);
void bench_calls(void);
void bench_platform(void);
void bench_soak(void);
void bench_build(void);
void bench_primitives(void);
void bench_recipes(void);
void bench_clients(void);

#ifdef __cplusplus
}
#endif

#endif
