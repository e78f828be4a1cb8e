#include "program/compile.h"

#include <stdlib.h>
#include <string.h>

#include "base/cl_error.h"

static char *build_log(const yoke_device *device, cl_program program)
{
    size_t size = 0;
    if (clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &size) != CL_SUCCESS)
        size = 0;
    char *log = calloc(size + 1, 1);
    if (!log)
        return NULL;
    if (size &&
        clGetProgramBuildInfo(program, device->id, CL_PROGRAM_BUILD_LOG, size, log, NULL) != CL_SUCCESS)
        log[0] = '\0';
    for (size = strlen(log); size && strchr(" \r\n", log[size - 1]); size--)
        log[size - 1] = '\0';
    return log;
}

/* Warnings must not push the first error out of the message. */
static const char *telling_part(const char *log)
{
    const char *error = strstr(log, "error:");
    if (!error || error - log < YK_ERROR_SIZE / 2)
        return log;
    while (error > log && error[-1] != '\n')
        error--;
    return error;
}

static yoke_status check_build(cl_int code, const yoke_device *device, const char *options, const char *log)
{
    if (code == CL_INVALID_BUILD_OPTIONS)
        return yk_fail(YOKE_ERROR_BUILD, "%s: " YK_BAD_OPTIONS " \"%s\"\n%s", device->name, options, log);
    if (code == CL_BUILD_PROGRAM_FAILURE || code == CL_INVALID_BINARY)
        return yk_fail(YOKE_ERROR_BUILD, "%s: the build failed:\n%s", device->name, telling_part(log));
    return yk_cl_check(code, device->name, "clBuildProgram");
}

/* Clang prints "1 warning generated." to stderr unless carets are off; the log keeps its text. PoCL refuses
 * the option as a word of its own, but passes on a macro up to the next space. */
static const char *quiet_option(const yk_traits *traits)
{
    if (traits->pocl)
        return " -DYK_QUIET\t-fno-caret-diagnostics";
    return traits->serial ? " -fno-caret-diagnostics" : "";
}

/* Intel's GPU driver lists the kernels that are built for the context's first device, so none for another. */
static bool hides_kernels(cl_program program)
{
    size_t kernels = 0;
    cl_uint devices = 0;
    cl_int code = clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, sizeof kernels, &kernels, NULL);
    if (code == CL_SUCCESS && kernels == 0)
        code = clGetProgramInfo(program, CL_PROGRAM_NUM_DEVICES, sizeof devices, &devices, NULL);
    return code == CL_SUCCESS && devices > 1;
}

static cl_int build(const yoke_device *device, cl_program program, const char *options)
{
    char *quiet = NULL;
    if (asprintf(&quiet, "%s%s", options, quiet_option(&device->traits)) < 0)
        return CL_OUT_OF_HOST_MEMORY;
    cl_int code = clBuildProgram(program, 1, &device->id, quiet, NULL, NULL);
    if (code == CL_SUCCESS && hides_kernels(program))
        code = clBuildProgram(program, 0, NULL, quiet, NULL, NULL);
    free(quiet);
    return code;
}

yoke_status yk_compile(const yoke_device *device, const char *text, const char *options, cl_program *out,
                       char **log)
{
    cl_int code = CL_SUCCESS;
    *out = NULL;
    *log = NULL;
    cl_program program = clCreateProgramWithSource(device->context, 1, &text, NULL, &code);
    if (code != CL_SUCCESS)
        return yk_cl_check(code, device->name, "clCreateProgramWithSource");
    code = build(device, program, options);
    *log = build_log(device, program);
    yoke_status status = *log ? check_build(code, device, options, *log) : yk_fail_memory();
    if (status == YOKE_OK)
        *out = program;
    else
        clReleaseProgram(program);
    return status;
}

cl_program yk_program_from_binary(const yoke_device *device, const unsigned char *binary, size_t size,
                                  const char *options)
{
    cl_int code = CL_SUCCESS;
    cl_program program =
        clCreateProgramWithBinary(device->context, 1, &device->id, &size, &binary, NULL, &code);
    if (code != CL_SUCCESS)
        return NULL;
    if (clBuildProgram(program, 1, &device->id, options, NULL, NULL) == CL_SUCCESS)
        return program;
    clReleaseProgram(program);
    return NULL;
}

/* A program lists a binary for each device of its context, empty where it is not built. PoCL 3 leaves those
 * out. Gives `count` if the device has none. */
static size_t find_binary(const yoke_device *device, const cl_device_id *ids, const size_t *sizes,
                          size_t count)
{
    size_t built = 0;
    for (size_t i = 0; i < count; i++)
        built += sizes[i] != 0;
    size_t i = 0;
    while (i < count && !(sizes[i] && (built == 1 || ids[i] == device->id)))
        i++;
    return i;
}

/* All go into one block, the wanted one first, since PoCL 5 clears the pointers to the empty ones. */
static unsigned char *read_binary(cl_program program, const size_t *sizes, size_t count, size_t wanted)
{
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += sizes[i];
    unsigned char *block = malloc(total + 1);
    unsigned char **places = calloc(count, sizeof *places);
    for (size_t n = 0, offset = 0; block && places && n < count; n++) {
        size_t i = (wanted + n) % count;
        places[i] = block + offset;
        offset += sizes[i];
    }
    bool good =
        block && places &&
        clGetProgramInfo(program, CL_PROGRAM_BINARIES, count * sizeof *places, places, NULL) == CL_SUCCESS;
    free(places);
    if (good)
        return block;
    free(block);
    return NULL;
}

static unsigned char *pick_binary(const yoke_device *device, cl_program program, size_t count, size_t *size)
{
    cl_device_id *ids = calloc(count, sizeof(cl_device_id));
    size_t *sizes = calloc(count, sizeof *sizes);
    bool listed =
        ids && sizes &&
        clGetProgramInfo(program, CL_PROGRAM_DEVICES, count * sizeof(cl_device_id), ids, NULL) ==
            CL_SUCCESS &&
        clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, count * sizeof *sizes, sizes, NULL) == CL_SUCCESS;
    size_t wanted = listed ? find_binary(device, ids, sizes, count) : count;
    unsigned char *picked = wanted < count ? read_binary(program, sizes, count, wanted) : NULL;
    if (picked)
        *size = sizes[wanted];
    free(ids);
    free(sizes);
    return picked;
}

unsigned char *yk_program_binary(const yoke_device *device, cl_program program, size_t *size)
{
    cl_uint count = 0;
    if (clGetProgramInfo(program, CL_PROGRAM_NUM_DEVICES, sizeof count, &count, NULL) != CL_SUCCESS || !count)
        return NULL;
    return pick_binary(device, program, count, size);
}
