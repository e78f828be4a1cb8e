/* Bounds of an offset that is made of loaded values. In values[j] with rows[i] <= j < rows[i + 1], one
 * element of `rows` bounds it from below, and another from above. Values near their type's ends would let it
 * wrap, so it is evaluated again on the premise that all are small, which a run can check. */
#include <stdlib.h>

#include "access/shape.h"

enum {
    MOST_STEPS = 1024, /* of the search for loads */
    PROBE = 1023       /* the premise under which the scales are first found */
};

typedef struct loads {
    size_t count, steps;
    uint32_t nodes[YK_INDEX_SOURCES];
} loads;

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

/* False if there are too many. */
static bool find_loads(const yk_node *nodes, uint32_t index, loads *found)
{
    const yk_node *node = &nodes[index];
    if (++found->steps > MOST_STEPS)
        return false;
    if (node->op != YK_OP_LOAD) {
        for (unsigned i = node->op == YK_OP_SELECT; i < yk_operand_count(node->op); i++)
            if (!find_loads(nodes, node->operands[i], found))
                return false;
        return true;
    }
    for (size_t i = 0; i < found->count; i++)
        if (found->nodes[i] == index)
            return true;
    if (found->count == YK_INDEX_SOURCES)
        return false;
    found->nodes[found->count++] = index;
    return true;
}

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

/* False unless some value has a part in it. */
static bool find_side(search *self, int sign, side *out)
{
    yk_linear rest = yk_scaled(&self->offset, sign);
    bool is_used = false;
    self->sign = sign;
    self->best = (side){.midway = YK_POWER(120)};
    try_scales(self, (side){0}, &rest, 0);
    for (size_t i = 0; i < self->count; i++)
        is_used |= self->best.scales[i] > 0;
    *out = self->best;
    return is_used;
}

static bool find_sides(yk_evaluator *trial, const yk_access *access, const loads *found, yk_index_bounds *out)
{
    search state = {.domain = &trial->domain, .count = found->count};
    for (size_t i = 0; i < found->count; i++) {
        yk_wide most = yk_type_range(trial->kernel->nodes[found->nodes[i]].width, false).high;
        state.values[i] = yk_suppose(trial, found->nodes[i], (yk_interval){0, yk_least(out->largest, most)});
    }
    if (!yk_enter_guard(trial, access->guard))
        return false;
    state.offset = yk_exact_value(trial, access->offset, true);
    side low, high;
    if (!find_side(&state, -1, &low) || !find_side(&state, 1, &high))
        return false;
    const yk_argument *argument = &trial->arguments[access->parameter];
    out->begin = (int64_t)(argument->offset - low.shift);
    out->end = (int64_t)(argument->offset + high.shift + access->size);
    bool fits = low.shift + high.shift < argument->size;
    for (size_t i = 0; i < found->count; i++) {
        out->sources[i].begin_scale = low.scales[i];
        out->sources[i].end_scale = high.scales[i];
        fits &= yk_greatest(low.scales[i], high.scales[i]) * out->largest < YK_POWER(YK_SHAPE_BITS);
    }
    return fits;
}

/* Sets the scales and both shifts, for values up to out->largest. */
static bool try_premise(yk_evaluator *self, const yk_access *access, const loads *found, yk_index_bounds *out)
{
    yk_evaluator *trial = yk_evaluator_create(self->kernel, &self->grid, self->arguments, self->compute);
    if (!trial)
        return false;
    trial->domain.fuel = self->domain.fuel;
    bool holds = find_sides(trial, access, found, out);
    self->domain.fuel = trial->domain.fuel;
    free(trial);
    return holds;
}

/* Any larger value leads past the argument's end. */
static uint64_t largest_useful(const yk_index_bounds *bounds, size_t count, const yk_argument *argument)
{
    yk_wide room = yk_greatest((yk_wide)argument->offset + argument->size - bounds->end, 0);
    yk_wide largest = 0;
    for (size_t i = 0; i < count; i++)
        if (bounds->sources[i].end_scale)
            largest = yk_greatest(largest, yk_floor(room, bounds->sources[i].end_scale));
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
    if (!out->size || out->size & (out->size - 1) ||
        !yk_trace_offset(self, &offset, out->argument, out->size, &shape))
        return false;
    out->elements = yk_finish_pattern(&shape.pattern, self->grid.offset[self->grid.split]);
    out->elements.modes = YK_MAY_READ;
    yk_wide spacing = yk_gcd(yk_spacing(&offset), offset.constant + self->arguments[out->argument].offset);
    return spacing % out->size == 0;
}

void yk_note_index(yk_evaluator *self, const yk_access *access, yk_pattern_note *out)
{
    yk_index_bounds *bounds = &out->index;
    loads found = {0};
    bounds->largest = PROBE;
    if (!find_loads(self->kernel->nodes, access->offset, &found) || found.count == 0 ||
        !try_premise(self, access, &found, bounds))
        return;
    bounds->largest = largest_useful(bounds, found.count, &self->arguments[access->parameter]);
    if (!try_premise(self, access, &found, bounds))
        return;
    for (size_t i = 0; i < found.count; i++)
        if (!locate_source(self, found.nodes[i], &bounds->sources[i]))
            return;
    bounds->count = found.count;
    out->why_wide.cause = YK_CAUSE_LOADED;
}
