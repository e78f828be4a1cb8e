/* Finding the machine's devices. */
#ifndef YK_PLATFORM_DISCOVER_H
#define YK_PLATFORM_DISCOVER_H

#include <CL/cl.h>

#include "config/machine.h"

/* Properties that the OpenCL headers lack, in every release or in older ones. */
enum {
    YK_CL_DEVICE_UUID_KHR = 0x106A,
    YK_CL_DEVICE_PCI_BUS_ID_NV = 0x4008,
    YK_CL_DEVICE_PCI_SLOT_ID_NV = 0x4009,
    YK_CL_DEVICE_PCI_DOMAIN_ID_NV = 0x400A,
    YK_CL_DEVICE_TOPOLOGY_AMD = 0x4037,
    YK_CL_DEVICE_PCI_BUS_INFO_KHR = 0x410F
};

/* A platform or device that does not answer is listed with its problem. Free the machine also on failure. */
yoke_status yk_discover(yk_machine *machine);
void yk_machine_free(yk_machine *machine);

/* Fills in all but the indices. Call it under the serial lock. */
void yk_describe_device(cl_device_id id, yk_found *found);

/* The process-wide lock of drivers that are not thread-safe. It also covers calls to a driver that is not
 * known yet. It is recursive. */
void yk_serial_lock(void);
void yk_serial_unlock(void);

/* Whether the device's driver needs that lock. */
bool yk_is_serial(const yk_found *found);

#endif
