/* Queues of one device that stand in for several GPUs. */
#ifndef TESTS_RUN_GPUS_H
#define TESTS_RUN_GPUS_H

#include "driver/driver.h"
#include "support/support.h"

enum {
    MOST_GPUS = 8
};

/* The device is PoCL's CPU, which the test driver presents as a GPU with these quirks, or under
 * YOKE_TEST_NATIVE a real GPU if there is one. `device_keys` is as for test_manager. */
yoke_manager *test_gpus(size_t count, bool share_context, driver_quirks quirks, const char *device_keys);

#endif
