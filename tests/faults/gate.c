#include "faults/gate.h"

#include <semaphore.h>
#include <string.h>

#include "driver/driver.h"

static sem_t gate;

static void hold_launches(const char *call)
{
    if (strcmp(call, "clEnqueueNDRangeKernel") != 0)
        return;
    sem_wait(&gate);
    sem_post(&gate);
}

void close_gate(void)
{
    sem_init(&gate, 0, 0);
    driver_set_quirks((driver_quirks){.before_call = hold_launches});
}

void open_gate(void)
{
    sem_post(&gate);
}
