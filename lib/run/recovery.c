#include "run/recovery.h"

#include "memory/rows.h"

enum {
    MAX_SQUEEZE = 12
};

void yk_abandon(yk_run *run, yk_span items, yoke_status status)
{
    YK_FOR_USES (use, run->request)
        if (use->writes)
            yk_rows_lose(use->buffer, yk_own_rows(use, items));
    pthread_mutex_lock(&run->lock);
    yk_error_keep_first(&run->error, status);
    pthread_mutex_unlock(&run->lock);
}

void yk_postpone(yk_run *run, yk_span items)
{
    if (yk_span_empty(items))
        return;
    pthread_mutex_lock(&run->lock);
    bool has_room = run->todo_count < YK_MAX_TODO;
    if (has_room)
        run->todo[run->todo_count++] = items;
    pthread_mutex_unlock(&run->lock);
    if (!has_room)
        yk_abandon(run, items, yk_fail(YOKE_ERROR_DEVICE, "too many pieces failed"));
}

void yk_lane_fail(yk_run *run, size_t lane_index, yoke_status status)
{
    yk_lane *lane = run->active[lane_index];
    yk_log(&run->manager->logger, YK_LOG_FAULT, "kernel \"%s\": %s", run->request->kernel->name,
           yoke_last_error());
    if (status == YOKE_ERROR_DEVICE)
        yk_device_retire(lane->device);
    pthread_mutex_lock(&run->lock);
    yk_error_keep_first(&run->cause, status);
    lane->failure = lane->failure ? lane->failure : status;
    yk_span left = run->courses[lane_index].left;
    run->courses[lane_index].left.begin = left.end;
    pthread_cond_broadcast(&run->progress);
    pthread_mutex_unlock(&run->lock);
    yk_postpone(run, left);
}

void yk_draw_consequences(yk_run *run, yk_lane *lane)
{
    yoke_device *device = lane->device;
    yk_device_wait(device, device->queue, NULL, 0);
    yk_windows_distrust(device);
    /* Lost rows are another device's fault; they count only so that the run is sure to end. */
    bool may_go_on = lane->failure == YOKE_ERROR_MEMORY || lane->failure == YOKE_ERROR_LOST;
    if (!may_go_on || ++run->squeeze[device->index] > MAX_SQUEEZE)
        run->excluded |= yk_device_bit(device);
}

bool yk_is_repeatable(const yk_request *request)
{
    YK_FOR_USES (use, request)
        if (use->reads && use->writes && !use->merges)
            return false;
    return true;
}
