/* A run in flight, and the run layer's state. Each part names the one file that changes it. */
#ifndef YK_RUN_TYPES_H
#define YK_RUN_TYPES_H

#include "balance/load.h"
#include "balance/policy.h"
#include "base/span_set.h"
#include "memory/place.h"
#include "run/history.h"
#include "run/request.h"

/* Who learns of a run's failure. */
typedef enum yk_caller {
    YK_WAITING,  /* the call that made it */
    YK_QUEUING,  /* yoke_wait */
    YK_PRIMITIVE /* yk_runs_finish */
} yk_caller;

/* faults.c: what has gone wrong. All zero while nothing has. */
typedef struct yk_faults {
    yk_span_set undone; /* items still to do */
    yk_span_set doomed; /* items whose inputs cannot be read */
    bool blocked;       /* later runs have changed what those items need or write */
    bool retried;       /* the devices that failed have had their second chance */
    size_t count;
    yk_devices excluded;
    unsigned char shortages[YK_MAX_DEVICES]; /* how often each device ran out of memory */
    struct yk_failure {
        yoke_status status;
        char *message;
    } cause, error; /* the first fault of a device, which the run may survive; the first that it does not */
} yk_faults;

/* account.c: what has been seen of the commands of one split. */
typedef struct yk_account {
    yk_outcome *outcome; /* NULL unless they are timed */
    struct yk_device_time {
        double free_at, busy;
    } * times;           /* by device, likewise */
    const yk_load *load; /* of the split */
    bool alone;          /* nothing else was in flight at the start */
    double started;      /* if so */
    bool compiled;       /* some driver may have */
    double counted_seconds;
    yk_timing piece; /* of the launches that have retired of the present piece */
    double piece_started;
} yk_account;

typedef struct yk_run {
    yk_plan plan; /* first, so that a command's batch leads to its run */
    TAILQ_ENTRY(yk_run) in_order;
    struct yk_runner *runner;
    yk_history *history;
    yk_caller caller;
    bool was_considered; /* dispatch.c */
    bool open;           /* life.c; commands are being added */
    bool begun;          /* life.c; some launch has run */
    bool finished;       /* life.c; only a waiting caller sees this */
    uint64_t first_command, last_command;
    yk_devices took_part; /* account.c */
    yk_account account;
    struct yk_merge *merge; /* merge.c; NULL unless devices have partial results */
    yk_faults faults;
    yk_request request;
    max_align_t request_memory[];
} yk_run;

/* fit.c: how a run's bytes fit on a device. */
typedef struct yk_fit {
    size_t room;        /* bytes that the run may allocate */
    size_t whole_bytes; /* of the buffers that it must hold whole */
    size_t capacity;    /* items whose bytes it can hold at once; SIZE_MAX for all */
    size_t piece_items; /* the most in a piece that streams */
    size_t depth;       /* such pieces in flight */
} yk_fit;

/* One device's part in the split that is being planned. */
typedef struct yk_lane {
    yoke_device *device;
    yk_span share; /* split.c */
    yk_fit fit;
    size_t overlap_items; /* placement.c; the most in a piece, for transfers to overlap; else SIZE_MAX */
    bool streams;         /* placement.c; its windows do not cover its share */

    /* piece.c */
    cl_mem placeholder; /* for a buffer that a piece does not touch; NULL until needed */
    size_t pieces, streamed_pieces;
    yk_place places[YK_MAX_ARGS];                        /* by use, for the piece being planned */
    yk_block *staging[YK_MAX_ARGS][YK_PIECES_IN_FLIGHT]; /* by use */
} yk_lane;

/* Some items of one lane that are planned together. */
typedef struct yk_piece {
    yk_lane *lane;
    yk_span items;
    double expected_seconds;
    size_t positions; /* that a schedule has handed out for them */

    /* Set by planning. */
    bool streams;
    yk_span
        interior; /* the items that need nothing that is still on its way, if those go first; else empty */
    yk_command *first_launch, *last_launch;
    yk_command *last; /* once it is done, the piece is */
    bool cold;
} yk_piece;

/* The split that is being planned. Only one is at a time. */
typedef struct yk_assignment {
    yk_run *run;
    yk_span items;
    size_t block; /* cuts lie at multiples of this from the first item */
    const yk_split *split;
    const yk_load *load; /* by which the split counts its items, or NULL */
    bool repeated;       /* it is the kernel's last, and every lane has its windows */
    size_t lane_count;
    yk_lane *lanes[YK_MAX_DEVICES]; /* those that take part, in device order */
} yk_assignment;

typedef struct yk_runner {
    yoke_manager *manager;
    yk_memory *memory;
    TAILQ_HEAD(, yk_run) runs; /* life.c; in flight, oldest first */
    bool resuming;             /* recovery.c */
    size_t merges, outcomes;   /* runs in flight that have such */
    struct yk_ceiling {        /* faults.c; the room that a device turned out to have */
        size_t room;
        double until;
    } ceilings[YK_MAX_DEVICES];
    yk_error primitive_error;
    yk_lane lanes[]; /* one for each device */
} yk_runner;

static inline yk_graph *yk_run_graph(const yk_run *run)
{
    return &run->runner->memory->graph;
}

/* Whether the devices have private partial results in place of the buffer. */
static inline bool yk_is_apart(const yk_assignment *work, const yk_use *use)
{
    return yk_has_partials(use->footprint.sharing) && work->lane_count > 1 && use->buffer->size > 0;
}

/* Whether its transfers go beside the device's kernels, not between them. */
static inline bool yk_piece_overlaps(const yk_piece *piece)
{
    return piece->streams || !yk_span_empty(piece->interior) || piece->lane->overlap_items != SIZE_MAX;
}

#endif
