/* A run in the terms of the derivation, and what Yoke makes of the answer. */
#ifndef YK_RUN_QUESTION_H
#define YK_RUN_QUESTION_H

#include "program/analysis.h"
#include "run/request.h"

typedef struct yk_question {
    yoke_kernel *kernel;
    const yoke_arg *args;
    size_t count;
    yk_grid grid;
    yk_argument arguments[YK_MAX_ARGS];
} yk_question;

/* The request's range is settled. A buffer or a value that is NULL stands for any. */
void yk_question_init(yk_question *question, const yk_request *request, const yoke_arg *args);

/* The kernel's analysis, which is made at first need. Call it under the manager's lock. */
yoke_status yk_analysis_of(yoke_kernel *kernel, yk_analysis **out);

/* How the run treats a buffer. Partial results that nobody asked for must not make it run out of memory. */
yk_sharing yk_sharing_of(const yk_question *question, const yk_derived *derived, const yk_touch *touch);

#endif
