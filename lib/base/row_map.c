/* A treap keyed by each stretch's first row. Neighbouring stretches always differ. */
#include "base/row_map.h"

#include <stdlib.h>

#include "base/error.h"

enum {
    SPARE_NODES = 8
};

typedef struct yk_row_node {
    size_t begin;
    yk_holders holders;
    yk_holders common; /* the holders of every stretch in its subtree */
    struct yk_row_node *left, *right;
} node;

static uint64_t priority(const node *of)
{
    uint64_t bits = (of->begin + 1) * 0x9e3779b97f4a7c15U;
    return (bits ^ (bits >> 32)) * 0xd6e8feb86659fd93U;
}

/* The stretch that holds `row`, and where it ends. */
static node *find(const yk_row_map *map, size_t row, size_t *end)
{
    node *found = NULL;
    *end = SIZE_MAX;
    for (node *at = map->root; at; at = at->begin <= row ? at->right : at->left) {
        if (at->begin <= row)
            found = at;
        else
            *end = at->begin;
    }
    if (!found)
        __builtin_unreachable(); /* a stretch begins at row 0 */
    return found;
}

static yk_holders common_to(const node *tree)
{
    return tree ? tree->common : ~(yk_holders)0;
}

static node *refresh(node *tree)
{
    tree->common = tree->holders & common_to(tree->left) & common_to(tree->right);
    return tree;
}

/* The stretches from `row` on go to `higher`. */
static void split(node *tree, size_t row, node **lower, node **higher)
{
    if (!tree) {
        *lower = *higher = NULL;
    } else if (tree->begin < row) {
        split(tree->right, row, &tree->right, higher);
        *lower = refresh(tree);
    } else {
        split(tree->left, row, lower, &tree->left);
        *higher = refresh(tree);
    }
}

static node *join(node *lower, node *higher)
{
    if (!lower || !higher)
        return lower ? lower : higher;
    if (priority(lower) > priority(higher)) {
        lower->right = join(lower->right, higher);
        return refresh(lower);
    }
    higher->left = join(lower, higher->left);
    return refresh(higher);
}

static void set_holders(node *tree, const node *target, yk_holders holders)
{
    if (tree == target)
        tree->holders = holders;
    else
        set_holders(target->begin < tree->begin ? tree->left : tree->right, target, holders);
    refresh(tree);
}

static void insert(yk_row_map *map, size_t begin, yk_holders holders)
{
    node *added = map->spares;
    map->spares = added->left;
    map->spare_count--;
    *added = (node){.begin = begin, .holders = holders, .common = holders};
    node *lower = NULL;
    node *higher = NULL;
    split(map->root, begin, &lower, &higher);
    map->root = join(join(lower, added), higher);
}

static void keep_spare(yk_row_map *map, node *spare)
{
    spare->left = map->spares;
    map->spares = spare;
    map->spare_count++;
}

static node *unlink_from(node *tree, const node *gone)
{
    if (tree == gone)
        return join(tree->left, tree->right);
    node **side = gone->begin < tree->begin ? &tree->left : &tree->right;
    *side = unlink_from(*side, gone);
    return refresh(tree);
}

static void erase(yk_row_map *map, node *gone)
{
    map->root = unlink_from(map->root, gone);
    if (map->spare_count < SPARE_NODES)
        keep_spare(map, gone);
    else
        free(gone);
}

static void join_if_equal(yk_row_map *map, size_t row)
{
    size_t end = 0;
    node *after = find(map, row, &end);
    if (row > 0 && after->begin == row && find(map, row - 1, &end)->holders == after->holders)
        erase(map, after);
}

static bool top_up(yk_row_map *map)
{
    while (map->spare_count < SPARE_NODES) {
        node *spare = malloc(sizeof *spare);
        if (!spare)
            return false;
        keep_spare(map, spare);
    }
    return true;
}

yoke_status yk_row_map_reserve(yk_row_map *map)
{
    return top_up(map) ? YOKE_OK : yk_fail_memory();
}

yoke_status yk_row_map_init(yk_row_map *map, yk_holders holders)
{
    *map = (yk_row_map){.root = calloc(1, sizeof(node))};
    if (!map->root)
        return yk_fail_memory();
    map->root->holders = map->root->common = holders;
    return yk_row_map_reserve(map);
}

static void free_tree(node *tree)
{
    for (node *next; tree; tree = next) {
        free_tree(tree->right);
        next = tree->left;
        free(tree);
    }
}

void yk_row_map_free(yk_row_map *map)
{
    free_tree(map->root);
    for (node *next; map->spares; map->spares = next) {
        next = map->spares->left;
        free(map->spares);
    }
    *map = (yk_row_map){0};
}

yk_stretch yk_row_map_first(const yk_row_map *map, yk_span rows)
{
    if (yk_span_empty(rows))
        return (yk_stretch){rows, 0};
    size_t end = 0;
    yk_holders holders = find(map, rows.begin, &end)->holders;
    return (yk_stretch){{rows.begin, yk_min(end, rows.end)}, holders};
}

/* The first stretch that begins within `rows` and has none of `holders`. */
static const node *seek_without(const node *tree, yk_span rows, yk_holders holders)
{
    if (!tree || (tree->common & holders))
        return NULL;
    if (tree->begin < rows.begin)
        return seek_without(tree->right, rows, holders);
    const node *found = seek_without(tree->left, rows, holders);
    if (found || tree->begin >= rows.end)
        return found;
    return tree->holders & holders ? seek_without(tree->right, rows, holders) : tree;
}

yk_stretch yk_row_map_first_without(const yk_row_map *map, yk_span rows, yk_holders holders)
{
    yk_stretch first = yk_row_map_first(map, rows);
    if (!(first.holders & holders))
        return first;
    rows.begin = first.rows.end;
    const node *found = yk_span_empty(rows) ? NULL : seek_without(map->root, rows, holders);
    return found ? yk_row_map_first(map, (yk_span){found->begin, rows.end})
                 : (yk_stretch){{rows.end, rows.end}, 0};
}

/* `rows` lie within one stretch. */
static void assign(yk_row_map *map, yk_span rows, yk_holders holders)
{
    size_t end = 0;
    node *around = find(map, rows.begin, &end);
    if (!top_up(map) && map->spare_count < 2) {
        set_holders(map->root, around, around->holders & holders);
        return;
    }
    if (rows.end < end)
        insert(map, rows.end, around->holders);
    if (rows.begin > around->begin)
        insert(map, rows.begin, holders);
    else
        set_holders(map->root, around, holders);
    join_if_equal(map, rows.end);
    join_if_equal(map, rows.begin);
}

void yk_row_map_change(yk_row_map *map, yk_span rows, yk_holders keep, yk_holders add)
{
    YK_FOR_STRETCHES (it, map, rows) {
        yk_holders holders = (it.holders & keep) | add;
        if (holders != it.holders)
            assign(map, it.rows, holders);
    }
}
