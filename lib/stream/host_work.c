#include "stream/host_work.h"

#include <string.h>

#include <yoke/sizes.h>

enum {
    BYTES_PER_THREAD = 2 << 20, /* less is done before a thread has woken */
    MAX_THREADS = 8,            /* enough to fill the memory bus */
    CACHE_LINE = 64,
    COMBINED_BYTES = 16 << 10 /* of the result, which stay in the cache while the inputs pass */
};

typedef struct pass {
    void (*work)(const struct pass *self, yk_span bytes);
    char *to;
    const void *from;
    size_t size, threads;
} pass;

static void do_part(void *context, size_t thread)
{
    const pass *self = context;
    size_t part = yoke_round_up(yoke_divide_up(self->size, self->threads), CACHE_LINE);
    self->work(self,
               yk_span_overlap((yk_span){thread * part, (thread + 1) * part}, (yk_span){0, self->size}));
}

static void do_pass(yoke_manager *manager, pass self, size_t bytes_touched)
{
    self.threads = yk_min(bytes_touched / BYTES_PER_THREAD, yk_min(manager->cores, MAX_THREADS));
    if (self.threads > 1)
        yk_parallel(manager->threads, self.threads, do_part, &self);
    else if (self.size)
        self.work(&self, (yk_span){0, self.size});
}

static void copy(const pass *self, yk_span bytes)
{
    memcpy(self->to + bytes.begin, (const char *)self->from + bytes.begin, yk_span_size(bytes));
}

void yk_copy_on_host(yoke_manager *manager, void *to, const void *from, size_t size)
{
    yk_span target = {(uintptr_t)to, (uintptr_t)to + size};
    yk_span source = {(uintptr_t)from, (uintptr_t)from + size};
    if (!yk_spans_meet(target, source))
        do_pass(manager, (pass){copy, to, from, size, 1}, size);
    else if (to != from) /* threads would write what others have yet to read */
        memmove(to, from, size);
}

static void zero(const pass *self, yk_span bytes)
{
    memset(self->to + bytes.begin, 0, yk_span_size(bytes));
}

void yk_zero_on_host(yoke_manager *manager, void *to, size_t size)
{
    do_pass(manager, (pass){zero, to, NULL, size, 1}, size);
}

static void combine_inputs(const pass *self, yk_span bytes)
{
    const yk_combine_command *combine = self->from;
    for (size_t at = bytes.begin; at < bytes.end; at += COMBINED_BYTES) {
        size_t count = yk_min(COMBINED_BYTES, bytes.end - at) / yk_type_size(combine->type);
        for (size_t i = 0; i < combine->input_count; i++)
            yk_combine(combine->type, combine->op, self->to + at, combine->inputs[i] + at, count);
    }
}

static void take_changes(const pass *self, yk_span bytes)
{
    const yk_combine_command *combine = self->from;
    uint64_t before[COMBINED_BYTES / sizeof(uint64_t)];
    for (size_t at = bytes.begin; at < bytes.end; at += COMBINED_BYTES) {
        size_t size = yk_min(COMBINED_BYTES, bytes.end - at);
        memcpy(before, self->to + at, size);
        for (size_t i = 0; i < combine->input_count; i++)
            yk_take_changes(combine->write_size, self->to + at, before, combine->inputs[i] + at, size);
    }
}

void yk_combine_on_host(yoke_manager *manager, const yk_combine_command *combine)
{
    pass self = {combine->write_size ? take_changes : combine_inputs, combine->into, combine, combine->size,
                 1};
    do_pass(manager, self, combine->size * combine->input_count);
}
