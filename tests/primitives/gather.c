/* What a gather moves. mining.c has its results on every kind of machine. */
#include <string.h>

#include "platform/manager.h"
#include "primitives/cases.h"

enum {
    ROWS = 60000,
    REACH = 300
};

static const struct {
    size_t row_size;
    yoke_type index_type;
} shapes[] = {{16, YOKE_U32}, {21, YOKE_I64}};

/* Each index lies within REACH rows of its own place, scaled to `from`. Returns the bytes that it uploads. */
static uint64_t gather_nearby(size_t picks, size_t row_size, yoke_type index_type)
{
    char *rows = random_bytes(ROWS * row_size), *expected = allocate(picks * row_size);
    void *numbers = allocate(picks * size_of(index_type));
    for (size_t i = 0; i < picks; i++) {
        size_t index = i * (ROWS - REACH) / picks + test_random(&the.seed) % REACH;
        put(index_type, numbers, i, (long double)index);
        memcpy(expected + i * row_size, rows + index * row_size, row_size);
    }
    yoke_buffer *from = buffer_of(ROWS, row_size, rows), *to = buffer_of(picks, row_size, NULL);
    yoke_buffer *indices = buffer_of(picks, size_of(index_type), numbers);
    uint64_t before = bytes_uploaded();
    assert_ok(yoke_gather(to, from, indices, index_type));
    uint64_t uploaded = bytes_uploaded() - before;
    assert_holds(to, expected);
    return uploaded;
}

START_TEST(local_indices_bring_only_the_rows_between_them)
{
    start(ON_THREE_SEPARATE);
    size_t row_size = shapes[_i].row_size;
    size_t index_bytes = ROWS * size_of(shapes[_i].index_type); /* their check may move them */
    ck_assert_uint_le(gather_nearby(ROWS, row_size, shapes[_i].index_type),
                      ROWS * row_size / 20 + index_bytes);
    stop();
}

/* The host's gather would upload none of the rows. */
START_TEST(local_indices_stream_a_source_that_fits_no_device)
{
    start(ON_THREE_SMALL);
    size_t bytes = ROWS * shapes[_i].row_size;
    uint64_t uploaded = gather_nearby(ROWS, shapes[_i].row_size, shapes[_i].index_type);
    ck_assert_uint_gt(uploaded, bytes / 2);
    ck_assert_uint_lt(uploaded, 3 * bytes);
    stop();
}

START_TEST(a_few_rows_are_read_where_they_lie)
{
    start(ON_THREE_SEPARATE);
    ck_assert_uint_le(gather_nearby(3, 64, YOKE_U32), 64);
    stop();
}

/* The manager is told of less memory than the source and the result take together. */
START_TEST(far_indices_need_no_copy_of_the_source_on_the_host)
{
    start(ON_THREE_SMALL);
    the.manager->host_memory = ROWS * shapes[_i].row_size + 1;
    check_gather(ROWS, ROWS / 7, shapes[_i].row_size, shapes[_i].index_type);
    stop();
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("gather");
    TCase *moves = case_on(suite, "moves", ON_THREE_SEPARATE);
    tcase_add_loop_test(moves, local_indices_bring_only_the_rows_between_them, 0,
                        test_count(1, COUNT_OF(shapes)));
    tcase_add_loop_test(moves, local_indices_stream_a_source_that_fits_no_device, 0,
                        test_count(0, COUNT_OF(shapes)));
    tcase_add_test(moves, a_few_rows_are_read_where_they_lie);
    tcase_add_loop_test(moves, far_indices_need_no_copy_of_the_source_on_the_host, 0,
                        test_count(1, COUNT_OF(shapes)));
    return suite;
}
