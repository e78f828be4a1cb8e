/* Work on the host's cores. A lane is one thread's part of a job. */
#ifndef TOOLS_LANES_H
#define TOOLS_LANES_H

#include <pthread.h>

#include <yoke/yoke.h>

enum {
    MAX_LANES = 128
};

typedef yoke_status lane_work(void *context, size_t lane);

/* A lane that runs beside the caller, or at task_finish if there is no thread to be had. */
typedef struct task {
    lane_work *work;
    void *context;
    size_t lane;
    bool has_thread;
    pthread_t thread;
    yoke_status status;
    char *error;
} task;

void task_start(task *out, lane_work *work, void *context, size_t lane);

/* Returns the lane's status, and makes its error the caller's. */
yoke_status task_finish(task *started);

/* How many lanes suit a job of so many pieces: from 1 to the cores that the process may use. */
size_t lanes_for(size_t pieces);

/* Runs lane 0 on the caller's thread and the others beside it. The first lane that fails gives the error. */
yoke_status lanes_run(size_t count, lane_work *work, void *context);

#endif
