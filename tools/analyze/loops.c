/* Induction variables, and the tests that bound a loop's counter. */
#include <stdlib.h>

#include "analyze.h"

/* first + counter * step */
typedef struct progression {
    node *first, *step;
} progression;

/* A node that a loop uses has its home within that loop or before it. */
static bool is_invariant(const node *value, size_t header)
{
    return value->home < header;
}

static node *step_within(node *next, node *phi);

static node *sum_step(node *next, node *phi)
{
    node *varying = next->operands[0];
    node *added = next->operands[1];
    if (next->op == YK_OP_ADD && is_invariant(varying, phi->home)) {
        varying = next->operands[1];
        added = next->operands[0];
    }
    node *step = is_invariant(added, phi->home) ? step_within(varying, phi) : NULL;
    return step ? binary(next->op, step, resize(added, phi->width, true)) : NULL;
}

static node *chosen_step(node *next, node *phi)
{
    node *a = step_within(next->operands[1], phi);
    node *b = step_within(next->operands[2], phi);
    if (!a || !b || a == b)
        return a == b ? a : NULL;
    node *step = make_distinct(YK_OP_EITHER, phi->width, 0, NULL);
    step->operands[0] = a;
    step->operands[1] = b;
    step->home = phi->home;
    return step;
}

/* `next` less `phi`, modulo the width of `phi`; NULL if it is not known. */
static node *step_within(node *next, node *phi)
{
    if (next == phi)
        return constant(phi->width, 0);
    if (next->width < phi->width || is_invariant(next, phi->home))
        return NULL;
    if (next->mark == phi)
        return next->found;
    node *step = NULL;
    if (next->op == YK_OP_ADD || next->op == YK_OP_SUBTRACT)
        step = sum_step(next, phi);
    else if (next->op == YK_OP_TRUNCATE || next->op == YK_OP_EXTEND_U || next->op == YK_OP_EXTEND_S)
        step = step_within(next->operands[0], phi);
    else if (next->op == YK_OP_SELECT)
        step = chosen_step(next, phi);
    next->mark = phi;
    next->found = step;
    return step;
}

static bool is_shrinking(const node *next, const node *phi)
{
    bool divides = next->op == YK_OP_DIVIDE_U || next->op == YK_OP_DIVIDE_S;
    bool shifts = next->op == YK_OP_SHIFT_RIGHT_U || next->op == YK_OP_SHIFT_RIGHT_S;
    return (divides || shifts) && next->operands[0] == phi && next->operands[1]->op == YK_OP_CONSTANT &&
           next->operands[1]->value > 0 && (divides || next->operands[1]->value < phi->width);
}

/* It is distinct, since it may get a test later. */
static node *drift(block *header, node *step)
{
    node *sum = make_distinct(YK_OP_DRIFT, step->width, 0, header);
    sum->operands[0] = header->counter;
    sum->operands[1] = step;
    return sum;
}

/* Other nodes refer to the phi's already, so it is changed in place. */
static void resolve(kernel *self, LLVMValueRef instruction)
{
    block *header = block_of(instruction);
    node *phi = value_of(self, instruction);
    node *first = incoming(self, instruction, false);
    node *next = incoming(self, instruction, true);
    node *step = step_within(next, phi);
    if (is_shrinking(next, phi)) {
        phi->op = YK_OP_SHRUNK;
        phi->value = next->op == YK_OP_DIVIDE_S || next->op == YK_OP_SHIFT_RIGHT_S;
        phi->operands[0] = first;
    } else if (step) {
        bool steady = is_invariant(step, header->number);
        phi->op = YK_OP_ADD;
        phi->value = 0;
        phi->operands[0] = first;
        phi->operands[1] =
            steady ? make(YK_OP_MULTIPLY, phi->width, 0, header->counter, step) : drift(header, step);
        phi->step = steady ? step : NULL;
    }
}

static bool find_progression(node *value, size_t header, progression *out)
{
    *out = (progression){value, constant(value->width, 0)};
    if (is_invariant(value, header))
        return true;
    if (value->step) {
        *out = (progression){value->operands[0], value->step};
        return value->home == header;
    }
    progression a, b;
    if (value->op == YK_OP_TRUNCATE && find_progression(value->operands[0], header, &a)) {
        *out = (progression){resize(a.first, value->width, true), resize(a.step, value->width, true)};
        return true;
    }
    bool adds = value->op == YK_OP_ADD || value->op == YK_OP_SUBTRACT;
    bool scales = value->op == YK_OP_MULTIPLY || value->op == YK_OP_SHIFT_LEFT;
    if ((!adds && !scales) || !find_progression(value->operands[0], header, &a) ||
        !find_progression(value->operands[1], header, &b))
        return false;
    out->first = binary(value->op, a.first, b.first);
    if (adds)
        out->step = binary(value->op, a.step, b.step);
    else if (is_invariant(value->operands[1], header))
        out->step = binary(value->op, a.step, b.first);
    else if (value->op == YK_OP_MULTIPLY && is_invariant(value->operands[0], header))
        out->step = binary(value->op, a.first, b.step);
    else
        return false;
    return true;
}

static node *make_test(block *header, int64_t bits, progression moves, node *bound, node *next)
{
    node *test = make_distinct(YK_OP_TEST, 1, bits, header);
    test->operands[0] = moves.first;
    test->operands[1] = moves.step;
    test->operands[2] = bound;
    test->operands[3] = next;
    return test;
}

/* A variable whose steps differ does not count the iterations, but its test still bounds it. */
static void add_drift_test(block *header, node *variable, int64_t bits, node *bound)
{
    node *sum = variable->operands[1];
    if (variable->op == YK_OP_ADD && sum->op == YK_OP_DRIFT && sum->operands[0] == header->counter &&
        sum->operands[1]->op != YK_OP_TEST && !(bits & YK_TEST_UNEQUAL))
        sum->operands[1] =
            make_test(header, bits, (progression){variable->operands[0], sum->operands[1]}, bound, always());
}

/* Adds a test to the loop's counter if `comparison` being `holds` makes one. */
static bool add_test(block *header, node *comparison, bool holds)
{
    bool on_right = is_invariant(comparison->operands[0], header->number);
    node *varying = comparison->operands[on_right];
    node *bound = comparison->operands[!on_right];
    int64_t bits = 0;
    if (comparison->op == YK_OP_EQUAL)
        bits = YK_TEST_UNEQUAL | YK_TEST_SIGNED;
    else
        bits = (on_right == holds) * YK_TEST_GREATER + !holds * YK_TEST_OR_EQUAL +
               (comparison->op == YK_OP_LESS_S) * YK_TEST_SIGNED;
    bool is_extended = varying->op == YK_OP_EXTEND_U || varying->op == YK_OP_EXTEND_S;
    if (is_extended ? varying->op == YK_OP_EXTEND_S : bits & YK_TEST_SIGNED)
        bits |= YK_TEST_SIGNED_FIRST;
    progression moves;
    node *variable = is_extended ? varying->operands[0] : varying;
    if (!is_invariant(bound, header->number))
        return false;
    if (!find_progression(variable, header->number, &moves)) {
        add_drift_test(header, variable, bits, bound);
        return false;
    }
    header->counter->operands[0] = make_test(header, bits, moves, bound, header->counter->operands[0]);
    return true;
}

/* Whether the condition is just one test. */
static bool add_tests(block *header, node *condition, bool holds)
{
    if (condition->op == YK_OP_NOT)
        return add_tests(header, condition->operands[0], !holds);
    if (condition->op == YK_OP_BOTH && holds) {
        add_tests(header, condition->operands[0], true);
        add_tests(header, condition->operands[1], true);
    }
    bool compares = condition->op == YK_OP_LESS_U || condition->op == YK_OP_LESS_S ||
                    (condition->op == YK_OP_EQUAL && !holds);
    return compares && add_test(header, condition, holds);
}

static node *repeat_condition(kernel *self, block *header)
{
    node *condition = negate(always());
    for (size_t i = 0; i < header->predecessor_count; i++)
        if (header->predecessors[i]->number >= header->number)
            condition = one_of(condition, edge_condition(self, header->predecessors[i], header, header));
    return condition;
}

void close_loops(kernel *self)
{
    node **repeats = allocate(self->block_count, sizeof(node *));
    for (size_t i = 0; i < self->block_count; i++) {
        block *header = self->blocks[i];
        if (header->loop != header)
            continue;
        header->counter = make_distinct(YK_OP_COUNTER, 64, 0, header);
        header->counter->operands[0] = always();
        repeats[i] = repeat_condition(self, header);
    }
    for (size_t i = 0; i < self->carried_count; i++) /* the list grows meanwhile */
        resolve(self, self->carried[i]);
    for (size_t i = 0; i < self->block_count; i++) {
        block *header = self->blocks[i];
        if (repeats[i])
            header->counter->value = add_tests(header, repeats[i], true) && only_exit(self, header) == header;
    }
    free(repeats);
}

/* After its loop, a counter has one value rather than each in turn. */
static bool has_spent_counter(node *value, const access_site *site)
{
    if (!value || value->mark == site)
        return false;
    value->mark = site;
    if (value->op == YK_OP_COUNTER) {
        const block *loop = site->block->loop;
        while (loop && loop->counter != value)
            loop = loop->outer;
        if (!loop)
            return true;
    }
    for (size_t i = 0; i < YK_NODE_OPERANDS; i++)
        if (has_spent_counter(value->operands[i], site))
            return true;
    return false;
}

/* Whether the guard alone says in which iterations the access happens. */
bool follows_counters(const access_site *site)
{
    for (const block *loop = site->block->loop; loop; loop = loop->outer)
        if (!loop->counter->value || loop == site->block)
            return false;
    return !has_spent_counter(site->offset, site) && !has_spent_counter(site->guard, site);
}
