/* Atomics, and which of them only update an element by a sum, a minimum or a maximum. A loop around a
 * compare-exchange counts as one if it does nothing else, and nothing that it reads gets out. */
#include <string.h>

#include "analyze.h"

enum {
    MOST_MEMBERS = 32
};

/* The instructions that see the element's old value. */
typedef struct exchange_loop {
    LLVMValueRef exchange, update, test;
    block *header;
    size_t count;
    LLVMValueRef members[MOST_MEMBERS];
} exchange_loop;

static const char exchange_key;

static yoke_type type_of(LLVMTypeRef type, bool is_signed)
{
    if (LLVMGetTypeKind(type) == LLVMFloatTypeKind)
        return YOKE_F32;
    if (LLVMGetTypeKind(type) == LLVMDoubleTypeKind)
        return YOKE_F64;
    if (width_of(type) == 64)
        return is_signed ? YOKE_I64 : YOKE_U64;
    return is_signed ? YOKE_I32 : YOKE_U32;
}

/* What follows "atomic_", "atomic_fetch_" or "atom_"; NULL for other functions. */
static const char *atomic_name(const callee *function)
{
    static const char *const starts[] = {"atomic_fetch_", "atomic_", "atom_"};
    for (size_t i = 0; i < sizeof starts / sizeof *starts; i++)
        if (starts_with(function->name, starts[i]))
            return function->name + strlen(starts[i]);
    return NULL;
}

bool is_in_exchange_loop(LLVMValueRef instruction, yk_access *out)
{
    const yk_access *update = *slot_of(&exchange_key, (uintptr_t)instruction);
    if (update) {
        out->kind = YK_ACCESS_UPDATE;
        out->type = update->type;
        out->op = update->op;
    }
    return update;
}

bool describe_atomic(LLVMValueRef call, const callee *function, yk_access *out)
{
    static const struct {
        const char *name;
        yoke_op op;
    } updates[] = {{"add", YOKE_SUM}, {"sub", YOKE_SUM}, {"inc", YOKE_SUM},
                   {"dec", YOKE_SUM}, {"min", YOKE_MIN}, {"max", YOKE_MAX}};
    const char *name = atomic_name(function);
    out->size = out->alignment = pointee_size(function);
    /* The compare-exchange of OpenCL C 2 has a second pointer. */
    if (!name || out->size < 4 || starts_with(name, "compare_"))
        return false;
    out->kind = YK_ACCESS_ATOMIC;
    if (is_in_exchange_loop(call, out) || LLVMGetFirstUse(call))
        return true;
    for (size_t i = 0; i < sizeof updates / sizeof *updates; i++) {
        if (starts_with(name, updates[i].name)) {
            out->kind = YK_ACCESS_UPDATE;
            out->type = type_of(LLVMTypeOf(call), has_signed_operands(function));
            out->op = updates[i].op;
        }
    }
    return true;
}

static LLVMValueRef without_casts(LLVMValueRef value)
{
    while (LLVMIsABitCastInst(value))
        value = LLVMGetOperand(value, 0);
    return value;
}

static bool is_member(const exchange_loop *loop, LLVMValueRef value)
{
    for (size_t i = 0; i < loop->count; i++)
        if (loop->members[i] == value)
            return true;
    return false;
}

static bool add_member(exchange_loop *loop, LLVMValueRef value)
{
    if (loop->count == MOST_MEMBERS)
        return false;
    if (!is_member(loop, value))
        loop->members[loop->count++] = value;
    return true;
}

static bool is_fresh(const exchange_loop *loop, LLVMValueRef value)
{
    value = without_casts(value);
    return LLVMIsAInstruction(value) && is_in_loop(block_of(value), loop->header);
}

/* The expected value is the last result, or loaded from the element. The first may also be a constant guess,
 * but a loop that holds on to one waits for another work-item. */
static bool add_sources(kernel *self, exchange_loop *loop, LLVMValueRef value)
{
    value = without_casts(value);
    if (is_member(loop, value))
        return true;
    if (LLVMIsALoadInst(value)) {
        LLVMValueRef from = LLVMGetOperand(value, 0);
        LLVMValueRef element = LLVMGetOperand(loop->exchange, 0);
        return only_parameter(self, from) == only_parameter(self, element) &&
               value_of(self, from) == value_of(self, element) && add_member(loop, value);
    }
    if (!LLVMIsAPHINode(value) || !add_member(loop, value))
        return false;
    for (unsigned i = 0; i < LLVMCountIncoming(value); i++) {
        LLVMValueRef source = LLVMGetIncomingValue(value, i);
        const block *from = block_at(LLVMGetIncomingBlock(value, i));
        bool repeats = from && is_in_loop(from, loop->header);
        if (!repeats && LLVMIsAConstant(without_casts(source)))
            continue;
        if ((repeats && !is_fresh(loop, source)) || !add_sources(self, loop, source))
            return false;
    }
    return true;
}

static bool add_users(exchange_loop *loop)
{
    for (size_t i = 0; i < loop->count; i++) {
        for (LLVMUseRef use = LLVMGetFirstUse(loop->members[i]); use; use = LLVMGetNextUse(use)) {
            LLVMValueRef user = LLVMGetUser(use);
            bool ends_loop = loop->members[i] == loop->test && LLVMIsABranchInst(user) &&
                             is_in_loop(block_of(user), loop->header);
            bool belongs = user == loop->update || user == loop->test || LLVMIsABitCastInst(user);
            if (!ends_loop && !is_member(loop, user) && !(belongs && add_member(loop, user)))
                return false;
        }
    }
    return true;
}

/* The update has the old value as one operand, and nothing that depends on it as another. */
static bool describe_update(const exchange_loop *loop, LLVMValueRef old, yk_access *out)
{
    LLVMValueRef update = loop->update;
    callee function = LLVMIsACallInst(update) ? callee_of(update) : (callee){.signature = ""};
    unsigned count =
        LLVMIsACallInst(update) ? LLVMGetNumArgOperands(update) : (unsigned)LLVMGetNumOperands(update);
    unsigned place = count;
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef operand = LLVMGetOperand(update, i);
        if (place == count && without_casts(operand) == old)
            place = i;
        else if (is_member(loop, operand))
            return false;
    }
    LLVMOpcode opcode = LLVMGetInstructionOpcode(update);
    const char *name = function.name + (function.name[0] == 'f');
    out->type = type_of(LLVMTypeOf(update), has_signed_operands(&function));
    bool is_real = out->type == YOKE_F32 || out->type == YOKE_F64;
    if (place == count || (!is_real && LLVMGetTypeKind(LLVMTypeOf(update)) != LLVMIntegerTypeKind))
        return false;
    if (strcmp(name, "min") == 0 || strcmp(name, "max") == 0) {
        out->op = name[1] == 'i' ? YOKE_MIN : YOKE_MAX;
        return is_real == (function.name[0] == 'f'); /* min and max are not defined for NaN */
    }
    out->op = YOKE_SUM;
    return opcode == LLVMFAdd || opcode == LLVMAdd ||
           ((opcode == LLVMFSub || opcode == LLVMSub) && place == 0) ||
           (starts_with(function.name, "llvm.fmuladd.") && place == 2);
}

/* The loop must end exactly when the exchange has succeeded. */
static bool find_test(const kernel *self, exchange_loop *loop, LLVMValueRef old)
{
    const block *last = only_exit(self, loop->header);
    LLVMValueRef branch = last ? LLVMGetBasicBlockTerminator(last->code) : NULL;
    if (!LLVMIsABranchInst(branch) || !LLVMIsAICmpInst(LLVMGetCondition(branch)))
        return false;
    loop->test = LLVMGetCondition(branch);
    LLVMValueRef a = without_casts(LLVMGetOperand(loop->test, 0));
    LLVMValueRef b = without_casts(LLVMGetOperand(loop->test, 1));
    bool stays_if_true = is_in_loop(block_at(LLVMGetSuccessor(branch, 0)), loop->header);
    return LLVMGetICmpPredicate(loop->test) == (stays_if_true ? LLVMIntNE : LLVMIntEQ) &&
           ((a == loop->exchange && b == old) || (a == old && b == loop->exchange));
}

/* Anything that lasts from one try to the next would show how often the exchange failed. */
static bool does_nothing_else(const kernel *self, const exchange_loop *loop)
{
    for (size_t i = loop->header->number; i < self->block_count; i++) {
        if (!is_in_loop(self->blocks[i], loop->header))
            continue;
        EACH_INSTRUCTION(it, self->blocks[i]->code)
        {
            bool lasts = LLVMIsAStoreInst(it) || LLVMIsAPHINode(it) || LLVMIsAAtomicRMWInst(it) ||
                         LLVMIsAAtomicCmpXchgInst(it) ||
                         (LLVMIsACallInst(it) && !starts_with(callee_of(it).name, "get_"));
            if (lasts && !is_member(loop, it))
                return false;
        }
    }
    return true;
}

static void mark_loop(kernel *self, LLVMValueRef exchange)
{
    LLVMValueRef old = without_casts(LLVMGetOperand(exchange, 1));
    exchange_loop loop = {.exchange = exchange,
                          .update = without_casts(LLVMGetOperand(exchange, 2)),
                          .header = block_of(exchange)->loop,
                          .count = 1,
                          .members = {exchange}};
    yk_access update = {0};
    if (!loop.header || !LLVMIsAInstruction(loop.update) ||
        only_parameter(self, LLVMGetOperand(exchange, 0)) < 0)
        return;
    if (!is_fresh(&loop, old) || !find_test(self, &loop, old) || !add_sources(self, &loop, old) ||
        !add_users(&loop) || !describe_update(&loop, old, &update) || !does_nothing_else(self, &loop))
        return;
    yk_access *kept = allocate(0, sizeof *kept);
    *kept = update;
    *slot_of(&exchange_key, (uintptr_t)exchange) = kept;
    for (size_t i = 0; i < loop.count; i++)
        if (LLVMIsALoadInst(loop.members[i]))
            *slot_of(&exchange_key, (uintptr_t)loop.members[i]) = kept;
}

void mark_exchange_loops(kernel *self)
{
    for (size_t i = 0; i < self->block_count; i++) {
        EACH_INSTRUCTION(it, self->blocks[i]->code)
        {
            callee function = LLVMIsACallInst(it) ? callee_of(it) : (callee){0};
            const char *name = atomic_name(&function);
            if (name && strcmp(name, "cmpxchg") == 0)
                mark_loop(self, it);
        }
    }
}
