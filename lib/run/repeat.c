#include "run/repeat.h"

#include "memory/rows.h"
#include "run/fit.h"
#include "run/plan.h"

enum {
    REPEATS = 63 /* then the balancer has its say again */
};

static const double LONGEST_SECONDS = 200e-6;

void yk_review_repeat(const yk_run *run, double seconds)
{
    yk_repeat *repeat = &run->history->repeat;
    yoke_device *pinned = run->request->range.device;
    if (run->lane_count > 1 || seconds > LONGEST_SECONDS || run->active[0]->failure)
        repeat->left = 0;
    else if (!run->repeated && (yk_plan_of(run)->steady || pinned))
        *repeat = (yk_repeat){REPEATS, run->active[0]->device, pinned, run->request->breadth,
                              run->manager->split_changes};
}

static bool is_in_place(const yk_run *run, const yk_use *use, const yoke_device *device)
{
    const yk_window *window = &use->buffer->windows[device->index];
    yk_span rows = yk_reached_rows(use, run->items);
    bool unread = !use->reads && (use->scatters || !use->everywhere);
    return window->memory && yk_can_bind(run, use, device) && yk_span_covers(window->rows, rows) &&
           yk_span_covers(window->home, rows) && (unread || yk_rows_are_current(use->buffer, rows, device));
}

static bool serves(const yk_run *run, const yk_repeat *repeat)
{
    const yk_request *request = run->request;
    if (!repeat->left || repeat->pinned != request->range.device || repeat->breadth != request->breadth ||
        repeat->split_changes != run->manager->split_changes || repeat->device->failure || run->begun ||
        run->cause.status || yk_plan_of(run)->count != yk_span_size(run->items))
        return false;
    YK_FOR_USES (use, request)
        if (!is_in_place(run, use, repeat->device))
            return false;
    return true;
}

bool yk_repeat_plan(yk_run *run)
{
    yk_repeat *repeat = &run->history->repeat;
    if (!serves(run, repeat)) {
        repeat->left = 0; /* the plan is about to change */
        return false;
    }
    repeat->left--;
    yk_lane *lane = &run->lanes[repeat->device->index];
    lane->fit = (yk_fit){0, 0, SIZE_MAX, SIZE_MAX, 1, SIZE_MAX};
    lane->share = lane->resident = run->items;
    run->active[0] = lane;
    run->lane_count = 1;
    run->merges_apart = false;
    run->schedule = (yk_schedule){run->courses, 1, run->items.begin, yk_span_size(run->items), false, 0, 0};
    run->courses[0] =
        (yk_course){.left = run->items, .line = yk_plan_of(run)->shares[lane->device->index].line};
    YK_FOR_USES (use, run->request) {
        yk_window_touch(use->buffer, lane->device);
        use->buffer->habit.quiet_runs += !(use->everywhere && use->writes);
    }
    return true;
}
