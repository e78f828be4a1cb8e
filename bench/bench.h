/* What the groups of yoke-bench share. A group uses the devices that YOKE_CONFIG and YOKE_DEVICES select. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include <yoke/yoke.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Ends the program with yoke_last_error() unless the call succeeded. */
void bench_must(yoke_status status);

/* malloc that ends the program on failure, filled with seeded random bytes. */
void *bench_random_bytes(size_t bytes);

double bench_now(void);

/* Whether --small was given: sizes that finish in moments, for a smoke test. */
bool bench_small(void);

/* Whether the case `name` is wanted under --only PATTERN. */
bool bench_wanted(const char *name);

/* The median seconds of step(context) after a warm-up, over enough calls to fill about a quarter second.
 * `prepare` may be NULL; it runs before each call and is not timed. */
double bench_median(void (*prepare)(void *context), void (*step)(void *context), void *context);

/* Prints one figure, as a line of the table or of the JSON. The name is a printf format. */
void bench_report(double value, const char *unit, const char *name, ...)
    __attribute__((format(printf, 3, 4)));

void bench_launch(void);
void bench_transfer(void);
void bench_balance(void);
void bench_build(void);
void bench_primitives(void);
void bench_clients(void);

#ifdef __cplusplus
}
#endif

#endif
