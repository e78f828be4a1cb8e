/* Writing the summary, as lib/access/summary.c reads it. Only the nodes that some access needs are kept. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <json.h>
#include <llvm-c/DebugInfo.h>

#include "analyze.h"

typedef struct tables {
    json_object *scalars, *nodes;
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

static json_object *append_row(json_object *rows)
{
    return append(&rows, json_object_new_array());
}

static void append_numbers(json_object *row, const int64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        append(&row, json_object_new_int64(numbers[i]));
}

#define APPEND_NUMBERS(row, ...)                                                                             \
    append_numbers(row, (const int64_t[]){__VA_ARGS__},                                                      \
                   sizeof((const int64_t[]){__VA_ARGS__}) / sizeof(int64_t))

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
static void append_place(json_object *row, LLVMValueRef instruction)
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
        fields[2] = (int64_t)json_object_array_length(out->scalars);
        APPEND_NUMBERS(append_row(out->scalars), value->value % (1 << SCALAR_SHIFT),
                       value->value >> SCALAR_SHIFT, value->width / 8);
    }
    append_numbers(append_row(out->nodes), fields, 3 + yk_operand_count(value->op));
    APPEND(out->numbered, out->count, value);
    value->number = out->count;
    return (int64_t)value->number - 1;
}

static void append_access(tables *out, json_object *row, const access_site *site)
{
    const yk_access *access = &site->access;
    int64_t guard = number_of(out, site->guard);
    int64_t offset = number_of(out, site->offset);
    APPEND_NUMBERS(row, access->kind, access->parameter, offset, guard, (int64_t)access->size,
                   (int64_t)access->alignment, access->is_volatile, access->certain, access->stored,
                   access->type, access->op);
    append_place(row, site->instruction);
}

static void append_required_group(json_object *row, LLVMValueRef function)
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
    append_required_group(row, self->function);
    append_place(row, self->fence);
    json_object *parameters = append_row(row);
    for (size_t i = 0; i < self->parameter_count; i++) {
        json_object *fields = append_row(parameters);
        append(&fields, json_object_new_string(self->parameters[i].name));
        APPEND_NUMBERS(fields, self->parameters[i].kind, (int64_t)self->parameters[i].size);
    }
    tables out = {.scalars = append_row(row)};
    out.nodes = append_row(row);
    json_object *accesses = append_row(row);
    number_of(&out, always());
    for (size_t i = 0; i < self->site_count; i++)
        append_access(&out, append_row(accesses), &self->sites[i]);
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
