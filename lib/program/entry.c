#include "program/entry.h"

#include <stdlib.h>
#include <string.h>

/* Numbers are 32 bits in the host's order, strings end with a NUL, and the binary takes the rest. */

static void put_number(yk_text *out, size_t value)
{
    uint32_t number = (uint32_t)value;
    yk_text_add_bytes(out, &number, sizeof number);
}

static void put_string(yk_text *out, const char *string)
{
    yk_text_add_bytes(out, string, strlen(string) + 1);
}

void yk_entry_encode(const yk_entry *entry, yk_text *out)
{
    put_number(out, entry->catalogue.count);
    for (size_t k = 0; k < entry->catalogue.count; k++) {
        const yk_signature *signature = &entry->catalogue.kernels[k];
        put_string(out, signature->name);
        put_string(out, signature->symbol);
        put_string(out, signature->attributes);
        put_number(out, signature->count);
        for (size_t i = 0; i < signature->count; i++) {
            const yk_parameter *parameter = &signature->parameters[i];
            put_number(out, parameter->kind);
            put_number(out, parameter->is_const);
            put_number(out, parameter->is_restrict);
            put_number(out, parameter->is_volatile);
            put_number(out, parameter->size);
            put_string(out, parameter->name);
            put_string(out, parameter->type);
        }
    }
    put_string(out, entry->log);
    yk_text_add_bytes(out, entry->binary, entry->binary_size);
}

typedef struct reader {
    const unsigned char *at;
    size_t left;
    bool failed;
} reader;

static size_t get_number(reader *from, size_t most)
{
    uint32_t number = 0;
    from->failed |= from->left < sizeof number;
    if (from->failed)
        return 0;
    memcpy(&number, from->at, sizeof number);
    from->at += sizeof number;
    from->left -= sizeof number;
    from->failed = number > most;
    return from->failed ? 0 : number;
}

static char *get_string(reader *from)
{
    char *string = !from->failed && memchr(from->at, 0, from->left) ? strdup((const char *)from->at) : NULL;
    from->failed = !string;
    if (string) {
        from->at += strlen(string) + 1;
        from->left -= strlen(string) + 1;
    }
    return string;
}

/* Each element takes more than four of the bytes left, which bounds the allocation. */
static void *get_array(reader *from, size_t element_size, size_t *count)
{
    size_t wanted = get_number(from, from->left / 4);
    void *array = calloc(wanted + 1, element_size);
    from->failed |= !array;
    *count = array ? wanted : 0;
    return array;
}

static void get_signature(reader *from, yk_signature *out)
{
    out->name = get_string(from);
    out->symbol = get_string(from);
    out->attributes = get_string(from);
    out->parameters = get_array(from, sizeof *out->parameters, &out->count);
    for (size_t i = 0; !from->failed && i < out->count; i++) {
        yk_parameter *parameter = &out->parameters[i];
        parameter->kind = (yk_parameter_kind)get_number(from, YK_PARAMETER_KIND_COUNT - 1);
        parameter->is_const = get_number(from, 1);
        parameter->is_restrict = get_number(from, 1);
        parameter->is_volatile = get_number(from, 1);
        parameter->size = get_number(from, UINT32_MAX);
        parameter->name = get_string(from);
        parameter->type = get_string(from);
    }
}

bool yk_entry_decode(const void *bytes, size_t size, yk_entry *out)
{
    reader from = {.at = bytes, .left = size};
    *out = (yk_entry){0};
    out->catalogue.kernels = get_array(&from, sizeof *out->catalogue.kernels, &out->catalogue.count);
    for (size_t k = 0; !from.failed && k < out->catalogue.count; k++)
        get_signature(&from, &out->catalogue.kernels[k]);
    out->log = get_string(&from);
    out->binary = from.at;
    out->binary_size = from.left;
    if (!from.failed && from.left)
        return true;
    yk_catalogue_free(&out->catalogue);
    free(out->log);
    *out = (yk_entry){0};
    return false;
}
