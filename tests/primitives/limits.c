/* Every primitive under low limits on work-groups. The functions below stand before the loader's, and lower
 * what the driver reports. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include <yoke/opencl.h>

#include "primitives/cases.h"

#define REAL(name) ((__typeof__(name) *)dlsym(RTLD_NEXT, #name))

typedef struct limits {
    setup setup;
    size_t device;       /* the limit of every device, or 0 */
    size_t kernel;       /* that of built kernels, or 0 */
    const char *name;    /* only of kernels with this in their name, or NULL */
    bool on_last_device; /* only there */
    bool alone;          /* the last device does all the work from the start */
} limits;

static const limits cases[] = {
    {ON_GROUPS, .device = 24},
    {ON_CHAINS, .device = 1},
    {ON_CHAINS, .kernel = 224},
    {ON_GROUPS, .kernel = 1},
    {ON_GROUPS, .kernel = 255, .name = "radix_count"},
    {ON_CLONED, .kernel = 1, .on_last_device = true},
    {ON_LITTLE_MEMORY, .kernel = 1, .name = "shifted"}, /* the build for a part of a buffer */
    {ON_LITTLE_MEMORY, .kernel = 100, .name = "shifted", .alone = true},
};

static limits current;
static cl_device_id last_device;

static void lower(void *answer, size_t limit)
{
    if (limit && *(size_t *)answer > limit)
        *(size_t *)answer = limit;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info param_name, size_t param_value_size,
                       void *param_value, size_t *param_value_size_ret)
{
    cl_int code =
        REAL(clGetDeviceInfo)(device, param_name, param_value_size, param_value, param_value_size_ret);
    if (code == CL_SUCCESS && param_value && param_name == CL_DEVICE_MAX_WORK_GROUP_SIZE)
        lower(param_value, current.device);
    return code;
}

static bool is_limited(cl_kernel kernel, cl_device_id device)
{
    char name[256] = "";
    clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    if (current.name && !strstr(name, current.name))
        return false;
    return !current.on_last_device || device == last_device;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info param_name,
                                size_t param_value_size, void *param_value, size_t *param_value_size_ret)
{
    cl_int code = REAL(clGetKernelWorkGroupInfo)(kernel, device, param_name, param_value_size, param_value,
                                                 param_value_size_ret);
    if (code == CL_SUCCESS && param_value && param_name == CL_KERNEL_WORK_GROUP_SIZE) {
        lower(param_value, current.device);
        if (is_limited(kernel, device))
            lower(param_value, current.kernel);
    }
    return code;
}

static uint32_t *progression(size_t rows, uint32_t start, uint32_t stride)
{
    uint32_t *numbers = allocate(rows * sizeof *numbers);
    for (uint32_t i = 0; i < rows; i++)
        numbers[i] = start + i * stride;
    return numbers;
}

static void check_inspection(yoke_buffer *counting, uint32_t rows)
{
    uint32_t value = 0;
    size_t place = 0;
    assert_ok(yoke_reduce(counting, YOKE_U32, YOKE_SUM, &value));
    ck_assert_uint_eq(value, (uint32_t)((uint64_t)rows * (rows - 1) / 2));
    assert_ok(yoke_find_invalid(counting, YOKE_U32, rows - 3, &place));
    ck_assert_uint_eq(place, rows - 2);
}

static void check_all_primitives(uint32_t rows)
{
    uint32_t *up = progression(rows, 0, 1), *down = progression(rows, rows - 1, UINT32_MAX);
    yoke_buffer *keys = buffer_of(rows, sizeof *up, NULL), *values = buffer_of(rows, sizeof *up, down);
    assert_ok(yoke_sequence(keys, YOKE_U32, &(uint32_t){0}, &(uint32_t){1}));
    assert_holds(keys, up);
    check_inspection(keys, rows);
    assert_ok(yoke_shuffle(keys, 5));
    assert_ok(yoke_shuffle(values, 5));
    ck_assert_mem_ne(contents_of(keys), up, rows * sizeof *up);
    assert_ok(yoke_sort_pairs(keys, YOKE_U32, YOKE_ASCENDING, values));
    assert_holds(keys, up);
    assert_holds(values, down);
    assert_ok(yoke_resample(keys, values, YOKE_U32));
    assert_holds(keys, down);
    assert_ok(yoke_fill(values, &(uint32_t){3}, sizeof(uint32_t)));
    assert_ok(yoke_exclusive_scan(values, values, YOKE_U32, YOKE_SUM));
    assert_holds(values, progression(rows, 0, 3));
    assert_ok(yoke_resample_masked(values, keys, buffer_of(rows, sizeof *up, up)));
    down[0] = 0;
    assert_holds(values, down);
    drop_all();
}

static void use_last_device(void)
{
    assert_ok(yoke_manager_set_split(the.manager, (double[]){0, 1}, 2));
}

START_TEST(any_limit_suffices)
{
    current = cases[_i];
    start(current.setup);
    size_t last = yoke_manager_device_count(the.manager) - 1;
    last_device = yoke_device_id(yoke_manager_device(the.manager, last));
    if (current.alone)
        use_last_device();
    bool simulated = current.setup == ON_GROUPS || current.setup == ON_CHAINS;
    check_all_primitives(simulated ? 2100 : 40001);
    check_all_primitives(100);
    if (current.on_last_device) {
        use_last_device();
        check_all_primitives(100);
    }
    assert_ok(yoke_wait(the.manager));
    stop();
}

START_TEST(any_limit_suffices_to_pick_group_and_count)
{
    static const limits few[] = {{ON_GROUPS, .device = 24}, {ON_GROUPS, .kernel = 1}};
    current = few[_i];
    start(current.setup);
    check_compaction(1100, 4, 1, 50);
    check_mask_scan(1100, 1, 4);
    check_reduce_by_key((grouping){2100, 4, 1, 40, YOKE_F32, YOKE_SUM, false});
    check_bincount(1100, 4, 256, 0);
    check_top_k((ranking){100, 0, 10, 0, 0, 4, YOKE_U32, YOKE_DESCENDING});
    check_top_k((ranking){3, 200, 2, 9, 0, 4, YOKE_F32, YOKE_DESCENDING});
    stop();
}

Suite *test_suite(void)
{
    Suite *suite = suite_create("limits");
    if (test_is_native())
        return suite;
    for (int i = 0; i < test_count(5, COUNT_OF(cases)); i++)
        tcase_add_loop_test(case_on(suite, "limits", cases[i].setup), any_limit_suffices, i, i + 1);
    tcase_add_loop_test(test_case(suite, "mining"), any_limit_suffices_to_pick_group_and_count, 0, 2);
    return suite;
}
