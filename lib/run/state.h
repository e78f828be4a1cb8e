/* A run under way. It goes in rounds: each plans some items, gives every device in the plan a lane, and
 * drives the lanes side by side. One round is the rule; items that a failed device leaves make another. */
#ifndef YK_RUN_STATE_H
#define YK_RUN_STATE_H

#include "balance/schedule.h"
#include "memory/spare.h"
#include "run/history.h"
#include "run/request.h"

enum {
    YK_MAX_REMEMBERED = 64,
    YK_MAX_TODO = 1024
};

/* How a run's rows fit on a device. */
typedef struct yk_fit {
    size_t room;        /* bytes that the run may allocate */
    size_t whole_bytes; /* of the buffers that it must hold whole */
    size_t capacity;    /* items whose rows it can hold at once; SIZE_MAX for all */
    size_t piece_items; /* the most in a piece that streams, or that needs a view of its own */
    size_t streams;     /* such pieces at a time */
    size_t view_items;  /* the most in any piece; SIZE_MAX for no limit */
} yk_fit;

typedef struct yk_timing {
    size_t items;
    double seconds;
} yk_timing;

/* One device's part in a round. */
typedef struct yk_lane {
    yoke_device *device;
    yk_fit fit;
    yk_span share;    /* as planned */
    yk_span resident; /* the items that its windows cover; other pieces stream through spares */
    yk_spare *partials[YK_MAX_ARGS]; /* by use, where the round's merges are apart */
    char *partial_rows;              /* the same on the host, one after another */
    pthread_mutex_t launching;       /* among its streams */
    yoke_status failure;
    bool spoiled; /* its partials hold part of a piece, or cannot be read */

    size_t finished_count; /* may exceed what `finished` remembers */
    yk_span finished[YK_MAX_REMEMBERED];
    size_t items, launches;
    double kernel_seconds, busy_seconds, last_end;
    size_t timed_pieces;      /* those in which its driver did not compile */
    yk_timing timed;          /* their sum */
    yk_timing first, fastest; /* of those pieces */
} yk_lane;

typedef enum yk_waiting {
    YK_WAIT,          /* until the run is done */
    YK_DEFER_OR_WAIT, /* launch and return where that suits */
    YK_DEFER_OR_DECLINE
} yk_waiting;

/* One for each manager, since runs take turns. */
typedef struct yk_run {
    yoke_manager *manager;
    const yk_request *request;
    yk_history *history;
    yk_waiting waiting;
    bool declined;

    /* The round. */
    yk_span items;
    bool merges_apart, deferred, repeated;
    yk_lane *lanes; /* one for each device */
    size_t lane_count;
    yk_lane *active[YK_MAX_DEVICES]; /* in device order; their courses have the same numbers */
    yk_course courses[YK_MAX_DEVICES];
    yk_schedule schedule;

    /* The lanes share the schedule and what follows. */
    pthread_mutex_t lock;
    pthread_cond_t progress;
    bool compiled; /* some driver did in this round */
    bool begun;    /* some rows have changed */
    yk_holders took_part;
    yk_holders excluded; /* devices that failed in this run */
    bool retried;
    unsigned char squeeze[YK_MAX_DEVICES]; /* how often each ran out of memory */
    size_t todo_count;
    yk_span todo[YK_MAX_TODO];
    yk_error cause; /* the first failure of a device, which the run may survive */
    yk_error error; /* the first that it does not */

    struct yk_pending *pending;
} yk_run;

/* Makes it at first need. Call it within a turn. */
yoke_status yk_run_of(yoke_manager *manager, yk_run **out);

/* Whether the lanes have private partial results in place of the buffer. */
static inline bool yk_is_apart(const yk_run *run, const yk_use *use)
{
    return use->merges && run->merges_apart;
}

/* Whether the device keeps rows of the buffer in memory of its own. */
static inline bool yk_needs_window(const yk_run *run, const yk_use *use, const yoke_device *device)
{
    return use->buffer->rows && !yk_is_apart(run, use) && !yk_works_in_place(use->buffer, device);
}

/* `items` cut down to the round's blocks. */
yk_span yk_whole_blocks(const yk_run *run, yk_span items);

#endif
