/* Kernels that cannot be called, as those with __local variables of their own, run on parts of buffers. */
#include <stdlib.h>
#include <string.h>

#include "support/support.h"

enum {
    GROUP = 64
};

static const size_t KIB = 1 << 10;
static const size_t MIB = 1 << 20;

/* Each group reverses its items, and adds its number and `extra`. */
#define BODY(extra)                                                                                          \
    "{ __local uint seen[64]; size_t i = get_global_id(0); seen[get_local_id(0)] = in[i];"                   \
    "  barrier(CLK_LOCAL_MEM_FENCE); out[i] = seen[63 - get_local_id(0)] + get_group_id(0) + " extra "; }\n"
#define PARAMETERS "(__global const uint *in, __global uint *out)"
#define PLAIN "__kernel void k" PARAMETERS BODY("0")

static yoke_status reverse(yoke_kernel *kernel, size_t items, yoke_buffer *in, yoke_buffer *out)
{
    yoke_range range = {.size = {items}, .group = {GROUP}};
    return yoke_run_range(kernel, &range, (yoke_arg[]){yoke_in(in), yoke_out(out)}, 2);
}

/* Checks the result if the run succeeds. */
static yoke_status run_and_check(yoke_manager *manager, yoke_kernel *kernel, size_t bytes)
{
    size_t items = bytes / sizeof(uint32_t);
    uint32_t *words = malloc(bytes);
    ck_assert_ptr_nonnull(words);
    for (size_t i = 0; i < items; i++)
        words[i] = (uint32_t)(7 * i);
    yoke_buffer *in = NULL;
    yoke_buffer *out = NULL;
    assert_ok(yoke_stretched_create(manager, items, sizeof *words, &in));
    assert_ok(yoke_stretched_create(manager, items, sizeof *words, &out));
    assert_ok(yoke_buffer_write(in, 0, items, words));
    yoke_status status = reverse(kernel, items, in, out);
    if (status == YOKE_OK)
        assert_ok(yoke_buffer_read(out, 0, items, words));
    for (size_t i = 0; status == YOKE_OK && i < items; i++)
        if (words[i] != (uint32_t)(7 * (i ^ (GROUP - 1)) + i / GROUP))
            ck_abort_msg("item %zu is %u", i, words[i]);
    yoke_buffer_destroy(in);
    yoke_buffer_destroy(out);
    free(words);
    return status;
}

static void assert_all_took_part(yoke_manager *manager, yoke_kernel *kernel, size_t most_bytes)
{
    for (size_t i = 0; i < yoke_manager_device_count(manager); i++) {
        yoke_kernel_stats ran;
        yoke_device_stats held;
        assert_ok(yoke_kernel_get_stats(kernel, i, &ran));
        assert_ok(yoke_device_get_stats(yoke_manager_device(manager, i), &held));
        ck_assert_uint_gt(ran.items, 0);
        ck_assert(held.peak_bytes_allocated <= most_bytes || test_is_native());
        ck_assert_pstr_eq(yoke_kernel_exclusion(kernel, i), NULL);
    }
}

#define BUDGET(size) "\"IN_PLACE\": false, \"MEMORY_BUDGET\": \"" size "\""

START_TEST(buffers_are_larger_than_the_devices)
{
    const struct {
        test_machine machine;
        const char *keys;
        size_t bytes, most;
    } cases[] = {{ONE_CPU, BUDGET("4 MiB"), 32 * MIB, 4 * MIB},
                 {TWO_CPUS, BUDGET("1 MiB"), 8 * MIB, MIB},
                 {TWO_CPUS_AND_OCLGRIND, BUDGET("16 KiB"), 96 * KIB, 16 * KIB},
                 {TWO_SEPARATE, NULL, 64 * MIB, 96 * MIB},
                 {ONE_CPU, NULL, 320 * MIB, SIZE_MAX}}; /* in place, and over the largest allocation */
    setenv("POCL_MEMORY_LIMIT", "1", 1);
    yoke_manager *manager = test_manager(cases[_i].machine, cases[_i].keys);
    test_split_evenly(manager);
    for (int cached = 0; cached < 2; cached++) {
        yoke_kernel *kernel = NULL;
        assert_ok(yoke_kernel_create(manager, PLAIN, "k", "-Werror", &kernel));
        assert_ok(run_and_check(manager, kernel, cases[_i].bytes));
        assert_all_took_part(manager, kernel, cases[_i].most);
        yoke_kernel_destroy(kernel);
    }
    yoke_manager_destroy(manager);
}
END_TEST

static const struct {
    const char *name, *source;
} written_out[] = {
    {"k", "/* void k(int *in) { */ // k(out) {\n"
          "__constant char text[] = \"k(in) {\\\" k(out) {\";\n"
          "#define UNUSED(x) k(x) { \\\r\n k(x) {\n"
          "#if 0\nit's k(in, out) { }\n#endif\n"
          "__kernel void k" PARAMETERS ";\n"
          "__kernel void kk" PARAMETERS BODY("1") /**/
     "__kernel void /* ) */ k\r\n(__global const uint *const restrict in, // ) {\n"
     "  __global uint out[]) __attribute__((reqd_work_group_size(64, 1, 1)))\n" BODY(
         "(text[2] - 'i') + (text[11] - 'o') + (__LINE__ - 13)")},
    {"k", "#include \"k.h\""},
    {"k", "typedef uint out;\n#define in(i) in[i]\n"
          "#ifdef NEVER\n__kernel void k(__global uint *out, __global const uint *in)" BODY("1") /**/
     "#else\n__kernel void k(__constant uint *in,\n#ifdef NEVER\nint more,\n#endif\n__global out *out)" BODY(
         "in(i) - in[i]") "#endif\n"},
    /* A hidden kernel whose only local memory is that of a pointer can be called. */
    {"k", "#define LIST __global const uint *in, __global uint *out\n"
          "__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void k(LIST) { __local int *unused;\n"
          "size_t i = get_global_id(0); out[i] = in[i ^ 63] + get_group_id(0); }"},
    {"k", "__kernel void k" PARAMETERS "{ // first\n#pragma OPENCL FP_CONTRACT OFF\n#pragma unroll\n"
          "for (int i = 0; i < 1; i++) {}\n__local uint seen[64]; size_t i = get_global_id(0);\n"
          "seen[i % 64] = in[i]; barrier(CLK_LOCAL_MEM_FENCE); out[i] = seen[~i % 64] + i / 64; }"},
    {"dot", "__kernel void dot" PARAMETERS BODY("0")},
    {"k", "#define LIST __global const uint *in, __global uint *out\n#define NOTHING\n"
          "__kernel void k(NOTHING LIST)" BODY("0")},
    /* What looks like the kernel is another one. */
    {"k", "#define k other\n__kernel void k" PARAMETERS BODY(
              "1") "#undef k\n"
                   "#define NAME k\n__kernel void NAME" PARAMETERS BODY("0")},
};

START_TEST(a_definition_is_found_however_it_is_written)
{
    free(test_file("k.h", "#pragma once\n" PLAIN));
    char *path = test_file("k.cl", written_out[_i].source);
    yoke_manager *manager = test_manager(CPU_AND_OCLGRIND, BUDGET("16 KiB"));
    test_split_evenly(manager);
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_kernel_create_from_file(manager, path, written_out[_i].name, "-Werror", &kernel));
    assert_ok(run_and_check(manager, kernel, 64 * KIB));
    assert_all_took_part(manager, kernel, 16 * KIB);
    yoke_kernel_destroy(kernel);
    yoke_manager_destroy(manager);
    free(path);
}
END_TEST

static const char *const hidden[] = {
    "#define HEAD __kernel void k" PARAMETERS "\nHEAD" BODY("0"),
    "#define WHOLE(body) __kernel void k" PARAMETERS " body\nWHOLE(" BODY("0") ")",
    PLAIN "__kernel void caller" PARAMETERS "{ k(in, out); }",
};

START_TEST(a_hidden_definition_runs_on_whole_buffers)
{
    yoke_manager *manager = test_manager(CPU_AND_OCLGRIND, BUDGET("16 KiB"));
    test_split_evenly(manager);
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_kernel_create(manager, hidden[_i], "k", NULL, &kernel));
    if (!test_is_native())
        assert_fails(run_and_check(manager, kernel, 64 * KIB), YOKE_ERROR_MEMORY, "no other kernel calls it");
    assert_ok(run_and_check(manager, kernel, 4 * KIB));
    assert_all_took_part(manager, kernel, 16 * KIB);
    yoke_kernel_destroy(kernel);
    yoke_manager_destroy(manager);
}
END_TEST

/* With AVX-512, PoCL gets this wrong in a called kernel. */
START_TEST(an_unoptimised_kernel_hands_wide_vectors_to_built_ins)
{
    static const char source[] =
        "__kernel void k" PARAMETERS "{ size_t i = get_global_id(0); uint words[16];"
        "vstore16(~vload16((i ^ 63) / 16, in), 0, words); out[i] = ~words[~i % 16] + i / 64; }";
    yoke_manager *manager = test_manager(CPU_AND_OCLGRIND, BUDGET("16 KiB"));
    test_split_evenly(manager);
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_kernel_create(manager, source, "k", "-cl-opt-disable", &kernel));
    assert_ok(run_and_check(manager, kernel, 64 * KIB));
    assert_all_took_part(manager, kernel, 16 * KIB);
    yoke_kernel_destroy(kernel);
    yoke_manager_destroy(manager);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("locals");
    tcase_add_loop_test(test_case(suite, "capacity"), buffers_are_larger_than_the_devices, 0,
                        test_count(1, 5));
    TCase *text = test_case_on(suite, "text", CPU_AND_OCLGRIND);
    tcase_add_loop_test(text, a_definition_is_found_however_it_is_written, 0,
                        test_count(2, COUNT_OF(written_out)));
    tcase_add_loop_test(text, a_hidden_definition_runs_on_whole_buffers, 0, test_count(1, COUNT_OF(hidden)));
    tcase_add_test(text, an_unoptimised_kernel_hands_wide_vectors_to_built_ins);
    return suite;
}
