/* Merges of every type and operation, and scattered writes, against the same fold on the host. */
#include <string.h>

#include "run/fixture.h"

enum {
    ITEMS = 1021
};

/* Item i folds its value into an element of its own, and leaves the last one alone. */
static const char source[] =
    "#define FOLD(name, T) kernel void name(global T *into, int op)"
    "{ size_t i = get_global_id(0); T x = (T)((int)(i % 9) - 4), old = into[i];"
    "  into[i] = op == 0 ? old + x : op == 1 ? min(old, x) : max(old, x); }\n"
    "FOLD(u32, uint) FOLD(i32, int) FOLD(u64, ulong) FOLD(i64, long) FOLD(f32, float) FOLD(f64, double)\n";

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define DEFINE_CHECK(name, T, type)                                                                          \
    static void name(yoke_manager *manager, yoke_op op)                                                      \
    {                                                                                                        \
        T expected[ITEMS + 1];                                                                               \
        T got[ITEMS + 1];                                                                                    \
        for (int i = 0; i <= ITEMS; i++)                                                                     \
            expected[i] = (T)(i % 5 - 2);                                                                    \
        merge(manager, #name, type, op, expected, got, sizeof(T));                                           \
        for (int i = 0; i < ITEMS; i++) {                                                                    \
            T x = (T)(i % 9 - 4);                                                                            \
            expected[i] = op == YOKE_SUM                          ? expected[i] + x                          \
                          : (op == YOKE_MIN) == (x < expected[i]) ? x                                        \
                                                                  : expected[i];                             \
        }                                                                                                    \
        ck_assert_mem_eq(got, expected, sizeof got);                                                         \
    }
// NOLINTEND(bugprone-macro-parentheses)

static void merge(yoke_manager *manager, const char *name, yoke_type type, yoke_op op, const void *before,
                  void *after, size_t size)
{
    yoke_kernel *kernel = make_kernel(manager, source, name);
    yoke_buffer *into = NULL;
    assert_ok(yoke_cloned_create(manager, ITEMS + 1, size, &into));
    assert_ok(yoke_buffer_write(into, 0, ITEMS + 1, before));
    assert_ok(yoke_run(
        kernel, ITEMS,
        (yoke_arg[]){yoke_trusted(yoke_merge(into, type, op)), yoke_value(&(int){(int)op}, sizeof(int))}, 2));
    assert_ok(yoke_buffer_read(into, 0, ITEMS + 1, after));
    ck_assert_uint_gt(kernel_stats(kernel, 1).items, 0);
    yoke_buffer_destroy(into);
    yoke_kernel_destroy(kernel);
}

DEFINE_CHECK(u32, uint32_t, YOKE_U32)
DEFINE_CHECK(i32, int32_t, YOKE_I32)
DEFINE_CHECK(u64, uint64_t, YOKE_U64)
DEFINE_CHECK(i64, int64_t, YOKE_I64)
DEFINE_CHECK(f32, float, YOKE_F32)
DEFINE_CHECK(f64, double, YOKE_F64)

START_TEST(combines_with_what_the_buffer_held)
{
    static void (*const checks[])(yoke_manager *, yoke_op) = {u32, i32, u64, i64, f32, f64};
    yoke_manager *manager = test_manager(CPU_AND_OCLGRIND, NULL);
    test_split_evenly(manager);
    for (yoke_op op = YOKE_SUM; op <= YOKE_MAX; op++)
        checks[_i](manager, op);
    yoke_manager_destroy(manager);
}

/* One-core devices add in order, so all that could vary is how Yoke cuts and combines. */
START_TEST(a_fixed_split_gives_the_same_bits)
{
    yoke_manager *manager = test_manager(TWO_CPUS, NULL);
    split_as(manager, 2, 1);
    yoke_kernel *kernel = make_kernel(manager,
                                      "kernel void add(global float *sums)"
                                      "{ if (get_global_id(0) % 5000 == 0) sums[get_global_id(0) / 5000] += "
                                      "1.0f / (get_global_id(0) + 3); }",
                                      "add");
    yoke_buffer *sums = NULL;
    assert_ok(yoke_cloned_create(manager, 20, sizeof(float), &sums));
    float results[2][20];
    for (int run = 0; run < 8; run++) {
        assert_ok(yoke_buffer_clear(sums, 0, 20));
        assert_ok(yoke_kernel_reset_stats(kernel));
        assert_ok(
            yoke_run(kernel, 98304, (yoke_arg[]){yoke_trusted(yoke_merge(sums, YOKE_F32, YOKE_SUM))}, 1));
        assert_ok(yoke_buffer_read(sums, 0, 20, results[run > 0]));
        ck_assert_mem_eq(results[0], results[run > 0], sizeof results[0]);
        ck_assert_uint_eq(kernel_stats(kernel, 0).items, 65536);
    }
    yoke_buffer_destroy(sums);
    yoke_kernel_destroy(kernel);
    yoke_manager_destroy(manager);
}

/* Neighbouring bytes come from different devices, every item sets one flag, and two items claim each slot. */
START_TEST(scattered_writes_are_combined_by_whole_elements)
{
    static const char scatter[] =
        "kernel void scatter(global uchar *bytes, global uint *flag, global uint *slots, global const uint "
        "*to)"
        "{ uint i = get_global_id(0); if (i % 3) bytes[to[i] * 389 % 1021] = i; *flag = 7;"
        "  slots[to[i] * 389 % 511] = i < 511 ? 0xFF000000 : 0x000000FF; }";
    yoke_manager *manager = test_manager(_i ? TWO_SEPARATE : TWO_CPUS, NULL);
    test_split_evenly(manager);
    yoke_kernel *kernel = make_kernel(manager, scatter, "scatter");
    unsigned char bytes[ITEMS];
    uint32_t flag = 0, slots[511] = {0};
    memset(bytes, 9, sizeof bytes);
    yoke_buffer *buffers[4] = {[3] = numbered_buffer(manager, ITEMS, 1)};
    assert_ok(yoke_stretched_wrap(manager, ITEMS, 1, bytes, &buffers[0]));
    assert_ok(yoke_cloned_wrap(manager, 1, sizeof flag, &flag, &buffers[1]));
    assert_ok(yoke_stretched_wrap(manager, COUNT_OF(slots), sizeof *slots, slots, &buffers[2]));
    yoke_arg args[COUNT_OF(buffers)];
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        args[i] = yoke_buffer_arg(buffers[i]);
    assert_ok(yoke_run(kernel, ITEMS, args, COUNT_OF(args)));
    ck_assert(kernel_stats(kernel, 0).items > 0 && kernel_stats(kernel, 1).items > 0);
    ck_assert_uint_eq(flag, 7);
    for (size_t i = 0; i < ITEMS; i++) {
        ck_assert_uint_eq(bytes[i * 389 % ITEMS], i % 3 ? i % 256 : 9);
        ck_assert(slots[i / 2] == 0xFF000000 || slots[i / 2] == 0xFF);
    }
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        yoke_buffer_destroy(buffers[i]);
    yoke_kernel_destroy(kernel);
    yoke_manager_destroy(manager);
}

START_TEST(a_few_writes_into_a_large_buffer_stay_on_one_device)
{
    yoke_manager *manager = test_manager(TWO_SEPARATE, NULL);
    yoke_kernel *kernel = make_kernel(
        manager, "kernel void k(global uint *to) { uint i = get_global_id(0); to[i * i % 16000003] = 1; }",
        "k");
    yoke_buffer *buffer = NULL;
    assert_ok(yoke_stretched_create(manager, 16000003, sizeof(uint32_t), &buffer));
    for (int i = 0; i < 3; i++)
        assert_ok(yoke_run(kernel, 4000, (yoke_arg[]){yoke_buffer_arg(buffer)}, 1));
    ck_assert_uint_eq(kernel_stats(kernel, 0).runs + kernel_stats(kernel, 1).runs, 3);
    yoke_buffer_destroy(buffer);
    yoke_kernel_destroy(kernel);
    yoke_manager_destroy(manager);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("run/merges");
    tcase_add_loop_test(test_case_on(suite, "merges", CPU_AND_OCLGRIND), combines_with_what_the_buffer_held,
                        YOKE_U32, YOKE_F64 + 1);
    tcase_add_test(test_case_on(suite, "merges", TWO_CPUS), a_fixed_split_gives_the_same_bits);
    TCase *scattered = test_case_on(suite, "scattered", TWO_CPUS);
    tcase_add_loop_test(scattered, scattered_writes_are_combined_by_whole_elements, 0, 2);
    tcase_add_test(scattered, a_few_writes_into_a_large_buffer_stay_on_one_device);
    return suite;
}
