/* Making the units of a program fit to stand in one source. Any thread may call it, outside yk_driver_lock.
 */
#ifndef YK_PROGRAM_JOINING_H
#define YK_PROGRAM_JOINING_H

#include "program/build.h"

/* Appends the text in a form whose macros end with it, and which leaves out the types and the static or
 * inline definitions that an earlier one has alike. */
yoke_status yk_join_unit(const yoke_manager *manager, const char *text, const char *options, yk_text *out);

#endif
