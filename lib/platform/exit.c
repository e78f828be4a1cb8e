/* exit() destroys a driver's static objects, and a thread that is compiling or launching in it then crashes.
 * So before that, no further queued job is begun, and the work under way gets time to end. */
#include "platform/exit.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "platform/wait.h"

enum {
    PATIENCE_SECONDS = 10 /* a kernel that hangs must not keep the process alive */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards the list */
static yoke_manager *watched;
static atomic_size_t watched_count;

static void *bring_to_rest(void *unused)
{
    pthread_mutex_lock(&lock);
    for (yoke_manager *manager = watched; manager; manager = manager->next_watched) {
        yk_lock_halt(manager->lock);
        for (size_t i = 0; i < manager->device_count; i++)
            yk_device_wait(&manager->devices[i], manager->devices[i].queue, NULL, 0);
    }
    pthread_mutex_unlock(&lock);
    return unused;
}

/* OpenCL has no wait with a deadline, but a thread can be joined with one. */
static void before_exit(void)
{
    static atomic_bool done;
    if (!watched_count || yk_check_not_forked() != YOKE_OK || atomic_exchange(&done, true))
        return;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += PATIENCE_SECONDS;
    pthread_t waiter;
    if (pthread_create(&waiter, NULL, bring_to_rest, NULL) == 0 &&
        pthread_timedjoin_np(waiter, NULL, &deadline) != 0)
        pthread_detach(waiter);
}

/* Exit handlers run newest first, and a driver's compiler goes on adding its own, so atexit is too late for
 * those. glibc runs the exiting thread's thread-local destructors before all of them. */
extern int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library)
    __attribute__((weak));
extern void *__dso_handle;

static void before_main_thread_exits(void *unused)
{
    (void)unused;
    before_exit();
}

__attribute__((constructor)) static void watch_main_thread(void)
{
    if (__cxa_thread_atexit_impl && gettid() == getpid())
        __cxa_thread_atexit_impl(before_main_thread_exits, NULL, &__dso_handle);
}

/* For another C library, or an exit from another thread. */
static void add_exit_handler(void)
{
    atexit(before_exit);
}

void yk_exit_watch(yoke_manager *manager)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, add_exit_handler);
    pthread_mutex_lock(&lock);
    manager->next_watched = watched;
    watched = manager;
    watched_count++;
    pthread_mutex_unlock(&lock);
}

void yk_exit_forget(yoke_manager *manager)
{
    pthread_mutex_lock(&lock);
    yoke_manager **link = &watched;
    while (*link && *link != manager)
        link = &(*link)->next_watched;
    if (*link) {
        *link = manager->next_watched;
        watched_count--;
    }
    pthread_mutex_unlock(&lock);
}
