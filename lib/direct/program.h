/* A program on one device, and its kernels. */
#ifndef YK_DIRECT_PROGRAM_H
#define YK_DIRECT_PROGRAM_H

#include "direct/device.h"
#include "program/build.h"
#include "program/function.h"
#include "program/groups.h"

struct yoke_function {
    yoke_device *device;
    yk_function kernel;
    yk_group_chooser chooser;
    pthread_mutex_t lock; /* held from setting the arguments to the launch */
};

struct yoke_program {
    yoke_device *device;
    yk_build build;
    size_t function_count;
    yoke_function *functions; /* in the order of the catalogue */
    char *macros;             /* NULL unless it is a variant, which its set owns */
    yoke_program *next;       /* in its set */
};

/* The program holds no reference to the manager. `macros` go before the source, and may be NULL. */
yoke_status yk_program_build(yoke_device *device, const yk_source *source, const char *label,
                             const char *macros, yoke_program **out);
void yk_program_free(yoke_program *program);

#endif
