/* Where a buffer's rows are expected to be used next. */
#ifndef YK_MEMORY_HOMES_H
#define YK_MEMORY_HOMES_H

#include "memory/buffer.h"

/* Whether the device is, by its traits alone, far weaker than the strongest of `among`. */
bool yk_seems_weak(const yoke_device *device, yk_holders among);

/* Unless a run has set the windows' homes, guesses them from the fixed split or the devices' traits. */
void yk_guess_homes(yoke_buffer *buffer);

/* Gives the device a window over its home if it lacks one and has ample room. True if it has one then. */
bool yk_open_home(yoke_buffer *buffer, yoke_device *device);

#endif
