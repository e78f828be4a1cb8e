/* Memory on one device, against a model on the host. */
#include <stdlib.h>
#include <string.h>

#include "support/support.h"

enum {
    WIDTH = 200,
    HEIGHT = 13,
    PITCH = 256,
    BYTES = PITCH * HEIGHT,
    HOST_PITCH = 211
};

typedef struct modelled {
    yoke_memory *memory;
    unsigned char bytes[BYTES];
} modelled;

static size_t up_to(uint64_t *seed, size_t most)
{
    return test_random(seed) % (most + 1);
}

static void randomise(uint64_t *seed, unsigned char *bytes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        bytes[i] = (unsigned char)test_random(seed);
}

static void linear_step(uint64_t *seed, modelled *to, modelled *from, const unsigned char *noise)
{
    size_t size = (size_t)1 << up_to(seed, 2);
    size_t bytes = up_to(seed, BYTES / size) * size;
    size_t at = up_to(seed, (BYTES - bytes) / size) * size;
    size_t source = up_to(seed, BYTES - bytes);
    uint32_t value = 0x01010101U * noise[0] + 0x03020100U;
    switch (up_to(seed, 2)) {
    case 0:
        assert_ok(yoke_memory_write(to->memory, at, bytes, noise));
        memcpy(to->bytes + at, noise, bytes);
        break;
    case 1:
        assert_ok(yoke_memory_copy(to->memory, at, from->memory, source, bytes));
        memmove(to->bytes + at, from->bytes + source, bytes);
        break;
    default:
        if (size == 1)
            assert_ok(yoke_memory_set8(to->memory, at, bytes, (uint8_t)value));
        else if (size == 2)
            assert_ok(yoke_memory_set16(to->memory, at, bytes / 2, (uint16_t)value));
        else
            assert_ok(yoke_memory_set32(to->memory, at, bytes / 4, value));
        for (size_t i = 0; i < bytes; i++)
            to->bytes[at + i] = (unsigned char)(value >> 8 * (i % size));
    }
}

static void rectangle_step(uint64_t *seed, modelled *to, modelled *from, const unsigned char *noise)
{
    size_t size = (size_t)1 << up_to(seed, 2);
    yoke_rectangle area = {.width = up_to(seed, WIDTH / size) * size, .height = up_to(seed, HEIGHT)};
    area.x = up_to(seed, (WIDTH - area.width) / size) * size;
    area.y = up_to(seed, HEIGHT - area.height);
    yoke_rectangle source = {up_to(seed, WIDTH - area.width), up_to(seed, HEIGHT - area.height), area.width,
                             area.height};
    unsigned char before[BYTES];
    unsigned char read[BYTES] = {0};
    memcpy(before, from->bytes, BYTES);
    size_t kind = up_to(seed, 2);
    if (kind == 0)
        assert_ok(yoke_memory_write_2d(to->memory, area, noise, HOST_PITCH));
    else if (kind == 1)
        assert_ok(yoke_memory_copy_2d(to->memory, area.x, area.y, from->memory, source));
    else
        assert_ok(yoke_memory_set_2d(to->memory, area, noise, size));
    unsigned char expected[BYTES] = {0};
    for (size_t y = 0; y < area.height; y++) {
        for (size_t x = 0; x < area.width; x++) {
            const unsigned char values[] = {noise[y * HOST_PITCH + x],
                                            before[(source.y + y) * PITCH + source.x + x], noise[x % size]};
            expected[y * HOST_PITCH + x] = to->bytes[(area.y + y) * PITCH + area.x + x] = values[kind];
        }
    }
    assert_ok(yoke_memory_read_2d(to->memory, area, read, HOST_PITCH));
    ck_assert_mem_eq(read, expected, BYTES);
}

START_TEST(random_calls_match_the_model)
{
    yoke_manager *manager = test_manager(TWO_CPUS_AND_OCLGRIND, NULL);
    static modelled all[4];
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        yoke_device *device = yoke_manager_device(manager, i % yoke_manager_device_count(manager));
        assert_ok(yoke_memory_create_2d(device, WIDTH, HEIGHT, &all[i].memory));
        ck_assert(yoke_memory_pitch(all[i].memory) == PITCH && yoke_memory_size(all[i].memory) == BYTES);
    }
    yoke_manager_destroy(manager);
    uint64_t seed = 1;
    for (int round = 0; round < 1500; round++) {
        unsigned char bytes[BYTES];
        modelled *to = &all[up_to(&seed, COUNT_OF(all) - 1)];
        modelled *from = &all[up_to(&seed, COUNT_OF(all) - 1)];
        randomise(&seed, bytes, BYTES);
        (round % 2 ? linear_step : rectangle_step)(&seed, to, from, bytes);
        assert_ok(yoke_memory_read(to->memory, 0, BYTES, bytes));
        ck_assert_msg(memcmp(bytes, to->bytes, BYTES) == 0, "round %d", round);
    }
    for (size_t i = 0; i < COUNT_OF(all); i++)
        yoke_memory_destroy(all[i].memory);
}
END_TEST

START_TEST(long_overlapping_copies_keep_their_order)
{
    const size_t row = 4096;
    const size_t rows = 9000;
    const size_t bytes = row * rows;
    yoke_manager *manager = test_manager(ONE_CPU, NULL);
    yoke_device *device = yoke_manager_device(manager, 0);
    yoke_memory *memory = NULL;
    yoke_pinned *pinned = NULL;
    assert_ok(yoke_memory_create_2d(device, row, rows, &memory));
    assert_ok(yoke_pinned_create(device, bytes, &pinned));
    unsigned char *model = yoke_pinned_data(pinned);
    randomise(&(uint64_t){2}, model, bytes);
    assert_ok(yoke_memory_write(memory, 0, bytes, model));
    for (size_t down = 0; down < 2; down++) {
        assert_ok(yoke_memory_copy(memory, 5 * down, memory, 5 * !down, bytes - 5));
        memmove(model + 5 * down, model + 5 * (size_t)!down, bytes - 5);
        assert_ok(yoke_memory_copy_2d(memory, 0, down, memory, (yoke_rectangle){0, !down, row, rows - 1}));
        memmove(model + row * down, model + row * !down, bytes - row);
    }
    void *mapped = NULL;
    assert_ok(yoke_memory_map(memory, &mapped));
    ck_assert_int_eq(memcmp(mapped, model, bytes), 0);
    *(unsigned char *)mapped = 77;
    assert_fails(yoke_memory_read(memory, 0, 1, model), YOKE_ERROR_ARGUMENT, "mapped");
    assert_ok(yoke_memory_unmap(memory));
    assert_fails(yoke_memory_unmap(memory), YOKE_ERROR_ARGUMENT, "not mapped");
    assert_ok(yoke_memory_read(memory, 0, 1, model));
    ck_assert_uint_eq(model[0], 77);
    assert_ok(yoke_memory_map(memory, &mapped));
    yoke_manager_destroy(manager);
    yoke_memory_destroy(memory);
    yoke_pinned_destroy(pinned);
}
END_TEST

START_TEST(memory_counts_against_the_budget)
{
    yoke_manager *manager = test_manager(TWO_SEPARATE, "\"MEMORY_BUDGET\": 65536");
    yoke_device *device = yoke_manager_device(manager, 0);
    yoke_memory *first = NULL;
    yoke_memory *second = NULL;
    yoke_device_info info;
    assert_ok(yoke_memory_create(device, 40000, &first));
    assert_ok(yoke_device_get_info(device, &info));
    ck_assert(info.memory_budget == 65536 && info.memory_in_use == 40000 && info.memory_available == 25536);
    ck_assert(info.fp64 && strstr(info.description, yoke_device_name(device)));
    assert_fails(yoke_memory_create(device, 40000, &second), YOKE_ERROR_MEMORY, "budget");
    assert_fails(yoke_memory_create_2d(device, SIZE_MAX - 1, 1, &second), YOKE_ERROR_MEMORY, "largest");
    assert_fails(yoke_memory_create_2d(device, SIZE_MAX / 2, 3, &second), YOKE_ERROR_ARGUMENT, "rows");
    ck_assert_ptr_null(second);
    yoke_memory_destroy(first);
    assert_ok(yoke_device_get_info(device, &info));
    ck_assert_uint_eq(info.memory_in_use, 0);
    yoke_manager_destroy(manager);
}
END_TEST

START_TEST(misuse_is_refused)
{
    yoke_manager *manager = test_manager(ONE_CPU, NULL);
    yoke_manager *other = test_manager(ONE_CPU, NULL);
    yoke_memory *memory = NULL;
    yoke_memory *empty = NULL;
    char bytes[64] = {0};
    assert_ok(yoke_memory_create_2d(yoke_manager_device(manager, 0), 8, 2, &memory));
    assert_ok(yoke_memory_create(yoke_manager_device(other, 0), 0, &empty));
    assert_ok(yoke_memory_write(empty, 0, 0, NULL));
    assert_fails(yoke_memory_copy(memory, 0, empty, 0, 0), YOKE_ERROR_ARGUMENT, "different managers");
    assert_fails(yoke_memory_write(memory, 250, 7, bytes), YOKE_ERROR_ARGUMENT, "outside");
    assert_fails(yoke_memory_read(memory, SIZE_MAX, 2, bytes), YOKE_ERROR_ARGUMENT, "outside");
    assert_fails(yoke_memory_read(memory, 0, 2, NULL), YOKE_ERROR_ARGUMENT, "NULL");
    assert_fails(yoke_memory_read(NULL, 0, 2, bytes), YOKE_ERROR_ARGUMENT, "NULL");
    assert_fails(yoke_memory_set32(memory, 2, 1, 0), YOKE_ERROR_ARGUMENT, "multiple");
    assert_fails(yoke_memory_set32(memory, 0, SIZE_MAX / 4 + 2, 0), YOKE_ERROR_ARGUMENT, "outside");
    assert_fails(yoke_memory_write_2d(memory, (yoke_rectangle){1, 0, 8, 1}, bytes, 8), YOKE_ERROR_ARGUMENT,
                 "outside");
    assert_fails(yoke_memory_read_2d(memory, (yoke_rectangle){0, 0, 8, 2}, bytes, 7), YOKE_ERROR_ARGUMENT,
                 "pitch");
    assert_fails(yoke_memory_copy_2d(memory, 0, 2, memory, (yoke_rectangle){0, 0, 8, 1}), YOKE_ERROR_ARGUMENT,
                 "outside");
    assert_fails(yoke_memory_set_2d(memory, (yoke_rectangle){0, 0, 6, 1}, bytes, 3), YOKE_ERROR_ARGUMENT,
                 "1, 2 or 4");
    assert_fails(yoke_memory_create(NULL, 1, &(yoke_memory *){NULL}), YOKE_ERROR_ARGUMENT, "device is NULL");
    yoke_memory_destroy(memory);
    yoke_memory_destroy(empty);
    yoke_manager_destroy(manager);
    yoke_manager_destroy(other);
}
END_TEST

Suite *test_suite(void)
{
    Suite *suite = suite_create("direct memory");
    TCase *all = test_case(suite, "memory");
    tcase_add_test(all, random_calls_match_the_model);
    tcase_add_test(all, long_overlapping_copies_keep_their_order);
    tcase_add_test(all, memory_counts_against_the_budget);
    tcase_add_test(all, misuse_is_refused);
    return suite;
}
