/* Writing the summary, as lib/access/summary.c reads it. Only the nodes that some access needs are kept. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <json.h>
#include <llvm-c/DebugInfo.h>

#include "analyze.h"

/* Rows of numbers, as text. */
typedef struct table {
    FILE *stream;
    char *text;
    size_t size, row_count;
} table;

typedef struct tables {
    table head, scalars, nodes, accesses;
    size_t count;
    node **numbered;
} tables;

static json_object *files, *kernels;

static json_object *append(json_object **array, json_object *element)
{
    if (!*array)
        *array = json_object_new_array();
    if (!*array || !element || json_object_array_add(*array, element) != 0)
        _exit(EXIT_FAILURE); /* without memory, no message can be made either */
    return element;
}

static void open_table(table *out)
{
    out->stream = open_memstream(&out->text, &out->size);
    if (!out->stream)
        _exit(EXIT_FAILURE);
}

static void close_table(table *rows, json_object *kernel_row)
{
    if (ferror(rows->stream) || fclose(rows->stream) != 0)
        _exit(EXIT_FAILURE);
    append(&kernel_row, json_object_new_string(rows->text));
    free(rows->text);
}

static void append_numbers(table *rows, const int64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        fprintf(rows->stream, "%" PRId64 " ", numbers[i]);
}

#define APPEND_NUMBERS(rows, ...)                                                                            \
    append_numbers(rows, (const int64_t[]){__VA_ARGS__},                                                     \
                   sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t))

static void end_row(table *rows)
{
    fputc(';', rows->stream);
    rows->row_count++;
}

static int64_t file_number(const char *name)
{
    size_t count = files ? json_object_array_length(files) : 0;
    for (size_t i = 0; i < count; i++)
        if (strcmp(json_object_get_string(json_object_array_get_idx(files, i)), name) == 0)
            return (int64_t)i;
    append(&files, json_object_new_string(name));
    return (int64_t)count;
}

/* Within one of Yoke's headers, the place of the call says more. */
static void append_place(table *row, LLVMValueRef instruction)
{
    const char *name = "";
    unsigned line = 0;
    LLVMMetadataRef location = instruction ? LLVMInstructionGetDebugLoc(instruction) : NULL;
    for (; location && (!line || starts_with(name, "yoke/"));
         location = LLVMDILocationGetInlinedAt(location)) {
        unsigned length = 0;
        name = LLVMDIFileGetFilename(LLVMDIScopeGetFile(LLVMDILocationGetScope(location)), &length);
        name = name ? name : "";
        line = LLVMDILocationGetLine(location);
    }
    int64_t file = file_number(name);
    APPEND_NUMBERS(row, file, line);
}

static int64_t number_of(tables *out, node *value)
{
    if (value->number)
        return (int64_t)value->number - 1;
    int64_t fields[3 + YK_NODE_OPERANDS] = {value->op, value->width, value->value};
    for (unsigned i = 0; i < yk_operand_count(value->op); i++)
        fields[3 + i] = number_of(out, value->operands[i]);
    if (value->op == YK_OP_SCALAR) {
        fields[2] = (int64_t)out->scalars.row_count;
        APPEND_NUMBERS(&out->scalars, value->value % (1 << SCALAR_SHIFT), value->value >> SCALAR_SHIFT,
                       value->width / 8);
        end_row(&out->scalars);
    }
    append_numbers(&out->nodes, fields, 3 + yk_operand_count(value->op));
    end_row(&out->nodes);
    APPEND(out->numbered, out->count, value);
    value->number = out->count;
    return (int64_t)value->number - 1;
}

static void append_access(tables *out, const access_site *site)
{
    table *row = &out->accesses;
    const yk_access *access = &site->access;
    int64_t guard = number_of(out, site->guard);
    int64_t offset = number_of(out, site->offset);
    APPEND_NUMBERS(row, access->kind, access->parameter, offset, guard, (int64_t)access->size,
                   (int64_t)access->alignment, access->is_volatile, access->certain, access->stored,
                   access->type, access->op);
    append_place(row, site->instruction);
    end_row(row);
}

static void append_required_group(table *row, LLVMValueRef function)
{
    for (unsigned d = 0; d < 3; d++) {
        LLVMValueRef size = kernel_note(function, "reqd_work_group_size", d);
        int64_t items = size ? LLVMConstIntGetSExtValue(size) : 0;
        APPEND_NUMBERS(row, items);
    }
}

void output_kernel(const kernel *self)
{
    size_t length = 0;
    json_object *row = append(&kernels, json_object_new_array());
    append(&row, json_object_new_string(LLVMGetValueName2(self->function, &length)));
    json_object *names = append(&row, json_object_new_array());
    tables out = {0};
    table *all[] = {&out.head, &out.scalars, &out.nodes, &out.accesses};
    for (size_t i = 0; i < sizeof all / sizeof(table *); i++)
        open_table(all[i]);
    append_required_group(&out.head, self->function);
    append_place(&out.head, self->fence);
    for (size_t i = 0; i < self->parameter_count; i++) {
        append(&names, json_object_new_string(self->parameters[i].name));
        APPEND_NUMBERS(&out.head, self->parameters[i].kind, (int64_t)self->parameters[i].size);
    }
    number_of(&out, always());
    for (size_t i = 0; i < self->site_count; i++)
        append_access(&out, &self->sites[i]);
    for (size_t i = 0; i < sizeof all / sizeof(table *); i++)
        close_table(all[i], row);
    for (size_t i = 0; i < out.count; i++) /* kernels share nodes */
        out.numbered[i]->number = 0;
    free(out.numbered);
}

/* The one newline tells the library that the summary is whole. */
void output_end(const char *error)
{
    json_object *root = json_object_new_object();
    json_object_object_add(root, "version", json_object_new_int(YK_SUMMARY_VERSION));
    if (error) {
        json_object_object_add(root, "error", json_object_new_string(error));
    } else {
        json_object_object_add(root, "files", files);
        json_object_object_add(root, "kernels", kernels);
    }
    const char *text = json_object_to_json_string_ext(root, JSON_C_TO_STRING_PLAIN);
    bool written = text && puts(text) >= 0 && fflush(stdout) == 0;
    _exit(written && !error ? EXIT_SUCCESS : EXIT_FAILURE);
}
