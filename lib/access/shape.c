/* From an offset to a pattern. One symbol numbers the units. Of the other terms, the small ones make a unit's
 * span, and the large ones repeat it. */
#include "access/shape.h"

/* A term that varies, as a positive step that is taken up to `steps` times. */
typedef struct term {
    yk_wide size, steps;
    unsigned place; /* in the form */
} term;

typedef struct layout {
    yk_wide base, length, stride, repeats;
    bool dense;
} layout;

yk_pattern yk_whole_shape(unsigned modes, yk_span items, yk_span bytes)
{
    return (yk_pattern){.modes = modes,
                        .items = items,
                        .unit_items = 1,
                        .base = (int64_t)bytes.begin,
                        .length = yk_span_size(bytes),
                        .bounds = bytes};
}

yk_pattern yk_finish_pattern(const yk_pattern *shape, size_t first_item)
{
    yk_pattern pattern = *shape;
    if (shape->items.begin)
        pattern.base += pattern.step * (int64_t)(shape->items.begin / shape->unit_items);
    pattern.items = (yk_span){first_item + shape->items.begin, first_item + shape->items.end};
    return pattern;
}

size_t yk_common_block(size_t a, size_t b, size_t limit)
{
    if (a == b || a == 1 || b == 1)
        return yk_min(yk_max(a, b), limit);
    return (size_t)yk_least(yk_floor(a, yk_gcd(a, b)) * b, limit);
}

/* The items that the guards let through. */
static yk_span live_items(const yk_evaluator *self)
{
    yk_span items = {0, self->grid.size[self->grid.split]};
    for (const yk_symbol *it = self->domain.symbols; it < self->domain.symbols + self->domain.now.symbols;
         it++)
        if (it->unit)
            items = yk_span_overlap(
                items, (yk_span){(size_t)it->range.low * it->unit, (size_t)(it->range.high + 1) * it->unit});
    return items;
}

/* A unit holds whole units of each symbol, and all items that a remainder such as the local id runs through.
 */
static size_t choose_unit(const yk_evaluator *self, const yk_linear *offset)
{
    const yk_domain *domain = &self->domain;
    size_t limit = (size_t)1 << YK_FACTOR_BITS;
    size_t unit = 1;
    uint8_t ids = domain->now.tested_ids;
    for (unsigned i = 0; i < offset->count; i++) {
        const yk_symbol *symbol = &domain->symbols[offset->symbols[i]];
        ids |= symbol->ids;
        if (symbol->remainder)
            symbol = &domain->symbols[domain->divisions[symbol->remainder - 1].quotient];
        if (symbol->unit)
            unit = yk_common_block(unit, symbol->unit, limit);
    }
    if (ids & yk_id_bit(self->grid.split, true))
        unit = yk_common_block(unit, self->grid.group[self->grid.split], limit);
    return unit < limit ? unit : 1;
}

/* Takes the terms that follow the item out of the offset, and returns their step for each unit. */
static yk_wide take_step(yk_domain *domain, yk_linear *offset, size_t unit)
{
    yk_linear given = *offset;
    for (unsigned i = 0; i < given.count; i++) {
        size_t own = domain->symbols[given.symbols[i]].unit;
        if (own && own != unit && unit % own == 0)
            *offset = yk_expand_symbol(domain, offset, given.symbols[i], unit / own);
    }
    yk_wide step = 0;
    given = *offset;
    offset->count = 0;
    for (unsigned i = 0; i < given.count; i++) {
        if (domain->symbols[given.symbols[i]].unit == unit)
            step += given.factors[i];
        else
            yk_append_term(offset, given.symbols[i], given.factors[i]);
    }
    return step;
}

static unsigned sort_terms(const yk_domain *domain, const yk_linear *form, term *terms)
{
    unsigned count = 0;
    for (unsigned i = 0; i < form->count; i++) {
        yk_interval range = domain->symbols[form->symbols[i]].range;
        term added = {yk_magnitude(form->factors[i]), range.high - range.low, i};
        unsigned at = count;
        if (added.steps == 0)
            continue;
        for (; at > 0 && terms[at - 1].size > added.size; at--)
            terms[at] = terms[at - 1];
        terms[at] = added;
        count++;
    }
    return count;
}

static yk_wide common_stride(const term *terms, unsigned count)
{
    yk_wide stride = 0;
    for (unsigned i = 0; i < count; i++)
        stride = yk_gcd(terms[i].size, stride);
    return stride;
}

/* How many terms lie within a unit's span. The others leave room for the spans of other units. */
static unsigned count_inner(const term *terms, unsigned count, yk_wide step, yk_wide size, bool *dense)
{
    yk_wide length = size;
    unsigned inner = 0;
    for (; inner < count; inner++) {
        if (common_stride(terms + inner, count - inner) > yk_greatest(length, yk_magnitude(step)))
            break;
        *dense &= terms[inner].size <= length;
        length += terms[inner].size * terms[inner].steps;
    }
    return inner;
}

static layout lay_out(yk_domain *domain, const yk_linear *rest, yk_wide step, yk_wide size)
{
    term terms[YK_TERMS];
    unsigned count = sort_terms(domain, rest, terms);
    layout result = {.repeats = 1, .dense = true};
    unsigned inner = count_inner(terms, count, step, size, &result.dense);
    result.stride = common_stride(terms + inner, count - inner);
    yk_linear within = *rest;
    for (unsigned i = inner; i < count; i++) {
        yk_linear outer = yk_term(rest->symbols[terms[i].place], rest->factors[terms[i].place]);
        yk_wide strides = yk_floor(terms[i].size, result.stride);
        result.base += yk_rough_range(domain, &outer).low;
        result.dense &= strides <= result.repeats;
        result.repeats += strides * terms[i].steps;
        within = yk_sum(&within, &outer, -1);
    }
    yk_interval span = yk_range(domain, &within);
    result.base += span.low;
    result.length = span.high - span.low + size;
    return result;
}

static yk_span clip(yk_wide begin, yk_wide end, yk_span bytes)
{
    begin = yk_least(yk_greatest(begin, bytes.begin), bytes.end);
    return (yk_span){(size_t)begin, (size_t)yk_greatest(yk_least(end, bytes.end), begin)};
}

/* Sets the geometry, unless it is too large or says no more than the bounds do. */
static bool set_geometry(yk_pattern *pattern, layout found, yk_wide step, size_t unit, yk_span view)
{
    yk_wide first = yk_floor(pattern->items.begin, unit) * step;
    yk_wide last = yk_floor(pattern->items.end - 1, unit) * step;
    yk_wide extent = found.length + (found.repeats - 1) * found.stride;
    if (yk_magnitude(found.base) + yk_magnitude(last) + extent >= YK_POWER(YK_SHAPE_BITS - 1))
        return false;
    yk_wide low = found.base + yk_least(first, last);
    yk_wide high = found.base + yk_greatest(first, last);
    if (step && found.repeats == 1 && high <= pattern->bounds.begin && low + extent >= pattern->bounds.end &&
        first != last)
        return false;
    pattern->items.begin -= unit > 1 ? pattern->items.begin % unit : 0;
    pattern->unit_items = unit;
    pattern->base = (int64_t)found.base;
    pattern->step = (int64_t)step;
    pattern->length = (size_t)found.length;
    pattern->repeats = found.repeats > 1 ? (size_t)found.repeats : 0;
    pattern->stride = (size_t)found.stride;
    /* Bounds that cut nothing off would only keep it from joining other patterns. */
    if (yk_span_covers(pattern->bounds, clip(low, high + extent, view)))
        pattern->bounds = view;
    return true;
}

static bool trace(yk_evaluator *self, const yk_linear *offset, yk_interval range, const yk_argument *argument,
                  size_t size, yk_shape *out)
{
    yk_domain *domain = &self->domain;
    yk_wide start = argument->offset;
    yk_span view = {argument->offset, argument->offset + argument->size};
    yk_span items = live_items(self);
    yk_span bytes = clip(start + range.low, start + range.high + size, view);
    if (yk_span_empty(items) || yk_span_empty(bytes))
        return false;
    out->pattern = yk_whole_shape(0, items, bytes);
    out->tight = false;
    size_t unit = choose_unit(self, offset);
    yk_linear rest = yk_shifted(offset, start);
    yk_wide step = take_step(domain, &rest, unit);
    if (!rest.lost) {
        layout found = lay_out(domain, &rest, step, size);
        out->tight = set_geometry(&out->pattern, found, step, unit, view) && found.dense;
    }
    return true;
}

bool yk_trace_offset(yk_evaluator *self, const yk_linear *offset, size_t argument, size_t size, yk_shape *out)
{
    return trace(self, offset, yk_range(&self->domain, offset), &self->arguments[argument], size, out);
}

static bool has_choice(const yk_domain *domain, const yk_linear *offset)
{
    for (unsigned i = 0; i < offset->count; i++)
        if (domain->symbols[offset->symbols[i]].is_choice)
            return true;
    return false;
}

bool yk_shape_of(yk_evaluator *self, const yk_access *access, yk_linear offset, yk_shape *out, bool *outside)
{
    const yk_argument *argument = &self->arguments[access->parameter];
    yk_interval range = yk_range(&self->domain, &offset);
    yk_interval allowed = {0, (yk_wide)argument->size - access->size};
    *outside = access->certain && !yk_within(range, allowed) && yk_surely_leaves(self, &offset, allowed);
    if (!trace(self, &offset, range, argument, access->size, out))
        return false;

    yk_pattern *pattern = &out->pattern;
    pattern->modes = access->kind == YK_ACCESS_WRITE ? 0 : YK_MAY_READ;
    pattern->modes |= access->kind == YK_ACCESS_READ ? 0 : YK_MAY_WRITE;
    if (pattern->modes == YK_MAY_WRITE && access->certain && out->tight &&
        yk_covers_pattern(self, &offset, range, access->size))
        pattern->modes |= YK_MUST_WRITE;
    else if (pattern->step == 0)
        pattern->unit_items = 1;

    yk_cause cause = yk_cause_of(&self->domain, &offset, YK_CAUSE_NONE);
    out->tight &= !cause && yk_magnitude(pattern->step) <= pattern->length;
    if (!cause && pattern->step == 0 &&
        yk_span_size(pattern->items) > yk_max(self->grid.group[self->grid.split], 1))
        cause = YK_CAUSE_SAME_FOR_ALL;
    out->exact = out->tight && !self->domain.now.inexact && !has_choice(&self->domain, &offset);
    out->access = access;
    out->stored = access->stored;
    out->note.why_wide = yk_reason_at(cause, access);
    out->note.index.count = 0;
    return true;
}
