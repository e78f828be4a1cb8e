/* The manager's state, as the layers above see it. */
#ifndef YK_PLATFORM_MANAGER_H
#define YK_PLATFORM_MANAGER_H

#include <stdatomic.h>

#include <yoke/manager.h>

#include "base/log.h"
#include "base/threads.h"
#include "base/trace.h"
#include "platform/device.h"
#include "platform/lock.h"

/* With the host and "zero", each place that can hold a byte has one bit of 64. */
enum {
    YK_MAX_DEVICES = 62
};

/* State that a higher layer makes on first use, under the manager's lock. The manager destroys it in this
 * order, before its devices and lock. */
typedef enum yk_layer {
    YK_LAYER_DIRECT,
    YK_LAYER_PRIMITIVES,
    YK_LAYER_RUN,
    YK_LAYER_MEMORY,
    YK_LAYER_PINNED,
    YK_LAYER_COUNT
} yk_layer;

typedef struct yk_attachment {
    void *state;
    void (*destroy)(void *state);
} yk_attachment;

struct yoke_manager {
    atomic_size_t references;
    unsigned slot; /* the lowest number that no other live manager of the process has */
    yoke_device *devices;
    size_t device_count;
    bool split_fixed;
    double split[YK_MAX_DEVICES]; /* weights, while split_fixed */
    size_t split_changes;
    bool check;                /* YOKE_CHECK */
    size_t cores, host_memory; /* RAM and swap */
    yk_logger logger;
    yk_trace *trace;
    yk_threads *threads;
    yk_lock *lock;
    yk_attachment attachments[YK_LAYER_COUNT];

    yoke_config *config;
    struct yk_rules *rules;
    char *explanation;
    yoke_platform *platforms[YK_MAX_DEVICES];
    size_t platform_count;
    yoke_manager *next_watched; /* private to exit.c */
};

/* A bit for each of a manager's devices. */
typedef uint64_t yk_devices;

static inline yk_devices yk_device_bit(const yoke_device *device)
{
    return (yk_devices)1 << device->index;
}

/* Those in service. */
yk_devices yk_working_devices(const yoke_manager *manager);

/* Users' objects hold a reference; those that an attachment owns do not. Release outside the manager's lock.
 */
void yk_manager_retain(yoke_manager *manager);
void yk_manager_release(yoke_manager *manager);

#endif
