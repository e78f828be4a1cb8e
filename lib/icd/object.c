/* Objects lie in slots that are never given back to the heap. So a handle is checked by its address alone,
 * and a released one still leads the loader here, to an error code. */
#include "icd/object.h"

#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_SLOTS = 256, /* each further chunk has twice as many as the one before */
    MOST_CHUNKS = 20
};

typedef union slot {
    yk_object object;
    char bytes[YK_OBJECT_SIZE];
} slot;

cl_icd_dispatch yk_dispatch_table;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static slot *chunks[MOST_CHUNKS];
static atomic_size_t chunk_count;
static yk_object *first_free,
    *last_free; /* the oldest is reused first, so that a stale handle stays invalid long */

static void add_free(yk_object *object)
{
    object->next_free = NULL;
    if (first_free)
        last_free->next_free = object;
    else
        first_free = object;
    last_free = object;
}

static void add_chunk(void)
{
    size_t count = (size_t)FIRST_SLOTS << chunk_count;
    slot *chunk = chunk_count < MOST_CHUNKS ? calloc(count, sizeof *chunk) : NULL;
    if (!chunk)
        return;
    for (size_t i = 0; i < count; i++) {
        chunk[i].object.dispatch = &yk_dispatch_table;
        add_free(&chunk[i].object);
    }
    chunks[chunk_count] = chunk;
    chunk_count++;
}

void *yk_object_create(yk_kind_of_object kind, cl_context context, void (*destroy)(void *self))
{
    pthread_mutex_lock(&mutex);
    if (!first_free)
        add_chunk();
    yk_object *object = first_free;
    if (object)
        first_free = object->next_free;
    pthread_mutex_unlock(&mutex);
    if (!object)
        return NULL;
    memset(object + 1, 0, YK_OBJECT_SIZE - sizeof *object);
    atomic_init(&object->references, 1);
    atomic_init(&object->holds, 1);
    object->destroy = destroy;
    object->context = context;
    yk_hold(context);
    atomic_store_explicit(&object->kind, kind, memory_order_release);
    return object;
}

bool yk_is(yk_kind_of_object kind, const void *handle)
{
    for (size_t i = 0, count = chunk_count; i < count; i++) {
        uintptr_t offset = (uintptr_t)handle - (uintptr_t)chunks[i];
        if (offset < (FIRST_SLOTS * sizeof(slot)) << i)
            return offset % sizeof(slot) == 0 && ((const yk_object *)handle)->kind == kind;
    }
    return false;
}

void yk_hold(void *object)
{
    if (object)
        ((yk_object *)object)->holds++;
}

void yk_drop(void *object)
{
    yk_object *self = object;
    if (!self || atomic_fetch_sub(&self->holds, 1) != 1)
        return;
    self->kind = 0;
    if (self->destroy)
        self->destroy(self);
    yk_drop(self->context);
    pthread_mutex_lock(&mutex);
    add_free(self);
    pthread_mutex_unlock(&mutex);
}

cl_int yk_retain(yk_kind_of_object kind, void *handle, cl_int invalid)
{
    if (!yk_is(kind, handle))
        return invalid;
    yk_hold(handle);
    ((yk_object *)handle)->references++;
    return CL_SUCCESS;
}

cl_int yk_release(yk_kind_of_object kind, void *handle, cl_int invalid)
{
    if (!yk_is(kind, handle))
        return invalid;
    yk_object *object = handle;
    unsigned references = object->references;
    do {
        if (references == 0)
            return invalid;
    } while (!atomic_compare_exchange_weak(&object->references, &references, references - 1));
    yk_drop(object);
    return CL_SUCCESS;
}

void *yk_hand_out(void *object, cl_int code, cl_int *code_out)
{
    if (code_out)
        *code_out = code;
    if (code == CL_SUCCESS)
        return object;
    yk_drop(object);
    return NULL;
}
