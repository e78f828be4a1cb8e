/* Passes over the host's memory, on several threads where that pays. */
#ifndef YK_STREAM_HOST_WORK_H
#define YK_STREAM_HOST_WORK_H

#include "stream/command.h"

/* As memmove: wrapped arrays may overlap each other, and the memory of a read or a write. */
void yk_copy_on_host(yoke_manager *manager, void *to, const void *from, size_t size);
void yk_zero_on_host(yoke_manager *manager, void *to, size_t size);

/* Each element takes the inputs in order, so rounding does not depend on the threads. */
void yk_combine_on_host(yoke_manager *manager, const yk_combine_command *combine);

#endif
