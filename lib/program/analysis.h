/* A kernel's summaries: of the very text that each device's driver compiles. */
#ifndef YK_PROGRAM_ANALYSIS_H
#define YK_PROGRAM_ANALYSIS_H

#include "access/memo.h"
#include "program/kernel.h"

typedef struct yk_analysis {
    yk_forms forms;    /* one for each device that is not left out */
    yk_memo *memo;     /* of those forms */
    char *why_unknown; /* NULL unless a form is */

    /* Private. */
    const yk_kernel_summary **kernels;
} yk_analysis;

/* It fails only if memory runs out. With a cold cache it runs clang, and may build a small kernel on each
 * device. It reads the targets' exclusions, so call it under the manager's lock, or before the kernel is
 * handed out. */
yoke_status yk_analysis_create(const yoke_kernel *kernel, yk_analysis **out);
void yk_analysis_destroy(yk_analysis *analysis); /* takes NULL */

#endif
