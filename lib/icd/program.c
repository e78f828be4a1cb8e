/* Making programs, and what they tell. */
#include "icd/program.h"

#include <stdlib.h>

#include "icd/answer.h"
#include "icd/platform.h"
#include "icd/report.h"
#include "icd/slots.h"
#include "icd/units.h"

void yk_product_free(yk_product *product)
{
    for (size_t i = 0; product->kernels && i < yk_module_catalogue(product->module)->count; i++) {
        yk_report_forget(product->kernels[i]);
        yoke_kernel_destroy(product->kernels[i]);
    }
    yk_module_release(product->module);
    free((void *)product->kernels);
    free(product->units.bytes);
    free(product->options);
    free(product->log);
}

static void destroy(void *self)
{
    cl_program program = self;
    yk_product_free(&program->product);
    pthread_mutex_destroy(&program->mutex);
    free(program->source);
}

cl_program yk_program_create(cl_context context)
{
    cl_program program = yk_object_create(YK_PROGRAM, context, destroy);
    if (program) {
        pthread_mutex_init(&program->mutex, NULL);
        program->product.status = CL_BUILD_NONE;
    }
    return program;
}

/* Many programs count a string's NUL, or a file's padding, in its length. */
static cl_program create_from_source(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *code_out)
{
    if (!yk_is(YK_CONTEXT, context))
        return yk_hand_out(NULL, CL_INVALID_CONTEXT, code_out);
    bool is_whole = count > 0 && strings;
    for (cl_uint i = 0; is_whole && i < count; i++)
        is_whole = strings[i] != NULL;
    if (!is_whole)
        return yk_hand_out(NULL, CL_INVALID_VALUE, code_out);
    cl_program program = yk_program_create(context);
    yk_text source = {0};
    for (cl_uint i = 0; program && i < count; i++)
        yk_text_add_bytes(&source, strings[i],
                          lengths && lengths[i] ? strnlen(strings[i], lengths[i]) : strlen(strings[i]));
    if (program)
        program->source = yk_text_take(&source);
    return yk_hand_out(program, program && program->source ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, code_out);
}

static cl_int load_binary(cl_program program, const unsigned char *binary, size_t size)
{
    if (!binary || size == 0)
        return CL_INVALID_VALUE;
    if (!program)
        return CL_OUT_OF_HOST_MEMORY;
    yk_text_clear(&program->product.units);
    if (!yk_binary_read(binary, size, &program->product.units, &program->product.type))
        return CL_INVALID_BINARY;
    return program->product.units.failed ? CL_OUT_OF_HOST_MEMORY : CL_SUCCESS;
}

static cl_program create_from_binary(cl_context context, cl_uint count, const cl_device_id *devices,
                                     const size_t *sizes, const unsigned char **binaries, cl_int *statuses,
                                     cl_int *code_out)
{
    if (!yk_is(YK_CONTEXT, context))
        return yk_hand_out(NULL, CL_INVALID_CONTEXT, code_out);
    cl_int code = count && sizes && binaries ? yk_check_devices(count, devices) : CL_INVALID_VALUE;
    if (code)
        return yk_hand_out(NULL, code, code_out);
    cl_program program = yk_program_create(context);
    for (cl_uint i = 0; i < count; i++) {
        cl_int status = load_binary(program, binaries[i], sizes[i]);
        if (statuses)
            statuses[i] = status;
        code = code ? code : status;
    }
    return yk_hand_out(program, code, code_out);
}

/* The device has none, so no name is valid. */
static cl_program create_from_built_in(cl_context context, cl_uint count, const cl_device_id *devices,
                                       const char *names, cl_int *code_out)
{
    (void)names;
    cl_int code = yk_is(YK_CONTEXT, context) ? yk_check_devices(count, devices) : CL_INVALID_CONTEXT;
    return yk_hand_out(NULL, code ? code : CL_INVALID_VALUE, code_out);
}

static cl_int retain(cl_program program)
{
    return yk_retain(YK_PROGRAM, program, CL_INVALID_PROGRAM);
}

static cl_int release(cl_program program)
{
    return yk_release(YK_PROGRAM, program, CL_INVALID_PROGRAM);
}

static cl_int answer_binary(const yk_product *product, cl_program_info what, yk_reply reply)
{
    yk_text binary = {0};
    unsigned char *to = NULL;
    if (product->type != CL_PROGRAM_BINARY_TYPE_NONE)
        yk_binary_write(&product->units, product->type, &binary);
    cl_int code = CL_OUT_OF_HOST_MEMORY;
    if (!binary.failed && what == CL_PROGRAM_BINARY_SIZES) {
        code = YK_ANSWER(reply, size_t, binary.size);
    } else if (!binary.failed) { /* the caller gives the address to write to */
        if (reply.to && reply.room >= sizeof to)
            memcpy((void *)&to, reply.to, sizeof to);
        if (to && binary.size)
            memcpy(to, binary.bytes, binary.size);
        code = YK_ANSWER(reply, unsigned char *, to);
    }
    free(binary.bytes);
    return code;
}

static cl_int answer_kernels(const yk_product *product, cl_program_info what, yk_reply reply)
{
    if (!product->kernels)
        return CL_INVALID_PROGRAM_EXECUTABLE;
    const yk_catalogue *catalogue = yk_module_catalogue(product->module);
    if (what == CL_PROGRAM_NUM_KERNELS)
        return YK_ANSWER(reply, size_t, catalogue->count);
    yk_text names = {0};
    for (size_t i = 0; i < catalogue->count; i++)
        yk_text_format(&names, i ? ";%s" : "%s", catalogue->kernels[i].name);
    cl_int code = names.failed ? CL_OUT_OF_HOST_MEMORY : yk_answer_text(reply, names.bytes);
    free(names.bytes);
    return code;
}

static cl_int answer(cl_program program, cl_program_info what, yk_reply reply)
{
    switch (what) {
    case CL_PROGRAM_REFERENCE_COUNT:
        return YK_ANSWER(reply, cl_uint, program->object.references);
    case CL_PROGRAM_CONTEXT:
        return YK_ANSWER(reply, cl_context, program->object.context);
    case CL_PROGRAM_NUM_DEVICES:
        return YK_ANSWER(reply, cl_uint, 1);
    case CL_PROGRAM_DEVICES:
        return YK_ANSWER(reply, cl_device_id, yk_the_device);
    case CL_PROGRAM_SOURCE:
        return yk_answer_text(reply, program->source);
    case CL_PROGRAM_BINARY_SIZES:
    case CL_PROGRAM_BINARIES:
        return answer_binary(&program->product, what, reply);
    case CL_PROGRAM_NUM_KERNELS:
    case CL_PROGRAM_KERNEL_NAMES:
        return answer_kernels(&program->product, what, reply);
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_int answer_of_build(cl_program program, cl_program_build_info what, yk_reply reply)
{
    const yk_product *product = &program->product;
    switch (what) {
    case CL_PROGRAM_BUILD_STATUS:
        return YK_ANSWER(reply, cl_build_status, product->status);
    case CL_PROGRAM_BUILD_OPTIONS:
        return yk_answer_text(reply, product->options);
    case CL_PROGRAM_BUILD_LOG:
        return yk_answer_text(reply, product->log);
    case CL_PROGRAM_BINARY_TYPE:
        return YK_ANSWER(reply, cl_program_binary_type, product->type);
    default:
        return CL_INVALID_VALUE;
    }
}

static cl_int ask(cl_int (*answerer)(cl_program, cl_uint, yk_reply), cl_program program, cl_uint what,
                  yk_reply reply)
{
    if (!yk_is(YK_PROGRAM, program))
        return CL_INVALID_PROGRAM;
    pthread_mutex_lock(&program->mutex);
    cl_int code = answerer(program, what, reply);
    pthread_mutex_unlock(&program->mutex);
    return code;
}

static cl_int get_info(cl_program program, cl_program_info what, size_t room, void *to, size_t *size)
{
    return ask(answer, program, what, (yk_reply){room, to, size});
}

static cl_int get_build_info(cl_program program, cl_device_id device, cl_program_build_info what, size_t room,
                             void *to, size_t *size)
{
    if (yk_is(YK_PROGRAM, program) && device != yk_the_device)
        return CL_INVALID_DEVICE;
    return ask(answer_of_build, program, what, (yk_reply){room, to, size});
}

void yk_add_program_calls(cl_icd_dispatch *table)
{
    table->clCreateProgramWithSource = create_from_source;
    table->clCreateProgramWithBinary = create_from_binary;
    table->clCreateProgramWithBuiltInKernels = create_from_built_in;
    table->clRetainProgram = retain;
    table->clReleaseProgram = release;
    table->clGetProgramInfo = get_info;
    table->clGetProgramBuildInfo = get_build_info;
}
