/* The macros that a driver predefines. Clang has others, so a source is read with the device's own. What is
 * known of a device is a list of lines: an #undef for each name, and after that any #define. */
#ifndef YK_PROGRAM_PROBE_H
#define YK_PROGRAM_PROBE_H

#include "platform/device.h"
#include "program/text.h"

/* Appends what the cache knows of the device under `options`. */
void yk_probe_recall(const yoke_device *device, const char *options, yk_text *known);

/* Asks the driver for more names, each of which ends with a newline. They are cached with the others. */
yoke_status yk_probe_macros(const yoke_device *device, const char *options, const char *names,
                            yk_text *known);

#endif
