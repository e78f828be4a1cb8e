#include "run/history.h"

#include <stdlib.h>

#include "balance/stored.h"
#include "program/analysis.h"
#include "run/bounds.h"

static const double FIRST_SAVE_SECONDS = 0.05;

static void save(yk_history *history)
{
    if (history->balancer->count > 1 && history->seconds > history->saved_at)
        yk_balancer_save(history->balancer, history->key);
    history->saved_at = history->seconds;
}

void yk_kept_bounds_free(yk_kept_bounds *kept)
{
    yk_derived_release(kept->derived);
    yk_bounds_release(kept->bounds);
}

static void destroy(void *state)
{
    yk_history *history = state;
    save(history);
    yoke_balancer_destroy(history->balancer);
    yk_derived_release(history->explained);
    for (size_t i = 0; i < YK_KEPT_BOUNDS; i++)
        yk_kept_bounds_free(&history->narrowing.kept[i]);
    yk_analysis_destroy(history->analysis);
    free(history);
}

static yoke_status create(yoke_kernel *kernel)
{
    const yoke_manager *manager = kernel->manager;
    yk_history *history = calloc(1, sizeof *history + manager->device_count * sizeof *history->stats);
    if (!history)
        return yk_fail_memory();
    yoke_status status = yoke_balancer_create(manager->device_count, &history->balancer);
    if (status) {
        free(history);
        return status;
    }
    history->key = kernel->key;
    if (manager->device_count > 1)
        yk_balancer_load(history->balancer, history->key);
    kernel->history = (yk_attachment){history, destroy};
    return YOKE_OK;
}

yoke_status yk_history_of(yoke_kernel *kernel, yk_history **out)
{
    yoke_status status = kernel->history.state ? YOKE_OK : create(kernel);
    *out = kernel->history.state;
    return status;
}

void yk_history_add_time(yk_history *history, double seconds)
{
    history->seconds += seconds;
    if (history->seconds > 4 * history->saved_at + FIRST_SAVE_SECONDS)
        save(history);
}
