/* The helper program as the library runs it, and the text that it is given for real devices. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "access/derived.h"
#include "program/analysis.h"
#include "program/expansion.h"
#include "program/inquiry.h"
#include "support/support.h"

static const char plain[] = "kernel void k" TEST_PARAMETERS "{ a[get_global_id(0)] = 1; }";
static const char *const no_options[] = {NULL};

static void use_script(const char *text)
{
    char *path = test_file("helper", text);
    ck_assert_int_eq(chmod(path, 0700), 0);
    setenv("YOKE_ANALYZER", path, 1);
    free(path);
}

START_TEST(a_bad_helper_gives_a_reason)
{
    static const struct {
        const char *script, *words;
    } helpers[] = {{NULL, "/nowhere is missing"},
                   {"no program", "cannot run"},
                   {"#!/bin/sh\necho noise >&2; kill -KILL $$", "ended without an answer"},
                   {"#!/bin/sh\nsleep 600", "took more than 0.2 s"},
                   {"#!/bin/sh\nprintf '{\"version\": 1, \"kern'", "gave no summary"},
                   {"#!/bin/sh\necho '{\"version\": 0}'", "another release"},
                   {"#!/bin/sh\necho '{\"version\": 2, \"kernels\": [[]]}'", "damaged"},
                   {"#!/bin/sh\ncat /dev/zero", "larger than"}};
    yk_summary *summary = NULL;
    char *log = test_file("stderr", "");
    int kept = dup(STDERR_FILENO);
    dup2(open(log, O_WRONLY), STDERR_FILENO);
    setenv("YOKE_ANALYZER", "/nowhere", 1);
    if (helpers[_i].script)
        use_script(helpers[_i].script);
    double seconds = strstr(helpers[_i].words, "took") ? 0.2 : 600;
    assert_fails(test_summarize(plain, no_options, seconds, &summary), YOKE_ERROR_BUILD, helpers[_i].words);
    ck_assert_int_eq(lseek(STDERR_FILENO, 0, SEEK_END), 0);
    ck_assert_int_eq(waitpid(-1, NULL, WNOHANG), -1);
    dup2(kept, STDERR_FILENO);
    free(log);
}
END_TEST

static void reap_all(int number)
{
    (void)number;
    while (waitpid(-1, NULL, WNOHANG) > 0) // NOLINT(bugprone-signal-handler): it is safe
        continue;
}

static void *summarize_plain(void *unused)
{
    yk_summary *summary = test_summary(plain, NULL);
    ck_assert_uint_eq(yk_summary_find(summary, "k")->access_count, 1);
    yk_summary_free(summary);
    return unused;
}

START_TEST(it_runs_beside_the_users_signals_and_threads)
{
    pthread_t threads[2];
    setenv("YOKE_CACHE_DIR", "off", 1);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = _i ? SIG_IGN : reap_all}, NULL);
    close(STDIN_FILENO);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, summarize_plain, NULL), 0);
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_join(threads[i], NULL);
}
END_TEST

static void analyse(yoke_manager *manager, const char *source)
{
    yoke_kernel *kernel = NULL;
    yk_analysis *analysis = NULL;
    assert_ok(yoke_kernel_create(manager, source, "k", NULL, &kernel));
    assert_ok(yk_analysis_create(kernel, &analysis));
    ck_assert_pstr_eq(analysis->why_unknown, NULL);
    yk_analysis_destroy(analysis);
    yoke_kernel_destroy(kernel);
}

START_TEST(the_helper_runs_as_seldom_as_it_can)
{
    static const struct {
        const char *head;
        off_t runs;
    } sources[] = {
        {"", 1}, {"#include <yoke/real.h>\n", 2}, {"#ifdef NEW\n#endif\n", 3}, {"#if NEW\n#endif\n", 1}};
    char text[1024];
    char *cache = test_path("cache");
    char *runs = test_file("runs", "");
    snprintf(text, sizeof text, "#!/bin/sh\necho >>'%s'\nexec '%s/tools/analyze/yoke-analyze' \"$@\"", runs,
             getenv("YOKE_TEST_BUILD"));
    use_script(text);
    setenv("YOKE_CACHE_DIR", cache, 1);
    test_leave_native(); /* the counts are for one device */
    yoke_manager *manager = test_manager(ONLY_OCLGRIND, NULL);
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        struct stat status;
        snprintf(text, sizeof text, "%s%s", sources[i].head, plain);
        ck_assert_int_eq(truncate(runs, 0), 0);
        analyse(manager, text);
        analyse(manager, text);
        ck_assert_int_eq(stat(runs, &status), 0);
        ck_assert_int_eq(status.st_size, sources[i].runs);
    }
    yoke_manager_destroy(manager);
    free(cache);
    free(runs);
}
END_TEST

START_TEST(the_macros_that_matter_are_found)
{
    static const char *const sources[][2] = {
        {"int plain = OTHER; // #if COMMENTED\n", NULL},
        {"#ifdef ONE\n#elif defined(TWO) && 1u < THREE\n#endif\n", "ONE\nTWO\nTHREE\n"},
        {"#define INNER (DEEP + 1)\n#define OUTER INNER\n#if OUTER\n#endif\n", "DEEP\n"},
        {"#ifndef LATE\n#endif\n#define LATE\n#ifdef YOKE_CPU\n#define MAYBE\n#endif\n#if MAYBE\n#endif\n",
         "LATE\nMAYBE\n"},
        {"int version = __OPENCL_VERSION__ + __LINE__;\n", "__OPENCL_VERSION__\n"}};
    setenv("YOKE_CACHE_DIR", "off", 1);
    yoke_manager *manager = test_manager(ONLY_OCLGRIND, NULL);
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        yk_source source;
        yk_inquiry inquiry;
        assert_ok(yk_source_read(sources[i][0], NULL, NULL, &source));
        yk_recipe recipe = {.source = &source, .expansion = &source.expansion};
        assert_ok(yk_inquiry_init(yoke_manager_device(manager, 0), &recipe, YK_ASK_FACTS, &inquiry));
        ck_assert_int_eq(yk_inquiry_ask(&inquiry, false), sources[i][1] ? YOKE_ERROR_BUILD : YOKE_OK);
        ck_assert_pstr_eq(yk_json_text(inquiry.first_line, "unknown"), sources[i][1]);
        yk_inquiry_free(&inquiry);
        yk_source_free(&source);
    }
    yoke_manager_destroy(manager);
}
END_TEST

static const yk_grid line = {1, 0, {4}, {0}, {0}};

/* Compares the bytes that item 0 may write with the one element that it writes on each device. */
static void assert_analysed_as_run(yoke_manager *manager, const char *source, const char *options)
{
    yoke_kernel *kernel = NULL;
    yoke_buffer *buffer = NULL;
    yk_analysis *analysis = NULL;
    yk_derived *derived = NULL;
    assert_ok(yoke_kernel_create(manager, source, "k", options, &kernel));
    assert_ok(yk_analysis_create(kernel, &analysis));
    ck_assert_pstr_eq(analysis->why_unknown, NULL);
    assert_ok(yoke_cloned_create(manager, TEST_BYTES, 1, &buffer));
    yk_argument argument = {.buffer = buffer, .size = TEST_BYTES};
    for (size_t i = 0; i < yoke_manager_device_count(manager); i++) {
        char bytes[TEST_BYTES], expected[32];
        yoke_arg arg = yoke_whole(yoke_inout(buffer));
        assert_ok(yoke_buffer_clear(buffer, 0, TEST_BYTES));
        assert_ok(yoke_run_range(
            kernel, &(yoke_range){.size = {1}, .device = yoke_manager_device(manager, i)}, &arg, 1));
        assert_ok(yoke_buffer_read(buffer, 0, TEST_BYTES, bytes));
        ptrdiff_t written = (char *)memchr(bytes, 1, sizeof bytes) - bytes;
        snprintf(expected, sizeof expected, "%td-%td", written, written + 1);
        assert_ok(yk_derive((yk_forms){&analysis->forms.kernels[i], 1}, &line, &argument, 1, &derived));
        ck_assert_str_eq(test_bytes(&derived->touches[0].footprint, YK_MAY_WRITE, (yk_span){0, 1}), expected);
        yk_derived_release(derived);
    }
    yk_analysis_destroy(analysis);
    yoke_buffer_destroy(buffer);
    yoke_kernel_destroy(kernel);
}

START_TEST(each_device_has_its_own_macros)
{
    yoke_manager *manager =
        test_manager(CPU_AND_OCLGRIND, "\"KERNELS\": {\"k\": {\"DEFINES\": {\"FROM_CONFIG\": 32}}}");
    char *header = test_file("place.h", "#ifdef __SPIR__\n#define TARGET 1\n#else\n#define TARGET 0\n#endif\n"
                                        "#if defined(cl_khr_subgroups) || defined(cl_amd_media_ops)\n"
                                        "#define EXTENSION 2\n#else\n#define EXTENSION 0\n#endif\n"
                                        "#if defined(__FAST_RELAXED_MATH__) && defined(YOKE_CPU)\n"
                                        "#define FAST 4\n#else\n#define FAST 0\n#endif\n");
    char options[512];
    snprintf(options, sizeof options, "-I %.*s -D ADD(x)=(x+8) -DONE -cl-fast-relaxed-math",
             (int)(strrchr(header, '/') - header), header);
    assert_analysed_as_run(
        manager,
        "#include \"place.h\"\nkernel void k(global char *to)\n"
        "{ to[ADD(TARGET) + EXTENSION + FAST + ONE * FROM_CONFIG + __OPENCL_VERSION__] = 1; }",
        options);
    free(header);
    yoke_manager_destroy(manager);
}
END_TEST

START_TEST(what_cannot_be_established_is_unknown)
{
    static const char *const cases[][3] = {
        {"#if __has_builtin(__builtin_prefetch)\n#endif\n", "", "__has_builtin"},
        {"#define JOIN(a, b) a##b\n#if JOIN(__SPIR, __)\n#endif\n", "", "pasted"},
        {"#if __has_include(<stdio.h>)\n#endif\n", "", "left to the driver"},
        {"", "-DTEXT=\"a\"", "quotes"},
        {"", "-fwrapv", "-fwrapv"}};
    test_leave_native(); /* other drivers refuse these options */
    yoke_manager *manager = test_manager(ONLY_OCLGRIND, NULL);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char source[512];
        yoke_kernel *kernel = NULL;
        yk_analysis *analysis = NULL;
        yk_derived *derived = NULL;
        yk_argument arguments[TEST_ARGUMENTS];
        snprintf(source, sizeof source, "%s%s", cases[i][0], plain);
        assert_ok(yoke_kernel_create(manager, source, "k", cases[i][1], &kernel));
        assert_ok(yk_analysis_create(kernel, &analysis));
        ck_assert_msg(analysis->why_unknown && strstr(analysis->why_unknown, cases[i][2]), "%s", cases[i][2]);
        test_arguments(&(int){0}, arguments);
        assert_ok(yk_memo_derive(analysis->memo, &line, arguments, &derived));
        ck_assert_int_eq(derived->touches[1].footprint.sharing, YK_ORDERED);
        ck_assert_str_eq(test_bytes(&derived->touches[1].footprint, YK_MAY_READ, (yk_span){0, 1}), "0-1024");
        yk_analysis_destroy(analysis);
        yoke_kernel_destroy(kernel);
    }
    yoke_manager_destroy(manager);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("helper");
    TCase *process = test_case(suite, "process");
    tcase_add_loop_test(process, a_bad_helper_gives_a_reason, 0, 8);
    tcase_add_loop_test(process, it_runs_beside_the_users_signals_and_threads, 0, 2);
    tcase_add_test(process, the_helper_runs_as_seldom_as_it_can);
    TCase *text = test_case(suite, "text");
    tcase_add_test(text, the_macros_that_matter_are_found);
    tcase_add_test(text, each_device_has_its_own_macros);
    tcase_add_test(text, what_cannot_be_established_is_unknown);
    return suite;
}
