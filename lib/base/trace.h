/* The timeline that YOKE_TRACE asks for, in the Trace Event format that Perfetto opens. */
#ifndef YK_BASE_TRACE_H
#define YK_BASE_TRACE_H

#include <stddef.h>

#include <yoke/status.h>

typedef struct yk_trace yk_trace;

typedef enum yk_track {
    YK_TRACK_KERNELS,
    YK_TRACK_UPLOADS,
    YK_TRACK_DOWNLOADS,
    YK_TRACK_BUILDS
} yk_track;

/* Gives NULL when YOKE_TRACE is unset; the other calls then do nothing. All managers of a process write to
 * one file, which is complete after every event. */
yoke_status yk_trace_open(yk_trace **out);
void yk_trace_close(yk_trace *trace);

/* Names a device's rows in the timeline and returns the number that its events take. */
int yk_trace_add_device(yk_trace *trace, const char *name);

/* Records a span from `start` (by yk_now) until now; `amount` counts items or bytes. */
void yk_trace_span(yk_trace *trace, int device, yk_track track, const char *name, double start,
                   size_t amount);

#endif
