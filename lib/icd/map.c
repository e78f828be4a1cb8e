/* Maps, which lend bytes of a buffer's host copy. */
#include "base/array.h"
#include "icd/command.h"
#include "icd/memory.h"
#include "icd/platform.h"
#include "icd/slots.h"
#include "memory/access.h"

typedef struct yk_mapping {
    yk_span bytes;
    yoke_access access;
} yk_mapping;

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER; /* of every buffer's mappings */

static bool add_mapping(cl_mem mem, yk_mapping mapping)
{
    pthread_mutex_lock(&mutex);
    bool has_room = YK_RESERVE(mem->mappings, mem->mapping_capacity, (size_t)mem->map_count + 1);
    if (has_room)
        mem->mappings[mem->map_count++] = mapping;
    pthread_mutex_unlock(&mutex);
    return has_room;
}

static bool take_mapping(cl_mem mem, const void *pointer, yk_mapping *out)
{
    pthread_mutex_lock(&mutex);
    size_t after = mem->map_count;
    while (after > 0 && mem->address + mem->mappings[after - 1].bytes.begin != pointer)
        after--;
    if (after > 0) {
        *out = mem->mappings[after - 1];
        mem->mappings[after - 1] = mem->mappings[--mem->map_count];
    }
    pthread_mutex_unlock(&mutex);
    return after > 0;
}

static yoke_status perform_lending(const yk_order *order)
{
    return yk_buffer_lend(order->part.buffer, order->part.bytes, order->part.access);
}

/* An access of 0 leaves nothing to do. */
static cl_int enqueue_lending(yk_enqueuing call, cl_mem mem, yk_span bytes, yoke_access access)
{
    yk_order order = {.perform = access ? perform_lending : NULL,
                      .bytes = access & YOKE_READ ? yk_span_size(bytes) : 0};
    order.part.buffer = mem->buffer;
    order.part.bytes = bytes;
    order.part.access = access;
    call.objects = (void *[]){mem};
    call.object_count = 1;
    return yk_enqueue(&call, &order);
}

/* The pointer is due at once, however long the command is held up. */
static cl_int fix_address(cl_mem mem)
{
    char *address = mem->address;
    yoke_status status = address ? YOKE_OK : yk_buffer_fix_address(mem->buffer, &address);
    if (!status)
        mem->address = address;
    return yk_code_of(mem->object.context, status);
}

static cl_int check_map(cl_command_queue queue, cl_mem mem, cl_map_flags flags, size_t offset, size_t size)
{
    const cl_map_flags keeping = CL_MAP_READ | CL_MAP_WRITE;
    unsigned host_access = flags & CL_MAP_READ ? YOKE_READ : 0;
    if (flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION))
        host_access |= YOKE_WRITE;
    cl_int code = yk_check_mem_on(queue, mem, host_access);
    if (code)
        return code;
    bool are_valid = !(flags & ~keeping) || flags == CL_MAP_WRITE_INVALIDATE_REGION;
    return are_valid && yk_mem_has(mem, offset, size) ? CL_SUCCESS : CL_INVALID_VALUE;
}

/* CL_MAP_WRITE alone keeps the bytes that the host does not write. */
static yoke_access access_for(cl_map_flags flags)
{
    if (flags == CL_MAP_WRITE_INVALIDATE_REGION)
        return YOKE_WRITE;
    return flags == CL_MAP_READ ? YOKE_READ : YOKE_READ_WRITE;
}

static void *map(cl_command_queue queue, cl_mem mem, cl_bool blocks, cl_map_flags flags, size_t offset,
                 size_t size, cl_uint count, const cl_event *events, cl_event *event, cl_int *code_out)
{
    cl_int code = check_map(queue, mem, flags, offset, size);
    if (!code)
        code = fix_address(mem);
    if (code)
        return yk_hand_out(NULL, code, code_out);
    yk_mapping mapping = {yk_mem_span(mem, offset, size), access_for(flags)};
    if (!add_mapping(mem, mapping))
        return yk_hand_out(NULL, CL_OUT_OF_HOST_MEMORY, code_out);
    char *pointer = mem->address + mapping.bytes.begin;
    yk_enqueuing call = {queue, CL_COMMAND_MAP_BUFFER, count, events, event, .blocks = blocks};
    code = enqueue_lending(call, mem, mapping.bytes, mapping.access);
    if (code)
        take_mapping(mem, pointer, &mapping);
    return yk_hand_out(code ? NULL : pointer, code, code_out);
}

static cl_int unmap(cl_command_queue queue, cl_mem mem, void *pointer, cl_uint count, const cl_event *events,
                    cl_event *event)
{
    cl_int code = yk_check_mem_on(queue, mem, 0);
    if (code)
        return code;
    yk_mapping mapping;
    if (!take_mapping(mem, pointer, &mapping))
        return CL_INVALID_VALUE;
    yk_enqueuing call = {queue, CL_COMMAND_UNMAP_MEM_OBJECT, count, events, .event = event};
    code = enqueue_lending(call, mem, mapping.bytes, mapping.access & YOKE_WRITE);
    if (code)
        add_mapping(mem, mapping);
    return code;
}

void yk_add_map_calls(cl_icd_dispatch *table)
{
    table->clEnqueueMapBuffer = map;
    table->clEnqueueUnmapMemObject = unmap;
}
