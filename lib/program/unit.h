/* The inside of a module. A unit is the module on one device. */
#ifndef YK_PROGRAM_UNIT_H
#define YK_PROGRAM_UNIT_H

#include "platform/manager.h"
#include "program/function.h"
#include "program/generate.h"
#include "program/module.h"
#include "program/reading.h"

/* A later build. */
typedef struct yk_edition {
    struct yk_edition *next;
    yk_form form;
    yk_build build;
    size_t users;
} yk_edition;

typedef struct yk_unit {
    yk_kernel_settings settings;
    yk_key key;             /* of the device and the settings */
    unsigned mentions;      /* yk_mention bits */
    yk_expansion expansion; /* empty where the source has one for all devices */
    yk_reading reading;
    yk_edition *editions;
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

/* Has clang measure the types of parameters, if any is not built in. Call it before the module is handed out.
 */
yoke_status yk_unit_measure(yk_module *module, const yoke_device *device);

/* The reading of this unit or of an identical one. The first gives it as it is, and the second has it made,
 * which fails only if memory runs out. Call these under the manager's lock, or before the module is handed
 * out. */
yk_reading *yk_unit_reading(yk_module *module, const yoke_device *device);
yoke_status yk_unit_read(yk_module *module, const yoke_device *device, yk_reading **out);

yk_recipe yk_unit_recipe(const yk_module *module, const yoke_device *device);

/* Whether an earlier device has the same compiler and settings. */
bool yk_unit_has_earlier_twin(const yk_module *module, size_t index);

/* Whether the kernel may be opened. */
bool yk_module_uses(const yk_module *module, const yk_signature *signature);

void yk_edition_free(const yoke_device *device, yk_edition *edition);
void yk_unit_free(const yoke_device *device, yk_unit *unit);

/* How much a failure on the device says about the source itself. */
int yk_failure_rank(const yoke_device *device, yoke_status status);

#endif
