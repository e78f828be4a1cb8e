/* The objects of the Yoke platform. Each names the file that changes it. */
#ifndef YK_ICD_TYPES_H
#define YK_ICD_TYPES_H

#include <pthread.h>
#include <sys/queue.h>

#include <yoke/yoke.h>

#include "base/span.h"
#include "icd/object.h"
#include "platform/lock.h"

/* spares.c, under the manager's lock. */
typedef struct yk_spares {
    yoke_buffer **by_age; /* oldest first */
    size_t count, bytes;
} yk_spares;

/* context.c */
struct _cl_context {
    yk_object object;
    yoke_manager *manager;
    yoke_buffer *no_buffer; /* has no bytes, which a kernel sees as NULL */
    yk_spares spares;
    cl_context_properties properties[5];
    size_t property_count;
    void(CL_CALLBACK *notify)(const char *message, const void *data, size_t size, void *user_data);
    void *user_data;
};
YK_ASSERT_OBJECT_FITS(struct _cl_context);

/* progress.c: how far some work has got. */
typedef struct yk_ticket {
    _Atomic cl_int status;
    uint64_t number; /* in the order of submission; 0 unless it is submitted and has not ended */
    yk_backlog backlog;
    bool is_watched; /* it must end though nobody waits */
    size_t failures; /* that had been seen when it was submitted */
    cl_int failure;  /* of a queue: its first since a call last told of one */
    struct yk_callback *callbacks;
    TAILQ_ENTRY(yk_ticket) in_order;
} yk_ticket;

/* queue.c, but for the parts that name another. */
struct _cl_command_queue {
    yk_object object;
    cl_command_queue_properties properties;
    yk_ticket ticket;                 /* of all that it has submitted */
    TAILQ_HEAD(, yk_waiting) waiting; /* command.c; the commands that a user event holds up */
    atomic_bool has_waiting;
    LIST_ENTRY(_cl_command_queue) among_waiting;
};
YK_ASSERT_OBJECT_FITS(struct _cl_command_queue);

enum {
    YK_QUEUED_AT,
    YK_SUBMITTED_AT,
    YK_STARTED_AT,
    YK_ENDED_AT,
    YK_TIME_COUNT
};

/* progress.c, and command.c for the times. */
struct _cl_event {
    yk_object object;
    cl_command_queue queue; /* held; NULL for a user event */
    cl_command_type type;
    yk_ticket ticket;
    cl_ulong times[YK_TIME_COUNT];
};
YK_ASSERT_OBJECT_FITS(struct _cl_event);

/* memory.c, and map.c for the mappings. */
struct _cl_mem {
    yk_object object;
    cl_mem parent; /* held; NULL unless it is a sub-buffer */
    yoke_buffer *buffer;
    yk_span bytes; /* of that */
    cl_mem_flags flags;
    char *host_pointer;
    _Atomic(struct yk_destructor *) destructors;
    _Atomic(char *) address; /* of the buffer's host copy, once it has been mapped */
    struct yk_mapping *mappings;
    size_t mapping_capacity;
    atomic_uint map_count;
};
YK_ASSERT_OBJECT_FITS(struct _cl_mem);

enum {
    YK_SUB_BUFFER_ALIGNMENT = 128
};

#endif
