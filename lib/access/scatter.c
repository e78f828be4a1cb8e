/* Plain writes that Yoke cannot tell apart, and still keeps on one device. */
#include "access/shape.h"

enum {
    MOST_STEPS = 1024 /* of a search through an offset's nodes */
};

typedef struct search {
    const yk_evaluator *evaluator;
    unsigned steps;
} search;

static bool updates_in_place(const yk_kernel_summary *kernel, const yk_access *write)
{
    for (const yk_access *read = kernel->accesses; read < write; read++)
        if (read->kind == YK_ACCESS_READ && read->parameter == write->parameter &&
            read->offset == write->offset)
            return true;
    return false;
}

/* As values[j] from rows[i] to rows[i + 1]. */
static bool is_segment(const yk_index_bounds *bounds)
{
    for (size_t i = 0; i < bounds->count; i++)
        if (!bounds->sources[i].end_scale != !bounds->sources[i].begin_scale)
            return true;
    return false;
}

/* As bins[i * width + loaded]: whether a term is a multiple of the item or of its group. */
static bool has_own_row(search *self, uint32_t index)
{
    const yk_node *nodes = self->evaluator->kernel->nodes;
    const yk_node *node = &nodes[index];
    if (++self->steps > MOST_STEPS)
        return false;
    switch (node->op) {
    case YK_OP_GLOBAL_ID:
    case YK_OP_GROUP_ID:
        node = &nodes[node->operands[0]];
        return node->op == YK_OP_CONSTANT && node->value == self->evaluator->grid.split;
    case YK_OP_ADD:
    case YK_OP_MULTIPLY:
        return has_own_row(self, node->operands[0]) || has_own_row(self, node->operands[1]);
    case YK_OP_TRUNCATE:
    case YK_OP_EXTEND_U:
    case YK_OP_EXTEND_S:
    case YK_OP_SHIFT_LEFT:
        return has_own_row(self, node->operands[0]);
    default:
        return false;
    }
}

static bool may_use_group_id(search *self, uint32_t index)
{
    const yk_node *node = &self->evaluator->kernel->nodes[index];
    bool found = node->op == YK_OP_GROUP_ID || ++self->steps > MOST_STEPS;
    for (unsigned i = 0; i < yk_operand_count(node->op) && !found; i++)
        found = may_use_group_id(self, node->operands[i]);
    return found;
}

yk_cause yk_why_not_scattered(const yk_evaluator *self, const yk_shape *written)
{
    const yk_access *access = written->access;
    /* Devices that choose groups of different sizes would give one id to several. */
    if (!self->grid.group[0] && may_use_group_id(&(search){self, 0}, access->offset))
        return YK_CAUSE_FREE_GROUPS;
    /* bins[loaded]++ is a race if two groups load the same, yet right on a device that runs them in turn. No
     * two are meant to share a segment or a row. */
    if (updates_in_place(self->kernel, access) && !is_segment(&written->note.index) &&
        !has_own_row(&(search){self, 0}, access->offset))
        return YK_CAUSE_READS_WRITTEN;
    return YK_CAUSE_NONE;
}
