/* The calls of <yoke/device.h>, on a GPU if there is one. */
#include <stdlib.h>

#include <yoke/opencl.h>

#include "large/pattern.h"

enum {
    ITEM_BYTES = 16,
    WIDTH = 1001, /* of rectangular memory */
    PART_ROWS = 100
};

static yoke_device *device;
static yoke_program *program;
static yoke_memory *memory;

static void start(size_t width, size_t height)
{
    device = NULL;
    for (size_t i = yoke_manager_device_count(manager); i-- > 0;) {
        cl_device_type type = 0;
        yoke_device *candidate = yoke_manager_device(manager, i);
        clGetDeviceInfo(yoke_device_id(candidate), CL_DEVICE_TYPE, sizeof type, &type, NULL);
        if (!device || type == CL_DEVICE_TYPE_GPU)
            device = candidate;
    }
    assert_ok(yoke_program_create(device, pattern_source, NULL, &program));
    if (height == 1)
        assert_ok(yoke_memory_create(device, width, &memory));
    else
        assert_ok(yoke_memory_create_2d(device, width, height, &memory));
}

static void finish(void)
{
    yoke_memory_destroy(memory);
    yoke_program_destroy(program);
}

/* Without `flag` it adds. */
static void launch(yoke_memory *bytes, uint64_t begin, uint64_t end, pattern it, yoke_memory *flag)
{
    yoke_function *function = NULL;
    assert_ok(yoke_program_function(program, flag ? "compare" : "add", &function));
    uint64_t row_size = ITEM_BYTES;
    size_t items = yoke_divide_up(yoke_memory_size(bytes), row_size);
    size_t block = yoke_function_good_block(function, items);
    size_t grid = yoke_divide_up(items, block);
    yoke_arg args[] = {yoke_memory_arg(bytes),       yoke_value(&row_size, sizeof row_size),
                       yoke_value(&it, sizeof it),   yoke_value(&begin, sizeof begin),
                       yoke_value(&end, sizeof end), yoke_memory_arg(flag)};
    assert_ok(yoke_launch(function, 1, &grid, &block, args, flag ? 6 : 5));
}

static bool holds(yoke_memory *bytes, size_t begin, size_t end, pattern expected)
{
    yoke_memory *flag = NULL;
    uint32_t differs = 1;
    assert_ok(yoke_memory_create(device, sizeof differs, &flag));
    launch(bytes, begin, end, expected, flag);
    assert_ok(yoke_memory_read(flag, 0, sizeof differs, &differs));
    yoke_memory_destroy(flag);
    return !differs;
}

START_TEST(sets_change_just_their_bytes)
{
    size_t size = tested.bytes + 1;
    size_t far = tested.bytes / 16 * 15;
    start(size, 1);
    launch(memory, 0, size, noise(1), NULL);
    assert_ok(yoke_memory_set8(memory, size - 12, 9, 0x77));
    assert_ok(yoke_memory_set32(memory, far + 4, (size - 20 - far) / 4, 0x01020304));
    size_t end = far + 4 + (size - 20 - far) / 4 * 4;
    ck_assert(holds(memory, 0, far + 4, noise(1)));
    ck_assert(holds(memory, far + 4, end, progression(4, 0x01020304, 0)));
    ck_assert(holds(memory, end, size - 12, noise(1)));
    ck_assert(holds(memory, size - 12, size - 3, progression(1, 0x77, 0)));
    assert_ok(yoke_memory_set8(memory, 1, size - 4, 0x55));
    assert_ok(yoke_memory_set16(memory, 2, far / 2, 0x0506));
    ck_assert(holds(memory, 0, 1, noise(1)));
    ck_assert(holds(memory, 2, far + 2, progression(2, 0x0506, 0)));
    ck_assert(holds(memory, far + 2, size - 3, progression(1, 0x55, 0)));
    ck_assert(holds(memory, size - 3, size, noise(1)));
    ck_assert(!holds(memory, size - 4, size, noise(1)) || !holds(memory, size - 5, size, noise(1)));
    finish();
}
END_TEST

START_TEST(bytes_are_copied_read_and_written)
{
    size_t size = tested.bytes + 1;
    size_t part = size / 16;
    size_t far = size - part - 5;
    start(size, 1);
    yoke_memory *from = NULL;
    assert_ok(yoke_memory_create(device, size, &from));
    launch(from, 0, size, noise(1), NULL);
    assert_ok(yoke_memory_copy(memory, 3, from, 0, size - 3));
    yoke_memory_destroy(from);
    ck_assert(holds(memory, 3, size, moved(noise(1), 0, 3)));

    yoke_pinned *pinned = NULL;
    assert_ok(yoke_pinned_create(device, part, &pinned));
    assert_ok(yoke_memory_read(memory, far, part, yoke_pinned_data(pinned)));
    ck_assert(array_matches(yoke_pinned_data(pinned), far - 3, part, noise(1)));
    yoke_pinned_destroy(pinned);
    unsigned char *array = make_array(far, part, noise(5));
    assert_ok(yoke_memory_write(memory, far, part, array));
    free(array);
    assert_ok(yoke_memory_copy(memory, far + 5, memory, far, part));
    ck_assert(holds(memory, far + 5, size, moved(noise(5), far, far + 5)));
    finish();
}
END_TEST

START_TEST(memory_is_mapped)
{
    size_t size = tested.bytes + 1;
    start(size, 1);
    launch(memory, 0, size, noise(1), NULL);
    unsigned char *mapped = NULL;
    assert_ok(yoke_memory_map(memory, (void **)&mapped));
    ck_assert(array_matches(mapped, 0, size, noise(1)));
    mapped[size - 2] = mapped[size - 1] = 8;
    assert_ok(yoke_memory_unmap(memory));
    ck_assert(holds(memory, size - 2, size, progression(1, 8, 0)));
    finish();
}
END_TEST

static void assert_area(yoke_rectangle area, size_t origin, pattern expected)
{
    unsigned char got[PART_ROWS * WIDTH];
    assert_ok(yoke_memory_read_2d(memory, area, got, area.width));
    ck_assert(array_matches(got, origin, area.width * area.height, expected));
}

START_TEST(rectangles_reach_the_last_rows)
{
    size_t height = tested.bytes / 1024;
    size_t far = height - PART_ROWS;
    start(WIDTH, height);
    size_t pitch = yoke_memory_pitch(memory);
    assert_ok(yoke_memory_set_2d(memory, (yoke_rectangle){1, 0, WIDTH - 2, height}, "\6", 1));
    assert_area((yoke_rectangle){1, far, WIDTH - 2, PART_ROWS}, 0, progression(1, 6, 0));
    assert_area((yoke_rectangle){WIDTH - 1, far, 1, PART_ROWS}, 0, noise(0));
    ck_assert(holds(memory, far * pitch + 1, far * pitch + WIDTH - 1, progression(1, 6, 0)));

    yoke_rectangle written = {3, far, 501, PART_ROWS};
    unsigned char *array = make_array(0, written.width * written.height, noise(1));
    assert_ok(yoke_memory_write_2d(memory, written, array, written.width));
    free(array);
    ck_assert(holds(memory, far * pitch + 3, far * pitch + 504, moved(noise(1), 0, far * pitch + 3)));
    assert_ok(yoke_memory_copy_2d(memory, 400, far - PART_ROWS, memory, written));
    assert_area((yoke_rectangle){400, far - PART_ROWS, written.width, PART_ROWS}, 0, noise(1));
    finish();
}
END_TEST

void add_direct_tests(Suite *suite)
{
    add_both_sizes(suite, "set", sets_change_just_their_bytes);
    add_both_sizes(suite, "bytes", bytes_are_copied_read_and_written);
    add_both_sizes(suite, "lend", memory_is_mapped);
    add_both_sizes(suite, "rectangle", rectangles_reach_the_last_rows);
}
