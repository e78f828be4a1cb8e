/* yoke-info, run as users run it. */
#include <string.h>
#include <sys/wait.h>

#include <json.h>

#include "platform/use_small_driver.h"

static char output[1 << 17];

/* Runs a shell command in which `info` is yoke-info, within the test's folder. Both streams go to `output`.
 */
static int run(const char *command)
{
    char *folder = test_path(""), *script = NULL;
    setenv("TEST_FOLDER", folder, 1);
    ck_assert_int_ge(
        asprintf(&script,
                 "build=${YOKE_TEST_BUILD:-$PWD}; info() { \"$build/tools/yoke-info\" \"$@\"; }; "
                 "exec 2>&1; cd \"$TEST_FOLDER\" && %s",
                 command),
        0);
    FILE *stream = popen(script, "r");
    ck_assert_ptr_nonnull(stream);
    output[fread(output, 1, sizeof output - 1, stream)] = '\0';
    int status = pclose(stream);
    free(script);
    free(folder);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static void assert_has(const char *words)
{
    ck_assert_msg(strstr(output, words), "\"%s\" is not in:\n%.3000s", words, output);
}

static void assert_run(const char *command, int status, const char *words)
{
    int got = run(command);
    ck_assert_msg(got == status, "%s: status %d, not %d:\n%.3000s", command, got, status, output);
    assert_has(words);
}

static const struct {
    const char *command;
    int status;
    const char *words;
} commands[] = {
    {"info", 0, "Global memory         128.0 MiB"},
    {"info -l", 0, "Oclgrind\n `-- Device #0: Oclgrind Simulator"},
    {"info --prop global-mem-size", 0,
     "[oclg/0]    CL_DEVICE_GLOBAL_MEM_SIZE                       134217728"},
    {"info -d 1:0 --prop device_name | wc -l", 0, "1\n"},
    {"info --prop nonsense", 1, "no property"},
    {"info -d 0:7", 1, "no device 0:7"},
    {"info -d 0", 2, "such as 0:1"},
    {"info --json --self-test", 2, "--help"},
    {"info --help", 0, "--write-config"},
    {"info > /dev/full", 1, "cannot write"},
    {"mkdir none; OCL_ICD_VENDORS=none info", 1, "pocl-opencl-icd"},
    {"info --write-config > c.json && info --config c.json | grep -c 'selected by the entry'", 0, "3\n"},
    {"echo '{\"PLATFORMS\": {\"Oclgrind\": {}, \"AMD\": {}}}' | info --config /dev/stdin", 0,
     "the entry \"AMD\" matched no platform"},
    {"echo '{\"DEVICE_TYPE\": \"gpu\"}' > c.json; info --config c.json", 1, "not of the DEVICE_TYPE"},
    {"echo '{\"A\" 1}' > c.json; info --config c.json", 1, "c.json, line 1, column 6"},
    {"info --self-test > out && grep -c passed out", 0, "3\n"},
    {"info --kernels missing.cl", 1, "missing.cl"},
    {"echo 'kernel void k() { oops; }' > k.cl; info --kernels k.cl", 1, "undeclared identifier 'oops'"},
};

START_TEST(a_command_gives_its_answer)
{
    test_use_machine(TWO_CPUS_AND_OCLGRIND);
    assert_run(commands[_i].command, commands[_i].status, commands[_i].words);
}
END_TEST

START_TEST(kernels_show_arguments_limits_and_warnings)
{
    test_use_machine(CPU_AND_OCLGRIND);
    free(test_file("tile.h", "#define TILE (4 * SIDE)\n"));
    free(test_file("k.cl", "#include \"tile.h\"\n#warning mind the gap\n"
                           "__kernel __attribute__((reqd_work_group_size(TILE, 1, 1)))\n"
                           "void flip(__global const float *in, __global float *out, uint n) {\n"
                           "  __local float tile[TILE]; size_t i = get_local_id(0);\n"
                           "  tile[i] = in[i]; barrier(CLK_LOCAL_MEM_FENCE); out[i] = tile[n - i]; }\n"
                           "__kernel void other(__local int *scratch) {}\n"));
    assert_run("cd / && info --kernels \"$TEST_FOLDER/k.cl\" --build-options -DSIDE=4", 0,
               "Oclgrind Simulator");
    static const char *const expected[] = {
        "kernel flip", "__global const float* in", "uint n",      "16 x 1 x 1",
        "64 bytes",    "__local int* scratch",     "mind the gap"};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_has(expected[i]);
}
END_TEST

START_TEST(kernels_show_what_a_run_touches)
{
    static const struct {
        const char *options;
        int status;
        const char *words;
    } runs[] = {
        {"--range 8x6 --arg size=8,6", 0,
         "argument 0 (to)\n  writes 32 bytes at 32 * i, within bytes [0, 192)\n"},
        {"--range 8x6 --arg size=8,6 --split 0", 0, "6 times, 32 apart"},
        {"--range 8x6 --arg size=8,6 --arg to=190", 0, "(to) is too small: k.cl:2: it writes outside"},
        {"--range 8x6 --kernel fill", 0, "k.cl:2: the index depends on an argument whose value is not given"},
        {"--range 64 --group 8 --kernel queue", 0,
         "the run needs one device: k.cl:4: an atomic's result is used"},
        {"--range 64 --group 7", 1, "not a multiple"},
        {"--range 64 --arg size=8", 1, "--arg size=8: it takes a whole number"},
        {"--range 64 --arg size=8,4294967296", 1, "that fits"},
        {"--range 64 --arg other=8", 1, "no kernel has such a parameter"},
        {"--range 64x", 2, "such as 4096"},
        {"--arg to=8", 2, "need --range"}};
    test_use_machine(ONLY_OCLGRIND);
    free(test_file("k.cl", "kernel void fill(global float *to, int2 size, float value, local int *unused)\n"
                           "{ to[get_global_id(1) * size.x + get_global_id(0)] = value; }\n"
                           "kernel void queue(global int *list)\n{ list[1 + atomic_inc(list)] = 1; }\n"));
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        char command[128];
        snprintf(command, sizeof command, "info --kernels k.cl %s", runs[i].options);
        assert_run(command, runs[i].status, runs[i].words);
    }
    assert_run("YOKE_ANALYZER=none info --kernels k.cl --range 8", 0,
               "whole buffers: the helper program none is missing");
}
END_TEST

/* PoCL's memory size follows the host's free memory unless it is limited. */
START_TEST(raw_has_every_line_of_clinfo)
{
    test_use_machine(TWO_CPUS_AND_OCLGRIND);
    setenv("POCL_MEMORY_LIMIT", "1", 1);
    assert_run("clinfo --raw | grep -E ' CL_(PLATFORM|DEVICE|DRIVER)_' | tr -s ' ' > theirs && "
               "info --raw | tr -s ' ' > ours && "
               "test $(wc -l < theirs) -gt 250 && ! grep -vxFf ours theirs && ! grep '<error' ours",
               0, "");
    assert_run("clinfo -l > theirs && info -l | diff theirs -", 0, "");
}
END_TEST

START_TEST(json_holds_odd_names_and_failed_queries)
{
    use_small_driver("well");
    ck_assert_int_eq(run("info --json"), 0);
    json_tokener *tokener = json_tokener_new();
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    json_object *root = json_tokener_parse_ex(tokener, output, (int)strlen(output)), *value = NULL;
    ck_assert_ptr_nonnull(root);
    ck_assert_int_eq(json_pointer_get(root, "/devices/0/online/1/CL_DEVICE_NAME", &value), 0);
    ck_assert_str_eq(json_object_get_string(value), "Small \"GPU\" ");
    ck_assert_int_eq(json_pointer_get(root, "/devices/2/online/0/CL_DEVICE_TYPE/type/0", &value), 0);
    ck_assert_str_eq(json_object_get_string(value), "CL_DEVICE_TYPE_CPU");
    assert_has("\"CL_DEVICE_VENDOR\": \"<error -30: CL_INVALID_VALUE>\"");
    json_object_put(root);
    json_tokener_free(tokener);
}
END_TEST

static const struct {
    const char *way, *command;
    int status;
    const char *words;
} faults[] = {
    {"crash-at-load", "info -l", 0, "small.icd) crashed (Segmentation fault)"},
    {"crash-in-query", "info", 0, "small_driver.so (from"},
    {"exit-at-load", "info --raw", 0, "small.icd) ended the process"},
    {"crash-at-start", "info --write-config", 0, "small.icd) crashed"},
    {"crash-at-start", "info --self-test", 1, "small.icd) crashed"},
    {"first-broken", "info --self-test", 1, "FAILED: device 0:0 is left out"},
    {"no-listing", "info", 0, "<error -5: CL_OUT_OF_RESOURCES>"},
};

START_TEST(a_faulty_driver_is_named_and_the_others_are_shown)
{
    use_small_driver(faults[_i].way);
    assert_run(faults[_i].command, faults[_i].status, faults[_i].words);
    assert_has("Portable Computing Language");
}
END_TEST

/* iconv fails on what is not UTF-8. */
START_TEST(a_name_in_latin_1_leaves_all_json_valid)
{
    static const char name[] = "Sm?ll? \xc2\xb5GPU ?";
    use_small_driver("latin-1");
    assert_run("info --json > out && iconv -f UTF-8 -t UTF-16 out > /dev/null && grep CL_DEVICE_NAME out", 0,
               name);
    assert_run("info --write-config > out && iconv -f UTF-8 -t UTF-8 out", 0, name);
    assert_run("YOKE_TRACE=trace info --config out | grep -c 'selected by the entry'", 0, "3\n");
    assert_run("iconv -f UTF-8 -t UTF-8 trace", 0, name);
    free(test_file(
        "raw.json",
        "{\"PLATFORMS\": {\"Sm\xe5ll A\": {\"DEVICES\": {\"Sm\xe5ll\xae \xc2\xb5GPU \xe9\": {}}}}}"));
    assert_run("info --config raw.json | grep -c 'selected by the entry'", 0, "2\n");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("yoke-info");
    if (test_is_native())
        return suite;
    TCase *tests = test_case(suite, "yoke-info");
    tcase_add_loop_test(tests, a_command_gives_its_answer, 0, COUNT_OF(commands));
    tcase_add_test(tests, kernels_show_arguments_limits_and_warnings);
    tcase_add_test(tests, kernels_show_what_a_run_touches);
    if (system("command -v clinfo > /dev/null") == 0)
        tcase_add_test(tests, raw_has_every_line_of_clinfo);
    else
        puts("clinfo is not installed: the comparison with it is skipped");
    tcase_add_test(tests, json_holds_odd_names_and_failed_queries);
    tcase_add_test(tests, a_name_in_latin_1_leaves_all_json_valid);
    tcase_add_loop_test(tests, a_faulty_driver_is_named_and_the_others_are_shown, 0,
                        test_count(4, COUNT_OF(faults)));
    return suite;
}
