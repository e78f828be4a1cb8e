/* Bringing the managers that are still alive to rest when the process exits. */
#ifndef YK_PLATFORM_EXIT_H
#define YK_PLATFORM_EXIT_H

#include "platform/manager.h"

/* For a manager whose devices have started. */
void yk_exit_watch(yoke_manager *manager);

/* Accepts one that is not watched. Call it outside the manager's lock. */
void yk_exit_forget(yoke_manager *manager);

#endif
