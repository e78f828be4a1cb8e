/* A module's later builds on a device: one for each form, shared by its kernels. Call these under the
 * manager's lock. */
#ifndef YK_PROGRAM_EDITIONS_H
#define YK_PROGRAM_EDITIONS_H

#include "program/unit.h"

/* How a kernel is entered in a shifted form. */
typedef enum yk_entry_way {
    YK_NO_ENTRY,
    YK_ENTRY_CALLS, /* another kernel, with YK_ENTRY_SUFFIX, calls it */
    YK_ENTRY_EDITED /* it is its own entry */
} yk_entry_way;

/* Whether the words of the source alone show that an entry can call the kernel. It needs no lock. */
bool yk_is_plainly_callable(const yk_module *module, const yoke_device *device,
                            const yk_signature *signature);

yoke_status yk_entry_way_of(yk_module *module, const yoke_device *device, const yk_signature *signature,
                            yk_entry_way *out);

/* Builds it unless it is there. */
yoke_status yk_edition_acquire(yk_module *module, const yoke_device *device, const yk_form *form,
                               yk_edition **out);

/* Takes NULL. One that serves a single range goes with its last user, and the others with the module. */
void yk_edition_release(yk_module *module, const yoke_device *device, yk_edition *edition);

#endif
