#include "program/generate.h"

#include <string.h>

#include "config/text.h"
#include "program/mentions.h"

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

bool yk_forms_equal(const yk_form *a, const yk_form *b)
{
    return a->shifted == b->shifted && a->ids == b->ids && a->dimensions == b->dimensions &&
           a->split == b->split && a->first == b->first && a->total == b->total &&
           memcmp(a->offset, b->offset, sizeof a->offset) == 0;
}

bool yk_form_is_for_one_range(const yk_form *form)
{
    return form->ids == YK_IDS_WIDE || form->offset[0] || form->offset[1] || form->offset[2];
}

void yk_generate_macros(const yk_form *form, yk_text *out)
{
    static const char *const replaced[] = {"global_id",  "group_id",         "global_size", "global_offset",
                                           "num_groups", "global_linear_id", "work_dim"};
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

/* The driver has given these names after its macros, so any that the source has left must not apply. */
static void undefine_names(const yk_signature *signature, yk_text *out)
{
    yk_text_format(out, "#undef %s\n", signature->symbol);
    for (size_t i = 0; i < signature->count; i++) {
        const yk_parameter *parameter = &signature->parameters[i];
        const char *tag = strrchr(parameter->type, ' ');
        const char *name = tag ? tag + 1 : parameter->type;
        if (!yk_parameter_is_buffer(parameter) && yk_parameter_has_type(parameter) && yk_word_length(name) &&
            !yk_built_in_named(name).lanes)
            yk_text_format(out, "#undef %.*s\n", (int)yk_word_length(name), name);
    }
}

static void add_argument(const yk_signature *signature, size_t index, yk_text *out)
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
    yk_text_add(out, "#line 1 \"yoke/entry\"\n");
    undefine_names(signature, out);
    yk_text_add(out, "__kernel ");
    if (required_group[0])
        yk_text_format(out, "__attribute__((reqd_work_group_size(%zu, %zu, %zu))) ", required_group[0],
                       required_group[1], required_group[2]);
    yk_text_format(out, "void %s" YK_ENTRY_SUFFIX "(", signature->symbol);
    for (size_t i = 0; i < signature->count; i++)
        if (yk_parameter_is_buffer(&signature->parameters[i]))
            yk_text_format(out, "ulong yk_shift%zu, ", i);
    for (size_t i = 0; i < signature->count; i++) {
        yk_text_add(out, i ? ", " : "");
        declare(&signature->parameters[i], i, out);
    }
    yk_text_format(out, ")\n{\n    %s(", signature->symbol);
    for (size_t i = 0; i < signature->count; i++) {
        yk_text_add(out, i ? ", " : "");
        add_argument(signature, i, out);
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
