#include "stream/staging.h"

#include <string.h>

#include "base/span.h"
#include "stream/pinned.h"

enum {
    LEAST_SHARED = 1 << 20,
    LEAST_STAGED = 4 << 20,
    SLOT_BYTES = 2 << 20,
    LEAST_FULL_SLOTS = 20 << 20, /* shorter transfers get going sooner with half-full slots */
    BYTES_PER_THREAD = 2 << 20,
    MAX_THREADS = 14
};

typedef struct staging {
    yk_direction direction;
    yk_remote remote;
    char *host;
    size_t bytes, chunk;
    atomic_size_t next;
    atomic_int code;
} staging;

typedef struct slot {
    char *memory;
    yk_span bytes;  /* of the transfer */
    cl_event event; /* while they travel */
} slot;

cl_int yk_enqueue_transfer(yk_direction direction, yk_remote remote, void *host, size_t bytes, bool blocking,
                           yk_events after, cl_event *event)
{
    yk_driver_lock(remote.device);
    cl_int code = direction == YK_UP
                      ? clEnqueueWriteBuffer(remote.queue, remote.memory, blocking, remote.offset, bytes,
                                             host, after.count, after.events, event)
                      : clEnqueueReadBuffer(remote.queue, remote.memory, blocking, remote.offset, bytes, host,
                                            after.count, after.events, event);
    yk_driver_unlock(remote.device);
    return code;
}

/* On NVIDIA a blocking call holds up the transfers of all other threads, but is faster for ordinary memory.
 */
cl_int yk_transfer_and_wait(yk_direction direction, yk_remote remote, void *host, size_t bytes)
{
    bool blocking =
        !remote.device->traits.nvidia || bytes < LEAST_SHARED || !yk_pinned_holds(remote.device, host, bytes);
    cl_int code = yk_enqueue_transfer(direction, remote, host, bytes, blocking, (yk_events){0}, NULL);
    if (code != CL_SUCCESS || blocking)
        return code;
    yk_driver_lock(remote.device);
    code = clFinish(remote.queue);
    yk_driver_unlock(remote.device);
    return code;
}

static void note(staging *job, cl_int code)
{
    if (code != CL_SUCCESS)
        job->code = code;
}

static bool claim_chunk(staging *job, yk_span *bytes)
{
    size_t begin = atomic_fetch_add(&job->next, job->chunk);
    *bytes = (yk_span){begin, yk_min(begin + job->chunk, job->bytes)};
    return begin < job->bytes && job->code == CL_SUCCESS;
}

static yk_remote remote_at(const staging *job, yk_span bytes)
{
    yk_remote remote = job->remote;
    remote.offset += bytes.begin;
    return remote;
}

static void start(staging *job, slot *through)
{
    size_t size = yk_span_size(through->bytes);
    if (job->direction == YK_UP)
        memcpy(through->memory, job->host + through->bytes.begin, size);
    note(job, yk_enqueue_transfer(job->direction, remote_at(job, through->bytes), through->memory, size,
                                  false, (yk_events){0}, &through->event));
    yk_driver_lock(job->remote.device);
    note(job, clFlush(job->remote.queue));
    yk_driver_unlock(job->remote.device);
}

static void finish(staging *job, slot *through)
{
    if (!through->event)
        return;
    yk_driver_lock(job->remote.device);
    cl_int code = clWaitForEvents(1, &through->event);
    clReleaseEvent(through->event);
    if (code != CL_SUCCESS)
        clFinish(job->remote.queue);
    yk_driver_unlock(job->remote.device);
    through->event = NULL;
    note(job, code);
    if (code == CL_SUCCESS && job->direction == YK_DOWN)
        memcpy(job->host + through->bytes.begin, through->memory, yk_span_size(through->bytes));
}

static void copy_unstaged(staging *job)
{
    for (yk_span bytes; claim_chunk(job, &bytes);)
        note(job, yk_enqueue_transfer(job->direction, remote_at(job, bytes), job->host + bytes.begin,
                                      yk_span_size(bytes), true, (yk_events){0}, NULL));
}

static void copy_chunks(void *context, size_t thread)
{
    (void)thread;
    staging *job = context;
    void *pinned = NULL;
    if (job->next >= job->bytes) /* this thread came late */
        return;
    if (yk_pinned_take(job->remote.device, 2 * SLOT_BYTES, &pinned) != YOKE_OK) {
        copy_unstaged(job);
        return;
    }
    slot slots[2] = {{.memory = pinned}, {.memory = (char *)pinned + SLOT_BYTES}};
    size_t turn = 0;
    for (; claim_chunk(job, &slots[turn].bytes); turn ^= 1) {
        start(job, &slots[turn]);
        finish(job, &slots[turn ^ 1]);
    }
    finish(job, &slots[turn ^ 1]);
    yk_pinned_give_back(job->remote.device->manager, pinned);
}

bool yk_is_staged(const yoke_device *device, size_t bytes)
{
    return bytes >= LEAST_STAGED && device->traits.discrete && device->traits.pinning_flags &&
           device->manager->cores > 1;
}

cl_int yk_stage(yk_direction direction, yk_remote remote, void *host, size_t bytes)
{
    yoke_manager *manager = remote.device->manager;
    size_t cores = manager->cores;
    size_t threads = yk_min(yk_min(cores - cores / 8, MAX_THREADS), bytes / BYTES_PER_THREAD);
    size_t chunk = bytes < LEAST_FULL_SLOTS ? SLOT_BYTES / 2 : SLOT_BYTES;
    staging job = {.direction = direction, .remote = remote, .host = host, .bytes = bytes, .chunk = chunk};
    yk_parallel(manager->threads, threads, copy_chunks, &job);
    return job.code;
}
