/* Where a loaded index comes from. In values[j] with rows[i] <= j < rows[i + 1], one element of `rows` bounds
 * the offset from below, and another from above. */
#include "access/shape.h"

typedef struct candidate {
    const yk_symbol *symbol;
    yk_wide shift;
} candidate;

static int64_t scale_of(const yk_domain *domain, const yk_linear *offset)
{
    for (unsigned i = 0; i < offset->count; i++)
        if (domain->symbols[offset->symbols[i]].load)
            return offset->factors[i];
    return 0;
}

/* The loaded value that leaves the least of sign * (offset - scale * value). */
static candidate closest(yk_domain *domain, const yk_linear *offset, int64_t scale, int sign)
{
    candidate best = {NULL, YK_POWER(YK_SHAPE_BITS)};
    for (unsigned i = 0; i < domain->now.symbols; i++) {
        if (!domain->symbols[i].load)
            continue;
        yk_linear rest = yk_term(i, -sign * scale);
        rest = yk_sum(&rest, offset, sign);
        yk_wide shift = yk_upper_bound(domain, &rest);
        if (shift < best.shift && shift > -YK_POWER(YK_SHAPE_BITS))
            best = (candidate){&domain->symbols[i], shift};
    }
    return best;
}

static bool describe(yk_evaluator *self, const yk_symbol *symbol, yk_index_bound *out)
{
    const yk_node *load = &self->kernel->nodes[symbol->load];
    yk_linear offset = yk_exact_value(self, load->operands[0], true);
    yk_shape shape;
    out->argument = (size_t)load->value;
    out->size = load->width / 8;
    out->is_signed = symbol->is_signed;
    if (!out->size || !yk_trace_offset(self, &offset, out->argument, out->size, &shape))
        return false;
    out->elements = yk_finish_pattern(&shape.pattern, self->grid.offset[self->grid.split]);
    out->elements.modes = YK_MAY_READ;
    return true;
}

/* As in rows[index[i] * width], where the product is an int. Puts back what a wrapped term was made of, and
 * returns the offsets at which it has surely not wrapped. */
static yk_interval unwrap(const yk_evaluator *self, yk_linear *offset)
{
    const yk_domain *domain = &self->domain;
    for (unsigned i = 0; i < offset->count; i++) {
        const yk_symbol *symbol = &domain->symbols[offset->symbols[i]];
        int64_t factor = offset->factors[i];
        if (symbol->load || !symbol->unwrapped || factor < 0)
            continue;
        yk_linear term = yk_term(offset->symbols[i], factor);
        yk_linear rest = yk_sum(offset, &term, -1);
        yk_interval others = yk_rough_range(domain, &rest);
        yk_interval type = yk_type_range(symbol->width, symbol->is_signed);
        *offset = yk_sum(&rest, &self->known[symbol->unwrapped - 1].value, factor);
        return (yk_interval){factor * type.low + others.high, factor * type.high + others.low};
    }
    return (yk_interval){INT64_MIN, INT64_MAX};
}

static int64_t clamped(yk_wide offset)
{
    return (int64_t)yk_least(yk_greatest(offset, INT64_MIN), INT64_MAX);
}

void yk_note_index(yk_evaluator *self, const yk_linear *offset, const yk_access *access, yk_pattern_note *out)
{
    const yk_argument *argument = &self->arguments[access->parameter];
    yk_linear form = *offset;
    yk_interval limits = unwrap(self, &form);
    int64_t scale = scale_of(&self->domain, &form);
    if (scale <= 0)
        return;
    candidate low = closest(&self->domain, &form, scale, -1);
    candidate high = closest(&self->domain, &form, scale, 1);
    if (!low.symbol || !high.symbol || low.shift + high.shift >= argument->size)
        return;
    yk_wide start = argument->offset;
    yk_index_bound begin = {
        .scale = scale, .shift = (int64_t)(start - low.shift), .limit = clamped(start + limits.low)};
    yk_index_bound end = {.scale = scale,
                          .shift = (int64_t)(start + high.shift + access->size),
                          .limit = clamped(start + limits.high)};
    if (describe(self, low.symbol, &begin) && describe(self, high.symbol, &end)) {
        out->begin = begin;
        out->end = end;
    }
}
