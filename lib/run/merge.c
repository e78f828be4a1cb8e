#include "run/merge.h"

#include <stdlib.h>

#include "memory/acquire.h"
#include "memory/contents.h"
#include "memory/settle.h"
#include "run/faults.h"
#include "stream/host_work.h"

typedef struct partial {
    yk_block *on_device, *on_host;
} partial;

typedef struct contributor {
    partial *partials; /* by use */
    bool is_spoiled;   /* its partials hold part of a piece */
    yk_span_set done;  /* the items that they hold */
} contributor;

typedef struct yk_merge {
    bool pending[YK_MAX_ARGS]; /* by use: the partials have not been combined */
    size_t pending_count, use_count;
    yk_devices contributors; /* whose partials have been reset */
    contributor devices[];
} yk_merge;

#define FOR_PENDING(use, run)                                                                                \
    YK_FOR_USES (use, &(run)->request)                                                                       \
        if ((run)->merge->pending[yk_use_index(&(run)->request, use)])

static partial *partial_of(const yk_run *run, size_t device, const yk_use *use)
{
    return &run->merge->devices[device].partials[yk_use_index(&run->request, use)];
}

yk_block *yk_partial_of(const yk_run *run, const yoke_device *device, const yk_use *use)
{
    return partial_of(run, device->index, use)->on_device;
}

static yoke_status create(const yk_assignment *work)
{
    yk_run *run = work->run;
    size_t devices = run->runner->manager->device_count;
    size_t uses = run->request.use_count;
    yk_merge *merge = calloc(1, sizeof *merge + devices * (sizeof(contributor) + uses * sizeof(partial)));
    if (!merge)
        return yk_fail_memory();
    for (size_t i = 0; i < devices; i++)
        merge->devices[i].partials = (partial *)(merge->devices + devices) + i * uses;
    for (size_t i = 0; i < uses; i++) {
        merge->pending[i] = yk_is_apart(work, &run->request.uses[i]);
        merge->use_count += merge->pending[i];
    }
    merge->pending_count = merge->use_count;
    run->merge = merge;
    run->runner->merges++;
    return YOKE_OK;
}

static yoke_status take_partials(yk_run *run, yoke_device *device)
{
    yoke_status status = YOKE_OK;
    FOR_PENDING (use, run) {
        partial *taken = partial_of(run, device->index, use);
        if (!status)
            status = yk_block_take(device, YK_ON_DEVICE, use->buffer->size, SIZE_MAX, &taken->on_device);
        if (!status)
            status = yk_block_take(device, YK_ON_HOST, use->buffer->size, SIZE_MAX, &taken->on_host);
    }
    return status;
}

yoke_status yk_merge_open(const yk_assignment *work, yoke_device **culprit)
{
    bool has_any = false;
    YK_FOR_USES (use, &work->run->request)
        has_any |= yk_is_apart(work, use);
    *culprit = NULL;
    yoke_status status = has_any ? create(work) : YOKE_OK;
    for (size_t i = 0; has_any && !status && i < work->lane_count; i++) {
        *culprit = work->lanes[i]->device;
        status = take_partials(work->run, *culprit);
    }
    if (status)
        yk_merge_close(work->run);
    return status;
}

void yk_merge_close(yk_run *run)
{
    yk_merge *merge = run->merge;
    if (!merge)
        return;
    for (size_t i = 0; i < run->runner->manager->device_count; i++) {
        YK_FOR_USES (use, &run->request) {
            yk_block_give_back(partial_of(run, i, use)->on_device);
            yk_block_give_back(partial_of(run, i, use)->on_host);
        }
        yk_span_set_free(&merge->devices[i].done);
    }
    free(merge);
    run->merge = NULL;
    run->runner->merges--;
}

static yoke_status plan_reset(yk_run *run, const yk_use *use, const yk_place *to)
{
    yk_stripes all = yk_stripes_of(yk_all_bytes(use->buffer));
    if (use->footprint.sharing == YK_SCATTERED)
        return yk_acquire(&run->plan, use->buffer, &all, to, 0);
    yk_number identity = {0};
    yk_identity(use->footprint.type, use->footprint.op, &identity);
    yk_command *command = NULL;
    return yk_plan_fill(&run->plan, use->buffer, to, all.hull, identity, yk_type_size(use->footprint.type),
                        &command);
}

yoke_status yk_merge_plan_reset(yk_run *run, const yoke_device *device)
{
    yoke_status status = YOKE_OK;
    FOR_PENDING (use, run) {
        yk_place to = yk_place_in_block(yk_partial_of(run, device, use), 0);
        if (!status)
            status = plan_reset(run, use, &to);
    }
    run->merge->contributors |= status ? 0 : yk_device_bit(device);
    return status;
}

static yoke_status plan_downloads(yk_plan *plan, const yk_run *run, yoke_device *device)
{
    yoke_status status = YOKE_OK;
    FOR_PENDING (use, run) {
        const partial *result = partial_of(run, device->index, use);
        yk_place to = yk_place_in_block(result->on_host, 0);
        yk_place from = yk_place_in_block(result->on_device, 0);
        yk_command *command = NULL;
        if (!status)
            status = yk_plan_copy(plan, use->buffer, &to, &from,
                                  &(yk_selection){.hull = yk_all_bytes(use->buffer)}, device, YK_KERNELS,
                                  &command);
    }
    return status;
}

/* It waits for the partials of every buffer, so that a device's items reach all of them or none. */
static yoke_status order_after_downloads(yk_run *run, yk_command *command)
{
    yoke_status status = YOKE_OK;
    for (size_t i = 0; i < run->runner->manager->device_count; i++) {
        FOR_PENDING (use, run) {
            if (status || !(run->merge->contributors >> i & 1))
                continue;
            yk_place from = yk_place_in_block(partial_of(run, i, use)->on_host, 0);
            status = yk_place_access(&from, use->buffer, command, yk_all_bytes(use->buffer), false);
        }
    }
    return status;
}

/* `inputs` has room for every device. */
static yk_combine_command combination(const yk_run *run, const yk_use *use, yk_devices from, char **inputs)
{
    const yk_footprint *footprint = &use->footprint;
    yk_combine_command combine = {use->buffer->host.bytes, inputs,        0, use->buffer->size,
                                  footprint->type,         footprint->op, 0};
    if (footprint->sharing == YK_SCATTERED)
        combine.write_size = footprint->write_size;
    for (; from; from &= from - 1)
        inputs[combine.input_count++] = partial_of(run, (size_t)__builtin_ctzll(from), use)->on_host->host;
    return combine;
}

static yoke_status plan_combine(yk_run *run, const yk_use *use)
{
    yoke_buffer *buffer = use->buffer;
    size_t devices = run->runner->manager->device_count;
    yk_command *command = yk_graph_add(yk_run_graph(run), &run->plan.batch, YK_COMBINE, NULL, YK_KERNELS,
                                       devices * sizeof(char *));
    if (!command)
        return YOKE_ERROR_MEMORY;
    command->combine = combination(run, use, run->merge->contributors, command->operands);
    yk_place host = yk_place_on_host(buffer);
    yk_stripes all = yk_stripes_of(yk_all_bytes(buffer));
    yoke_status status = order_after_downloads(run, command);
    if (!status)
        status = yk_place_access(&host, buffer, command, all.hull, true);
    return status ? status : yk_commit_write(buffer, &all, &host, command);
}

yoke_status yk_merge_plan_combine(yk_run *run)
{
    yoke_manager *manager = run->runner->manager;
    yoke_status status = YOKE_OK;
    FOR_PENDING (use, run)
        if (!status)
            status = yk_acquire_on_host(&run->plan, use->buffer,
                                        &(yk_stripes){.hull = yk_all_bytes(use->buffer)}, 0);
    for (size_t i = 0; !status && i < manager->device_count; i++)
        if (run->merge->contributors >> i & 1)
            status = plan_downloads(&run->plan, run, &manager->devices[i]);
    FOR_PENDING (use, run)
        if (!status)
            status = plan_combine(run, use);
    return status;
}

void yk_merge_note(yk_run *run, const yk_command *command)
{
    yk_merge *merge = run->merge;
    if (command->kind == YK_LAUNCH && yk_counts(command)) {
        yk_span_set_add(&merge->devices[command->device->index].done, command->launch.items);
    } else if (command->kind == YK_LAUNCH) {
        merge->devices[command->device->index].is_spoiled = true;
    } else if (command->kind == YK_COMBINE) {
        /* They were added in the order of the uses. */
        size_t first = 0;
        while (!merge->pending[first])
            first++;
        merge->pending[first] = false;
        merge->pending_count--;
    }
}

bool yk_merge_is_complete(const yk_run *run)
{
    return !run->merge || run->merge->pending_count == 0;
}

typedef struct rescue {
    yk_run *run;
    yoke_device *device;
} rescue;

static yoke_status plan_rescue(yk_plan *plan, void *context)
{
    const rescue *work = context;
    if (plan->unreadable)
        return yk_fail(YOKE_ERROR_DEVICE, "%s", work->device->failure_text);
    return plan_downloads(plan, work->run, work->device);
}

static void lose(yk_run *run, const yk_use *use)
{
    yk_stripes all = yk_stripes_of(yk_all_bytes(use->buffer));
    if (run->faults.cause.status)
        yk_failure_raise(&run->faults.cause);
    yk_contents_lose(use->buffer, &all);
    yk_keep_error(run, yk_contents_check(use->buffer, &all));
}

static void combine_now(yk_run *run, yk_devices from, const yk_use *use)
{
    yoke_buffer *buffer = use->buffer;
    if (yk_contents_fetch(buffer, yk_all_bytes(buffer)) ||
        yk_contents_take_over(buffer, yk_all_bytes(buffer))) {
        lose(run, use);
        return;
    }
    char *inputs[YK_MAX_DEVICES];
    yk_combine_command combine = combination(run, use, from, inputs);
    yk_combine_on_host(buffer->manager, &combine);
}

/* Whether the items can run again from the start, partial results aside: they update no byte in place. */
static bool is_repeatable(const yk_run *run, const contributor *from)
{
    YK_FOR_USES (use, &run->request)
        if (yk_use_writes(use) && (use->modes & YK_MAY_READ) && !yk_has_partials(use->footprint.sharing))
            return false;
    return run->merge->pending_count == run->merge->use_count && yk_span_empty(from->done.spilled);
}

/* Whether the device has partial results to give, which are then on the host. */
static bool fetch_partials(yk_run *run, yoke_device *device)
{
    const contributor *from = &run->merge->devices[device->index];
    return !yk_span_set_empty(&from->done) && !from->is_spoiled && !run->faults.blocked &&
           yk_carry_out(run->runner->memory, plan_rescue, &(rescue){run, device}) == YOKE_OK;
}

static void write_off(yk_run *run, contributor *from)
{
    if (is_repeatable(run, from)) {
        while (from->done.count)
            yk_postpone(run, yk_span_set_take(&from->done));
    } else if (!yk_span_set_empty(&from->done)) {
        FOR_PENDING (use, run)
            lose(run, use);
    }
}

/* All are combined at once, since changes are told from what the buffer held before any. */
static void salvage(yk_run *run)
{
    yoke_manager *manager = run->runner->manager;
    yk_devices fetched = 0;
    for (size_t i = 0; i < manager->device_count; i++) {
        if (fetch_partials(run, &manager->devices[i]))
            fetched |= yk_device_bit(&manager->devices[i]);
        else
            write_off(run, &run->merge->devices[i]);
    }
    FOR_PENDING (use, run)
        if (fetched)
            combine_now(run, fetched, use);
}

void yk_merge_salvage(yk_run *run)
{
    if (!yk_merge_is_complete(run))
        salvage(run);
    yk_merge_close(run);
}
