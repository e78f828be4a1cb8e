/* The simulated executor, as the rest of the simulator sees it. */
#ifndef TESTS_SIMULATOR_EXECUTOR_H
#define TESTS_SIMULATOR_EXECUTOR_H

#include "simulator/machine.h"
#include "stream/executor.h"

/* Sets the time to 0, with nothing under way. */
void sim_power_on(const sim_machine *machine, uint64_t seed, bool second_process);

/* The linker puts these in the place of the library's own. */
yoke_status sim_executor_create(yoke_manager *manager,
                                yk_executor **out) __asm__("__wrap_yk_executor_create");
void sim_copy_on_host(yoke_manager *manager, void *to, const void *from,
                      size_t size) __asm__("__wrap_yk_copy_on_host");
void sim_zero_on_host(yoke_manager *manager, void *to, size_t size) __asm__("__wrap_yk_zero_on_host");

#endif
