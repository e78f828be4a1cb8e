/* Primitives on more than 2^32 elements, in little memory: all of the array but a few stretches is one small
 * file, mapped over and over. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/support.h"

static const size_t STRETCH = (size_t)1 << 20; /* elements */
static const size_t LENGTH = ((size_t)1 << 32) + ((size_t)1 << 21);

/* Where 32 bits give out, as a count of bytes or of elements. The stretch around each is real memory. */
static const size_t borders[] = {(size_t)1 << 29, (size_t)1 << 30, (size_t)1 << 31, (size_t)1 << 32};

static yoke_manager *manager;
static yoke_buffer *buffer;
static uint32_t *array;

static void map_at(uint32_t *first, int flags, int file)
{
    void *mapped = mmap(first, STRETCH * sizeof *first, PROT_READ | PROT_WRITE, flags | MAP_FIXED, file, 0);
    ck_assert_ptr_eq(mapped, first);
}

static uint32_t *map_zeros(void)
{
    uint32_t *zeros =
        mmap(NULL, LENGTH * sizeof *zeros, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    ck_assert_ptr_ne(zeros, MAP_FAILED);
    int file = memfd_create("stretch", 0);
    ck_assert_int_eq(ftruncate(file, (off_t)(STRETCH * sizeof *zeros)), 0);
    for (size_t first = 0; first < LENGTH; first += STRETCH)
        map_at(zeros + first, MAP_SHARED | MAP_POPULATE, file);
    close(file);
    for (size_t i = 0; i < COUNT_OF(borders); i++)
        map_at(zeros + borders[i] - STRETCH / 2, MAP_PRIVATE | MAP_ANONYMOUS, -1);
    return zeros;
}

/* The array is zero but for 1, 2, 4 and 8, each just past a border. */
static void set_up(void)
{
    array = map_zeros();
    for (size_t i = 0; i < COUNT_OF(borders); i++)
        array[borders[i] + 7] = 1U << i;
    manager = test_manager(ONE_CPU, NULL);
    assert_ok(yoke_stretched_wrap(manager, LENGTH, sizeof *array, array, &buffer));
}

static void tear_down(void)
{
    yoke_buffer_destroy(buffer);
    yoke_manager_destroy(manager);
    munmap(array, LENGTH * sizeof *array);
}

START_TEST(places_are_counted_in_64_bits)
{
    uint32_t value = 0;
    size_t place = 0;
    assert_ok(yoke_locate(buffer, YOKE_U32, YOKE_MAX, &value, &place));
    ck_assert_uint_eq(value, 8);
    ck_assert_uint_eq(place, borders[3] + 7);
}

START_TEST(a_scan_and_a_mask_reach_past_the_borders)
{
    uint32_t *sums = map_zeros();
    yoke_buffer *to = NULL;
    assert_ok(yoke_stretched_wrap(manager, LENGTH, sizeof *sums, sums, &to));
    assert_ok(yoke_inclusive_scan(to, buffer, YOKE_U32, YOKE_SUM));
    assert_ok(yoke_resample_masked(to, buffer, buffer));
    for (size_t i = 0; i < COUNT_OF(borders); i++) {
        ck_assert_uint_eq(sums[borders[i] + 6], (1U << i) - 1);
        ck_assert_uint_eq(sums[borders[i] + 7], 1U << i);
        ck_assert_uint_eq(sums[borders[i] + 8], (2U << i) - 1);
    }
    yoke_buffer_destroy(to);
    munmap(sums, LENGTH * sizeof *sums);
}

static yoke_buffer *wrap(size_t rows, size_t row_size, void *rows_at)
{
    yoke_buffer *wrapped = NULL;
    assert_ok(yoke_stretched_wrap(manager, rows, row_size, rows_at, &wrapped));
    return wrapped;
}

START_TEST(rows_past_the_borders_are_grouped)
{
    uint32_t keys[9], sums[9];
    yoke_buffer *to_keys = wrap(9, sizeof *keys, keys), *to_sums = wrap(9, sizeof *sums, sums);
    size_t count = 0;
    assert_ok(yoke_reduce_by_key(to_keys, to_sums, buffer, buffer, YOKE_U32, YOKE_SUM, &count));
    ck_assert_uint_eq(count, 9);
    const uint32_t expected[] = {0, 1, 0, 2, 0, 4, 0, 8, 0};
    ck_assert_mem_eq(keys, expected, sizeof keys);
    ck_assert_mem_eq(sums, expected, sizeof sums);
    yoke_buffer_destroy(to_keys);
    yoke_buffer_destroy(to_sums);
}

START_TEST(the_top_key_is_placed_in_64_bits)
{
    uint32_t key = 0;
    uint64_t place = 0;
    size_t count = 0;
    array[borders[3] + 7] = UINT32_MAX;
    yoke_buffer *values = wrap(1, sizeof key, &key), *places = wrap(1, sizeof place, &place);
    yoke_buffer *narrow = wrap(1, sizeof key, &place);
    assert_fails(yoke_top_k(values, narrow, buffer, YOKE_U32, YOKE_DESCENDING, NULL, &count),
                 YOKE_ERROR_ARGUMENT, "places has integers of 4 bytes, but needs 8");
    assert_ok(yoke_top_k(values, places, buffer, YOKE_U32, YOKE_DESCENDING, NULL, &count));
    ck_assert_uint_eq(key, UINT32_MAX);
    ck_assert_uint_eq(place, borders[3] + 7);
    yoke_buffer_destroy(values);
    yoke_buffer_destroy(places);
    yoke_buffer_destroy(narrow);
}

/* A period of 3 bytes shows an offset that is wrong by any power of two. */
START_TEST(writes_land_in_their_places)
{
    assert_ok(yoke_fill(buffer, "abc", 3));
    const char *bytes = (const char *)array;
    for (size_t i = 0; i < COUNT_OF(borders); i++)
        for (size_t at = borders[i] * sizeof *array - 500; at < borders[i] * sizeof *array + 500; at++)
            ck_assert_int_eq(bytes[at], "abc"[at % 3]);
    assert_ok(yoke_sequence(buffer, YOKE_F32, &(float){0}, &(float){1}));
    for (size_t i = 0; i < COUNT_OF(borders); i++)
        for (size_t at = borders[i] - 500; at < borders[i] + 500; at++)
            ck_assert(((const float *)array)[at] == (float)at);
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("huge");
    if (test_is_native()) /* a device that copies rows would not see them as one file */
        return suite;
    TCase *tests = test_case_on(suite, "huge", ONE_CPU);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, places_are_counted_in_64_bits);
    add_slow_test(tests, a_scan_and_a_mask_reach_past_the_borders);
    add_slow_test(tests, writes_land_in_their_places);
    TCase *mining = test_case_on(suite, "mining", ONE_CPU);
    tcase_add_checked_fixture(mining, set_up, tear_down);
    if (test_is_thorough())
        tcase_add_test(mining, rows_past_the_borders_are_grouped);
    add_slow_test(mining, the_top_key_is_placed_in_64_bits);
    return suite;
}
