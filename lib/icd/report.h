/* The table of kernels with which a process ends under `yoke-run --report`. */
#ifndef YK_ICD_REPORT_H
#define YK_ICD_REPORT_H

#include <yoke/types.h>

bool yk_report_is_wanted(void);

/* Call the first for each new kernel, and the second, which takes NULL, before it is destroyed. */
void yk_report_add(yoke_kernel *kernel);
void yk_report_forget(yoke_kernel *kernel);

#endif
