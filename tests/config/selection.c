/* Which devices a config and YOKE_DEVICES choose. */
#include <string.h>

#include "config/fake_machine.h"
#include "platform/partition.h"
#include "support/support.h"

#define GIB (UINT64_C(1) << 30)
#define UUID(digit) "0000000" #digit "-aaaa-bbbb-cccc-dddddddddddd"
#define ANY(entries) "{'PLATFORMS': {'*': {'DEVICES': {" entries "}}}}"
#define AT(p, d, platform, device)                                                                           \
    .platform_index = (p), .index = (d), .platform_name = {platform}, .name = {device}
#define NVIDIA(d, device, bytes)                                                                             \
    AT(1, d, "NVIDIA CUDA", device), .kind = YK_KIND_GPU, .fp64 = true, .memory = (bytes)

/* The GPU 1:0 shows again as 2:0, and the CPU as 2:1, 3:0 and 4:0. */
static yk_found machine[] = {
    {AT(0, 0, "Clover", ""), .empty_platform = true, .problem = {"it has no device"}},
    {NVIDIA(0, "NVIDIA H100", 80 * GIB), .uuid = {UUID(1)}, .pci_address = {"0000:3b:00.0"}},
    {NVIDIA(1, "NVIDIA H100", 80 * GIB), .uuid = {UUID(2)}, .pci_address = {"0001:3b:00.0"}},
    {NVIDIA(2, "NVIDIA T4 [rev 2]", 16 * GIB), .uuid = {UUID(3)}, .extensions = "cl_khr_fp16 cl_nv_x"},
    {AT(2, 0, "rusticl", "NV180"), .kind = YK_KIND_GPU, .pci_address = {"0000:3b:00.0"}},
    {AT(2, 1, "rusticl", "llvmpipe"), .kind = YK_KIND_CPU, .compute_units = 32},
    {AT(3, 0, "Portable Computing Language", "cpu-EPYC"), .kind = YK_KIND_CPU, .fp64 = true},
    {AT(4, 0, "Intel(R) OpenCL", "EPYC"), .kind = YK_KIND_CPU, .fp64 = true},
    {AT(5, 0, "Oclgrind", "Oclgrind Simulator"), .kind = YK_KIND_OTHER, .fp64 = true},
};

static const struct {
    const char *config, *narrowing, *selected, *words;
} cases[] = {
    {"{}", NULL, "1:0 1:1 1:2 3:0 5:0", "\"NV180\" on \"rusticl\": left out: it is the same hardware as 1:0"},
    {"{}", " , ", "1:0 1:1 1:2 3:0 5:0", "\"Clover\": skipped: it has no device"},
    {"{'ALLOW_DUPLICATES': true}", NULL, "1:0 1:1 1:2 2:0 2:1 3:0 4:0 5:0", ""},
    {"{'PLATFORMS': {}}", NULL, "", "no entry under PLATFORMS"},
    {"{'PLATFORMS': []}", NULL, "", "no entry under PLATFORMS"},
    {"{'PLATFORMS': {'rusticl': {}, 'AMD*': {}}}", NULL, "2:0 2:1", "\"AMD*\" matched no platform"},
    {ANY("'*h100*': {}, 'A100': {}"), NULL, "1:0 1:1", "\"A100\" under \"*\" matched no device"},
    {ANY("'  NVIDIA H100 ': {'COUNT': 1}"), NULL, "1:0", "COUNT is 1"},
    {ANY("'NVIDIA H100': {'SELECT': 1}"), NULL, "1:1", "SELECT is 1"},
    {ANY("'NVIDIA H100': {'SELECT': 2}"), NULL, "", "SELECT is 2"},
    {ANY("'NVIDIA*': {}, 'NVIDIA H100': {'COUNT': 0}"), NULL, "1:2", "selected by the entry \"NVIDIA*\""},
    {ANY("'NV*': {'COUNT': 0}, '*T4*': {}, '*A T4*': {}"), NULL, "1:2", "entry \"*A T4*\"\n"},
    {ANY("'NVIDIA T4 [rev 2]': {}"), NULL, "1:2", ""},
    {ANY("'NVIDIA H100': {'COUNT': 0}, 'GPU-" UUID(2) "': {}"), NULL, "1:1", ""},
    {ANY("'00000001:3B:00.0': {}"), NULL, "1:1", ""},
    {ANY("'*': {'UUID': ['" UUID(1) "', '" UUID(3) "']}"), NULL, "1:0 1:2", "UUID"},
    {ANY("'*': {'PCI_ADDRESS': '3b:00.0'}"), NULL, "1:0", "PCI_ADDRESS"},
    {ANY("'*': {'TYPE': 'cpu'}"), NULL, "3:0", "TYPE"},
    {ANY("'*': {'TYPE': 'gpu', 'COUNT': 3}"), "2:0", "2:0", ""},
    {ANY("'*': {'MIN_MEMORY': '32 GiB'}"), NULL, "1:0 1:1", "less than MIN_MEMORY"},
    {ANY("'*': {'EXTENSIONS': ['cl_khr_fp16', 'cl_nv_x']}"), NULL, "1:2", "lacks the extension cl_khr_fp16"},
    {ANY("'*': {'EXTENSIONS': 'cl_khr_fp1'}"), NULL, "", ""},
    {ANY("'*': {'FP64': true}"), "rusticl", "", "it lacks FP64"},
    {"{'PLATFORM': 'first'}", NULL, "1:0 1:1 1:2", "PLATFORM is"},
    {"{'PLATFORM': 'Intel(R) OpenCL', 'MAX_DEVICES': 'DISABLED'}", NULL, "4:0", ""},
    {"{'DEVICE_TYPE': 'CL_DEVICE_TYPE_GPU'}", NULL, "1:0 1:1 1:2", "DEVICE_TYPE"},
    {"{'DEVICE_TYPE': 'accelerator'}", NULL, "", "Oclgrind Simulator"},
    {"{'MAX_DEVICES': 4}", NULL, "1:0 1:1 1:2 3:0", "MAX_DEVICES is 4"},
    {"{'SELECT_SPECIFIC_DEVICE': 4}", NULL, "5:0", ""},
    {"{}", "gpu", "1:0 1:1 1:2", "YOKE_DEVICES is \"gpu\""},
    {"{}", "CPU, 1:1", "1:1 3:0", ""},
    {"{}", "2:*", "2:0 2:1", ""},
    {"{}", "*T4*," UUID(2) ",cup", "1:1 1:2", "\"cup\" in YOKE_DEVICES matched no device"},
    {"{}", "0001:3b:00.0", "1:1", ""},
    {ANY("'*H100*': {}"), "1:1,1:2", "1:1", ""},
};

static yoke_config *parsed(const char *text)
{
    yoke_config *config = NULL;
    assert_ok(yoke_config_parse(text, strlen(text), &config));
    return config;
}

static void check_case(const char *text, const char *narrowing, const char *selected, const char *words)
{
    yoke_config *config = parsed(text);
    const char *explanation = assert_selects(config, narrowing, machine, COUNT_OF(machine), selected);
    ck_assert_msg(strstr(explanation, words), "\"%s\" is not in:\n%s", words, explanation);
    yoke_config_destroy(config);
}

START_TEST(the_right_devices_are_selected)
{
    check_case(cases[_i].config, cases[_i].narrowing, cases[_i].selected, cases[_i].words);
}
END_TEST

START_TEST(a_broken_device_gives_up_its_place_but_not_its_number)
{
    machine[1].problem = yk_trim("it cannot start");
    check_case("{}", "gpu", "1:1 1:2 2:0", "left out: it cannot start");
    check_case(ANY("'NVIDIA H100': {'COUNT': 1}"), NULL, "1:1", "");
    check_case(ANY("'NVIDIA H100': {'SELECT': 1}"), NULL, "1:1", "");
    check_case("{'SELECT_SPECIFIC_DEVICE': 1}", NULL, "1:1", "");
    check_case("{'MAX_DEVICES': 1}", NULL, "1:1", "");
    machine[1].problem = yk_trim("");
}
END_TEST

static const struct {
    const char *config;
    size_t units, gpus, count, first, last;
} cuts[] = {
    {"{}", 16, 0, 0, 16, 16},
    {"{}", 16, 2, 1, 14, 14},
    {"{}", 4, 1, 0, 4, 4},
    {"{}", 8, 8, 1, 4, 4},
    {ANY("'*': {'FREE_CORES': 0}"), 16, 2, 0, 16, 16},
    {ANY("'*': {'FREE_CORES': 1}"), 4, 0, 1, 3, 3},
    {ANY("'*': {'SUB_DEVICES': 2}"), 16, 1, 2, 8, 7},
    {ANY("'*': {'SUB_DEVICES': [12, 4]}"), 16, 1, 2, 12, 4},
};

START_TEST(a_cpu_leaves_cores_for_the_gpus)
{
    yoke_config *config = parsed(cuts[_i].config);
    yk_rules *rules = NULL;
    assert_ok(yk_rules_create(config, &rules));
    yk_found cpu = {.kind = YK_KIND_CPU, .compute_units = cuts[_i].units};
    yk_parts parts;
    assert_ok(yk_plan_parts(rules->platforms->devices, &cpu, cuts[_i].gpus, &parts));
    ck_assert_uint_eq(parts.count, cuts[_i].count);
    ck_assert_uint_eq(parts.units[0], cuts[_i].first);
    ck_assert_uint_eq(parts.units[parts.count ? parts.count - 1 : 0], cuts[_i].last);
    yk_rules_destroy(rules);
    yoke_config_destroy(config);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("selection");
    TCase *tests = test_case(suite, "selection");
    tcase_add_loop_test(tests, the_right_devices_are_selected, 0, COUNT_OF(cases));
    tcase_add_test(tests, a_broken_device_gives_up_its_place_but_not_its_number);
    tcase_add_loop_test(tests, a_cpu_leaves_cores_for_the_gpus, 0, COUNT_OF(cuts));
    return suite;
}
