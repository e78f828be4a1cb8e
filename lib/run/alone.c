#include "run/alone.h"

#include <stdio.h>

#include "program/analysis.h"

static yk_reason reason_in_source(const yk_request *request)
{
    if (request->derived && request->derived->one_device.cause)
        return request->derived->one_device;
    if (!request->solo)
        return (yk_reason){0};
    return (yk_reason){.cause = request->derived ? YK_CAUSE_NO_PARTIALS : YK_CAUSE_DECLARED};
}

static const char *reason_of_choice(const yoke_balancer *balancer)
{
    const yk_problem *problem = &balancer->problem;
    size_t usable = 0;
    for (size_t i = 0; i < balancer->count; i++)
        usable += problem->offers[i].usable;
    if (usable < 2)
        return "no other device can run it, or hold its buffers";
    if (problem->block >= problem->count)
        return "it has too few items to cut";
    return problem->weights ? "the fixed split leaves the others no items"
                            : "one device was expected to be faster";
}

void yk_note_if_alone(const yk_assignment *work)
{
    yk_history *history = work->run->history;
    if (work->lane_count > 1 || history->balancer->count == 1)
        return;
    history->alone.source = reason_in_source(&work->run->request);
    history->alone.choice = history->alone.source.cause ? NULL : reason_of_choice(history->balancer);
}

void yk_why_alone(const yoke_kernel *kernel, char *text, size_t size)
{
    const yk_history *history = kernel->history.state;
    text[0] = '\0';
    if (!history)
        return;
    const yk_reason *source = &history->alone.source;
    const char *cause = history->alone.choice ? history->alone.choice : yk_cause_text(source->cause);
    if (source->cause == YK_CAUSE_NO_SUMMARY && history->analysis->why_unknown)
        cause = history->analysis->why_unknown;
    if (source->place.file)
        snprintf(text, size, "%s:%u: %s", source->place.file, source->place.line, cause);
    else
        snprintf(text, size, "%s", cause);
}
