/* Noticing a fork, which no OpenCL driver survives. */
#ifndef YK_BASE_FORK_H
#define YK_BASE_FORK_H

#include <yoke/status.h>

/* Fails in a child forked after the first call of it, which must come before any OpenCL call. */
yoke_status yk_check_not_forked(void);

#endif
