/* Staging and pinned memory, on a device that is declared discrete so that they are used. */
#include "stream/pinned.h"

#include <stdlib.h>
#include <string.h>

#include "memory/buffer.h"
#include "run/fixture.h"

static yoke_manager *manager;

static void set_up(void)
{
    manager = test_manager(ONE_CPU, SEPARATE);
    for (size_t i = 0; i < manager->device_count; i++)
        manager->devices[i].traits.discrete = i == 0;
    split_as(manager, 1, 0);
}

static void tear_down(void)
{
    yoke_manager_destroy(manager);
}

START_TEST(staged_bytes_arrive_in_place)
{
    enum {
        BYTES = 40 << 20
    };
    uint64_t seed = 5;
    yoke_buffer *buffer = NULL;
    assert_ok(yoke_stretched_create(manager, BYTES, 1, &buffer));
    uint8_t *expected = calloc(BYTES, 1);
    uint8_t *got = malloc(BYTES);
    for (int round = 0; round < 8; round++) {
        size_t first = test_random(&seed) % BYTES;
        size_t count = test_random(&seed) % (BYTES - first);
        for (size_t i = first; i < first + count; i++)
            expected[i] = (uint8_t)(i % 253 + (size_t)round);
        assert_ok(yoke_buffer_write(buffer, first, count, expected + first));
        assert_ok(yoke_buffer_read(buffer, 0, BYTES, got));
        ck_assert_int_eq(memcmp(got, expected, BYTES), 0);
    }
    ck_assert_uint_gt(bytes_down(manager), BYTES);
    yoke_buffer_destroy(buffer);
    free(expected);
    free(got);
}

static void *map_all(yoke_buffer *buffer, yoke_access access)
{
    void *rows = NULL;
    assert_ok(yoke_buffer_map(buffer, 0, yoke_buffer_rows(buffer), access, &rows));
    return rows;
}

START_TEST(a_mapped_buffer_is_pinned_once_for_many)
{
    enum {
        ROWS = 1 << 18
    };
    yoke_kernel *kernel = make_add_one(manager);
    void *first_block = NULL;
    for (int life = 0; life < 4; life++) {
        yoke_buffer *buffer = NULL;
        assert_ok(yoke_stretched_create(manager, ROWS, 4, &buffer));
        uint32_t *words = map_all(buffer, YOKE_READ_WRITE);
        first_block = first_block ? first_block : words;
        ck_assert_ptr_eq(words, first_block);
        ck_assert(yk_pinned_holds(&manager->devices[0], words, 4 * ROWS));
        for (uint32_t i = 0; i < ROWS; i++)
            words[i] += 3 * i; /* the block held other rows before */
        assert_ok(yoke_buffer_unmap(buffer));
        add_one(kernel, buffer);
        ck_assert_uint_eq(((uint32_t *)map_all(buffer, YOKE_READ))[ROWS - 1], 3 * (ROWS - 1) + 1);
        assert_ok(yoke_buffer_unmap(buffer));
        assert_words(buffer, 3, 1);
        yoke_buffer_destroy(buffer);
    }
    yoke_kernel_destroy(kernel);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("memory/pinned");
    TCase *pinned = test_case(suite, "pinned");
    tcase_add_checked_fixture(pinned, set_up, tear_down);
    tcase_add_test(pinned, staged_bytes_arrive_in_place);
    tcase_add_test(pinned, a_mapped_buffer_is_pinned_once_for_many);
    return suite;
}
