#include "primitives/fixture.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "primitives/call.h"

enum {
    MAX_HELD = 256
};

rig the;

static setup current;
static char *oclgrind_log;
static yoke_kernel *toucher;
static void *blocks[MAX_HELD];
static yoke_buffer *buffers[MAX_HELD];
static size_t block_count, buffer_count;

static const struct {
    const char *keys;
    size_t longest, longest_native, types;
    test_machine machine;
} setups[] = {
    [ON_CPU] = {NULL, 300007, 2100001, 6, ONE_CPU},
    [ON_GROUPS] = {NULL, 4500, 300007, 6, ONLY_OCLGRIND},
    [ON_CHAINS] = {NULL, 9001, 300007, 2, ONLY_OCLGRIND},
    [ON_WRAPPED] = {NULL, 200003, 200003, 2, TWO_CPUS},
    [ON_CLONED] = {NULL, 200003, 200003, 2, TWO_SEPARATE},
    [ON_LITTLE_MEMORY] = {"\"MEMORY_BUDGET\": 131072", 70001, 70001, 2, TWO_SEPARATE},
    [ON_TWO_PLATFORMS] = {"\"MEMORY_BUDGET\": 262144", 6007, 70001, 2, CPU_AND_OCLGRIND},
    [ON_THREE] = {"\"MEMORY_BUDGET\": 65536, \"IN_PLACE\": false", 5003, 70001, 2, TWO_CPUS_AND_OCLGRIND},
    [ON_THREE_SEPARATE] = {NULL, 200003, 200003, 2, THREE_SEPARATE},
    [ON_THREE_SMALL] = {"\"MEMORY_BUDGET\": 262144", 70001, 70001, 2, THREE_SEPARATE},
};

TCase *case_on(Suite *suite, const char *name, setup which)
{
    return test_case_on(suite, name, setups[which].machine);
}

void add_on_setup(Suite *suite, const char *name, const TTest *test, setup which)
{
    tcase_add_loop_test(case_on(suite, name, which), test, (int)which, (int)which + 1);
}

void add_on_setups(Suite *suite, const char *name, const TTest *test)
{
    for (int i = 0; i < test_count(ON_GROUPS + 1, SETUP_COUNT); i++)
        add_on_setup(suite, name, test, (setup)i);
}

static void choose_inputs(void)
{
    static const size_t lengths[] = {0, 1, 2, 37, 129, 2048, 2049};
    static const yoke_type types[] = {YOKE_F32, YOKE_I64, YOKE_U32, YOKE_I32, YOKE_U64, YOKE_F64};
    bool native = test_is_native();
    the.longest = native ? setups[current].longest_native : setups[current].longest;
    memcpy(the.lengths, lengths, sizeof lengths);
    the.length_count = COUNT_OF(lengths);
    the.lengths[the.length_count++] = the.longest;
    memcpy(the.types, types, sizeof types);
    the.type_count = (size_t)test_count(2, setups[current].types);
}

static void allow_chains(bool allowed)
{
    yk_toolbox *toolbox = NULL;
    assert_ok(yk_toolbox_of(the.manager, &toolbox));
    for (size_t i = 0; i < the.manager->device_count; i++)
        toolbox->chained |= (uint64_t)!the.manager->devices[i].traits.cpu << i;
    toolbox->chained = allowed ? toolbox->chained : 0;
}

void start(setup which)
{
    current = which;
    oclgrind_log = test_path("oclgrind.log");
    setenv("OCLGRIND_LOG", oclgrind_log, 1);
    the = (rig){.manager = test_manager(setups[which].machine, setups[which].keys), .seed = which};
    choose_inputs();
    if (which == ON_GROUPS || which == ON_CHAINS)
        allow_chains(which == ON_CHAINS);
    if (which < ON_WRAPPED)
        return;
    test_split_evenly(the.manager);
    assert_ok(
        yoke_kernel_create(the.manager, "kernel void touch(global uchar *rows) {}", "touch", NULL, &toucher));
}

void stop(void)
{
    drop_all();
    yoke_kernel_destroy(toucher);
    toucher = NULL;
    current = ON_CPU; /* plain buffers, for a later test that makes its own manager */
    yoke_manager_destroy(the.manager);
    struct stat log;
    ck_assert_msg(stat(oclgrind_log, &log) != 0 || log.st_size == 0, "Oclgrind has reported errors");
    free(oclgrind_log);
}

void *allocate(size_t bytes)
{
    ck_assert_uint_lt(block_count, MAX_HELD);
    void *block = aligned_alloc(4096, (bytes / 4096 + 1) * 4096);
    ck_assert_ptr_nonnull(block);
    return blocks[block_count++] = memset(block, 0, bytes);
}

void *random_bytes(size_t bytes)
{
    uint64_t *words = allocate(bytes + sizeof *words);
    for (size_t i = 0; i <= bytes / sizeof *words; i++)
        words[i] = test_random(&the.seed);
    return words;
}

yoke_buffer *buffer_of(size_t rows, size_t row_size, const void *contents)
{
    ck_assert_uint_lt(buffer_count, MAX_HELD);
    yoke_buffer **buffer = &buffers[buffer_count++];
    if (current == ON_WRAPPED) { /* every other array is aligned no better than its elements */
        char *array = (char *)allocate(rows * row_size + 8) + buffer_count % 2 * 8;
        assert_ok(yoke_stretched_wrap(the.manager, rows, row_size, array, buffer));
    } else {
        assert_ok((current == ON_CLONED ? yoke_cloned_create : yoke_stretched_create)(the.manager, rows,
                                                                                      row_size, buffer));
    }
    if (contents)
        assert_ok(yoke_buffer_write(*buffer, 0, rows, contents));
    if (toucher)
        assert_ok(yoke_run(toucher, rows, (yoke_arg[]){yoke_trusted(yoke_inout(*buffer))}, 1));
    return *buffer;
}

void *contents_of(yoke_buffer *buffer)
{
    void *contents = allocate(buffer->rows * buffer->row_size);
    assert_ok(yoke_buffer_read(buffer, 0, buffer->rows, contents));
    return contents;
}

void drop_all(void)
{
    while (buffer_count > 0)
        yoke_buffer_destroy(buffers[--buffer_count]);
    while (block_count > 0)
        free(blocks[--block_count]);
}

void check_holds(yoke_buffer *buffer, const void *expected, const char *file, int line)
{
    const char *got = contents_of(buffer);
    size_t size = buffer->row_size, row = 0;
    while (row < buffer->rows && memcmp(got + row * size, (const char *)expected + row * size, size) == 0)
        row++;
    ck_assert_msg(row == buffer->rows, "%s:%d: row %zu of %zu rows of %zu bytes is wrong", file, line, row,
                  buffer->rows, size);
    free(blocks[--block_count]);
}

uint64_t bytes_uploaded(void)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < the.manager->device_count; i++) {
        yoke_device_stats stats;
        assert_ok(yoke_device_get_stats(&the.manager->devices[i], &stats));
        bytes += stats.bytes_uploaded;
    }
    return bytes;
}

size_t size_of(yoke_type type)
{
    return type == YOKE_U64 || type == YOKE_I64 || type == YOKE_F64 ? 8 : 4;
}

bool is_floating(yoke_type type)
{
    return type == YOKE_F32 || type == YOKE_F64;
}

long double get(yoke_type type, const void *array, size_t index)
{
    switch (type) {
    case YOKE_U32:
        return ((const uint32_t *)array)[index];
    case YOKE_I32:
        return ((const int32_t *)array)[index];
    case YOKE_U64:
        return ((const uint64_t *)array)[index];
    case YOKE_I64:
        return ((const int64_t *)array)[index];
    case YOKE_F32:
        return ((const float *)array)[index];
    default:
        return ((const double *)array)[index];
    }
}

void put(yoke_type type, void *array, size_t index, long double value)
{
    if (type == YOKE_F32)
        ((float *)array)[index] = (float)value;
    else if (type == YOKE_F64)
        ((double *)array)[index] = (double)value;
    else if (size_of(type) == 4)
        ((uint32_t *)array)[index] = (uint32_t)(int64_t)value;
    else
        ((uint64_t *)array)[index] = value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
}
