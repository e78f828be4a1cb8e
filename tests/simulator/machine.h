/* A simulated machine: H100s and their host's cores, in virtual time. It takes the place of the library's
 * executor and host copies at link time, so the real planner runs on it through the public API. No byte is
 * computed or moved. One machine exists at a time. */
#ifndef TESTS_SIMULATOR_MACHINE_H
#define TESTS_SIMULATOR_MACHINE_H

#include <yoke/yoke.h>

enum {
    SIM_MOST_DEVICES = 9,
    SIM_CORES_OF_HOST = 16
};

/* All zero for an H100. */
typedef struct sim_device {
    bool cpu;
    size_t cores;    /* of a CPU; 0 for all that the GPUs leave it */
    double slowness; /* of its kernels, which its traits do not show; 0 for 1 */
    size_t memory;   /* its budget, if not 0 */
} sim_device;

typedef struct sim_machine {
    size_t count;
    sim_device devices[SIM_MOST_DEVICES];
    bool compiled; /* its drivers have seen the kernels, even in a first process */
} sim_machine;

/* What an item costs. A kernel gets the address of one as its last argument. */
typedef struct sim_cost {
    double gpu_seconds;  /* of computing, on a full GPU */
    double core_seconds; /* the same on one core */
    double bytes;        /* read and written */
    double gpu_latency;  /* of one item, however few there are */
    double slope; /* the cost runs from 1 - slope times that at the first item to 1 + slope at the last */
    size_t items; /* of the run, if it has a slope */
} sim_cost;

/* Starts a process on the machine, at time 0. A `second` one finds the models and the compiled kernels of the
 * one before. The seed makes the noise. */
yoke_manager *sim_start(const sim_machine *machine, uint64_t seed, bool second);

/* Ends the program unless the call succeeded. */
void sim_must(yoke_status status);

double sim_now(void);

/* The next number in [0, 1) of the sequence that `state` seeds. */
double sim_uniform(uint64_t *state);

void sim_set_slowness(size_t device, double slowness);

/* From now on a short download brings what `make_up` writes, for `offset` of so many `allocated` bytes. */
typedef void (*sim_download)(void *to, size_t offset, size_t size, size_t allocated);
void sim_set_download(sim_download make_up);

/* From now on the device fails every launch. */
void sim_break(size_t device);

/* Of those since the start. */
double sim_longest_gpu_launch(void);

#endif
