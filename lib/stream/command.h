/* Commands: the copies, fills, launches and combines of a plan. Each goes on one stream, which does its
 * commands in order, and names the commands of other streams that must end before it starts. */
#ifndef YK_STREAM_COMMAND_H
#define YK_STREAM_COMMAND_H

#include "base/elements.h"
#include "program/launch.h"

/* A device's streams. One that does a single thing at a time has only the first. */
typedef enum yk_stream_kind {
    YK_KERNELS,
    YK_UPLOADS,
    YK_DOWNLOADS,
    YK_STREAM_KINDS
} yk_stream_kind;

enum {
    YK_HOST_STREAM = 0,
    YK_MAX_STREAMS = 1 + YK_MAX_DEVICES * YK_STREAM_KINDS
};

/* Whether the driver works while the host goes on, and orders its queues by events. Any other device takes a
 * host thread for the length of each command. */
static inline bool yk_is_asynchronous(const yoke_device *device)
{
    return !device->traits.cpu && !device->traits.serial;
}

static inline unsigned yk_stream_of(const yoke_device *device, yk_stream_kind kind)
{
    return 1 + (unsigned)device->index * YK_STREAM_KINDS + (yk_is_asynchronous(device) ? kind : YK_KERNELS);
}

static inline size_t yk_stream_count(const yoke_manager *manager)
{
    return 1 + manager->device_count * YK_STREAM_KINDS;
}

/* A byte on a device, or with `host` set in the host's memory. */
typedef struct yk_address {
    yoke_device *device;
    cl_mem memory;
    size_t offset;
    char *host;
    bool pinned; /* for the device that copies */
} yk_address;

/* Between two devices of a context, or a device and the host. */
typedef struct yk_copy_command {
    yk_address to, from;
    size_t size;
    const yk_span *parts; /* if not NULL, only these bytes change, and one side is the host */
    size_t part_count;
    bool regular; /* the parts are alike and evenly spaced, so the bytes between them need not travel */
} yk_copy_command;

typedef struct yk_fill_command {
    yk_address to; /* on the host, the pattern is zero */
    size_t size;
    yk_number pattern;
    size_t pattern_size;
} yk_fill_command;

typedef struct yk_launch_command {
    yoke_kernel *kernel;
    yk_launch_part part;
    yk_span items;
    const yoke_arg *args;
    const yk_binding *bindings;
    bool opens, closes; /* it is the first of its piece; the last */
} yk_launch_command;

/* into = into op inputs[0] op inputs[1] ..., on the host. With a `write_size`, the inputs are instead copies
 * of `into`, and it takes each element of that size that one of them has changed. */
typedef struct yk_combine_command {
    char *into;
    char *const *inputs;
    size_t input_count, size;
    yoke_type type;
    yoke_op op;
    size_t write_size;
} yk_combine_command;

typedef enum yk_command_kind {
    YK_COPY,
    YK_FILL,
    YK_LAUNCH,
    YK_COMBINE
} yk_command_kind;

/* A command is good only if all before it on its stream are, and all that it depends on. */
typedef enum yk_result {
    YK_GOOD,
    YK_REFUSED, /* it did nothing, by its own fault */
    YK_SKIPPED, /* it did nothing, by another's */
    YK_FAILED,  /* it did any part of its work, by its own fault */
    YK_TAINTED  /* it ran after one that is not good */
} yk_result;

typedef struct yk_dependency {
    struct yk_command *command; /* valid until it is done */
    uint64_t number;
    unsigned stream;
    bool is_implied; /* the executor's own: an earlier command of the same stream waits for as much */
} yk_dependency;

typedef struct yk_command {
    /* The plan, which is fixed once the command is submitted. */
    uint64_t number; /* counts from 1, in the order of planning */
    yk_command_kind kind;
    unsigned stream;
    yoke_device *device; /* of the stream; NULL for the host's */
    yk_dependency *dependencies;
    size_t dependency_count;
    double expected_seconds; /* 0 if unknown */
    bool times_start;        /* it starts on an idle stream, so that `started` is true */
    bool times_end;          /* it is watched, so that `ended` is true */
    bool waits_on_host;      /* it is not issued before all that it depends on is done */
    bool signals;            /* something will wait for it alone, so it should have an event */
    bool brief;              /* even on a CPU, the thread that submits it may launch it */
    bool abandoned;          /* planning it failed: it is refused */
    double *least_cost;      /* if not NULL, lowered to what a timed copy takes for its size */
    union {
        yk_copy_command copy;
        yk_fill_command fill;
        yk_launch_command launch;
        yk_combine_command combine;
    };

    /* The outcome. The executor sets `done` last. */
    yk_result result;
    double started, ended;
    atomic_bool done;

    /* The executor's own, all zero at first. */
    struct yk_progress {
        struct yk_command *next; /* on the stream */
        int state;
        bool wants_event, refused;
        unsigned borrowers; /* of its event */
        cl_event event;
        double due;
    } progress;

    /* The graph's own. */
    struct yk_command *next, *previous;
    struct yk_batch *batch;
    struct yk_command *gate; /* a later command without which this one's work does not count, or NULL */
    void *operands;          /* memory for parts, bindings or inputs */
    size_t operands_capacity, dependency_capacity;
} yk_command;

static inline bool yk_is_done(const yk_command *command)
{
    return atomic_load_explicit(&command->done, memory_order_acquire);
}

static inline bool yk_has_run(const yk_command *command)
{
    return command->result != YK_REFUSED && command->result != YK_SKIPPED;
}

static inline bool yk_is_culprit(const yk_command *command)
{
    return command->result == YK_REFUSED || command->result == YK_FAILED;
}

static inline bool yk_is_upload(const yk_command *command)
{
    return command->kind == YK_COPY && command->copy.from.host;
}

static inline bool yk_is_download(const yk_command *command)
{
    return command->kind == YK_COPY && command->copy.to.host;
}

#endif
