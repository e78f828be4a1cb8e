/* What runs do about failures. The items that were not done run again, in the order of their runs, on the
 * devices that are left. What cannot is given up, and the bytes that it was to write are lost. */
#ifndef YK_RUN_RECOVERY_H
#define YK_RUN_RECOVERY_H

#include "run/types.h"

/* The memory layer's hooks; `runner` is a yk_runner. */
void yk_recovery_inspect(void *runner);

/* Nothing is in flight but runs with trouble, and afterwards nothing at all. */
void yk_recovery_resume(void *runner);

#endif
