/* A piece of a range sees what the whole range would see on one device. */
#include <stdlib.h>
#include <string.h>

#include "program/editions.h"
#include "program/pieces.h"

/* What one item saw. 256 bytes, so that a window may start at any item. */
typedef struct sight {
    uint64_t runs, dimensions;
    struct {
        uint64_t id, group, local, local_size, size, groups, offset;
    } in[3];
    uint64_t unused[9];
} sight;

/* Items are stored with the split dimension outermost. PoCL 7.1 miscompiles a loop over the dimensions. */
static const char watcher[] =
    "#define NOTE(d) *out++ = get_global_id(d); *out++ = get_group_id(d); *out++ = get_local_id(d); \\\n"
    "    *out++ = get_local_size(d); *out++ = get_global_size(d); *out++ = get_num_groups(d); \\\n"
    "    *out++ = get_global_offset(d);\n"
    "__kernel void k(__global ulong *all, uint split, ulong base) {\n"
    "    uint a = (split + 1) % 3, b = (split + 2) % 3;\n"
    "    __global ulong *out = all + 32 * (((get_global_id(split) - base) * get_global_size(a) +\n"
    "                                        get_global_id(a) - get_global_offset(a)) * get_global_size(b) "
    "+\n"
    "                                      get_global_id(b) - get_global_offset(b));\n"
    "    out[0]++; out[1] = get_work_dim(); out += 2;\n"
    "    NOTE(0) NOTE(1) NOTE(2)\n"
    "}";

static size_t offsets[3]; /* of the dimensions that are not split */

static void check_sight(const sight *seen, const yoke_range *range, const size_t id[3])
{
    ck_assert_uint_eq(seen->runs, 1);
    ck_assert_uint_eq(seen->dimensions, range->dimensions);
    for (unsigned d = 0; d < 3; d++) {
        size_t first = d == range->split ? range->first : offsets[d];
        uint64_t local_size = seen->in[d].local_size;
        bool right = seen->in[d].id == id[d] && seen->in[d].size == range->size[d] &&
                     seen->in[d].offset == first && (!range->group[0] || local_size == range->group[d]) &&
                     seen->in[d].local < local_size &&
                     first + seen->in[d].group * local_size + seen->in[d].local == id[d] &&
                     seen->in[d].groups == (range->size[d] + local_size - 1) / local_size;
        if (!right)
            ck_abort_msg("item (%zu, %zu, %zu) saw a wrong value in dimension %u", id[0], id[1], id[2], d);
    }
}

static void check_piece(yoke_kernel *kernel, size_t device, yoke_range range, yk_span items, bool shifted)
{
    unsigned a = (range.split + 1) % 3;
    unsigned b = (range.split + 2) % 3;
    size_t layer = range.size[a] * range.size[b];
    size_t count = layer * yk_span_size(items);
    sight *seen = calloc(count + 1, sizeof *seen);
    ck_assert_ptr_nonnull(seen);
    uint32_t split = range.split;
    uint64_t base = shifted ? 0 : items.begin;
    piece work = {.range = range,
                  .items = items,
                  .data = seen,
                  .bytes = (count + 1) * sizeof *seen,
                  .origin = shifted ? items.begin * layer * sizeof *seen : 0,
                  .more = {{.kind = YOKE_ARG_VALUE, .value = &split, .size = sizeof split},
                           {.kind = YOKE_ARG_VALUE, .value = &base, .size = sizeof base}},
                  .more_count = 2};
    memcpy(work.offset, offsets, sizeof offsets);
    assert_ok(launch_piece(kernel, device, &work, NULL));
    for (size_t i = 0; i < count; i++) {
        size_t id[3];
        id[range.split] = items.begin + i / layer;
        id[a] = offsets[a] + i % layer / range.size[b];
        id[b] = offsets[b] + i % range.size[b];
        check_sight(&seen[i], &range, id);
    }
    ck_assert_uint_eq(seen[count].runs, 0);
    free(seen);
}

static yoke_range random_range(uint64_t *seed, unsigned dimensions, unsigned split, bool fixed)
{
    static const size_t groups[] = {4, 3, 2};
    yoke_range range = {.dimensions = dimensions, .split = split, .size = {1, 1, 1}};
    for (unsigned d = 0; d < 3; d++) {
        size_t group = d < dimensions ? groups[d] : 1;
        if (d < dimensions)
            range.size[d] = d == split ? (fixed ? group : 1) * (1 + test_random(seed) % 90) : 2 * group;
        range.group[d] = fixed ? group : 0;
    }
    if (dimensions == 1 && !fixed)
        range.size[0] *= 11;
    range.first = test_random(seed) % 2 ? 0 : test_random(seed) % 1000;
    return range;
}

static const struct {
    unsigned dimensions, split;
    bool shifted;
} shapes[] = {{1, 0, false}, {1, 0, true}, {2, 0, false}, {2, 1, true}, {3, 1, false}, {3, 2, true}};

START_TEST(random_pieces_see_the_whole_range)
{
    yoke_manager *manager = test_manager(CPU_AND_OCLGRIND, NULL);
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_kernel_create(manager, watcher, "k", "-Werror", &kernel));
    uint64_t seed = (uint64_t)_i;
    for (size_t round = 0; round < 12; round++) {
        bool fixed = round % 2;
        yoke_range range = random_range(&seed, shapes[_i].dimensions, shapes[_i].split, fixed);
        size_t step = fixed ? range.group[range.split] : 1;
        size_t steps = range.size[range.split] / step;
        size_t begin = round < 2 ? 0 : test_random(&seed) % steps;
        size_t end = round < 2 ? steps : begin + 1 + test_random(&seed) % (steps - begin);
        yk_span items = {range.first + begin * step, range.first + end * step};
        for (size_t device = 0; device < yoke_manager_device_count(manager); device++)
            check_piece(kernel, device, range, items, shapes[_i].shifted);
    }
    yoke_kernel_destroy(kernel);
    yoke_manager_destroy(manager);
}
END_TEST

START_TEST(every_dimension_has_its_offset)
{
    yoke_manager *manager = test_manager(CPU_AND_OCLGRIND, NULL);
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_kernel_create(manager, watcher, "k", "-Werror", &kernel));
    yoke_range range = {.dimensions = 3, .split = 1, .size = {4, 6, 2}, .group = {2, 2, 1}, .first = 5};
    offsets[0] = 7;
    offsets[2] = _i ? (size_t)1 << 32 : 11;
    for (size_t device = 0; device < yoke_manager_device_count(manager); device++) {
        check_piece(kernel, device, range, (yk_span){5, 11}, false);
        check_piece(kernel, device, range, (yk_span){7, 11}, true);
    }
    memset(offsets, 0, sizeof offsets);
    yoke_kernel_destroy(kernel);
    yoke_manager_destroy(manager);
}
END_TEST

static const char *const dialects[] = {"-cl-std=CL1.1 -Werror", "-cl-opt-disable",
                                       "-Di=1 -Dn=2 -Dgroup=4 -Dshift=5"};

START_TEST(generated_code_suits_any_options)
{
    yoke_manager *manager = test_manager(CPU_AND_OCLGRIND, NULL);
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_kernel_create(manager, watcher, "k", dialects[_i], &kernel));
    for (size_t device = 0; device < yoke_manager_device_count(manager); device++)
        check_piece(kernel, device, (yoke_range){1, 0, {64, 1, 1}, {8, 1, 1}, 3, NULL}, (yk_span){19, 43},
                    true);
    yoke_kernel_destroy(kernel);
    yoke_manager_destroy(manager);
}
END_TEST

START_TEST(a_lone_device_sees_the_same)
{
    yoke_manager *manager = test_manager(ONLY_OCLGRIND, NULL);
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_kernel_create(manager, watcher, "k", NULL, &kernel));
    static const size_t lengths[] = {1, 64, 97, 512, 521, 1000};
    for (size_t i = 0; i < COUNT_OF(lengths); i++)
        check_piece(kernel, 0, (yoke_range){.dimensions = 1, .size = {lengths[i], 1, 1}, .first = 5},
                    (yk_span){5, 5 + lengths[i]}, false);
    yoke_kernel_destroy(kernel);
    yoke_manager_destroy(manager);
}
END_TEST

START_TEST(items_past_31_bits_have_their_numbers)
{
    yoke_manager *manager = test_manager(CPU_AND_OCLGRIND, NULL);
    yoke_kernel *kernel = NULL;
    yoke_kernel *plain = NULL;
    assert_ok(yoke_kernel_create(manager, watcher, "k", NULL, &kernel));
    assert_ok(yoke_kernel_create(
        manager, "__kernel void k(__global ulong *out) { out[get_global_id(0)] = get_global_id(0); }", "k",
        NULL, &plain));
    yoke_range range = {.dimensions = 1, .size = {(size_t)5 << 30, 1, 1}, .first = 7};
    for (size_t device = 0; device < yoke_manager_device_count(manager); device++) {
        for (size_t middle = (size_t)1 << 31; middle <= (size_t)1 << 32; middle *= 2) {
            yk_span items = {middle - 320, middle + 333};
            check_piece(kernel, device, range, items, true);
            uint64_t ids[653] = {0};
            piece work = {range, items, ids, sizeof ids, .origin = items.begin * sizeof *ids};
            assert_ok(launch_piece(plain, device, &work, NULL));
            for (size_t i = 0; i < COUNT_OF(ids); i++)
                ck_assert_uint_eq(ids[i], items.begin + i);
        }
    }
    yoke_kernel_destroy(plain);
    yoke_kernel_destroy(kernel);
    yoke_manager_destroy(manager);
}
END_TEST

/* A value whose type has a tag makes the kernel its own entry, also under a name that the text does not have.
 */
static const struct {
    const char *name, *options;
    yk_entry_way way;
} entries[] = {{"k", "-Werror", YK_ENTRY_EDITED},
               {"hidden", "-Werror -Dk=hidden", YK_ENTRY_EDITED},
               {"k", "-Werror -DUNTAGGED", YK_ENTRY_CALLS}};

static yk_entry_way entry_way(yoke_kernel *kernel, size_t device)
{
    yk_entry_way way = YK_NO_ENTRY;
    assert_ok(yk_entry_way_of(kernel->module, &kernel->manager->devices[device], kernel->signature, &way));
    return way;
}

START_TEST(every_kind_of_parameter_passes_the_entry_kernel)
{
    static const char source[] =
        "typedef struct { int a; float b; long c[3]; } big;\n"
        "struct small { char c; short s; };\n"
        "typedef float real;\n"
        "enum colour { RED = 5 };\n"
        "#ifdef UNTAGGED\ntypedef struct small small;\ntypedef enum colour colour;\n"
        "#define TAG(kind)\n#else\n#define TAG(kind) kind\n#endif\n"
        "__kernel __attribute__((reqd_work_group_size(4, 1, 1)))\n"
        "void k(__global int (*out)[2], __constant int *table, __global const volatile int *in, big x,\n"
        "       TAG(struct) small y, const real r, float3 v, __local long *scratch, TAG(enum) colour e) {\n"
        "    size_t i = get_global_id(0);\n"
        "    scratch[get_local_id(0)] = table[2 * i];\n"
        "    barrier(CLK_LOCAL_MEM_FENCE);\n"
        "    out[i][1] = scratch[3 - get_local_id(0)] + in[2 * i] + x.a + x.b + x.c[2] + y.s + r + v.z + e;\n"
        "} // no final newline \\";
    yoke_manager *manager = test_manager(CPU_AND_OCLGRIND, NULL);
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_kernel_create(manager, source, entries[_i].name, entries[_i].options, &kernel));
    ck_assert_uint_eq(kernel->required_group[0], 4);
    ck_assert(yk_kernel_arg_is_constant(kernel, 1) && !yk_kernel_arg_is_constant(kernel, 2));
    struct {
        int32_t a;
        float b;
        int64_t c[3];
    } big = {10, 200, {0, 0, 3000}};
    int16_t small[2] = {0, 4000};
    float real = 50000;
    float vector[4] = {0, 0, 600000};
    int32_t colour = 5;
    for (size_t device = 0; device < yoke_manager_device_count(manager); device++) {
        int data[4][2] = {{1}, {2}, {4}, {8}};
        piece work = {.range = {.dimensions = 1, .size = {128, 1, 1}, .group = {4, 1, 1}},
                      .items = {64, 68},
                      .data = data,
                      .bytes = sizeof data,
                      .origin = 64 * sizeof *data,
                      .more = {{.kind = YOKE_ARG_IN},
                               {.kind = YOKE_ARG_IN},
                               {.kind = YOKE_ARG_VALUE, .value = &big, .size = sizeof big},
                               {.kind = YOKE_ARG_VALUE, .value = small, .size = sizeof small},
                               {.kind = YOKE_ARG_VALUE, .value = &real, .size = sizeof real},
                               {.kind = YOKE_ARG_VALUE, .value = vector, .size = sizeof vector},
                               {.kind = YOKE_ARG_LOCAL, .size = 32},
                               {.kind = YOKE_ARG_VALUE, .value = &colour, .size = sizeof colour}},
                      .more_count = 8};
        assert_ok(launch_piece(kernel, device, &work, NULL));
        for (size_t i = 0; i < 4; i++)
            ck_assert_int_eq(data[i][1], data[3 - i][0] + data[i][0] + 657215);
        ck_assert(entry_way(kernel, device) == entries[_i].way || test_is_native());
        work.more[6].size = (size_t)1 << 30;
        assert_fails(launch_piece(kernel, device, &work, NULL), YOKE_ERROR_ARGUMENT, "local memory");
    }
    yoke_kernel_destroy(kernel);
    yoke_manager_destroy(manager);
}
END_TEST

START_TEST(a_kernel_may_have_the_name_of_a_built_in)
{
    static const char source[] = "__kernel void mix(__global int *out) { out[get_global_id(0)] = 7; }";
    yoke_manager *manager = test_manager(CPU_AND_OCLGRIND, NULL);
    yoke_kernel *kernel = NULL;
    assert_fails(yoke_kernel_create(manager, source, "max", NULL, &kernel), YOKE_ERROR_ARGUMENT,
                 "it has \"mix\"");
    assert_ok(yoke_kernel_create(manager, source, "mix", NULL, &kernel));
    for (size_t i = 0; i < 2 * yoke_manager_device_count(manager); i++)
        ck_assert_int_eq(result_on(kernel, i / 2, i % 2), 7);
    yoke_kernel_destroy(kernel);
    yoke_manager_destroy(manager);
}
END_TEST

START_TEST(only_the_first_launch_of_a_kind_is_cold)
{
    yoke_manager *manager = test_manager(ONE_CPU, NULL);
    yoke_kernel *kernel = NULL;
    assert_ok(yoke_kernel_create(manager, WRITES("1"), "k", NULL, &kernel));
    int data[16] = {0};
    piece work = {{1, 0, {16, 1, 1}, {4, 1, 1}, 0, NULL}, {0, 8}, data, sizeof data, .origin = 0};
    launched seen;
    for (int round = 0; round < 4; round++) {
        work.items = round < 2 ? (yk_span){0, 8} : (yk_span){8, 16};
        assert_ok(launch_piece(kernel, 0, &work, &seen));
        ck_assert(seen.cold == (round == 0 || (round == 2 && manager->devices[0].traits.cpu)));
        ck_assert_uint_eq(seen.parts, 1);
    }
    work.range.size[0] = work.range.group[0] = work.items.end = (size_t)1 << 20;
    work.items.begin = 0;
    assert_fails(launch_piece(kernel, 0, &work, NULL), YOKE_ERROR_ARGUMENT, "over the limit");
    yoke_kernel_destroy(kernel);
    yoke_manager_destroy(manager);
}
END_TEST

typedef struct runner {
    yoke_kernel *kernel;
    size_t device, begin;
} runner;

static void *launch_often(void *context)
{
    const runner *work = context;
    int data[128] = {0};
    piece part = {{1, 0, {128, 1, 1}, {64, 1, 1}, 0, NULL},
                  {work->begin, work->begin + 64},
                  data,
                  sizeof data,
                  .origin = 0};
    for (int round = 0; round < 200; round++)
        assert_ok(launch_piece(work->kernel, work->device, &part, NULL));
    ck_assert_int_eq(data[work->begin], 200 * 5000);
    return NULL;
}

START_TEST(devices_run_one_kernel_at_once_at_different_offsets)
{
    static const char source[] = "__kernel void k(__global volatile int *out) { for (int i = 0; i < 5000; "
                                 "i++) out[get_global_id(0)]++; }";
    runner work[4] = {0};
    pthread_t threads[4];
    size_t count = 0;
    for (int managers = 0; managers < 2; managers++) {
        yoke_manager *manager = test_manager(TWO_CPUS, NULL);
        yoke_kernel *kernel = NULL;
        assert_ok(yoke_kernel_create(manager, source, "k", NULL, &kernel));
        for (size_t i = 0; i < yk_min(2, yoke_manager_device_count(manager)); i++)
            work[count++] = (runner){kernel, i, i == (size_t)managers ? 0 : 64};
        yoke_manager_destroy(manager);
    }
    for (size_t i = 0; i < count; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, launch_often, &work[i]), 0);
    for (size_t i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
    yoke_kernel_destroy(work[0].kernel);
    yoke_kernel_destroy(work[count - 1].kernel);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("launch");
    setenv("POCL_WORK_GROUP_SPECIALIZATION", "1", 1);
    TCase *pieces = test_case_on(suite, "pieces", CPU_AND_OCLGRIND);
    tcase_add_loop_test(pieces, random_pieces_see_the_whole_range, 0, test_count(1, COUNT_OF(shapes)));
    tcase_add_loop_test(pieces, generated_code_suits_any_options, 0, test_count(1, COUNT_OF(dialects)));
    tcase_add_loop_test(pieces, every_dimension_has_its_offset, 0, test_count(1, 2));
    tcase_add_test(pieces, items_past_31_bits_have_their_numbers);
    TCase *entry = test_case_on(suite, "entry", CPU_AND_OCLGRIND);
    tcase_add_loop_test(entry, every_kind_of_parameter_passes_the_entry_kernel, 0,
                        test_count(1, COUNT_OF(entries)));
    tcase_add_test(entry, a_kernel_may_have_the_name_of_a_built_in);
    TCase *devices = test_case(suite, "devices");
    tcase_add_test(devices, a_lone_device_sees_the_same);
    tcase_add_test(devices, only_the_first_launch_of_a_kind_is_cold);
    add_slow_test(devices, devices_run_one_kernel_at_once_at_different_offsets);
    return suite;
}
