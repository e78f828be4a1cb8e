/* Reading, changing and saving configs. */
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "config/environment.h"
#include "config/kernels.h"
#include "config/rules.h"
#include "support/support.h"

#define DEVICE(keys) "{\"PLATFORMS\": {\"P\": {\"DEVICES\": {\"D\": {" keys "}}}}}"
#define KERNEL(keys) DEVICE("\"KERNELS\": {\"k\": {" keys "}}")

static const yoke_section kernel_section = {"P", "D", "k"};

static yoke_status parse(const char *text, yoke_config **out)
{
    return yoke_config_parse(text, strlen(text), out);
}

static yoke_config *parsed(const char *text)
{
    yoke_config *config = NULL;
    assert_ok(parse(text, &config));
    return config;
}

static int64_t int_of(const yoke_config *config, const yoke_section *section, const char *key)
{
    int64_t value = 0;
    assert_ok(yoke_config_get_int(config, section, key, -1, &value));
    return value;
}

static const char *const spellings[] = {
    DEVICE("\"COUNT\": 2"),
    "\xef\xbb\xbf" DEVICE("\"COUNT\": 2"),
    "// caf\xe9\r\n/* two */\r\n\r\n" DEVICE("\"COUNT\": 2, // why\r\n") "\r\n",
    DEVICE("\"COUNT\": 2") " // no final newline",
    DEVICE("\"COUNT\": 2") "\n/* the end */\n",
    "{\"platforms\": {\" p \": {\"Devices\": {\"\\td\": {\"count \": \"2\",},},},},}",
    DEVICE("\"COUNT\": 1, \"count\": 2.0"),
};

START_TEST(every_spelling_gives_the_same_config)
{
    yoke_config *config = parsed(spellings[_i]);
    ck_assert_int_eq(int_of(config, &(yoke_section){"P", "D", NULL}, "COUNT"), 2);
    yoke_config_destroy(config);
}
END_TEST

static const struct {
    const char *text, *words;
} mistakes[] = {
    {" \n", "is empty"},
    {"[1]", "expected keys and values"},
    {"null", "expected keys and values"},
    {"{\n  \"A\": 1\n  \"B\": 2}", "line 3, column 3: expected a comma"},
    {"{\n\"\xc3\xa4\": first}", "line 2, column 6: unexpected word: quote first"},
    {"{VERBOSE: true}", "quote VERBOSE"},
    {"{\"A\": 2GiB}", "quote 2GiB"},
    {"{\"A\": {\n", "line 2, column 1: the text ends early"},
    {"{} }", "column 4: more text after the end"},
    {"{\"A\": }", "expected a value, not }"},
    {"{\"A\": \xe2\x80\x9cx\xe2\x80\x9d}", "straight quotes"},
    {"My devices\n{}", "line 1, column 1: expected JSON"},
    {"VERBOSE=true", "expected JSON"},
    {"# mine\n{}", "starts with //"},
    {"{\"PLATFROMS\": {}}", "nearest is PLATFORMS"},
    {"{\"plattforms\": {}}", "nearest is PLATFORMS"},
    {"{\"PLATFORM\": {\"P\": {}}}", "did you mean PLATFORMS"},
    {"{\"DEVICETYPE\": \"gpu\"}", "nearest is DEVICE_TYPE"},
    {"{\"MAX_DEVICE\": 1}", "nearest is MAX_DEVICES"},
    {"{\"DEVICES\": {\"D\": {}}}", "belongs under PLATFORMS"},
    {"{\"VENDORS\": {\"P\": {\"DEVICES\": {\"D\": {}}}}}", "belongs under PLATFORMS"},
    {"{\"PLATFORMS\": {\"P\": {\"DEVICE\": {}}}}",
     "PLATFORMS: P: unknown key \"DEVICE\"; the nearest is DEVICES"},
    {"{\"PLATFORMS\": [\"P\"]}", "expected a section"},
    {"{\"PLATFORMS\": {\"P\": null}}", "expected a section"},
    {"{\"DEVICE_TYPE\": \"fpga\"}", "got \"fpga\""},
    {"{\"MAX_DEVICES\": 1, \"SELECT_SPECIFIC_DEVICE\": 0}", "together"},
    {"{\"INTERNAL_PRECISION\": \"half\"}", "\"float\" or \"double\""},
    {"{\"VERBOSE\": 2}", "true or false"},
    {DEVICE("\"CONUT\": 1"), "nearest is COUNT"},
    {DEVICE("\"COUNT\": 1, \"SELECT\": 0"), "D: COUNT and SELECT cannot be given together"},
    {DEVICE("\"COUNT\": -1"), "COUNT: expected a whole number from 0 up, got -1"},
    {DEVICE("\"COUNT\": 1.5"), "got 1.5"},
    {DEVICE("\"COUNT\": 99999999999999999999"), "COUNT"},
    {DEVICE("\"WEIGHT\": NaN"), "WEIGHT"},
    {DEVICE("\"WEIGHT\": \"1,5\""), "WEIGHT"},
    {DEVICE("\"MEMORY_BUDGET\": \"1,5 GiB\""), "a size such as"},
    {DEVICE("\"MEMORY_BUDGET\": 0.5"), "a size such as"},
    {DEVICE("\"MEMORY_BUDGET\": 0"), "above 0"},
    {DEVICE("\"UUID\": \"1234\""), "32 hex digits"},
    {DEVICE("\"PCI_ADDRESS\": \"3b\""), "PCI address"},
    {DEVICE("\"SUB_DEVICES\": [1, 0]"), "SUB_DEVICES"},
    {KERNEL("\"LOCAL_SIZE\": \"big\""), "k: LOCAL_SIZE"},
    {KERNEL("\"DEFINES\": {\"A B\": 1}"), "a macro's name"},
    {KERNEL("\"DEFINES\": {\"A\": \"1\\n#error\"}"), "one line"},
    {KERNEL("\"DEFINES\": {\"A\": \"1 \\\\ \"}"), "one line"},
    {KERNEL("\"DEFINES\": {\"A\": \"1 /* \"}"), "one line"},
    {KERNEL("\"DEFINES\": {\"A\": \"1\\u0000 2\"}"), "one line"},
};

START_TEST(a_mistake_is_named)
{
    yoke_config *config = NULL;
    assert_fails(parse(mistakes[_i].text, &config), YOKE_ERROR_CONFIG, mistakes[_i].words);
    ck_assert_ptr_null(config);
}
END_TEST

static yoke_status parse_nested(size_t depth)
{
    char text[256] = "{\"A\":";
    memset(text + strlen(text), '[', depth - 1);
    text[strlen(text)] = '1';
    memset(text + strlen(text), ']', depth - 1);
    text[strlen(text)] = '}';
    yoke_config *config = NULL;
    yoke_status status = parse(text, &config);
    yoke_config_destroy(config);
    return status;
}

START_TEST(the_limits_hold_exactly)
{
    assert_ok(parse_nested(YK_CONFIG_MAX_DEPTH));
    assert_fails(parse_nested(YK_CONFIG_MAX_DEPTH + 1), YOKE_ERROR_CONFIG, "nested more than 32 deep");
    char *text = malloc(YK_CONFIG_MAX_BYTES + 1);
    memset(text, ' ', YK_CONFIG_MAX_BYTES + 1);
    text[0] = '{';
    text[1] = '}';
    yoke_config *config = NULL;
    assert_ok(yoke_config_parse(text, YK_CONFIG_MAX_BYTES, &config));
    yoke_config_destroy(config);
    assert_fails(yoke_config_parse(text, YK_CONFIG_MAX_BYTES + 1, &config), YOKE_ERROR_CONFIG, "4 MiB");
    assert_fails(yoke_config_load("/dev/zero", &config), YOKE_ERROR_CONFIG, "/dev/zero: larger");
    assert_fails(yoke_config_parse("{\0}\0", 4, &config), YOKE_ERROR_CONFIG, "save it as UTF-8");
    assert_fails(yoke_config_load("/", &config), YOKE_ERROR_FILE, "directory");
    free(text);
}
END_TEST

START_TEST(sizes_take_units)
{
    static const struct {
        const char *text;
        uint64_t bytes;
    } sizes[] = {{"4096", 4096}, {"512 MiB", 512 << 20}, {" 1.5gb ", 1500000000}, {"2G", 1ULL << 31}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        uint64_t bytes = 0;
        ck_assert(yk_parse_bytes(sizes[i].text, &bytes));
        ck_assert_uint_eq(bytes, sizes[i].bytes);
    }
}
END_TEST

START_TEST(getters_give_values_defaults_and_errors)
{
    yoke_config *config = parsed("{\"PLATFORM_ID\": 3, \"Rate\": 0.25, \"NAME\": \"x\", \"ON\": true}");
    bool flag = false;
    double number = 0;
    int64_t integer = 0;
    const char *text = NULL;
    assert_ok(yoke_config_get_bool(config, NULL, "on", false, &flag));
    assert_ok(yoke_config_get_double(config, &kernel_section, "RATE", 1, &number));
    assert_ok(yoke_config_get_string(config, NULL, "NAME", "y", &text));
    ck_assert(flag && number == 0.25 && strcmp(text, "x") == 0);
    ck_assert_int_eq(int_of(config, NULL, "PLATFORM_ID"), 3);
    ck_assert_int_eq(int_of(config, NULL, "MISSING"), -1);
    assert_fails(yoke_config_get_int(config, NULL, "RATE", 7, &integer), YOKE_ERROR_CONFIG, "RATE: expected");
    ck_assert_int_eq(integer, 7);
    assert_fails(yoke_config_get_int(config, NULL, NULL, 7, &integer), YOKE_ERROR_ARGUMENT, "key is NULL");
    yoke_config_destroy(config);
}
END_TEST

START_TEST(a_built_config_survives_saving)
{
    static const char awkward[] = "a \"b\" \\ \n */ \xc3\xa4";
    const yoke_section odd = {awkward, "*/[x]", NULL};
    yoke_config *config = NULL, *again = NULL;
    assert_ok(yoke_config_create(&config));
    assert_ok(yoke_config_set_int(config, &odd, "COUNT", 3));
    assert_ok(yoke_config_set_int(config, &odd, "count", 4));
    assert_ok(yoke_config_add_section(config, &odd));
    assert_ok(yoke_config_set_int(config, &kernel_section, "BIG", INT64_MAX));
    assert_ok(yoke_config_set_json(config, &kernel_section, "DEFINES", "{\"N\": 8}"));
    assert_ok(yoke_config_set_string(config, NULL, "NOTE", awkward));
    assert_ok(yoke_config_set_int(config, NULL, "GONE", 1));
    assert_ok(yoke_config_remove(config, NULL, "gone"));
    assert_ok(yoke_config_add_section(config, &(yoke_section){"Q", NULL, NULL}));
    assert_ok(yoke_config_remove(config, &(yoke_section){"Q", NULL, NULL}, NULL));
    assert_fails(yoke_config_set_double(config, NULL, "X", INFINITY), YOKE_ERROR_ARGUMENT, "finite");
    char *path = test_path("saved.json");
    assert_ok(yoke_config_save(config, path));
    assert_ok(yoke_config_load(path, &again));
    ck_assert(json_object_equal(config->root, again->root));
    const char *note = NULL;
    assert_ok(yoke_config_get_string(again, NULL, "NOTE", "", &note));
    ck_assert_str_eq(note, awkward);
    ck_assert(int_of(again, &odd, "COUNT") == 4 && int_of(again, &kernel_section, "BIG") == INT64_MAX);
    ck_assert_int_eq(int_of(again, NULL, "GONE"), -1);
    ck_assert_int_eq(json_object_object_length(yk_find_key(again->root, "PLATFORMS").value), 2);
    yoke_config_destroy(config);
    yoke_config_destroy(again);
    free(path);
}
END_TEST

START_TEST(saving_keeps_links_and_modes_and_never_writes_a_bad_config)
{
    char *path = test_file("real.json", "{\"N\": 1}"), *link = test_path("link.json");
    ck_assert(symlink(path, link) == 0 && chmod(path, 0640) == 0);
    yoke_config *config = parsed("{\"N\": 2}");
    assert_ok(yoke_config_save(config, link));
    assert_ok(yoke_config_set_int(config, &(yoke_section){"P", "D", NULL}, "CUONT", 1));
    assert_fails(yoke_config_save(config, link), YOKE_ERROR_CONFIG, "nearest is COUNT");
    yoke_config_destroy(config);
    assert_ok(yoke_config_load(path, &config));
    ck_assert_int_eq(int_of(config, NULL, "N"), 2);
    struct stat status;
    ck_assert(stat(path, &status) == 0 && (status.st_mode & 0777) == 0640);
    assert_fails(yoke_config_save(config, "/no/such/folder.json"), YOKE_ERROR_FILE, "/no/such/folder.json");
    yoke_config_destroy(config);
    free(path);
    free(link);
}
END_TEST

/* Builds a locale whose numbers have a decimal comma. localedef warns of the categories that it lacks. */
static void use_decimal_comma(void)
{
    char *source = test_file("comma.def", "LC_NUMERIC\ndecimal_point \"<U002C>\"\nthousands_sep \"\"\n"
                                          "grouping -1\nEND LC_NUMERIC\n");
    char *folder = test_path(""), *command = NULL;
    char *map =
        test_file("comma.map", "<code_set_name> ASCII\nCHARMAP\n<U0000>..<U007F> \\x00\nEND CHARMAP\n");
    ck_assert_int_ge(asprintf(&command, "localedef -c -f %s -i %s %s/comma 2>/dev/null", map, source, folder),
                     0);
    ck_assert_int_ne(system(command), -1);
    setenv("LOCPATH", folder, 1);
    ck_assert_ptr_nonnull(setlocale(LC_NUMERIC, "comma"));
    ck_assert_str_eq(localeconv()->decimal_point, ",");
    unsetenv("LOCPATH"); /* with it, glibc leaks in newlocale */
    free(source);
    free(folder);
    free(map);
    free(command);
}

START_TEST(a_decimal_comma_changes_nothing)
{
    use_decimal_comma();
    yoke_config *config = parsed(DEVICE(
        "\"WEIGHT\": 0.5, \"MIN_MEMORY\": \"1.5 KiB\", \"KERNELS\": {\"k\": {\"DEFINES\": {\"A\": 2.5}}}"));
    assert_ok(yoke_config_set_double(config, NULL, "RATE", 0.125));
    char *path = test_path("saved.json"), *defines = NULL;
    assert_ok(yoke_config_save(config, path));
    yoke_config_destroy(config);
    assert_ok(yoke_config_load(path, &config));
    yk_rules *rules = NULL;
    double rate = 0, weights[2];
    assert_ok(yk_rules_create(config, &rules));
    ck_assert(rules->platforms->devices->weight == 0.5 && rules->platforms->devices->min_memory == 1536);
    assert_ok(yoke_config_get_double(config, NULL, "RATE", 0, &rate));
    assert_ok(yk_split_parse("1.5,2", 2, weights));
    ck_assert(rate == 0.125 && weights[0] == 1.5 && weights[1] == 2);
    assert_ok(yk_defines_text(yk_kernel_keys_find(config, &kernel_section).defines, &defines));
    ck_assert_str_eq(defines, "#define A 2.5\n");
    ck_assert_str_eq(localeconv()->decimal_point, ",");
    yk_rules_destroy(rules);
    yoke_config_destroy(config);
    free(defines);
    free(path);
    setlocale(LC_NUMERIC, "C");
}
END_TEST

/* Whatever one slip does to a key that selects devices, it is never passed over. */
START_TEST(no_slip_in_a_selecting_key_goes_unnoticed)
{
    static const char clean[] = DEVICE("\"COUNT\": 2");
    static const char *const keys[] = {"PLATFORMS", "DEVICES", "COUNT"};
    uint64_t seed = 3;
    for (int round = 0; round < 2000; round++) {
        char text[sizeof clean + 1] = "";
        memcpy(text, clean, sizeof clean);
        const char *key = keys[test_random(&seed) % COUNT_OF(keys)];
        char *at = strstr(text, key) + test_random(&seed) % strlen(key);
        uint64_t slip = test_random(&seed) % 3;
        if (slip == 0)
            memmove(at, at + 1, strlen(at));
        else if (slip == 1)
            memmove(at + 1, at, strlen(at) + 1);
        if (slip > 0)
            *at = (char)('A' + test_random(&seed) % 26);
        yoke_config *config = NULL;
        if (strcmp(text, clean) != 0)
            assert_fails(parse(text, &config), YOKE_ERROR_CONFIG, key);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("config reader");
    TCase *tests = test_case(suite, "reader");
    tcase_add_loop_test(tests, every_spelling_gives_the_same_config, 0, COUNT_OF(spellings));
    tcase_add_loop_test(tests, a_mistake_is_named, 0, COUNT_OF(mistakes));
    tcase_add_test(tests, the_limits_hold_exactly);
    tcase_add_test(tests, sizes_take_units);
    tcase_add_test(tests, getters_give_values_defaults_and_errors);
    tcase_add_test(tests, a_built_config_survives_saving);
    tcase_add_test(tests, saving_keeps_links_and_modes_and_never_writes_a_bad_config);
    tcase_add_test(tests, a_decimal_comma_changes_nothing);
    tcase_add_test(tests, no_slip_in_a_selecting_key_goes_unnoticed);
    return suite;
}
