#include "run/faults.h"

#include <stdlib.h>
#include <string.h>

#include "memory/budget.h"

enum {
    LEAST_ROOM = 16 * YK_WINDOW_ALIGNMENT
};

static void keep_first(struct yk_failure *failure, yoke_status status)
{
    if (!failure->status)
        *failure = (struct yk_failure){status, strdup(yoke_last_error())};
}

yoke_status yk_failure_raise(const struct yk_failure *failure)
{
    if (!failure->status)
        return YOKE_OK;
    return yk_fail(failure->status, "%s", failure->message ? failure->message : "out of host memory");
}

void yk_block_run(yk_run *run, yoke_status status)
{
    run->faults.blocked = true;
    keep_first(&run->faults.cause, status);
}

void yk_fault(yk_run *run, yoke_device *device, yoke_status status)
{
    yk_faults *faults = &run->faults;
    yk_log(&run->runner->manager->logger, YK_LOG_FAULT, "kernel \"%s\": %s", run->request.kernel->name,
           yoke_last_error());
    keep_first(&faults->cause, status);
    faults->count++;
    if (!device)
        return;
    if (status == YOKE_ERROR_DEVICE)
        yk_device_retire(device);
    if (status != YOKE_ERROR_MEMORY || ++faults->shortages[device->index] > YK_MOST_SHORTAGES)
        faults->excluded |= yk_device_bit(device);
}

void yk_postpone(yk_run *run, yk_span items)
{
    yk_span_set_add(&run->faults.undone, items);
}

void yk_doom(yk_run *run, yk_span items)
{
    yk_span_set_add(&run->faults.doomed, items);
}

bool yk_has_leftovers(const yk_run *run)
{
    return !yk_span_set_empty(&run->faults.undone) || !yk_span_set_empty(&run->faults.doomed);
}

/* Where there was no memory to list items, done ones may lie among them, so none of that hull may run. */
yk_span yk_take_leftover(yk_run *run, bool *can_run)
{
    yk_faults *faults = &run->faults;
    yk_span spilled = yk_span_hull(faults->undone.spilled, faults->doomed.spilled);
    faults->undone.spilled = faults->doomed.spilled = (yk_span){0};
    *can_run = yk_span_empty(spilled) && faults->doomed.count == 0;
    if (!yk_span_empty(spilled))
        return spilled;
    return yk_span_set_take(*can_run ? &faults->undone : &faults->doomed);
}

void yk_drop_leftovers(yk_run *run)
{
    yk_span_set_free(&run->faults.undone);
    yk_span_set_free(&run->faults.doomed);
}

bool yk_give_second_chance(yk_run *run)
{
    yk_faults *faults = &run->faults;
    if (faults->retried || !faults->excluded || faults->cause.status != YOKE_ERROR_DEVICE)
        return false;
    faults->retried = true;
    faults->excluded = 0;
    return true;
}

/* Each device has its shortages and its failure twice. Only the host's faults can come to more. */
bool yk_is_hopeless(const yk_run *run)
{
    return run->faults.count > 2 * (YK_MOST_SHORTAGES + 2) * run->runner->manager->device_count;
}

/* A loss says which rows, and its cause why. Any other failure only follows from the cause. */
void yk_keep_error(yk_run *run, yoke_status status)
{
    const struct yk_failure *cause = &run->faults.cause;
    if (cause->status && status != YOKE_ERROR_LOST)
        status = yk_failure_raise(cause);
    else if (cause->message && !strstr(yoke_last_error(), cause->message))
        yk_error_set("%s (%s)", yoke_last_error(), cause->message);
    keep_first(&run->faults.error, status);
}

/* After running out of memory a device first gets all idle buffers evicted, and then ever less to hold. */
size_t yk_room_for(const yk_run *run, const yoke_device *device)
{
    size_t room = yk_budget_available(device);
    size_t whole = 0;
    size_t cut = 0;
    YK_FOR_USES (use, &run->request) {
        whole += use->whole ? use->buffer->size : 0;
        cut += use->whole ? 0 : use->buffer->size;
    }
    const struct yk_ceiling *ceiling = &run->runner->ceilings[device->index];
    if (ceiling->room > 2 * whole && yk_graph_now(yk_run_graph(run)) < ceiling->until)
        room = yk_min(room, ceiling->room);
    unsigned shortages = run->faults.shortages[device->index];
    if (shortages < 2)
        return room;
    return yk_min(room, whole + yk_max(yk_min(room, cut) >> (shortages - 1), LEAST_ROOM));
}

/* A small room says more about the run than about the device. */
void yk_note_room(const yk_run *run, const yoke_device *device, size_t room)
{
    if (run->faults.shortages[device->index] >= 2 && room >= YK_LEAST_PARTITIONED)
        run->runner->ceilings[device->index] =
            (struct yk_ceiling){room, yk_graph_now(yk_run_graph(run)) + YK_SHORTAGE_SECONDS};
}

void yk_faults_free(yk_faults *faults)
{
    if (!faults->cause.status && !faults->error.status && !faults->undone.spans)
        return;
    yk_span_set_free(&faults->undone);
    yk_span_set_free(&faults->doomed);
    free(faults->cause.message);
    free(faults->error.message);
}
