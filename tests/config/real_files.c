/* Files that SG++ and its users wrote. Without them, the test is skipped. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "config/fake_machine.h"
#include "config/kernels.h"
#include "support/support.h"

static const char *path_of(const char *name)
{
    static char path[4096];
    const char *source = getenv("YOKE_TEST_SOURCE");
    snprintf(path, sizeof path, "%s/../shared/data/configs/%s", source ? source : ".", name);
    return path;
}

static yk_found device(size_t platform_index, size_t index, const char *platform, const char *name,
                       yk_kind kind)
{
    return (yk_found){.platform_index = platform_index,
                      .index = index,
                      .platform_name = yk_trim(platform),
                      .name = yk_trim(name),
                      .kind = kind};
}

START_TEST(a_generated_file_selects_its_device)
{
    static const char pocl[] = "Portable Computing Language", name[] = "pthread-skylake-avx512-AMD EPYC";
    yk_found machine[] = {device(0, 0, pocl, "basic", YK_KIND_CPU), device(0, 1, pocl, name, YK_KIND_CPU)};
    yoke_config *config = NULL;
    assert_ok(yoke_config_load(path_of("generated.cfg"), &config));
    assert_selects(config, NULL, machine, COUNT_OF(machine), "0:1");
    yoke_section section = {pocl, name, "StreamingOCLMultiPlatform"};
    const char *store = NULL;
    assert_ok(yoke_config_get_string(config, &section, "KERNEL_STORE_DATA", "", &store));
    ck_assert_str_eq(store, "array");
    ck_assert_uint_eq(yk_kernel_keys_find(config, &section).local_size, 128);
    yoke_config_destroy(config);
}
END_TEST

START_TEST(a_tuned_file_selects_five_devices_and_not_the_xeon)
{
    static const char intel[] = "Intel(R) OpenCL", nvidia[] = "NVIDIA CUDA";
    yk_found machine[] = {
        device(0, 0, intel, "       Intel(R) Xeon(R) CPU E5-2620 0 @ 2.00GHz", YK_KIND_CPU),
        device(0, 1, intel, "Intel(R) Many Integrated Core Acceleration Card", YK_KIND_ACCELERATOR),
        device(1, 0, nvidia, "GeForce GTX 680", YK_KIND_GPU),
        device(1, 1, nvidia, "Tesla K10.G2.8GB", YK_KIND_GPU),
        device(1, 2, nvidia, "Tesla K10.G2.8GB", YK_KIND_GPU),
        device(1, 3, nvidia, "GeForce GTX 680", YK_KIND_GPU)};
    yoke_config *config = NULL;
    assert_ok(yoke_config_load(path_of("two-platforms.cfg"), &config));
    const char *why = assert_selects(config, NULL, machine, COUNT_OF(machine), "0:1 1:0 1:1 1:2 1:3");
    ck_assert(strstr(why, "left out: COUNT is 0") && !strstr(why, "matched no"));
    yoke_config_destroy(config);
}
END_TEST

START_TEST(elsewhere_the_tuned_file_lists_what_is_there)
{
    test_use_machine(ONE_CPU);
    yoke_manager *manager = NULL;
    assert_fails(yoke_manager_create(path_of("two-platforms.cfg"), &manager), YOKE_ERROR_NO_DEVICE,
                 "on \"Portable Computing Language\": left out");
}
END_TEST

START_TEST(a_bare_word_is_to_be_quoted)
{
    yoke_config *config = NULL;
    assert_fails(yoke_config_load(path_of("bare-words.cfg"), &config), YOKE_ERROR_CONFIG,
                 "bare-words.cfg, line 18, column 43: unexpected word: quote array");
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("real configs");
    if (access(path_of(""), R_OK) != 0)
        return suite;
    TCase *tests = test_case(suite, "files");
    tcase_add_test(tests, a_generated_file_selects_its_device);
    tcase_add_test(tests, a_tuned_file_selects_five_devices_and_not_the_xeon);
    tcase_add_test(tests, elsewhere_the_tuned_file_lists_what_is_there);
    tcase_add_test(tests, a_bare_word_is_to_be_quoted);
    return suite;
}
