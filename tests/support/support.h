/* What the test programs share. Each defines test_suite(). Unless its case is a test_case_on, a test runs in
 * a process of its own. It chooses its devices before its first OpenCL call. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <check.h>
#include <stdbool.h>

#include <yoke/yoke.h>

Suite *test_suite(void);

/* Adds a case whose time limit leaves room for cold kernel builds on a busy machine. */
TCase *test_case(Suite *suite, const char *name);

#define assert_ok(call) ck_assert_msg((call) == YOKE_OK, "%s: %.2000s", #call, yoke_last_error())

/* The call fails with `status`, and its message contains `words`. */
#define assert_fails(call, status, words) test_assert_failure((call), status, words, __FILE__, __LINE__)
void test_assert_failure(yoke_status got, yoke_status expected, const char *words, const char *file,
                         int line);

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* The last two parameters of a run: these arguments, and their number. */
#define ARGS(...) (yoke_arg[]){__VA_ARGS__}, COUNT_OF(((yoke_arg[]){__VA_ARGS__}))

/* The config key that gives a device memory of its own, as a GPU has. */
#define SEPARATE "\"IN_PLACE\": false"

typedef enum test_machine {
    ONE_CPU,               /* PoCL, working in the host's memory */
    TWO_CPUS,              /* two one-core PoCL devices, likewise */
    TWO_SEPARATE,          /* the same, each with memory of its own, as GPUs have */
    CPU_AND_OCLGRIND,      /* two platforms */
    TWO_CPUS_AND_OCLGRIND, /* three devices */
    ONLY_OCLGRIND,
    TEST_MACHINE_COUNT, /* of those that some suites try in turn */
    THREE_SEPARATE = TEST_MACHINE_COUNT
} test_machine;

/* A case whose tests all use this machine's drivers. They share a process with all such tests, which spares
 * each the half second that PoCL takes to load its compiler for a device. Each test starts with the same
 * environment, but must leave the rest of the process as it found it. */
TCase *test_case_on(Suite *suite, const char *name, test_machine machine);

/* Whether YOKE_TEST_NATIVE is set. Every machine is then the real one: that runs the tests on a GPU. */
bool test_is_native(void);

/* For a test that counts on its machine's devices: from here on it gets those, also in a native run. */
void test_leave_native(void);

/* Whether YOKE_TEST_THOROUGH is set. Sweeps are then whole, no tests share a process, and no compile is
 * spared. */
bool test_is_thorough(void);

/* Whether to take the cases that PoCL builds too slowly for CI: if thorough, or under YOKE_TEST_NATIVE. */
bool test_is_exhaustive(void);

/* Whether to take the slow cases that CI runs: if exhaustive, or under YOKE_TEST_FULL. */
bool test_is_full(void);

/* Where a loop of slow cases ends: at `full` in a full pass, and else at `quick`. */
int test_count(int quick, size_t full);

/* Adds a test that only a full pass takes. */
void add_slow_test(TCase *tests, const TTest *test);

/* A CPU beside a GPU is cut to leave it a core, and the cut lasts for the process. This makes it, so that a
 * later count of blocks does not take it for a leak. */
void test_make_sub_devices(void);

/* Sets the environment so that OpenCL shows these devices. */
void test_use_machine(test_machine machine);

/* Has PoCL compile a kernel once, and not anew for every shape of launch. It is for tests that are not about
 * launches. Every machine but ONE_CPU does so, unless the test has set POCL_WORK_GROUP_SPECIALIZATION. */
void test_spare_compiles(void);

/* A manager of all the machine's devices. `device_keys` is NULL, or config keys for every device, such as
 * "\"MEMORY_BUDGET\": 65536". */
yoke_manager *test_manager(test_machine machine, const char *device_keys);

/* Gives every device an equal, fixed share. */
void test_split_evenly(yoke_manager *manager);

/* The path of `name` in a folder that is removed when the test program ends. The caller frees it. */
char *test_path(const char *name);

/* The same, with `text` written to it. */
char *test_file(const char *name, const char *text);

/* Makes that folder the working directory. */
void test_enter_folder(void);

/* The next number of the sequence that `state` seeds. */
uint64_t test_random(uint64_t *state);

/* The same, modulo `limit`. */
size_t test_below(uint64_t *state, size_t limit);

/* The seed for a test's case `number`, which is below 100. YOKE_TEST_SEED gives others. */
uint64_t test_seed(int number);

/* How many times as long a search is to be: YOKE_TEST_ROUNDS, or 1. */
size_t test_rounds(void);

#endif
