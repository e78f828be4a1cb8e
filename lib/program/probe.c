/* Asking a driver for its macros, by a kernel that returns them as text. */
#include "program/probe.h"

#include <stdlib.h>
#include <string.h>

#include "base/cl_error.h"
#include "program/build.h"
#include "program/compile.h"

#define LAST_LINE "/* end */\n"

enum {
    ANSWER_BYTES = 48 << 10,
    MOST_KNOWN_BYTES = 256 << 10
};

static char *probe_source(const char *names)
{
    yk_text text = {0};
    yk_text_add(&text, "#define YK_TEXT_NOW(yk_x) #yk_x\n"
                       "#define YK_TEXT(yk_x) YK_TEXT_NOW(yk_x)\n"
                       "__constant char yk_answer[] =\n");
    for (const char *name = names; strchr(name, '\n'); name = strchr(name, '\n') + 1) {
        int length = (int)strcspn(name, "\n");
        yk_text_format(&text, "\"#undef %.*s\\n\"\n", length, name);
        yk_text_format(&text, "#ifdef %.*s\n\"#define %.*s \" YK_TEXT(%.*s) \"\\n\"\n#endif\n", length, name,
                       length, name, length, name);
    }
    yk_text_format(&text,
                   "\"/* end */\\n\";\n"
                   "__kernel void yk_probe(__global char *yk_out)\n"
                   "{ for (int yk_i = 0; yk_i < %d; yk_i++)\n"
                   "      yk_out[yk_i] = yk_i < sizeof yk_answer ? yk_answer[yk_i] : 0; }\n",
                   ANSWER_BYTES);
    return yk_text_take(&text);
}

/* On a queue of its own, so that it waits for no run. */
static cl_int launch(const yoke_device *device, cl_kernel kernel, cl_mem memory, char *answer)
{
    const size_t one = 1;
    cl_int code = CL_SUCCESS;
    cl_command_queue queue = clCreateCommandQueue(device->context, device->id, 0, &code);
    if (code != CL_SUCCESS)
        return code;
    code = clSetKernelArg(kernel, 0, sizeof(cl_mem), &memory);
    if (code == CL_SUCCESS)
        code = clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL);
    if (code == CL_SUCCESS)
        code = clEnqueueReadBuffer(queue, memory, CL_TRUE, 0, ANSWER_BYTES, answer, 0, NULL, NULL);
    clFinish(queue);
    clReleaseCommandQueue(queue);
    return code;
}

static cl_int run(const yoke_device *device, cl_program program, char *answer)
{
    cl_int code = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program, "yk_probe", &code);
    if (code != CL_SUCCESS)
        return code;
    cl_mem memory = clCreateBuffer(device->context, CL_MEM_WRITE_ONLY, ANSWER_BYTES, NULL, &code);
    if (code == CL_SUCCESS) {
        code = launch(device, kernel, memory, answer);
        clReleaseMemObject(memory);
    }
    clReleaseKernel(kernel);
    return code;
}

/* `answer` has room for ANSWER_BYTES and a NUL. */
static yoke_status ask(const yoke_device *device, const char *options, const char *names, char *answer)
{
    char *log = NULL;
    char *text = probe_source(names);
    yk_text all_options = {0};
    cl_program program = NULL;
    yk_text_add(&all_options, options);
    yk_add_device_options(device, &all_options);
    yoke_status status = text && !all_options.failed ? YOKE_OK : yk_fail_memory();
    yk_driver_lock(device);
    if (status == YOKE_OK)
        status = yk_compile(device, text, all_options.bytes, &program, &log);
    if (status == YOKE_OK) {
        status = yk_cl_check(run(device, program, answer), device->name, "a launch");
        clReleaseProgram(program);
    }
    yk_driver_unlock(device);
    free(log);
    free(text);
    free(all_options.bytes);
    if (status == YOKE_OK && !strstr(answer, LAST_LINE))
        return yk_fail(YOKE_ERROR_BUILD, "%s: its answer is cut short", device->name);
    return status;
}

static yk_key key_of(const yoke_device *device, const char *options)
{
    return yk_key_add_text(yk_compiler_key(device), options);
}

/* A list that has grown long is begun again. */
void yk_probe_recall(const yoke_device *device, const char *options, yk_text *known)
{
    size_t size = 0;
    char *stored = yk_cache_load("macros", key_of(device, options), &size);
    if (stored && size <= MOST_KNOWN_BYTES)
        yk_text_add(known, stored);
    free(stored);
}

yoke_status yk_probe_macros(const yoke_device *device, const char *options, const char *names, yk_text *known)
{
    char *answer = calloc(ANSWER_BYTES + 1, 1);
    yoke_status status = answer ? ask(device, options, names, answer) : yk_fail_memory();
    if (status == YOKE_OK)
        yk_text_add(known, answer);
    free(answer);
    if (status != YOKE_OK)
        return yk_fail_within(status, "cannot learn the macros that the source tests");
    if (!known->failed)
        yk_cache_store("macros", key_of(device, options), known->bytes, known->size);
    return YOKE_OK;
}
