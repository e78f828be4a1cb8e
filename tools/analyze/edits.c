/* Edits that make a kernel its own entry: it takes, before its parameters, the bytes to move each buffer's
 * pointer back by. Clang says where they go. None lies within a macro, and no line changes its number. */
#include <string.h>

#include "survey.h"

static void add_edit(json_object *edits, unsigned offset, unsigned dropped, const char *text)
{
    json_object *edit = put(edits, NULL, json_object_new_array());
    put(edit, NULL, json_object_new_int64(offset));
    put(edit, NULL, json_object_new_int64(dropped));
    put(edit, NULL, json_object_new_string(text));
}

static void replace(json_object *edits, const token *word, const char *text)
{
    add_edit(edits, word->begin, word->end - word->begin, text);
}

void add_renames(json_object *edits, const source_file *file, const char *name, const char *new_name,
                 bool in_tests)
{
    EACH_TOKEN (word, file)
        if (is(word, name) && (in_tests || !starts_directive(word->directive, "if ifdef ifndef elif")))
            replace(edits, word, new_name);
}

CXType parameter_type(CXCursor function, unsigned index)
{
    return clang_getArgType(clang_getCanonicalType(clang_getCursorType(function)), index);
}

bool points_to_buffer(CXType type)
{
    if (type.kind != CXType_Pointer)
        return false;
    unsigned space = clang_getAddressSpace(clang_getPointeeType(type));
    return space == CLANG_GLOBAL || space == CLANG_CONSTANT;
}

/* Whether the compiler proper sees it. */
static bool is_code(const source_file *file, const token *word)
{
    static CXSourceRangeList *skipped;
    if (!skipped)
        skipped = clang_getSkippedRanges(unit, file->handle);
    for (unsigned i = 0; i < skipped->count; i++)
        if (offset_of(clang_getRangeStart(skipped->ranges[i])) <= word->begin &&
            word->begin < offset_of(clang_getRangeEnd(skipped->ranges[i])))
            return false;
    return !word->directive;
}

static const token *first_token(const source_file *file, CXCursor cursor)
{
    return token_at(file, offset_of(clang_getRangeStart(clang_getCursorExtent(cursor))));
}

/* The bracket before the first parameter, or NULL if a macro makes it. Words between them are empty macros.
 */
static const token *opening_bracket(const source_file *file, CXCursor declaration)
{
    const token *name = token_at(file, offset_of(clang_getCursorLocation(declaration)));
    const token *word = first_token(file, clang_Cursor_getArgument(declaration, 0));
    while (word-- > name + 1)
        if (is_code(file, word) && !word->is_word)
            return is(word, "(") ? word : NULL;
    return NULL;
}

static enum CXChildVisitResult take_body(CXCursor cursor, CXCursor parent, CXClientData out)
{
    (void)parent;
    if (cursor.kind == CXCursor_CompoundStmt)
        *(CXCursor *)out = cursor;
    return CXChildVisit_Continue;
}

static enum CXChildVisitResult take_first(CXCursor cursor, CXCursor parent, CXClientData out)
{
    (void)parent;
    *(CXCursor *)out = cursor;
    return CXChildVisit_Break;
}

static void insert_before(json_object *edits, const source_file *file, const token *word, const char *code)
{
    if (word->directive) { /* such as "#pragma unroll", which needs a line of its own */
        unsigned line = 0;
        word = word->directive;
        clang_getPresumedLocation(clang_getLocationForOffset(unit, file->handle, word->begin), NULL, &line,
                                  NULL);
        code = formatted("%s\n#line %u\n", code, line);
    }
    add_edit(edits, word->begin, 0, code);
}

/* A pragma on floating point must open its block, so the code follows any such. */
static bool insert_in_body(json_object *edits, const source_file *file, CXCursor definition, const char *code)
{
    CXCursor body = definition;
    clang_visitChildren(definition, take_body, &body);
    CXCursor statement = body;
    clang_visitChildren(body, take_first, &statement);
    const token *brace = first_token(file, body);
    const token *first = first_token(file, statement);
    const token *word = brace + 1;
    while (word < first && !starts_directive(word, "pragma") && !is_code(file, word))
        word++;
    if (word < first)
        insert_before(edits, file, first, code);
    else
        add_edit(edits, brace->end, 0, code);
    return is_listed("{ <% ?\?<", brace->text);
}

/* The statement that moves a pointer, or NULL. A const one gets a new name, and a variable takes the old one.
 */
static const char *shift_pointer(json_object *edits, const source_file *file, CXCursor definition,
                                 unsigned index)
{
    CXCursor parameter = clang_Cursor_getArgument(definition, index);
    const char *name = text_of(clang_getCursorSpelling(parameter));
    const char *given = name;
    const char *target = name;
    if (!name[0])
        return "";
    if (clang_isConstQualifiedType(clang_getCanonicalType(clang_getCursorType(parameter)))) {
        const token *word = token_at(file, offset_of(clang_getCursorLocation(parameter)));
        if (!is(word, name))
            return NULL;
        given = formatted("yk_arg%u", index);
        target = formatted("__typeof__(%s) %s", given, name);
        replace(edits, word, given);
    }
    bool is_global =
        clang_getAddressSpace(clang_getPointeeType(parameter_type(definition, index))) == CLANG_GLOBAL;
    const char *space = is_global ? "__global" : "__constant";
    return formatted(" %s = (%s void *)((%s char *)%s - yk_shift%u); ", target, space, space, given, index);
}

static bool edit_definition(json_object *edits, const source_file *file, CXCursor definition)
{
    const char *code = "";
    for (unsigned i = 0; (int)i < clang_Cursor_getNumArguments(definition); i++) {
        if (!points_to_buffer(parameter_type(definition, i)))
            continue;
        const char *statement = shift_pointer(edits, file, definition, i);
        if (!statement)
            return false;
        code = formatted("%s%s", code, statement);
    }
    return insert_in_body(edits, file, definition, code);
}

static bool edit_declaration(json_object *edits, const source_file *file, CXCursor declaration)
{
    const char *shifts = "";
    for (unsigned i = 0; (int)i < clang_Cursor_getNumArguments(declaration); i++)
        if (points_to_buffer(parameter_type(declaration, i)))
            shifts = formatted("%sulong yk_shift%u, ", shifts, i);
    const token *bracket = shifts[0] ? opening_bracket(file, declaration) : NULL;
    if (!bracket)
        return false;
    add_edit(edits, bracket->end, 0, shifts);
    return !clang_isCursorDefinition(declaration) || edit_definition(edits, file, declaration);
}

json_object *shift_edits(const source_file *file, const CXCursor *declarations, size_t count)
{
    json_object *edits = json_object_new_array();
    for (size_t i = 0; i < count; i++)
        if (!edit_declaration(edits, file, declarations[i]))
            return NULL;
    return edits;
}
