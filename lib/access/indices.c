/* Bounds of an offset that is made of loaded values. In values[j] with rows[i] <= j < rows[i + 1], one
 * element of `rows` bounds it from below, and another from above. Values near their type's ends would let it
 * wrap, so it is evaluated again on the premise that all are small, which a run can check. */
#include <stdlib.h>

#include "access/shape.h"

enum {
    PROBE = 1023 /* the largest value with which the scales are first found */
};

typedef struct premise {
    const yk_access *access;
    yk_case within;
    yk_loads loads;
    size_t lesser, greater; /* if they differ, two of the loads whose values are in order */
    bool takes_one_side;    /* the other may be a constant */
} premise;

/* sign * offset <= sign * (the sum of scale * value) + shift */
typedef struct side {
    int64_t scales[YK_INDEX_SOURCES];
    yk_wide shift;
    yk_wide midway; /* the right side, with each value in the middle of its range */
} side;

typedef struct search {
    yk_domain *domain;
    yk_linear offset;
    int sign;
    size_t count;
    yk_linear values[YK_INDEX_SOURCES];
    side best;
} search;

/* Gives each value from `next` on no scale, or the factor of one of the offset's terms. */
static void try_scales(search *self, side tried, const yk_linear *rest, size_t next)
{
    if (next == self->count) {
        tried.shift = yk_upper_bound(self->domain, rest);
        tried.midway += tried.shift;
        if (yk_magnitude(tried.shift) < YK_POWER(YK_SHAPE_BITS) && tried.midway < self->best.midway)
            self->best = tried;
        return;
    }
    try_scales(self, tried, rest, next + 1);
    yk_wide most = yk_rough_range(self->domain, &self->values[next]).high;
    for (unsigned i = 0; i < self->offset.count && self->domain->fuel > 0; i++) {
        side scaled = tried;
        yk_wide scale = yk_magnitude(self->offset.factors[i]);
        yk_linear less = yk_sum(rest, &self->values[next], -self->sign * scale);
        scaled.scales[next] = (int64_t)scale;
        scaled.midway += self->sign * scale * most / 2;
        try_scales(self, scaled, &less, next + 1);
    }
}

/* Whether some value has a part in it. */
static bool find_side(search *self, int sign, side *out)
{
    yk_linear rest = yk_scaled(&self->offset, sign);
    bool is_used = false;
    self->sign = sign;
    self->best = (side){.shift = YK_POWER(YK_SHAPE_BITS), .midway = YK_POWER(120)};
    try_scales(self, (side){0}, &rest, 0);
    for (size_t i = 0; i < self->count; i++)
        is_used |= self->best.scales[i] > 0;
    *out = self->best;
    return is_used;
}

static bool assume_premise(yk_evaluator *trial, const premise *given, uint64_t largest, search *out)
{
    *out = (search){.domain = &trial->domain, .count = given->loads.count};
    for (size_t i = 0; i < out->count; i++) {
        uint32_t load = given->loads.nodes[i];
        yk_wide most = yk_type_range(trial->kernel->nodes[load].width, false).high;
        out->values[i] = yk_suppose(trial, load, (yk_interval){0, yk_least(largest, most)});
    }
    yk_linear rise = yk_sum(&out->values[given->greater], &out->values[given->lesser], -1);
    return yk_assume(&trial->domain, &rise) &&
           yk_assume_condition(trial, given->within.condition, given->within.holds) &&
           yk_enter_guard(trial, given->access->guard);
}

static bool find_sides(yk_evaluator *trial, const premise *given, yk_index_bounds *out)
{
    const yk_access *access = given->access;
    search state;
    if (!assume_premise(trial, given, out->largest, &state))
        return false;
    state.offset = yk_exact_value(trial, access->offset, true);
    side low, high;
    int sides = find_side(&state, -1, &low) + find_side(&state, 1, &high);
    if (sides + given->takes_one_side < 2 || yk_greatest(low.shift, high.shift) == YK_POWER(YK_SHAPE_BITS))
        return false;
    const yk_argument *argument = &trial->arguments[access->parameter];
    out->begin = (int64_t)(argument->offset - low.shift);
    out->end = (int64_t)(argument->offset + high.shift + access->size);
    bool fits = low.shift + high.shift < argument->size;
    for (size_t i = 0; i < state.count; i++) {
        out->sources[i].begin_scale = low.scales[i];
        out->sources[i].end_scale = high.scales[i];
        fits &= yk_greatest(low.scales[i], high.scales[i]) * out->largest < YK_POWER(YK_SHAPE_BITS);
    }
    return fits;
}

/* Sets the scales and both shifts, for values up to out->largest. */
static bool try_premise(yk_evaluator *self, const premise *given, yk_index_bounds *out)
{
    yk_evaluator *trial = yk_evaluator_create(self->kernel, &self->grid, self->arguments, self->compute);
    if (!trial)
        return false;
    trial->domain.fuel = self->domain.fuel;
    bool holds = find_sides(trial, given, out);
    self->domain.fuel = trial->domain.fuel;
    free(trial);
    return holds;
}

/* Any larger value leads past the argument's end. */
static uint64_t largest_useful(const yk_index_bounds *bounds, size_t count, const yk_argument *argument)
{
    yk_wide room = yk_greatest((yk_wide)argument->offset + argument->size - bounds->end, 0);
    yk_wide largest = 0;
    for (const yk_index_source *it = bounds->sources; it < bounds->sources + count; it++) {
        if (it->end_scale)
            largest = yk_greatest(largest, yk_floor(room, it->end_scale));
        else if (it->begin_scale)
            largest = yk_greatest(largest, yk_floor(argument->size, it->begin_scale));
    }
    return (uint64_t)largest + 1;
}

/* This is without the premise, which would hide the elements that break it. */
static bool locate_source(yk_evaluator *self, uint32_t node, yk_index_source *out)
{
    const yk_node *load = &self->kernel->nodes[node];
    yk_linear offset = yk_exact_value(self, load->operands[0], true);
    yk_shape shape;
    out->argument = (size_t)load->value;
    out->size = load->width / 8;
    out->gap = 0;
    if (!out->size || out->size & (out->size - 1) ||
        !yk_trace_offset(self, &offset, out->argument, out->size, &shape))
        return false;
    out->elements = yk_finish_pattern(&shape.pattern, self->grid.offset[self->grid.split]);
    out->elements.modes = YK_MAY_READ;
    yk_wide spacing = yk_gcd(yk_spacing(&offset), offset.constant + self->arguments[out->argument].offset);
    return spacing % out->size == 0;
}

/* Takes two loads such as rows[i] and rows[i + 1] to be in order, so that their difference cannot wrap.
 * Returns the bytes between them, or 0. */
static size_t assume_order(yk_evaluator *self, premise *given)
{
    const uint32_t *loads = given->loads.nodes;
    if (given->loads.count != 2)
        return 0;
    const yk_node *a = &self->kernel->nodes[loads[0]];
    const yk_node *b = &self->kernel->nodes[loads[1]];
    if (a->value != b->value || a->width != b->width ||
        !yk_is_surely_loaded(self->kernel, given->access, loads[0]) ||
        !yk_is_surely_loaded(self->kernel, given->access, loads[1]))
        return 0;
    yk_linear first = yk_exact_value(self, a->operands[0], true);
    yk_linear second = yk_exact_value(self, b->operands[0], true);
    yk_linear gap = yk_sum(&second, &first, -1);
    if (gap.lost || gap.count > 0 || yk_magnitude(gap.constant) >= self->arguments[a->value].size)
        return 0;
    given->greater = gap.constant > 0;
    given->lesser = !given->greater;
    return (size_t)yk_magnitude(gap.constant);
}

static bool find_bounds(yk_evaluator *self, const premise *given, yk_index_bounds *out)
{
    out->largest = PROBE;
    if (!try_premise(self, given, out))
        return false;
    out->largest = largest_useful(out, given->loads.count, &self->arguments[given->access->parameter]);
    return try_premise(self, given, out);
}

bool yk_note_index(yk_evaluator *self, yk_case within, yk_shape *shape)
{
    yk_index_bounds *bounds = &shape->note.index;
    size_t group = yk_max(self->grid.group[self->grid.split], 1);
    premise given = {.access = shape->access,
                     .within = within,
                     .takes_one_side = within.condition && yk_span_size(shape->pattern.items) <= group};
    size_t gap = 0;
    if (!yk_find_loads(self->kernel, shape->access, within, &given.loads))
        return false;
    if (!find_bounds(self, &given, bounds)) {
        gap = assume_order(self, &given);
        if (!gap || !find_bounds(self, &given, bounds))
            return false;
    }
    for (size_t i = 0; i < given.loads.count; i++)
        if (!locate_source(self, given.loads.nodes[i], &bounds->sources[i]))
            return false;
    bounds->sources[given.lesser].gap = gap;
    bounds->count = given.loads.count;
    shape->note.why_wide.cause = YK_CAUSE_LOADED;
    return true;
}
