/* Making nodes. The few simplifications here undo the way in which C turns conditions into numbers and back.
 */
#include <search.h>
#include <string.h>

#include "analyze.h"

enum {
    FLAG_DEPTH = 4 /* of the choices that a test looks through */
};

static int compare_nodes(const void *a, const void *b)
{
    return memcmp(a, b, offsetof(node, home));
}

static node *intern(node wanted)
{
    static void *nodes;
    node **found = tsearch(&wanted, &nodes, compare_nodes);
    if (!found)
        fail("the helper program ran out of memory");
    if (*found != &wanted)
        return *found;
    for (size_t i = 0; i < YK_NODE_OPERANDS; i++)
        if (wanted.operands[i] && wanted.operands[i]->home > wanted.home)
            wanted.home = wanted.operands[i]->home;
    *found = allocate(0, sizeof wanted);
    **found = wanted;
    return *found;
}

node *make(yk_operation op, unsigned width, int64_t value, node *a, node *b)
{
    return intern((node){.op = op, .width = width, .value = value, .operands = {a, b}});
}

node *make_distinct(yk_operation op, unsigned width, int64_t value, const block *home)
{
    node *made = allocate(0, sizeof *made);
    *made = (node){.op = op, .width = width, .value = value, .home = home ? home->number : 0};
    return made;
}

/* Its value is sign-extended, so true is -1. */
node *constant(unsigned width, int64_t value)
{
    unsigned spare = 64 - width;
    return make(YK_OP_CONSTANT, width, (int64_t)((uint64_t)value << spare) >> spare, NULL, NULL);
}

node *always(void)
{
    return constant(1, 1);
}

static bool is_constant(const node *value)
{
    return value->op == YK_OP_CONSTANT;
}

static bool is_number(const node *value, int64_t number)
{
    return is_constant(value) && value->value == number;
}

node *negate(node *condition)
{
    if (is_constant(condition))
        return constant(1, !condition->value);
    if (condition->op == YK_OP_NOT)
        return condition->operands[0];
    return make(YK_OP_NOT, 1, 0, condition, NULL);
}

node *both(node *a, node *b)
{
    if (is_constant(a))
        return a->value ? b : a;
    if (is_constant(b))
        return b->value ? a : b;
    if (a == negate(b))
        return constant(1, 0);
    return a == b ? a : make(YK_OP_BOTH, 1, 0, a, b);
}

node *one_of(node *a, node *b)
{
    return negate(both(negate(a), negate(b)));
}

node *guarded(node *guard, node *condition)
{
    return condition == always() ? guard : make(YK_OP_GUARD, 1, 0, guard, condition);
}

static node *choose_condition(node *condition, node *a, node *b)
{
    if (a == always())
        return one_of(condition, b);
    if (b == always())
        return one_of(negate(condition), a);
    return one_of(both(condition, a), both(negate(condition), b));
}

node *choose(node *condition, node *a, node *b)
{
    if (is_constant(condition) || a == b)
        return condition->value ? a : b;
    if (a->width == 1)
        return choose_condition(condition, a, b);
    return intern((node){.op = YK_OP_SELECT, .width = a->width, .operands = {condition, a, b}});
}

bool is_flag(const node *value)
{
    return value->op == YK_OP_SELECT && is_constant(value->operands[1]) && is_constant(value->operands[2]);
}

/* Whether it is a choice that may end at a constant, as a flag that several branches set does. */
static bool may_be_flag(const node *value, unsigned depth)
{
    if (value->op != YK_OP_SELECT || depth == 0)
        return false;
    const node *a = value->operands[1];
    const node *b = value->operands[2];
    return is_constant(a) || is_constant(b) || may_be_flag(a, depth - 1) || may_be_flag(b, depth - 1);
}

static bool is_truth_value(const node *value)
{
    return is_flag(value) && is_number(value->operands[1], 1) && is_number(value->operands[2], 0);
}

static node *compare(yk_operation op, node *a, node *b);

/* Whether the value equals a constant or, without one, is odd. Asking each arm of a flag gives the
 * conditions under which it was set. */
static node *test_arms(node *value, node *wanted, unsigned depth)
{
    if (may_be_flag(value, depth))
        return choose(value->operands[0], test_arms(value->operands[1], wanted, depth - 1),
                      test_arms(value->operands[2], wanted, depth - 1));
    if (wanted)
        return compare(YK_OP_EQUAL, value, wanted);
    if (is_constant(value))
        return constant(1, value->value & 1);
    node *one = constant(value->width, 1);
    return compare(YK_OP_EQUAL, binary(YK_OP_AND, value, one), one);
}

node *resize(node *value, unsigned width, bool is_signed)
{
    if (value->width == width)
        return value;
    if (is_constant(value) && (is_signed || width < value->width))
        return constant(width, value->value);
    if (is_constant(value))
        return constant(width, (int64_t)((uint64_t)value->value & (((uint64_t)1 << value->width) - 1)));
    if (value->width == 1)
        return choose(value, constant(width, is_signed ? -1 : 1), constant(width, 0));
    if (is_flag(value))
        return choose(value->operands[0], resize(value->operands[1], width, is_signed),
                      resize(value->operands[2], width, is_signed));
    if (width == 1)
        return test_arms(value, NULL, FLAG_DEPTH);
    if (width < value->width)
        return make(YK_OP_TRUNCATE, width, 0, value, NULL);
    return make(is_signed ? YK_OP_EXTEND_S : YK_OP_EXTEND_U, width, 0, value, NULL);
}

static node *compare(yk_operation op, node *a, node *b)
{
    if (op == YK_OP_EQUAL && is_constant(a) && is_constant(b))
        return constant(1, a == b);
    if (a->width == 1)
        return compare(op, resize(a, 8, op == YK_OP_LESS_S), resize(b, 8, op == YK_OP_LESS_S));
    return make(op, 1, 0, a, b);
}

static node *combine_conditions(yk_operation op, node *a, node *b)
{
    if (op == YK_OP_AND)
        return both(a, b);
    if (op == YK_OP_OR)
        return one_of(a, b);
    if (op == YK_OP_XOR)
        return choose(b, negate(a), a);
    return resize(binary(op, resize(a, 8, false), resize(b, 8, false)), 1, false);
}

node *binary(yk_operation op, node *a, node *b)
{
    if (op == YK_OP_EQUAL && is_constant(b))
        return test_arms(a, b, FLAG_DEPTH);
    if (op == YK_OP_EQUAL || op == YK_OP_LESS_U || op == YK_OP_LESS_S)
        return compare(op, a, b);
    if (a->width == 1)
        return combine_conditions(op, a, b);
    if ((op == YK_OP_AND || op == YK_OP_OR) && is_truth_value(a) && is_truth_value(b))
        return resize(combine_conditions(op, a->operands[0], b->operands[0]), a->width, false);
    if ((op == YK_OP_ADD && is_number(b, 0)) ||
        (op == YK_OP_MULTIPLY && (is_number(b, 1) || is_number(a, 0))))
        return a;
    if (op == YK_OP_ADD && is_number(a, 0))
        return b;
    return make(op, a->width, 0, a, b);
}
