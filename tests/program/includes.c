/* Included files: where they are found, and that no build sees an old or another text of them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "program/expansion.h"
#include "program/pieces.h"
#include "program/unit.h"

static yoke_manager *manager;

static void put(const char *name, const char *text)
{
    free(test_file(name, text));
}

static void start_on(test_machine machine)
{
    test_enter_folder();
    ck_assert_int_eq(mkdir("my headers", 0700), 0);
    ck_assert_int_eq(mkdir("kernels", 0700), 0);
    setenv("YOKE_CACHE_DIR", "cache", 1);
    manager = test_manager(machine, NULL);
}

static void start(void)
{
    start_on(ONLY_OCLGRIND);
}

static void stop(void)
{
    yoke_manager_destroy(manager);
}

static int result_of_file(const char *path, const char *options)
{
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_kernel_create_from_file(manager, path, "k", options, &kernel));
    int result = result_on(kernel, 0, false);
    yoke_kernel_destroy(kernel);
    return result;
}

START_TEST(a_changed_include_is_built_again)
{
    static const char options[] = "-I \"my headers\" -Inowhere";
    put("kernels/k.cl",
        "#include \"beside.h\"\n#include <listed.h>\n#include \"here.h\"\n" WRITES("A + B + C + D"));
    put("kernels/beside.h", "#define A 1");
    put("my headers/listed.h", "#define B 10\n#include \"nested.h\"");
    put("my headers/nested.h", "#define C 100");
    put("here.h", "#define D 1000");
    ck_assert_int_eq(result_of_file("kernels/k.cl", options), 1111);
    put("kernels/beside.h", "#define A 2");
    ck_assert_int_eq(result_of_file("kernels/k.cl", options), 1112);
    put("my headers/nested.h", "#define C 200");
    ck_assert_int_eq(result_of_file("kernels/k.cl", options), 1212);
    put("here.h", "#define D 2000");
    ck_assert_int_eq(result_of_file("kernels/k.cl", options), 2212);
    put("kernels/here.h", "#define D 3000"); /* a nearer one appears */
    ck_assert_int_eq(result_of_file("kernels/k.cl", options), 3212);
}
END_TEST

START_TEST(a_later_variant_has_the_first_text)
{
    yoke_kernel *kernel = NULL;
    put("value.h", "#define VALUE 1");
    assert_ok(yoke_kernel_create(manager, "#include \"value.h\"\n" WRITES("VALUE"), "k", NULL, &kernel));
    put("value.h", "#define VALUE 2");
    ck_assert_int_eq(result_on(kernel, 0, true), 1);
    yoke_kernel_destroy(kernel);
}
END_TEST

START_TEST(includes_through_macros_are_read_once)
{
    static const char source[] = "#define HEADER \"value.h\"\n#include HEADER\n" WRITES("VALUE");
    yoke_kernel *kernel = NULL;
    put("kernels/value.h", "#include \"inner.h\"");
    put("kernels/inner.h", "#define VALUE (1 + get_global_offset(0))");
    assert_ok(yoke_kernel_create(manager, source, "k", "-I kernels", &kernel));
    put("kernels/inner.h", "#define VALUE 2");
    ck_assert_int_eq(result_of(manager, source, "-I kernels"), 2);
    ck_assert_int_eq(result_on(kernel, 0, true), 65);
    yoke_kernel_destroy(kernel);
}
END_TEST

START_TEST(files_that_the_driver_reads_are_never_stale)
{
    static const char source[] =
        "#include <yoke/real.h>\n#if __has_include(\"value.h\")\n#include \"value.h\"\n"
        "#else\n#define VALUE sizeof(real)\n#endif\n" WRITES("VALUE");
    start_on(_i ? ONE_CPU : ONLY_OCLGRIND);
    ck_assert_int_eq(result_of(manager, source, "-I kernels"), 8);
    yoke_kernel *kernel = NULL;
    put("kernels/value.h", "#define VALUE 1");
    assert_ok(yoke_kernel_create(manager, source, "k", "-I kernels", &kernel));
    ck_assert_int_eq(result_on(kernel, 0, false), 1);
    put("kernels/value.h", "#define VALUE 2");
    ck_assert_int_eq(result_of(manager, source, "-I kernels"), 2);
    int data[2] = {0};
    piece work = {{.dimensions = 1, .size = {2, 1, 1}}, {1, 2}, data, sizeof data, .origin = 0};
    assert_fails(launch_piece(kernel, 0, &work, NULL), YOKE_ERROR_BUILD, "has changed");
    yoke_kernel_destroy(kernel);
    stop();
}
END_TEST

START_TEST(a_kept_text_is_refused_where_it_lacks_a_file)
{
    static const char source[] = "#define V 1\n#ifdef OTHER\n#include \"other.h\"\n#endif\n" WRITES("V");
    yoke_kernel *kernel = NULL;
    char *kept = NULL;
    assert_ok(yk_expand_for_all(manager, source, NULL, &kept));
    ck_assert_int_eq(result_of(manager, kept, NULL), 1);
    assert_fails(yoke_kernel_create(manager, kept, "k", "-DOTHER", &kernel), YOKE_ERROR_BUILD,
                 "was not read");
    free(kept);
}
END_TEST

START_TEST(devices_that_read_different_files_share_no_text)
{
    static const char source[] = "#if __OPENCL_VERSION__ > 120\n#include \"new.h\"\n#endif\n";
    char *kept = NULL;
    start_on(CPU_AND_OCLGRIND);
    put("new.h", "#define V 1");
    assert_ok(yk_expand_for_all(manager, source, NULL, &kept));
    ck_assert_ptr_null(kept);
    stop();
}
END_TEST

START_TEST(logs_name_the_included_file_and_line)
{
    yoke_kernel *kernel = NULL;
    start_on(ONE_CPU);
    put("kernels/bad.h", "#pragma once\n#include <yoke/real.h>\nint f(void) { return first; }");
    put("kernels/k.cl", "\n#include \"bad.h\"\n#if 0\n#include \\\n<no.h>\n#endif\n" WRITES("second"));
    assert_fails(yoke_kernel_create_from_file(manager, "kernels/k.cl", "k", NULL, &kernel), YOKE_ERROR_BUILD,
                 "kernels/bad.h:3:");
    ck_assert_ptr_nonnull(strstr(yoke_last_error(), "kernels/k.cl:7:"));
    stop();
}
END_TEST

static const struct {
    const char *header, *source;
} spellings[] = {
    {"\xef\xbb\xbf#define V 7\r\n", "\xef\xbb\xbf#include \"h.h\"\r\n" WRITES("V") "\r\n"},
    {"#define V 7\r", "// old Mac\r#include \"h.h\"\r" WRITES("V")},
    {"#define V 7 // no final newline", " /* a */ # /* b */ inc\\\nlude\t<h.h> /* c\n d */\n" WRITES("V")},
    {"#error", "/*\n#include \"h.h\"\n*/ // \\\n#include \"h.h\"\n" WRITES("7")},
    {"#define V 7", "__constant char s[] = \"\\\"/*\", c = '\"';\n#include \"h.h\"\n" WRITES("V")},
    {"#pragma once\nint v(void) { return 7; }",
     "#if 0\n#include \"h.h\"\n#endif\n#include \"h.h\"\n#include \"./h.h\"\n" WRITES("v()")},
    {"#ifndef H\n#define H\n#include \"h.h\"\nint v(void) { return 7; }\n#endif",
     "#include \"h.h\"\n#include \"h.h\"\n" WRITES("v()")},
    {"+ X",
     "__constant int v = 0\n#define X 3\n#include \"h.h\"\n#undef X\n#define X 4\n#include \"h.h\"\n;" WRITES(
         "v")},
    {"#ifndef H\n#define H\n#include \"h.h\"\n#else\n#define V 7\n#endif", "#include \"h.h\"\n" WRITES("V")},
    {"", "#ifndef __OPENCL_VERSION__\n#include <no/such.h>\n#else\n#include \"h.h\"\n#endif\n" WRITES(
             "__LINE__ + 1")},
};

START_TEST(includes_work_as_in_c)
{
    put("h.h", spellings[_i].header);
    ck_assert_int_eq(result_of(manager, spellings[_i].source, NULL), 7);
}
END_TEST

START_TEST(headers_that_all_include_each_other_stay_small)
{
    for (int i = 0; i < 40; i++) {
        char name[16];
        char text[2048];
        int length = sprintf(text, "#ifndef H%d\n#define H%d\n", i, i);
        for (int j = 0; j < i; j++)
            length += sprintf(text + length, "#include \"%d.h\"\n", j);
        sprintf(text + length, "enum { v%d = %d };\n#endif\n", i, i);
        sprintf(name, "%d.h", i);
        put(name, text);
    }
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_kernel_create(manager, "#include \"39.h\"\n" WRITES("v39 + v1"), "k", NULL, &kernel));
    ck_assert_int_eq(result_on(kernel, 0, false), 40);
    ck_assert_uint_lt(strlen(kernel->module->source.expansion.text), 4 << 20);
    yoke_kernel_destroy(kernel);
}
END_TEST

START_TEST(includes_that_multiply_are_refused)
{
    char text[4096];
    for (int i = -40; i < 15; i++) {
        char name[16];
        sprintf(name, "%d.h", i);
        sprintf(text, "#include \"%d.h\"\n#include \"%d.h\"\n", i + 1, i + 1);
        put(name, text);
    }
    memset(text, ' ', sizeof text);
    text[sizeof text - 1] = '\0';
    put("15.h", text);
    yoke_kernel *kernel = NULL;
    assert_fails(yoke_kernel_create(manager, "#include \"0.h\"", "k", NULL, &kernel), YOKE_ERROR_FILE,
                 "larger than 64 MiB");
    put("15.h", "");
    assert_fails(yoke_kernel_create(manager, "#include \"-40.h\"", "k", NULL, &kernel), YOKE_ERROR_FILE,
                 "s to read");
    put("self.h", "#include \"self.h\"");
    assert_fails(yoke_kernel_create(manager, "#include \"self.h\"", "k", NULL, &kernel), YOKE_ERROR_BUILD,
                 "nested");
}
END_TEST

START_TEST(bad_files_are_named)
{
    yoke_kernel *kernel = NULL;
    assert_fails(yoke_kernel_create(manager, "#include \"absent.h\"\n" WRITES("1"), "k", NULL, &kernel),
                 YOKE_ERROR_BUILD, "absent.h");
    assert_fails(yoke_kernel_create(manager, WRITES("1"), "k", "-include a.h", &kernel), YOKE_ERROR_ARGUMENT,
                 "use #include");
    put("open.h", "/* no end");
    assert_fails(yoke_kernel_create(manager, "#include \"open.h\"\n", "k", NULL, &kernel), YOKE_ERROR_BUILD,
                 "unterminated");
    put("wide.cl", "\xff\xfe_");
    ck_assert_int_eq(truncate("wide.cl", 4), 0);
    put("wide.h", "_");
    ck_assert_int_eq(truncate("wide.h", 2), 0);
    assert_fails(yoke_kernel_create(manager, "#include \"wide.h\"", "k", NULL, &kernel), YOKE_ERROR_FILE,
                 "wide.h has");
    assert_fails(yoke_kernel_create_from_file(manager, "wide.cl", "k", NULL, &kernel), YOKE_ERROR_FILE,
                 "UTF-16");
    assert_fails(yoke_kernel_create_from_file(manager, "kernels", "k", NULL, &kernel), YOKE_ERROR_FILE,
                 "kernels");
    put("a \"name\"\n#error.cl", WRITES("3"));
    ck_assert_int_eq(result_of_file("a \"name\"\n#error.cl", "-Werror"), 3);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("includes");
    TCase *all = test_case(suite, "includes");
    tcase_add_checked_fixture(all, start, stop);
    tcase_add_test(all, a_changed_include_is_built_again);
    tcase_add_test(all, a_later_variant_has_the_first_text);
    tcase_add_test(all, a_kept_text_is_refused_where_it_lacks_a_file);
    tcase_add_loop_test(all, includes_work_as_in_c, 0, COUNT_OF(spellings));
    tcase_add_test(all, headers_that_all_include_each_other_stay_small);
    add_slow_test(all, includes_that_multiply_are_refused);
    tcase_add_test(all, bad_files_are_named);
    tcase_add_test(all, includes_through_macros_are_read_once);
    TCase *drivers = test_case(suite, "drivers");
    tcase_add_loop_test(drivers, files_that_the_driver_reads_are_never_stale, 0, 2);
    tcase_add_test(drivers, logs_name_the_included_file_and_line);
    if (!test_is_native()) /* it takes devices of two OpenCL versions */
        tcase_add_test(drivers, devices_that_read_different_files_share_no_text);
    return suite;
}
