#include "access/evaluate.h"

#include <stdlib.h>
#include <string.h>

enum {
    FUEL = 400000, /* steps of some tens of nanoseconds */
    SPARE_VALUES = 64,
    KEPT_ZEROS = 7 /* low bits, of the 8 that the narrowest type has */
};

static void make_exhaustive(yk_domain *domain, const yk_linear *id, uint8_t bit)
{
    domain->symbols[id->symbols[0]].exhaustive = true;
    domain->symbols[id->symbols[0]].ids = bit;
}

static void set_up_axis(yk_evaluator *self, unsigned dimension)
{
    yk_domain *domain = &self->domain;
    yk_axis *axis = &self->axes[dimension];
    yk_wide size = self->grid.size[dimension];
    yk_wide group = self->grid.group[dimension];
    *axis = (yk_axis){.group_size = yk_constant(1), .group_count = yk_constant(size)};
    if (size == 1)
        return;
    axis->item =
        yk_new_symbol(domain, (yk_symbol){.range = {0, size - 1}, .unit = dimension == self->grid.split});
    make_exhaustive(domain, &axis->item, yk_id_bit(dimension, false));
    if (group == 0) {
        axis->group = yk_any_within(domain, (yk_interval){0, size - 1}, YK_CAUSE_FREE_GROUPS);
        axis->local = yk_any_within(domain, (yk_interval){0, size - 1}, YK_CAUSE_FREE_GROUPS);
        axis->group_size = yk_any_within(domain, (yk_interval){1, size}, YK_CAUSE_FREE_GROUPS);
        axis->group_count = yk_any_within(domain, (yk_interval){1, size}, YK_CAUSE_FREE_GROUPS);
        return;
    }
    axis->group_size = yk_constant(group);
    axis->group_count = yk_constant(yk_floor(size, group));
    if (group == 1) {
        axis->group = axis->item;
    } else if (group == size) {
        axis->local = axis->item;
    } else {
        yk_divided parts = yk_name_parts(domain, &axis->item, group);
        axis->group = parts.quotient;
        axis->local = parts.remainder;
        make_exhaustive(domain, &axis->group, yk_id_bit(dimension, true));
        make_exhaustive(domain, &axis->local, yk_id_bit(dimension, true));
    }
}

yk_evaluator *yk_evaluator_create(const yk_kernel_summary *kernel, const yk_grid *grid,
                                  const yk_argument *arguments, yk_computation compute)
{
    size_t room = 2 * kernel->node_count + SPARE_VALUES;
    yk_evaluator *self =
        malloc(sizeof *self + room * sizeof(yk_known) + kernel->node_count * sizeof(uint32_t));
    if (!self)
        return NULL;
    self->compute = compute;
    self->kernel = kernel;
    self->arguments = arguments;
    self->grid = *grid;
    self->depth = self->guard_count = self->known_count = 0;
    self->known_room = (uint32_t)room;
    self->known = (yk_known *)(self + 1);
    self->places = memset(self->known + room, 0, kernel->node_count * sizeof(uint32_t));
    self->domain.now = (yk_scope){0};
    self->domain.fuel = FUEL;
    for (unsigned d = 0; d < 3; d++)
        set_up_axis(self, d);
    return self;
}

yk_checkpoint yk_save(const yk_evaluator *self)
{
    return (yk_checkpoint){self->domain.now, self->known_count};
}

void yk_restore(yk_evaluator *self, yk_checkpoint checkpoint)
{
    while (self->known_count > checkpoint.known) {
        const yk_known *last = &self->known[--self->known_count];
        self->places[last->node] = last->replaced;
    }
    yk_domain_restore(&self->domain, checkpoint.scope);
}

static void remember(yk_evaluator *self, uint32_t node, const yk_linear *value)
{
    if (self->known_count == self->known_room) {
        self->domain.now.inexact = true; /* a counter could now get two symbols */
        return;
    }
    self->known[self->known_count++] = (yk_known){*value, node, self->places[node]};
    self->places[node] = self->known_count;
}

yk_linear yk_anything(yk_evaluator *self, unsigned width, yk_cause cause)
{
    return yk_any_within(&self->domain, yk_type_range(width, true), cause);
}

yk_linear yk_value(yk_evaluator *self, uint32_t node)
{
    const yk_node *wanted = &self->kernel->nodes[node];
    if (wanted->op == YK_OP_CONSTANT)
        return yk_constant(wanted->value);
    if (self->places[node])
        return self->known[self->places[node] - 1].value;
    if (self->depth == YK_NODE_DEPTH || --self->domain.fuel <= 0)
        return yk_anything(self, wanted->width, YK_CAUSE_TOO_COMPLEX);
    self->depth++;
    yk_linear value = self->compute(self, node);
    self->depth--;
    if (value.lost)
        value = yk_anything(self, wanted->width, YK_CAUSE_OPERATION);
    remember(self, node, &value);
    return value;
}

yk_linear yk_suppose(yk_evaluator *self, uint32_t node, yk_interval range)
{
    yk_linear value = yk_any_within(&self->domain, range, YK_CAUSE_LOADED);
    remember(self, node, &value);
    return value;
}

/* A multiple of a power of two stays one. */
static yk_linear wrap(yk_domain *domain, const yk_linear *value, yk_interval type)
{
    yk_wide spacing = yk_gcd(yk_gcd(yk_spacing(value), value->constant), YK_POWER(KEPT_ZEROS));
    yk_interval range = {yk_floor(type.low, spacing), yk_floor(type.high, spacing)};
    yk_linear multiple = yk_any_within(domain, range, yk_cause_of(domain, value, YK_CAUSE_WRAPS));
    return yk_scaled(&multiple, spacing);
}

/* A value that may wrap gets a symbol of its own, so that what a guard says of it holds for later uses too.
 */
yk_linear yk_exact_value(yk_evaluator *self, uint32_t node, bool is_signed)
{
    yk_domain *domain = &self->domain;
    unsigned width = self->kernel->nodes[node].width;
    yk_linear value = yk_value(self, node);
    if (yk_fit(domain, &value, width, is_signed))
        return value;
    value = wrap(domain, &value, yk_type_range(width, is_signed));
    remember(self, node, &value);
    return value;
}
