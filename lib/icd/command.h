/* Commands, and their way to the manager. That keeps them in order, so a command goes there at once unless a
 * user event holds it up, or holds up one that it must follow. */
#ifndef YK_ICD_COMMAND_H
#define YK_ICD_COMMAND_H

#include "icd/types.h"
#include "memory/box.h"
#include "run/run.h"

enum {
    YK_LONGEST_PATTERN = 128
};

/* It names only the manager's objects, which see to it that they outlive their work. */
typedef struct yk_order {
    /* Does the work and waits for it; NULL if there is none. */
    yoke_status (*perform)(const struct yk_order *order);
    /* Queues it with the manager instead; NULL if it cannot. */
    yoke_status (*start)(const struct yk_order *order);
    size_t bytes; /* that it may move */
    const yoke_arg *args;
    size_t arg_count;
    union {
        struct {
            yk_box to, from;
            size_t size[3];
        } copy;
        struct {
            yoke_buffer *buffer;
            yk_span bytes;
            yoke_access access;
            size_t period;
            char pattern[YK_LONGEST_PATTERN];
        } part;
        struct {
            yoke_kernel *kernel;
            yoke_range range;
            yk_run_extras extras;
        } launch;
    };
} yk_order;

/* A clEnqueue call, with the objects that its order comes from. */
typedef struct yk_enqueuing {
    cl_command_queue queue;
    cl_command_type type;
    cl_uint wait_count;
    const cl_event *wait_list;
    cl_event *event;
    bool blocks;
    void *const *objects;
    size_t object_count;
} yk_enqueuing;

/* Checks the wait list. The queue is valid. */
cl_int yk_enqueue(const yk_enqueuing *call, const yk_order *order);

/* Submits the commands that nothing holds up any more. */
void yk_submit_ready(void);

/* Waits until the queue has submitted all its commands. */
void yk_await_submission(cl_command_queue queue);

#endif
