/* What the library needs to know of each kernel to choose its entry, and to check its arguments. */
#include <string.h>

#include "survey.h"

/* What a function uses, with those that it calls. */
typedef struct function {
    CXCursor *declarations; /* the definition is one of them */
    size_t declaration_count;
    bool is_scanned, is_called;
    bool ids, work_dim, locals;
} function;

typedef struct program {
    CXCursor *definitions;
    size_t definition_count;
    bool has_variables;
} program;

/* The work-item functions that a cut changes. Of the first, only the form for 2^31 items changes the value.
 */
static const char *const work_item_functions[] = {
    "get_global_id",  "get_work_dim",      "get_group_id",        "get_global_size",
    "get_num_groups", "get_global_offset", "get_global_linear_id"};
static const size_t work_item_function_count = sizeof work_item_functions / sizeof *work_item_functions;

static program whole;

static function *function_of(CXCursor cursor)
{
    function **found = (function **)slot_of(clang_getCanonicalCursor(cursor).data[0], 0);
    if (!*found)
        *found = allocate(0, sizeof **found);
    return *found;
}

static unsigned space_of(CXCursor variable)
{
    return clang_getAddressSpace(clang_getCanonicalType(clang_getCursorType(variable)));
}

static function *scan(CXCursor definition);

static void note_call(function *caller, CXCursor callee)
{
    CXCursor definition = clang_getCursorDefinition(callee);
    if (!clang_Cursor_isNull(definition)) {
        function *called = scan(definition);
        called->is_called = true;
        caller->ids |= called->ids;
        caller->work_dim |= called->work_dim;
        caller->locals |= called->locals;
        return;
    }
    const char *name = text_of(clang_getCursorSpelling(callee));
    caller->work_dim |= strcmp(name, "get_work_dim") == 0;
    for (size_t i = 1; i < work_item_function_count; i++)
        caller->ids |= strcmp(name, work_item_functions[i]) == 0;
}

static enum CXChildVisitResult note_use(CXCursor cursor, CXCursor parent, CXClientData context)
{
    (void)parent;
    function *user = context;
    if (cursor.kind == CXCursor_VarDecl) {
        user->locals |= space_of(cursor) == CLANG_LOCAL;
        whole.has_variables |= space_of(cursor) == CLANG_GLOBAL;
    }
    if (cursor.kind == CXCursor_DeclRefExpr &&
        clang_getCursorReferenced(cursor).kind == CXCursor_FunctionDecl)
        note_call(user, clang_getCursorReferenced(cursor));
    return CXChildVisit_Recurse;
}

static function *scan(CXCursor definition)
{
    function *found = function_of(definition);
    if (!found->is_scanned) {
        found->is_scanned = true;
        clang_visitChildren(definition, note_use, found);
    }
    return found;
}

static enum CXChildVisitResult note_declaration(CXCursor cursor, CXCursor parent, CXClientData context)
{
    (void)parent, (void)context;
    if (cursor.kind == CXCursor_VarDecl)
        whole.has_variables |= space_of(cursor) == CLANG_GLOBAL;
    if (cursor.kind != CXCursor_FunctionDecl)
        return CXChildVisit_Continue;
    function *found = function_of(cursor);
    APPEND(found->declarations, found->declaration_count, cursor);
    if (clang_isCursorDefinition(cursor)) {
        APPEND(whole.definitions, whole.definition_count, cursor);
        scan(cursor);
    }
    return CXChildVisit_Continue;
}

/* It differs from the name for an overloaded function. */
static const char *symbol_of(CXCursor definition)
{
    return text_of(clang_Cursor_getMangling(definition));
}

/* A value's size, and the alignment of what a buffer holds; 0 for the rest. */
static void add_parameters(CXCursor definition, json_object *facts)
{
    json_object *sizes = put(facts, "sizes", json_object_new_array());
    json_object *alignments = put(facts, "alignments", json_object_new_array());
    for (int i = 0; i < clang_Cursor_getNumArguments(definition); i++) {
        CXType type = parameter_type(definition, (unsigned)i);
        long long size = type.kind == CXType_Pointer ? 0 : clang_Type_getSizeOf(type);
        long long alignment = points_to_buffer(type) ? clang_Type_getAlignOf(clang_getPointeeType(type)) : 0;
        put(sizes, NULL, json_object_new_int64(size > 0 ? size : 0));
        put(alignments, NULL, json_object_new_int64(alignment > 0 ? alignment : 0));
    }
}

/* libclang does not tell a kernel from another function that returns nothing and has an attribute. */
static void add_kernel(const source_file *file, CXCursor definition, json_object *kernels)
{
    if (clang_getCanonicalType(clang_getCursorResultType(definition)).kind != CXType_Void ||
        !clang_Cursor_hasAttrs(definition))
        return;
    const function *found = function_of(definition);
    json_object *facts = put(kernels, symbol_of(definition), json_object_new_object());
    put(facts, "ids", json_object_new_boolean(found->ids));
    put(facts, "work_dim", json_object_new_boolean(found->work_dim));
    put(facts, "locals", json_object_new_boolean(found->locals));
    add_parameters(definition, facts);
    json_object *edits =
        found->is_called ? NULL : shift_edits(file, found->declarations, found->declaration_count);
    if (edits)
        put(facts, "edits", edits);
}

static bool is_defined_as_function(const char *name)
{
    for (size_t i = 0; i < whole.definition_count; i++)
        if (strcmp(text_of(clang_getCursorSpelling(whole.definitions[i])), name) == 0 &&
            strcmp(symbol_of(whole.definitions[i]), name) == 0)
            return true;
    return false;
}

static bool is_handled_as_macro(const source_file *file, const tested_macros *tested, const char *name)
{
    EACH_TOKEN (word, file)
        if (starts_directive(word, "define undef") && is(word + 2, name))
            return true;
    return json_object_object_get(tested->names, name);
}

/* The library puts its own work-item functions in by macros, which the source could test, undo or clash with.
 * Where it would, it is given the names that those macros stand for, or others for functions of its own. */
static void add_all_renames(const request *asked, const tested_macros *tested, json_object *answer)
{
    const source_file *file = main_file(asked);
    json_object *renames = put(answer, "renames", json_object_new_array());
    for (size_t i = 0; i < work_item_function_count; i++) {
        const char *name = work_item_functions[i];
        bool is_own = is_defined_as_function(name);
        if (is_own || is_handled_as_macro(file, tested, name))
            add_renames(renames, file, name, formatted(is_own ? "yk_own_%s" : "yk_%s", name + strlen("get_")),
                        !driver_defines(asked, name));
    }
}

static bool is_in_own_header(const source_file *file, const token *word)
{
    CXString name;
    clang_getPresumedLocation(clang_getLocationForOffset(unit, file->handle, word->begin), &name, NULL, NULL);
    return starts_with(text_of(name), "yoke/");
}

/* Whether the user's code names `double`, and has a branch on whether the device has it. */
static bool may_lower_precision(const source_file *file)
{
    bool names_double = false;
    bool tests = false;
    EACH_TOKEN (word, file) {
        if (word->is_word && strstr(word->text, "double"))
            names_double |= !is_in_own_header(file, word);
        if (strcasestr(word->text, "_fp64") && starts_directive(word->directive, "if ifdef ifndef elif"))
            tests |= !is_in_own_header(file, word);
    }
    return names_double && tests;
}

static void print_facts(const request *asked, const tested_macros *tested)
{
    json_object *answer = json_object_new_object();
    json_object *kernels = put(answer, "kernels", json_object_new_object());
    if (!first_error(NULL)) {
        clang_visitChildren(clang_getTranslationUnitCursor(unit), note_declaration, NULL);
        for (size_t i = 0; i < whole.definition_count; i++)
            add_kernel(main_file(asked), whole.definitions[i], kernels);
        add_all_renames(asked, tested, answer);
    }
    put(answer, "variables", json_object_new_boolean(whole.has_variables || first_error(NULL)));
    put(answer, "lowers", json_object_new_boolean(may_lower_precision(main_file(asked))));
    if (tested->doubt)
        put(answer, "doubt", json_object_new_string(tested->doubt));
    print_answer(answer);
}

const char *answer_facts(const request *asked, bool knows_macros)
{
    tested_macros tested;
    if (!parse_as_driver(asked, knows_macros, &tested))
        return NULL;
    print_facts(asked, &tested);
    return tested.doubt ? NULL : formatted("%s%s%s", tested.known, asked->prelude, asked->text);
}
