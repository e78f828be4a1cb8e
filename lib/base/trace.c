#include "base/trace.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <json.h>

#include "base/clock.h"
#include "base/error.h"

enum {
    TRACKS = YK_TRACK_BUILDS + 1,
    REMEMBERED_DEVICES = 64
};

static const char *const track_names[TRACKS] = {"kernels", "uploads", "downloads", "builds"};
static const char *const amount_names[TRACKS] = {"items", "bytes", "bytes", "bytes"};
static const char closing[] = "\n]}\n";

struct yk_trace {
    pthread_mutex_t lock;
    FILE *file;
    size_t users;
    char path[PATH_MAX];
    double epoch;
    int devices;
    bool has_events;
    double track_end[REMEMBERED_DEVICES][TRACKS];
};

/* The environment names one file for the whole process. */
static yk_trace process_trace = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* "%p" stands for the process id, which keeps the ranks of an MPI job apart. */
static void expand_path(const char *pattern, char *path)
{
    const char *mark = strstr(pattern, "%p");
    if (mark)
        snprintf(path, PATH_MAX, "%.*s%d%s", (int)(mark - pattern), pattern, (int)getpid(), mark + 2);
    else
        snprintf(path, PATH_MAX, "%s", pattern);
}

static yoke_status open_file(yk_trace *trace, const char *pattern)
{
    char path[PATH_MAX];
    expand_path(pattern, path);
    trace->file = strcmp(path, trace->path) == 0 ? fopen(path, "r+e") : NULL;
    if (trace->file)
        return YOKE_OK;
    trace->file = fopen(path, "we");
    if (!trace->file)
        return yk_fail(YOKE_ERROR_FILE, "YOKE_TRACE: cannot write \"%s\": %s", path, strerror(errno));
    memcpy(trace->path, path, strlen(path) + 1);
    trace->epoch = yk_now();
    trace->has_events = false;
    fprintf(trace->file, "{\"traceEvents\": [%s", closing);
    return YOKE_OK;
}

yoke_status yk_trace_open(yk_trace **out)
{
    *out = NULL;
    const char *pattern = getenv("YOKE_TRACE");
    if (!pattern || !*pattern)
        return YOKE_OK;
    yk_trace *trace = &process_trace;
    pthread_mutex_lock(&trace->lock);
    yoke_status status = trace->users ? YOKE_OK : open_file(trace, pattern);
    if (!status) {
        trace->users++;
        *out = trace;
    }
    pthread_mutex_unlock(&trace->lock);
    return status;
}

void yk_trace_close(yk_trace *trace)
{
    if (!trace)
        return;
    pthread_mutex_lock(&trace->lock);
    if (--trace->users == 0)
        fclose(trace->file);
    pthread_mutex_unlock(&trace->lock);
}

/* Writes one event over the closing brackets: `before`, `text` as a JSON string, `after`. */
static void append(yk_trace *trace, const char *before, const char *text, const char *after)
{
    json_object *string = json_object_new_string(text);
    const char *quoted = string ? json_object_to_json_string(string) : NULL;
    if (quoted && fseek(trace->file, -(long)strlen(closing), SEEK_END) == 0) {
        fprintf(trace->file, "%s\n%s%s%s%s", trace->has_events ? "," : "", before, quoted, after, closing);
        fflush(trace->file);
        trace->has_events = true;
    }
    json_object_put(string);
}

static void append_name(yk_trace *trace, const char *of, int device, int track, const char *name)
{
    char before[128];
    snprintf(before, sizeof before,
             "{\"ph\":\"M\",\"name\":\"%s_name\",\"pid\":%d,\"tid\":%d,\"args\":{\"name\":", of, device,
             device * TRACKS + track);
    append(trace, before, name, "}}");
}

int yk_trace_add_device(yk_trace *trace, const char *name)
{
    if (!trace)
        return 0;
    pthread_mutex_lock(&trace->lock);
    int device = ++trace->devices;
    append_name(trace, "process", device, 0, name);
    for (int track = 0; track < TRACKS; track++)
        append_name(trace, "thread", device, track, track_names[track]);
    pthread_mutex_unlock(&trace->lock);
    return device;
}

void yk_trace_span(yk_trace *trace, int device, yk_track track, const char *name, double start, size_t amount)
{
    if (!trace)
        return;
    pthread_mutex_lock(&trace->lock);
    /* Spans of one track may not overlap, and transfers that wait together take the link in turn. */
    double *end = &trace->track_end[device % REMEMBERED_DEVICES][track];
    long long begin_ns = llround((fmax(start, *end) - trace->epoch) * 1e9);
    *end = yk_now();
    long long length_ns = llround((*end - trace->epoch) * 1e9) - begin_ns;
    char before[256];
    snprintf(before, sizeof before,
             "{\"ph\":\"X\",\"cat\":\"%s\",\"pid\":%d,\"tid\":%d,\"ts\":%lld.%03lld,\"dur\":%lld.%03lld,"
             "\"args\":{\"%s\":%zu},\"name\":",
             track_names[track], device, device * TRACKS + (int)track, begin_ns / 1000,
             llabs(begin_ns % 1000), length_ns / 1000, length_ns % 1000, amount_names[track], amount);
    append(trace, before, name, "}");
    pthread_mutex_unlock(&trace->lock);
}
