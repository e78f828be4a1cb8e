/* YOKE_CHECK finds kernels that break a trusted declaration, and passes those that keep to it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/support.h"

enum {
    ROWS = 1000,
    ROW_SIZE = 16
};

/* Every kernel is k(to, from), and runs for i below ROWS. */
typedef enum role {
    IN,
    IN_HALO,
    IN_CLONED,
    IN_WHOLE,
    OUT,
    INOUT,
    INOUT_CLONED,
    OUT_PER_GROUP,
    OUT_WHOLE,
    DERIVED,
    SUM_U32,
    SUM_F32,
    MAX_U32
} role;

typedef struct example {
    const char *type; /* of both pointers' elements */
    role to, from;
    const char *body;
    const char *place, *cause; /* parts of the message; NULL for a right kernel */
} example;

/* `from` holds a permutation of the row numbers, or floats; one element in a row unless the type is wider. */
static const example wrong[] = {
    {"uint", OUT, IN, "to[i] = from[i] + from[i + 1];", "argument 0 (to): row ", "argument 1 (from)"},
    {"uint", OUT, IN, "to[i] = from[i - 1];", "argument 0 (to): row ", "yoke_halo"},
    {"uint", OUT, IN, "to[i] = from[from[i ^ 1]];", "argument 0 (to): row ", "argument 1 (from)"},
    {"uint", OUT, IN_HALO, "to[i] = from[i < 2 ? i : i - 2];", "argument 0 (to): row ", "yoke_halo"},
    {"float", OUT, IN, "to[i] = from[i] / from[0];", "argument 0 (to): row ", "yoke_whole"},
    {"float", INOUT, IN, "if (i) to[i] += to[i - 1];", "argument 0 (to): row ", "argument 0 (to)"},
    {"uint", SUM_U32, IN, "atomic_add(to, from[i ? i - 1 : 0]);", "argument 0 (to): row 0", "(from)"},
    {"uint", INOUT, IN, "to[from[i]] = i;", "argument 0 (to): row ", "yoke_whole"},
    {"uint", INOUT, IN, "to[i + 1] = 7;", "argument 0 (to)", "beyond the last row"},
    {"uint", INOUT, IN, "to[(long)i - 900] = 7;", "argument 0 (to)", "before the first row"},
    {"uint", INOUT_CLONED, IN, "atomic_inc(&to[from[i] % 8 + 2]);", "argument 0 (to): row 2 ", "yoke_merge"},
    {"uint", IN_CLONED, IN, "atomic_inc(&to[5]);", "argument 0 (to): row 5 ", "yoke_in"},
    {"uint", SUM_U32, IN, "atomic_max(&to[3], from[i]);", "argument 0 (to): row 3 ", "merge"},
    {"uint", OUT, IN, "if (i != 617) to[i] = from[i];", "argument 0 (to): row 617 ", "yoke_inout"},
    {"float4", OUT, IN, "to[i].xyz = from[i].xyz;", "argument 0 (to): row 0 ", "yoke_inout"},
    {"float", OUT, IN, "to[i] += from[i];", "argument 0 (to): row 0 ", "yoke_inout"},
    {"pair", OUT, IN, "to[i].count = 1;", "argument 0 (to): row 0 ", "yoke_inout"},
    {"uint", OUT, IN, "to[i] = 0; if (i == 40) from[i] += 1;", "argument 1 (from): row 40 ", "yoke_in"},
    {"uint", OUT, SUM_U32, "to[i] = from[1]; atomic_inc(from);", "argument 0 (to): row 0 ",
     "(from) is merged"},
    {"uint", OUT_WHOLE, IN, "if (from[i] != 70) to[from[i]] = i;", "(to): row 70 ", "yoke_whole(yoke_inout)"},
    {"uint", DERIVED, IN, "to[999 - i] = from[i / 2];", "argument 0 (to): row ", "leave out yoke_trusted"},
};

static const example right[] = {
    {"uint", OUT, IN, .body = "to[i] = from[i] + get_global_size(0);"},
    {"float", OUT, IN_HALO, .body = "to[i] = from[i ? i - 1 : i] - from[min(i + 1, (size_t)999)];"},
    {"uint", OUT, IN_CLONED, .body = "to[i] = from[from[i]];"},
    {"uint", OUT, IN_WHOLE, .body = "to[i] = from[from[i]];"},
    {"uint", INOUT, IN, .body = "if (from[i] & 1) to[i] *= 3;"},
    {"float", INOUT_CLONED, IN, .body = "to[i] = from[i] > 0 ? NAN : INFINITY;"},
    {"float3", OUT, IN, .body = "vstore3(from[i], 0, (global float *)&to[i]);"},
    {"uint", OUT_PER_GROUP, IN, .body = "if (i % 8 == 0) to[i / 8] = from[i] + from[i + 7];"},
    {"uint", SUM_U32, IN, .body = "atomic_add(&to[from[i] % 8], i);"},
    {"uint", MAX_U32, IN, .body = "if (from[i] > to[0]) atomic_max(to, from[i]);"},
    {"float", SUM_F32, IN, .body = "add(to, from[i]); add(to + 1, (i - 499.5f) / 7);"},
    {"uint", OUT_WHOLE, IN, .body = "to[from[i]] = i;"},
    {"uint", DERIVED, IN, .body = "if (i < 100) for (int r = 0; r < 9; r++) to[r * 100 + i] = from[i];"},
    {"uint", OUT, DERIVED, .body = "to[i] = from[999 - i];"},
    {"pair", OUT, IN, .body = "to[i] = (pair){i, i * (1 + get_local_size(0) % 7 * FLT_EPSILON)};"},
};

static const char preamble[] = "typedef struct { int count; float sum; } pair;\n"
                               "void add(global float *sum, float term) {\n"
                               "    for (int old = as_int(*sum), seen = ~old; seen != old;)\n"
                               "        seen = old, old = atomic_cmpxchg((global int *)sum, seen,\n"
                               "                                         as_int(as_float(seen) + term));\n"
                               "}\n";

static yoke_arg declare(role as, yoke_buffer *buffer)
{
    switch (as) {
    case IN_HALO:
        return yoke_halo(yoke_in(buffer), 1);
    case IN_WHOLE:
        return yoke_whole(yoke_in(buffer));
    case OUT:
        return yoke_out(buffer);
    case INOUT:
    case INOUT_CLONED:
        return yoke_inout(buffer);
    case OUT_PER_GROUP:
        return yoke_items_per_row(yoke_out(buffer), 8);
    case OUT_WHOLE:
        return yoke_whole(yoke_out(buffer));
    case DERIVED:
        return yoke_buffer_arg(buffer);
    case SUM_U32:
    case SUM_F32:
        return yoke_merge(buffer, as == SUM_U32 ? YOKE_U32 : YOKE_F32, YOKE_SUM);
    case MAX_U32:
        return yoke_merge(buffer, YOKE_U32, YOKE_MAX);
    default:
        return yoke_in(buffer);
    }
}

typedef union contents {
    uint32_t words[ROWS * ROW_SIZE / 4];
    float floats[ROWS * ROW_SIZE / 4];
} contents;

typedef struct outcome {
    yoke_status status;
    contents before, after[2];
} outcome;

static size_t size_of(const char *type)
{
    return strcmp(type, "pair") == 0 ? 8 : (strpbrk(type, "34") ? ROW_SIZE : 4);
}

static void try_example(const example *it, test_machine machine, bool queued, outcome *out)
{
    char *source = NULL;
    memset(out, 0, sizeof *out);
    ck_assert_int_gt(asprintf(&source,
                              "%s kernel void k(global %s *to, global %s *from) {"
                              " size_t i = get_global_id(0); %s }",
                              preamble, it->type, it->type, it->body),
                     0);
    for (uint32_t i = 0; i < COUNT_OF(out->before.words); i++) {
        out->before.words[i] = (i * 377 + 11) % ROWS;
        if (it->type[0] == 'f')
            out->before.floats[i] = 1 + (float)i * 1e-7F;
    }
    yoke_manager *manager = test_manager(machine, NULL);
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_kernel_create(manager, source, "k", NULL, &kernel));
    yoke_buffer *buffers[2];
    yoke_arg args[2];
    for (size_t i = 0; i < 2; i++) {
        role as = i ? it->from : it->to;
        bool cloned = as == IN_CLONED || as == INOUT_CLONED || as >= SUM_U32;
        assert_ok((cloned ? yoke_cloned_create : yoke_stretched_create)(manager, ROWS, size_of(it->type),
                                                                        &buffers[i]));
        assert_ok(yoke_buffer_write(buffers[i], 0, ROWS, &out->before));
        args[i] = yoke_trusted(declare(as, buffers[i]));
    }
    out->status = (queued ? yoke_run_async : yoke_run)(kernel, ROWS, args, 2);
    if (!out->status)
        out->status = yoke_wait(manager);
    for (size_t i = 0; i < 2; i++) {
        if (!queued)
            assert_ok(yoke_buffer_read(buffers[i], 0, ROWS, &out->after[i]));
        yoke_buffer_destroy(buffers[i]);
    }
    yoke_kernel_destroy(kernel);
    yoke_manager_destroy(manager);
    free(source);
}

static outcome checked, unchecked;

static test_machine machine_for(int wrong_kernel)
{
    return wrong_kernel % 2 ? TWO_SEPARATE : ONE_CPU;
}

START_TEST(a_wrong_kernel_is_named_and_changes_nothing)
{
    const example *it = &wrong[_i];
    setenv("YOKE_CHECK", "1", 1);
    try_example(it, machine_for(_i), false, &checked);
    assert_fails(checked.status, YOKE_ERROR_CHECK, it->place);
    assert_fails(checked.status, YOKE_ERROR_CHECK, it->cause);
    for (size_t i = 0; i < 2; i++)
        ck_assert_mem_eq(&checked.after[i], &checked.before, ROWS * size_of(it->type));
}
END_TEST

START_TEST(a_queued_run_is_checked_too)
{
    setenv("YOKE_CHECK", "1", 1);
    try_example(&wrong[0], _i ? ONLY_OCLGRIND : ONE_CPU, true, &checked);
    assert_fails(checked.status, YOKE_ERROR_CHECK, wrong[0].cause);
}
END_TEST

START_TEST(a_right_kernel_passes_and_runs_once)
{
    const example *it = &right[_i];
    setenv("YOKE_DEVICES", "0:0", 1); /* real devices could split the two runs differently */
    try_example(it, ONE_CPU, false, &unchecked);
    assert_ok(unchecked.status);
    setenv("YOKE_CHECK", "1", 1);
    try_example(it, ONE_CPU, false, &checked);
    assert_ok(checked.status);
    if (it->to == SUM_F32)
        ck_assert_float_eq_tol(checked.after[0].floats[0], ROWS + 1, 0.5F);
    else
        ck_assert_mem_eq(checked.after, unchecked.after, sizeof checked.after);
}
END_TEST

Suite *test_suite(void)
{
    test_spare_compiles();
    Suite *suite = suite_create("check");
    for (int i = 0; i < test_count(6, COUNT_OF(wrong)); i++)
        tcase_add_loop_test(test_case_on(suite, "wrong", machine_for(i)),
                            a_wrong_kernel_is_named_and_changes_nothing, i, i + 1);
    tcase_add_loop_test(test_case(suite, "wrong"), a_queued_run_is_checked_too, 0, 2);
    tcase_add_loop_test(test_case_on(suite, "right", ONE_CPU), a_right_kernel_passes_and_runs_once, 0,
                        test_count(4, COUNT_OF(right)));
    return suite;
}
