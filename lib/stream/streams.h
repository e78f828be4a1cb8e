/* The executor's streams: which of their commands can start, and what has become of those that did.
 *
 * One mutex guards all of it. These functions are called with it held; those that say so let go of it while
 * they are in a driver. */
#ifndef YK_STREAM_STREAMS_H
#define YK_STREAM_STREAMS_H

#include "stream/command.h"

/* A command's progress.state. It is done once it has ended and all that it depends on is done. */
enum {
    YK_PLANNED,
    YK_ISSUED, /* the driver has it */
    YK_ENDED
};

typedef struct yk_stream {
    yoke_device *device;    /* NULL for the host's */
    cl_command_queue queue; /* made at first need */
    bool owns_queue;

    /* Its commands that are not done run from `first` to `last`. Those from `unended` on have not ended, and
     * those from `planned` on have not started. */
    yk_command *first, *unended, *planned, *last;
    yk_command *issued;        /* the latest that is issued and has not ended */
    yk_command *watched;       /* the earliest such command whose end somebody wants to know */
    yk_command *timed;         /* the one such command that times its end */
    bool starting, confirming; /* a thread is in the driver for it */
    bool lends;                /* another stream waited for its last launch, so the next gets an event */
    double watched_since;
    struct yk_tail {       /* the issued commands that follow the last with an event */
        yk_command *after; /* that one, unless it has ended */
        size_t commands;
        double seconds; /* expected */
    } tail;
    double due; /* when that one is expected to end */

    uint64_t done;      /* the number of the latest that is done */
    uint64_t first_bad; /* of the first that is known not to be good; UINT64_MAX if there is none */
    uint64_t *follows;  /* for each stream, the latest command that one of this stream's depends on */
    yoke_status failure;
    char cause[512];
} yk_stream;

typedef struct yk_streams {
    yoke_manager *manager;
    pthread_mutex_t mutex;
    size_t count;
    yk_stream *streams;
    size_t planned; /* commands that have not started */
} yk_streams;

// NOLINTBEGIN(bugprone-macro-parentheses): `it` is declared
#define YK_FOR_DEPENDENCIES(it, command)                                                                     \
    for (const yk_dependency *it = (command)->dependencies;                                                  \
         (it) < (command)->dependencies + (command)->dependency_count; (it)++)
// NOLINTEND(bugprone-macro-parentheses)

yoke_status yk_streams_init(yk_streams *all, yoke_manager *manager);
void yk_streams_free(yk_streams *all);

/* Puts a submitted command at the end of its stream. */
void yk_streams_append(yk_streams *all, yk_command *command);

/* Asks for word of the command's end, if it is issued. */
void yk_streams_watch(yk_streams *all, yk_command *command);

/* Whether the stream's next command can start. If not, what holds it up is watched. */
bool yk_stream_is_ready(yk_streams *all, yk_stream *stream);

/* The first issued command, at or after `command`, that has an event; it enqueues a marker if need be. NULL
 * if that fails. */
yk_command *yk_stream_signal(yk_stream *stream, yk_command *command);

void yk_stream_flush(const yk_stream *stream);

/* Whether the driver must still be told to wait for it. */
bool yk_needs_event(const yk_streams *all, const yk_dependency *dependency);

/* Whether something that the command follows is known not to be good. */
bool yk_is_doomed(const yk_streams *all, const yk_command *command);

/* Gives a command its result. The stream's first such also keeps `status` and the thread's last error. */
void yk_stream_blame(yk_stream *stream, yk_command *culprit, yk_result result, yoke_status status);

/* Marks as done the commands that have ended and depend on nothing that is not done. */
void yk_streams_advance(yk_streams *all);

/* Records that the stream's commands have ended up to `last`. From `culprit` on, unless that is NULL, they
 * have failed with `status` and the thread's last error. */
void yk_stream_end(yk_streams *all, yk_stream *stream, yk_command *last, yk_command *culprit,
                   yoke_status status);

#endif
