#include "base/clock.h"

#include <errno.h>
#include <math.h>
#include <time.h>

static struct timespec to_timespec(double seconds)
{
    double bounded = fmin(fmax(seconds, 0), 2e9);
    time_t whole = (time_t)bounded;
    return (struct timespec){whole, (long)((bounded - (double)whole) * 1e9)};
}

double yk_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

void yk_sleep(double seconds)
{
    struct timespec length = to_timespec(seconds);
    nanosleep(&length, NULL);
}

bool yk_wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex, double deadline)
{
    struct timespec until = to_timespec(deadline);
    return pthread_cond_timedwait(condition, mutex, &until) != ETIMEDOUT;
}

void yk_condition_init(pthread_cond_t *condition)
{
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}
