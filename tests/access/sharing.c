/* Which kernels merge, and which need one device. */
#include <stdlib.h>

#include "access/fixture.h"
#include "support/support.h"

#define EXCHANGE(update, more)                                                                               \
    "volatile global uint *to = (volatile global uint *)a; union { uint bits; float value; } old, next;"     \
    "do { old.value = *a; next.value = " update "; " more                                                    \
    " } while (atomic_cmpxchg(to, old.bits, next.bits) != old.bits);"

static const struct merge {
    const char *body;
    yoke_type type;
    yoke_op op;
    yk_cause objection;
} merges[] = {
    {"atomic_add((global int *)a + index[x], 2); atomic_dec((global uint *)a);", YOKE_U32, YOKE_SUM,
     YK_CAUSE_NONE},
    {"atomic_min((global int *)a, x);", YOKE_I32, YOKE_MIN, YK_CAUSE_NONE},
    {"atom_max((global ulong *)a, x);", YOKE_U64, YOKE_MAX, YK_CAUSE_NONE},
    {"yoke_atomic_add_float(a + index[x], b[x]);", YOKE_F32, YOKE_SUM, YK_CAUSE_NONE},
    {"yoke_atomic_add_double((global double *)a, x);", YOKE_F64, YOKE_SUM, YK_CAUSE_NONE},
    {EXCHANGE("old.value + b[x] * 2", ""), YOKE_F32, YOKE_SUM, YK_CAUSE_NONE},
    {EXCHANGE("fmax(b[x], old.value)", ""), YOKE_F32, YOKE_MAX, YK_CAUSE_NONE},
    {"int old = 0, seen; while ((seen = atomic_cmpxchg((global int *)a, old, old + x)) != old) old = seen;",
     YOKE_I32, YOKE_SUM, YK_CAUSE_NONE},
    {"atomic_min((global int *)a, x);", YOKE_U32, YOKE_MIN, YK_CAUSE_OTHER_UPDATE},
    {"atomic_inc((global int *)a);", YOKE_F32, YOKE_SUM, YK_CAUSE_OTHER_UPDATE},
    {"yoke_atomic_add_float(a, 1);", YOKE_F64, YOKE_SUM, YK_CAUSE_OTHER_UPDATE},
    {"atomic_inc((global int *)a); atomic_max((global int *)a + 1, x);", YOKE_I32, YOKE_SUM,
     YK_CAUSE_OTHER_UPDATE},
    {"index[x] = atomic_inc((global int *)a);", YOKE_I32, YOKE_SUM, YK_CAUSE_ATOMIC},
    {"yoke_atomic_add_float(a, 1); b[x] = a[0];", YOKE_F32, YOKE_SUM, YK_CAUSE_PLAIN_ACCESS},
    {"b[x] = yoke_atomic_add_float(a, 1);", YOKE_F32, YOKE_SUM, YK_CAUSE_PLAIN_ACCESS},
    {"int old = 0; while (atomic_cmpxchg((global int *)a, old, old + 1) != old);", YOKE_I32, YOKE_SUM,
     YK_CAUSE_ATOMIC},
    {"a[0] += 1;", YOKE_F32, YOKE_SUM, YK_CAUSE_PLAIN_ACCESS},
    {EXCHANGE("old.value * b[x]", ""), YOKE_F32, YOKE_SUM, YK_CAUSE_PLAIN_ACCESS},
    {EXCHANGE("old.value + old.value", ""), YOKE_F32, YOKE_SUM, YK_CAUSE_PLAIN_ACCESS},
    {EXCHANGE("b[x] - old.value", ""), YOKE_F32, YOKE_SUM, YK_CAUSE_PLAIN_ACCESS},
    {EXCHANGE("old.value + 1", "index[x]++;"), YOKE_F32, YOKE_SUM, YK_CAUSE_PLAIN_ACCESS},
    {EXCHANGE("old.value + 1", "if (old.value > 9) break;"), YOKE_F32, YOKE_SUM, YK_CAUSE_PLAIN_ACCESS},
};

/* With the portable atomics, and with NVIDIA's. */
START_TEST(a_declared_merge_is_checked)
{
    char *source = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&source, &size);
    fputs("#define YOKE_FP64 1\n#include <yoke/atomic.h>\n", stream);
    for (size_t i = 0; i < COUNT_OF(merges); i++)
        fprintf(stream, KERNEL("k%zu", "%s"), i, merges[i].body);
    fclose(stream);
    summary = test_summary(source, _i ? "-DYOKE_NVIDIA=90" : NULL);
    free(source);
    for (size_t i = 0; i < COUNT_OF(merges); i++) {
        const struct merge *merge = &merges[i];
        char name[16];
        snprintf(name, sizeof name, "k%zu", i);
        arguments[0].merges = true;
        arguments[0].type = merge->type;
        arguments[0].op = merge->op;
        yk_derived *run = test_derive(summary, name, line, arguments);
        const yk_touch *touch = &run->touches[0];
        yk_cause cause = touch->why_no_merge.cause;
        bool uses_result = _i && cause == YK_CAUSE_ATOMIC && merge->objection == YK_CAUSE_PLAIN_ACCESS;
        ck_assert_msg(cause == merge->objection || uses_result, "%s: %s", merge->body, yk_cause_text(cause));
        if (!cause)
            ck_assert(touch->footprint.sharing == YK_MERGED && touch->footprint.op == merge->op &&
                      !run->one_device.cause);
        yk_derived_release(run);
    }
}
END_TEST

START_TEST(only_integers_are_merged_unasked)
{
    const yk_touch *touch = derive(KERNEL("k", "atomic_max((global uint *)a + index[x], x);"), line);
    ck_assert(touch->footprint.sharing == YK_MERGED && touch->footprint.type == YOKE_U32 &&
              touch->footprint.op == YOKE_MAX);
    derive("#include <yoke/atomic.h>\n" KERNEL("k", "\nyoke_atomic_add_float(a, 1);"), line);
    ck_assert_int_eq(derived->one_device.cause, YK_CAUSE_FLOAT_MERGE);
    ck_assert_str_eq(derived->one_device.place.file, "source");
    ck_assert_uint_eq(derived->one_device.place.line, 3);
}
END_TEST

START_TEST(items_that_communicate_need_one_device)
{
    static const struct {
        const char *source;
        yk_cause cause;
    } kernels[] = {
        {KERNEL("k", "a[atomic_inc(index)] = 1;"), YK_CAUSE_ATOMIC},
        {KERNEL("k", "while (x && !((volatile global int *)index)[x / 2]); index[x] = 1;"),
         YK_CAUSE_VOLATILE},
        {KERNEL("k", "a[x] = 1; mem_fence(CLK_GLOBAL_MEM_FENCE); b[x] = a[index[x]];"), YK_CAUSE_FENCE},
        {"void outside(void);" KERNEL("k", "outside();"), YK_CAUSE_UNKNOWN_CODE},
        {KERNEL("k", "a[x] = b[index[x]]; barrier(CLK_GLOBAL_MEM_FENCE); printf(\"%d\", x);"),
         YK_CAUSE_NONE}};
    for (size_t i = 0; i < COUNT_OF(kernels); i++) {
        derive(kernels[i].source, line);
        ck_assert_int_eq(derived->one_device.cause, kernels[i].cause);
    }
    derive(KERNEL("k", "a[x] = 1;"), (yk_grid){1, 0, {32}, {0}, {32}});
    ck_assert_int_eq(derived->one_device.cause, YK_CAUSE_ONE_BLOCK);
}
END_TEST

START_TEST(a_variable_of_the_program_needs_one_device)
{
    summary = test_summary("global int count;" KERNEL("k", "a[x] = count++;"), "-cl-std=CL2.0");
    derived = test_derive(summary, "k", line, arguments);
    ck_assert_int_eq(derived->one_device.cause, YK_CAUSE_UNKNOWN_CODE);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("sharing");
    TCase *cases = test_case(suite, "sharing");
    tcase_add_checked_fixture(cases, set_up, tear_down);
    tcase_add_loop_test(cases, a_declared_merge_is_checked, 0, 2);
    tcase_add_test(cases, only_integers_are_merged_unasked);
    tcase_add_test(cases, items_that_communicate_need_one_device);
    tcase_add_test(cases, a_variable_of_the_program_needs_one_device);
    return suite;
}
