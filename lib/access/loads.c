#include "access/loads.h"

enum {
    MOST_STEPS = 1024
};

typedef struct search {
    const yk_node *nodes;
    yk_case within;
    size_t steps, sightings;
    yk_loads *found;
} search;

static bool note_load(search *self, uint32_t index)
{
    yk_loads *found = self->found;
    self->sightings++;
    for (size_t i = 0; i < found->count; i++)
        if (found->nodes[i] == index)
            return true;
    if (found->count == YK_INDEX_SOURCES)
        return false;
    found->nodes[found->count++] = index;
    return true;
}

static bool visit(search *self, uint32_t index)
{
    const yk_node *node = &self->nodes[index];
    bool is_choice = node->op == YK_OP_SELECT;
    size_t sightings = self->sightings;
    if (++self->steps > MOST_STEPS)
        return false;
    if (node->op == YK_OP_LOAD)
        return note_load(self, index);
    if (is_choice && node->operands[0] == self->within.condition)
        return visit(self, node->operands[self->within.holds ? 1 : 2]);
    for (unsigned i = is_choice; i < yk_operand_count(node->op); i++)
        if (!visit(self, node->operands[i]))
            return false;
    if (is_choice && self->sightings > sightings)
        self->found->choice = node->operands[0];
    return true;
}

bool yk_find_loads(const yk_kernel_summary *kernel, const yk_access *access, yk_case within, yk_loads *out)
{
    *out = (yk_loads){0};
    search state = {.nodes = kernel->nodes, .within = within, .found = out};
    return visit(&state, access->offset) && out->count > 0;
}

static bool encloses(const yk_node *nodes, uint32_t outer, uint32_t guard)
{
    while (guard != outer && nodes[guard].op == YK_OP_GUARD)
        guard = nodes[guard].operands[0];
    return guard == outer;
}

bool yk_is_surely_loaded(const yk_kernel_summary *kernel, const yk_access *access, uint32_t load)
{
    const yk_node *node = &kernel->nodes[load];
    for (const yk_access *read = kernel->accesses; read < access; read++)
        if (read->kind == YK_ACCESS_READ && read->parameter == node->value &&
            read->offset == node->operands[0] && encloses(kernel->nodes, read->guard, access->guard))
            return true;
    return false;
}
