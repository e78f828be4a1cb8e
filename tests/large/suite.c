#include "large/suite.h"

#include <stdio.h>
#include <stdlib.h>

#include "large/pattern.h"

large_size tested;
yoke_manager *manager;

static void close_manager(void)
{
    close_pattern_kernels();
    for (size_t i = 0; i < yoke_manager_device_count(manager); i++)
        ck_assert_pstr_eq(yoke_device_failure(yoke_manager_device(manager, i)), NULL);
    yoke_manager_destroy(manager);
    manager = NULL;
}

void use_device_keys(const char *keys)
{
    close_manager();
    bool native = test_is_native();
    manager = test_manager(native ? ONE_CPU : TWO_SEPARATE, keys);
}

static size_t smaller_bytes(void)
{
    const char *text = getenv("YOKE_TEST_MIB");
    char *end = NULL;
    size_t mebibytes = text ? strtoul(text, &end, 10) : 1;
    ck_assert_msg(mebibytes > 0 && mebibytes < 1 << 20 && (!text || !*end), "YOKE_TEST_MIB is no size");
    return mebibytes << 20;
}

static void start_small(void)
{
    tested = (large_size){smaller_bytes(), 1, 67};
    use_device_keys(NULL);
}

static void start_large(void)
{
    tested = (large_size){6 * smaller_bytes(), 4, 68};
    use_device_keys(NULL);
}

size_t rows_of_size(size_t row_size)
{
    return tested.bytes / row_size | 1;
}

yoke_buffer *make_buffer(size_t rows, size_t row_size)
{
    yoke_buffer *buffer = NULL;
    assert_ok(yoke_stretched_create(manager, rows, row_size, &buffer));
    return buffer;
}

void add_both_sizes(Suite *suite, const char *name, const TTest *test)
{
    static char names[64][32]; /* Check keeps the pointers */
    static size_t count;
    for (int large = 0; large < test_count(1, 2) && count < COUNT_OF(names); large++, count++) {
        snprintf(names[count], sizeof names[count], "%s-%s", name, large ? "large" : "small");
        TCase *added = test_case_on(suite, names[count], TWO_SEPARATE);
        tcase_add_checked_fixture(added, large ? start_large : start_small, close_manager);
        tcase_add_test(added, test);
    }
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("large");
    add_buffer_tests(suite);
    add_direct_tests(suite);
    add_primitive_tests(suite);
    add_mining_tests(suite);
    return suite;
}
