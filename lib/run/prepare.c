#include "run/prepare.h"

#include "memory/rows.h"
#include "run/merge.h"
#include "run/place.h"

/* Rows that the run will overwrite unread need not come. A whole output is such only until a part has run. */
static yoke_status bring_whole(const yk_run *run, const yk_use *use, yoke_device *device)
{
    yoke_buffer *buffer = use->buffer;
    bool overwritten = !use->reads && !(use->scatters && run->begun);
    yk_span skipped = overwritten ? yk_own_rows(use, run->request->items) : (yk_span){0};
    yoke_status status = yk_rows_to_device(buffer, (yk_span){0, skipped.begin}, device);
    return status ? status : yk_rows_to_device(buffer, (yk_span){skipped.end, buffer->rows}, device);
}

/* Launches under way may be working in the very host memory that missing rows are about to be put in. */
static void settle_if_in_the_way(const yk_run *run, const yk_use *use, const yk_lane *lane)
{
    if (yk_works_in_place(use->buffer, lane->device) && (use->reads || (use->everywhere && !use->scatters)) &&
        !yk_rows_are_current(use->buffer, yk_reached_rows(use, lane->share), lane->device))
        yk_turn_settle(run->manager->turn);
}

/* A cloned buffer that the lanes write must be complete on each before the first of them changes it. */
static yoke_status prepare_use(const yk_run *run, const yk_use *use, const yk_lane *lane)
{
    if (yk_is_apart(run, use))
        return YOKE_OK;
    if (run->deferred)
        settle_if_in_the_way(run, use, lane);
    if (use->everywhere && use->writes)
        return bring_whole(run, use, lane->device);
    if (run->lane_count == 1 || !use->reads)
        return YOKE_OK;
    return yk_rows_offer(use->buffer, yk_reached_rows(use, lane->share), lane->device);
}

yoke_status yk_lane_prepare(yk_run *run, yk_lane *lane)
{
    yoke_status status = yk_place_lane(run, lane);
    if (!status && run->merges_apart)
        status = yk_partials_open(run, lane);
    YK_FOR_USES (use, run->request)
        if (!status)
            status = prepare_use(run, use, lane);
    return status;
}
