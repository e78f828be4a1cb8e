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

static void insert(yk_row_map *map, size_t begin, yk_holders holders)
{
    node *added = map->spares;
    map->spares = added->left;
    map->spare_count--;
    *added = (node){.begin = begin, .holders = holders};
    node **link = &map->root;
    while (*link && priority(*link) > priority(added))
        link = begin < (*link)->begin ? &(*link)->left : &(*link)->right;
    node **lower = &added->left;
    node **higher = &added->right;
    for (node *rest = *link; rest;) {
        bool is_lower = rest->begin < begin;
        node ***side = is_lower ? &lower : &higher;
        **side = rest;
        *side = is_lower ? &rest->right : &rest->left;
        rest = **side;
    }
    *lower = *higher = NULL;
    *link = added;
}

static void keep_spare(yk_row_map *map, node *spare)
{
    spare->left = map->spares;
    map->spares = spare;
    map->spare_count++;
}

static void erase(yk_row_map *map, node *gone)
{
    node **link = &map->root;
    while (*link && *link != gone)
        link = gone->begin < (*link)->begin ? &(*link)->left : &(*link)->right;
    node *lower = gone->left;
    node *higher = gone->right;
    while (lower && higher) {
        bool lower_on_top = priority(lower) > priority(higher);
        node **top = lower_on_top ? &lower : &higher;
        *link = *top;
        link = lower_on_top ? &lower->right : &higher->left;
        *top = *link;
    }
    *link = lower ? lower : higher;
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
    map->root->holders = holders;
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

/* `rows` lie within one stretch. */
static void assign(yk_row_map *map, yk_span rows, yk_holders holders)
{
    size_t end = 0;
    node *around = find(map, rows.begin, &end);
    if (!top_up(map) && map->spare_count < 2) {
        around->holders &= holders;
        return;
    }
    if (rows.end < end)
        insert(map, rows.end, around->holders);
    if (rows.begin > around->begin)
        insert(map, rows.begin, holders);
    else
        around->holders = holders;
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
