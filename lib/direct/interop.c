/* Checks for the user's own OpenCL calls. */
#include <yoke/interop.h>

#include <stdio.h>

#include "base/cl_error.h"

const char *yoke_cl_error_name(cl_int code)
{
    return yk_cl_error_name(code);
}

yoke_status yoke_cl_check(cl_int code, const char *call, const char *file, int line)
{
    if (code == CL_SUCCESS)
        return YOKE_OK;
    char place[1024];
    snprintf(place, sizeof place, "%s:%d", file ? file : "?", line);
    return yk_cl_check(code, place, call ? call : "a call");
}
