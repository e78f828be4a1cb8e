#include "primitives/portions.h"

#include <stdlib.h>

#include <yoke/manager.h>
#include <yoke/sizes.h>

#include "base/array.h"
#include "primitives/placement.h"

enum {
    MOST_AT_ONCE = 12 /* portions, each with its scratch */
};

typedef struct cutting {
    const yk_portioned_work *work;
    yk_devices devices;
    size_t blocks;
    yk_portion *portions;
    size_t count, capacity;
} cutting;

static double weight_of(const yk_call *call, const cutting *self, size_t device)
{
    const yoke_manager *manager = call->manager;
    if (!(self->devices >> device & 1))
        return 0;
    if (manager->split_fixed && manager->split[device] > 0)
        return manager->split[device];
    return 1 + manager->devices[device].traits.power;
}

/* The device in whose share of all blocks `block` lies, and where that share ends. */
static yoke_device *owner_by_share(const yk_call *call, const cutting *self, size_t block, size_t *end)
{
    double total = 0, so_far = 0;
    for (size_t i = 0; i < call->manager->device_count; i++)
        total += weight_of(call, self, i);
    for (size_t i = 0;; i++) {
        so_far += weight_of(call, self, i);
        *end = (size_t)(so_far / total * (double)self->blocks + 0.5);
        if (block < *end)
            return &call->manager->devices[i];
    }
}

/* The most blocks in a portion. If not all fit, half of the room is left to the rows that the device holds.
 */
static size_t capacity_of(const yk_call *call, const cutting *self, yoke_device *device)
{
    const yk_portioned_work *work = self->work;
    size_t room = yk_room(call, device);
    room -= yk_min(room, work->fixed_bytes);
    size_t rows = yk_min(room / work->row_bytes, yk_buffer_room(call, device) / work->widest_row);
    size_t blocks = rows >= work->bulk->rows ? self->blocks : rows / 2 / work->tiling->block_rows;
    return yk_max(1, yk_min(blocks, UINT32_MAX / work->tiling->cut.block_length));
}

static yoke_status add_portion(cutting *self, yoke_device *device, yk_span blocks)
{
    if (!YK_RESERVE(self->portions, self->capacity, self->count + 1))
        return yk_fail_memory();
    size_t tiles = self->work->tiling->cut.block_tiles;
    self->portions[self->count++] = (yk_portion){{blocks.begin * tiles, blocks.end * tiles}, device, NULL};
    return YOKE_OK;
}

static bool holds(const cutting *self, const yoke_device *device, yk_span blocks)
{
    const yoke_buffer *bulk = self->work->bulk;
    size_t rows = self->work->tiling->block_rows;
    return yk_holds_rows(bulk, (yk_span){blocks.begin * rows, yk_min(blocks.end * rows, bulk->rows)}, device);
}

/* Where the blocks end that the device holds, from the first of `blocks` on and among them. */
static size_t end_of_held(const cutting *self, const yoke_device *device, yk_span blocks)
{
    if (!holds(self, device, (yk_span){blocks.begin, blocks.begin + 1}))
        return blocks.begin;
    for (yk_span open = {blocks.begin + 1, blocks.end};;) {
        if (yk_span_empty(open))
            return open.begin;
        size_t middle = open.end - yk_span_size(open) / 2;
        if (holds(self, device, (yk_span){blocks.begin, middle}))
            open.begin = middle;
        else
            open.end = middle - 1;
    }
}

/* Blocks go to a device that holds them. Their share decides if none or several do. Sets where the blocks end
 * that follow `block` to its device. */
static yoke_device *owner_of(const yk_call *call, const cutting *self, size_t block, size_t *end)
{
    yoke_device *by_share = owner_by_share(call, self, block, end);
    if (self->devices == yk_device_bit(by_share))
        return by_share;
    yk_span share = {block, *end};
    if ((*end = end_of_held(self, by_share, share)) > block)
        return by_share;
    for (size_t i = 0; i < call->manager->device_count; i++) {
        yoke_device *device = &call->manager->devices[i];
        if (self->devices >> i & 1 && (*end = end_of_held(self, device, share)) > block)
            return device;
    }
    *end = block + 1;
    return by_share;
}

/* Cuts each stretch of blocks with one owner into the portions that fit there. */
static yoke_status cut_portions(const yk_call *call, cutting *self)
{
    yoke_status status = YOKE_OK;
    for (size_t block = 0, end; !status && block < self->blocks; block = end) {
        yoke_device *device = owner_of(call, self, block, &end);
        for (size_t further; end < self->blocks && owner_of(call, self, end, &further) == device;)
            end = further;
        size_t capacity = capacity_of(call, self, device);
        for (; !status && block < end; block += capacity)
            status = add_portion(self, device, (yk_span){block, yk_min(block + capacity, end)});
    }
    return status;
}

/* Moves the next portion of each device to `round`, and returns their number. `next` has an element for each.
 */
static size_t next_round(const yk_call *call, const cutting *self, size_t *next, yk_portion *round)
{
    size_t count = 0;
    for (size_t i = 0; i < call->manager->device_count && count < MOST_AT_ONCE; i++) {
        while (next[i] < self->count && self->portions[next[i]].device != &call->manager->devices[i])
            next[i]++;
        if (next[i] < self->count)
            round[count++] = self->portions[next[i]++];
    }
    return count;
}

/* A portion without a result stays under way. After a failure, call->device is the device to blame. */
static yoke_status do_alone(yk_call *call, const yk_portioned_work *work, yk_portion *portion)
{
    yk_scratch *scratch = &call->toolbox->scratch;
    size_t mark = scratch->taken_count;
    call->device = portion->device;
    yoke_status status = work->start(call, work->context, portion);
    if (status || !portion->result)
        return status;
    status = work->collect(work->context, portion);
    if (!status)
        status = yk_finish(call);
    if (!status)
        yk_scratch_give_back(scratch, mark);
    return status;
}

/* False unless all ended well. */
static bool run_together(yk_call *call, const yk_portioned_work *work, yk_portion *round, size_t count)
{
    yoke_status status = YOKE_OK;
    for (size_t i = 0; !status && i < count; i++) {
        call->device = round[i].device;
        status = work->start(call, work->context, &round[i]);
    }
    return yk_finish(call) == YOKE_OK && !status;
}

/* A failure among several runs does not tell whose it is, so then the portions are done again one by one. */
static yoke_status do_round(yk_call *call, const yk_portioned_work *work, yk_portion *round, size_t count)
{
    yk_scratch *scratch = &call->toolbox->scratch;
    size_t mark = scratch->taken_count;
    /* An earlier run's failure must not be taken for one of these. */
    yoke_status status = count > 1 ? yk_finish(call) : YOKE_OK;
    bool done = !status && count > 1 && run_together(call, work, round, count);
    for (size_t i = 0; done && !status && i < count; i++) {
        call->device = round[i].device;
        if (round[i].result)
            status = work->collect(work->context, &round[i]);
    }
    yk_scratch_give_back(scratch, mark);
    for (size_t i = 0; !done && !status && i < count; i++)
        status = do_alone(call, work, &round[i]);
    return status;
}

static bool any_out_of_service(const yk_call *call, const cutting *self)
{
    for (size_t i = 0; i < call->manager->device_count; i++)
        if (self->devices >> i & 1 && yoke_device_failure(&call->manager->devices[i]))
            return true;
    return false;
}

yoke_status yk_work_in_portions(yk_call *call, const yk_portioned_work *work)
{
    yoke_device *chosen = call->device;
    cutting self = {.work = work,
                    .devices = chosen ? yk_device_bit(chosen) : yk_candidates(call),
                    .blocks = work->tiling->tiles / work->tiling->cut.block_tiles};
    yoke_status status = cut_portions(call, &self);
    size_t next[YK_MAX_DEVICES] = {0};
    yk_portion round[MOST_AT_ONCE];
    for (size_t count; !status && (count = next_round(call, &self, next, round)) > 0;)
        status = do_round(call, work, round, count);
    free(self.portions);
    /* A portion also fails if a device that has gone out of service took its input along. */
    if (!status || any_out_of_service(call, &self))
        call->device = chosen;
    return status;
}
