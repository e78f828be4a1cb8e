#include "access/memo.h"

#include <stdlib.h>
#include <string.h>

#include "base/error.h"

enum {
    GRID_WORDS = 10,
    ARGUMENT_WORDS = 3
};

typedef struct entry {
    uint64_t *key;
    yk_derived *derived; /* NULL while it is unused */
} entry;

struct yk_memo {
    const yk_kernel_summary **kernels;
    size_t kernel_count, argument_count, scalar_count, key_words;
    yk_scalar *scalars; /* of all kernels */
    uint64_t *keys;     /* the one that is looked for, then those of the entries */
    entry entries[YK_MEMO_ENTRIES];
};

static void add_scalar(yk_memo *memo, const yk_scalar *scalar)
{
    for (const yk_scalar *it = memo->scalars; it < memo->scalars + memo->scalar_count; it++)
        if (it->parameter == scalar->parameter && it->offset == scalar->offset && it->size == scalar->size)
            return;
    if (scalar->parameter < memo->argument_count)
        memo->scalars[memo->scalar_count++] = *scalar;
}

static bool set_up(yk_memo *memo, yk_forms forms)
{
    size_t most = 0;
    for (size_t i = 0; i < forms.count; i++)
        most += forms.kernels[i] ? forms.kernels[i]->scalar_count : 0;
    memo->kernels = calloc(forms.count + 1, sizeof(yk_kernel_summary *));
    memo->scalars = calloc(most + 1, sizeof *memo->scalars);
    if (!memo->kernels || !memo->scalars)
        return false;
    for (size_t i = 0; i < forms.count; i++) {
        memo->kernels[memo->kernel_count++] = forms.kernels[i];
        for (size_t k = 0; forms.kernels[i] && k < forms.kernels[i]->scalar_count; k++)
            add_scalar(memo, &forms.kernels[i]->scalars[k]);
    }
    memo->key_words = GRID_WORDS + ARGUMENT_WORDS * memo->argument_count + memo->scalar_count;
    memo->keys = calloc(YK_MEMO_ENTRIES + 1, memo->key_words * sizeof *memo->keys);
    for (size_t i = 0; i < YK_MEMO_ENTRIES && memo->keys; i++)
        memo->entries[i].key = memo->keys + (i + 1) * memo->key_words;
    return memo->keys;
}

yoke_status yk_memo_create(yk_forms forms, size_t argument_count, yk_memo **out)
{
    *out = calloc(1, sizeof **out);
    if (*out)
        (*out)->argument_count = argument_count;
    if (*out && set_up(*out, forms))
        return YOKE_OK;
    yk_memo_destroy(*out);
    *out = NULL;
    return yk_fail_memory();
}

void yk_memo_destroy(yk_memo *memo)
{
    if (!memo)
        return;
    for (size_t i = 0; i < YK_MEMO_ENTRIES; i++)
        yk_derived_release(memo->entries[i].derived);
    free(memo->kernels);
    free(memo->scalars);
    free(memo->keys);
    free(memo);
}

static uint64_t role_of(const yk_argument *arguments, size_t index)
{
    const yk_argument *argument = &arguments[index];
    if (!argument->buffer)
        return argument->value != NULL;
    uint64_t merge = argument->merges ? 1 + (uint64_t)argument->type + ((uint64_t)argument->op << 16) : 0;
    return 2 + yk_first_alias(arguments, index) + (merge << 16);
}

static uint64_t bits_of(const yk_scalar *scalar, const yk_argument *argument)
{
    uint64_t bits = 0;
    if (!argument->value || scalar->offset + scalar->size > argument->size)
        return 0;
    const char *bytes = (const char *)argument->value + scalar->offset;
    if (scalar->size == sizeof(uint32_t)) /* a copy of a fixed size is no call */
        memcpy(&bits, bytes, sizeof(uint32_t));
    else
        memcpy(&bits, bytes, scalar->size);
    return bits;
}

static void make_key(const yk_memo *memo, const yk_grid *grid, const yk_argument *arguments, uint64_t *key)
{
    *key++ = grid->dimensions | (uint64_t)grid->split << 32;
    for (size_t d = 0; d < 3; d++) {
        *key++ = grid->size[d];
        *key++ = grid->offset[d];
        *key++ = grid->group[d];
    }
    for (size_t i = 0; i < memo->argument_count; i++) {
        *key++ = role_of(arguments, i);
        *key++ = arguments[i].offset;
        *key++ = arguments[i].size;
    }
    for (const yk_scalar *scalar = memo->scalars; scalar < memo->scalars + memo->scalar_count; scalar++)
        *key++ = bits_of(scalar, &arguments[scalar->parameter]);
}

yoke_status yk_memo_derive(yk_memo *memo, const yk_grid *grid, const yk_argument *arguments, yk_derived **out)
{
    entry *entries = memo->entries;
    size_t bytes = memo->key_words * sizeof *memo->keys;
    size_t at = 0;
    make_key(memo, grid, arguments, memo->keys);
    while (at < YK_MEMO_ENTRIES && !(entries[at].derived && memcmp(entries[at].key, memo->keys, bytes) == 0))
        at++;
    if (at == YK_MEMO_ENTRIES) {
        yk_forms forms = {memo->kernels, memo->kernel_count};
        yoke_status status = yk_derive(forms, grid, arguments, memo->argument_count, out);
        if (status != YOKE_OK)
            return status;
        yk_derived_release(entries[--at].derived);
        entries[at].derived = *out;
        memcpy(entries[at].key, memo->keys, bytes);
    }
    entry found = entries[at];
    for (; at > 0; at--)
        entries[at] = entries[at - 1];
    entries[0] = found;
    *out = found.derived;
    return YOKE_OK;
}
