#include "lanes.h"

#include <sched.h>
#include <string.h>

#include "basics.h"

static void *perform(void *context)
{
    task *own = context;
    own->status = own->work(own->context, own->lane);
    if (own->status)
        own->error = strdup(yoke_last_error());
    return NULL;
}

void task_start(task *out, lane_work *work, void *context, size_t lane)
{
    *out = (task){.work = work, .context = context, .lane = lane};
    out->has_thread = pthread_create(&out->thread, NULL, perform, out) == 0;
}

static yoke_status take_outcome(task *done)
{
    if (done->status)
        yoke_set_error(done->status, "%s", done->error ? done->error : "out of memory");
    free(done->error);
    return done->status;
}

yoke_status task_finish(task *started)
{
    if (started->has_thread)
        pthread_join(started->thread, NULL);
    else
        perform(started);
    return take_outcome(started);
}

size_t lanes_for(size_t pieces)
{
    cpu_set_t allowed;
    size_t cores = MAX_LANES; /* the call fails where they are too many for the set */
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        cores = smaller((size_t)CPU_COUNT(&allowed), MAX_LANES);
    return larger(smaller(pieces, cores), 1);
}

yoke_status lanes_run(size_t count, lane_work *work, void *context)
{
    task tasks[MAX_LANES];
    for (size_t lane = 1; lane < count; lane++)
        task_start(&tasks[lane], work, context, lane);
    task first = {.work = work, .context = context};
    perform(&first);
    yoke_status status = YOKE_OK;
    for (size_t lane = count; lane-- > 1;)
        if (task_finish(&tasks[lane]))
            status = tasks[lane].status;
    return take_outcome(&first) ? first.status : status;
}
