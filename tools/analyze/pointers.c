/* Where pointers come from, and how far they have moved. */
#include "analyze.h"

bool is_pointer(LLVMValueRef value)
{
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMPointerTypeKind;
}

static LLVMOpcode opcode_of(LLVMValueRef value)
{
    return LLVMIsAConstantExpr(value) ? LLVMGetConstOpcode(value) : LLVMGetInstructionOpcode(value);
}

static void trace_source(const kernel *self, LLVMValueRef pointer, origin *found)
{
    for (unsigned i = 0; i < self->parameter_count; i++) {
        if (pointer == LLVMGetParam(self->function, i)) {
            found->parameters |= (parameter_set)1 << i;
            return;
        }
    }
    unsigned space = LLVMGetPointerAddressSpace(LLVMTypeOf(pointer));
    bool is_apart = space == SPACE_PRIVATE || space == SPACE_LOCAL;
    if (LLVMIsAGlobalVariable(pointer) || LLVMIsAConstantPointerNull(pointer) || LLVMIsUndef(pointer) ||
        (is_apart && opcode_of(pointer) != LLVMIntToPtr))
        found->other = true;
    else
        found->unknown = true;
}

static void trace(const kernel *self, LLVMValueRef pointer, origin *found)
{
    switch (opcode_of(pointer)) {
    case LLVMGetElementPtr:
    case LLVMBitCast:
    case LLVMAddrSpaceCast:
        trace(self, LLVMGetOperand(pointer, 0), found);
        break;
    case LLVMSelect:
    case LLVMPHI:
        if (*slot_of(found, (uintptr_t)pointer))
            break;
        *slot_of(found, (uintptr_t)pointer) = found;
        for (unsigned i = opcode_of(pointer) == LLVMSelect; i < (unsigned)LLVMGetNumOperands(pointer); i++)
            trace(self, LLVMGetOperand(pointer, i), found);
        break;
    default:
        trace_source(self, pointer, found);
    }
}

origin origin_of(const kernel *self, LLVMValueRef pointer)
{
    void **known = slot_of(self, (uintptr_t)pointer);
    if (!*known) {
        *known = allocate(0, sizeof(origin));
        trace(self, pointer, *known);
    }
    return *(origin *)*known;
}

int only_parameter(const kernel *self, LLVMValueRef pointer)
{
    origin found = origin_of(self, pointer);
    for (unsigned i = 0; i < self->parameter_count && !found.other && !found.unknown; i++)
        if (found.parameters == (parameter_set)1 << i)
            return (int)i;
    return -1;
}

static node *chosen_from(kernel *self, LLVMValueRef pointer, unsigned parameter)
{
    LLVMOpcode opcode = LLVMGetInstructionOpcode(pointer);
    if (opcode == LLVMSelect)
        return choose(value_of(self, LLVMGetOperand(pointer, 0)),
                      comes_from(self, LLVMGetOperand(pointer, 1), parameter),
                      comes_from(self, LLVMGetOperand(pointer, 2), parameter));
    if (opcode != LLVMPHI)
        return comes_from(self, LLVMGetOperand(pointer, 0), parameter);
    block *here = block_of(pointer);
    if (here->loop == here)
        return always();
    node *condition = negate(always());
    for (unsigned i = 0; i < LLVMCountIncoming(pointer); i++) {
        block *from = block_at(LLVMGetIncomingBlock(pointer, i));
        if (from)
            condition =
                one_of(condition, both(edge_condition(self, from, here, here->dominator),
                                       comes_from(self, LLVMGetIncomingValue(pointer, i), parameter)));
    }
    return condition;
}

node *comes_from(kernel *self, LLVMValueRef pointer, unsigned parameter)
{
    origin found = origin_of(self, pointer);
    if (found.unknown || only_parameter(self, pointer) == (int)parameter)
        return always();
    if (!(found.parameters >> parameter & 1))
        return negate(always());
    void **known = slot_of(&self->parameters[parameter], (uintptr_t)pointer);
    if (!*known)
        *known = chosen_from(self, pointer, parameter);
    return *known;
}

node *element_offset(kernel *self, LLVMValueRef gep)
{
    node *offset = value_of(self, LLVMGetOperand(gep, 0));
    LLVMTypeRef type = LLVMGetGEPSourceElementType(gep);
    for (unsigned i = 1; i < (unsigned)LLVMGetNumOperands(gep); i++) {
        node *index = resize(value_of(self, LLVMGetOperand(gep, i)), 64, true);
        if (i > 1 && LLVMGetTypeKind(type) == LLVMStructTypeKind) {
            unsigned field = (unsigned)index->value;
            offset = binary(YK_OP_ADD, offset,
                            constant(64, (int64_t)LLVMOffsetOfElement(self->layout, type, field)));
            type = LLVMStructGetTypeAtIndex(type, field);
            continue;
        }
        if (i > 1)
            type = LLVMGetElementType(type);
        int64_t size = (int64_t)LLVMABISizeOfType(self->layout, type);
        node *distance = index->op == YK_OP_CONSTANT
                             ? constant(64, (int64_t)((uint64_t)index->value * (uint64_t)size))
                             : binary(YK_OP_MULTIPLY, index, constant(64, size));
        offset = binary(YK_OP_ADD, offset, distance);
    }
    return offset;
}
