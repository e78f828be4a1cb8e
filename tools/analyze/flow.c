/* A kernel's control flow: dominators, loops, and the condition under which each block runs. */
#include "analyze.h"

block *block_at(LLVMBasicBlockRef code)
{
    return *slot_of(code, 0);
}

block *block_of(LLVMValueRef instruction)
{
    return block_at(LLVMGetInstructionParent(instruction));
}

/* Appends the blocks in postorder. */
static block *visit(kernel *self, LLVMBasicBlockRef code)
{
    if (block_at(code))
        return block_at(code);
    block *here = allocate(0, sizeof *here);
    *slot_of(code, 0) = here;
    here->code = code;
    LLVMValueRef end = LLVMGetBasicBlockTerminator(code);
    for (unsigned i = LLVMGetNumSuccessors(end); i-- > 0;) {
        block *next = visit(self, LLVMGetSuccessor(end, i));
        APPEND(here->successors, here->successor_count, next);
        APPEND(next->predecessors, next->predecessor_count, here);
    }
    APPEND(self->blocks, self->block_count, here);
    return here;
}

static block *common_dominator(block *a, block *b)
{
    while (a != b) {
        if (a->number > b->number)
            a = a->dominator;
        else
            b = b->dominator;
    }
    return a;
}

/* Back edges change no dominator, as long as each leads to a dominator. */
static void find_dominator(block *here)
{
    for (size_t i = 0; i < here->predecessor_count; i++) {
        block *before = here->predecessors[i];
        if (before->number < here->number)
            here->dominator = here->dominator ? common_dominator(here->dominator, before) : before;
    }
}

static void claim(block *header, block *member)
{
    if (member->loop == header)
        return;
    member->loop = header;
    for (size_t i = 0; i < member->predecessor_count; i++)
        claim(header, member->predecessors[i]);
}

/* Outer loops come first, so inner ones take their blocks from them. */
static bool find_loop(block *header)
{
    for (size_t i = 0; i < header->predecessor_count; i++) {
        block *latch = header->predecessors[i];
        if (latch->number < header->number)
            continue;
        if (common_dominator(header, latch) != header)
            return false;
        if (header->loop != header)
            header->outer = header->loop;
        header->loop = header;
        claim(header, latch);
    }
    return true;
}

bool find_blocks(kernel *self)
{
    visit(self, LLVMGetEntryBasicBlock(self->function));
    block **postorder = self->blocks;
    self->blocks = allocate(self->block_count, sizeof(block *));
    for (size_t i = 0; i < self->block_count; i++) {
        self->blocks[i] = postorder[self->block_count - 1 - i];
        self->blocks[i]->number = i;
    }
    for (size_t i = 0; i < self->block_count; i++)
        find_dominator(self->blocks[i]);
    for (size_t i = 0; i < self->block_count; i++)
        if (!find_loop(self->blocks[i]))
            return false;
    return true;
}

bool is_in_loop(const block *inner, const block *header)
{
    const block *loop = inner->loop;
    while (loop && loop != header)
        loop = loop->outer;
    return loop;
}

block *only_exit(const kernel *self, const block *header)
{
    block *found = NULL;
    for (size_t i = header->number; i < self->block_count; i++) {
        block *member = self->blocks[i];
        for (size_t k = 0; k < member->successor_count && is_in_loop(member, header); k++) {
            if (is_in_loop(member->successors[k], header))
                continue;
            if (found)
                return NULL;
            found = member;
        }
    }
    return found;
}

/* Whether control can leave `from` and miss `goal` in this iteration of the loops around `goal`. Other loops
 * are taken to end, so only their last iteration counts. */
static bool can_miss(block *from, const block *goal)
{
    if (from == goal || from->mark == goal)
        return false;
    from->mark = goal;
    if (from->successor_count == 0)
        return true;
    for (size_t i = 0; i < from->successor_count; i++) {
        block *next = from->successors[i];
        if (next->number <= from->number ? is_in_loop(goal, next) : can_miss(next, goal))
            return true;
    }
    return false;
}

static node *switch_condition(kernel *self, LLVMValueRef end, const block *to)
{
    node *tested = value_of(self, LLVMGetOperand(end, 0));
    node *taken = negate(always());
    node *no_case = always();
    if ((unsigned)LLVMGetNumOperands(end) != 2 * LLVMGetNumSuccessors(end))
        fail("this release of LLVM keeps the cases of a switch in an unknown way");
    for (unsigned i = 1; i < LLVMGetNumSuccessors(end); i++) {
        node *matches = binary(YK_OP_EQUAL, tested, value_of(self, LLVMGetOperand(end, 2 * i)));
        no_case = both(no_case, negate(matches));
        if (LLVMGetSuccessor(end, i) == to->code)
            taken = one_of(taken, matches);
    }
    return LLVMGetSwitchDefaultDest(end) == to->code ? one_of(taken, no_case) : taken;
}

static node *branch_condition(kernel *self, const block *from, const block *to)
{
    LLVMValueRef end = LLVMGetBasicBlockTerminator(from->code);
    if (LLVMIsASwitchInst(end))
        return switch_condition(self, end, to);
    if (!LLVMIsABranchInst(end))
        fail("the source has a kind of jump that Yoke does not follow");
    if (!LLVMIsConditional(end) || LLVMGetSuccessor(end, 0) == LLVMGetSuccessor(end, 1))
        return always();
    node *condition = value_of(self, LLVMGetCondition(end));
    return LLVMGetSuccessor(end, 0) == to->code ? condition : negate(condition);
}

/* The condition under which the edge is taken, once `since`, which dominates it, has run. */
node *edge_condition(kernel *self, block *from, const block *to, const block *since)
{
    node *condition = branch_condition(self, from, to);
    for (; from != since; from = from->dominator)
        condition = both(from->condition, condition);
    return condition;
}

/* The last iteration cannot miss a loop's last `break`, but its test still says which iteration that is. */
static bool is_break(const kernel *self, const block *here)
{
    const block *loop = here->dominator->loop;
    return here->predecessor_count == 1 && loop && !is_in_loop(here, loop) && !only_exit(self, loop);
}

static node *block_condition(kernel *self, block *here)
{
    if (!here->dominator || (!can_miss(here->dominator, here) && !is_break(self, here)))
        return always();
    node *condition = negate(always());
    for (size_t i = 0; i < here->predecessor_count; i++)
        if (here->predecessors[i]->number < here->number)
            condition = one_of(condition, edge_condition(self, here->predecessors[i], here, here->dominator));
    return condition;
}

void find_guards(kernel *self)
{
    for (size_t i = 0; i < self->block_count; i++) {
        block *here = self->blocks[i];
        here->condition = block_condition(self, here);
        here->guard = guarded(here->dominator ? here->dominator->guard : always(), here->condition);
    }
}
