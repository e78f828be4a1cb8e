/* The public calls that run a kernel, at once or queued. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "program/launch.h"
#include "run/execute.h"

/* Its values follow the arguments. */
typedef struct run_job {
    yk_job job;
    yoke_kernel *kernel;
    yoke_range range;
    size_t arg_count;
    yoke_arg args[];
} run_job;

static yoke_status run_in_turn(yoke_kernel *kernel, const yoke_range *range, const yoke_arg *args,
                               size_t arg_count, yk_waiting waiting)
{
    yk_request request;
    bool declined = false;
    yoke_status status = yk_request_init(&request, kernel, range, args, arg_count);
    return status ? status : yk_execute(&request, waiting, &declined);
}

yoke_status yoke_run_range(yoke_kernel *kernel, const yoke_range *range, const yoke_arg *args,
                           size_t arg_count)
{
    if (!kernel)
        return yk_fail(YOKE_ERROR_ARGUMENT, "the run's kernel is NULL");
    yoke_status status = yk_turn_enter(kernel->manager->turn);
    if (status)
        return status;
    status = run_in_turn(kernel, range, args, arg_count, YK_WAIT);
    yk_turn_leave(kernel->manager->turn);
    return status;
}

yoke_status yoke_run(yoke_kernel *kernel, size_t items, const yoke_arg *args, size_t arg_count)
{
    return yoke_run_range(kernel, &(yoke_range){.size = {items}}, args, arg_count);
}

static yoke_status run_queued(yk_job *job)
{
    const run_job *queued = (const run_job *)job;
    return run_in_turn(queued->kernel, &queued->range, queued->args, queued->arg_count, YK_DEFER_OR_WAIT);
}

static yoke_status queue(const yk_request *request)
{
    if (yk_span_empty(request->items))
        return YOKE_OK;
    yoke_status status = yk_launch_check_possible(request->kernel, &request->range, request->local_bytes);
    if (status)
        return status;
    size_t args_size = request->arg_count * sizeof(yoke_arg);
    size_t values_size = 0;
    for (size_t i = 0; i < request->arg_count; i++)
        values_size += request->args[i].kind == YOKE_ARG_VALUE ? request->args[i].size : 0;
    run_job *queued = malloc(sizeof *queued + args_size + values_size);
    if (!queued)
        return yk_fail_memory();
    *queued = (run_job){{.run = run_queued}, request->kernel, request->range, request->arg_count};
    char *values = (char *)queued->args + args_size;
    for (size_t i = 0; i < request->arg_count; i++) {
        yoke_arg *arg = &queued->args[i];
        *arg = request->args[i];
        if (arg->kind == YOKE_ARG_VALUE) {
            arg->value = memcpy(values, arg->value, arg->size);
            values += arg->size;
        }
    }
    yk_turn_queue(request->kernel->manager->turn, &queued->job);
    return YOKE_OK;
}

/* A short run on one device is launched from here; any other goes to the dispatcher. Within a turn of its
 * own, as the primitives hold, the caller cannot hand over and waits where it must. */
yoke_status yoke_run_range_async(yoke_kernel *kernel, const yoke_range *range, const yoke_arg *args,
                                 size_t arg_count)
{
    yk_request request;
    yoke_status status = yk_request_init(&request, kernel, range, args, arg_count);
    if (status)
        return status;
    yk_turn *turn = kernel->manager->turn;
    bool declined = true;
    if (yk_turn_try_enter(turn)) {
        status =
            yk_execute(&request, yk_turn_nested(turn) ? YK_DEFER_OR_WAIT : YK_DEFER_OR_DECLINE, &declined);
        yk_turn_leave(turn);
    } else {
        status = yk_check_not_forked();
    }
    return !status && declined ? queue(&request) : status;
}

yoke_status yoke_run_async(yoke_kernel *kernel, size_t items, const yoke_arg *args, size_t arg_count)
{
    return yoke_run_range_async(kernel, &(yoke_range){.size = {items}}, args, arg_count);
}

yoke_status yoke_wait(yoke_manager *manager)
{
    return yoke_wait_for(manager, INFINITY);
}

yoke_status yoke_wait_for(yoke_manager *manager, double seconds)
{
    if (!manager)
        return yk_fail(YOKE_ERROR_ARGUMENT, "the manager to wait for is NULL");
    if (!(seconds >= 0))
        return yk_fail(YOKE_ERROR_ARGUMENT, "a deadline cannot be negative or NaN");
    return yk_turn_wait(manager->turn, yk_now() + seconds);
}
