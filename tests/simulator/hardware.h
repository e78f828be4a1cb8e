/* What each command takes on the simulated machine, and of what it has to share. */
#ifndef TESTS_SIMULATOR_HARDWARE_H
#define TESTS_SIMULATOR_HARDWARE_H

#include "simulator/machine.h"
#include "stream/command.h"

typedef enum sim_resource {
    SIM_CORES,
    SIM_HOST_MEMORY,
    SIM_LINKS, /* one for each device, for both directions together */
    SIM_RESOURCES = SIM_LINKS + SIM_MOST_DEVICES
} sim_resource;

typedef struct sim_work {
    double latency;             /* before it begins */
    double seconds;             /* after that, with nothing else going on */
    double load[SIM_RESOURCES]; /* the part of each that it then takes */
} sim_work;

void sim_set_traits(yoke_device *device, const sim_machine *machine);

sim_work sim_work_of(const yk_command *command, const sim_machine *machine);

/* A pass of the host's threads over so many bytes, read and written. */
sim_work sim_host_pass(double bytes);

/* The least time in which so many GPUs, over which the bytes are spread, each send every other an equal part.
 */
double sim_all_to_all_seconds(double bytes, size_t gpus);

/* For how long the command keeps the thread that submits it. */
double sim_issue_seconds(const yk_command *command);

/* What a launch that is cold takes on top. */
double sim_compile_seconds(const yoke_device *device, bool second_process);

#endif
