/* Where every branch writes the same place, that place is surely written, whatever the branches test. */
#include "analyze.h"

enum {
    MOST_ATOMS = 10
};

/* The comparisons that some conditions are made of. Bit i of a case says whether atom i holds. */
typedef struct atoms {
    size_t count, steps;
    const node *list[MOST_ATOMS];
    bool too_many;
} atoms;

static bool holds(atoms *seen, const node *condition, unsigned truths)
{
    seen->too_many |= ++seen->steps > 1 << 20;
    if (seen->too_many)
        return false;
    if (condition->op == YK_OP_CONSTANT)
        return condition->value;
    if (condition->op == YK_OP_NOT)
        return !holds(seen, condition->operands[0], truths);
    if (condition->op == YK_OP_BOTH)
        return holds(seen, condition->operands[0], truths) && holds(seen, condition->operands[1], truths);
    size_t i = 0;
    while (i < seen->count && seen->list[i] != condition)
        i++;
    seen->too_many = i == MOST_ATOMS;
    if (i == seen->count && !seen->too_many)
        seen->list[seen->count++] = condition;
    return truths >> i & 1;
}

static bool is_tautology(const node *condition)
{
    atoms seen = {0};
    for (unsigned truths = 0; truths < 1U << seen.count; truths++)
        if (!holds(&seen, condition, truths) || seen.too_many)
            return false;
    return true;
}

/* What `guard` adds to `outer`; never, if it is not within that. */
static node *condition_within(node *guard, const node *outer)
{
    node *condition = always();
    for (; guard != outer; guard = guard->operands[0]) {
        if (guard->op != YK_OP_GUARD)
            return negate(always());
        condition = both(guard->operands[1], condition);
    }
    return condition;
}

static bool is_same_write(const access_site *a, const access_site *b)
{
    return a->offset == b->offset && b->access.kind == YK_ACCESS_WRITE && b->access.certain &&
           a->access.parameter == b->access.parameter && a->access.size == b->access.size &&
           a->block->loop == b->block->loop;
}

/* The outermost guard within which this write or one like it always happens. It stays within the write's
 * loop, whose test says which iterations there are. */
static node *widest_guard(const kernel *self, const access_site *site)
{
    node *widest = site->guard;
    const node *limit = site->block->loop ? site->block->loop->guard : NULL;
    for (node *outer = site->guard; outer->op == YK_OP_GUARD && outer->operands[0] != limit;) {
        outer = outer->operands[0];
        node *written = negate(always());
        for (size_t i = 0; i < self->site_count; i++)
            if (is_same_write(site, &self->sites[i]))
                written = one_of(written, condition_within(self->sites[i].guard, outer));
        if (is_tautology(written))
            widest = outer;
    }
    return widest;
}

void join_branches(kernel *self)
{
    for (size_t i = 0; i < self->site_count; i++) {
        access_site *site = &self->sites[i];
        if (is_same_write(site, site))
            site->guard = widest_guard(self, site);
    }
}
