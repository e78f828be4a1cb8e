/* The calls that the platform does not offer: images, samplers, sharing with graphics, and all beyond
 * OpenCL 1.2. A loader calls any slot unchecked, so none may be NULL. */
#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300

#include <string.h>

#include "icd/slots.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
// NOLINTBEGIN(misc-unused-parameters, bugprone-macro-parentheses)

/* It stands for every call that returns a code, whatever its arguments. */
static cl_int refuse(void)
{
    return CL_INVALID_OPERATION;
}

/* For those that return an object or a pointer, and have their code as the last argument. */
#define REFUSAL(type, name, ...)                                                                             \
    static type name(__VA_ARGS__, cl_int *code)                                                              \
    {                                                                                                        \
        return yk_hand_out(NULL, CL_INVALID_OPERATION, code);                                                \
    }

#define NEW_MEM cl_context context, cl_mem_flags flags
#define FORMAT const cl_image_format *format

REFUSAL(cl_mem, image_2d, NEW_MEM, FORMAT, size_t width, size_t height, size_t pitch, void *host)
REFUSAL(cl_mem, image_3d, NEW_MEM, FORMAT, size_t x, size_t y, size_t z, size_t line, size_t slice,
        void *host)
REFUSAL(cl_mem, image, NEW_MEM, FORMAT, const cl_image_desc *shape, void *host)
REFUSAL(cl_mem, image_with_properties, cl_context context, const cl_mem_properties *properties,
        cl_mem_flags flags, FORMAT, const cl_image_desc *shape, void *host)
REFUSAL(cl_mem, buffer_with_properties, cl_context context, const cl_mem_properties *properties,
        cl_mem_flags flags, size_t size, void *host)
REFUSAL(cl_mem, pipe_of_packets, NEW_MEM, cl_uint size, cl_uint count, const cl_pipe_properties *properties)
REFUSAL(cl_mem, gl_buffer, NEW_MEM, cl_GLuint name)
REFUSAL(cl_mem, gl_texture, NEW_MEM, cl_GLenum target, cl_GLint level, cl_GLuint name)
REFUSAL(cl_mem, egl_image, cl_context context, CLeglDisplayKHR display, CLeglImageKHR source,
        cl_mem_flags flags, const cl_egl_image_properties_khr *properties)
REFUSAL(cl_event, gl_event, cl_context context, cl_GLsync sync)
REFUSAL(cl_event, egl_event, cl_context context, CLeglSyncKHR sync, CLeglDisplayKHR display)
REFUSAL(cl_sampler, sampler, cl_context context, cl_bool normal, cl_addressing_mode mode,
        cl_filter_mode filter)
REFUSAL(cl_sampler, sampler_with_properties, cl_context context, const cl_sampler_properties *properties)
REFUSAL(cl_command_queue, queue_with_properties, cl_context context, cl_device_id device,
        const cl_queue_properties *properties)
REFUSAL(cl_program, program_with_il, cl_context context, const void *il, size_t size)
REFUSAL(cl_kernel, clone_kernel, cl_kernel kernel)
REFUSAL(void *, map_image, cl_command_queue queue, cl_mem mem, cl_bool blocks, cl_map_flags flags,
        const size_t *origin, const size_t *region, size_t *line, size_t *slice, cl_uint count,
        const cl_event *events, cl_event *event)

static void *allocate_shared(cl_context context, cl_svm_mem_flags flags, size_t size, unsigned alignment)
{
    return NULL;
}
// NOLINTEND(misc-unused-parameters, bugprone-macro-parentheses)

void yk_fill_with_refusals(cl_icd_dispatch *table)
{
    cl_int (*any)(void) = refuse;
    for (size_t at = 0; at < sizeof *table; at += sizeof any)
        memcpy((char *)table + at, (void *)&any, sizeof any);
    table->clCreateImage2D = image_2d;
    table->clCreateImage3D = image_3d;
    table->clCreateImage = image;
    table->clCreateImageWithProperties = image_with_properties;
    table->clCreateBufferWithProperties = buffer_with_properties;
    table->clCreatePipe = pipe_of_packets;
    table->clCreateFromGLBuffer = table->clCreateFromGLRenderbuffer = gl_buffer;
    table->clCreateFromGLTexture = table->clCreateFromGLTexture2D = table->clCreateFromGLTexture3D =
        gl_texture;
    table->clCreateFromEGLImageKHR = egl_image;
    table->clCreateEventFromGLsyncKHR = gl_event;
    table->clCreateEventFromEGLSyncKHR = egl_event;
    table->clCreateSampler = sampler;
    table->clCreateSamplerWithProperties = sampler_with_properties;
    table->clCreateCommandQueueWithProperties = queue_with_properties;
    table->clCreateProgramWithIL = program_with_il;
    table->clCloneKernel = clone_kernel;
    table->clEnqueueMapImage = map_image;
    table->clSVMAlloc = allocate_shared;
}
