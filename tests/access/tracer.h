/* What tracer.cpp, a plugin for Oclgrind, tells the test that has loaded it. */
#ifndef TESTS_ACCESS_TRACER_H
#define TESTS_ACCESS_TRACER_H

#include <stddef.h>

typedef enum trace_kind {
    TRACE_ALLOCATION,
    TRACE_READ,
    TRACE_WRITE,
    TRACE_ATOMIC
} trace_kind;

/* Of global memory. It is by one work-item, or by a whole work-group. */
typedef struct trace_event {
    trace_kind kind;
    size_t address, size;
    size_t first[3], count[3]; /* global ids */
} trace_event;

/* The plugin exports one of these as `trace_listener`. */
typedef void (*trace_callback)(const trace_event *event);

#endif
