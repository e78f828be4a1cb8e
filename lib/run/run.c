/* The public calls that run a kernel, at once or queued. */
#include "run/run.h"

#include <math.h>
#include <stdlib.h>

#include "base/clock.h"
#include "run/life.h"
#include "run/runner.h"

typedef struct run_job {
    yk_job job;
    yk_run *run;
} run_job;

static yoke_status create(yoke_kernel *kernel, const yoke_range *range, const yk_run_extras *extras,
                          const yoke_arg *args, size_t arg_count, yk_run **out)
{
    yoke_status status = yk_run_create(kernel, range, args, arg_count, out);
    if (!status && extras)
        yk_request_set_extras(&(*out)->request, extras);
    return status;
}

yoke_status yk_run_with(yoke_kernel *kernel, const yoke_range *range, const yk_run_extras *extras,
                        const yoke_arg *args, size_t arg_count)
{
    if (!kernel)
        return yk_fail(YOKE_ERROR_ARGUMENT, "the run's kernel is NULL");
    yoke_status status = yk_lock_enter(kernel->manager->lock);
    if (status)
        return status;
    yk_run *run = NULL;
    bool declined = false;
    status = create(kernel, range, extras, args, arg_count, &run);
    if (!status)
        status = yk_run_start(run, YK_WAITING, true, &declined);
    yk_lock_leave(kernel->manager->lock);
    return status;
}

yoke_status yoke_run_range(yoke_kernel *kernel, const yoke_range *range, const yoke_arg *args,
                           size_t arg_count)
{
    return yk_run_with(kernel, range, NULL, args, arg_count);
}

yoke_status yoke_run(yoke_kernel *kernel, size_t items, const yoke_arg *args, size_t arg_count)
{
    return yoke_run_range(kernel, &(yoke_range){.size = {items}}, args, arg_count);
}

static yoke_status run_queued(yk_job *job)
{
    yk_run_start_queued(((run_job *)job)->run);
    return YOKE_OK;
}

static yoke_status queue(yk_run *run)
{
    const yk_request *request = &run->request;
    yoke_status status = yk_check_not_forked();
    if (!status && !yk_span_empty(request->items))
        status = yk_launch_check_possible(request->kernel, &request->range, request->local_bytes);
    run_job *queued = status ? NULL : malloc(sizeof *queued);
    if (!queued) {
        yk_run_free(run);
        return status ? status : yk_fail_memory();
    }
    *queued = (run_job){{.run = run_queued}, run};
    yk_lock_queue(request->kernel->manager->lock, &queued->job);
    return YOKE_OK;
}

/* A run is planned here unless that would wait, and then by the dispatcher. Under a lock of its own, as the
 * primitives hold, the caller cannot hand over and waits where it must. */
yoke_status yk_run_with_async(yoke_kernel *kernel, const yoke_range *range, const yk_run_extras *extras,
                              const yoke_arg *args, size_t arg_count)
{
    yk_run *run = NULL;
    yoke_status status = create(kernel, range, extras, args, arg_count, &run);
    if (status)
        return status;
    yk_lock *lock = kernel->manager->lock;
    bool declined = true;
    if (yk_lock_try_enter(lock)) {
        bool nested = yk_lock_nested(lock);
        status = yk_run_start(run, nested ? YK_PRIMITIVE : YK_QUEUING, nested, &declined);
        yk_lock_leave(lock);
    }
    return declined ? queue(run) : status;
}

yoke_status yoke_run_range_async(yoke_kernel *kernel, const yoke_range *range, const yoke_arg *args,
                                 size_t arg_count)
{
    return yk_run_with_async(kernel, range, NULL, args, arg_count);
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
    return yk_lock_wait(manager->lock, yk_now() + seconds);
}
