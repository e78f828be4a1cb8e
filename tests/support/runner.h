/* What the runner of a test program tells the rest of the support. */
#ifndef TESTS_SUPPORT_RUNNER_H
#define TESTS_SUPPORT_RUNNER_H

#include "support/support.h"

/* A folder that is removed when the program ends. */
extern char test_scratch[];

/* In a process that tests share, keeps the machine's drivers loaded for the next one. */
void test_share_drivers(test_machine machine);

#endif
