/* One launch of a random kernel with its trace, and the check of derived footprints against that. */
#ifndef TESTS_ACCESS_TRACED_RUN_H
#define TESTS_ACCESS_TRACED_RUN_H

#include "access/derive.h"
#include "access/random_kernel.h"
#include "access/tracer.h"

enum {
    TRACED_BUFFERS = 4,
    TRACED_ARGUMENTS = 7
};

/* An argument's `buffer` points at its entry here. */
extern const size_t traced_sizes[TRACED_BUFFERS];

/* The claims that have been checked. */
typedef struct trace_totals {
    size_t accesses, sure_writes, exclusive, merged, indexed, outside;
} trace_totals;

/* No dimension has more than 64 items. */
typedef struct traced_run {
    yk_grid grid;
    yk_argument arguments[TRACED_ARGUMENTS];
    int indices[INDEX_COUNT];
    size_t allocated, starts[TRACED_BUFFERS];
    size_t count, room;
    trace_event *events; /* those within a buffer */
    bool left_buffers;
    trace_totals totals;
} traced_run;

void record_event(traced_run *run, const trace_event *event);
void forget_events(traced_run *run);

/* The first claim that the trace refutes, or NULL. */
const char *find_fault(traced_run *run, const yk_derived *derived);

#endif
