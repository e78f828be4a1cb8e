/* The headers for users' kernels, against the host's arithmetic. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/support.h"

static yoke_manager *manager;

static void start(void)
{
    manager = test_manager(CPU_AND_OCLGRIND, NULL);
}

static void stop(void)
{
    yoke_manager_destroy(manager);
}

static yoke_program *build(size_t device, const char *source, const char *options)
{
    yoke_program *program = NULL;
    assert_ok(yoke_program_create(yoke_manager_device(manager, device), source, options, &program));
    return program;
}

/* Runs kernel "k" on a copy of `data` with `groups` blocks of `block`, and copies it back. */
static void run(size_t device, yoke_program *program, size_t groups, const size_t block[2], void *data,
                size_t bytes)
{
    yoke_function *function = NULL;
    yoke_memory *memory = NULL;
    assert_ok(yoke_program_function(program, "k", &function));
    assert_ok(yoke_memory_create(yoke_manager_device(manager, device), bytes, &memory));
    assert_ok(yoke_memory_write(memory, 0, bytes, data));
    yoke_arg arg = yoke_memory_arg(memory);
    assert_ok(yoke_launch(function, 2, (size_t[]){groups, 1}, block, &arg, 1));
    assert_ok(yoke_memory_read(memory, 0, bytes, data));
    yoke_memory_destroy(memory);
}

static void run_once(size_t device, const char *source, const char *options, size_t items, void *data,
                     size_t bytes)
{
    yoke_program *program = build(device, source, options);
    run(device, program, items, (size_t[]){1, 1}, data, bytes);
    yoke_program_destroy(program);
}

static const char *const precisions[] = {"-Werror -DYOKE_PRECISION=32", "-Werror -DYOKE_PRECISION=64",
                                         "-DYOKE_PRECISION=32 -cl-unsafe-math-optimizations"};

START_TEST(atomic_adds_lose_nothing)
{
    static const char source[] = "#include <yoke/atomic.h>\n#include <yoke/real.h>\n"
                                 "__kernel void k(__global double *out) {\n"
                                 "    __local real sums[3];\n"
                                 "    __global real *shared = (__global real *)(out + 2);\n"
                                 "    if (get_local_id(0) == 0) sums[1] = 0;\n"
                                 "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                                 "    real place = yoke_atomic_add_local_real(&sums[1], 0.5f);\n"
                                 "    barrier(CLK_LOCAL_MEM_FENCE);\n"
                                 "    yoke_atomic_add_double(out, sums[1] + place);\n"
                                 "    yoke_atomic_add_double(out + 1, yoke_atomic_add_real(shared, 1));\n"
                                 "    yoke_atomic_add_real(shared + 1, NAN);\n"
                                 "}";
    for (size_t device = 0; device < yoke_manager_device_count(manager); device++) {
        double out[4] = {0};
        yoke_program *program = build(device, source, precisions[_i]);
        run(device, program, 50, (size_t[]){64, 1}, out, sizeof out);
        ck_assert_double_eq(out[0], 50 * (64 * 32 + 0.5 * 63 * 64 / 2));
        ck_assert_double_eq(out[1], 3199.0 * 3200 / 2); /* each old value was seen once */
        yoke_program_destroy(program);
    }
}
END_TEST

static const struct {
    const char *name;
    double lowest, highest;
} types[] = {{"int", INT32_MIN, INT32_MAX}, {"float", -INFINITY, INFINITY}, {"uint", 0, UINT32_MAX},
             {"long", -0x1p63, 0x1p63},     {"ulong", 0, 0x1p64},           {"double", -INFINITY, INFINITY}};

/* An item's value, and its reduce, inclusive and exclusive scan by add, min and max. */
typedef struct scanned {
    double value, by[3][3];
} scanned;

static void check_group(const scanned *group, size_t count, double lowest, double highest)
{
    double sums[3] = {0, highest, lowest};
    for (size_t i = 0; i < count; i++) {
        double next[3] = {sums[0] + group[i].value, fmin(sums[1], group[i].value),
                          fmax(sums[2], group[i].value)};
        for (size_t op = 0; op < 3; op++) {
            const double *got = group[i].by[op];
            if (got[0] != group[count - 1].by[op][1] || got[1] != next[op] || got[2] != sums[op])
                ck_abort_msg("operation %zu, item %zu of %zu: %g %g %g", op, i, count, got[0], got[1],
                             got[2]);
            sums[op] = next[op];
        }
    }
}

START_TEST(groups_of_any_shape_reduce_and_scan)
{
    static const char source[] =
        "#include <yoke/group.h>\n"
        "#define ALL_NOW(op, T) *out++ = yoke_group_reduce##op##T(value, scratch);"
        " *out++ = yoke_group_scan_inclusive##op##T(value, scratch);"
        " *out++ = yoke_group_scan_exclusive##op##T(value, scratch);\n"
        "#define ALL(op, T) ALL_NOW(op, T)\n"
        "__kernel void k(__global double *out) {\n"
        "    __local TYPE scratch[256];\n"
        "    out += 10 * (get_group_id(0) * yoke_group_items() + yoke_group_rank());\n"
        "    TYPE value = *out++;\n"
        "    ALL(_add_, TYPE) ALL(_min_, TYPE) ALL(_max_, TYPE)\n"
        "}";
    static const size_t blocks[][2] = {{7, 5}, {1, 1}, {16, 1}, {17, 1}, {18, 1}, {34, 1}, {256, 1}};
    char options[64];
    snprintf(options, sizeof options, "-Werror -DTYPE=%s", types[_i].name);
    uint64_t seed = (uint64_t)_i;
    for (size_t device = 0; device < yoke_manager_device_count(manager); device++) {
        yoke_program *program = build(device, source, options);
        /* PoCL compiles for each shape. */
        bool slow = strstr(yoke_device_name(yoke_manager_device(manager, device)), "Oclgrind") == NULL;
        for (size_t shape = 0; shape < COUNT_OF(blocks); shape++) {
            static scanned items[2 * 256];
            size_t count = blocks[shape][0] * blocks[shape][1];
            if (slow && shape != (size_t)(_i % 2) * 6)
                continue;
            for (size_t i = 0; i < 2 * count; i++)
                items[i].value = (double)(test_random(&seed) % 2000) - (types[_i].lowest < 0 ? 1000 : 0);
            run(device, program, 2, blocks[shape], items, sizeof items);
            check_group(items, count, types[_i].lowest, types[_i].highest);
            check_group(items + count, count, types[_i].lowest, types[_i].highest);
        }
        yoke_program_destroy(program);
    }
}
END_TEST

static void check_values(const double *got, const double *expected, size_t count, double tolerance)
{
    for (size_t i = 0; i < count; i++)
        ck_assert_msg(fabs(got[i] - expected[i]) <= tolerance * fabs(expected[i]),
                      "value %zu is %.17g, not %.17g", i, got[i], expected[i]);
}

#define PUT "#define PUT(array, count) for (int i = 0; i < count; i++) *out++ = array[i];\n"

START_TEST(linear_algebra_matches_hand_sums)
{
    static const char source[] =
        "#include <yoke/linear.h>\n" PUT "__kernel void k(__global double *out) {\n"
        "    real a[6] = {1, 2, 3, 4, 5, 6}, t[6], p[4], big = YOKE_REAL_MAX / 8, tiny = YOKE_REAL_MIN;\n"
        "    real v[2] = {3, -4}, huge[2] = {6 * big, 8 * big}, small[2] = {3 * tiny, 4 * tiny}, zero[2] = "
        "{0};\n"
        "    yoke_transpose(t, a, 2, 3); PUT(t, 6)\n"
        "    yoke_product(p, a, t, 2, 3, 2); PUT(p, 4)\n"
        "    yoke_product(p, t, v, 3, 2, 1); PUT(p, 3)\n"
        "    yoke_sum(t, t, a, 6); PUT(t, 6)\n"
        "    *out++ = yoke_dot(a, a + 3, 3);\n"
        "    *out++ = yoke_norm(small, 2) / tiny;\n"
        "    *out++ = yoke_normalise(v, 2); PUT(v, 2)\n"
        "    yoke_normalise(huge, 2); PUT(huge, 2)\n"
        "    *out++ = yoke_normalise(zero, 2); PUT(zero, 2)\n"
        "    real2 turned = yoke_rotate((real2)(2, 1), YOKE_REAL_PI / 6);\n"
        "    *out++ = turned.x; *out++ = turned.y; *out++ = sizeof(real);\n"
        "}";
    const double expected[] = {1,
                               4,
                               2,
                               5,
                               3,
                               6,
                               14,
                               32,
                               32,
                               77,
                               -13,
                               -14,
                               -15,
                               2,
                               6,
                               5,
                               9,
                               8,
                               12,
                               32,
                               5,
                               5,
                               0.6,
                               -0.8,
                               0.6,
                               0.8,
                               0,
                               0,
                               0,
                               sqrt(3) - 0.5,
                               1 + sqrt(3) / 2,
                               _i ? 8 : 4};
    for (size_t device = 0; device < yoke_manager_device_count(manager); device++) {
        double got[COUNT_OF(expected)] = {0};
        run_once(device, source, precisions[_i], 1, got, sizeof got);
        check_values(got, expected, COUNT_OF(got), 8 * (_i ? DBL_EPSILON : FLT_EPSILON));
    }
}
END_TEST

START_TEST(polynomial_arithmetic_matches_hand_sums)
{
    static const char source[] =
        "#include <yoke/polynomial.h>\n" PUT "__kernel void k(__global double *out) {\n"
        "    real p[4] = {1, 2, 3}, d[3] = {-1, 2, 0}, q[4], c[1] = {5}, zero[2] = {0}, bad[2] = {NAN, 1};\n"
        "    real no_roots[3] = {1, 0, 1}, long_one[18] = {1}; long_one[17] = 1;\n"
        "    *out++ = yoke_polynomial_evaluate(p, 2, 2);\n"
        "    *out++ = yoke_polynomial_multiply(p, p, 2, d, 1); PUT(p, 4)\n"
        "    *out++ = yoke_polynomial_add(p, c, 0, p, 3); PUT(p, 4)\n"
        "    *out++ = yoke_polynomial_differentiate(q, p, 3); PUT(q, 3)\n"
        "    *out++ = yoke_polynomial_divide(q, p, 3, d, 2); PUT(q, 3) PUT(p, 4)\n"
        "    *out++ = yoke_polynomial_divide(q, c, 0, d, 1); PUT(q, 1) PUT(c, 1)\n"
        "    *out++ = yoke_polynomial_divide(q, c, 0, zero, 1);\n"
        "    *out++ = yoke_polynomial_differentiate(c, c, 0); PUT(c, 1)\n"
        "    *out++ = yoke_polynomial_count_roots(zero, 1, -1, 1);\n"
        "    *out++ = yoke_polynomial_count_roots(bad, 1, -1, 1);\n"
        "    *out++ = yoke_polynomial_count_roots(long_one, 17, -2, 2);\n"
        "    *out++ = yoke_polynomial_count_roots(no_roots, 2, -INFINITY, INFINITY);\n"
        "    *out++ = yoke_polynomial_count_roots(d, 2, 0, YOKE_REAL_MAX);\n"
        "}";
    static const double expected[] = {17, 3, -1, 0, 1, 6, 3, 4, 0, 1,  6, 2, 0,  2,  18, 2, 1,
                                      2,  3, 5,  0, 0, 0, 0, 0, 5, -1, 0, 0, -1, -1, -1, 0, 1};
    for (size_t device = 0; device < yoke_manager_device_count(manager); device++) {
        double got[COUNT_OF(expected)] = {0};
        run_once(device, source, precisions[_i], 1, got, sizeof got);
        check_values(got, expected, COUNT_OF(got), 0);
    }
}
END_TEST

typedef struct problem {
    double terms[9], low, high, roots;
} problem;

static void multiply_by_factor(double *terms, double linear, double constant, double square)
{
    for (int i = 8; i >= 0; i--)
        terms[i] =
            terms[i] * constant + (i > 0 ? terms[i - 1] * linear : 0) + (i > 1 ? terms[i - 2] * square : 0);
}

/* Up to six whole roots times `unit`, which repeat and meet the bounds, and perhaps a complex pair. */
static problem random_problem(uint64_t *seed, double unit)
{
    problem made = {.terms = {3}, .low = (double)(test_random(seed) % 9) - 6};
    made.high = test_random(seed) % 4 ? made.low + (double)(test_random(seed) % 12) : INFINITY;
    made.low = test_random(seed) % 4 ? made.low : -INFINITY;
    bool seen[11] = {false};
    for (uint64_t count = test_random(seed) % 7; count > 0; count--) {
        size_t index = test_random(seed) % COUNT_OF(seen);
        double root = (double)index - 5;
        made.roots += !seen[index] && made.low < root && root <= made.high;
        seen[index] = true;
        multiply_by_factor(made.terms, 1, -root * unit, 0);
    }
    if (test_random(seed) % 2)
        multiply_by_factor(made.terms, unit, 2 * unit * unit, 1);
    made.low *= unit;
    made.high *= unit;
    return made;
}

START_TEST(sturm_counts_distinct_roots)
{
    /* Some drivers do not fuse fma. */
    static const char source[] =
        "double unfused(double a, double b, double c) { volatile double ab = a * b; return ab + c; }\n"
        "#undef fma\n#define fma unfused\n"
        "#include <yoke/polynomial.h>\n"
        "__kernel void k(__global double *problem) {\n"
        "    real terms[9];\n"
        "    problem += 12 * get_global_id(0);\n"
        "    for (int i = 0; i < 9; i++) terms[i] = problem[i];\n"
        "    problem[11] = yoke_polynomial_count_roots(terms, 8, problem[9], problem[10]);\n"
        "}";
    static const double units[] = {1, 0x1p-10, 0x1p10};
    static problem problems[20000];
    static double expected[COUNT_OF(problems)];
    for (size_t device = 0; device < yoke_manager_device_count(manager); device++) {
        uint64_t seed = 7;
        size_t count = strstr(yoke_device_name(yoke_manager_device(manager, device)), "Oclgrind")
                           ? 40
                           : COUNT_OF(problems);
        for (size_t i = 0; i < count; i++) {
            problems[i] = random_problem(&seed, units[i % COUNT_OF(units)]);
            expected[i] = problems[i].roots;
            problems[i].roots = -2;
        }
        run_once(device, source, precisions[_i], count, problems, count * sizeof *problems);
        size_t wrong = 0;
        for (size_t i = 0; i < count; i++)
            wrong += problems[i].roots != expected[i];
        ck_assert_uint_eq(wrong, 0);
    }
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("headers");
    TCase *all = test_case_on(suite, "headers", CPU_AND_OCLGRIND);
    tcase_add_checked_fixture(all, start, stop);
    tcase_add_loop_test(all, atomic_adds_lose_nothing, 0, 2);
    tcase_add_loop_test(all, groups_of_any_shape_reduce_and_scan, 0, test_count(1, COUNT_OF(types)));
    tcase_add_loop_test(all, linear_algebra_matches_hand_sums, 0, 2);
    tcase_add_loop_test(all, polynomial_arithmetic_matches_hand_sums, 0, 2);
    TCase *sturm = test_case_on(suite, "sturm", CPU_AND_OCLGRIND);
    tcase_add_checked_fixture(sturm, start, stop);
    tcase_add_loop_test(sturm, sturm_counts_distinct_roots, 0, test_count(1, COUNT_OF(precisions)));
    return suite;
}
