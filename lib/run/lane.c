#include "run/lane.h"

#include <math.h>

#include "base/clock.h"
#include "memory/allocation.h"
#include "memory/rows.h"
#include "run/fit.h"
#include "run/merge.h"
#include "run/piece.h"
#include "run/place.h"
#include "run/recovery.h"

typedef struct driver {
    yk_run *run;
    size_t lane_index;
} driver;

/* A piece is either resident or streamed, never both. */
static size_t most_items(const yk_lane *lane, size_t begin)
{
    yk_span resident = lane->resident;
    if (resident.begin <= begin && begin < resident.end)
        return yk_min(lane->fit.view_items, resident.end - begin);
    size_t most = yk_min(lane->fit.view_items, lane->fit.piece_items);
    return begin < resident.begin ? yk_min(most, resident.begin - begin) : most;
}

/* Stolen items may have to stream, which takes memory that nobody has made room for. */
static bool may_steal(const yk_run *run, const yk_lane *lane)
{
    if (yk_span_covers(lane->resident, run->items) || !yk_span_covers(lane->resident, lane->share))
        return true;
    return yk_stream_bytes(run, lane) <=
           yk_memory_unused(lane->device) + yk_memory_on(lane->device)->spare_bytes;
}

/* Waits while others have items that may yet be worth taking over. The run is locked. */
static yk_span next_piece(yk_run *run, size_t lane_index, bool steals)
{
    yk_schedule *schedule = &run->schedule;
    const yk_lane *lane = run->active[lane_index];
    const yk_course *course = &run->courses[lane_index];
    while (!lane->failure) {
        double now = schedule->stealing ? yk_now() : 0;
        if (!yk_span_empty(course->left) || (steals && yk_schedule_steal(schedule, lane_index, now))) {
            yk_span piece = yk_schedule_take(schedule, lane_index, most_items(lane, course->left.begin), now);
            if (yk_span_empty(course->left) && schedule->stealing)
                pthread_cond_broadcast(&run->progress);
            return piece;
        }
        if (!steals || !yk_schedule_has_work(schedule, now))
            break;
        yk_wait_until(&run->progress, &run->lock, now + fmax((now - schedule->start) / 32, 200e-6));
    }
    return (yk_span){0};
}

static void remember_finished(yk_lane *lane, yk_span items)
{
    size_t count = lane->finished_count;
    if (count && count <= YK_MAX_REMEMBERED && lane->finished[count - 1].end == items.begin)
        lane->finished[count - 1].end = items.end;
    else if (lane->finished_count++ < YK_MAX_REMEMBERED)
        lane->finished[count] = items;
}

static void add_timing(yk_lane *lane, yk_timing piece)
{
    if (lane->timed_pieces++ == 0)
        lane->first = lane->fastest = piece;
    if (piece.seconds * (double)lane->fastest.items < lane->fastest.seconds * (double)piece.items)
        lane->fastest = piece;
    lane->timed.items += piece.items;
    lane->timed.seconds += piece.seconds;
}

/* Streams overlap, so a piece is charged only the time since the lane finished the one before. The run is
 * locked. */
static void account(yk_run *run, size_t lane_index, yk_span piece, const yk_outcome *outcome, double start)
{
    yk_lane *lane = run->active[lane_index];
    double end = run->deferred ? 0 : yk_now();
    double seconds = end - fmax(start, lane->last_end);
    bool telling = outcome->done == yk_span_size(piece) && !outcome->cold && !run->deferred;
    yk_schedule_done(&run->schedule, lane_index, yk_span_size(piece), seconds, telling);
    lane->last_end = end;
    lane->busy_seconds += seconds;
    lane->kernel_seconds += outcome->kernel_seconds;
    lane->items += outcome->done;
    lane->launches++;
    run->begun |= outcome->kernel_seconds > 0 || outcome->done;
    if (outcome->done)
        remember_finished(lane, (yk_span){piece.begin, piece.begin + outcome->done});
    run->compiled |= outcome->cold;
    if (telling)
        add_timing(lane, (yk_timing){outcome->done, outcome->kernel_seconds});
}

static void drive_stream(void *context, size_t index)
{
    const driver *self = context;
    yk_run *run = self->run;
    yk_stream stream;
    stream.run = run;
    stream.lane = run->active[self->lane_index];
    stream.index = index;
    stream.queue = NULL;
    const yk_line *line = &run->courses[self->lane_index].line;
    bool steals = run->schedule.stealing && may_steal(run, stream.lane);
    pthread_mutex_lock(&run->lock);
    for (yk_span piece; !yk_span_empty(piece = next_piece(run, self->lane_index, steals));) {
        double expected = line->rate > 0 ? yk_line_at(*line, (double)yk_span_size(piece)) : 0;
        pthread_mutex_unlock(&run->lock);
        double start = run->deferred ? 0 : yk_now();
        yk_outcome outcome;
        yoke_status status = yk_run_piece(&stream, piece, expected, &outcome);
        if (status) {
            yk_lane_fail(run, self->lane_index, status);
            yk_postpone(run, (yk_span){piece.begin + outcome.done, piece.end});
        }
        pthread_mutex_lock(&run->lock);
        account(run, self->lane_index, piece, &outcome, start);
    }
    pthread_mutex_unlock(&run->lock);
    yk_stream_close(&stream);
}

static yoke_status start_lane(const yk_run *run, yk_lane *lane)
{
    yoke_status status = lane->partial_rows ? yk_partials_reset(run, lane) : YOKE_OK;
    YK_FOR_USES (use, run->request)
        if (!status && use->everywhere && !use->writes)
            status = yk_rows_to_device(use->buffer, yk_all_rows(use->buffer), lane->device);
    return status;
}

void yk_lane_drive(yk_run *run, size_t lane_index)
{
    yk_lane *lane = run->active[lane_index];
    if (lane->failure)
        return;
    yoke_status status = start_lane(run, lane);
    if (status) {
        yk_lane_fail(run, lane_index, status);
        return;
    }
    bool streams = !yk_span_empty(lane->share) && !yk_span_covers(lane->resident, lane->share);
    yk_parallel(run->manager->threads, streams ? lane->fit.streams : 1, drive_stream,
                &(driver){run, lane_index});
    if (!streams && !yk_span_covers(lane->resident, run->items))
        yk_spares_free(lane->device, YK_LARGE_SPARES);
    if (!lane->partial_rows || !lane->finished_count || lane->spoiled)
        return;
    status = yk_partials_fetch(run, lane);
    lane->spoiled = status != YOKE_OK;
    if (status)
        yk_lane_fail(run, lane_index, status);
}
