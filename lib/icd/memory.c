#include "icd/memory.h"

#include <stdlib.h>

#include "icd/answer.h"
#include "icd/platform.h"
#include "icd/slots.h"
#include "icd/spares.h"
#include "memory/buffer.h"

static const cl_mem_flags KERNEL_ACCESS = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
static const cl_mem_flags HOST_ACCESS =
    CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
static const cl_mem_flags HOST_POINTER = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

enum {
    PADDING = 512 /* drivers round a buffer up, and programs that write a little past its end rely on that */
};

typedef struct yk_destructor {
    struct yk_destructor *next;
    void(CL_CALLBACK *call)(cl_mem mem, void *user_data);
    void *user_data;
} yk_destructor;

/* Only destroying waits for the buffer's work, as it must where the host has its address or is to be told. */
static void close_buffer(cl_mem mem)
{
    if (mem->buffer && !mem->host_pointer && !mem->buffer->host.is_fixed && !mem->destructors)
        yk_spares_give(mem->object.context, mem->buffer);
    else
        yoke_buffer_destroy(mem->buffer);
}

static void destroy(void *self)
{
    cl_mem mem = self;
    if (!mem->parent)
        close_buffer(mem);
    for (yk_destructor *it = mem->destructors, *next; it; it = next) {
        next = it->next;
        it->call(mem, it->user_data);
        free(it);
    }
    free(mem->mappings);
    yk_drop(mem->parent);
}

static bool are_valid(cl_mem_flags flags)
{
    return !(flags & ~(KERNEL_ACCESS | HOST_ACCESS | HOST_POINTER)) &&
           __builtin_popcountll(flags & KERNEL_ACCESS) <= 1 &&
           __builtin_popcountll(flags & HOST_ACCESS) <= 1 &&
           (!(flags & CL_MEM_USE_HOST_PTR) || (flags & HOST_POINTER) == CL_MEM_USE_HOST_PTR);
}

static cl_int check_new(cl_context context, cl_mem_flags flags, size_t size, const void *host)
{
    if (!yk_is(YK_CONTEXT, context))
        return CL_INVALID_CONTEXT;
    if (!are_valid(flags))
        return CL_INVALID_VALUE;
    if (size == 0 || size > yk_offered_memory(context->manager))
        return CL_INVALID_BUFFER_SIZE;
    bool takes_host = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
    return takes_host == (host != NULL) ? CL_SUCCESS : CL_INVALID_HOST_PTR;
}

static yoke_status open_buffer(cl_mem mem, size_t size, void *host)
{
    yoke_manager *manager = mem->object.context->manager;
    if (mem->flags & CL_MEM_USE_HOST_PTR) {
        mem->host_pointer = host;
        return yk_buffer_create_over(manager, size, host, &mem->buffer);
    }
    size_t padded = yk_min(yoke_round_up(size, PADDING), yk_largest_stretched(manager));
    yoke_status status = yk_spares_take(mem->object.context, padded, &mem->buffer);
    return status || !host ? status : yoke_buffer_write(mem->buffer, 0, size, host);
}

static cl_mem create(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *code_out)
{
    cl_int code = check_new(context, flags, size, host);
    cl_mem mem = code ? NULL : yk_object_create(YK_MEM, context, destroy);
    if (!mem)
        return yk_hand_out(NULL, code ? code : CL_OUT_OF_HOST_MEMORY, code_out);
    mem->flags = flags ? flags : CL_MEM_READ_WRITE;
    mem->bytes.end = size;
    return yk_hand_out(mem, yk_code_of(context, open_buffer(mem, size, host)), code_out);
}

/* A sub-buffer may allow no more than its parent. */
static bool narrow(cl_mem_flags flags, cl_mem_flags parent)
{
    cl_mem_flags kernel_limit = parent & (CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY);
    cl_mem_flags host_use = flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY);
    return !(kernel_limit && (flags & KERNEL_ACCESS & ~kernel_limit)) &&
           !((parent & HOST_ACCESS) && (host_use & ~parent));
}

static cl_int check_part(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                         const cl_buffer_region *region)
{
    if (!yk_is(YK_MEM, parent) || parent->parent)
        return CL_INVALID_MEM_OBJECT;
    if (!are_valid(flags) || (flags & HOST_POINTER) || !narrow(flags, parent->flags) ||
        type != CL_BUFFER_CREATE_TYPE_REGION || !region)
        return CL_INVALID_VALUE;
    if (region->size == 0)
        return CL_INVALID_BUFFER_SIZE;
    if (!yk_mem_has(parent, region->origin, region->size))
        return CL_INVALID_VALUE;
    return region->origin % YK_SUB_BUFFER_ALIGNMENT ? CL_MISALIGNED_SUB_BUFFER_OFFSET : CL_SUCCESS;
}

static cl_mem create_part(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void *info,
                          cl_int *code_out)
{
    const cl_buffer_region *region = info;
    cl_int code = check_part(parent, flags, type, region);
    cl_mem mem = code ? NULL : yk_object_create(YK_MEM, parent->object.context, destroy);
    if (!mem)
        return yk_hand_out(NULL, code ? code : CL_OUT_OF_HOST_MEMORY, code_out);
    yk_hold(parent);
    mem->parent = parent;
    mem->buffer = parent->buffer;
    mem->bytes = yk_mem_span(parent, region->origin, region->size);
    mem->flags = flags | (parent->flags & HOST_POINTER);
    if (!(flags & KERNEL_ACCESS))
        mem->flags |= parent->flags & KERNEL_ACCESS;
    if (!(flags & HOST_ACCESS))
        mem->flags |= parent->flags & HOST_ACCESS;
    if (parent->host_pointer)
        mem->host_pointer = parent->host_pointer + region->origin;
    return yk_hand_out(mem, CL_SUCCESS, code_out);
}

cl_int yk_check_mem_on(cl_command_queue queue, cl_mem mem, unsigned host_access)
{
    if (!yk_is(YK_QUEUE, queue))
        return CL_INVALID_COMMAND_QUEUE;
    if (!yk_is(YK_MEM, mem))
        return CL_INVALID_MEM_OBJECT;
    if (mem->object.context != queue->object.context)
        return CL_INVALID_CONTEXT;
    if ((host_access & YOKE_READ) && (mem->flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS)))
        return CL_INVALID_OPERATION;
    if ((host_access & YOKE_WRITE) && (mem->flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)))
        return CL_INVALID_OPERATION;
    return CL_SUCCESS;
}

static cl_int retain(cl_mem mem)
{
    return yk_retain(YK_MEM, mem, CL_INVALID_MEM_OBJECT);
}

static cl_int release(cl_mem mem)
{
    return yk_release(YK_MEM, mem, CL_INVALID_MEM_OBJECT);
}

static cl_int add_destructor(cl_mem mem, void(CL_CALLBACK *call)(cl_mem mem, void *user_data),
                             void *user_data)
{
    if (!yk_is(YK_MEM, mem))
        return CL_INVALID_MEM_OBJECT;
    if (!call)
        return CL_INVALID_VALUE;
    yk_destructor *added = malloc(sizeof *added);
    if (!added)
        return CL_OUT_OF_HOST_MEMORY;
    *added = (yk_destructor){.call = call, .user_data = user_data};
    added->next = atomic_exchange(&mem->destructors, added);
    return CL_SUCCESS;
}

static cl_int get_info(cl_mem mem, cl_mem_info what, size_t room, void *to, size_t *size)
{
    yk_reply reply = {room, to, size};
    if (!yk_is(YK_MEM, mem))
        return CL_INVALID_MEM_OBJECT;
    switch (what) {
    case CL_MEM_TYPE:
        return YK_ANSWER(reply, cl_mem_object_type, CL_MEM_OBJECT_BUFFER);
    case CL_MEM_FLAGS:
        return YK_ANSWER(reply, cl_mem_flags, mem->flags);
    case CL_MEM_SIZE:
        return YK_ANSWER(reply, size_t, yk_span_size(mem->bytes));
    case CL_MEM_HOST_PTR:
        return YK_ANSWER(reply, void *, mem->host_pointer);
    case CL_MEM_MAP_COUNT:
        return YK_ANSWER(reply, cl_uint, mem->map_count);
    case CL_MEM_REFERENCE_COUNT:
        return YK_ANSWER(reply, cl_uint, mem->object.references);
    case CL_MEM_CONTEXT:
        return YK_ANSWER(reply, cl_context, mem->object.context);
    case CL_MEM_ASSOCIATED_MEMOBJECT:
        return YK_ANSWER(reply, cl_mem, mem->parent);
    case CL_MEM_OFFSET:
        return YK_ANSWER(reply, size_t, mem->bytes.begin);
    default:
        return CL_INVALID_VALUE;
    }
}

void yk_add_memory_calls(cl_icd_dispatch *table)
{
    table->clCreateBuffer = create;
    table->clCreateSubBuffer = create_part;
    table->clRetainMemObject = retain;
    table->clReleaseMemObject = release;
    table->clSetMemObjectDestructorCallback = add_destructor;
    table->clGetMemObjectInfo = get_info;
}
