/* Monotonic time in seconds. */
#ifndef YK_BASE_CLOCK_H
#define YK_BASE_CLOCK_H

#include <pthread.h>
#include <stdbool.h>

double yk_now(void);
void yk_sleep(double seconds);

/* Waits on `condition` until yk_now() reaches `deadline`; false once it has. */
bool yk_wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, double deadline);

/* Initialises a condition for yk_wait_until. */
void yk_condition_init(pthread_cond_t *condition);

#endif
