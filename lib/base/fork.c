#include "base/fork.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "base/error.h"

static atomic_bool forked;

static void note_fork(void)
{
    forked = true;
}

static void watch_forks(void)
{
    pthread_atfork(NULL, NULL, note_fork);
}

yoke_status yk_check_not_forked(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    if (forked)
        return yk_fail(YOKE_ERROR_FORKED, "OpenCL cannot be used in a child forked after its parent used it: "
                                          "fork before the first manager is made, or exec in the child");
    return YOKE_OK;
}
