#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "support/runner.h"

static const struct {
    const char *pocl_devices;
    bool oclgrind;
} machines[] = {
    [ONE_CPU] = {"pthread", false},
    [TWO_CPUS] = {"basic basic", false},
    [TWO_SEPARATE] = {"basic basic", false},
    [CPU_AND_OCLGRIND] = {"pthread", true},
    [TWO_CPUS_AND_OCLGRIND] = {"basic basic", true},
    [ONLY_OCLGRIND] = {NULL, true},
    [THREE_SEPARATE] = {"basic basic basic", false},
};

void test_assert_failure(yoke_status got, yoke_status expected, const char *words, const char *file, int line)
{
    ck_assert_msg(got == expected, "%s:%d: status %d, not %d: %s", file, line, got, expected,
                  yoke_last_error());
    ck_assert_msg(strstr(yoke_last_error(), words), "%s:%d: \"%s\" is not in: %.1000s", file, line, words,
                  yoke_last_error());
}

char *test_path(const char *name)
{
    char *path = NULL;
    ck_assert_int_ge(asprintf(&path, "%s/%d", test_scratch, (int)getpid()), 0);
    mkdir(path, 0700);
    free(path);
    ck_assert_int_ge(asprintf(&path, "%s/%d/%s", test_scratch, (int)getpid(), name), 0);
    return path;
}

char *test_file(const char *name, const char *text)
{
    char *path = test_path(name);
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    fputs(text, file);
    ck_assert_int_eq(fclose(file), 0);
    return path;
}

void test_enter_folder(void)
{
    char *folder = test_path(".");
    ck_assert_int_eq(chdir(folder), 0);
    free(folder);
}

void test_use_machine(test_machine machine)
{
    if (test_is_native())
        return;
    if (machine != ONE_CPU || !test_is_full())
        test_spare_compiles();
    char *vendors = test_path("vendors/"); /* CUDA's loader adds no slash */
    mkdir(vendors, 0700);
    setenv("OCL_ICD_VENDORS", vendors, 1);
    free(vendors);
    if (machines[machine].pocl_devices) {
        setenv("POCL_DEVICES", machines[machine].pocl_devices, 1);
        free(test_file("vendors/pocl.icd", "libpocl.so.2\n"));
    }
    if (machines[machine].oclgrind)
        free(test_file("vendors/oclgrind.icd", "/usr/lib/oclgrind/liboclgrind-rt-icd.so\n"));
    test_share_drivers(machine);
}

void test_spare_compiles(void)
{
    if (!test_is_thorough())
        setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
}

bool test_is_native(void)
{
    return getenv("YOKE_TEST_NATIVE");
}

void test_leave_native(void)
{
    unsetenv("YOKE_TEST_NATIVE");
    unsetenv("OCL_ICD_FILENAMES");
}

bool test_is_thorough(void)
{
    return getenv("YOKE_TEST_THOROUGH");
}

bool test_is_exhaustive(void)
{
    return test_is_thorough() || test_is_native();
}

bool test_is_full(void)
{
    return getenv("YOKE_TEST_FULL") || test_is_exhaustive();
}

int test_count(int quick, size_t full)
{
    return test_is_full() ? (int)full : quick;
}

void add_slow_test(TCase *tests, const TTest *test)
{
    if (test_is_full())
        tcase_add_test(tests, test);
}

yoke_manager *test_manager(test_machine machine, const char *device_keys)
{
    test_use_machine(machine);
    char text[1024];
    snprintf(text, sizeof text,
             "{\"ALLOW_DUPLICATES\": true, \"PLATFORMS\": {\"*\": {\"DEVICES\": {\"*\": {%s%s}}}}}",
             machine == TWO_SEPARATE || machine == THREE_SEPARATE ? SEPARATE ", " : "",
             device_keys ? device_keys : "");
    char *path = test_file("machine.json", text);
    yoke_manager *manager = NULL;
    assert_ok(yoke_manager_create(path, &manager));
    free(path);
    return manager;
}

void test_make_sub_devices(void)
{
    yoke_manager *manager = NULL;
    if (test_is_native())
        assert_ok(yoke_manager_create(NULL, &manager));
    yoke_manager_destroy(manager);
}

void test_split_evenly(yoke_manager *manager)
{
    double weights[64];
    for (size_t i = 0; i < COUNT_OF(weights); i++)
        weights[i] = 1;
    assert_ok(yoke_manager_set_split(manager, weights, yoke_manager_device_count(manager)));
}

/* SplitMix64 */
uint64_t test_random(uint64_t *state)
{
    uint64_t bits = *state += 0x9e3779b97f4a7c15U;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

size_t test_below(uint64_t *state, size_t limit)
{
    return (size_t)(test_random(state) % limit);
}

static size_t number_from(const char *variable, size_t if_unset)
{
    const char *text = getenv(variable);
    return text ? strtoul(text, NULL, 10) : if_unset;
}

uint64_t test_seed(int number)
{
    return 100 * number_from("YOKE_TEST_SEED", 0) + (uint64_t)number;
}

size_t test_rounds(void)
{
    return number_from("YOKE_TEST_ROUNDS", 1);
}
