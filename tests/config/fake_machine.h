/* Selection on machines that are only data. */
#ifndef TESTS_FAKE_MACHINE_H
#define TESTS_FAKE_MACHINE_H

#include "config/select.h"

/* Asserts that the config selects `expected`, such as "0:0 1:2", and returns the explanation, which is lent
 * until the next call. */
const char *assert_selects(const yoke_config *config, const char *narrowing, yk_found *devices, size_t count,
                           const char *expected);

#endif
