/* The macros that a driver predefines. Clang has others, so a source is analysed with the device's own. */
#ifndef YK_PROGRAM_MACROS_H
#define YK_PROGRAM_MACROS_H

#include "platform/device.h"
#include "program/text.h"

/* macros.c. Appends, each with a newline, the names whose value may differ between compilers and matter to
 * `text`. Where it cannot tell, the result is YOKE_ERROR_BUILD. */
yoke_status yk_find_tested_macros(const char *text, yk_text *names);

/* probe.c. Appends lines that give those names the meaning that they have on the device under `options`. The
 * driver is asked by a small kernel, and its answer is cached. */
yoke_status yk_probe_macros(const yoke_device *device, const char *options, const char *names, yk_text *out);

#endif
