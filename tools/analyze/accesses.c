/* Finding every instruction that may touch a buffer. One that is not known to be harmless may do anything. */
#include <stdlib.h>
#include <string.h>

#include "analyze.h"

static node *anywhere(void)
{
    return make(YK_OP_OPAQUE, 64, YK_OPAQUE_POINTER, NULL, NULL);
}

static access_site site_at(LLVMValueRef instruction, yk_access_kind kind, size_t size, size_t alignment)
{
    block *here = block_of(instruction);
    return (access_site){.access = {.kind = kind, .size = size, .alignment = alignment, .certain = true},
                         .offset = constant(64, 0),
                         .guard = here->guard,
                         .block = here,
                         .instruction = instruction};
}

/* Without a pointer, the site belongs to every buffer. */
static void add_to_buffers(kernel *self, access_site site, LLVMValueRef pointer)
{
    for (unsigned i = 0; i < self->parameter_count; i++) {
        node *is_chosen = pointer ? comes_from(self, pointer, i) : always();
        if (!yk_takes_buffer(&self->parameters[i]) || is_chosen == negate(always()))
            continue;
        access_site added = site;
        added.access.parameter = i;
        added.guard = guarded(site.guard, is_chosen);
        if (self->parameters[i].kind == YK_TAKES_CONSTANT)
            added.access.kind = YK_ACCESS_READ;
        APPEND(self->sites, self->site_count, added);
    }
}

/* The site's offset is from `pointer`. */
static void add(kernel *self, access_site site, LLVMValueRef pointer)
{
    origin from = origin_of(self, pointer);
    if ((!from.parameters && !from.unknown) || site.access.size == 0)
        return;
    site.access.certain &= only_parameter(self, pointer) >= 0;
    site.access.is_volatile = was_volatile(site.instruction);
    if (from.unknown || site.access.kind == YK_ACCESS_UNKNOWN)
        site.offset = anywhere();
    else
        site.offset = binary(YK_OP_ADD, value_of(self, pointer), site.offset);
    add_to_buffers(self, site, pointer);
}

void assume_anything(kernel *self, LLVMValueRef instruction)
{
    access_site site = {.access = {.kind = YK_ACCESS_UNKNOWN, .size = 1, .alignment = 1},
                        .offset = anywhere(),
                        .guard = always(),
                        .block = self->blocks[0],
                        .instruction = instruction};
    add_to_buffers(self, site, NULL);
}

static size_t size_of(const kernel *self, LLVMValueRef value)
{
    return LLVMStoreSizeOfType(self->layout, LLVMTypeOf(value));
}

static void add_load(kernel *self, LLVMValueRef load)
{
    access_site site = site_at(load, YK_ACCESS_READ, size_of(self, load), LLVMGetAlignment(load));
    site.access.certain = !is_in_exchange_loop(load, &site.access) && LLVMGetFirstUse(load);
    add(self, site, LLVMGetOperand(load, 0));
}

/* A vector of three is stored as one of four, whose last element a driver may leave out. */
static bool has_padding(LLVMValueRef value)
{
    if (LLVMIsAShuffleVectorInst(value))
        return LLVMGetMaskValue(value, LLVMGetNumMaskElements(value) - 1) < 0;
    if (LLVMIsAConstantVector(value))
        return LLVMIsUndef(LLVMGetOperand(value, (unsigned)LLVMGetNumOperands(value) - 1));
    return LLVMIsUndef(value) || LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMStructTypeKind;
}

static unsigned number_of_constant(LLVMValueRef value)
{
    static unsigned count;
    if (!LLVMIsAConstantInt(value) && !LLVMIsAConstantFP(value))
        return 0;
    void **number = slot_of(&count, (uintptr_t)value);
    if (!*number) {
        *number = allocate(0, sizeof count);
        *(unsigned *)*number = ++count;
    }
    return *(unsigned *)*number;
}

static void add_store(kernel *self, LLVMValueRef store)
{
    LLVMValueRef value = LLVMGetOperand(store, 0);
    access_site site = site_at(store, YK_ACCESS_WRITE, size_of(self, value), LLVMGetAlignment(store));
    site.access.certain = !has_padding(value);
    site.access.stored = number_of_constant(value);
    add(self, site, LLVMGetOperand(store, 1));
}

/* vload4, vstore_half2_rte, vloada_half3 and so on. */
static void add_vector(kernel *self, LLVMValueRef call, const char *name)
{
    bool stores = starts_with(name, "vstore");
    size_t lanes = strtoul(name + strcspn(name, "0123456789"), NULL, 10);
    lanes += lanes == 0;
    LLVMTypeRef type = LLVMTypeOf(stores ? LLVMGetOperand(call, 0) : call);
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
        type = LLVMGetElementType(type);
    size_t element = strstr(name, "_half") ? 2 : LLVMStoreSizeOfType(self->layout, type);
    bool aligned = strstr(name, "a_half");
    size_t stride = element * (lanes + (aligned && lanes == 3));
    access_site site = site_at(call, stores ? YK_ACCESS_WRITE : YK_ACCESS_READ,
                               aligned ? stride : element * lanes, aligned ? stride : element);
    site.access.certain = !(aligned && lanes == 3) && (stores || LLVMGetFirstUse(call));
    site.offset =
        binary(YK_OP_MULTIPLY, value_of(self, LLVMGetOperand(call, stores)), constant(64, (int64_t)stride));
    add(self, site, LLVMGetOperand(call, stores + 1U));
}

/* Copies `count` elements from the second operand to the first, `stride` elements apart in a buffer. */
static void add_copy(kernel *self, access_site site, node *count, node *stride)
{
    node *each = make_distinct(YK_OP_EACH, 64, 0, site.block);
    site.guard = guarded(site.guard, binary(YK_OP_LESS_U, each, resize(count, 64, false)));
    site.offset =
        binary(YK_OP_MULTIPLY, binary(YK_OP_MULTIPLY, each, stride), constant(64, (int64_t)site.access.size));
    add(self, site, LLVMGetOperand(site.instruction, 0));
    site.access.kind = YK_ACCESS_READ;
    if (is_pointer(LLVMGetOperand(site.instruction, 1)))
        add(self, site, LLVMGetOperand(site.instruction, 1));
}

static size_t alignment_of_operand(LLVMValueRef call, unsigned operand)
{
    unsigned kind = LLVMGetEnumAttributeKindForName("align", strlen("align"));
    LLVMAttributeRef alignment = LLVMGetCallSiteEnumAttribute(call, operand + 1, kind);
    return alignment ? LLVMGetEnumAttributeValue(alignment) : 1;
}

/* The copy of a struct. It is not certain, since a driver may leave out the padding. */
static void add_block_copy(kernel *self, LLVMValueRef call)
{
    node *length = value_of(self, LLVMGetOperand(call, 2));
    bool is_fixed = length->op == YK_OP_CONSTANT && (uint64_t)length->value <= INT32_MAX;
    access_site site =
        site_at(call, YK_ACCESS_WRITE, is_fixed ? (size_t)length->value : 1, alignment_of_operand(call, 0));
    site.access.certain = false;
    if (!is_fixed) {
        add_copy(self, site, length, constant(64, 1));
        return;
    }
    add(self, site, LLVMGetOperand(call, 0));
    site.access.kind = YK_ACCESS_READ;
    site.access.alignment = alignment_of_operand(call, 1);
    if (is_pointer(LLVMGetOperand(call, 1)))
        add(self, site, LLVMGetOperand(call, 1));
}

static void add_async_copy(kernel *self, LLVMValueRef call, const callee *function)
{
    size_t size = pointee_size(function);
    access_site site = site_at(call, YK_ACCESS_WRITE, size, size);
    site.access.certain = !strstr(function->signature, "Dv3_");
    node *stride =
        strstr(function->name, "strided") ? value_of(self, LLVMGetOperand(call, 3)) : constant(64, 1);
    add_copy(self, site, value_of(self, LLVMGetOperand(call, 2)), stride);
}

/* Mathematical functions with a second result: of the first's type, or an int for each lane. */
static bool add_second_result(kernel *self, LLVMValueRef call, const char *name)
{
    bool is_int = strcmp(name, "frexp") == 0 || strcmp(name, "remquo") == 0 || strcmp(name, "lgamma_r") == 0;
    if (!is_int && strcmp(name, "fract") != 0 && strcmp(name, "modf") != 0 && strcmp(name, "sincos") != 0)
        return false;
    unsigned count = LLVMGetNumArgOperands(call);
    if (count < 2 || !is_pointer(LLVMGetOperand(call, count - 1)))
        return false;
    LLVMTypeRef type = LLVMTypeOf(LLVMGetOperand(call, 0));
    size_t lanes = LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 1;
    size_t size = is_int ? sizeof(int32_t) * (lanes + (lanes == 3)) : LLVMABISizeOfType(self->layout, type);
    access_site site = site_at(call, YK_ACCESS_WRITE, size, size);
    site.access.certain = lanes != 3;
    add(self, site, LLVMGetOperand(call, count - 1));
    return true;
}

/* The instructions of kernels/yoke/vendor.h are known. */
static void add_assembly(kernel *self, LLVMValueRef call, const char *text)
{
    size_t length = strcspn(text, "\"");
    bool is_single = strcspn(text, ";") + 1 == length;
    bool is_double = starts_with(text, "atom.global.add.f64 $0, [$1], $2;");
    bool adds = is_double || starts_with(text, "atom.global.add.f32 $0, [$1], $2;");
    if (is_single && adds && LLVMIsAPtrToIntInst(LLVMGetOperand(call, 0))) {
        size_t size = is_double ? 8 : 4;
        access_site site =
            site_at(call, LLVMGetFirstUse(call) ? YK_ACCESS_ATOMIC : YK_ACCESS_UPDATE, size, size);
        site.access.type = is_double ? YOKE_F64 : YOKE_F32;
        add(self, site, LLVMGetOperand(LLVMGetOperand(call, 0), 0));
    } else if (!is_single || (!starts_with(text, "atom.shared.") && !starts_with(text, "shfl.sync.") &&
                              !starts_with(text, "bar.warp.sync "))) {
        assume_anything(self, call);
    }
}

/* A built-in function reaches memory only through its operands. */
static void add_operands(kernel *self, LLVMValueRef instruction, unsigned count)
{
    access_site site = site_at(instruction, YK_ACCESS_UNKNOWN, 1, 1);
    site.access.certain = false;
    for (unsigned i = 0; i < count; i++)
        if (is_pointer(LLVMGetOperand(instruction, i)))
            add(self, site, LLVMGetOperand(instruction, i));
}

static bool is_harmless(const char *name)
{
    return strstr(name, "prefetch") || strcmp(name, "printf") == 0 ||
           strcmp(name, "wait_group_events") == 0 || starts_with(name, "llvm.lifetime.");
}

static void add_call(kernel *self, LLVMValueRef call)
{
    callee function = callee_of(call);
    const char *name = function.name;
    access_site atomic = site_at(call, YK_ACCESS_ATOMIC, 0, 0);
    if (function.assembly)
        add_assembly(self, call, function.assembly);
    else if (!name[0])
        assume_anything(self, call);
    else if (strstr(name, "_fence"))
        self->fence = call;
    else if (starts_with(name, "vload") || starts_with(name, "vstore"))
        add_vector(self, call, name);
    else if (LLVMIsAMemIntrinsic(call))
        add_block_copy(self, call);
    else if (pointee_size(&function) && (strcmp(name, "async_work_group_copy") == 0 ||
                                         strcmp(name, "async_work_group_strided_copy") == 0))
        add_async_copy(self, call, &function);
    else if (describe_atomic(call, &function, &atomic.access))
        add(self, atomic, LLVMGetOperand(call, 0));
    else if (!is_harmless(name) && !add_second_result(self, call, name))
        add_operands(self, call, LLVMGetNumArgOperands(call));
}

static void add_instruction(kernel *self, LLVMValueRef instruction)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMLoad:
        add_load(self, instruction);
        break;
    case LLVMStore:
        add_store(self, instruction);
        break;
    case LLVMCall:
        add_call(self, instruction);
        break;
    case LLVMFence:
        self->fence = instruction;
        break;
    case LLVMAtomicRMW:
    case LLVMAtomicCmpXchg:
    case LLVMVAArg:
        add_operands(self, instruction, 1);
        break;
    default:
        break;
    }
}

/* Any use of a pointer but these may lead to a write: a store, a call, or the pointer's escape. */
static bool only_reads(LLVMValueRef instruction, unsigned operand)
{
    if (LLVMIsACallInst(instruction)) {
        callee function = callee_of(instruction);
        bool copies = LLVMIsAMemIntrinsic(instruction) || starts_with(function.name, "async_work_group_");
        return starts_with(function.name, "vload") || is_harmless(function.name) || (copies && operand == 1);
    }
    return LLVMIsALoadInst(instruction) || LLVMIsAGetElementPtrInst(instruction) ||
           LLVMIsABitCastInst(instruction) || LLVMIsAAddrSpaceCastInst(instruction) ||
           LLVMIsAPHINode(instruction) || LLVMIsASelectInst(instruction) || LLVMIsAICmpInst(instruction);
}

static void note_writes(kernel *self, LLVMValueRef instruction)
{
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(instruction); i++) {
        LLVMValueRef operand = LLVMGetOperand(instruction, i);
        if (is_pointer(operand) && !only_reads(instruction, i))
            self->written |= origin_of(self, operand).parameters;
    }
}

void find_accesses(kernel *self)
{
    for (size_t i = 0; i < self->block_count; i++)
        EACH_INSTRUCTION(instruction, self->blocks[i]->code)
    note_writes(self, instruction);
    find_guards(self);
    mark_exchange_loops(self);
    for (size_t i = 0; i < self->block_count; i++)
        EACH_INSTRUCTION(instruction, self->blocks[i]->code)
    add_instruction(self, instruction);
    close_loops(self);
    for (size_t i = 0; i < self->site_count; i++)
        self->sites[i].access.certain &= follows_counters(&self->sites[i]);
    join_branches(self);
}
