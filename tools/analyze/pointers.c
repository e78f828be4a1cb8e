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
