/* Why a footprint is wider than the kernel needs, or a run stays on one device. */
#ifndef YK_ACCESS_CAUSE_H
#define YK_ACCESS_CAUSE_H

#include "access/summary.h"

typedef enum yk_cause {
    YK_CAUSE_NONE,
    /* Of a wide pattern. */
    YK_CAUSE_SAME_FOR_ALL,
    YK_CAUSE_OPERATION,
    YK_CAUSE_LOADED,
    YK_CAUSE_CARRIED,
    YK_CAUSE_POINTER,
    YK_CAUSE_ENDLESS,
    YK_CAUSE_WRAPS,
    YK_CAUSE_FREE_GROUPS,
    YK_CAUSE_NO_VALUE,
    YK_CAUSE_TOO_COMPLEX,
    YK_CAUSE_ALIASED,
    /* Of a buffer's sharing, or of a merge that does not fit. */
    YK_CAUSE_OVERLAP,
    YK_CAUSE_SAME_PLACE,
    YK_CAUSE_READS_WRITTEN,
    YK_CAUSE_ATOMIC,
    YK_CAUSE_VOLATILE,
    YK_CAUSE_FENCE,
    YK_CAUSE_FLOAT_MERGE,
    YK_CAUSE_PLAIN_ACCESS,
    YK_CAUSE_OTHER_UPDATE,
    YK_CAUSE_UNKNOWN_CODE,
    YK_CAUSE_DECLARED,
    YK_CAUSE_NO_PARTIALS,
    /* Of the run. */
    YK_CAUSE_NO_SUMMARY,
    YK_CAUSE_ONE_BLOCK,
    YK_CAUSE_READS_OUTSIDE,
    YK_CAUSE_WRITES_OUTSIDE,
    YK_CAUSE_COUNT
} yk_cause;

typedef struct yk_reason {
    yk_cause cause;
    yk_location place; /* it lives as long as the summary */
    size_t argument;   /* where there is a place */
} yk_reason;

static inline yk_reason yk_reason_at(yk_cause cause, const yk_access *access)
{
    return (yk_reason){cause, access->place, access->parameter};
}

/* A clause such as "the index is loaded from memory". */
const char *yk_cause_text(yk_cause cause);

#endif
