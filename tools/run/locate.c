#include "run/locate.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool find_in(const char *folder, const char *place, char *out)
{
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%s%s/" DRIVER, folder, place);
    return realpath(path, out) != NULL;
}

/* An installed program must not look above its prefix, where others may write. */
bool locate_driver(char out[PATH_MAX])
{
    char own[PATH_MAX];
    const char *folder = realpath("/proc/self/exe", own) ? dirname(own) : DRIVER_FOLDER;
    const char *name = strrchr(folder, '/');
    bool is_in_build_tree = name && (strcmp(name, "/run") == 0 || strcmp(name, "/.libs") == 0);
    return find_in(folder, is_in_build_tree ? "/../../.libs" : "/../lib/yoke", out) ||
           find_in(DRIVER_FOLDER, "", out);
}
