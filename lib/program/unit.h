/* The inside of a module. A unit is the module on one device. */
#ifndef YK_PROGRAM_UNIT_H
#define YK_PROGRAM_UNIT_H

#include "platform/manager.h"
#include "program/build.h"
#include "program/generate.h"
#include "program/module.h"

typedef struct yk_unit {
    yk_kernel_settings settings;
    yk_key key;        /* of the device and the settings */
    unsigned mentions; /* yk_mention bits */
    yk_key watched;    /* of the files that the driver read for the first build */
    yk_form first_form;
    yk_build first;      /* it has the catalogue; no program until the module is built here */
    yoke_status outcome; /* of that build, if it was tried when the module was made */
    char *failure;       /* its message */
} yk_unit;

struct yk_module {
    yoke_manager *manager;
    atomic_size_t references;
    bool is_users; /* Yoke's own hold no reference to the manager, and are built where they are launched */
    char *kernel;  /* the only one that will be used, or NULL */
    yk_source source;
    const yk_unit *model; /* the one that speaks for all */
    yk_unit units[];
};

/* What to make a module of: `text`, or if that is NULL the file at `path`. */
typedef struct yk_module_request {
    const char *text, *path, *options;
    const char *kernel; /* may be NULL */
    bool is_users;
    const yoke_device *first; /* where one of Yoke's own is built at once; NULL: the most powerful that can */
} yk_module_request;

/* As yk_module_create. */
yoke_status yk_module_make(yoke_manager *manager, const yk_module_request *asked, yk_module **out);

/* Makes the first build, unless it is there. */
yoke_status yk_unit_build(yk_module *module, const yoke_device *device);

yk_recipe yk_unit_recipe(const yk_module *module, const yoke_device *device);

/* How much a failure on the device says about the source itself. */
int yk_failure_rank(const yoke_device *device, yoke_status status);

#endif
