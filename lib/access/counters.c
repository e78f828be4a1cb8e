/* How often a loop may repeat. A test bounds that only if its variable cannot wrap before the test fails. */
#include "access/evaluate.h"

enum {
    MOST_TESTS = 8
};

/* A test, mirrored if need be so that its variable rises. The loop repeats while the variable is below `end`.
 */
typedef struct ascent {
    yk_linear first, end;
    yk_interval step;
    yk_interval window; /* of the values that do not wrap */
    bool falls;
} ascent;

static yk_interval mirrored(yk_interval range)
{
    return (yk_interval){-range.high, -range.low};
}

static bool find_ascent(yk_evaluator *self, const yk_node *test, ascent *out)
{
    const yk_node *nodes = self->kernel->nodes;
    bool signed_first = test->value & YK_TEST_SIGNED_FIRST;
    bool signed_end = test->value & YK_TEST_SIGNED;
    yk_linear step = yk_exact_value(self, test->operands[1], true);
    out->first = yk_exact_value(self, test->operands[0], signed_first);
    out->end = yk_exact_value(self, test->operands[2], signed_end);
    out->step = yk_range(&self->domain, &step);
    yk_interval own = yk_type_range(nodes[test->operands[0]].width, signed_first);
    yk_interval compared = yk_type_range(nodes[test->operands[2]].width, signed_end);
    out->window = (yk_interval){yk_greatest(own.low, compared.low), yk_least(own.high, compared.high)};
    bool falls = out->step.high <= 0;
    out->falls = false;
    if (falls)
        *out = (ascent){yk_scaled(&out->first, -1), yk_scaled(&out->end, -1), mirrored(out->step),
                        mirrored(out->window), true};
    if (test->value & YK_TEST_OR_EQUAL)
        out->end = yk_shifted(&out->end, 1);
    bool ends_ahead = test->value & YK_TEST_UNEQUAL || falls == !!(test->value & YK_TEST_GREATER);
    return out->step.low >= 0 && ends_ahead && !step.lost;
}

/* A test for inequality ends the loop only if the variable lands on the end. */
static bool lands(yk_domain *domain, const ascent *loop, const yk_linear *distance)
{
    return loop->step.low == loop->step.high && yk_range(domain, distance).low >= 0 &&
           yk_gcd(yk_spacing(distance), distance->constant) % loop->step.low == 0;
}

/* Whether the test bounds the counter. */
static bool apply_test(yk_evaluator *self, const yk_node *test, const yk_linear *counter)
{
    yk_domain *domain = &self->domain;
    ascent loop;
    if (!find_ascent(self, test, &loop) || loop.step.low == 0)
        return false;
    bool unequal = test->value & YK_TEST_UNEQUAL;
    yk_linear distance = yk_sum(&loop.end, &loop.first, -1);
    yk_interval reached = yk_range(domain, &loop.first);
    yk_wide overshoot = unequal ? 0 : loop.step.high - 1;
    reached.high = yk_greatest(reached.high, yk_upper_bound(domain, &loop.end) + overshoot);
    if (distance.lost || !yk_within(reached, loop.window) || (unequal && !lands(domain, &loop, &distance)))
        return false;

    yk_wide most = yk_greatest(yk_floor(yk_upper_bound(domain, &distance) - 1, loop.step.low) + 1, 0);
    yk_linear room = yk_constant(most);
    room = yk_sum(&room, counter, -1);
    yk_define(domain, &room);
    if (loop.step.low != loop.step.high)
        return true;
    yk_linear variable = yk_sum(&loop.first, counter, loop.step.low);
    if (unequal || yk_rough_range(domain, &variable).high > loop.window.high) {
        room = unequal ? loop.end : yk_constant(reached.high);
        room = yk_sum(&room, &variable, -1);
        yk_define(domain, &room);
    }
    /* After the loop no guard says so: a variable that starts before its end stops just past it. */
    if (!unequal && loop.end.count > 0 && yk_range(domain, &distance).low >= 0) {
        room = yk_shifted(&loop.end, overshoot);
        room = yk_sum(&room, &variable, -1);
        yk_define(domain, &room);
    }
    domain->symbols[counter->symbols[0]].exhaustive = true;
    return true;
}

yk_linear yk_tested_drift(yk_evaluator *self, const yk_node *test)
{
    yk_domain *domain = &self->domain;
    ascent loop;
    if (!find_ascent(self, test, &loop) || test->value & YK_TEST_UNEQUAL)
        return (yk_linear){.lost = true};
    yk_interval reached = yk_range(domain, &loop.first);
    reached.high = yk_greatest(reached.high, yk_upper_bound(domain, &loop.end) + loop.step.high - 1);
    if (!yk_within(reached, loop.window))
        return (yk_linear){.lost = true};
    yk_linear distance = yk_sum(&loop.end, &loop.first, -1);
    yk_wide most = yk_greatest(yk_upper_bound(domain, &distance) + loop.step.high - 1, 0);
    yk_linear rise =
        yk_any_within(domain, (yk_interval){0, most}, yk_cause_of(domain, &distance, YK_CAUSE_CARRIED));
    yk_linear room = yk_constant(reached.high);
    room = yk_sum(&room, &loop.first, -1);
    room = yk_sum(&room, &rise, -1);
    yk_define(domain, &room);
    return yk_scaled(&rise, loop.falls ? -1 : 1);
}

yk_linear yk_counter(yk_evaluator *self, const yk_node *node)
{
    yk_linear counter =
        yk_any_within(&self->domain, (yk_interval){0, YK_POWER(YK_COUNT_BITS)}, YK_CAUSE_ENDLESS);
    if (counter.lost)
        return counter;
    yk_symbol *symbol = &self->domain.symbols[counter.symbols[0]];
    const yk_node *test = &self->kernel->nodes[node->operands[0]];
    for (unsigned i = 0; i < MOST_TESTS && test->op == YK_OP_TEST; i++) {
        if (apply_test(self, test, &counter) && symbol->cause == YK_CAUSE_ENDLESS) {
            yk_linear bound = yk_value(self, test->operands[2]);
            symbol->cause = yk_cause_of(&self->domain, &bound, YK_CAUSE_NONE);
        }
        test = &self->kernel->nodes[test->operands[3]];
    }
    symbol->exhaustive &= node->value == 1;
    return counter;
}
