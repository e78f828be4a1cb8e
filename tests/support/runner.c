/* A test program's main: runs each test in a process of its own, or with others that use the same drivers. */
#include "support/runner.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <yoke/opencl.h>

enum {
    SECONDS = 600, /* for a test; it leaves room for cold builds on a busy machine */
    SKIPPED = 77   /* Automake's status */
};

char test_scratch[] = "/tmp/yoke-test-XXXXXX";

/* Check's tag for the cases of each machine. Oclgrind alone gains nothing by sharing. */
static const char *const tags[] = {[ONE_CPU] = "one-cpu",
                                   [TWO_CPUS] = "two-cpus",
                                   [CPU_AND_OCLGRIND] = "cpu-oclgrind",
                                   [TWO_CPUS_AND_OCLGRIND] = "two-cpus-oclgrind",
                                   [THREE_SEPARATE] = "three-cpus"};
static bool is_tag_used[COUNT_OF(tags)];

/* Of a process that tests share. */
static const char *own_tag;
static char **first_environment;

static test_machine drivers_of(test_machine machine)
{
    return machine == TWO_SEPARATE ? TWO_CPUS : machine;
}

/* PoCL unloads its compiler with its last context. The test driver does not count a context of this call. */
static cl_context open_pocl(void)
{
    cl_platform_id platforms[2];
    cl_uint count = 0;
    ck_assert_int_eq(clGetPlatformIDs(COUNT_OF(platforms), platforms, &count), CL_SUCCESS);
    char name[64] = "";
    clGetPlatformInfo(platforms[0], CL_PLATFORM_NAME, sizeof name, name, NULL);
    cl_platform_id pocl = platforms[strcmp(name, "Oclgrind") == 0 ? 1 : 0];
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)pocl, 0};
    return clCreateContextFromType(properties, CL_DEVICE_TYPE_ALL, NULL, NULL, NULL);
}

void test_share_drivers(test_machine machine)
{
    static cl_context kept;
    if (!own_tag)
        return;
    ck_assert_msg(tags[drivers_of(machine)] == own_tag, "the test's case is on %s", own_tag);
    if (!kept)
        kept = open_pocl();
}

TCase *test_case(Suite *suite, const char *name)
{
    TCase *added = tcase_create(name);
    tcase_set_timeout(added, SECONDS);
    suite_add_tcase(suite, added);
    return added;
}

/* Without a fork, Check keeps no time limit. */
static void begin_shared_test(void)
{
    alarm(SECONDS);
    if (!first_environment) {
        size_t count = 0;
        while (environ[count])
            count++;
        first_environment = calloc(count + 1, sizeof *environ);
        ck_assert_ptr_nonnull(first_environment);
        memcpy(first_environment, environ, count * sizeof *environ);
    }
    clearenv();
    for (char **variable = first_environment; *variable; variable++)
        putenv(*variable);
}

TCase *test_case_on(Suite *suite, const char *name, test_machine machine)
{
    TCase *added = test_case(suite, name);
    test_machine drivers = drivers_of(machine);
    if (!tags[drivers] || test_is_exhaustive())
        return added;
    is_tag_used[drivers] = true;
    tcase_set_tags(added, tags[drivers]);
    tcase_add_checked_fixture(added, begin_shared_test, NULL);
    return added;
}

static int run_tagged(SRunner *runner, const char *included, const char *excluded)
{
    srunner_run_tagged(runner, NULL, NULL, included, excluded, CK_ENV);
    int run = srunner_ntests_run(runner);
    int failed = srunner_ntests_failed(runner);
    srunner_free(runner);
    if (run == 0)
        return SKIPPED;
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int run_shared(SRunner *runner, test_machine machine)
{
    fflush(NULL);
    pid_t child = fork();
    if (child == 0) {
        own_tag = tags[machine];
        srunner_set_fork_status(runner, CK_NOFORK);
        exit(run_tagged(runner, own_tag, NULL));
    }
    int status = 0;
    if (child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status))
        return WEXITSTATUS(status);
    printf("A test on %s has ended its process: %s. YOKE_TEST_THOROUGH=1 runs each in its own.\n",
           tags[machine], strsignal(WTERMSIG(status)));
    return EXIT_FAILURE;
}

static int combine(int status, int other)
{
    return status == SKIPPED || (status == EXIT_SUCCESS && other != SKIPPED) ? other : status;
}

static int run_all(SRunner *runner)
{
    const char *unwanted = getenv("CK_EXCLUDE_TAGS");
    char excluded[256];
    snprintf(excluded, sizeof excluded, "%s", unwanted ? unwanted : "");
    int status = SKIPPED;
    for (size_t i = 0; i < COUNT_OF(tags); i++) {
        if (!is_tag_used[i])
            continue;
        status = combine(status, run_shared(runner, (test_machine)i));
        size_t length = strlen(excluded);
        snprintf(excluded + length, sizeof excluded - length, " %s", tags[i]);
    }
    return combine(status, run_tagged(runner, NULL, excluded));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type, (void)walk;
    return remove(path);
}

int main(void)
{
    static const char *const settings[] = {"YOKE_CONFIG", "YOKE_DEVICES", "YOKE_SPLIT", "YOKE_TRACE",
                                           "YOKE_CHECK"};
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        unsetenv(settings[i]);
    if (getenv("YOKE_TEST_CHECK")) /* shows whether YOKE_CHECK raises false alarms */
        setenv("YOKE_CHECK", "1", 1);
    if (!test_is_native())
        test_leave_native(); /* hides the drivers that OCL_ICD_FILENAMES would add to every machine */
    if (!mkdtemp(test_scratch))
        return EXIT_FAILURE;
    int status = run_all(srunner_create(test_suite()));
    nftw(test_scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    return status;
}
