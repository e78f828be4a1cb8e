/* Finding the library that is the Yoke platform. */
#ifndef TOOLS_RUN_LOCATE_H
#define TOOLS_RUN_LOCATE_H

#include <limits.h>
#include <stdbool.h>

#define DRIVER "libyoke-icd.so"

/* In this program's build tree, in its prefix, which may have moved, or in DRIVER_FOLDER. False leaves errno.
 */
bool locate_driver(char out[PATH_MAX]);

#endif
