/* A treap keyed by each stretch's first byte. Neighbouring stretches always differ. */
#include "memory/holder_map.h"

#include <stdlib.h>

#include "base/error.h"

enum {
    SPARE_NODES = 8
};

typedef struct yk_holder_node {
    size_t begin;
    yk_holders holders;
    yk_holders common; /* the holders of every stretch in its subtree */
    struct yk_holder_node *left, *right;
} node;

static uint64_t priority(const node *of)
{
    uint64_t bits = (of->begin + 1) * 0x9e3779b97f4a7c15U;
    return (bits ^ (bits >> 32)) * 0xd6e8feb86659fd93U;
}

/* The stretch that holds `byte`, and where it ends. */
static node *find(const yk_holder_map *map, size_t byte, size_t *end)
{
    node *found = NULL;
    *end = SIZE_MAX;
    for (node *at = map->root; at; at = at->begin <= byte ? at->right : at->left) {
        if (at->begin <= byte)
            found = at;
        else
            *end = at->begin;
    }
    if (!found)
        __builtin_unreachable(); /* a stretch begins at byte 0 */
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

/* The stretches from `byte` on go to `higher`. */
static void split(node *tree, size_t byte, node **lower, node **higher)
{
    if (!tree) {
        *lower = *higher = NULL;
    } else if (tree->begin < byte) {
        split(tree->right, byte, &tree->right, higher);
        *lower = refresh(tree);
    } else {
        split(tree->left, byte, lower, &tree->left);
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

static void insert(yk_holder_map *map, size_t begin, yk_holders holders)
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

static void keep_spare(yk_holder_map *map, node *spare)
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

static void erase(yk_holder_map *map, node *gone)
{
    map->root = unlink_from(map->root, gone);
    if (map->spare_count < SPARE_NODES)
        keep_spare(map, gone);
    else
        free(gone);
}

static void join_if_equal(yk_holder_map *map, size_t byte)
{
    size_t end = 0;
    node *after = find(map, byte, &end);
    if (byte > 0 && after->begin == byte && find(map, byte - 1, &end)->holders == after->holders)
        erase(map, after);
}

static bool top_up(yk_holder_map *map)
{
    while (map->spare_count < SPARE_NODES) {
        node *spare = malloc(sizeof *spare);
        if (!spare)
            return false;
        keep_spare(map, spare);
    }
    return true;
}

yoke_status yk_holder_map_reserve(yk_holder_map *map)
{
    return top_up(map) ? YOKE_OK : yk_fail_memory();
}

yoke_status yk_holder_map_init(yk_holder_map *map, yk_holders holders)
{
    *map = (yk_holder_map){.root = calloc(1, sizeof(node))};
    if (!map->root)
        return yk_fail_memory();
    map->root->holders = map->root->common = holders;
    return yk_holder_map_reserve(map);
}

static void free_tree(node *tree)
{
    for (node *next; tree; tree = next) {
        free_tree(tree->right);
        next = tree->left;
        free(tree);
    }
}

void yk_holder_map_free(yk_holder_map *map)
{
    free_tree(map->root);
    for (node *next; map->spares; map->spares = next) {
        next = map->spares->left;
        free(map->spares);
    }
    *map = (yk_holder_map){0};
}

yk_stretch yk_holder_map_first(const yk_holder_map *map, yk_span bytes)
{
    if (yk_span_empty(bytes))
        return (yk_stretch){bytes, 0};
    size_t end = 0;
    yk_holders holders = find(map, bytes.begin, &end)->holders;
    return (yk_stretch){{bytes.begin, yk_min(end, bytes.end)}, holders};
}

/* The first stretch that begins within `bytes` and has none of `holders`. */
static const node *seek_without(const node *tree, yk_span bytes, yk_holders holders)
{
    if (!tree || (tree->common & holders))
        return NULL;
    if (tree->begin < bytes.begin)
        return seek_without(tree->right, bytes, holders);
    const node *found = seek_without(tree->left, bytes, holders);
    if (found || tree->begin >= bytes.end)
        return found;
    return tree->holders & holders ? seek_without(tree->right, bytes, holders) : tree;
}

yk_stretch yk_holder_map_first_without(const yk_holder_map *map, yk_span bytes, yk_holders holders)
{
    yk_stretch first = yk_holder_map_first(map, bytes);
    if (!(first.holders & holders))
        return first;
    bytes.begin = first.bytes.end;
    const node *found = yk_span_empty(bytes) ? NULL : seek_without(map->root, bytes, holders);
    return found ? yk_holder_map_first(map, (yk_span){found->begin, bytes.end})
                 : (yk_stretch){{bytes.end, bytes.end}, 0};
}

/* `bytes` lie within one stretch. */
static void assign(yk_holder_map *map, yk_span bytes, yk_holders holders)
{
    size_t end = 0;
    node *around = find(map, bytes.begin, &end);
    if (!top_up(map) && map->spare_count < 2) {
        set_holders(map->root, around, around->holders & holders);
        map->has_had_none = true;
        return;
    }
    map->has_had_none |= holders == 0;
    if (bytes.end < end)
        insert(map, bytes.end, around->holders);
    if (bytes.begin > around->begin)
        insert(map, bytes.begin, holders);
    else
        set_holders(map->root, around, holders);
    join_if_equal(map, bytes.end);
    join_if_equal(map, bytes.begin);
}

void yk_holder_map_change(yk_holder_map *map, yk_span bytes, yk_holders keep, yk_holders add)
{
    YK_FOR_STRETCHES (it, map, bytes) {
        yk_holders holders = (it.holders & keep) | add;
        if (holders != it.holders)
            assign(map, it.bytes, holders);
    }
}
