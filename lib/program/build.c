#include "program/build.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <CL/cl_ext.h>

#include "base/clock.h"
#include "config/text.h"
#include "platform/manager.h"
#include "program/compile.h"
#include "program/entry.h"
#include "program/type_sizes.h"

/* Change it with the layout of an entry. */
#define ENTRY_FORMAT "yoke binary 3"

#define FP64_POISON "yoke_device_lacks_fp64"

/* What the driver is given. */
typedef struct input {
    char *text, *options;
} input;

/* Times ten; what the driver does not say counts as 1.0. */
static cl_uint compute_capability(const yoke_device *device)
{
    cl_uint major = 1;
    cl_uint minor = 0;
    if (clGetDeviceInfo(device->id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, sizeof major, &major, NULL) !=
            CL_SUCCESS ||
        clGetDeviceInfo(device->id, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV, sizeof minor, &minor, NULL) !=
            CL_SUCCESS)
        return 10;
    return 10 * major + minor;
}

static void add_device_macros(const yoke_device *device, yk_text *text)
{
    static const char *const widths[] = {"", "2", "3", "4", "8", "16"};
    if (device->traits.nvidia)
        yk_text_format(text, "#define YOKE_NVIDIA %u\n", compute_capability(device));
    if (device->traits.cpu)
        yk_text_add(text, "#define YOKE_CPU 1\n");
    if (device->traits.fp64)
        yk_text_add(text, "#define YOKE_FP64 1\n");
    /* Some compilers would make a float of it, with no more than a warning. */
    for (size_t i = 0; !device->traits.fp64 && i < sizeof widths / sizeof *widths; i++)
        yk_text_format(text, "#undef double%s\n#define double%s " FP64_POISON "\n", widths[i], widths[i]);
}

static char *whole_text(const yoke_device *device, const yk_recipe *recipe, bool driver_includes)
{
    yk_text text = {0};
    /* The comment keeps the driver's own cache, which may know only this text, from answering. */
    if (driver_includes)
        yk_text_format(&text, "#define " YK_GAP " /* %ld %.0f */\n", (long)getpid(), yk_now() * 1e9);
    add_device_macros(device, &text);
    yk_text_add(&text, recipe->before ? recipe->before : "");
    yk_text_add(&text, recipe->settings ? recipe->settings->defines : "");
    if (strstr(recipe->source->text, "YOKE_PRECISION"))
        yk_text_format(&text, "#ifndef YOKE_PRECISION\n#define YOKE_PRECISION %d\n#endif\n",
                       yoke_manager_precision(device->manager) == YOKE_F64 ? 64 : 32);
    yk_text_add(&text, recipe->instead ? recipe->instead : recipe->source->text);
    yk_text_add(&text, recipe->after ? recipe->after : "");
    if (driver_includes)
        yk_text_add(&text, "\n#ifdef " YK_GAP_FILLED "\n__kernel void " YK_WITNESS "(void) {}\n#endif\n");
    return yk_text_take(&text);
}

static yoke_status make_input(const yoke_device *device, const yk_recipe *recipe, bool driver_includes,
                              input *out)
{
    yk_text options = {0};
    yk_text_format(&options, "-cl-kernel-arg-info%s", recipe->source->options);
    if (recipe->settings && recipe->settings->options[0])
        yk_text_format(&options, " %s", recipe->settings->options);
    /* PoCL aborts when two queues run one binary at once in different specialisations, since it then releases
     * the wrong one. An option makes each device's binary its own. */
    if (device->traits.pocl && (device->manager->slot || device->index))
        yk_text_format(&options, " -DYK_DEVICE_%u_%zu", device->manager->slot, device->index);
    if (driver_includes)
        yk_source_add_folders(recipe->source, &options);
    out->options = yk_text_take(&options);
    out->text = whole_text(device, recipe, driver_includes);
    if (!out->text || !out->options)
        return yk_fail_memory();
    /* Its file would precede the generated macros, so its functions would see a piece as the whole range. */
    if (strstr(out->options, " -include") || strstr(out->options, " --include"))
        return yk_fail(YOKE_ERROR_ARGUMENT, "the build option -include is not supported; use #include");
    return YOKE_OK;
}

yoke_status yk_recipe_input(const yoke_device *device, const yk_recipe *recipe, char **text, char **options)
{
    input given;
    yoke_status status = make_input(device, recipe, false, &given);
    *text = given.text;
    *options = given.options;
    return status;
}

yk_key yk_compiler_key(const yoke_device *device)
{
    /* Variables with which drivers change what they compile. */
    static const char *const variables[] = {"POCL_EXTRA_BUILD_FLAGS",   "POCL_WORK_GROUP_METHOD",
                                            "POCL_LLVM_CPU_NAME",       "OCLGRIND_BUILD_OPTIONS",
                                            "AMD_OCL_BUILD_OPTIONS",    "AMD_OCL_BUILD_OPTIONS_APPEND",
                                            "CL_CONFIG_CPU_TARGET_ARCH"};
    yk_key key = yk_key_add_text(device->identity, ENTRY_FORMAT);
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++)
        key = yk_key_add_text(key, getenv(variables[i]));
    return key;
}

static yk_key key_of(const yoke_device *device, const input *given, bool describe)
{
    yk_key key = yk_key_add(yk_compiler_key(device), &describe, sizeof describe);
    return yk_key_add_text(yk_key_add_text(key, given->options), given->text);
}

static bool load(const yoke_device *device, yk_key key, const char *options, yk_build *out)
{
    size_t size = 0;
    yk_entry entry;
    void *bytes = yk_cache_load("binary", key, &size);
    if (bytes && yk_entry_decode(bytes, size, &entry)) {
        out->catalogue = entry.catalogue;
        out->log = entry.log;
        out->program = yk_program_from_binary(device, entry.binary, entry.binary_size, options);
    }
    free(bytes);
    if (!out->program)
        yk_build_free(device, out);
    return out->program;
}

/* To give a binary, PoCL compiles every kernel of the program for any work-group size. For more than a few,
 * that waits until the program is built a second time. */
static bool worth_storing(const yoke_device *device, yk_key key, cl_program program)
{
    size_t count = 0;
    if (!yk_cache_writable() ||
        clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, sizeof count, &count, NULL) != CL_SUCCESS || !count)
        return false;
    if (!device->traits.cpu || count <= 2)
        return true;
    size_t size = 0;
    void *seen = yk_cache_load("binary", key, &size);
    bool again = seen;
    free(seen);
    if (!again)
        yk_cache_store("binary", key, "", 0);
    return again;
}

static void store(const yoke_device *device, yk_key key, const yk_build *build)
{
    yk_entry entry = {.catalogue = build->catalogue, .log = build->log};
    unsigned char *binary = yk_program_binary(device, build->program, &entry.binary_size);
    if (!binary)
        return;
    yk_text encoded = {0};
    entry.binary = binary;
    yk_entry_encode(&entry, &encoded);
    if (!encoded.failed)
        yk_cache_store("binary", key, encoded.bytes, encoded.size);
    free(encoded.bytes);
    free(binary);
}

static yoke_status compile(const yoke_device *device, const input *given, bool describe, yk_build *out)
{
    yoke_status status = yk_compile(device, given->text, given->options, &out->program, &out->log);
    if (status == YOKE_ERROR_BUILD && strstr(out->log, FP64_POISON))
        return yk_fail(status, "%s: it lacks fp64, which the kernel needs", device->name);
    if (status == YOKE_OK && describe)
        status = yk_catalogue_query(device, out->program, &out->catalogue);
    if (status == YOKE_OK && describe)
        status = yk_measure_types(device, given->text, given->options, &out->catalogue);
    return status;
}

/* Without a sure "no", the binary is taken to depend on files. */
static bool has_witness(cl_program program)
{
    cl_int code = CL_SUCCESS;
    cl_kernel witness = clCreateKernel(program, YK_WITNESS, &code);
    if (code == CL_SUCCESS)
        clReleaseKernel(witness);
    return code != CL_INVALID_KERNEL_NAME;
}

/* Lets the driver fill the gaps. */
static yoke_status compile_with_files(const yoke_device *device, const yk_recipe *recipe, yk_build *out)
{
    input given;
    yoke_status status = make_input(device, recipe, true, &given);
    if (status == YOKE_OK)
        status = compile(device, &given, recipe->describe, out);
    free(given.text);
    free(given.options);
    return status;
}

/* For a source whose gaps may all lie in branches that are not compiled. A file that Yoke has looked for in
 * vain is seldom meant to be found, but one that a macro names is, and so gets no build that would fail. */
static yoke_status compile_any_gaps(const yoke_device *device, const yk_recipe *recipe, const input *given,
                                    yk_build *out)
{
    if (!(recipe->source->mentions & YK_MENTIONS_COMPUTED_INCLUDE)) {
        yoke_status status = compile(device, given, recipe->describe, out);
        if (status != YOKE_ERROR_BUILD || !strstr(out->log, YK_GAP))
            return status;
        yk_build_free(device, out);
    }
    yoke_status status = compile_with_files(device, recipe, out);
    out->driver_includes = status == YOKE_OK && has_witness(out->program);
    return status;
}

static yoke_status load_or_compile(const yoke_device *device, const yk_recipe *recipe, yk_build *out,
                                   bool *cached)
{
    input given;
    yoke_status status = make_input(device, recipe, false, &given);
    if (status == YOKE_OK) {
        yk_key key = key_of(device, &given, recipe->describe);
        *cached = load(device, key, given.options, out);
        if (!*cached)
            status = compile_any_gaps(device, recipe, &given, out);
        if (status == YOKE_OK && !*cached && !out->driver_includes &&
            worth_storing(device, key, out->program))
            store(device, key, out);
    }
    free(given.text);
    free(given.options);
    return status;
}

static void report(const yoke_device *device, const char *label, const char *how, const char *log,
                   double start)
{
    yoke_manager *manager = device->manager;
    yk_name traced = yk_trim(label); /* it may be a file's name */
    yk_mend_utf8(traced.text);
    yk_trace_span(manager->trace, device->trace_id, YK_TRACK_BUILDS, traced.text, start, 0);
    yk_log(&manager->logger, YK_LOG_BUILD, "%s: \"%s\" %s in %ld ms%s%s", device->name, label, how,
           (long)((yk_now() - start) * 1e3), log && log[0] ? ":\n" : "", log ? log : "");
}

unsigned yk_recipe_mentions(const yk_recipe *recipe)
{
    const yk_kernel_settings *settings = recipe->settings;
    unsigned mentions = recipe->source->mentions;
    if (settings)
        mentions |= yk_mentions(settings->options) | yk_mentions(settings->defines);
    /* Token pasting can make any name. */
    return mentions & YK_MENTIONS_PASTING ? mentions | YK_MENTIONS_UNSEEN : mentions;
}

yoke_status yk_build_create(const yoke_device *device, const yk_recipe *recipe, yk_build *out)
{
    double start = yk_now();
    bool cached = false;
    bool driver_includes = recipe->driver_includes || (yk_recipe_mentions(recipe) & YK_MENTIONS_FILES);
    *out = (yk_build){.driver_includes = driver_includes};
    yk_driver_lock(device);
    yoke_status status = driver_includes ? compile_with_files(device, recipe, out)
                                         : load_or_compile(device, recipe, out, &cached);
    yk_driver_unlock(device);
    const char *success = cached ? "loaded from the cache" : "built";
    report(device, recipe->label, status == YOKE_OK ? success : "failed to build", out->log, start);
    if (status != YOKE_OK) {
        char *log = out->log;
        out->log = NULL;
        yk_build_free(device, out);
        out->log = log;
    }
    return status;
}

void yk_build_free(const yoke_device *device, yk_build *build)
{
    if (build->program) {
        yk_driver_lock(device);
        clReleaseProgram(build->program);
        yk_driver_unlock(device);
    }
    yk_catalogue_free(&build->catalogue);
    free(build->log);
    memset(build, 0, sizeof *build);
}
