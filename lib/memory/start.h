/* Making the memory layer's state. */
#ifndef YK_MEMORY_START_H
#define YK_MEMORY_START_H

#include "memory/types.h"

/* Makes it if it is not there yet. Call it under the manager's lock. */
yoke_status yk_memory_start(yoke_manager *manager);

#endif
