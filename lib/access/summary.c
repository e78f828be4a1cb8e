/* Reading a summary, which tools/analyze/output.c writes. It is JSON, but each table of scalars, nodes or
 * accesses is one string, as that is many times quicker to read. Every number is checked here, so that the
 * evaluator needs no checks. */
#include "access/summary.h"

#include <stdlib.h>
#include <string.h>

#include <json.h>

#include "base/error.h"

struct yk_summary {
    json_object *root; /* owns the names */
    size_t count;
    yk_kernel_summary *kernels;
};

typedef struct reader {
    json_object *files;
    bool damaged, out_of_memory;
} reader;

/* Takes the elements of an array in turn. */
typedef struct row {
    reader *reader;
    json_object *array;
    size_t next;
} row;

static size_t length_of(json_object *array)
{
    return json_object_is_type(array, json_type_array) ? json_object_array_length(array) : 0;
}

static json_object *take(row *from, json_type type)
{
    json_object *element = NULL;
    if (from->next < length_of(from->array))
        element = json_object_array_get_idx(from->array, from->next++);
    if (json_object_is_type(element, type))
        return element;
    from->reader->damaged = true;
    return NULL;
}

static row take_row(row *from)
{
    return (row){from->reader, take(from, json_type_array), 0};
}

static const char *take_text(row *from)
{
    json_object *text = take(from, json_type_string);
    return text ? json_object_get_string(text) : "";
}

/* Takes in turn the numbers of rows that each end with a semicolon. */
typedef struct table {
    reader *reader;
    const char *rest;
} table;

static table take_table(row *from)
{
    return (table){from->reader, take_text(from)};
}

static size_t count_rows(const table *rows)
{
    size_t count = 0;
    for (const char *at = strchr(rows->rest, ';'); at; at = strchr(at + 1, ';'))
        count++;
    return count;
}

static int64_t take_number(table *from)
{
    char *end = NULL;
    const char *start = from->rest + (from->rest[0] == ';');
    int64_t number = strtoll(start, &end, 10);
    if (end == start || *end != ' ')
        from->reader->damaged = true;
    else
        from->rest = end + 1;
    return number;
}

static uint32_t take_below(table *from, size_t limit)
{
    int64_t number = take_number(from);
    if (number >= 0 && number <= UINT32_MAX && (size_t)number < limit)
        return (uint32_t)number;
    from->reader->damaged = true;
    return 0;
}

static yk_location take_place(table *from)
{
    row files = {from->reader, from->reader->files, 0};
    files.next = take_below(from, length_of(files.array));
    const char *file = take_text(&files);
    unsigned line = take_below(from, UINT32_MAX);
    return (yk_location){line ? file : NULL, line};
}

static void *room_for(reader *state, size_t wanted, size_t size, size_t *count)
{
    void *elements = calloc(wanted + 1, size);
    *count = elements ? wanted : 0;
    state->out_of_memory |= !elements;
    return elements;
}

static void read_head(row names, table head, yk_kernel_summary *kernel)
{
    for (size_t d = 0; d < 3; d++)
        kernel->required_group[d] = take_below(&head, UINT32_MAX);
    kernel->fence = take_place(&head);
    kernel->parameters =
        room_for(head.reader, length_of(names.array), sizeof *kernel->parameters, &kernel->parameter_count);
    head.reader->damaged |= kernel->parameter_count > YK_SUMMARY_PARAMETERS;
    for (size_t i = 0; i < kernel->parameter_count && !head.reader->damaged; i++) {
        kernel->parameters[i].name = take_text(&names);
        kernel->parameters[i].kind = (yk_summary_kind)take_below(&head, YK_TAKES_KINDS);
        kernel->parameters[i].size = take_below(&head, UINT32_MAX);
    }
}

static bool is_buffer(const yk_kernel_summary *kernel, uint64_t parameter)
{
    return parameter < kernel->parameter_count && yk_takes_buffer(&kernel->parameters[parameter]);
}

static void read_scalars(table rows, yk_kernel_summary *kernel)
{
    kernel->scalars =
        room_for(rows.reader, count_rows(&rows), sizeof *kernel->scalars, &kernel->scalar_count);
    for (size_t i = 0; i < kernel->scalar_count && kernel->parameters && !rows.reader->damaged; i++) {
        yk_scalar *scalar = &kernel->scalars[i];
        scalar->parameter = take_below(&rows, kernel->parameter_count);
        const yk_summary_parameter *parameter = &kernel->parameters[scalar->parameter];
        scalar->offset = take_below(&rows, parameter->size);
        scalar->size = take_below(&rows, sizeof(uint64_t) + 1);
        rows.reader->damaged |=
            parameter->kind != YK_TAKES_VALUE || scalar->offset + scalar->size > parameter->size;
    }
}

static bool is_valid(const yk_kernel_summary *kernel, const yk_node *node)
{
    if (node->op == YK_OP_SCALAR && (uint64_t)node->value >= kernel->scalar_count)
        return false;
    if (node->op == YK_OP_OPAQUE && (uint64_t)node->value >= YK_OPAQUE_COUNT)
        return false;
    return node->width > 0 && (node->op != YK_OP_LOAD || is_buffer(kernel, (uint64_t)node->value));
}

static void read_nodes(table rows, yk_kernel_summary *kernel)
{
    kernel->nodes = room_for(rows.reader, count_rows(&rows), sizeof *kernel->nodes, &kernel->node_count);
    rows.reader->damaged |= kernel->node_count == 0;
    for (size_t i = 0; i < kernel->node_count && !rows.reader->damaged; i++) {
        yk_node *node = &kernel->nodes[i];
        node->op = (yk_operation)take_below(&rows, YK_OP_COUNT);
        node->width = take_below(&rows, 64 + 1);
        node->value = take_number(&rows);
        for (unsigned k = 0; k < yk_operand_count(node->op); k++)
            node->operands[k] = take_below(&rows, i);
        rows.reader->damaged |= !is_valid(kernel, node);
    }
}

static void read_accesses(table rows, yk_kernel_summary *kernel)
{
    kernel->accesses =
        room_for(rows.reader, count_rows(&rows), sizeof *kernel->accesses, &kernel->access_count);
    for (size_t i = 0; i < kernel->access_count && !rows.reader->damaged; i++) {
        yk_access *access = &kernel->accesses[i];
        access->kind = (yk_access_kind)take_below(&rows, YK_ACCESS_KINDS);
        access->parameter = take_below(&rows, kernel->parameter_count);
        access->offset = take_below(&rows, kernel->node_count);
        access->guard = take_below(&rows, kernel->node_count);
        access->size = take_below(&rows, UINT32_MAX);
        access->alignment = take_below(&rows, UINT32_MAX);
        access->is_volatile = take_below(&rows, 2);
        access->certain = take_below(&rows, 2);
        access->stored = take_below(&rows, UINT32_MAX);
        access->type = (yoke_type)take_below(&rows, YOKE_F64 + 1);
        access->op = (yoke_op)take_below(&rows, YOKE_MAX + 1);
        access->place = take_place(&rows);
        rows.reader->damaged |= access->size == 0 || !is_buffer(kernel, access->parameter);
    }
}

static void read_kernel(row fields, yk_kernel_summary *kernel)
{
    kernel->name = take_text(&fields);
    row names = take_row(&fields);
    read_head(names, take_table(&fields), kernel);
    read_scalars(take_table(&fields), kernel);
    read_nodes(take_table(&fields), kernel);
    read_accesses(take_table(&fields), kernel);
}

static yoke_status read_root(yk_summary *summary)
{
    json_object *version = json_object_object_get(summary->root, "version");
    json_object *error = json_object_object_get(summary->root, "error");
    if (!version)
        return yk_fail(YOKE_ERROR_BUILD, "the helper program gave no summary");
    if (json_object_get_int(version) != YK_SUMMARY_VERSION)
        return yk_fail(YOKE_ERROR_BUILD, "the helper program is of another release");
    if (json_object_is_type(error, json_type_string))
        return yk_fail(YOKE_ERROR_BUILD, "%s", json_object_get_string(error));

    reader state = {.files = json_object_object_get(summary->root, "files")};
    row rows = {&state, json_object_object_get(summary->root, "kernels"), 0};
    summary->kernels = room_for(&state, length_of(rows.array), sizeof *summary->kernels, &summary->count);
    for (size_t i = 0; i < summary->count && !state.damaged; i++)
        read_kernel(take_row(&rows), &summary->kernels[i]);
    if (state.out_of_memory)
        return yk_fail_memory();
    return state.damaged ? yk_fail(YOKE_ERROR_BUILD, "the summary is damaged") : YOKE_OK;
}

yoke_status yk_summary_read(const char *text, size_t size, yk_summary **out)
{
    *out = NULL;
    if (size > YK_SUMMARY_BYTES)
        return yk_fail(YOKE_ERROR_BUILD, "the summary is larger than %d MiB", YK_SUMMARY_BYTES >> 20);
    yk_summary *summary = calloc(1, sizeof *summary);
    json_tokener *tokener = json_tokener_new();
    if (summary && tokener)
        summary->root = json_tokener_parse_ex(tokener, text, (int)size);
    yoke_status status = summary && tokener ? read_root(summary) : yk_fail_memory();
    if (tokener)
        json_tokener_free(tokener);
    if (status == YOKE_OK)
        *out = summary;
    else
        yk_summary_free(summary);
    return status;
}

void yk_summary_free(yk_summary *summary)
{
    if (!summary)
        return;
    for (size_t i = 0; i < summary->count; i++) {
        free(summary->kernels[i].parameters);
        free(summary->kernels[i].scalars);
        free(summary->kernels[i].nodes);
        free(summary->kernels[i].accesses);
    }
    free(summary->kernels);
    json_object_put(summary->root);
    free(summary);
}

const yk_kernel_summary *yk_summary_find(const yk_summary *summary, const char *name)
{
    for (size_t i = 0; i < summary->count; i++)
        if (strcmp(summary->kernels[i].name, name) == 0)
            return &summary->kernels[i];
    return NULL;
}
