/* Builds print nothing, whatever the compiler has to say and however many of them a kernel takes. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "support/support.h"

enum {
    ITEMS = 24000
};

#define WRITES(value) "kernel void k(global int *out) { out[get_global_id(0)] = " value "; }\n"

static yoke_manager *manager;
static size_t failed_builds, cached_builds;

static void count_builds(const char *line, void *context)
{
    (void)context;
    __atomic_add_fetch(&failed_builds, strstr(line, "failed to build") != NULL, __ATOMIC_RELAXED);
    __atomic_add_fetch(&cached_builds, strstr(line, "loaded from the cache") != NULL, __ATOMIC_RELAXED);
}

/* No buffer fits whole, and no cache knows an earlier test's builds. */
static void start(void)
{
    test_enter_folder();
    ck_assert_ptr_nonnull(freopen("stderr", "w", stderr));
    setenv("YOKE_CACHE_DIR", "cache", 1);
    free(test_file("value.h", "#define VALUE 3\n"));
    free(test_file("config.json", "{\"SHOW_BUILD_LOG\": true, \"PLATFORMS\": {\"*\": {\"DEVICES\": {\"*\": "
                                  "{\"IN_PLACE\": false, \"MEMORY_BUDGET\": 90000}}}}}"));
    test_use_machine(CPU_AND_OCLGRIND);
    yoke_config *config = NULL;
    assert_ok(yoke_config_load("config.json", &config));
    yoke_config_set_log(config, count_builds, NULL);
    assert_ok(yoke_manager_create_from_config(config, &manager));
    yoke_config_destroy(config);
    test_split_evenly(manager);
}

static void stop(void)
{
    yoke_manager_destroy(manager);
    fflush(stderr);
    struct stat printed;
    ck_assert_int_eq(stat("stderr", &printed), 0);
    ck_assert_int_eq(printed.st_size, 0);
}

static void assert_writes_threes(const char *source)
{
    yoke_kernel *kernel = NULL;
    yoke_buffer *out = NULL;
    static int got[ITEMS];
    assert_ok(yoke_kernel_create(manager, source, "k", NULL, &kernel));
    assert_ok(yoke_stretched_create(manager, ITEMS, sizeof *got, &out));
    assert_ok(yoke_run(kernel, ITEMS, (yoke_arg[]){yoke_trusted(yoke_out(out))}, 1));
    assert_ok(yoke_buffer_read(out, 0, ITEMS, got));
    ck_assert(got[0] == 3 && got[ITEMS - 1] == 3);
    yoke_buffer_destroy(out);
    yoke_kernel_destroy(kernel);
}

static const char *const sources[] = {
    "#define HEADER \"value.h\"\n#include HEADER\n" WRITES("VALUE"),
    "#warning a word\n" WRITES("3"),
    "void unused(local int *a) {}\n" WRITES("3") "kernel void caller(global int *out) { k(out); }",
};

START_TEST(a_kernel_builds_in_silence)
{
    assert_writes_threes(sources[_i]);
    ck_assert_uint_eq(failed_builds, 0);
}

START_TEST(an_include_that_is_not_compiled_leaves_the_kernel_cached)
{
    static const char source[] = "#ifdef HEADER\n#include HEADER\n#endif\n" WRITES("3");
    assert_writes_threes(source);
    cached_builds = 0;
    assert_writes_threes(source);
    ck_assert_uint_gt(cached_builds, 0);
}

START_TEST(a_failure_is_only_returned)
{
    yoke_kernel *kernel = NULL;
    assert_fails(yoke_kernel_create(manager, WRITES("oops"), "k", NULL, &kernel), YOKE_ERROR_BUILD, "oops");
    ck_assert_uint_gt(failed_builds, 0);
}

START_TEST(a_sequence_in_pieces_needs_no_failed_build)
{
    yoke_buffer *buffer = NULL;
    float last = 0;
    assert_ok(yoke_stretched_create(manager, ITEMS, sizeof last, &buffer));
    assert_ok(yoke_sequence(buffer, YOKE_F32, &(float){1}, &(float){1}));
    assert_ok(yoke_buffer_read(buffer, ITEMS - 1, 1, &last));
    ck_assert_float_eq(last, ITEMS);
    ck_assert_uint_eq(failed_builds, 0);
    yoke_buffer_destroy(buffer);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("quiet");
    if (test_is_native())
        return suite;
    TCase *tests = test_case(suite, "quiet");
    tcase_add_checked_fixture(tests, start, stop);
    tcase_add_loop_test(tests, a_kernel_builds_in_silence, 0, test_count(1, COUNT_OF(sources)));
    tcase_add_test(tests, an_include_that_is_not_compiled_leaves_the_kernel_cached);
    tcase_add_test(tests, a_failure_is_only_returned);
    tcase_add_test(tests, a_sequence_in_pieces_needs_no_failed_build);
    return suite;
}
