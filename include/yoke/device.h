/* One device, directly, for codes that place work themselves. A device does launches, copies and sets in the
 * order of their calls. Only yoke_launch returns before its work is done; a destroy call waits for it. Any
 * thread may use any object, and objects keep their manager alive. Launches and yoke_device_synchronize on
 * different devices run at once; a manager's copies take turns.
 *
 * Bytes beyond a memory's end, and memory that is mapped, give YOKE_ERROR_ARGUMENT. A driver's failure gives
 * YOKE_ERROR_DEVICE, and no other device takes over. */
#ifndef YOKE_DEVICE_H
#define YOKE_DEVICE_H

#include <yoke/run.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct yoke_memory yoke_memory;
typedef struct yoke_pinned yoke_pinned;
typedef struct yoke_program yoke_program;
typedef struct yoke_variants yoke_variants;
typedef struct yoke_function yoke_function;

/* OpenCL has no query for free memory, so the figures count what this manager holds, against the device's
 * MEMORY_BUDGET. They do not see other programs, other managers or the driver's own needs. */
typedef struct yoke_device_info {
    char description[256]; /* one line: name, platform, compute units, memory and fp64 */
    bool fp64;
    size_t compute_units;
    size_t local_memory;
    size_t memory_budget;
    size_t largest_allocation;
    size_t memory_in_use;    /* by yoke_memory objects and buffers' rows */
    size_t memory_available; /* the rest of the budget, and what moving idle buffers to the host would free */
} yoke_device_info;

/* For choosing a device, or the size of a batch. */
yoke_status yoke_device_get_info(yoke_device *device, yoke_device_info *out);

/* Waits for the device's launches, and tells if one has failed. */
yoke_status yoke_device_synchronize(yoke_device *device);

/* Memory */

/* Zeroed bytes on one device. YOKE_ERROR_MEMORY if they exceed its largest allocation, or what its budget has
 * left once idle buffers have gone to the host. */
yoke_status yoke_memory_create(yoke_device *device, size_t bytes, yoke_memory **out);

/* The same for `height` rows of `width` bytes. Row y starts at byte y * yoke_memory_pitch, which is aligned
 * for any type. */
yoke_status yoke_memory_create_2d(yoke_device *device, size_t width, size_t height, yoke_memory **out);

void yoke_memory_destroy(yoke_memory *memory);

/* In bytes; 0 for NULL. */
size_t yoke_memory_size(const yoke_memory *memory);

/* The bytes from one row to the next. Memory from yoke_memory_create is one row. */
size_t yoke_memory_pitch(const yoke_memory *memory);

/* Copy bytes from and to the caller's memory, after the launches before them. */
yoke_status yoke_memory_write(yoke_memory *memory, size_t offset, size_t bytes, const void *from);
yoke_status yoke_memory_read(yoke_memory *memory, size_t offset, size_t bytes, void *to);

/* Copies between any devices of one manager, or within one memory as memmove does. */
yoke_status yoke_memory_copy(yoke_memory *to, size_t to_offset, yoke_memory *from, size_t from_offset,
                             size_t bytes);

/* Set `count` elements from byte `offset` on, which is a multiple of the element's size. */
yoke_status yoke_memory_set8(yoke_memory *memory, size_t offset, size_t count, uint8_t value);
yoke_status yoke_memory_set16(yoke_memory *memory, size_t offset, size_t count, uint16_t value);
yoke_status yoke_memory_set32(yoke_memory *memory, size_t offset, size_t count, uint32_t value);

/* `x` and `width` count bytes, `y` and `height` rows. */
typedef struct yoke_rectangle {
    size_t x, y, width, height;
} yoke_rectangle;

/* The same for a rectangle. The host's rows are `host_pitch` bytes apart, at least the rectangle's width. */
yoke_status yoke_memory_write_2d(yoke_memory *memory, yoke_rectangle area, const void *from,
                                 size_t host_pitch);
yoke_status yoke_memory_read_2d(yoke_memory *memory, yoke_rectangle area, void *to, size_t host_pitch);

/* Copies `area` of `from` to (x, y) of `to`, wherever yoke_memory_copy can. */
yoke_status yoke_memory_copy_2d(yoke_memory *to, size_t x, size_t y, yoke_memory *from, yoke_rectangle area);

/* Sets each element of `area` to the `value_size` bytes at `value`: 1, 2 or 4, dividing x and width. */
yoke_status yoke_memory_set_2d(yoke_memory *memory, yoke_rectangle area, const void *value,
                               size_t value_size);

/* Lends all of it as host memory, with no copy on a device that shares the host's. Until yoke_memory_unmap it
 * takes part in no other call, except yoke_memory_destroy. */
yoke_status yoke_memory_map(yoke_memory *memory, void **out);
yoke_status yoke_memory_unmap(yoke_memory *memory);

/* Host memory of unspecified contents, which `device` copies from and to at the speed of its link. */
yoke_status yoke_pinned_create(yoke_device *device, size_t bytes, yoke_pinned **out);
void yoke_pinned_destroy(yoke_pinned *pinned);

/* Lends its first byte. */
void *yoke_pinned_data(const yoke_pinned *pinned);

/* Programs */

/* Builds every kernel of a source, with the includes and the binary cache of yoke_kernel_create. The config's
 * options and DEFINES, which are for one kernel each, do not apply. YOKE_ERROR_BUILD has the build log, and
 * YOKE_ERROR_FILE names a file that cannot be read. */
yoke_status yoke_program_create(yoke_device *device, const char *source, const char *build_options,
                                yoke_program **out);
yoke_status yoke_program_create_from_file(yoke_device *device, const char *path, const char *build_options,
                                          yoke_program **out);
void yoke_program_destroy(yoke_program *program);

/* The compiler's warnings; "" if there are none. */
const char *yoke_program_log(const yoke_program *program);

/* List its kernels. The name is NULL if `index` is out of range. */
size_t yoke_program_kernel_count(const yoke_program *program);
const char *yoke_program_kernel_name(const yoke_program *program, size_t index);

/* Lends the kernel `name`. If there is none, the error lists those that there are. */
yoke_status yoke_program_function(yoke_program *program, const char *name, yoke_function **out);

/* A macro, such as {"STATES", 61} or {"YOKE_PRECISION", 32}. */
typedef struct yoke_define {
    const char *name;
    long long value;
} yoke_define;

/* One source for programs that differ in macros. It builds nothing yet, and reads its includes now unless a
 * macro or an #if chooses them. */
yoke_status yoke_variants_create(yoke_device *device, const char *source, const char *build_options,
                                 yoke_variants **out);
void yoke_variants_destroy(yoke_variants *variants);

/* Lends the program for these macros, in any order; the first call builds it, and fails as
 * yoke_program_create does. A name that is no identifier, or is given twice, gives YOKE_ERROR_ARGUMENT. */
yoke_status yoke_variants_get(yoke_variants *variants, const yoke_define *defines, size_t count,
                              yoke_program **out);

/* Kernels of a program */

typedef struct yoke_function_report {
    size_t parameter_count;
    size_t max_group_items;   /* as the driver reports it */
    size_t group_multiple;    /* that it prefers */
    size_t required_group[3]; /* reqd_work_group_size, or zeros */
    size_t local_memory;      /* bytes for each work-group, without the arguments' */
    size_t private_memory;    /* bytes for each work-item */
} yoke_function_report;

/* Its strings are lent, and "" where the driver does not say. */
typedef struct yoke_parameter {
    const char *name;
    const char *type;  /* such as "float*" */
    const char *space; /* "global", "constant", "local", "private" for a value, or "opaque" for an image */
    bool is_const;
    size_t size; /* of a value; else 0 */
} yoke_parameter;

/* What the driver says of the built kernel, and of its parameter number `index`. */
yoke_status yoke_function_get_report(const yoke_function *function, yoke_function_report *out);
yoke_status yoke_function_get_parameter(const yoke_function *function, size_t index, yoke_parameter *out);

/* A good block for a 1-D launch of `items`, which it need not divide: the kernel's required size, else the
 * config's LOCAL_SIZE, else one that fills the device. 0 for NULL. */
size_t yoke_function_good_block(const yoke_function *function, size_t items);

/* An argument of yoke_launch, beside yoke_value and yoke_local. */
yoke_arg yoke_memory_arg(yoke_memory *memory);

/* Starts grid[d] work-groups of block[d] items in each of 1 to 3 dimensions. An empty grid does nothing.
 * Arguments that do not fit the kernel, and a block or local memory over the limit, give YOKE_ERROR_ARGUMENT.
 */
yoke_status yoke_launch(yoke_function *function, unsigned dimensions, const size_t *grid, const size_t *block,
                        const yoke_arg *args, size_t arg_count);

#ifdef __cplusplus
}
#endif

#endif
