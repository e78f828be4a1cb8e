#include "program/generate.h"

#include <string.h>

#include "program/source.h"

/* Every name starts with yk_, out of the way of users' macros. */

/* YK_IN asks only for constant dimensions, and does not branch: PoCL 5 cannot link a function in which the
 * optimiser has merged the reads of two dimensions. */
static const char work_item_functions[] =
    "#define YK_ID __attribute__((always_inline)) size_t\n"
    "#define YK_IN(yk_f) ((yk_d == 0) * yk_f(0) + (yk_d == 1) * yk_f(1) + (yk_d == 2) * yk_f(2))\n"
    "YK_ID yk_global_id(uint yk_d) {\n"
    "    return yk_d == YK_SPLIT ? YK_ITEM :\n"
    "        YK_OFFSET + YK_IN(get_group_id) * YK_IN(get_local_size) + YK_IN(get_local_id); }\n"
    "YK_ID yk_group_id(uint yk_d) { return YK_IN(get_group_id) + (yk_d == YK_SPLIT ? YK_FIRST_GROUP : 0); }\n"
    "YK_ID yk_global_size(uint yk_d) {\n"
    "    return yk_d == YK_SPLIT ? YK_TOTAL : YK_IN(get_global_size) + (yk_d > 2); }\n"
    "YK_ID yk_global_offset(uint yk_d) { return yk_d == YK_SPLIT ? YK_FIRST : YK_OFFSET; }\n"
    "YK_ID yk_num_groups(uint yk_d) {\n"
    "    return yk_d == YK_SPLIT ? (YK_COUNT)(YK_TOTAL - 1) / (YK_COUNT)YK_GROUP + 1\n"
    "                            : YK_IN(get_num_groups) + (yk_d > 2); }\n"
    "YK_ID yk_global_linear_id(void) {\n"
    "    return ((yk_global_id(2) - yk_global_offset(2)) * yk_global_size(1) + yk_global_id(1) -\n"
    "            yk_global_offset(1)) * yk_global_size(0) + yk_global_id(0) - yk_global_offset(0); }\n";

static const char carried_values[] =
    "#define YK_COUNT uint\n"
    "#define YK_ITEM get_global_id(YK_SPLIT)\n"
    "#define YK_FIRST_GROUP YK_CARRIER_0\n"
    "#define YK_TOTAL YK_CARRIER_1\n"
    "#define YK_FIRST (get_global_offset(YK_SPLIT) - YK_CARRIER_0 * YK_GROUP)\n";

static void add_wide_values(const yk_form *form, yk_text *out)
{
    yk_text_format(out,
                   "#define YK_COUNT ulong\n"
                   "#define YK_START (YK_CARRIER_0 + (YK_CARRIER_1 << %d))\n"
                   "#define YK_ITEM (YK_START + get_group_id(YK_SPLIT) * YK_GROUP + get_local_id(YK_SPLIT))\n"
                   "#define YK_FIRST_GROUP ((YK_START - YK_FIRST) / YK_GROUP)\n"
                   "#define YK_TOTAL %zuUL\n"
                   "#define YK_FIRST %zuUL\n",
                   YK_CARRIER_BITS, form->total, form->first);
}

yk_form yk_form_to_cut(unsigned mentions, unsigned dimensions, unsigned split)
{
    if (!(mentions & YK_MENTIONS_IDS))
        return (yk_form){.ids = YK_IDS_NATIVE};
    return (yk_form){.ids = YK_IDS_CARRIED,
                     .dimensions = mentions & YK_MENTIONS_WORK_DIM ? dimensions : 0,
                     .split = split};
}

void yk_generate_macros(const yk_form *form, yk_text *out)
{
    static const char *const replaced[] = {"global_id",  "group_id",         "global_size", "global_offset",
                                           "num_groups", "global_linear_id", "work_dim"};
    /* Where the name is a macro, the entry is named after the kernel that it stands for. */
    if (form->shifted)
        yk_text_add(out, "#define YK_JOIN(yk_a, yk_b) yk_a##yk_b\n"
                         "#define YK_ENTRY(yk_name) YK_JOIN(yk_name, " YK_ENTRY_SUFFIX ")\n");
    if (form->ids == YK_IDS_NATIVE)
        return;
    yk_text_format(out,
                   "#define YK_SPLIT %uu\n"
                   "#define YK_GROUP get_local_size(YK_SPLIT)\n"
                   "#define YK_CARRIER_0 get_global_offset(%u)\n"
                   "#define YK_CARRIER_1 get_global_offset(%u)\n"
                   "__attribute__((always_inline)) uint yk_work_dim(void) { return %u; }\n",
                   form->split, yk_carrier(form->split, 0), yk_carrier(form->split, 1), form->dimensions);
    yk_text_format(out,
                   "#define YK_OFFSET ((yk_d == 0) * %zuUL + (yk_d == 1) * %zuUL + (yk_d == 2) * %zuUL)\n",
                   form->offset[0], form->offset[1], form->offset[2]);
    if (form->ids == YK_IDS_WIDE)
        add_wide_values(form, out);
    else
        yk_text_add(out, carried_values);
    yk_text_add(out, work_item_functions);
    for (size_t i = 0; i < sizeof replaced / sizeof *replaced; i++)
        yk_text_format(out, "#undef get_%s\n#define get_%s yk_%s\n", replaced[i], replaced[i], replaced[i]);
}

void yk_generate_demotion(yk_text *before, yk_text *after)
{
    static const char *const dropped[] = {"kernel", "__kernel", "reqd_work_group_size(yk_x, yk_y, yk_z)",
                                          "work_group_size_hint(yk_x, yk_y, yk_z)", "vec_type_hint(yk_x)"};
    for (size_t i = 0; i < sizeof dropped / sizeof *dropped; i++) {
        yk_text_format(before, "#define %s\n", dropped[i]);
        yk_text_format(after, "#undef %.*s\n", (int)strcspn(dropped[i], "("), dropped[i]);
    }
}

static const char *pointer_qualifiers(const yk_parameter *parameter)
{
    if (parameter->kind == YK_PARAMETER_CONSTANT)
        return "__constant";
    return parameter->is_const ? "__global const" : "__global";
}

/* Pointers are passed on as void *, which converts to whatever the kernel takes. A __local one keeps its
 * type, from which the driver takes its alignment. */
static void declare(const yk_parameter *parameter, size_t index, yk_text *out)
{
    if (yk_parameter_is_buffer(parameter))
        yk_text_format(out, "%s char *%s", pointer_qualifiers(parameter),
                       parameter->is_restrict ? "restrict" : "");
    else if (parameter->kind == YK_PARAMETER_VALUE)
        yk_text_add(out, parameter->type);
    else if (yk_parameter_has_type(parameter) && strchr(parameter->type, '*'))
        yk_text_format(out, "__local %s", parameter->type);
    else
        yk_text_add(out, "__local uint16 *");
    yk_text_format(out, " yk_arg%zu", index);
}

void yk_generate_shifts(const yk_signature *signature, yk_text *out)
{
    for (size_t i = 0; i < signature->count; i++)
        if (yk_parameter_is_buffer(&signature->parameters[i]))
            yk_text_format(out, ", ulong yk_shift%zu", i);
}

void yk_generate_argument(const yk_signature *signature, size_t index, yk_text *out)
{
    const yk_parameter *parameter = &signature->parameters[index];
    const char *qualifiers = pointer_qualifiers(parameter);
    if (yk_parameter_is_buffer(parameter))
        yk_text_format(out, "(%s void *)((%s char *)yk_arg%zu - yk_shift%zu)", qualifiers, qualifiers, index,
                       index);
    else
        yk_text_format(out, "%syk_arg%zu", parameter->kind == YK_PARAMETER_LOCAL ? "(__local void *)" : "",
                       index);
}

void yk_generate_entry(const yk_signature *signature, const size_t required_group[3], yk_text *out)
{
    yk_text_add(out, "#line 1 \"yoke/entry\"\n__kernel ");
    if (required_group[0])
        yk_text_format(out, "__attribute__((reqd_work_group_size(%zu, %zu, %zu))) ", required_group[0],
                       required_group[1], required_group[2]);
    yk_text_format(out, "void YK_ENTRY(%s)(", signature->name);
    for (size_t i = 0; i < signature->count; i++) {
        yk_text_add(out, i ? ", " : "");
        declare(&signature->parameters[i], i, out);
    }
    yk_generate_shifts(signature, out);
    yk_text_format(out, ")\n{\n    %s(", signature->name);
    for (size_t i = 0; i < signature->count; i++) {
        yk_text_add(out, i ? ", " : "");
        yk_generate_argument(signature, i, out);
    }
    yk_text_add(out, ");\n}\n");
}

bool yk_can_generate_entry(const yk_signature *signature)
{
    for (size_t i = 0; i < signature->count; i++) {
        const yk_parameter *parameter = &signature->parameters[i];
        if (!yk_parameter_is_buffer(parameter) && parameter->kind != YK_PARAMETER_LOCAL &&
            !(parameter->kind == YK_PARAMETER_VALUE && yk_parameter_has_type(parameter)))
            return false;
    }
    return true;
}
