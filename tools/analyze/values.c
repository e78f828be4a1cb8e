/* From LLVM's integers, pointers and vectors of integers to nodes. What is not recognised is opaque. */
#include <llvm/Config/llvm-config.h>

#include "analyze.h"

unsigned width_of(LLVMTypeRef type)
{
    if (LLVMGetTypeKind(type) == LLVMPointerTypeKind)
        return 64;
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind)
        type = LLVMGetElementType(type);
    if (LLVMGetTypeKind(type) != LLVMIntegerTypeKind || LLVMGetIntTypeWidth(type) > 64)
        return 0;
    return LLVMGetIntTypeWidth(type);
}

static node *scalar(const kernel *self, int parameter, uint64_t offset, unsigned width)
{
    size_t size = self->parameters[parameter].size;
    if (width % 8 || offset >= size || offset + width / 8 > size)
        return NULL;
    return make(YK_OP_SCALAR, width, (int64_t)(offset << SCALAR_SHIFT) + parameter, NULL, NULL);
}

static node *argument(const kernel *self, LLVMValueRef value, unsigned lane, unsigned width)
{
    if (is_pointer(value))
        return constant(64, 0);
    int parameter = 0;
    while (LLVMGetParam(self->function, (unsigned)parameter) != value)
        parameter++;
    return scalar(self, parameter, lane * width / 8, width);
}

static bool is_fixed(const node *offset, uint64_t *sum)
{
    if (offset->op == YK_OP_ADD)
        return is_fixed(offset->operands[0], sum) && is_fixed(offset->operands[1], sum);
    *sum += (uint64_t)offset->value;
    return offset->op == YK_OP_CONSTANT;
}

/* Through a parameter that the kernel never writes, the same offset always gives the same value. */
static node *loaded(kernel *self, LLVMValueRef load, unsigned lane, unsigned width)
{
    LLVMValueRef pointer = LLVMGetOperand(load, 0);
    int parameter = only_parameter(self, pointer);
    node *result = NULL;
    if (is_pointer(load))
        return NULL;
    if (parameter >= 0 && !(self->written >> parameter & 1) && !was_volatile(load) && width % 8 == 0) {
        node *offset = binary(YK_OP_ADD, value_of(self, pointer), constant(64, lane * width / 8));
        uint64_t fixed = 0;
        if (yk_takes_buffer(&self->parameters[parameter]))
            result = make(YK_OP_LOAD, width, parameter, offset, NULL);
        else if (self->parameters[parameter].kind == YK_TAKES_VALUE && is_fixed(offset, &fixed))
            result = scalar(self, parameter, fixed, width);
    }
    return result ? result : make_distinct(YK_OP_OPAQUE, width, YK_OPAQUE_LOADED, block_of(load));
}

static node *comparison(kernel *self, LLVMValueRef instruction, unsigned lane)
{
    LLVMValueRef left = LLVMGetOperand(instruction, 0);
    LLVMValueRef right = LLVMGetOperand(instruction, 1);
    if (!width_of(LLVMTypeOf(left)))
        return NULL;
    if (is_pointer(left) &&
        (only_parameter(self, left) < 0 || only_parameter(self, left) != only_parameter(self, right)))
        return NULL;
    node *a = lane_of(self, left, lane);
    node *b = lane_of(self, right, lane);
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(instruction);
    /* An offset below 0 is an address below its buffer. */
    yk_operation less = predicate >= LLVMIntSGT || is_pointer(left) ? YK_OP_LESS_S : YK_OP_LESS_U;
    switch (predicate) {
    case LLVMIntEQ:
        return binary(YK_OP_EQUAL, a, b);
    case LLVMIntNE:
        return negate(binary(YK_OP_EQUAL, a, b));
    case LLVMIntULT:
    case LLVMIntSLT:
        return binary(less, a, b);
    case LLVMIntUGT:
    case LLVMIntSGT:
        return binary(less, b, a);
    case LLVMIntUGE:
    case LLVMIntSGE:
        return negate(binary(less, a, b));
    default:
        return negate(binary(less, b, a));
    }
}

static bool is_flag_after_loop(kernel *self, LLVMValueRef phi, unsigned lane)
{
    const block *here = block_of(phi);
    if (here->loop == here || !here->dominator->loop || is_in_loop(here, here->dominator->loop))
        return false;
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        if (block_at(LLVMGetIncomingBlock(phi, i)) &&
            is_flag(lane_of(self, LLVMGetIncomingValue(phi, i), lane)))
            return LLVMCountIncoming(phi) > 1;
    return false;
}

/* One edge needs no condition. A flag gets them all, so that its test rules out each exit of the loop. */
static node *merged(kernel *self, LLVMValueRef phi, unsigned lane, bool from_within)
{
    block *here = block_of(phi);
    node *result = is_flag_after_loop(self, phi, lane) ? constant(width_of(LLVMTypeOf(phi)), 0) : NULL;
    for (unsigned i = LLVMCountIncoming(phi); i-- > 0;) {
        block *from = block_at(LLVMGetIncomingBlock(phi, i));
        if (!from || (from->number >= here->number) != from_within)
            continue;
        node *value = lane_of(self, LLVMGetIncomingValue(phi, i), lane);
        if (result)
            value =
                choose(edge_condition(self, from, here, from_within ? here : here->dominator), value, result);
        result = value;
    }
    return result;
}

/* What a loop's phi starts with, or what an iteration hands on. */
node *incoming(kernel *self, LLVMValueRef phi, bool from_within)
{
    return merged(self, phi, 0, from_within);
}

/* A loop's phi stays opaque unless close_loops finds how it moves. */
static node *phi_value(kernel *self, LLVMValueRef phi, unsigned lane, unsigned width)
{
    block *here = block_of(phi);
    if (here->loop != here)
        return merged(self, phi, lane, false);
    if (width > 1 && LLVMGetTypeKind(LLVMTypeOf(phi)) != LLVMVectorTypeKind)
        APPEND(self->carried, self->carried_count, phi);
    return make_distinct(YK_OP_OPAQUE, width, YK_OPAQUE_CARRIED, here);
}

static node *moved_lane(kernel *self, LLVMValueRef instruction, unsigned lane)
{
    LLVMValueRef first = LLVMGetOperand(instruction, 0);
    unsigned count = LLVMGetVectorSize(LLVMTypeOf(first));
    if (LLVMIsAShuffleVectorInst(instruction)) {
        int taken = LLVMGetMaskValue(instruction, lane);
        if (taken < 0)
            return NULL;
        return lane_of(self, LLVMGetOperand(instruction, (unsigned)taken / count), (unsigned)taken % count);
    }
    LLVMValueRef index = LLVMGetOperand(instruction, (unsigned)LLVMGetNumOperands(instruction) - 1);
    if (!LLVMIsAConstantInt(index) || LLVMConstIntGetZExtValue(index) >= count)
        return NULL;
    unsigned place = (unsigned)LLVMConstIntGetZExtValue(index);
    if (LLVMIsAExtractElementInst(instruction))
        return lane_of(self, first, place);
    return place == lane ? value_of(self, LLVMGetOperand(instruction, 1)) : lane_of(self, first, lane);
}

/* The address of a buffer is opaque, but drops out of a difference. */
static node *address(kernel *self, LLVMValueRef pointer, unsigned width)
{
    int parameter = only_parameter(self, pointer);
    if (parameter < 0)
        return NULL;
    void **start = slot_of(&self->parameters[parameter], 0);
    if (!*start)
        *start = make_distinct(YK_OP_OPAQUE, 64, YK_OPAQUE_POINTER, NULL);
    return resize(binary(YK_OP_ADD, *start, value_of(self, pointer)), width, false);
}

static node *conversion(kernel *self, LLVMValueRef instruction, unsigned lane, unsigned width)
{
    LLVMValueRef from = LLVMGetOperand(instruction, 0);
    LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode == LLVMPtrToInt && is_pointer(from))
        return address(self, from, width);
    unsigned from_width = width_of(LLVMTypeOf(from));
    if (!from_width || opcode == LLVMIntToPtr || (opcode == LLVMBitCast && from_width != width))
        return NULL;
    return resize(lane_of(self, from, lane), width, opcode == LLVMSExt);
}

static node *arithmetic(kernel *self, LLVMValueRef instruction, unsigned lane)
{
    static const yk_operation operations[] = {[LLVMAdd] = YK_OP_ADD,
                                              [LLVMSub] = YK_OP_SUBTRACT,
                                              [LLVMMul] = YK_OP_MULTIPLY,
                                              [LLVMUDiv] = YK_OP_DIVIDE_U,
                                              [LLVMSDiv] = YK_OP_DIVIDE_S,
                                              [LLVMURem] = YK_OP_REMAINDER_U,
                                              [LLVMSRem] = YK_OP_REMAINDER_S,
                                              [LLVMShl] = YK_OP_SHIFT_LEFT,
                                              [LLVMLShr] = YK_OP_SHIFT_RIGHT_U,
                                              [LLVMAShr] = YK_OP_SHIFT_RIGHT_S,
                                              [LLVMAnd] = YK_OP_AND,
                                              [LLVMOr] = YK_OP_OR,
                                              [LLVMXor] = YK_OP_XOR};
    size_t opcode = LLVMGetInstructionOpcode(instruction);
    if (opcode >= sizeof operations / sizeof *operations || !operations[opcode])
        return NULL;
    node *a = lane_of(self, LLVMGetOperand(instruction, 0), lane);
    return binary(operations[opcode], a, lane_of(self, LLVMGetOperand(instruction, 1), lane));
}

static node *selected(kernel *self, LLVMValueRef select, unsigned lane)
{
    LLVMValueRef condition = LLVMGetOperand(select, 0);
    bool by_lane = LLVMGetTypeKind(LLVMTypeOf(condition)) == LLVMVectorTypeKind;
    node *a = lane_of(self, LLVMGetOperand(select, 1), lane);
    node *b = lane_of(self, LLVMGetOperand(select, 2), lane);
    return choose(lane_of(self, condition, by_lane ? lane : 0), a, b);
}

static node *computed(kernel *self, LLVMValueRef instruction, unsigned lane, unsigned width)
{
    switch (LLVMGetInstructionOpcode(instruction)) {
    case LLVMLoad:
        return loaded(self, instruction, lane, width);
    case LLVMGetElementPtr:
        return element_offset(self, instruction);
    case LLVMICmp:
        return comparison(self, instruction, lane);
    case LLVMPHI:
        return phi_value(self, instruction, lane, width);
    case LLVMSelect:
        return selected(self, instruction, lane);
    case LLVMCall:
        return builtin_value(self, instruction, lane);
    case LLVMExtractElement:
    case LLVMInsertElement:
    case LLVMShuffleVector:
        return moved_lane(self, instruction, lane);
    default:
        if (LLVMIsACastInst(instruction))
            return conversion(self, instruction, lane, width);
        return arithmetic(self, instruction, lane);
    }
}

static node *fixed_value(kernel *self, LLVMValueRef value, unsigned lane, unsigned width)
{
    if (LLVMIsAArgument(value))
        return argument(self, value, lane, width);
    if (LLVMIsAConstantInt(value))
        return constant(width, LLVMConstIntGetSExtValue(value));
    if (LLVMIsNull(value))
        return constant(width, 0);
    if (LLVMIsAConstantVector(value))
        return value_of(self, LLVMGetOperand(value, lane));
    if (!LLVMIsAConstantDataVector(value))
        return NULL;
#if LLVM_VERSION_MAJOR >= 15
    return value_of(self, LLVMGetAggregateElement(value, lane));
#else
    return value_of(self, LLVMGetElementAsConstant(value, lane));
#endif
}

node *lane_of(kernel *self, LLVMValueRef value, unsigned lane)
{
    unsigned width = width_of(LLVMTypeOf(value));
    yk_opacity opacity = is_pointer(value) ? YK_OPAQUE_POINTER : YK_OPAQUE_OPERATION;
    if (!width)
        fail("the source uses an integer of more than 64 bits");
    if (!LLVMIsAInstruction(value)) {
        node *result = fixed_value(self, value, lane, width);
        return result ? result : make_distinct(YK_OP_OPAQUE, width, opacity, NULL);
    }
    void **known = slot_of(value, lane);
    if (!*known)
        *known = computed(self, value, lane, width);
    if (!*known)
        *known = make_distinct(YK_OP_OPAQUE, width, opacity, block_of(value));
    return *known;
}

node *value_of(kernel *self, LLVMValueRef value)
{
    return lane_of(self, value, 0);
}
