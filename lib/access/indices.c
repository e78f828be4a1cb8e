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
    out->is_signed = symbol->load_signed;
    if (!out->size || !yk_trace_offset(self, &offset, out->argument, out->size, &shape))
        return false;
    out->elements = yk_finish_pattern(&shape.pattern, self->grid.offset[self->grid.split]);
    out->elements.modes = YK_MAY_READ;
    return true;
}

void yk_note_index(yk_evaluator *self, const yk_linear *offset, const yk_access *access, yk_pattern_note *out)
{
    const yk_argument *argument = &self->arguments[access->parameter];
    int64_t scale = scale_of(&self->domain, offset);
    if (scale <= 0)
        return;
    candidate low = closest(&self->domain, offset, scale, -1);
    candidate high = closest(&self->domain, offset, scale, 1);
    if (!low.symbol || !high.symbol || low.shift + high.shift >= argument->size)
        return;
    yk_index_bound begin = {.scale = scale, .shift = (int64_t)(argument->offset - low.shift)};
    yk_index_bound end = {.scale = scale, .shift = (int64_t)(argument->offset + high.shift + access->size)};
    if (describe(self, low.symbol, &begin) && describe(self, high.symbol, &end)) {
        out->begin = begin;
        out->end = end;
    }
}
