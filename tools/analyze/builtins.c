/* OpenCL's built-in functions: their names, and the values of those that addresses are made of. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analyze.h"

callee callee_of(LLVMValueRef call)
{
    callee result = {.signature = ""};
    LLVMValueRef function = LLVMGetCalledValue(call);
    if (LLVMIsAInlineAsm(function)) {
        const char *printed = LLVMPrintValueToString(function);
        result.assembly = strchr(printed, '"') + 1;
    }
    if (!LLVMIsAFunction(function) || !LLVMIsDeclaration(function))
        return result;
    size_t length = 0;
    const char *name = LLVMGetValueName2(function, &length);
    if (starts_with(name, "_Z")) {
        char *rest = NULL;
        length = strtoul(name + 2, &rest, 10);
        name = rest;
        result.signature = rest + strnlen(rest, length);
    } else if (!starts_with(name, "llvm.") && strcmp(name, "printf") != 0) {
        return result;
    }
    snprintf(result.name, sizeof result.name, "%.*s", (int)length, name);
    return result;
}

/* The letter of the first parameter's element type, behind any pointer, qualifiers and vector length. */
static char first_type(const callee *function, size_t *lanes)
{
    const char *at = function->signature;
    if (starts_with(at, "PU3AS"))
        at += strlen("PU3AS1");
    at += strspn(at, "PVK");
    if (starts_with(at, "U7_Atomic"))
        at += strlen("U7_Atomic");
    *lanes = 1;
    if (starts_with(at, "Dv")) {
        char *rest = NULL;
        *lanes = strtoul(at + 2, &rest, 10);
        at = rest + (*rest == '_');
    }
    return *at;
}

bool has_signed_operands(const callee *function)
{
    size_t lanes = 0;
    char type = first_type(function, &lanes);
    return type && strchr("casil", type);
}

/* 0 if it is not known. */
size_t pointee_size(const callee *function)
{
    static const char *const types_by_size[] = {"cah", "stD", "ijf", "lmd"};
    size_t lanes = 0;
    char type = first_type(function, &lanes);
    for (size_t i = 0; type && i < 4; i++)
        if (strchr(types_by_size[i], type))
            return (lanes + (lanes == 3)) << i;
    return 0;
}

static node *work_item_value(kernel *self, LLVMValueRef call, const char *name)
{
    static const struct {
        const char *name;
        yk_operation op;
    } functions[] = {{"get_global_id", YK_OP_GLOBAL_ID},        {"get_local_id", YK_OP_LOCAL_ID},
                     {"get_group_id", YK_OP_GROUP_ID},          {"get_global_size", YK_OP_GLOBAL_SIZE},
                     {"get_local_size", YK_OP_LOCAL_SIZE},      {"get_num_groups", YK_OP_GROUP_COUNT},
                     {"get_global_offset", YK_OP_GLOBAL_OFFSET}};
    if (strcmp(name, "get_work_dim") == 0)
        return make(YK_OP_WORK_DIM, 32, 0, NULL, NULL);
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        if (strcmp(name, functions[i].name) == 0)
            return make(functions[i].op, 64, 0, value_of(self, LLVMGetOperand(call, 0)), NULL);
    return NULL;
}

static node *integer_value(const char *name, node *const *operands, unsigned count, bool is_signed)
{
    yk_operation least = is_signed ? YK_OP_MIN_S : YK_OP_MIN_U;
    yk_operation greatest = is_signed ? YK_OP_MAX_S : YK_OP_MAX_U;
    node *x = operands[0];
    if (count == 1 && strcmp(name, "abs") == 0)
        return is_signed ? binary(greatest, x, binary(YK_OP_SUBTRACT, constant(x->width, 0), x)) : x;
    if (count == 2 && strcmp(name, "min") == 0)
        return binary(least, x, operands[1]);
    if (count == 2 && strcmp(name, "max") == 0)
        return binary(greatest, x, operands[1]);
    if (count == 3 && strcmp(name, "clamp") == 0)
        return binary(least, binary(greatest, x, operands[1]), operands[2]);
    if ((count != 2 || strcmp(name, "mul24") != 0) && (count != 3 || strcmp(name, "mad24") != 0))
        return NULL;
    node *product = binary(YK_OP_MULTIPLY, make(YK_OP_FITS_24, x->width, is_signed, x, NULL),
                           make(YK_OP_FITS_24, x->width, is_signed, operands[1], NULL));
    return count == 3 ? binary(YK_OP_ADD, product, operands[2]) : product;
}

static bool is_vector(LLVMValueRef value)
{
    return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMVectorTypeKind;
}

node *builtin_value(kernel *self, LLVMValueRef call, unsigned lane)
{
    callee function = callee_of(call);
    if (starts_with(function.name, "get_"))
        return work_item_value(self, call, function.name);
    unsigned count = LLVMGetNumArgOperands(call);
    node *operands[3] = {0};
    if (count == 0 || count > 3)
        return NULL;
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef operand = LLVMGetOperand(call, i);
        if (is_pointer(operand) || !width_of(LLVMTypeOf(operand)))
            return NULL;
        operands[i] = lane_of(self, operand, is_vector(operand) ? lane : 0);
    }
    bool is_signed = has_signed_operands(&function);
    if (starts_with(function.name, "convert_") && !strstr(function.name, "_sat"))
        return resize(operands[0], width_of(LLVMTypeOf(call)), is_signed);
    if (count == 3 && !is_vector(call) && strcmp(function.name, "select") == 0)
        return choose(binary(YK_OP_EQUAL, operands[2], constant(operands[2]->width, 0)), operands[0],
                      operands[1]);
    return integer_value(function.name, operands, count, is_signed);
}
