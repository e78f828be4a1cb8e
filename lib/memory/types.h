/* A buffer and the memory layer's state. Each part names the one file that changes it. */
#ifndef YK_MEMORY_TYPES_H
#define YK_MEMORY_TYPES_H

#include <sys/queue.h>

#include <yoke/buffer.h>

#include "balance/reuse.h"
#include "memory/holder_map.h"
#include "stream/hazards.h"

/* The holders of a byte are the places where it is current. One without any is lost. */
#define YK_HOST ((yk_holders)1 << 63)
#define YK_ZERO ((yk_holders)1 << 62) /* it is zero, so it needs no copy */
#define YK_WINDOWS (YK_ZERO - 1)      /* a bit for each of the buffer's windows */
#define YK_ANYONE (~(yk_holders)0)

enum {
    YK_MAX_WINDOWS = 62,
    YK_WINDOW_ALIGNMENT = 4096 /* so that a kernel's pointers are aligned as in a whole allocation */
};

/* window.c: some of a buffer's bytes as one device reaches them. */
typedef struct yk_window {
    yoke_buffer *buffer;
    yoke_device *device;
    cl_mem memory;
    yk_span bytes;     /* after a resize they may reach beyond the buffer */
    yk_holders holder; /* YK_HOST for a view of the host's copy */
    yk_hazards hazards;
    uint64_t last_use;      /* by the memory's clock */
    struct yk_window *next; /* of the buffer, on the device */
    TAILQ_ENTRY(yk_window) by_use;
} yk_window;

/* window.c */
typedef struct yk_window_set {
    yk_holders taken;
    yk_window *by_bit[YK_MAX_WINDOWS];
    yk_window **by_device;
} yk_window_set;

typedef enum yk_host_kind {
    YK_HOST_HEAP,
    YK_HOST_PAGES, /* the only kind that starts as zeros */
    YK_HOST_PINNED,
    YK_HOST_BORROWED
} yk_host_kind;

/* host_copy.c */
typedef struct yk_host_copy {
    char *bytes; /* NULL until first needed */
    size_t capacity;
    yk_host_kind kind;
    yk_hazards hazards;
    bool has_pins, refuses_pins; /* some of its chunks are pinned in place; no more can be */
    bool is_fixed;               /* the user has its address for good */
} yk_host_copy;

/* directory.c */
typedef struct yk_directory {
    yk_holder_map map;
    char loss[200];        /* why bytes were last lost, or "" */
    uint64_t last_command; /* the latest to touch the buffer */
    uint64_t version;      /* of its contents; 0 if nobody has asked since they were written */
    uint64_t discarded_at; /* the latest command when its contents were given up under way */
} yk_directory;

/* affinity.c: where the bytes are expected to be used next. */
typedef struct yk_affinity {
    yk_span *by_device;
    bool placed;       /* by a run, not guessed */
    bool is_read_back; /* it is small, and the host has read all of it since a run last wrote it */
    yk_reuse reuse;
} yk_affinity;

/* withheld.c */
typedef struct yk_withheld {
    size_t failure; /* its number in the manager's lock; 0 if nothing is withheld */
    yoke_status status;
    char cause[400];
} yk_withheld;

/* buffer.c, but for the parts above. */
struct yoke_buffer {
    yoke_manager *manager;
    size_t rows, row_size, size;
    bool stretched, wrapped, mapped;
    bool borrowed;   /* its host copy is the user's array, which is always current only if it is `wrapped` */
    bool misaligned; /* a borrowed array, for some kernel's type; so no device works in it */
    bool internal;   /* it holds no reference to the manager */
    uint64_t last_use, use_before; /* window.c; by the memory's clock, 0 for never */
    yk_directory directory;
    yk_host_copy host;
    yk_window_set windows;
    yk_affinity affinity;
    yk_withheld withheld;
};

typedef struct yk_device_memory {
    TAILQ_HEAD(yk_window_list, yk_window) windows; /* window.c; least recently used first, views aside */
    size_t window_bytes;
    struct yk_block *blocks; /* block.c; least recently used first */
    size_t idle_bytes;       /* of the device's blocks that nobody has taken */
} yk_device_memory;

/* How the layer above takes part in a recovery. The first sees the drained graph, and the second the cleared
 * one. */
typedef struct yk_recovery_hooks {
    void (*inspect)(void *context);
    void (*resume)(void *context);
    void *context;
} yk_recovery_hooks;

typedef struct yk_memory {
    yk_graph graph;
    struct yk_journal {                   /* directory.c */
        struct yk_journal_entry *entries; /* from `first` to `count` */
        size_t first, count, capacity;
        uint64_t last_wrapped; /* the latest command to touch a wrapped array */
    } journal;
    uint64_t versions;       /* directory.c; the latest that any buffer was given */
    struct yk_route *routes; /* exchange.c */
    uint64_t clock;          /* window.c; it counts uses */
    size_t moves;            /* affinity.c; counts the runs that moved a buffer between devices */
    size_t buffer_bytes;     /* buffer.c; of all that live */
    yk_recovery_hooks hooks;
    yk_device_memory devices[];
} yk_memory;

/* NULL until yk_memory_start. A buffer's manager has it. */
static inline yk_memory *yk_memory_of(const yoke_manager *manager)
{
    return manager->attachments[YK_LAYER_MEMORY].state;
}

static inline yk_graph *yk_graph_of(const yoke_manager *manager)
{
    return &yk_memory_of(manager)->graph;
}

static inline yk_device_memory *yk_memory_on(const yoke_device *device)
{
    return &yk_memory_of(device->manager)->devices[device->index];
}

static inline yk_span yk_all_bytes(const yoke_buffer *buffer)
{
    return (yk_span){0, buffer->size};
}

static inline yk_span yk_bytes_of_rows(const yoke_buffer *buffer, size_t first_row, size_t rows)
{
    return (yk_span){first_row * buffer->row_size, (first_row + rows) * buffer->row_size};
}

static inline bool yk_works_in_place(const yoke_buffer *buffer, const yoke_device *device)
{
    size_t alignment = device->traits.in_place_alignment;
    return alignment && !buffer->misaligned &&
           (!buffer->borrowed || (uintptr_t)buffer->host.bytes % alignment == 0);
}

#endif
