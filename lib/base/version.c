/* The library's version. */
#include <yoke/status.h>

const char *yoke_version(void)
{
    return PACKAGE_VERSION;
}
