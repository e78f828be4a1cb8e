/* Device memory, counted against each device's budget. Nothing here evicts. */
#ifndef YK_MEMORY_BUDGET_H
#define YK_MEMORY_BUDGET_H

#include "memory/types.h"

/* `size` is not 0. */
yoke_status yk_budget_allocate(yoke_device *device, size_t size, cl_mem *out);

/* Accepts NULL. No command in flight may use the memory. */
void yk_budget_release(yoke_device *device, cl_mem memory, size_t size);

/* The part of the budget that is not allocated. */
size_t yk_budget_unused(const yoke_device *device);

/* The same with the blocks that nobody has taken. */
size_t yk_budget_idle(const yoke_device *device);

/* The budget less what eviction cannot free. */
size_t yk_budget_available(const yoke_device *device);

/* Whether the device could not hold every buffer whole, so that none should take more room than it needs. */
bool yk_budget_is_tight(const yoke_device *device);

#endif
