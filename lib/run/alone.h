/* Why a kernel's runs stay on one of several devices. */
#ifndef YK_RUN_ALONE_H
#define YK_RUN_ALONE_H

#include "run/types.h"

/* Keeps the reason in the kernel's history, if this new split has one lane. */
void yk_note_if_alone(const yk_assignment *work);

/* Writes the latest such reason, or "" if there is none. Call it under the manager's lock. */
void yk_why_alone(const yoke_kernel *kernel, char *text, size_t size);

#endif
