#include "program/build.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <CL/cl_ext.h>

#include "base/clock.h"
#include "config/text.h"
#include "platform/manager.h"
#include "program/compile.h"
#include "program/embedded.h"
#include "program/entry.h"

/* Change it with the layout of an entry. */
#define ENTRY_FORMAT "yoke binary 5"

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

void yk_recipe_add_prelude(const yoke_device *device, const yk_recipe *recipe, yk_text *text)
{
    add_device_macros(device, text);
    yk_text_add(text, recipe->before ? recipe->before : "");
    yk_text_add(text, recipe->settings ? recipe->settings->defines : "");
    /* A text that cannot use it keeps its binary when the precision changes. */
    const yk_expansion *expansion = &recipe->source->expansion;
    if (!expansion->text || expansion->why_left || strstr(expansion->text, "YOKE_PRECISION"))
        yk_text_format(text, "#ifndef YOKE_PRECISION\n#define YOKE_PRECISION %d\n#endif\n",
                       yoke_manager_precision(device->manager) == YOKE_F64 ? 64 : 32);
}

static char *whole_text(const yoke_device *device, const yk_recipe *recipe)
{
    yk_text text = {0};
    /* The comment keeps the driver's own cache, which may know only this text, from answering. */
    if (recipe->expansion->why_left)
        yk_text_format(&text, "/* %ld %.0f */\n", (long)getpid(), yk_now() * 1e9);
    yk_recipe_add_prelude(device, recipe, &text);
    yk_text_add(&text, recipe->instead ? recipe->instead : recipe->expansion->text);
    yk_text_add(&text, recipe->after ? recipe->after : "");
    return yk_text_take(&text);
}

/* PoCL aborts when two queues run one binary at once in different specialisations, since it then releases the
 * wrong one. An option makes each device's binary its own. */
void yk_add_device_options(const yoke_device *device, yk_text *options)
{
    if (device->traits.pocl && (device->manager->slot || device->index))
        yk_text_format(options, " -DYK_DEVICE_%u_%zu", device->manager->slot, device->index);
}

/* `headers` is the folder of Yoke's headers, where the driver reads includes. */
static yoke_status make_input(const yoke_device *device, const yk_recipe *recipe, const char *headers,
                              input *out)
{
    const yk_text *folders = &recipe->source->folders;
    yk_text options = {0};
    yk_text_format(&options, "-cl-kernel-arg-info%s", recipe->source->options);
    if (recipe->settings && recipe->settings->options[0])
        yk_text_format(&options, " %s", recipe->settings->options);
    yk_add_device_options(device, &options);
    yk_add_folder_option(headers, &options);
    for (size_t at = 0; recipe->expansion->why_left && at < folders->size;
         at += strlen(folders->bytes + at) + 1)
        yk_add_folder_option(folders->bytes + at, &options);
    out->options = yk_text_take(&options);
    out->text = whole_text(device, recipe);
    if (!out->text || !out->options)
        return yk_fail_memory();
    /* Its file would precede the generated macros, so its functions would see a piece as the whole range. */
    if (strstr(out->options, " -include") || strstr(out->options, " --include"))
        return yk_fail(YOKE_ERROR_ARGUMENT, "the build option -include is not supported; use #include");
    return YOKE_OK;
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

/* PoCL makes a binary of the files in its own cache, and crashes if one vanishes meanwhile, as the drafts of
 * another process that loads the same program do. */
static int lock_program(const yoke_device *device, yk_key key)
{
    return device->traits.pocl ? yk_cache_lock(key) : -1;
}

static void load(const yoke_device *device, yk_key key, const char *options, yk_build *out)
{
    size_t size = 0;
    yk_entry entry;
    void *bytes = yk_cache_load("binary", key, &size);
    if (bytes && yk_entry_decode(bytes, size, &entry)) {
        out->catalogue = entry.catalogue;
        out->log = entry.log;
        int lock = lock_program(device, key);
        out->program = yk_program_from_binary(device, entry.binary, entry.binary_size, options);
        yk_cache_unlock(lock);
    }
    free(bytes);
    if (!out->program)
        yk_build_free(device, out);
}

/* To give a binary, PoCL compiles every kernel of the program for any work-group size, which takes as long as
 * the binary saves in several starts. So a program is first seen to be built again: once if it has more than
 * a few kernels, and as a whole program, of whose kernels few may be used, once more than it has kernels. */
static size_t builds_before_storing(const yoke_device *device, const yk_recipe *recipe, size_t kernels)
{
    if (device->traits.pocl && recipe->is_whole_program)
        return kernels + 1;
    return device->traits.cpu && kernels > 2;
}

/* Until then its entry has a byte for each build but the first, which no real entry begins with. */
static bool worth_storing(const yoke_device *device, const yk_recipe *recipe, yk_key key, cl_program program)
{
    size_t count = 0;
    if (!yk_cache_writable() ||
        clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, sizeof count, &count, NULL) != CL_SUCCESS || !count)
        return false;
    size_t wanted = builds_before_storing(device, recipe, count);
    size_t size = 0;
    void *entry = wanted ? yk_cache_load("binary", key, &size) : NULL;
    size_t builds = entry ? size + 1 : 0;
    free(entry);
    if (builds >= wanted)
        return true;
    void *tally = malloc(builds + 1);
    if (tally)
        yk_cache_store("binary", key, memset(tally, 0xFF, builds), builds);
    free(tally);
    return false;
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

bool yk_build_load(const yoke_device *device, const yk_recipe *recipe, yk_build *out)
{
    double start = yk_now();
    input given = {0};
    *out = (yk_build){0};
    if (!recipe->expansion->why_left && make_input(device, recipe, "", &given) == YOKE_OK) {
        yk_driver_lock(device);
        load(device, key_of(device, &given, recipe->describe), given.options, out);
        yk_driver_unlock(device);
    }
    free(given.text);
    free(given.options);
    if (out->program)
        report(device, recipe->label, "loaded from the cache", out->log, start);
    return out->program;
}

static yoke_status compile_and_store(const yoke_device *device, const yk_recipe *recipe, const input *given,
                                     yk_build *out)
{
    yk_key key = key_of(device, given, recipe->describe);
    yk_driver_lock(device);
    int lock = lock_program(device, key);
    yoke_status status = compile(device, given, recipe->describe, out);
    if (status == YOKE_OK && !recipe->expansion->why_left && worth_storing(device, recipe, key, out->program))
        store(device, key, out);
    yk_cache_unlock(lock);
    yk_driver_unlock(device);
    return status;
}

yoke_status yk_build_compile(const yoke_device *device, const yk_recipe *recipe, yk_build *out)
{
    double start = yk_now();
    char headers[PATH_MAX] = "";
    input given;
    *out = (yk_build){0};
    if (recipe->expansion->why_left)
        yk_embedded_write(headers);
    yoke_status status = make_input(device, recipe, headers, &given);
    if (status == YOKE_OK)
        status = compile_and_store(device, recipe, &given, out);
    yk_embedded_remove(headers);
    free(given.text);
    free(given.options);
    report(device, recipe->label, status == YOKE_OK ? "built" : "failed to build", out->log, start);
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
