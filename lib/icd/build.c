/* Building, compiling and linking. Each makes a new product beside the program, and is done when it returns.
 */
#include <stdlib.h>
#include <string.h>

#include "config/text.h"
#include "icd/platform.h"
#include "icd/program.h"
#include "icd/slots.h"
#include "icd/units.h"
#include "platform/manager.h"
#include "platform/query.h"

typedef struct notice {
    void(CL_CALLBACK *call)(cl_program program, void *user_data);
    void *user_data;
} notice;

static cl_int check_call(cl_uint count, const cl_device_id *devices, notice done)
{
    return !done.call && done.user_data ? CL_INVALID_VALUE : yk_check_devices(count, devices);
}

/* From here to `conclude`, no other thread changes the program or makes a kernel of it. */
static cl_int begin(cl_program program, const char *options, yk_product *next)
{
    *next = (yk_product){.options = strdup(options ? options : "")};
    if (!next->options)
        return CL_OUT_OF_HOST_MEMORY;
    pthread_mutex_lock(&program->mutex);
    bool is_free = program->kernel_count == 0 && program->product.status != CL_BUILD_IN_PROGRESS;
    if (is_free)
        program->product.status = CL_BUILD_IN_PROGRESS;
    pthread_mutex_unlock(&program->mutex);
    if (!is_free)
        free(next->options);
    return is_free ? CL_SUCCESS : CL_INVALID_OPERATION;
}

/* A program from a binary keeps that after a failure. */
static cl_int conclude(cl_program program, yk_product *next, cl_int code, notice done)
{
    next->status = code ? CL_BUILD_ERROR : CL_BUILD_SUCCESS;
    pthread_mutex_lock(&program->mutex);
    yk_product last = program->product;
    if (code) {
        yk_text units = next->units;
        next->units = last.units;
        last.units = units;
        next->type = program->source ? CL_PROGRAM_BINARY_TYPE_NONE : last.type;
    }
    program->product = *next;
    pthread_mutex_unlock(&program->mutex);
    yk_product_free(&last);
    if (done.call)
        done.call(program, done.user_data);
    return code;
}

static cl_int make_executable(yoke_manager *manager, yk_product *next)
{
    yk_text source = {0};
    yk_text options = {0};
    yoke_status status = yk_units_join(manager, &next->units, &source, &options);
    if (status == YOKE_OK)
        status = yk_module_create(manager, yk_text_string(&source), yk_text_string(&options), &next->module);
    free(source.bytes);
    free(options.bytes);
    if (status == YOKE_ERROR_MEMORY)
        return CL_OUT_OF_HOST_MEMORY;
    const char *log = next->module ? yk_module_log(next->module) : "";
    next->log = strdup(status && !*log ? yoke_last_error() : log);
    if (status && next->module && yk_module_has_bad_options(next->module))
        return CL_INVALID_BUILD_OPTIONS;
    if (status)
        return CL_BUILD_PROGRAM_FAILURE;
    next->type = CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    next->kernels =
        (yoke_kernel **)calloc(yk_module_catalogue(next->module)->count + 1, sizeof *next->kernels);
    return next->kernels ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY;
}

static cl_int build(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                    void(CL_CALLBACK *call)(cl_program, void *), void *user_data)
{
    notice done = {call, user_data};
    if (!yk_is(YK_PROGRAM, program))
        return CL_INVALID_PROGRAM;
    yk_product next;
    cl_int code = check_call(count, devices, done);
    if (!code)
        code = program->is_linked ? CL_INVALID_OPERATION : begin(program, options, &next);
    if (code)
        return code;
    yoke_manager *manager = program->object.context->manager;
    yk_unit_source source = {.text = program->source, .options = options ? options : YK_ARGUMENT_INFO};
    if (program->source)
        yk_units_add(manager, &source, &next.units);
    else
        yk_text_add_bytes(&next.units, program->product.units.bytes, program->product.units.size);
    return conclude(program, &next, make_executable(manager, &next), done);
}

/* Only for its verdict and its log. */
static cl_int compile_on(const yoke_device *device, yk_product *next)
{
    const char *text = yk_units_first_text(&next->units);
    cl_int code = CL_SUCCESS;
    yk_driver_lock(device);
    cl_program trial = clCreateProgramWithSource(device->context, 1, &text, NULL, &code);
    if (!code) {
        code = clCompileProgram(trial, 1, &device->id, next->options, 0, NULL, NULL, NULL, NULL);
        free(next->log);
        next->log =
            yk_query_bytes(&(yk_query){.device = device->id, .program = trial}, CL_PROGRAM_BUILD_LOG, NULL);
        clReleaseProgram(trial);
    }
    yk_driver_unlock(device);
    if (code == CL_INVALID_BUILD_OPTIONS || code == CL_INVALID_COMPILER_OPTIONS)
        return CL_INVALID_COMPILER_OPTIONS;
    return code ? CL_COMPILE_PROGRAM_FAILURE : CL_SUCCESS;
}

static cl_int make_object(cl_program program, cl_uint count, const cl_program *sources, const char **names,
                          yk_product *next)
{
    yk_header *headers = calloc((size_t)count + 1, sizeof *headers);
    if (!headers)
        return CL_OUT_OF_HOST_MEMORY;
    for (cl_uint i = 0; i < count; i++)
        headers[i] = (yk_header){names[i], sources[i]->source};
    const yoke_manager *manager = program->object.context->manager;
    yk_text units = {0};
    yk_units_add(manager, &(yk_unit_source){program->source, next->options, headers, count}, &units);
    next->units = units;
    free(headers);
    if (next->units.failed)
        return CL_OUT_OF_HOST_MEMORY;
    next->type = CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
    cl_int code = CL_COMPILE_PROGRAM_FAILURE;
    for (size_t i = 0; code && i < manager->device_count; i++)
        code = compile_on(&manager->devices[i], next);
    return code;
}

static cl_int check_headers(cl_uint count, const cl_program *headers, const char **names)
{
    if (count ? !headers || !names : headers || names)
        return CL_INVALID_VALUE;
    for (cl_uint i = 0; i < count; i++) {
        if (!yk_is(YK_PROGRAM, headers[i]))
            return CL_INVALID_PROGRAM;
        if (!headers[i]->source || !names[i])
            return CL_INVALID_VALUE;
    }
    return CL_SUCCESS;
}

static cl_int compile(cl_program program, cl_uint count, const cl_device_id *devices, const char *options,
                      cl_uint header_count, const cl_program *headers, const char **names,
                      void(CL_CALLBACK *call)(cl_program, void *), void *user_data)
{
    notice done = {call, user_data};
    if (!yk_is(YK_PROGRAM, program))
        return CL_INVALID_PROGRAM;
    yk_product next;
    cl_int code = check_call(count, devices, done);
    if (!code)
        code = check_headers(header_count, headers, names);
    if (!code)
        code = program->source ? begin(program, options, &next) : CL_INVALID_OPERATION;
    return code ? code
                : conclude(program, &next, make_object(program, header_count, headers, names, &next), done);
}

/* All but the first only allow something, so they are checked and no more. */
static bool are_link_options(const char *options)
{
    static const char known[] =
        "-create-library -enable-link-options -cl-denorms-are-zero -cl-no-signed-zeros "
        "-cl-no-signed-zeroes -cl-unsafe-math-optimizations -cl-finite-math-only "
        "-cl-fast-relaxed-math -cl-kernel-arg-info";
    for (const char *at = options; *(at += strspn(at, " \t")); at += strcspn(at, " \t")) {
        char word[64];
        snprintf(word, sizeof word, "%.*s", (int)strcspn(at, " \t"), at);
        if (!yk_list_has(known, word))
            return false;
    }
    return true;
}

static cl_int gather_units(cl_context context, cl_uint count, const cl_program *inputs, yk_text *units)
{
    cl_int code = count && inputs ? CL_SUCCESS : CL_INVALID_VALUE;
    for (cl_uint i = 0; !code && i < count; i++) {
        if (!yk_is(YK_PROGRAM, inputs[i]) || inputs[i]->object.context != context)
            return CL_INVALID_PROGRAM;
        const yk_product *input = &inputs[i]->product;
        pthread_mutex_lock(&inputs[i]->mutex);
        if (input->status != CL_BUILD_IN_PROGRESS && (input->type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT ||
                                                      input->type == CL_PROGRAM_BINARY_TYPE_LIBRARY))
            yk_text_add_bytes(units, input->units.bytes, input->units.size);
        else
            code = CL_INVALID_OPERATION;
        pthread_mutex_unlock(&inputs[i]->mutex);
    }
    return !code && units->failed ? CL_OUT_OF_HOST_MEMORY : code;
}

static cl_int link_units(cl_program program, yk_product *next)
{
    next->type = CL_PROGRAM_BINARY_TYPE_LIBRARY;
    if (yk_list_has(next->options, "-create-library"))
        return CL_SUCCESS;
    cl_int code = make_executable(program->object.context->manager, next);
    return !code || code == CL_OUT_OF_HOST_MEMORY ? code : CL_LINK_PROGRAM_FAILURE;
}

/* A link that fails still gives its program, for the log. */
static cl_program link_programs(cl_context context, cl_uint count, const cl_device_id *devices,
                                const char *options, cl_uint input_count, const cl_program *inputs,
                                void(CL_CALLBACK *call)(cl_program, void *), void *user_data,
                                cl_int *code_out)
{
    notice done = {call, user_data};
    yk_text units = {0};
    cl_int code = yk_is(YK_CONTEXT, context) ? check_call(count, devices, done) : CL_INVALID_CONTEXT;
    if (!code)
        code = gather_units(context, input_count, inputs, &units);
    if (!code && options && !are_link_options(options))
        code = CL_INVALID_LINKER_OPTIONS;
    cl_program program = code ? NULL : yk_program_create(context);
    yk_product next;
    if (!program || begin(program, options, &next)) {
        free(units.bytes);
        return yk_hand_out(program, code ? code : CL_OUT_OF_HOST_MEMORY, code_out);
    }
    program->is_linked = true;
    next.units = units;
    code = conclude(program, &next, link_units(program, &next), done);
    if (code_out)
        *code_out = code;
    return yk_hand_out(program, code == CL_LINK_PROGRAM_FAILURE ? CL_SUCCESS : code, NULL);
}

void yk_add_build_calls(cl_icd_dispatch *table)
{
    table->clBuildProgram = build;
    table->clCompileProgram = compile;
    table->clLinkProgram = link_programs;
}
