/* A buffer: its copy on the host, its window on each device, and which of them holds each row. */
#ifndef YK_MEMORY_BUFFER_H
#define YK_MEMORY_BUFFER_H

#include <yoke/buffer.h>

#include "base/row_map.h"
#include "memory/state.h"

/* Holders of a row, beside bit d for the window on device d. A row without any is lost. */
#define YK_HOST ((yk_holders)1 << 63)
#define YK_ZERO ((yk_holders)1 << 62) /* all its bytes are zero, so it needs no copy */
#define YK_DEVICES (YK_ZERO - 1)
#define YK_ANYONE (~(yk_holders)0)

/* Windows start at multiples of this, so a kernel's pointers are aligned as in a whole allocation. */
enum {
    YK_WINDOW_ALIGNMENT = 4096
};

/* Rows as one device reaches them: memory of its own, or a view of the host's copy if it works in place. */
typedef struct yk_window {
    cl_mem memory; /* NULL if there is none */
    yk_span rows;
    size_t origin, bytes; /* which bytes of the buffer it covers */
    bool view;
    yk_span home; /* the rows that the last run gave this device; later writes go straight there */
    yoke_buffer *buffer;
    TAILQ_ENTRY(yk_window) by_use;
} yk_window;

typedef enum yk_host_kind {
    YK_HOST_HEAP,
    YK_HOST_PAGES, /* the only kind that starts as zeros */
    YK_HOST_PINNED,
    YK_HOST_WRAPPED
} yk_host_kind;

typedef struct yk_host_copy {
    char *bytes; /* NULL until first needed */
    size_t capacity;
    yk_host_kind kind;
} yk_host_copy;

/* How the buffer has been used, which tells whether moving its rows will pay off. */
typedef struct yk_habit {
    size_t quiet_runs; /* since its rows were last rewritten from the host, or moved */
    size_t patience;   /* grows when kernels take turns to move them */
    const void *mover; /* the kernel that did so last; only compared */
    bool placed;       /* a run has set the windows' homes */
} yk_habit;

/* A queued run that was to write the buffer failed before it began. The rows are intact, but must not pass
 * for its results, so they are withheld until yoke_wait has told of the failure. */
typedef struct yk_withheld {
    size_t job; /* 0 if they are not */
    yoke_status status;
    char cause[400];
} yk_withheld;

struct yoke_buffer {
    yoke_manager *manager;
    size_t rows, row_size;
    bool stretched, wrapped, mapped;
    bool misaligned; /* a wrapped array, for some kernel's type; so no device works in it */
    bool internal;   /* it holds no reference to the manager */
    bool busy;       /* the call in progress uses it, so it is not evicted */
    yk_habit habit;
    yk_withheld withheld;
    pthread_mutex_t lock; /* guards `holders` and `host` among the threads of one run */
    yk_row_map holders;
    yk_host_copy host;
    char loss[200];     /* why rows were last lost, or "" */
    yk_window *windows; /* one for each device */
};

/* A buffer for an attachment of the manager. Destroy it with yoke_buffer_destroy. */
yoke_status yk_buffer_create_internal(yoke_manager *manager, bool stretched, size_t rows, size_t row_size,
                                      yoke_buffer **out);

/* Exchanges the contents of two buffers of one shape, neither wrapped. Call it within a turn. */
void yk_buffer_swap(yoke_buffer *a, yoke_buffer *b);

/* Fails for NULL or a mapped buffer. */
yoke_status yk_buffer_check_usable(const yoke_buffer *buffer);

/* The same, and for rows out of bounds. */
yoke_status yk_buffer_check_rows(const yoke_buffer *buffer, size_t first_row, size_t rows);

/* For a queued job that fails with `status` and yoke_last_error(). */
void yk_buffer_withhold(yoke_buffer *buffer, yoke_status status);

/* Fails as that job did, while the rows are withheld. Call it within a turn. */
yoke_status yk_buffer_check_withheld(yoke_buffer *buffer);

/* Notes that the user has replaced so many rows. If that is all, nothing old is left to withhold. */
void yk_buffer_note_replaced(yoke_buffer *buffer, size_t rows);

/* Fails if the manager cannot hold a buffer of this shape. */
yoke_status yk_buffer_check_shape(const yoke_manager *manager, bool stretched, size_t rows, size_t row_size);

/* Enters the manager's turn if the buffer is usable and has these rows. */
yoke_status yk_buffer_enter(yoke_buffer *buffer, size_t first_row, size_t rows);

/* Leaves it again, and returns `status`. */
yoke_status yk_buffer_leave(yoke_buffer *buffer, yoke_status status);

/* The estimated time to make `rows` current where the device works. */
double yk_buffer_move_seconds(const yoke_buffer *buffer, yk_span rows, const yoke_device *device);

/* The same, and how many rows would move. */
double yk_buffer_move_cost(const yoke_buffer *buffer, yk_span rows, const yoke_device *device,
                           size_t *missing);

static inline yk_span yk_all_rows(const yoke_buffer *buffer)
{
    return (yk_span){0, buffer->rows};
}

static inline size_t yk_bytes_of(const yoke_buffer *buffer, yk_span rows)
{
    return yk_span_size(rows) * buffer->row_size;
}

static inline size_t yk_buffer_bytes(const yoke_buffer *buffer)
{
    return yk_bytes_of(buffer, yk_all_rows(buffer));
}

static inline char *yk_host_row(const yoke_buffer *buffer, size_t row)
{
    return buffer->host.bytes + row * buffer->row_size;
}

static inline yk_holders yk_device_bit(const yoke_device *device)
{
    return (yk_holders)1 << device->index;
}

/* The first device among `holders`, which has one. */
static inline yoke_device *yk_first_holder(const yoke_buffer *buffer, yk_holders holders)
{
    return &buffer->manager->devices[__builtin_ctzll(holders)];
}

static inline bool yk_works_in_place(const yoke_buffer *buffer, const yoke_device *device)
{
    size_t alignment = device->traits.in_place_alignment;
    return alignment && !buffer->misaligned &&
           (!buffer->wrapped || (uintptr_t)buffer->host.bytes % alignment == 0);
}

/* The holder whose rows the device's kernels see. */
static inline yk_holders yk_holder_for(const yoke_buffer *buffer, const yoke_device *device)
{
    return yk_works_in_place(buffer, device) ? YK_HOST : yk_device_bit(device);
}

#endif
