/* Invariants, which only a debug build (configure --enable-debug) checks. */
#ifndef YK_BASE_INVARIANT_H
#define YK_BASE_INVARIANT_H

#ifdef YOKE_DEBUG
#include <assert.h>
#define YK_INVARIANT(condition) assert(condition)
#else
#define YK_INVARIANT(condition) ((void)sizeof(!(condition)))
#endif

#endif
