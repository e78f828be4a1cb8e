/* What carries out commands and keeps the time. Planning reaches devices only through this, so a simulator
 * can stand in for them. One thread at a time calls it. */
#ifndef YK_STREAM_EXECUTOR_H
#define YK_STREAM_EXECUTOR_H

#include "stream/command.h"

/* What the caller does after a submit, or during a wait. */
typedef enum yk_role {
    YK_LEAVES,  /* it goes on with other things, and must not be held up by a long command */
    YK_RETURNS, /* the same, but it is through with planning and may see short commands out */
    YK_WORKS    /* it has nothing else to do, so it saves the waking of a thread */
} yk_role;

typedef struct yk_executor yk_executor;

struct yk_executor {
    /* Takes `first` and those that follow it by `next`. */
    void (*submit)(yk_executor *self, yk_command *first, yk_role role);

    /* Returns once any of the submitted `commands` is done, or at `deadline`. */
    void (*wait)(yk_executor *self, yk_command *const *commands, size_t count, double deadline, yk_role role);

    /* Lets go of a command that is done, if it has an event. */
    void (*forget)(yk_executor *self, yk_command *command);

    /* Makes the failure of a command that is a culprit this thread's last error, and returns its status. */
    yoke_status (*explain)(yk_executor *self, const yk_command *command);

    /* Once every command is done: lets streams that have failed work again. */
    void (*resume)(yk_executor *self);

    double (*now)(yk_executor *self);

    /* Device memory; with `host`, a view of those bytes. */
    yoke_status (*allocate)(yk_executor *self, yoke_device *device, size_t size, void *host, cl_mem *out);
    void (*release)(yk_executor *self, yoke_device *device, cl_mem memory);

    /* Lets its threads finish what they have begun, and from then on works only within `wait`. */
    void (*halt)(yk_executor *self);

    void (*destroy)(yk_executor *self);
};

/* The one that drives the manager's devices, on at most one thread for each core. */
yoke_status yk_executor_create(yoke_manager *manager, yk_executor **out);

#endif
