/* In words: what a run's arguments touch, and what Yoke does about it. */
#ifndef YK_RUN_EXPLAIN_H
#define YK_RUN_EXPLAIN_H

#include <stdio.h>

#include "run/question.h"

/* `derived` answers the question, whose trusted declarations have been checked. */
yoke_status yk_explain_run(const yk_question *question, const yk_analysis *analysis,
                           const yk_derived *derived, FILE *stream);

/* The same, to the manager's log. */
void yk_log_explanation(const yk_question *question, const yk_analysis *analysis, const yk_derived *derived);

#endif
