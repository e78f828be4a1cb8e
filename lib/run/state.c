#include "run/state.h"

#include <stdlib.h>

#include "base/clock.h"
#include "run/pending.h"

static void destroy(void *state)
{
    yk_run *run = state;
    yk_turn_settle(run->manager->turn);
    for (size_t i = 0; i < run->manager->device_count; i++)
        pthread_mutex_destroy(&run->lanes[i].launching);
    pthread_cond_destroy(&run->progress);
    pthread_mutex_destroy(&run->lock);
    free(run->pending);
    free(run->lanes);
    free(run);
}

static yoke_status create(yoke_manager *manager)
{
    yk_run *run = calloc(1, sizeof *run);
    yk_lane *lanes = calloc(manager->device_count, sizeof *lanes);
    yk_pending *pending = calloc(1, sizeof *pending);
    if (!run || !lanes || !pending || yk_memory_start(manager)) {
        free(run);
        free(lanes);
        free(pending);
        return yk_fail_memory();
    }
    run->manager = manager;
    run->lanes = lanes;
    run->pending = pending;
    pthread_mutex_init(&run->lock, NULL);
    yk_condition_init(&run->progress);
    for (size_t i = 0; i < manager->device_count; i++) {
        lanes[i].device = &manager->devices[i];
        pthread_mutex_init(&lanes[i].launching, NULL);
    }
    manager->attachments[YK_LAYER_RUN] = (yk_attachment){run, destroy};
    return YOKE_OK;
}

yoke_status yk_run_of(yoke_manager *manager, yk_run **out)
{
    yoke_status status = manager->attachments[YK_LAYER_RUN].state ? YOKE_OK : create(manager);
    *out = manager->attachments[YK_LAYER_RUN].state;
    return status;
}

yk_span yk_whole_blocks(const yk_run *run, yk_span items)
{
    items = yk_span_overlap(items, run->items);
    size_t origin = run->items.begin;
    size_t block = run->schedule.block;
    if (items.begin != origin)
        items.begin = yk_min(origin + (items.begin - origin + block - 1) / block * block, run->items.end);
    if (items.end < run->items.end)
        items.end -= (items.end - origin) % block;
    return (yk_span){items.begin, yk_max(items.begin, yk_min(items.end, run->items.end))};
}
