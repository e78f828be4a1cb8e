/* Building, binaries, compiling and linking, and what kernels tell of themselves. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "icd/fixture.h"

static const char *log_of(cl_program program)
{
    static char log[8192];
    assert_cl(cl->clGetProgramBuildInfo(program, the_device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL));
    return log;
}

/* The first word that the program's kernel `k` writes. */
static cl_uint result_of(cl_program program)
{
    static const size_t items = 64;
    cl_kernel kernel = cl->clCreateKernel(program, "k", NULL);
    cl_mem mem = new_buffer(4 * items);
    assert_cl(cl->clSetKernelArg(kernel, 0, sizeof mem, (void *)&mem));
    assert_cl(cl->clEnqueueNDRangeKernel(the_queue, kernel, 1, NULL, &items, NULL, NO_EVENTS));
    assert_code(cl->clBuildProgram(program, 0, NULL, NULL, NULL, NULL), CL_INVALID_OPERATION);
    assert_cl(cl->clReleaseKernel(kernel));
    return first_word(the_queue, mem);
}

/* Every shorter or changed binary is refused. */
static cl_program through_binary(cl_program program)
{
    size_t size = 0;
    assert_cl(cl->clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    unsigned char *binary = malloc(size);
    const unsigned char *given = binary;
    assert_cl(cl->clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, (void *)&binary, NULL));
    for (size_t at = 1; at < size; at += 1 + at / 50) {
        assert_refused(cl->clCreateProgramWithBinary(the_context, 1, &the_device, &at, &given, NULL, &code),
                       CL_INVALID_BINARY);
        binary[at] ^= 1;
        assert_refused(cl->clCreateProgramWithBinary(the_context, 1, &the_device, &size, &given, NULL, &code),
                       CL_INVALID_BINARY);
        binary[at] ^= 1;
    }
    cl_int status = 1;
    cl_program loaded =
        cl->clCreateProgramWithBinary(the_context, 1, &the_device, &size, &given, &status, NULL);
    assert_cl(status);
    free(binary);
    assert_cl(cl->clReleaseProgram(program));
    return loaded;
}

static void CL_CALLBACK count_call(cl_program program, void *calls)
{
    (void)program;
    ++*(int *)calls;
}

START_TEST(a_program_builds_again_and_from_its_binary)
{
    int calls = 0;
    cl_program program =
        new_program("\xEF\xBB\xBFkernel void k(global uint *to)\n{ to[get_global_id(0)] = VALUE; }");
    assert_refused(cl->clCreateKernel(program, "k", &code), CL_INVALID_PROGRAM_EXECUTABLE);
    assert_code(cl->clBuildProgram(program, 0, NULL, NULL, count_call, &calls), CL_BUILD_PROGRAM_FAILURE);
    ck_assert_msg(strstr(log_of(program), ":2:") && strstr(log_of(program), "VALUE"), "%s", log_of(program));
    assert_code(cl->clBuildProgram(program, 0, NULL, "-no-such-option", NULL, NULL),
                CL_INVALID_BUILD_OPTIONS);
    assert_cl(cl->clBuildProgram(program, 1, &the_device, "-D VALUE=7", count_call, &calls));
    ck_assert_int_eq(calls, 2);
    assert_refused(cl->clCreateKernel(program, "other", &code), CL_INVALID_KERNEL_NAME);
    ck_assert_uint_eq(result_of(program), 7);
    program = through_binary(program);
    assert_cl(cl->clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    ck_assert_uint_eq(result_of(program), 7);
}

static cl_program compiled(const char *source, const char *options)
{
    cl_program headers[] = {
        new_program("#ifndef PAIR_H\n#define PAIR_H\n#include <deep/word.h>\n#define TEN 10\n"
                    "typedef struct { word a, b; } pair;\nword sum(pair p);\n#endif\n"),
        new_program("#pragma once\ntypedef uint word;\nenum { ONE = 1 };\n")};
    const char *names[] = {"pair.h", "deep/word.h"};
    cl_program program = new_program(source);
    cl_int code = cl->clCompileProgram(program, 0, NULL, options, 2, headers, names, NULL, NULL);
    ck_assert_msg(code == CL_SUCCESS, "%s", log_of(program));
    return program;
}

static cl_program linked(const char *options, cl_uint count, const cl_program *inputs, cl_int expected)
{
    cl_int code = 1;
    cl_program program = cl->clLinkProgram(the_context, 0, NULL, options, count, inputs, NULL, NULL, &code);
    ck_assert_msg(code == expected, "%d: %s", code, program ? log_of(program) : "");
    return program;
}

START_TEST(units_link_with_their_own_macros_and_shared_headers)
{
    cl_program helper = compiled(
        "#include \"pair.h\"\n#define OWN 100\nword sum(pair p) { return N * (p.a + p.b) + OWN; }", "-D N=3");
    cl_program user =
        compiled("#include \"deep/word.h\"\n#include \"pair.h\"\n#ifndef OWN\n#define OWN 5000\n#endif\n"
                 "kernel void k(global uint *to) { to[get_global_id(0)] = sum((pair){N, TEN}) + OWN + ONE; }",
                 "-DN=2");
    cl_program library = through_binary(linked("-create-library", 1, &helper, CL_SUCCESS));
    cl_program whole = linked("-cl-fast-relaxed-math", 2, (cl_program[]){library, user}, CL_SUCCESS);
    ck_assert_uint_eq(result_of(whole), 3 * (2 + 10) + 100 + 5000 + 1);
    ck_assert_ptr_nonnull(
        strstr(log_of(linked(NULL, 2, (cl_program[]){helper, helper}, CL_LINK_PROGRAM_FAILURE)), "sum"));
    linked("-no-such-option", 1, &user, CL_INVALID_LINKER_OPTIONS);
    linked(NULL, 1, &whole, CL_INVALID_OPERATION);
    assert_code(cl->clCompileProgram(new_program("int f( {"), 0, NULL, NULL, 0, NULL, NULL, NULL, NULL),
                CL_COMPILE_PROGRAM_FAILURE);
}

#define WRITES(value) "kernel void k(global uint *to) { to[get_global_id(0)] = " value "; }\n"

/* Each is included by both units, and gives the macro VALUE the value 7. */
static const char *const shared_headers[] = {
    "#pragma once\nstatic uint seven(void) { return 7; }\n#define VALUE seven()",
    "#ifndef H\n#define H\nstatic inline uint seven(void)\n{\n#define STEP 1\n    uint n = 0;\n#pragma "
    "unroll\n"
    "    for (int i = 0; i < 7; i++)\n#ifdef STEP\n        n += STEP;\n#else\n        n--;\n#endif\n    "
    "return n;\n}\n"
    "#define VALUE seven() * STEP\n#endif",
    "struct odd { uchar a; ushort b; uint c; } __attribute__((packed));\n#define VALUE sizeof(struct odd)",
    "#define PAIR(T, name) typedef struct { T a, b; } name; static T of_##name(name p) { return p.a + p.b; "
    "}\n"
    "PAIR(uint, pair) PAIR(char, small)\n#define VALUE of_pair((pair){3, 4})",
    "#define NAMED(name) name\ntypedef uint NAMED(word);\nenum { SIX = 6, SEVEN };\n#define VALUE "
    "(word)SEVEN",
    "__attribute__((overloadable)) static uint f(uint n) { return n; }\n"
    "__attribute__((overloadable)) static uint f(float x) { return 4; }\n#define VALUE (f(3u) + f(0.5f))",
    "static constant uint table[] = {1, 2}, more[] = {5};\n#define VALUE (table[1] + more[0])",
    "typedef union { uint n; } box;\n\n\n\n\n\nstatic uint line(void) { return __LINE__; }\n#define VALUE "
    "line()",
};

START_TEST(units_share_a_file_that_is_gone_when_they_link)
{
    test_enter_folder();
    free(test_file("shared.h", shared_headers[_i]));
    cl_program units[] = {
        compiled("#include \"shared.h\"\nuint other(void) { return VALUE; }", "-I ."),
        compiled("#include \"shared.h\"\nuint other(void), third(void);\n" WRITES(
                     "100 * third() + 10 * other() + VALUE"),
                 "-I ."),
        compiled("#ifndef VALUE\n#define VALUE __LINE__\n#endif\nuint third(void) { return VALUE; }", NULL)};
    ck_assert_int_eq(unlink("shared.h"), 0);
    ck_assert_uint_eq(result_of(linked(NULL, 3, units, CL_SUCCESS)), 477);
}

START_TEST(a_header_is_read_with_each_units_macros)
{
    test_enter_folder();
    free(test_file("scale.h",
                   "#ifndef SCALE_H\n#define SCALE_H\n#if N > 1\n#define SCALE 30\n#else\n#define SCALE 4\n"
                   "#endif\n#ifdef CALLED\nstatic uint scale(void) { return SCALE; }\n#endif\n#endif"));
    static const char other[] = "#include \"scale.h\"\nuint other(void) { return SCALE; }";
    static const char user[] = "#include \"scale.h\"\nuint other(void);\n" WRITES("other() + SCALE");
    cl_program units[] = {compiled(other, "-I . -DN=2 -DCALLED"), compiled(user, "-I . -DN=1")};
    ck_assert_uint_eq(result_of(linked(NULL, 2, units, CL_SUCCESS)), 34);
    units[1] = compiled(user, "-I . -DN=1 -DCALLED");
    const char *log = log_of(linked(NULL, 2, units, CL_LINK_PROGRAM_FAILURE));
    ck_assert_msg(strstr(log, "scale.h:9:") && strstr(log, "redefinition"), "%s", log);
}

START_TEST(units_define_one_struct_in_different_statements)
{
    cl_program units[] = {
        compiled("constant struct bar { uint a, b; } foo = {3, 4};", NULL),
        compiled("typedef struct bar { uint a, b; } bar;\nuint sum(bar it) { return it.a + it.b; }", NULL),
        compiled(
            "struct bar { uint a, b; };\nextern constant struct bar foo;\nuint sum(struct bar it);\n" WRITES(
                "sum(foo)"),
            NULL)};
    ck_assert_uint_eq(result_of(linked(NULL, 3, units, CL_SUCCESS)), 7);
    units[0] = compiled("constant struct bar { uint b, a; } foo = {3, 4};", NULL);
    linked(NULL, 3, units, CL_LINK_PROGRAM_FAILURE);
}

START_TEST(one_units_options_do_not_change_anothers_arithmetic)
{
    cl_program units[] = {
        compiled("float half_of(float x) { return x / 2; }", "-cl-fast-relaxed-math"),
        compiled("kernel void k(global uint *to)\n"
                 "{ float x = as_float(to[get_global_id(0)]); to[get_global_id(0)] = x / x != x / x; }",
                 NULL)};
    ck_assert_uint_eq(result_of(linked(NULL, 2, units, CL_SUCCESS)), 1);
    units[0] = compiled("float half_of(float x) { return x * 0.5; }", "-cl-single-precision-constant");
    const char *log = log_of(linked(NULL, 2, units, CL_LINK_PROGRAM_FAILURE));
    ck_assert_msg(strstr(log, "all units with -cl-single-precision-constant"), "%s", log);
}

static const char *const including_sources[] = {
    "#include \"value.h\"\n" WRITES("VALUE"),
    "#if __OPENCL_VERSION__ == 120 && __OPENCL_C_VERSION__ == 120\n#include NAME\n#else\n#include "
    "\"none.h\"\n#endif\n" WRITES("VALUE"),
};

START_TEST(a_binary_keeps_the_files_as_they_were)
{
    test_enter_folder();
    free(test_file("value.h", "#define VALUE 7"));
    cl_program program = new_program(including_sources[_i]);
    assert_cl(cl->clBuildProgram(program, 0, NULL, "-I . -DNAME=<value.h>", NULL, NULL));
    free(test_file("value.h", "#define VALUE 8"));
    program = through_binary(program);
    assert_cl(cl->clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    ck_assert_uint_eq(result_of(program), 7);
}

START_TEST(kernels_tell_their_arguments)
{
    cl_kernel tally = new_kernel("tally");
    cl_program program = NULL;
    char text[64];
    cl_ulong qualifiers = 0;
    assert_cl(cl->clGetKernelArgInfo(tally, 1, CL_KERNEL_ARG_NAME, sizeof text, text, NULL));
    ck_assert_str_eq(text, "from");
    assert_cl(cl->clGetKernelArgInfo(tally, 0, CL_KERNEL_ARG_TYPE_NAME, sizeof text, text, NULL));
    ck_assert_str_eq(text, "uint*");
    assert_cl(
        cl->clGetKernelArgInfo(tally, 0, CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifiers, &qualifiers, NULL));
    ck_assert_uint_eq(qualifiers, CL_KERNEL_ARG_TYPE_VOLATILE | CL_KERNEL_ARG_TYPE_RESTRICT);
    assert_cl(cl->clGetKernelInfo(tally, CL_KERNEL_PROGRAM, sizeof program, (void *)&program, NULL));
    assert_cl(cl->clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof text, text, NULL));
    ck_assert_str_eq(text, "add;place;tally;gather");
    cl_kernel all[4];
    cl_uint count = 0;
    assert_code(cl->clCreateKernelsInProgram(program, 3, all, &count), CL_INVALID_VALUE);
    assert_cl(cl->clCreateKernelsInProgram(program, 4, all, &count));
    assert_cl(cl->clGetKernelInfo(all[count - 1], CL_KERNEL_FUNCTION_NAME, sizeof text, text, NULL));
    ck_assert_str_eq(text, "gather");
}

START_TEST(local_and_constant_memory_work_with_sub_buffers)
{
    cl_program program =
        new_program("kernel __attribute__((reqd_work_group_size(8, 1, 1)))\n"
                    "void k(global uint *to, constant uint *from, local uint *tile)\n"
                    "{ local uint extra; size_t i = get_local_id(0); tile[i] = from[get_global_id(0)];\n"
                    "  if (!i) extra = 1000; barrier(CLK_LOCAL_MEM_FENCE); to[get_global_id(0)] = tile[7 - "
                    "i] + extra; }");
    assert_cl(cl->clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernel = cl->clCreateKernel(program, "k", NULL);
    char attributes[64];
    assert_cl(cl->clGetKernelInfo(kernel, CL_KERNEL_ATTRIBUTES, sizeof attributes, attributes, NULL));
    if (!test_is_native()) /* a driver need not tell */
        ck_assert_ptr_nonnull(strstr(attributes, "reqd_work_group_size(8"));
    cl_uint words[256];
    for (cl_uint i = 0; i < COUNT_OF(words); i++)
        words[i] = i;
    cl_mem mem = cl->clCreateBuffer(the_context, CL_MEM_COPY_HOST_PTR, sizeof words, words, NULL);
    assert_cl(cl->clSetKernelArg(kernel, 0, sizeof mem, (void *)(cl_mem[]){new_part(mem, 128, 256)}));
    assert_cl(cl->clSetKernelArg(kernel, 1, sizeof mem, (void *)(cl_mem[]){new_part(mem, 512, 256)}));
    assert_code(cl->clSetKernelArg(kernel, 2, 32, words), CL_INVALID_ARG_VALUE);
    assert_code(cl->clSetKernelArg(kernel, 2, 0, NULL), CL_INVALID_ARG_SIZE);
    assert_cl(cl->clSetKernelArg(kernel, 2, (size_t)1 << 40, NULL));
    const size_t items = 64;
    assert_code(cl->clEnqueueNDRangeKernel(the_queue, kernel, 1, NULL, &items, (size_t[]){8}, NO_EVENTS),
                CL_OUT_OF_RESOURCES);
    assert_cl(cl->clSetKernelArg(kernel, 2, 32, NULL));
    assert_code(cl->clEnqueueNDRangeKernel(the_queue, kernel, 1, NULL, &items, (size_t[]){4}, NO_EVENTS),
                CL_INVALID_WORK_GROUP_SIZE);
    assert_cl(cl->clEnqueueNDRangeKernel(the_queue, kernel, 1, NULL, &items, (size_t[]){8}, NO_EVENTS));
    assert_cl(cl->clEnqueueReadBuffer(the_queue, mem, CL_TRUE, 0, sizeof words, words, NO_EVENTS));
    for (cl_uint i = 0; i < COUNT_OF(words); i++)
        ck_assert_uint_eq(words[i], i >= 32 && i < 96 ? 1000 + 96 + (i ^ 7) : i);
}

/* Without the helper, a kernel with __local variables cannot be rewritten. */
START_TEST(a_kernel_that_cannot_take_a_sub_buffer_still_takes_buffers)
{
    setenv("YOKE_ANALYZER", "/no/such/helper", 1);
    cl_program program =
        new_program("kernel void k(global uint *to)\n"
                    "{ local uint word; word = 3; barrier(CLK_LOCAL_MEM_FENCE); to[0] = word; }\n"
                    "kernel void sample(global uint *to, sampler_t sampler) {}");
    assert_cl(cl->clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    cl_kernel kernels[2];
    cl_mem part = new_part(new_buffer(256), 128, 128);
    assert_cl(cl->clCreateKernelsInProgram(program, 2, kernels, NULL));
    assert_cl(cl->clSetKernelArg(kernels[0], 0, sizeof part, (void *)&part));
    cl_int code = cl->clEnqueueTask(the_queue, kernels[0], NO_EVENTS);
    assert_code(code ? code : cl->clFinish(the_queue), CL_OUT_OF_RESOURCES);
    assert_code(cl->clSetKernelArg(kernels[1], 1, sizeof part, (void *)&part), CL_INVALID_SAMPLER);
    assert_code(cl->clEnqueueTask(the_queue, kernels[1], NO_EVENTS), CL_INVALID_KERNEL_ARGS);
    assert_cl(cl->clReleaseKernel(kernels[1]));
    ck_assert_uint_eq(result_of(program), 3);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("icd/programs");
    TCase *programs = test_case(suite, "programs");
    tcase_add_checked_fixture(programs, open_platform, NULL);
    tcase_add_test(programs, a_program_builds_again_and_from_its_binary);
    tcase_add_test(programs, units_link_with_their_own_macros_and_shared_headers);
    tcase_add_loop_test(programs, units_share_a_file_that_is_gone_when_they_link, 0,
                        test_count(0, COUNT_OF(shared_headers)));
    add_slow_test(programs, a_header_is_read_with_each_units_macros);
    add_slow_test(programs, units_define_one_struct_in_different_statements);
    add_slow_test(programs, one_units_options_do_not_change_anothers_arithmetic);
    tcase_add_loop_test(programs, a_binary_keeps_the_files_as_they_were, 0,
                        test_count(0, COUNT_OF(including_sources)));
    tcase_add_test(programs, kernels_tell_their_arguments);
    tcase_add_test(programs, local_and_constant_memory_work_with_sub_buffers);
    if (!test_is_native()) /* on NVIDIA such a kernel can be called, and so takes a sub-buffer */
        add_slow_test(programs, a_kernel_that_cannot_take_a_sub_buffer_still_takes_buffers);
    return suite;
}
