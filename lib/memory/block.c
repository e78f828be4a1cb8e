#include "memory/block.h"

#include <stdlib.h>

#include <yoke/sizes.h>

#include "memory/budget.h"
#include "stream/pinned.h"

enum {
    MOST_IDLE = 64,
    LEAST_HOST_BLOCK = 64 << 10
};

static yk_block_side side_of(const yk_block *block)
{
    return block->host ? YK_ON_HOST : YK_ON_DEVICE;
}

static bool is_idle(const yk_block *block)
{
    return !block->taken && yk_hazards_idle(&block->hazards, yk_graph_of(block->device->manager));
}

static void destroy(yk_block *block)
{
    if (block->pinned)
        yk_pinned_give_back(block->device->manager, block->host);
    else
        free(block->host);
    yk_budget_release(block->device, block->memory, block->size);
    yk_hazards_free(&block->hazards);
    free(block);
}

void yk_blocks_free(yoke_device *device, yk_block_side side, size_t least_size)
{
    yk_device_memory *on_device = yk_memory_on(device);
    for (yk_block **link = &on_device->blocks, *block; (block = *link);) {
        if (side_of(block) != side || block->size < least_size || !is_idle(block)) {
            link = &block->next;
            continue;
        }
        *link = block->next;
        on_device->idle_bytes -= block->memory ? block->size : 0;
        destroy(block);
    }
}

static yoke_status allocate_on_host(yk_block *block)
{
    void *pinned = NULL;
    block->pinned =
        block->device->traits.discrete && yk_pinned_take(block->device, block->size, &pinned) == YOKE_OK;
    block->host = block->pinned ? pinned : malloc(block->size);
    return block->host ? YOKE_OK : yk_fail_memory();
}

static yoke_status create(yoke_device *device, yk_block_side side, size_t size, yk_block **out)
{
    yk_block *block = malloc(sizeof *block);
    if (!block)
        return yk_fail_memory();
    *block = (yk_block){.device = device, .size = size, .taken = true};
    yoke_status status =
        side == YK_ON_HOST ? allocate_on_host(block) : yk_budget_allocate(device, size, &block->memory);
    if (status)
        free(block);
    else
        *out = block;
    return status;
}

static yk_block *take_listed(yk_block **link)
{
    yk_block *block = *link;
    *link = block->next;
    block->taken = true;
    yk_memory_on(block->device)->idle_bytes -= block->memory ? block->size : 0;
    return block;
}

/* Host blocks come in few sizes, since pinning is slow. */
yoke_status yk_block_take(yoke_device *device, yk_block_side side, size_t size, size_t enough_busy,
                          yk_block **out)
{
    if (side == YK_ON_HOST && size < YK_LARGE_BLOCKS)
        size = yoke_next_power_of_two(yk_max(size, LEAST_HOST_BLOCK));
    else if (side == YK_ON_HOST)
        size = yoke_round_up(size, YK_LARGE_BLOCKS);
    yk_block **oldest_busy = NULL;
    size_t busy = 0;
    size_t listed = 0;
    for (yk_block **link = &yk_memory_on(device)->blocks; *link; link = &(*link)->next, listed++) {
        if (side_of(*link) != side || (*link)->size != size)
            continue;
        if (is_idle(*link)) {
            *out = take_listed(link);
            return YOKE_OK;
        }
        if (busy++ == 0)
            oldest_busy = link;
    }
    bool is_full = side == YK_ON_DEVICE && yk_budget_unused(device) < size;
    if (oldest_busy && (busy >= enough_busy || is_full)) {
        *out = take_listed(oldest_busy);
        return YOKE_OK;
    }
    if (listed >= MOST_IDLE || is_full)
        yk_blocks_free(device, side, YK_ALL_BLOCKS);
    return create(device, side, size, out);
}

void yk_block_give_back(yk_block *block)
{
    if (!block)
        return;
    yk_device_memory *on_device = yk_memory_on(block->device);
    yk_block **link = &on_device->blocks;
    while (*link)
        link = &(*link)->next;
    *link = block;
    block->next = NULL;
    block->taken = false;
    on_device->idle_bytes += block->memory ? block->size : 0;
}
